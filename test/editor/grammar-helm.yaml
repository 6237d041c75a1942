# SYNTAX TEST "source.helm" "quantities in a template"
{{- if .Values.large }}
requests:
  memory: 128Mi # a comment
#         ^^^ constant.numeric.quantity.kube-headroom
#            ^^ keyword.other.unit.kube-headroom
  cpu: "250m"
#       ^^^ constant.numeric.quantity.kube-headroom
  storage: 1GB
#          ^^^ - constant.numeric.quantity.kube-headroom
{{- end }}
script: |
  memory: 128Mi
#         ^^^^^ - constant.numeric.quantity.kube-headroom
