# Samples arrive by remote write, stamped in world time. Nothing is scraped.
rule_files:
  - rules.yaml
