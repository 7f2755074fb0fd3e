"""The series that kube-state-metrics, the kubelets and node_exporter would give, and Prometheus' targets."""
