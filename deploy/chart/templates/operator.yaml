{{- if .Values.operator.enabled }}
{{- $targets := list }}
{{- range $from, $grant := .Values.drillNamespaces }}
{{- range $grant.namespaces }}{{ $targets = append $targets (printf "%s=%s" $from .) }}{{ end }}
{{- if $grant.nodes }}{{ $targets = append $targets (printf "%s=@nodes" $from) }}{{ end }}
{{- if $grant.cloud }}{{ $targets = append $targets (printf "%s=@cloud" $from) }}{{ end }}
{{- end }}
{{- $outages := .Values.outages | default dict }}
{{- $caps := list }}
{{- range $namespace, $cap := .Values.operator.victimCaps }}{{ $caps = append $caps (printf "%s=%d" $namespace (int $cap)) }}{{ end }}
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
      {{- include "faultd.podMetadata" (dict "component" "operator" "values" .Values.operator) | nindent 6 }}
    spec:
      serviceAccountName: faultd-operator
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      {{- include "faultd.placement" (dict "values" .Values.operator "image" .Values.image) | nindent 6 }}
      # So that a drill on one zone leaves a replica to end it.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {{ include "faultd.labels" "operator" }}}
      securityContext: {{ include "faultd.unprivileged" . }}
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
            - {name: FAULTD_CALL_HOSTS, value: {{ join "," .Values.operator.callHosts | quote }}}
            - {name: FAULTD_REQUIRE_ONCE, value: {{ .Values.operator.requireOnce | default false | quote }}}
            - {name: FAULTD_FREEZE_WINDOWS, value: {{ .Values.operator.freezeWindows | default list | toJson | quote }}}
            - {name: FAULTD_VICTIM_CAPS, value: {{ join "," $caps | quote }}}
            - {name: FAULTD_RESPECT_DISRUPTION_BUDGETS, value: {{ .Values.operator.respectDisruptionBudgets | default false | quote }}}
            - {name: FAULTD_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: FAULTD_ALLOW_NODE_OUTAGES, value: {{ $outages.nodes | default false | quote }}}
            - {name: FAULTD_ALLOW_CLOUD_OUTAGES, value: {{ $outages.cloud | default false | quote }}}
            - {name: FAULTD_ALLOW_OWN_NODE, value: {{ $outages.allowOwnNode | default false | quote }}}
            - {name: FAULTD_ALLOW_CONTROL_PLANE, value: {{ $outages.allowControlPlane | default false | quote }}}
            - {name: FAULTD_ALLOW_SCALING_GROUPS, value: {{ $outages.allowScalingGroups | default false | quote }}}
            {{- with $outages.regions }}
            - {name: FAULTD_CLOUD_REGIONS, value: {{ join "," . | quote }}}
            {{- end }}
            - {name: FAULTD_LOG_LEVEL, value: {{ .Values.operator.logLevel }}}
            {{- range .Values.operator.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9443}
          {{- include "faultd.probes" "/readyz" | nindent 10 }}
          resources: {{ toJson .Values.operator.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: {{ .Values.tls.operatorSecret }}, defaultMode: 288}}
{{- end }}
