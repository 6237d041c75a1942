apiVersion: v1
kind: Namespace
metadata:
  name: ledger
  labels:
    istio-injection: enabled
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: ledger
spec:
  hard:
    requests.cpu: 4
