apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: ledger
spec:
  replicas: 4
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      containers:
        - name: api
          image: eclipse-temurin
          env:
            - name: JAVA_TOOL_OPTIONS
              value: -Xms1g -Xmx1g
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 1Gi
