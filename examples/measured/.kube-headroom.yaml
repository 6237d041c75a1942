# A measurement applies to the environment that is mapped to its context. The name "." means the plain files in this folder.
environments:
  - { name: ., context: example }
