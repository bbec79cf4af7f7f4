apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata:
  name: slow-dependency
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
    - name: replicas
      workload: {name: web}
