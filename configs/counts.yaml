# For `--profile`: every lab, at sizes where a warp's accesses look as they do at full size.
# docs/for-engineers.md says how to compare the counts with a baseline.
name: counts
runs:
  - lab: vector_add
    params: {n: 16384}
  - lab: reduction
    params: {n: 16384}
  - lab: scan
    params: {n: 4096}
  - lab: histogram
    params: {n: 32768}
  - lab: transpose
    params: {rows: 160, columns: 160}
  - lab: convolution
    params: {rows: 96, columns: 384}
  - lab: matmul
    params: {m: 64, n: 128, k: 128}
  - lab: softmax
    params: {rows: 32, columns: 1024}
  - lab: tensor_matmul
    params: {m: 128, n: 256, k: 64}
  - lab: attention
    params: {length: 128}
  - lab: sort
    params: {n: 2048}
  - lab: streams
    params: {n: 16384}
  - lab: shuffle
    params: {n: 4096, input: random}
  - lab: grid_sync
    params: {n: 4096, rounds: 4}
  - lab: pipeline
    params: {n: 16384, input: random}
  - lab: outlinks
    params: {n: 96}
  - lab: sieve
    params: {hi: 12000}
  - lab: bank_conflicts
    params: {chunk: [5, 16]}
  - lab: bisection
    params: {n: 64}
