# Change a number here and watch the findings in web.yaml update. You do not need to save the file.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: shop
spec:
  hard:
    requests.cpu: 4
    requests.memory: 8Gi
---
apiVersion: v1
kind: LimitRange
metadata:
  name: standard
  namespace: shop
spec:
  limits:
    - type: Container
      defaultRequest:
        cpu: 100m
        memory: 64Mi
      default:
        memory: 256Mi
