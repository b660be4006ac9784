# For the Prometheus Operator, which does not read the prometheus.io annotations of watch.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: { name: wproxy, namespace: wproxy }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: wproxy }
  podMetricsEndpoints:
    - port: metrics
