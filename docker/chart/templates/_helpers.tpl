{{/* Takes a list of the root and a component. */}}
{{- define "throng.labels" -}}
app.kubernetes.io/name: throng
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* HOST:PORT of each server, with commas between. */}}
{{- define "throng.addresses" -}}
{{- $addresses := .Values.servers.addresses }}
{{- if not $addresses }}
{{- range until (int .Values.servers.replicas) }}
{{- $addresses = append $addresses (printf "%s-server-%d.%s-server.%s.svc.%s:50051" $.Release.Name . $.Release.Name $.Release.Namespace $.Values.clusterDomain) }}
{{- end }}
{{- end }}
{{- join "," $addresses }}
{{- end }}

{{/* The same for their WebSocket ports. */}}
{{- define "throng.websocketAddresses" -}}
{{- if ne (len .Values.websocket.addresses) (len .Values.servers.addresses) }}
{{- fail "websocket.addresses needs one entry for each of servers.addresses" }}
{{- end }}
{{- join "," .Values.websocket.addresses | default (include "throng.addresses" . | replace ":50051" ":8081") }}
{{- end }}

{{/* What every pod has, for the restricted pod-security level. */}}
{{- define "throng.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "throng.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A container of Throng's image, which can read the token secret. */}}
{{- define "throng.program" -}}
image: {{ .Values.image }}
{{ include "throng.container" . }}
env:
  - {name: THRONG_TOKEN_SECRET_FILE, value: /secrets/token-secret}
{{- end }}

{{- define "throng.secretVolume" -}}
name: secrets
secret: {secretName: {{ .Values.tokenSecret | default (printf "%s-token" .Release.Name) }}}
{{- end }}

{{/* Takes a list of the root and a component. */}}
{{- define "throng.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "throng.labels" . | nindent 8 }}
{{- end }}
