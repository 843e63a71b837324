# Every lab's ladder at a small and a large size. docs/profiler.md compares the estimates of a run
# on the emulator with the times of one on a GPU.
name: ladders
timeout: 120s
runs:
  - {lab: vector_add, params: {n: [2^16, 2^24]}}
  - {lab: reduction, params: {n: [2^16, 2^23]}}
  - {lab: scan, params: {n: [2^16, 2^23]}}
  - {lab: histogram, params: {n: [2^16, 2^24]}}
  - {lab: streams, params: {n: [2^18, 2^23]}}
  - {lab: pipeline, params: {n: [2^14, 2^22]}}
  - {lab: grid_sync, params: {n: [2^12, 2^17], rounds: 20}}
  - {lab: bisection, params: {n: [128, 1024]}}
  - {lab: sieve, params: {hi: [1e4, 2e7]}}
  - {lab: outlinks, params: {n: [128, 768]}}
  - {lab: bank_conflicts}
  - {lab: shuffle}
  - lab: transpose
    cases:
      - params: {rows: 256, columns: 256}
      - params: {rows: 4096, columns: 4096}
  - lab: convolution
    cases:
      - params: {rows: 256, columns: 256}
      - params: {rows: 2048, columns: 2048}
  - lab: matmul
    cases:
      - params: {m: 256, n: 256, k: 256}
      - params: {m: 1024, n: 1024, k: 1024}
  - lab: softmax
    cases:
      - params: {rows: 1024, columns: 1024}
      - params: {rows: 1024, columns: 32768}
  - lab: tensor_matmul
    cases:
      - params: {m: 512, n: 512, k: 512}
      - params: {m: 2048, n: 2048, k: 2048}
  - lab: attention
    cases:
      - params: {heads: 4, length: 256}
      - params: {heads: 16, length: 1024, dimension: 128}
  - {lab: sort, params: {n: [2^16, 2^22]}}
