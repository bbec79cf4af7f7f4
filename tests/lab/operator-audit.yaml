# Makes the API server log one line for each request of the operator's.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - level: Metadata
    users: ["system:serviceaccount:faultd:faultd-operator"]
