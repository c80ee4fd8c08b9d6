# Alerts on .NET apps. They need recording.yaml. None is critical: whether a slow app should wake
# someone depends on the app.
groups:
  - name: clrtap-apps
    rules:
      - alert: DotnetTimeInGcHigh
        expr: process:dotnet_gc_paused:ratio_rate5m > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The GC stops a process for over a tenth of its time.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            is paused {{ $value | humanizePercentage }} of the time.
          runbook: docs/runbooks.md#dotnettimeingchigh

      - alert: DotnetGcPausesLong
        expr: |
          sum without (gc_heap_generation, le) (
            increase(dotnet_gc_pause_duration_seconds_bucket{le="+Inf"}[10m])
            - ignoring (le) increase(dotnet_gc_pause_duration_seconds_bucket{le="0.5"}[10m])
          ) > 2.5
          and process:dotnet_processes:running
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: GC pauses of over half a second keep coming.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            had {{ $value | printf "%.0f" }} pauses over 500 ms in 10 minutes.
          runbook: docs/runbooks.md#dotnetgcpauseslong

      # With a small heap, frequent full collections are usual and cost little.
      - alert: DotnetGen2Storm
        expr: |
          rate(dotnet_gc_collections_total{gc_heap_generation="gen2"}[5m])
          / ignoring (gc_heap_generation) process:dotnet_processes:running > 0.5
          and process:dotnet_gc_paused:ratio_rate5m > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Full collections come more often than every two seconds.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            runs {{ $value | humanize }} gen2 collections a second.
          runbook: docs/runbooks.md#dotnetgen2storm

      - alert: DotnetInducedGcs
        expr: |
          sum without (reason, kind) (
            rate(dotnet_gc_collections_by_reason_total{reason=~"induced.*"}[5m])
          ) / process:dotnet_processes:running > 0.1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Code keeps calling GC.Collect.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            induces {{ $value | humanize }} collections a second.
          runbook: docs/runbooks.md#dotnetinducedgcs

      - alert: DotnetLargeObjectChurn
        expr: |
          rate(dotnet_gc_heap_total_allocated_bytes_total{heap="loh"}[5m])
          / ignoring (heap) process:dotnet_processes:running > 50e6
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Large objects are allocated at over 50 MB a second.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            allocates {{ $value | humanize }}B of large objects a second.
          runbook: docs/runbooks.md#dotnetlargeobjectchurn

      # In an hour with a full collection, the smallest size is at most what that collection left.
      # The process must be three hours old, so that its start is not taken for growth.
      - alert: DotnetHeapKeepsGrowing
        expr: |
          min_over_time(process:dotnet_gc_old_heap_bytes:sum[1h])
            > 1.05 * min_over_time(process:dotnet_gc_old_heap_bytes:sum[1h] offset 1h) + 20e6
          and min_over_time(process:dotnet_gc_old_heap_bytes:sum[1h] offset 1h)
            > 1.05 * min_over_time(process:dotnet_gc_old_heap_bytes:sum[1h] offset 2h) + 20e6
          and process:dotnet_gc_old_heap_bytes:sum
          and process:dotnet_gc_old_heap_bytes:sum offset 3h
          and ignoring (gc_heap_generation) (
            increase(dotnet_gc_collections_total{gc_heap_generation="gen2"}[1h]) > 0
            and increase(dotnet_gc_collections_total{gc_heap_generation="gen2"}[1h] offset 1h) > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The heap keeps growing although full collections run.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            keeps {{ $value | humanize }}B after full collections, more in each of two hours.
          runbook: docs/runbooks.md#dotnetheapkeepsgrowing

      # By app, because a baseline must outlive restarts. It leaves out the last hour, so that a
      # surge does not soon become its own baseline.
      - alert: DotnetExceptionSurge
        expr: |
          app:dotnet_exceptions:rate5m
            > 5 * avg_over_time(app:dotnet_exceptions:rate5m[1d] offset 1h)
          and app:dotnet_exceptions:rate5m / app:dotnet_processes:running > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An app throws five times as many exceptions as is usual for it.
          description: >-
            {{ $labels.app }} throws {{ $value | humanize }} exceptions a second over all hosts.
          runbook: docs/runbooks.md#dotnetexceptionsurge

      - alert: DotnetLockContentionHigh
        expr: |
          rate(dotnet_monitor_lock_wait_time_seconds_total[5m])
          / process:dotnet_processes:running > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: On average, more than one thread is waiting for a lock.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            has {{ $value | humanize }} threads waiting for locks, on average.
          runbook: docs/runbooks.md#dotnetlockcontentionhigh

      # A pool that has reached its limit adds no threads, so the queue is watched too.
      - alert: DotnetThreadPoolStarved
        expr: |
          sum without (reason) (
            rate(dotnet_thread_pool_adjustments_total{reason=~"starvation|cooperative_blocking"}[5m])
          ) / process:dotnet_processes:running > 0.1
          or min_over_time(dotnet_thread_pool_queue_length[5m]) / process:dotnet_processes:running > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Work waits for the thread pool.
          description: >-
            {{ $labels.app }} on {{ or $labels.host $labels.instance }}
            keeps adding threads because its workers block, or its queue does not drain.
          runbook: docs/runbooks.md#dotnetthreadpoolstarved
