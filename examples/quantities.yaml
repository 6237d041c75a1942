# Hover over a value, the kind or a container name. Each underlined value has a quick fix.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      containers:
        - name: api
          image: nginx
          resources:
            requests:
              cpu: 250m
              memory: 512m
            limits:
              memory: 1GB
        - name: metrics
          image: nginx
