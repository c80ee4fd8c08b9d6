# For the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: clrtap
  labels:
    app.kubernetes.io/name: clrtap
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: clrtap
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
      relabelings:
        # The node's name outlasts the pod's address.
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
