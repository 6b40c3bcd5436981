name: word-count
description: The words in each of many documents of different lengths
params: {documents: 32, unit: 2MiB, memory: pinned}
buffers:
  - {name: counts, size: 8 * documents, memory: memory, starts: none}
  - for: {i: 1..documents}
    do: [{name: text$i, size: unit * (1 + i * 5 % 7), memory: memory}]
ops:
  - for: {i: 1..documents}
    do:
      - name: count$i
        kernel: word-count
        reads: [text$i]
        writes: [{buffer: counts, offset: 8 * (i - 1), size: 8}]
