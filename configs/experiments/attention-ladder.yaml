# What does fusing gain, what do the tensor cores, and what does a causal mask save?
name: attention-ladder
requires: {kind: cuda}
runs:
  - lab: attention
    params: {heads: 16, length: 4096, dimension: 128, causal: [false, true]}
