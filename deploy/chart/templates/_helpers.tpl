{{/* A cluster has one faultd, so names are fixed. Takes the component. */}}
{{- define "faultd.labels" -}}
{app.kubernetes.io/name: faultd, app.kubernetes.io/component: {{ . }}}
{{- end }}

{{- define "faultd.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "faultd.policy" -}}
{{- with .Values.policy -}}
- {name: FAULTD_OWN_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
- {name: FAULTD_PROTECTED_NAMESPACES, value: {{ append .protectedNamespaces $.Release.Namespace | join "," | quote }}}
- {name: FAULTD_ALLOWED_NAMESPACES, value: {{ join "," .allowedNamespaces | quote }}}
- {name: FAULTD_DISABLED_FAULTS, value: {{ join "," .disabledFaults | quote }}}
- {name: FAULTD_ALLOW_NODE_FAULTS, value: {{ quote .allowNodeFaults }}}
- {name: FAULTD_MAX_DURATION, value: {{ quote .maxDuration }}}
- {name: FAULTD_METRICS_LISTEN, value: "{{ $.Values.listenHost }}:9443"}
{{- end }}
{{- end }}

{{- define "faultd.probes" -}}
startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 60}
readinessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 10, timeoutSeconds: 5}
livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20, timeoutSeconds: 10}
{{- end }}

{{/* Takes the values of the agent or the operator. */}}
{{- define "faultd.placement" -}}
priorityClassName: {{ quote .priorityClassName }}
nodeSelector: {{ toJson .nodeSelector }}
tolerations: {{ toJson .tolerations }}
{{- end }}

{{/* Each certificate's name, and the Secret that holds it. */}}
{{- define "faultd.certificates" -}}
faultd-agent: {{ .Values.tls.agentSecret }}
faultd-operator: {{ .Values.tls.operatorSecret }}
{{- range concat .Values.tls.injectClients .Values.tls.readClients | uniq }}
{{ quote . }}: {{ printf "%s-tls" . | quote }}
{{- end }}
{{- end }}
