name: churn
description: Mixes the pieces of a table into lanes, in turn. One lane makes a chain, and one for each piece makes jobs
params: {pieces: 48, lanes: 1, passes: 1, work: 100, size: 16MiB}
kernels:
  - name: churn
    cuda: {file: churn.cu}
    grid: ceil(bytes / 4 / 256)
    block: 256
    parameters: [reads, updates, {int32: bytes / 4}, {int32: rounds}]
buffers:
  - {name: table, size: pieces * size}
  - {name: lane, size: lanes * size}
ops:
  - for: {p: 1..passes, i: 0..pieces-1}
    do:
      - name: churn$(p)_$i
        kernel: churn
        args: {rounds: work}
        reads: [{buffer: table, offset: i * size, size: size}]
        updates: [{buffer: lane, offset: (i % lanes) * size, size: size}]
