nodePools:
  - name: general
    count: 2
    allocatable: { cpu: 3800m, memory: 3Gi }
sources:
  - { url: https://git.example.com/gitops.git, path: gitops }
