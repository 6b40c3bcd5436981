description: >
  Task-graph heuristics when durations are wrong by up to 30%. The graphs are layered and fork-join ones with cheap and
  with costly edges.
params: {graphs: 10}
workloads:
  - for: {seed: 1..graphs, costly: 0..1}
    do:
      - {generate: layered, layers: 8, width: 8, ccr: 0.2 + 1.8 * costly, seed: seed}
      - {generate: fork-join, stages: 4, width: 12, ccr: 0.2 + 1.8 * costly, seed: seed}
schedulers: [auto, heft, cpop, peft, min-min, max-min, etf]
perturb: {spread: 0.3, repeats: 20}
