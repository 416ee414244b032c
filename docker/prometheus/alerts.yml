groups:
  - name: throng
    rules:
      - alert: ThrongDown
        # The chart's pods are found by their annotations, under whatever job does that.
        expr: >-
          up{job="throng"} == 0
          or up{app_kubernetes_io_name="throng", app_kubernetes_io_component="server"} == 0
          or throng_serving == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not serving, so its worlds are stopped."
      - alert: ThrongStorageFailing
        expr: throng_storage_failing == 1
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: "World {{ $labels.world }} cannot be stored. Its log has the cause."
      - alert: ThrongWorldRefused
        expr: throng_worlds{state="refused"} > 0
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has refused a world file. throngctl worlds says why."
      - alert: ThrongMoveUnfinished
        expr: throng_worlds{state="moving"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} holds a world that is being moved. Run the move again."
      - alert: ThrongTicksLate
        expr: rate(throng_late_ticks_total[1m]) / rate(throng_tick_seconds_count[1m]) > 0.01
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "More than 1% of the ticks of world {{ $labels.world }} are late."
      - alert: ThrongStorageLagging
        expr: throng_storage_lag_seconds > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A crash would lose more than a second of world {{ $labels.world }}."
      - alert: ThrongLimitReached
        expr: rate(throng_refusals_total{code="RESOURCE_EXHAUSTED"}[1m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing requests that pass a limit."
      - alert: ThrongWorldNearMemoryLimit
        expr: throng_world_memory_bytes > on (instance) group_left 0.9 * throng_world_memory_limit_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "World {{ $labels.world }} holds over 90% of max_world_megabytes."
      - alert: ThrongOutOfFiles
        expr: rate(throng_refused_connections_total[1m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses connections. Raise its limit on open files."
