description: >
  The size from which the GPU pays for its copies. The CPU alone (gpu=0) uses all its cores.
params: {measure: true}
measure: measure
workloads:
  - for: {kib: [4, 64, 1024, 16384]}
    do: [{file: black-scholes, set: {portfolios: 1, unit: $(kib)KiB}}]
  - for: {kib: [16, 1024, 65536]}
    do: [{file: saxpy, set: {size: $(kib)KiB}}]
schedulers: ["auto:gpu=0", auto, "auto:cpu=1"]
