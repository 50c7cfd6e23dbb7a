# For `promtool test rules`: each alert fires when it should, and not before.
rule_files:
  - ../../contrib/prometheus/steadycount-alerts.yml

tests:
  - interval: 1m
    input_series:
      - series: steadycount_status{instance="a", event="cycles", status="missing"}
        values: 0x10 1x2 0x10 1x20
      - series: steadycount_status{instance="a", event="cycles", status="estimated"}
        values: 1x50
    alert_rule_test:
      - {eval_time: 22m, alertname: SteadycountEventNotCounted}
      - eval_time: 40m
        alertname: SteadycountEventNotCounted
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, event: cycles, status: missing}
            exp_annotations:
              summary: cycles is missing on a
              description: Run `steadycount doctor -e cycles` there for the remedy.

  - interval: 1m
    input_series:
      - series: steadycount_coverage_ratio{instance="a", event="cycles"}
        values: 1x1500 0.5x60
      - series: steadycount_coverage_ratio{instance="b", event="cycles"}
        values: 0.5x1560
    alert_rule_test:
      - {eval_time: 1500m, alertname: SteadycountCoverageFell}
      - eval_time: 1550m
        alertname: SteadycountCoverageFell
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, event: cycles}
            exp_annotations:
              summary: cycles is counted for less of the time on a
              description: Run `steadycount doctor` there to see who holds the counters.

  - interval: 1m
    input_series:
      - series: steadycount_last_read_timestamp_seconds{instance="a", target="cpus:all"}
        values: 0+60x10 600x20
    alert_rule_test:
      - {eval_time: 12m, alertname: SteadycountStale}
      - eval_time: 20m
        alertname: SteadycountStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, target: "cpus:all"}
            exp_annotations:
              summary: cpus:all is no longer watched on a
              description: >-
                node_exporter is serving old totals. Restart the watch or remove its file.

  - interval: 1m
    input_series:
      - series: steadycount_last_read_timestamp_seconds{instance="a", target="cpus:all"}
        values: 0+60x90 stale
    alert_rule_test:
      - {eval_time: 90m, alertname: SteadycountGone}
      - eval_time: 110m
        alertname: SteadycountGone
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, target: "cpus:all"}
            exp_annotations:
              summary: cpus:all has no metrics on a
              description: Run `journalctl -u steadycount-watch` there for the reason.
