{{- $labels := include "throng.labels" (list . "server") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-server
spec:
  clusterIP: None
  # A server that is recovering answers UNAVAILABLE itself, and its name should not come and go.
  publishNotReadyAddresses: true
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: grpc, port: 50051}
    - {name: metrics, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-server
spec:
  serviceName: {{ .Release.Name }}-server
  replicas: {{ .Values.servers.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      {{- include "throng.pod" . | nindent 6 }}
      {{- include "throng.spread" (list . "server") | nindent 6 }}
      nodeSelector: {{ toJson .Values.servers.nodeSelector }}
      tolerations: {{ toJson .Values.servers.tolerations }}
      # Time to store every world.
      terminationGracePeriodSeconds: 120
      containers:
        - name: server
          {{- include "throng.program" . | nindent 10 }}
          command:
            - throng
            - serve
            - --metrics-listen=0.0.0.0:9464
            - --log-format=json
            {{- if .Values.websocket.enabled }}
            - --websocket-listen=0.0.0.0:8081
            {{- range .Values.websocket.origins }}
            - {{ printf "--websocket-origins=%s" . | quote }}
            {{- end }}
            {{- end }}
          args: {{ toJson .Values.servers.flags }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          startupProbe: {grpc: {port: 50051}, periodSeconds: 1, failureThreshold: 900}
          readinessProbe: {grpc: {port: 50051}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {grpc: {port: 50051}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          resources: {{ toJson .Values.servers.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - {{ include "throng.secretVolume" . | indent 10 | trim }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.servers.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.servers.storage }}}}
---
# Traffic to the servers has no TLS, so only the fleet's own pods may send it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-server
spec:
  podSelector:
    matchLabels: {{- $labels | nindent 6 }}
  ingress:
    - ports: [{port: 50051}{{ if .Values.websocket.enabled }}, {port: 8081}{{ end }}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: throng, app.kubernetes.io/instance: {{ .Release.Name }}}
    - ports: [{port: 9464}]
