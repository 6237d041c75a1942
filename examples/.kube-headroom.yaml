nodePools:
  - name: general
    count: 2
    allocatable: { cpu: 3800m, memory: 3Gi }
sources:
  - { url: https://git.example.com/gitops.git, path: gitops }
# Argo CD deploys gitops. No deployer names these files, so they are listed here.
targets:
  - { name: staging, paths: [shop] }
  - { name: dev, paths: [quantities.yaml] }
