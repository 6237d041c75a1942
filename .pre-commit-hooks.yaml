- id: kube-headroom
  name: kube-headroom
  description: Predicts what Kubernetes will do with requests and limits.
  language: node
  # Checks the whole repository, because a changed quota or overlay can break a file that is not staged.
  entry: kube-headroom check
  pass_filenames: false
  files: \.(ya?ml|json|tpl)$
