apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-proxy
data:
  worlds.map: ""
  haproxy.cfg: |
    {{- tpl (.Files.Get "haproxy.cfg") . | nindent 4 }}
