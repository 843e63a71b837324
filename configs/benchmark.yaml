# The rows of docs/performance.md, each with its peers, so that every ratio comes from one run.
# tests/benchmarks/pytorch_peers.py times the peers of softmax and attention.
name: benchmark
requires: {kind: cuda}
timeout: 120s
runs:
  - lab: vector_add
    variants: [vectorized]
    params: {n: 2^28}

  - lab: reduction
    variants: [single_pass, cub]
    params: {n: [2^20, 2^28]}

  - lab: scan
    variants: [look_back, cub]
    params: {n: [2^24, 2^28]}

  - lab: histogram
    variants: [replicated, cub]
    params: {n: 2^30, input: [uniform, constant, skewed]}

  - lab: transpose
    variants: [vectorized, cublas]
    cases:
      - params: {rows: 16384, columns: 16384}
      - params: {rows: 16001, columns: 16001}

  - lab: convolution
    variants: [register_tiled]
    params: {rows: 16384, columns: 16384, radius: 2}

  - lab: matmul
    variants: [pipelined, split_precision, cublas]
    cases:
      - params: {m: 4096, n: 4096, k: 4096}
      - params: {m: 4001, n: 4001, k: 4001}
      - params: {m: 4096, n: 4096, k: 4096, input: uneven}

  - lab: softmax
    variants: [resident]
    cases:
      - params: {rows: 2^18, columns: 2^10}
      - params: {rows: 2^13, columns: 2^15}
      - params: {rows: 2^11, columns: 2^17}

  - lab: tensor_matmul
    variants: [warpgroups, cublas]
    cases:
      - params: {m: 4096, n: 4096, k: 4096}
      - params: {m: 8192, n: 8192, k: 8192}

  - lab: attention
    variants: [warpgroups]
    params: {heads: 32, length: 8192, dimension: 128, causal: [false, true]}

  - lab: sort
    variants: [one_sweep, cub]
    params: {n: [2^24, 2^28]}

  - lab: streams
    variants: [overlapped, bare_copies]
    params: {n: 2^28, chunks: 64}

  - lab: bisection
    params: {n: [512, 2048, 16384]}

  - lab: sieve
    variants: [wheel, primesieve]
    cases:
      - {params: {hi: 1e10}, expect: {count: 455052511}}
      - {params: {lo: 1e12, hi: 1_010_000_000_000}}
      - {params: {lo: 1e15, hi: 1_000_010_000_000_000}}
      - {params: {lo: 1e18, hi: 1_000_000_010_000_000_000}}
  # The check is primesieve itself, and takes most of this session's time.
  - lab: sieve
    variants: [wheel]
    cases:
      - {params: {hi: 1e12}, expect: {count: 37607912018}}

  - lab: outlinks
    variants: [bitset, tensor_core, cublas]
    params: {n: [16384, 16001]}

  - lab: pipeline
    params: {n: 2^28}

  - lab: grid_sync
    params: {n: 2^15, rounds: 1000}
