# Samples arrive by remote write: the first scrape would take five seconds.
global:
  evaluation_interval: 500ms
rule_files:
  - rules.yaml
