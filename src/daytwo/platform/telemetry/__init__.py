"""From the pods' OTLP to Prometheus, Jaeger and the log store."""
