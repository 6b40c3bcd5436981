name: stencil
description: Five-point sweeps over a grid in bands with halos; add --memory-limit to run it out of core
params: {width: 8192, bands: 16, rows: 512, double_sweeps: 2, memory: pinned, row: 4 * width}
# The first and last row of each grid are fixed borders.
buffers:
  - {name: even, size: (bands * rows + 2) * row, memory: memory}
  - {name: odd,  size: (bands * rows + 2) * row, memory: memory, ends: none}
ops:
  - for: {s: 1..double_sweeps}
    do:
      - for: {b: 0..bands-1}
        do:
          - name: forth$(s)_$b
            kernel: stencil
            args: {width: width}
            reads:  [{buffer: even, offset: b * rows * row, size: (rows + 2) * row}]
            writes: [{buffer: odd, offset: (b * rows + 1) * row, size: rows * row}]
      - for: {b: 0..bands-1}
        do:
          - name: back$(s)_$b
            kernel: stencil
            args: {width: width}
            reads:  [{buffer: odd, offset: b * rows * row, size: (rows + 2) * row}]
            writes: [{buffer: even, offset: (b * rows + 1) * row, size: rows * row}]
