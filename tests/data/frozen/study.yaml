version: 1
name: frozen
description: Every key of the format's first version
params: {jobs: 3}
workloads:
  - {name: batch, generate: batch, jobs: jobs, kernel_bound: 0.5, time: 1ms, bandwidth: 50GB/s, seed: 2}
  - {file: workload.yaml, set: {tiles: 3}, best_known: 1us, published: {neh: 1us}}
machines: [machine.yaml]
memory_limits: [unlimited]
schedulers: [neh, serial]
perturb: {spread: 0.1, repeats: 2}
measure: false
seed: 3
