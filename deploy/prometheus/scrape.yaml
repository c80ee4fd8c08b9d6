# A whole Prometheus config; in your own, take the job. Each host's clrtap needs
# web.listen_address: ":10464", since the default is loopback.
scrape_configs:
  - job_name: clrtap
    # An exited process keeps its series for processes.keep_exited, which must be well over this.
    scrape_interval: 15s
    file_sd_configs:
      # Each file is a list such as [{targets: ["web-01:10464", "web-02:10464"]}].
      - files: [clrtap-targets/*.yaml]
    # With web.config_file:
    # scheme: https
    # tls_config: {ca_file: /etc/prometheus/clrtap-ca.pem}
    # basic_auth: {username: prometheus, password_file: /etc/prometheus/clrtap-password}
