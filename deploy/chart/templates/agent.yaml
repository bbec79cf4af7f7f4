apiVersion: v1
kind: ServiceAccount
metadata: {name: faultd-agent, namespace: {{ .Release.Namespace }}}
automountServiceAccountToken: false
{{- if include "faultd.openshift" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: faultd-agent, namespace: {{ .Release.Namespace }}}
rules:
  - {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: faultd-agent, namespace: {{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: faultd-agent}
subjects: [{kind: ServiceAccount, name: faultd-agent, namespace: {{ .Release.Namespace }}}]
{{- end }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: faultd-agent
  namespace: {{ .Release.Namespace }}
  labels: {{ include "faultd.labels" "agent" }}
spec:
  selector:
    matchLabels: {{ include "faultd.labels" "agent" }}
  # No surge: a state folder takes one agent, and the watchdog covers the gap.
  updateStrategy: {rollingUpdate: {maxUnavailable: {{ .Values.agent.maxUnavailable }}, maxSurge: 0}}
  template:
    metadata:
      {{- include "faultd.podMetadata" (dict "component" "agent" "values" .Values.agent) | nindent 6 }}
    spec:
      serviceAccountName: faultd-agent
      # It reaches the node's network, files and runtime through PID 1, so a restarted runtime is found again.
      hostPID: true
      # The agent has no rights in the Kubernetes API.
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      {{- include "faultd.placement" (dict "values" .Values.agent "image" .Values.image "needsRealNode" true) | nindent 6 }}
      containers:
        - name: agent
          {{- include "faultd.image" . | nindent 10 }}
          command: [faultd, serve]
          args:
            - --listen={{ .Values.listenHost }}:7443
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --tls-ca=/tls/ca.crt
            - {{ printf "--inject-clients=%s" (prepend .Values.tls.injectClients "faultd-operator" | join ",") | quote }}
            - {{ printf "--read-clients=%s" (join "," .Values.tls.readClients) | quote }}
          env:
            {{- include "faultd.policy" . | nindent 12 }}
            - {name: FAULTD_ALLOW_NGINX_FILES, value: {{ .Values.policy.allowNginxFiles | default false | quote }}}
            - {name: FAULTD_MAX_CLOCK_OFFSET, value: {{ .Values.policy.maxClockOffset | default "24h" | quote }}}
            {{- with .Values.agent }}
            - {name: FAULTD_BLADE_STATE_DIR, value: /var/lib/faultd/blade}
            - {name: FAULTD_ORPHAN_GRACE, value: {{ quote .orphanGrace }}}
            - {name: FAULTD_HISTORY_COUNT, value: {{ int .historyCount | quote }}}
            - {name: FAULTD_HISTORY_AGE, value: {{ quote .historyAge }}}
            - {name: FAULTD_LOG_LEVEL, value: {{ .logLevel }}}
            {{- with .criEndpoint }}
            - {name: FAULTD_CRI_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- end }}
            {{- range .Values.agent.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: api, containerPort: 7443}
            - {name: metrics, containerPort: 9443}
          {{- include "faultd.probes" "/healthz" | nindent 10 }}
          resources: {{ toJson .Values.agent.resources }}
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: state, mountPath: /var/lib/faultd}
            - {name: socket, mountPath: /run/faultd}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: state, hostPath: {path: {{ quote .Values.agent.stateDir }}, type: DirectoryOrCreate}}
        - {name: socket, hostPath: {path: /run/faultd, type: DirectoryOrCreate}}
        - {name: tls, secret: {secretName: {{ .Values.tls.agentSecret }}, defaultMode: 256}}
