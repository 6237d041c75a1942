apiVersion: v1
kind: ResourceQuota
metadata:
  name: payments
spec:
  hard:
    requests.cpu: 2
