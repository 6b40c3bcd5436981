description: >
  All 24 orders of four-job mixes, predicted and measured. "Of gain" is a scheduler's share of the way from the worst
  time to the best. Lázaro-Muñoz et al. report 84 to 96% for their heuristic, and up to 19% over Hyper-Q, which is
  stream-per-job here.
params: {measure: true, mixes: 3}
measure: measure
workloads:
  - for: {quarters: 0..4, seed: 1..mixes}
    do: [{generate: batch, jobs: 4, kernel_bound: quarters / 4, seed: seed}]
schedulers:
  - auto
  - neh
  - johnson
  - palmer
  - cds
  - stream-per-job
  - {for: {k: 0..23}, do: ["permutation:index=$k"]}
