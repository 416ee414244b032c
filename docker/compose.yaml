# For one machine that you trust: nothing here asks who is calling, so every port is published on
# loopback only. docs/deploying.md has the commands.
name: throng

x-throng: &throng
  image: throng
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-client: &client
  <<: *throng
  environment:
    THRONG_SERVER: server:50051
  depends_on:
    server: {condition: service_healthy}

services:
  server:
    <<: *throng
    build: ..
    pull_policy: build
    environment:
      THRONG_INSECURE: "true"
      THRONG_METRICS_LISTEN: 0.0.0.0:9464
    ports: ["127.0.0.1:50051:50051"]
    volumes: ["worlds:/data"]
    restart: unless-stopped
    stop_grace_period: 1m

  viewer:
    <<: *client
    command: [throngctl, view, --listen, "0.0.0.0:8080", --insecure]
    ports: ["127.0.0.1:8080:8080"]
    restart: unless-stopped

  # Each replica makes a world of its own, and exits with status 1 if it misses a threshold.
  load:
    <<: *client
    profiles: [load]
    command:
      - throngctl
      - load
      - --agents=${AGENTS:-10000}
      - --clients=${CLIENTS:-50}
      - --seconds=${DURATION:-30}
      - --max-late-tick-ratio=0.01
      - --max-lost-events=0
      - --max-input-latency-ms=133
      - --max-bytes-per-agent-update=3

  prometheus:
    image: prom/prometheus:v2.53.0
    profiles: [monitor]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro"]

  grafana:
    image: grafana/grafana:11.1.0
    profiles: [monitor]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/throng.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
    depends_on: [prometheus]

volumes:
  worlds:
