# The same 2^26 floats in short and long rows. When does a second reading of a row cost time?
name: softmax-widths
requires: {kind: cuda}
runs:
  - lab: softmax
    cases:
      - params: {rows: 2^20, columns: 2^6}
      - params: {rows: 2^16, columns: 2^10}
      - params: {rows: 2^11, columns: 2^15}
