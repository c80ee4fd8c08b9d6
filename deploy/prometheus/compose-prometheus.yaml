# Prometheus's config in deploy/compose.yaml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - rules/*.yaml
scrape_configs:
  - job_name: clrtap
    static_configs:
      - targets: ["127.0.0.1:10464"]
