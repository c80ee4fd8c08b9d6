# Alerts on clrtap itself. The critical ones mean that the alerts on apps cannot fire.
groups:
  - name: clrtap-self
    rules:
      # The scrape job must have clrtap in its name.
      - alert: ClrtapDown
        expr: up{job=~".*clrtap.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: clrtap cannot be scraped.
          description: >-
            {{ $labels.instance }} does not answer, so its apps are not watched.
          runbook: docs/runbooks.md#clrtapdown

      - alert: ClrtapAbsent
        expr: absent(clrtap_ready)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No clrtap is scraped at all.
          description: >-
            Prometheus has no series from any clrtap, so no alert about an app can fire.
          runbook: docs/runbooks.md#clrtapabsent

      # A mean, so that a session that comes and goes does not keep resetting the wait.
      - alert: ClrtapBlind
        expr: avg_over_time(clrtap_ready[5m]) < 0.5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: clrtap runs, but gets no events.
          description: >-
            {{ $labels.instance }} has no working trace session for most of the time.
          runbook: docs/runbooks.md#clrtapblind

      - alert: ClrtapHostSilent
        expr: avg_over_time(clrtap_central_host_up[5m]) < 0.5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A host has stopped sending events to its central collector.
          description: >-
            {{ $labels.host }} is silent at {{ $labels.instance }} for most of the time.
          runbook: docs/runbooks.md#clrtaphostsilent

      - alert: ClrtapLagging
        expr: clrtap_lag_seconds > 30 and clrtap_ready == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: clrtap has fallen behind the events.
          description: >-
            {{ $labels.instance }} is {{ $value | humanizeDuration }} behind.
          runbook: docs/runbooks.md#clrtaplagging

      # One restart is routine, and so is the break that it makes in each diagnostics session.
      - alert: ClrtapLosingEvents
        expr: |
          increase(clrtap_data_gaps_total{reason!~"restart|diagnostics_lost"}[15m]) > 0
          or increase(clrtap_data_gaps_total{reason="restart"}[15m]) > 2.5
          or (
            increase(clrtap_data_gaps_total{reason="diagnostics_lost"}[15m]) > 0
            unless on (job, instance) changes(process_start_time_seconds[20m]) > 0
          )
        labels: {severity: warning}
        annotations:
          summary: Events were lost, so counts are too low.
          description: >-
            {{ $labels.instance }} had a gap in its data in the last 15 minutes ({{ $labels.reason }}).
          runbook: docs/runbooks.md#clrtaplosingevents

      - alert: ClrtapDroppingData
        expr: |
          increase(clrtap_dropped_total{
            reason!~"http_.*|checkpoint_write_failed|config_refused"
          }[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: clrtap has thrown away events or points.
          description: >-
            {{ $labels.instance }} dropped data in the last 15 minutes ({{ $labels.reason }}).
          runbook: docs/runbooks.md#clrtapdroppingdata

      - alert: ClrtapSilentProcesses
        expr: clrtap_silent_processes > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The events of some apps cannot arrive.
          description: >-
            {{ $labels.instance }} has {{ $value }} apps that are set up, but are not counted.
          runbook: docs/runbooks.md#clrtapsilentprocesses

      - alert: ClrtapUntracedProcesses
        expr: clrtap_untraced_processes > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Some .NET processes run untraced.
          description: >-
            {{ $labels.instance }} has {{ $value }} .NET processes that send no events.
          runbook: docs/runbooks.md#clrtapuntracedprocesses
