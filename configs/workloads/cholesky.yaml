name: cholesky
description: A = L L^T in doubles, right-looking, on the lower tiles; try --memory-limit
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
ops:
  - for: {k: 0..tiles-1}
    do:
      - name: potrf$k
        kernel: potrf
        updates: [{buffer: A, offset: k * down + k * right, size: width, rows: tile, pitch: pitch}]
      - for: {i: k+1..tiles-1}
        do:
          - name: trsm$(i)_$k
            kernel: trsm
            reads:   [{buffer: A, offset: k * down + k * right, size: width, rows: tile, pitch: pitch}]
            updates: [{buffer: A, offset: i * down + k * right, size: width, rows: tile, pitch: pitch}]
      - for: {i: k+1..tiles-1}
        do:
          - name: syrk$(i)_$k
            kernel: syrk
            args: {alpha: -1}
            reads:   [{buffer: A, offset: i * down + k * right, size: width, rows: tile, pitch: pitch}]
            updates: [{buffer: A, offset: i * down + i * right, size: width, rows: tile, pitch: pitch}]
          - for: {j: k+1..i-1}
            do:
              - name: gemm$(i)_$(j)_$k
                kernel: gemm
                args: {alpha: -1, transpose_b: 1}
                reads:
                  - {buffer: A, offset: i * down + k * right, size: width, rows: tile, pitch: pitch}
                  - {buffer: A, offset: j * down + k * right, size: width, rows: tile, pitch: pitch}
                updates: [{buffer: A, offset: i * down + j * right, size: width, rows: tile, pitch: pitch}]
