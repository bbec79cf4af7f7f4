{{- $classes := list }}
{{- range list .Values.agent.priorityClassName .Values.operator.priorityClassName | uniq }}
{{- if hasPrefix "system-" (toString .) }}{{ $classes = append $classes . }}{{ end }}
{{- end }}
{{- if and $classes (ne (toString .Values.priorityQuota) "false") }}
# It only has to exist, and limits nothing.
apiVersion: v1
kind: ResourceQuota
metadata: {name: faultd-critical-pods, namespace: {{ .Release.Namespace }}}
spec:
  hard: {pods: 1M}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: {{ toJson $classes }}}
{{- end }}
