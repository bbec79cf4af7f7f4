# Delays every web pod's traffic to its database, and stops if the site goes down or errors rise.
apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata:
  name: database-delay
spec:
  selector:
    pods:
      labels: {app: web}
  mode: all
  duration: 5m
  fault:
    network: {delay: 200ms, jitter: 20ms}
  peers:
    - service: db
  checks:
    - name: site
      http: {url: "http://web/healthz"}
    - name: errors
      prometheus:
        url: http://prometheus:9090
        query: sum(rate(http_errors_total[1m])) or vector(0)
        max: 5
