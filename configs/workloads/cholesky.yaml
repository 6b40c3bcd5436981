name: cholesky
description: A = L L^T in doubles, right-looking, on the lower tiles; try --memory-limit
params: {n: 8192, tile: 2048, memory: pinned, tiles: n // tile, pitch: 8 * n, width: 8 * tile, band: tile * pitch}
buffers:
  - {name: A, size: n * pitch, memory: memory}
ops:
  - for: {k: 0..tiles-1}
    do:
      - name: potrf$k
        kernel: potrf
        updates: [{buffer: A, offset: k * band + k * width, size: width, rows: tile, pitch: pitch}]
      - for: {i: k+1..tiles-1}
        do:
          - name: trsm$(i)_$k
            kernel: trsm
            reads:   [{buffer: A, offset: k * band + k * width, size: width, rows: tile, pitch: pitch}]
            updates: [{buffer: A, offset: i * band + k * width, size: width, rows: tile, pitch: pitch}]
      - for: {i: k+1..tiles-1}
        do:
          - name: syrk$(i)_$k
            kernel: syrk
            args: {alpha: -1}
            reads:   [{buffer: A, offset: i * band + k * width, size: width, rows: tile, pitch: pitch}]
            updates: [{buffer: A, offset: i * band + i * width, size: width, rows: tile, pitch: pitch}]
          - for: {j: k+1..i-1}
            do:
              - name: gemm$(i)_$(j)_$k
                kernel: gemm
                args: {alpha: -1, transpose_b: 1}
                reads:
                  - {buffer: A, offset: i * band + k * width, size: width, rows: tile, pitch: pitch}
                  - {buffer: A, offset: j * band + k * width, size: width, rows: tile, pitch: pitch}
                updates: [{buffer: A, offset: i * band + j * width, size: width, rows: tile, pitch: pitch}]
