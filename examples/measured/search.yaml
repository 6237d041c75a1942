# The usage shown next to these requests is made up. Hover over it, or try the Quick Fix on an underlined value.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: catalog
spec:
  replicas: 3
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
        - name: search
          image: example.com/search:1
          resources:
            requests:
              cpu: 1
              memory: 2Gi
            limits:
              memory: 3Gi
        - name: indexer
          image: example.com/indexer:1
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              cpu: 250m
              memory: 512Mi
