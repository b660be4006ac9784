# Alerts on the file that `wproxy sync --metrics-file` writes. The times suit a sync every half hour.
# List this file under rule_files, or use it as the spec of a PrometheusRule.
groups:
  - name: wproxy
    rules:
      - alert: WproxyHalted
        expr: wproxy_halted == 1
        labels: { severity: warning }
        annotations:
          summary: The rollout of the proxy settings is halted.
          description: Run wproxy status to see why. Fix the cause, then run wproxy resume.

      - alert: WproxyRunsFailing
        expr: wproxy_last_run_result{status="failed"} == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Every run of wproxy has failed for an hour.
          description: Read the last run's output, or run wproxy doctor.

      # Three days cover a weekend without a rollout.window. The timestamp is 0 until the first success.
      - alert: WproxyOutOfSync
        expr: |
          time() - (wproxy_last_success_timestamp_seconds > 0) > 3 * 86400
          or (
            wproxy_last_success_timestamp_seconds == 0
            and wproxy_last_success_timestamp_seconds offset 3d == 0
          )
        labels: { severity: warning }
        annotations:
          summary: No run has found all Windows nodes in sync for three days.
          description: Run wproxy diff to see which nodes differ, and what holds them back.

      # A run writes the file when it ends. Keep this time above that of your longest rollout.
      - alert: WproxyNotRunning
        expr: time() - wproxy_last_run_timestamp_seconds > 12 * 3600
        labels: { severity: warning }
        annotations:
          summary: No run of wproxy has ended for 12 hours.
          description: Check the timer or service that starts wproxy, and run wproxy status.

      - alert: WproxyMetricsMissing
        expr: absent(wproxy_last_run_timestamp_seconds)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Prometheus has no metrics of wproxy.
          description: Check that --metrics-file names a .prom file in node_exporter's textfile folder.

      # Needs a scheduled `wproxy doctor` with the same --metrics-file.
      - alert: WproxyDoctorCheckFailing
        expr: wproxy_doctor_checks{outcome="fail"} > 0
        labels: { severity: warning }
        annotations:
          summary: 'The check "{{ $labels.check }}" of wproxy doctor fails.'
          description: Run wproxy doctor to see the cause and its remedy.
