{{- $certificates := include "faultd.certificates" . | fromYaml }}
{{- if eq .Values.tls.mode "generate" }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace "faultd-ca").data }}
{{- $authority := "" }}
{{- if $kept }}
{{- $authority = buildCustomCert (index $kept "tls.crt") (index $kept "tls.key") }}
{{- else }}
{{- $authority = genCAWithKey "faultd" 3650 (genPrivateKey "ecdsa") }}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {name: faultd-ca, namespace: {{ .Release.Namespace }}}
type: kubernetes.io/tls
data: {tls.crt: {{ b64enc $authority.Cert }}, tls.key: {{ b64enc $authority.Key }}}
{{- range $name, $secret := $certificates }}
{{- $data := (lookup "v1" "Secret" $.Release.Namespace $secret).data }}
{{- if not (and $kept $data) }}
{{- $made := genSignedCertWithKey $name nil (list $name) 1825 $authority (genPrivateKey "ecdsa") }}
{{- $data = dict "tls.crt" (b64enc $made.Cert) "tls.key" (b64enc $made.Key) "ca.crt" (b64enc $authority.Cert) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ $secret }}, namespace: {{ $.Release.Namespace }}}
type: kubernetes.io/tls
data: {{ toJson $data }}
{{- end }}
{{- else if eq .Values.tls.mode "certManager" }}
{{- if not .Values.tls.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: faultd-self-signed, namespace: {{ .Release.Namespace }}}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: faultd-ca, namespace: {{ .Release.Namespace }}}
spec:
  isCA: true
  commonName: faultd
  secretName: faultd-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: faultd-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: faultd, namespace: {{ .Release.Namespace }}}
spec: {ca: {secretName: faultd-ca}}
{{- end }}
{{- range $name, $secret := $certificates }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $name }}, namespace: {{ $.Release.Namespace }}}
spec:
  secretName: {{ $secret }}
  dnsNames: [{{ $name }}]
  usages: [digital signature, {{ eq $name "faultd-agent" | ternary "server auth" "client auth" }}]
  privateKey: {algorithm: ECDSA}
  issuerRef: {{ $.Values.tls.issuerRef | default (dict "name" "faultd") | toJson }}
{{- end }}
{{- end }}
