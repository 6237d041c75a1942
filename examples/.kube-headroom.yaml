nodePools:
  - name: general
    count: 2
    allocatable: { cpu: 3800m, memory: 3Gi }
sources:
  - { url: https://git.example.com/gitops.git, path: gitops }
# Argo CD deploys the gitops folder. No Application refers to the files below, so they are listed here.
targets:
  - { name: staging, paths: [shop] }
  - { name: dev, paths: [quantities.yaml] }
