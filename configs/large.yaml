# The course labs with more than 2^31 elements, where a 32-bit index goes wrong.
# Run it with --no-timing: the first steps of some ladders take seconds at these sizes.
name: large
requires: {kind: cuda, memory: 32GiB}
runs:
  - lab: vector_add
    params: {n: 2^31+1027}
  - lab: reduction
    params: {n: 2^31+100003, input: integers}
  - lab: scan
    params: {n: 2^31+100003}
  - lab: histogram
    params: {n: 2^32-1, input: skewed}
  - lab: transpose
    params: {rows: 46349, columns: 46351}
  # Its other paths: aligned rows, and narrow matrices.
  - lab: transpose
    variants: [vectorized]
    cases:
      - params: {rows: 136, columns: 15_800_004}
      - params: {rows: 3, columns: 716_000_001}
      - params: {rows: 716_000_001, columns: 3}
  - lab: convolution
    params: {rows: 46349, columns: [46351, 46352], radius: 1}
  # C, A and B in turn are the large matrix.
  - lab: matmul
    cases:
      - params: {m: 46349, n: 46351, k: 129}
      - params: {m: 46349, n: 3, k: 46351}
      - params: {m: 3, n: 46352, k: 46349}
  - lab: softmax
    params: {rows: 46349, columns: 46351}
  - lab: tensor_matmul
    cases:
      - params: {m: 46349, n: 46351, k: 129}
      - params: {m: 46349, n: 8, k: 46352}
      - params: {m: 3, n: 46352, k: 46349}
  # The scores of three_kernels are the large matrix.
  - lab: attention
    params: {length: 46349}
  - lab: sort
    params: {n: 2^31+100003}
  # It also takes 16 GiB of host memory.
  - lab: streams
    params: {n: 2^31+100003}
