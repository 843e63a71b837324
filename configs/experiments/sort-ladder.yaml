# How does the time of each sort grow with the number of keys?
name: sort-ladder
requires: {kind: cuda}
runs:
  - lab: sort
    params: {n: [2^12, 2^20, 2^26]}
