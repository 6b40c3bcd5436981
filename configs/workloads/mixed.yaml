name: mixed
description: Small jobs that the CPU does as fast as the link, beside large ones for the GPU; try compare --placements
params: {small: 48, large: 6, unit: 2MiB}
buffers:
  - for: {i: 1..small}
    do: [{name: x$i, size: unit}, {name: y$i, size: unit}]
  - for: {i: 1..large}
    do: [{name: z$i, size: 8 * unit}]
ops:
  - for: {i: 1..large}
    do: [{name: large$i, kernel: polynomial, updates: [z$i], args: {iterations: 1000}}]
  - for: {i: 1..small}
    do: [{name: small$i, kernel: saxpy, reads: [x$i], updates: [y$i]}]
