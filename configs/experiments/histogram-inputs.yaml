# How much does the time of a histogram depend on the bytes that it counts?
name: histogram-inputs
requires: {kind: cuda}
runs:
  - lab: histogram
    params:
      n: [100_000, 2^26]
      input: [uniform, constant, skewed]
