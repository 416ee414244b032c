{{- /* Without a cluster to ask, as in `helm template`, each run would make another secret. */}}
{{- if and (not .Values.tokenSecret) (lookup "v1" "Secret" .Release.Namespace "") }}
{{- $name := printf "%s-token" .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  annotations: {helm.sh/resource-policy: keep}
data:
  token-secret: {{ dig "data" "token-secret" (randAlphaNum 48 | b64enc) (lookup "v1" "Secret" .Release.Namespace $name) }}
{{- end }}
