# A measurement applies to the files that are mapped to its context.
paths:
  - { match: '**', context: example }
