name: gemm
description: C = A B in doubles, tile by tile in plain i-j-k order; try --memory-limit
params:
  n: 8192
  tile: 2048
  memory: pinned
  row_major: 0   # 1: plain matrices, so that a tile's rows lie apart; 0: stored tile by tile
  tiles: n // tile
  width: 8 * tile
  pitch: width * (1 + row_major * (tiles - 1))
  down: 8 * n * tile
  right: width * (tile - row_major * (tile - 1))
buffers:
  - {name: A, size: 8 * n * n, memory: memory}
  - {name: B, size: 8 * n * n, memory: memory}
  - {name: C, size: 8 * n * n, memory: memory, starts: none}
ops:
  - for: {i: 0..tiles-1, j: 0..tiles-1}
    do:
      - name: gemm$(i)_$(j)_0
        kernel: gemm
        reads:
          - {buffer: A, offset: i * down, size: width, rows: tile, pitch: pitch}
          - {buffer: B, offset: j * right, size: width, rows: tile, pitch: pitch}
        writes: [{buffer: C, offset: i * down + j * right, size: width, rows: tile, pitch: pitch}]
      - for: {k: 1..tiles-1}
        do:
          - name: gemm$(i)_$(j)_$k
            kernel: gemm
            reads:
              - {buffer: A, offset: i * down + k * right, size: width, rows: tile, pitch: pitch}
              - {buffer: B, offset: k * down + j * right, size: width, rows: tile, pitch: pitch}
            updates: [{buffer: C, offset: i * down + j * right, size: width, rows: tile, pitch: pitch}]
