apiVersion: 1
datasources:
  - name: Prometheus
    uid: clrtap-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    isDefault: true
    jsonData:
      timeInterval: 15s # The scrape interval, from which Grafana works out $__rate_interval.
  - name: Graphite
    uid: clrtap-graphite # The alert rules name it.
    type: graphite
    access: proxy
    url: http://127.0.0.1:8080
    jsonData:
      graphiteVersion: "1.1"
