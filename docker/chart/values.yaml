# Built from the Dockerfile, and pushed to where the cluster can pull it.
image: throng:0.1.0
imagePullSecrets: []
clusterDomain: cluster.local

# A Secret with the key token-secret, of 32 characters or more. Without one, `helm install` makes a
# random one named RELEASE-token, and keeps it through upgrades and after an uninstall. `helm template`
# makes none, so create that one yourself.
tokenSecret: ""

servers:
  replicas: 3
  # New worlds go to this many servers, from the first. 0 means all.
  accepting: 0
  # HOST:PORT of each, for the proxy to use in place of the pods' own names.
  addresses: []
  # Flags of `throng serve`, such as --max-agents=500000.
  flags: []
  storage: 10Gi
  storageClass: ""
  # The thread count follows the limit. Whole cores keep the ticks from being throttled.
  resources:
    requests: {cpu: "2", memory: 2Gi}
    limits: {cpu: "2", memory: 2Gi}
  nodeSelector: {}
  tolerations: []

proxy:
  replicas: 2
  image: haproxy:2.6
  # A kubernetes.io/tls Secret. Set it before the service can be reached from outside the cluster.
  tlsSecret: ""
  serviceType: ClusterIP
  maxConnections: 20000
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 2Gi}

# Join over WebSocket, on port 8081 of the service. It has TLS if proxy.tlsSecret is set.
websocket:
  enabled: false
  # The sites whose pages may connect, such as https://game.example.
  origins: []
  # With servers.addresses: the WebSocket HOST:PORT of each, in the same order.
  addresses: []

# A Job that runs `throngctl load` through the proxy, and fails if a threshold is missed.
load:
  enabled: false
  generators: 1
  flags:
    - --worlds=3
    - --agents=10000
    - --clients=150
    - --seconds=60
    - --max-late-tick-ratio=0.01
    - --max-lost-events=0
    - --max-input-latency-ms=133
  # For a proxy with TLS: the name and port on its certificate, which a public authority signed.
  address: ""
