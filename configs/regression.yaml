# Every lab and every variant: first at edge sizes on any device, then at real sizes on a GPU.
# docs/for-engineers.md says how to keep a baseline and compare with it.
name: regression
x-on-a-gpu: &on_a_gpu
  requires: {kind: cuda}
runs:
  - lab: vector_add
    params: {n: [1, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, 50002]}
  - lab: reduction
    params: {n: [1, 31, 32, 33, 255, 256, 257, 8191, 8196, 65537], input: integers}
  - lab: reduction
    variants: [interleaved, sequential, shuffle, single_pass, cub]
    params: {n: 20002, input: [mixed, positive]}
  - lab: scan
    params: {n: [1, 2, 3, 31, 32, 33, 255, 256, 257, 8191, 8195, 8196, 65537]}
  - lab: histogram
    params: {n: [1, 15, 16, 33, 255, 257, 32767, 32769], input: [uniform, constant, skewed]}
  - lab: transpose
    params: {rows: [1, 31, 32, 33, 128, 129, 136, 186], columns: [1, 33, 128, 129, 132]}
  - lab: convolution
    params: {rows: [1, 32, 33], columns: [1, 31, 128, 129], radius: [0, 2, 7]}
  - lab: convolution
    variants: [register_tiled]
    params: {rows: 73, columns: [265, 268], radius: [0, 1, 2, 3, 4, 5, 6, 7]}
  - lab: matmul
    params: {m: [1, 33], n: [1, 32, 65], k: [1, 8, 33]}
  - lab: matmul
    params: {m: 129, n: 132, k: 145, input: [mixed, positive, scaled, uneven]}
  - lab: matmul
    variants: [pipelined]
    params: {m: 257, n: [513, 516], k: [7, 16, 41]}
  - lab: softmax
    params: {rows: [1, 7], columns: [1, 2, 31, 257, 1024, 1029, 8197]}
  - lab: tensor_matmul
    params: {m: [1, 129], n: [1, 136, 257], k: [1, 72]}
  - lab: attention
    params: {length: [1, 65, 129], dimension: [64, 128], causal: [false, true], scores: large}
  - lab: sort
    params: {n: [1, 2, 31, 513, 1025, 16385], input: [uniform, few_values]}
  - lab: sort
    variants: [radix, one_sweep]
    params: {n: 262_147}
  - lab: streams
    params: {n: [1, 33, 257, 50002], chunks: [1, 3, 256]}
  - lab: shuffle
    params: {n: [1, 75, 46342], block: [36, 48, 1024], input: [index, random]}
  - lab: shuffle
    params: {n: 1001, group: [2, 8, 16, 32], input: random}
  - lab: grid_sync
    params: {n: [1, 33, 46342], rounds: [1, 6], block: [48, 1024]}
  - lab: pipeline
    params: {n: [1, 33, 46342, 600001], block: [48, 256], input: [index, random]}
  - lab: outlinks
    params: {n: [1, 2, 33, 257], density: [0, 0.5, 1]}
  - lab: sieve
    cases:
      - {params: {hi: 1}, expect: {count: 0}}
      - {params: {lo: 2, hi: 2}, expect: {count: 1}}
      - {params: {lo: 49, hi: 121}, expect: {count: 15}}
      - {params: {hi: 10000}, expect: {count: 1229}}
  - lab: sieve
    variants: [segmented, wheel, primesieve]
    cases:
      - {params: {hi: 1e7}, expect: {count: 664579}}
      - {params: {lo: 4293967296, hi: 4295967296}, expect: {count: 89910}}
  - lab: bank_conflicts
    params: {chunk: [1, 2, 31, 32], m: [1, 3]}
  - lab: bisection
    params:
      n: [1, 2, 33, 513]
      matrix: [random, toeplitz, wilkinson, clement]
      precision: [f64, f32]
  - lab: bisection
    cases:
      - params: {n: 300, first: 10, last: 20}
      - params: {n: 300, above: -0.5, up_to: 0.5, tolerance: 1e-6}

  - <<: *on_a_gpu
    lab: vector_add
    params: {n: 2^24+3}
  - <<: *on_a_gpu
    lab: reduction
    params: {n: 2^24+3, input: [mixed, integers]}
  - <<: *on_a_gpu
    lab: scan
    params: {n: [2^20+3, 2^24+3]}
  - <<: *on_a_gpu
    lab: histogram
    params: {n: 2^24+3, input: [uniform, constant, skewed]}
  - <<: *on_a_gpu
    lab: transpose
    cases:
      - params: {rows: 4096, columns: 2052}
      - params: {rows: 20001, columns: 403}
      - params: {rows: 3, columns: 3000001}
      - params: {rows: 3000001, columns: 3}
  - <<: *on_a_gpu
    lab: convolution
    params: {rows: 2051, columns: [4096, 4099], radius: [2, 7]}
  - <<: *on_a_gpu
    lab: matmul
    params: {m: 2049, n: [2048, 2051], k: 1025, input: [mixed, positive, scaled, uneven]}
  - <<: *on_a_gpu
    lab: softmax
    params: {rows: 301, columns: [4099, 50257, 131072, 262149]}
  - <<: *on_a_gpu
    lab: tensor_matmul
    params: {m: 4099, n: [2051, 2816, 4088], k: [1032, 1025]}
  - <<: *on_a_gpu
    lab: attention
    params: {heads: 19, length: 1031, dimension: [64, 128], causal: [false, true], scores: [mild, large]}
  - <<: *on_a_gpu
    lab: sort
    params: {n: 2^24+3, input: [uniform, sorted, few_values]}
  - <<: *on_a_gpu
    lab: streams
    params: {n: 2^24+3, chunks: [8, 64]}
  - <<: *on_a_gpu
    lab: shuffle
    params: {n: 2^24, group: [4, 32]}
  - <<: *on_a_gpu
    lab: grid_sync
    params: {n: [2^15, 2^20], rounds: 1000}
  - <<: *on_a_gpu
    lab: pipeline
    params: {n: 2^26, input: [index, random]}
  - <<: *on_a_gpu
    lab: outlinks
    params: {n: 1000}
  - <<: *on_a_gpu
    lab: outlinks
    variants: [bitset, tensor_core, in_degree, cublas]
    params: {n: [5001, 8192]}
  - <<: *on_a_gpu
    lab: sieve
    variants: [segmented, wheel, primesieve]
    cases:
      - {params: {hi: 1e10}, expect: {count: 455052511}}
      - {params: {lo: 1e15, hi: 1_000_001_000_000_000}, expect: {count: 28946421}}
  - <<: *on_a_gpu
    lab: sieve
    variants: [wheel]
    cases:
      - {params: {lo: 18446744073708551615, hi: 2^64-1}, expect: {count: 22475}}
  - <<: *on_a_gpu
    lab: bisection
    params: {n: [512, 2048], matrix: [random, wilkinson], precision: [f64, f32]}
  - <<: *on_a_gpu
    lab: bisection
    variants: [classic, multisection]
    params: {n: 8192}
