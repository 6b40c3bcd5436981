name: layers
description: Inference layer by layer, with the weights kept in host memory; try --memory-limit and --iterations
params: {layers: 16, width: 4096, batch: 2048, memory: pinned, activations: 4 * batch * width}
buffers:
  - {name: x0, size: activations, memory: memory}
  - for: {i: 1..layers-1}
    do: [{name: x$i, size: activations, temporary: true}]
  - {name: x$layers, size: activations, memory: memory, starts: none}
  - for: {i: 1..layers}
    do: [{name: w$i, size: 4 * width * width, memory: memory}]
ops:
  - for: {i: 1..layers}
    do: [{name: layer$i, kernel: dense, reads: [x$(i-1), w$i], writes: [x$i]}]
