apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 8
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: nginx
          resources:
            requests:
              cpu: 900m
              memory: 512Mi
            limits:
              memory: 1Gi
        - name: proxy
          image: nginx
