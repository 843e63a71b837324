# What do pinning and overlapping gain, and how many chunks are best?
name: streams-chunks
requires: {kind: cuda}
runs:
  - lab: streams
    params: {n: 2^24}
  - lab: streams
    variants: [overlapped]
    params: {n: 2^24, chunks: [1, 2, 32, 256]}
