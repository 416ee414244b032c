{{- $labels := include "throng.labels" (list . "proxy") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: {{ .Values.proxy.serviceType }}
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: grpc, port: 50051}
    {{- if .Values.websocket.enabled }}
    - {name: websocket, port: 8081}
    {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-proxy
spec:
  replicas: {{ .Values.proxy.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        checksum/config: {{ tpl (.Files.Get "haproxy.cfg") . | sha256sum }}
    spec:
      {{- include "throng.pod" . | nindent 6 }}
      {{- include "throng.spread" (list . "proxy") | nindent 6 }}
      # Streams never end by themselves, and their clients resume through another proxy.
      terminationGracePeriodSeconds: 2
      containers:
        - name: haproxy
          image: {{ .Values.proxy.image }}
          {{- include "throng.container" . | nindent 10 }}
          command: [haproxy, -W, -db, -f, /etc/haproxy/haproxy.cfg]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: status, containerPort: 8404}
            {{- if .Values.websocket.enabled }}
            - {name: websocket, containerPort: 8081}
            {{- end }}
          readinessProbe: {httpGet: {path: /ready, port: status}, periodSeconds: 1}
          livenessProbe: {tcpSocket: {port: status}}
          resources: {{ toJson .Values.proxy.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/haproxy, readOnly: true}
            - {name: run, mountPath: /run/haproxy}
            {{- if .Values.proxy.tlsSecret }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
        - name: router
          {{- include "throng.program" . | nindent 10 }}
          command:
            - throngctl
            - route
            - --servers={{ include "throng.addresses" . }}
            {{- with .Values.servers.accepting }}
            - --accepting={{ . }}
            {{- end }}
            - --haproxy-socket=/run/haproxy/admin.sock
            - --map=/etc/haproxy/worlds.map
            {{- if .Values.proxy.tlsSecret }}
            - --certificate=/tls/tls.pem
            {{- end }}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: run, mountPath: /run/haproxy}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            {{- if .Values.proxy.tlsSecret }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name }}-proxy}}
        - {name: run, emptyDir: {}}
        - {{ include "throng.secretVolume" . | indent 10 | trim }}
        {{- with .Values.proxy.tlsSecret }}
        - name: tls
          secret:
            secretName: {{ . }}
            # HAProxy looks for the key under the certificate's name, and cannot renew a .crt.
            items: [{key: tls.crt, path: tls.pem}, {key: tls.key, path: tls.pem.key}]
        {{- end }}
