{{- range list "server" "proxy" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $.Release.Name }}-{{ . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "throng.labels" (list $ .) | nindent 6 }}
{{- end }}
