name: gemm
description: C = A B in doubles, tile by tile in plain i-j-k order; try --memory-limit
params: {n: 8192, tile: 2048, memory: pinned, tiles: n // tile, pitch: 8 * n, width: 8 * tile, band: tile * pitch}
buffers:
  - {name: A, size: n * pitch, memory: memory}
  - {name: B, size: n * pitch, memory: memory}
  - {name: C, size: n * pitch, memory: memory, starts: none}
ops:
  - for: {i: 0..tiles-1, j: 0..tiles-1}
    do:
      - name: gemm$(i)_$(j)_0
        kernel: gemm
        reads:
          - {buffer: A, offset: i * band, size: width, rows: tile, pitch: pitch}
          - {buffer: B, offset: j * width, size: width, rows: tile, pitch: pitch}
        writes: [{buffer: C, offset: i * band + j * width, size: width, rows: tile, pitch: pitch}]
      - for: {k: 1..tiles-1}
        do:
          - name: gemm$(i)_$(j)_$k
            kernel: gemm
            reads:
              - {buffer: A, offset: i * band + k * width, size: width, rows: tile, pitch: pitch}
              - {buffer: B, offset: k * band + j * width, size: width, rows: tile, pitch: pitch}
            updates: [{buffer: C, offset: i * band + j * width, size: width, rows: tile, pitch: pitch}]
