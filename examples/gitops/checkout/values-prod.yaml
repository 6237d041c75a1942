# Raise replicas above 8, without saving, to overrun the quota in ../policy.
replicas: 3
resources:
  requests:
    cpu: 250m
