# Prometheus, Graphite and Grafana for a clrtap that runs on this host. See docs/dashboards.md.
#
#   docker compose -f deploy/compose.yaml up -d    # Grafana is at http://127.0.0.1:3000
#
# For Graphite, give clrtap `graphite: {address: "127.0.0.1:2003", by_name: true}`.
# All of it listens on loopback alone. Prometheus and Grafana share the host's network, because
# clrtap's default address cannot be reached from any other.
name: clrtap

services:
  prometheus:
    image: prom/prometheus:v2.53.4
    network_mode: host
    command:
      - --config.file=/etc/clrtap/compose-prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ./prometheus:/etc/clrtap:ro
      - prometheus:/prometheus

  graphite:
    image: graphiteapp/graphite-statsd:1.1.10-5
    ports:
      - 127.0.0.1:2003:2003
      - 127.0.0.1:8080:80
    environment:
      CARBON_AGGREGATOR_DISABLED: "1" # Nothing sends to it, and carbon.conf has no section for it.
    volumes:
      - ./carbon/carbon.conf:/opt/graphite/conf/carbon.conf:ro
      - ./carbon/storage-schemas.conf:/opt/graphite/conf/storage-schemas.conf:ro
      - ./carbon/storage-aggregation.conf:/opt/graphite/conf/storage-aggregation.conf:ro
      - graphite:/opt/graphite/storage

  grafana:
    image: grafana/grafana:11.6.0
    network_mode: host
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_AUTH_ANONYMOUS_ENABLED: "true" # To view. Grafana's usual admin login is there to edit.
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/clrtap-dashboards/prometheus/fleet.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana-dashboards/prometheus:/etc/grafana/clrtap-dashboards/prometheus:ro
      - ../grafana-dashboards/graphite:/etc/grafana/clrtap-dashboards/graphite:ro
      - grafana:/var/lib/grafana

volumes:
  grafana:
  graphite:
  prometheus:
