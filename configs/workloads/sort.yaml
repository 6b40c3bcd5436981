name: sort
description: Sorts eight chunks of 32-bit keys as they arrive, then merges them in pairs
params: {chunk: 32MiB, memory: pinned}
buffers:
  - {name: keys,   size: 8 * chunk, memory: memory}
  - {name: sorted, size: 8 * chunk, memory: memory, starts: none}
  - for: {i: 0..7}
    do: [{name: run$i, size: chunk, temporary: true}]
  - for: {i: 0..3}
    do: [{name: pair$i, size: 2 * chunk, temporary: true}]
  - for: {i: 0..1}
    do: [{name: half$i, size: 4 * chunk, temporary: true}]
ops:
  - for: {i: 0..7}
    do: [{name: sort$i, kernel: sort, reads: [{buffer: keys, offset: i * chunk, size: chunk}], writes: [run$i]}]
  - for: {i: 0..3}
    do: [{name: to_pair$i, kernel: merge, reads: [run$(2*i), run$(2*i+1)], writes: [pair$i]}]
  - for: {i: 0..1}
    do: [{name: to_half$i, kernel: merge, reads: [pair$(2*i), pair$(2*i+1)], writes: [half$i]}]
  - {name: to_whole, kernel: merge, reads: [half0, half1], writes: [sorted]}
