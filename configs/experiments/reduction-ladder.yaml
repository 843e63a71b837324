# What does each step of the ladder gain, and at which sizes?
name: reduction-ladder
requires: {kind: cuda}
runs:
  - lab: reduction
    params:
      n: [1000, 100_000, 2^20, 10_000_000, 2^26]
