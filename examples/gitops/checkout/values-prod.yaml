# Raise replicas above 8, without saving, to overrun the quota in ../policy.
resources:
  requests:
    cpu: 250m
replicas: 3
