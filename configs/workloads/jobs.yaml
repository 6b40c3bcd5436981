name: jobs
description: Uneven independent jobs, some bound by their copies and some by their kernel
params: {jobs: 16, unit: 4MiB, memory: pinned}
# The remainders scatter sizes and work without any pattern that a scheduler could rely on.
buffers:
  - for: {i: 1..jobs}
    do: [{name: data$i, size: unit * (2 + i * 7 % 13), memory: memory}]
ops:
  - for: {i: 1..jobs}
    do:
      - name: job$i
        kernel: polynomial
        updates: [data$i]
        args: {iterations: 300 * (1 + i * 5 % 11)}
