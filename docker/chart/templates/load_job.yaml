{{- if .Values.load.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-load-{{ .Release.Revision }}
spec:
  parallelism: {{ .Values.load.generators }}
  completions: {{ .Values.load.generators }}
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "throng.labels" (list . "load") | nindent 8 }}
    spec:
      {{- include "throng.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: load
          {{- include "throng.program" . | nindent 10 }}
          command:
            - throngctl
            - load
            - --json
            {{- if .Values.proxy.tlsSecret }}
            - --tls
            - --server={{ required "load.address is needed with proxy.tlsSecret" .Values.load.address }}
            {{- else }}
            - --server={{ .Release.Name }}:50051
            {{- end }}
          args: {{ toJson .Values.load.flags }}
          resources:
            requests: {cpu: "1", memory: 512Mi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - {{ include "throng.secretVolume" . | indent 10 | trim }}
{{- end }}
