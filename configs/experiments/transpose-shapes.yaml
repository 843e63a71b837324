# What do coalescing and padding gain, and how much does the matrix's shape matter?
name: transpose-shapes
requires: {kind: cuda}
runs:
  - lab: transpose
    cases:
      - params: {rows: 256, columns: 256}
      - params: {rows: 1000, columns: 1000}
      - params: {rows: 8192, columns: 8192}
      - params: {rows: 8191, columns: 8191}
      - params: {rows: 3, columns: 10_000_001}
      - params: {rows: 10_000_001, columns: 3}
