apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata:
  name: full-disk
spec:
  selector:
    pods:
      labels: {app: web}
  duration: 5m
  fault:
    diskFill: {path: /data, percent: 95%}
  checks:
    - name: replicas
      workload: {name: web}
