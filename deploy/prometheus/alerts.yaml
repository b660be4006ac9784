# Alerts on the metrics of `wproxy watch --listen` or `--metrics-file`, and on the CronJob.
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

      # The proxy fails a node: with the settings that the node holds, or with new ones.
      - alert: WproxyProxyFailing
        expr: count without (host) (wproxy_host_not_in_sync{status="failed", code=~"proxy-.*"})
        labels: { severity: warning }
        annotations:
          summary: 'A Windows node cannot get through the proxy: {{ $labels.code }}.'
          description: Run wproxy status to see the cause and its remedy.

      - alert: WproxyRunsFailing
        expr: wproxy_last_run_result{status="failed"} == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Every run of wproxy has failed for an hour.
          description: Run wproxy status, or read the last run's output.

      # Three days cover a weekend without a rollout.window. The timestamp is 0 until the first success,
      # also in a new pod, so the second half looks at the pods before it.
      - alert: WproxyOutOfSync
        expr: |
          time() - (wproxy_last_success_timestamp_seconds > 0) > 3 * 86400
          or (
            wproxy_last_success_timestamp_seconds == 0
            and ignoring (instance, pod) wproxy_last_success_timestamp_seconds offset 3d
            unless ignoring (instance, pod)
              max_over_time(wproxy_last_success_timestamp_seconds[3d]) > time() - 3 * 86400
          )
        labels: { severity: warning }
        annotations:
          summary: No run has found all Windows nodes in sync for three days.
          description: Run wproxy diff to see which nodes differ, and what holds them back.

      - alert: WproxyCAExpiring
        expr: wproxy_ca_expiry_timestamp_seconds - time() < 30 * 86400
        labels: { severity: warning }
        annotations:
          summary: 'The CA {{ $labels.subject }} has less than 30 days left.'
          description: Add its successor to the bundle. Remove it once the proxy no longer uses it.

      # A run sets the metrics when it ends. Keep this time above that of your longest rollout.
      - alert: WproxyNotRunning
        expr: time() - wproxy_last_run_timestamp_seconds > 12 * 3600
        labels: { severity: warning }
        annotations:
          summary: No run of wproxy has ended for 12 hours.
          description: Check the pod, timer or service that runs wproxy, and run wproxy status.

      # The CronJob's pods serve no metrics. This needs kube-state-metrics, and clears at the next success.
      - alert: WproxyJobFailed
        expr: |
          max by (namespace) (
            kube_job_status_start_time{job_name=~"wproxy-[0-9]+"}
            and on (namespace, job_name) kube_job_failed{condition="true"} == 1
          ) > max by (namespace) (
            kube_cronjob_status_last_successful_time{cronjob="wproxy"}
            or kube_cronjob_created{cronjob="wproxy"}
          )
        labels: { severity: warning }
        annotations:
          summary: The latest Job of wproxy has failed.
          description: Run wproxy status, or read that Job's log.

      - alert: WproxyMetricsMissing
        expr: |
          absent(wproxy_last_success_timestamp_seconds)
          unless on () kube_cronjob_created{cronjob="wproxy"}
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Prometheus has no metrics of wproxy.
          description: Check that it scrapes the pod, or that node_exporter reads the --metrics-file.

      # Needs a scheduled `wproxy doctor` with the same --metrics-file.
      - alert: WproxyDoctorCheckFailing
        expr: wproxy_doctor_checks{outcome="fail"} > 0
        labels: { severity: warning }
        annotations:
          summary: 'The check "{{ $labels.check }}" of wproxy doctor fails.'
          description: Run wproxy doctor to see the cause and its remedy.
