name: scatter
description: The sum of many small rows that lie far apart in a table, which the planner uploads together
params: {rows: 1024, row: 4KiB, memory: pinned}
buffers:
  - {name: table, size: 16 * rows * row, memory: memory}
  - {name: total, size: row, memory: memory, starts: none}
ops:
  - name: sum
    kernel: sum
    reads:
      - for: {i: 0..rows-1}
        do: [{buffer: table, offset: (16 * i + i * 7 % 13) * row, size: row}]
    writes: [total]
