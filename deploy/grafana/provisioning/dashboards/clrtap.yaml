apiVersion: 1
providers:
  - name: clrtap
    folder: clrtap
    type: file
    options:
      path: /etc/grafana/clrtap-dashboards
