name: hand-written
description: A pipeline on three streams, written out by hand, for `check` and `as-written`
params: {chunks: 8, chunk: 16MiB}
buffers:
  - for: {i: 1..chunks}
    do:
      - {name: in$i,  size: chunk}
      - {name: out$i, size: chunk, starts: none}
ops:
  - for: {i: 1..chunks}
    do:
      - {name: up$i,   h2d: in$i, stream: 0}
      - {name: work$i, time: 400us, reads: [in$i], writes: [out$i], stream: 1, after: [up$i]}
      - {name: down$i, d2h: out$i, stream: 2, after: [work$i]}
