name: "saxpy"
runs:
  - lab: "saxpy"
    params:
      n: [1000, 2^20]
      block: [64, 256]
