# All four variants use the tensor cores. How much depends on how they are fed?
name: tensor-matmul-ladder
requires: {kind: cuda}
runs:
  - lab: tensor_matmul
    cases:
      - params: {m: 512, n: 512, k: 512}
      - params: {m: 4096, n: 4096, k: 4096}
      - params: {m: 4001, n: 4001, k: 4001}
