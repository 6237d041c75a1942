apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: database
  namespace: ledger
spec:
  instances: 3
  storage:
    size: 20Gi
  resources:
    requests:
      cpu: 0.5
      memory: 2Gi
    limits:
      memory: 2Gi
