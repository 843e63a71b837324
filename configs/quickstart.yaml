# Every lab and every variant, at sizes that a laptop's emulator finishes in seconds.
name: quickstart
runs:
  - lab: vector_add
  - lab: reduction
  - lab: scan
  - lab: histogram
  - lab: transpose
  - lab: convolution
  - lab: matmul
  - lab: softmax
  - lab: tensor_matmul
  - lab: attention
  - lab: sort
  - lab: streams
  - lab: shuffle
    params: {n: 6}
  - lab: grid_sync
  - lab: pipeline
  - lab: outlinks
  - lab: sieve
    cases:
      - {params: {hi: 10000}, expect: {count: 1229}}
  - lab: bank_conflicts
  - lab: bisection
