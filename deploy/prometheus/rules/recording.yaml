# Needed by the alerts and by the fleet dashboard. Each rule reads only those above it in its group,
# so there is one group.
groups:
  - name: clrtap-recording
    interval: 1m # The percentiles read every bucket of the fleet.
    rules:
      # What each series stands for: one running process, or an app's processes on a host under
      # prometheus.sum_by_app. Dividing by it gives a figure for one process and drops the exited.
      # A process whose exit clrtap cannot see has no dotnet_process_running, and counts as one.
      - record: process:dotnet_processes:running
        expr: >
          dotnet_process_running > 0
          or (dotnet_process_partly_instrumented * 0 + 1 unless dotnet_process_running)

      - record: process:dotnet_gc_paused:ratio_rate5m
        expr: rate(dotnet_gc_pause_time_seconds_total[5m]) / process:dotnet_processes:running
      - record: process:dotnet_gc_old_heap_bytes:sum
        expr: >
          sum without (gc_heap_generation) (
            dotnet_gc_last_collection_heap_size_bytes{gc_heap_generation=~"gen2|loh|poh"}
          ) / process:dotnet_processes:running

      # Apps. A paused share is that of the worst process: a mean would hide it. `app!=""` leaves out
      # the series that OpenTelemetry exports under the same names.
      - record: app:dotnet_processes:running
        expr: sum by (job, app) (process:dotnet_processes:running)
      - record: app:dotnet_gc_paused:max_ratio_rate5m
        expr: max by (job, app) (process:dotnet_gc_paused:ratio_rate5m)
      - record: app:dotnet_gc_pause_duration_seconds:p99_rate5m
        expr: >
          histogram_quantile(0.99,
            sum by (job, app, le) (rate(dotnet_gc_pause_duration_seconds_bucket[5m]))) >= 0
      - record: app:dotnet_gc_allocated_bytes:rate5m
        expr: >
          sum by (job, app) (
            rate(dotnet_gc_heap_total_allocated_bytes_total{app!=""}[5m]))
      - record: app:dotnet_gc_gen2_collections:rate5m
        expr: >
          sum by (job, app) (
            rate(dotnet_gc_collections_total{app!="",gc_heap_generation="gen2"}[5m]))
      - record: app:dotnet_exceptions:rate5m
        expr: >
          sum by (job, app) (
            rate(dotnet_exceptions_total{app!=""}[5m]))
      - record: app:dotnet_monitor_lock_contentions:rate5m
        expr: >
          sum by (job, app) (
            rate(dotnet_monitor_lock_contentions_total{app!=""}[5m]))

      # Hosts. Only series from a central collector have `host`.
      - record: instance:dotnet_gc_paused:max_ratio_rate5m
        expr: max by (job, instance, host) (process:dotnet_gc_paused:ratio_rate5m)
      - record: instance:dotnet_gc_pause_duration_seconds:p99_rate5m
        expr: >
          histogram_quantile(0.99,
            sum by (job, instance, host, le) (rate(dotnet_gc_pause_duration_seconds_bucket[5m]))
          ) >= 0
      - record: instance:dotnet_gc_allocated_bytes:rate5m
        expr: >
          sum by (job, instance, host) (
            rate(dotnet_gc_heap_total_allocated_bytes_total{app!=""}[5m]))
      - record: instance:dotnet_gc_gen2_collections:rate5m
        expr: >
          sum by (job, instance, host) (
            rate(dotnet_gc_collections_total{app!="",gc_heap_generation="gen2"}[5m]))
      - record: instance:dotnet_exceptions:rate5m
        expr: >
          sum by (job, instance, host) (
            rate(dotnet_exceptions_total{app!=""}[5m]))
      - record: instance:dotnet_monitor_lock_contentions:rate5m
        expr: >
          sum by (job, instance, host) (
            rate(dotnet_monitor_lock_contentions_total{app!=""}[5m]))
