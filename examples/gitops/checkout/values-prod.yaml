# Raise replicas above 8 to exceed the quota in ../policy. You do not need to save the file.
resources:
  requests:
    cpu: 250m
replicas: 3
