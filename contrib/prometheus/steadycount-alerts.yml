# Example alerts for the series of `steadycount watch --openmetrics`.
groups:
  - name: steadycount
    rules:
      - alert: SteadycountEventNotCounted
        expr: steadycount_status{status=~"missing|partial"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.event }} is {{ $labels.status }} on {{ $labels.instance }}"
          description: "Run `steadycount doctor -e {{ $labels.event }}` there for the remedy."

      # What a kernel update that takes counters away looks like.
      - alert: SteadycountCoverageFell
        expr: >
          avg_over_time(steadycount_coverage_ratio[30m])
          < 0.8 * avg_over_time(steadycount_coverage_ratio[30m] offset 1d)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.event }} is counted for less of the time on {{ $labels.instance }}"
          description: "Run `steadycount doctor` there to see who holds the counters."

      - alert: SteadycountStale
        expr: time() - steadycount_last_read_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} is no longer watched on {{ $labels.instance }}"
          description: "node_exporter is serving old totals. Restart the watch or remove its file."

      # The systemd unit removes its file when it stops.
      - alert: SteadycountGone
        expr: >
          steadycount_last_read_timestamp_seconds offset 1h
          unless steadycount_last_read_timestamp_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} has no metrics on {{ $labels.instance }}"
          description: "Run `journalctl -u steadycount-watch` there for the reason."
