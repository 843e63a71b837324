# Does the time of a scan follow its additions, or its traffic to global memory?
name: scan-ladder
requires: {kind: cuda}
runs:
  - lab: scan
    params:
      n: [1000, 100_000, 2^20, 10_000_000, 2^26]
