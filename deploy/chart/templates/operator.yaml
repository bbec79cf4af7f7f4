{{- if .Values.operator.enabled }}
{{- $targets := list }}
{{- range $from, $grant := .Values.drillNamespaces }}
{{- range $grant.namespaces }}{{ $targets = append $targets (printf "%s=%s" $from .) }}{{ end }}
{{- if $grant.nodes }}{{ $targets = append $targets (printf "%s=@nodes" $from) }}{{ end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: faultd-operator
  namespace: {{ .Release.Namespace }}
  labels: {{ include "faultd.labels" "operator" }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels: {{ include "faultd.labels" "operator" }}
  template:
    metadata:
      labels: {{ include "faultd.labels" "operator" }}
    spec:
      serviceAccountName: faultd-operator
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      {{- include "faultd.placement" .Values.operator | nindent 6 }}
      # So that a drill on one zone leaves a replica to end it.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {{ include "faultd.labels" "operator" }}}
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: operator
          {{- include "faultd.image" . | nindent 10 }}
          command: [faultd-operator, run, --tls-dir=/tls]
          env:
            {{- include "faultd.policy" . | nindent 12 }}
            - {name: FAULTD_IDENTITY, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: FAULTD_LEASE, value: {{ quote .Values.operator.lease }}}
            - {name: FAULTD_DRILL_TARGETS, value: {{ join "," $targets | quote }}}
            - {name: FAULTD_CHECK_HOSTS, value: {{ join "," .Values.operator.checkHosts | quote }}}
            - {name: FAULTD_LOG_LEVEL, value: {{ .Values.operator.logLevel }}}
          ports:
            - {name: metrics, containerPort: 9443}
          {{- include "faultd.probes" . | nindent 10 }}
          resources: {{ toJson .Values.operator.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: {{ .Values.tls.operatorSecret }}, defaultMode: 288}}
{{- end }}
