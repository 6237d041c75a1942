# A measurement applies to the environment that has its context. The name . stands for the plain files in this folder.
environments:
  - { name: ., context: example }
