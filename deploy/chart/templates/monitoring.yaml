{{- if .Values.monitoring.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: faultd, namespace: {{ .Release.Namespace }}, labels: {{ toJson .Values.monitoring.labels }}}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: faultd}}
  podMetricsEndpoints:
    - port: metrics
      relabelings: [{sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}]
{{- end }}
{{- if .Values.monitoring.alertRules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: faultd, namespace: {{ .Release.Namespace }}, labels: {{ toJson .Values.monitoring.labels }}}
spec:
  groups:
    - name: faultd
      rules:
        - alert: FaultdUndoStuck
          expr: faultd_failing_undos > 0
          for: 1m
          labels: {severity: critical}
          annotations: {summary: "A fault cannot be undone. Run faultctl list --state recovering on the node."}
        - alert: FaultdFaultPastDeadline
          # A queue may take a minute to deliver its last packets.
          expr: faultd_overdue_seconds > 90
          labels: {severity: critical}
          annotations: {summary: "A fault has not ended, well after its deadline."}
        - alert: FaultdAgentRefusesWork
          expr: faultd_journal_writable == 0 or faultd_watchdog_ready == 0
          for: 5m
          labels: {severity: warning}
          annotations: {summary: "An agent has no writable journal or no watchdog. See its log."}
        - alert: FaultdFinallyFailed
          expr: increase(faultd_operator_finally_failures_total[30m]) > 0
          labels: {severity: critical}
          annotations: {summary: "A workflow's finally step failed, so alerts may still be muted."}
{{- end }}
