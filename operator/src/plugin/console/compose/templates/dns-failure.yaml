apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata:
  name: dns-failure
spec:
  selector:
    pods:
      labels: {app: web}
  duration: 2m
  fault:
    dns: {names: ["*"], error: servfail}
  checks:
    - name: replicas
      workload: {name: web}
