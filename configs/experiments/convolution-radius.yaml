# Up to which radius is a convolution limited by memory, and not by its multiply-adds?
name: convolution-radius
requires: {kind: cuda}
runs:
  - lab: convolution
    params: {rows: 8192, columns: 8192, radius: [0, 1, 2, 4, 7]}
