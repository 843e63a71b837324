# How large must the vectors be before memory, and not the launch, sets the time?
name: vector-add-sizes
requires: {kind: cuda}
runs:
  - lab: vector_add
    params:
      n: {from: 2^8, to: 2^28, factor: 16}
