name: saxpy
description: y = a x + y on one long vector, which the planner cuts into chunks
params: {size: 256MiB, memory: pinned}
buffers:
  - {name: x, size: size, memory: memory}
  - {name: y, size: size, memory: memory}
ops:
  - {name: saxpy, kernel: saxpy, reads: [x], updates: [y], args: {a: 2}, divisible: true}
