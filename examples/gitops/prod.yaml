apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: checkout
  namespace: argocd
spec:
  project: default
  destination:
    name: prod
    namespace: payments
  sources:
    - repoURL: https://git.example.com/gitops.git
      path: checkout
      helm:
        valueFiles: [values-prod.yaml]
    - repoURL: https://git.example.com/gitops.git
      path: policy
