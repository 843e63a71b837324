# What does each step of the ladder gain, and how large must a product be for the last two to pay?
name: matmul-ladder
requires: {kind: cuda}
runs:
  - lab: matmul
    cases:
      - params: {m: 256, n: 256, k: 256}
      - params: {m: 1000, n: 1000, k: 1000}
      - params: {m: 2048, n: 2048, k: 2048}
