# SYNTAX TEST "source.yaml" "quantities"
requests:
  memory: 128Mi # a comment
#         ^^^ constant.numeric.quantity.kube-headroom
#            ^^ keyword.other.unit.kube-headroom
  cpu: "250m"
#       ^^^ constant.numeric.quantity.kube-headroom
#          ^ keyword.other.unit.kube-headroom
limits: { cpu: 500m, hugepages-2Mi: 1Gi }
#              ^^^ constant.numeric.quantity.kube-headroom
#                                    ^^ keyword.other.unit.kube-headroom
invalid:
  memory: 1GB
#         ^^^ - constant.numeric.quantity.kube-headroom keyword.other.unit.kube-headroom
  timeout: 5m
#          ^^ - constant.numeric.quantity.kube-headroom keyword.other.unit.kube-headroom
script: |
  memory: 128Mi
#         ^^^^^ - constant.numeric.quantity.kube-headroom keyword.other.unit.kube-headroom
