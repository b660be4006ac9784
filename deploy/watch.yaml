# A sync at each change. It needs your image, the inventory's ConfigMap and the Secret named wproxy, as
# docs/scheduling.md shows.
apiVersion: apps/v1
kind: Deployment
metadata: { name: wproxy, namespace: wproxy }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: wproxy }
  template:
    metadata:
      labels: { app.kubernetes.io/name: wproxy }
      # The Prometheus Operator needs prometheus/pod-monitor.yaml instead.
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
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
          args: [watch, --inventory, /etc/wproxy/inventory.yaml, --listen, ':9464']
          ports:
            - { name: metrics, containerPort: 9464 }
          # It fails only if the loop is stuck, and not if a sync fails.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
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
