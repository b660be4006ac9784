# A sync every half hour, in place of watch.yaml. It needs your image, the inventory's ConfigMap and the
# Secret named wproxy, as docs/scheduling.md shows.
apiVersion: batch/v1
kind: CronJob
metadata: { name: wproxy, namespace: wproxy }
spec:
  schedule: '*/30 * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The next run carries on, so a retry would only repeat the error.
      backoffLimit: 0
      # An alert on kube_job_failed fires for as long as the failed Job is kept.
      ttlSecondsAfterFinished: 3600
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: wproxy-sync
          # Never on a node that it may drain.
          os: { name: linux }
          nodeSelector: { kubernetes.io/os: linux }
          # After SIGTERM a node that is past its drain is finished. That can take two restarts, if it
          # has to be put back: keep this above twice rollout.rebootTimeout and rollout.settle.
          terminationGracePeriodSeconds: 3600
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: wproxy
              image: registry.example/wproxy:0.1.0
              # Exit 3 means deferred, which is no failure: tini turns it into 0.
              command: [tini, -e, '3', --, wproxy]
              args: [sync, --inventory, /etc/wproxy/inventory.yaml]
              resources:
                requests: { cpu: 100m, memory: 128Mi }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: config, mountPath: /etc/wproxy, readOnly: true }
          volumes:
            - name: config
              projected:
                sources:
                  - configMap: { name: wproxy-inventory, optional: true }
                  - secret: { name: wproxy }
                  # Only for one that is made by hand. kustomize would give a generated object's hash to
                  # every `wproxy` in the roles, and so to the Lease's name.
                  - configMap: { name: wproxy, optional: true }
