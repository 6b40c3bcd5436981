description: >
  Tiled GEMM and Cholesky on one to eight GPUs. The node's figures come from data sheets, and the times are simulated.
workloads: [gemm, cholesky]
set: {n: [32768], tile: [4096]}
machines:
  - for: {gpus: [1, 2, 4, 8]}
    do: [{name: $gpus of h100x8, base: h100x8, devices: gpus}]
schedulers: [auto, heft]
