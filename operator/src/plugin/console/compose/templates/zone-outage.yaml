apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata:
  name: zone-outage
spec:
  selector:
    pods:
      labels: {app: web}
      zones: [zone-a]
  mode: all
  duration: 5m
  fault:
    podFailure: {}
  checks:
    - name: replicas
      workload: {name: web}
      mayFailDuringFault: true
      recoverWithin: 2m
