name: two-jobs
description: The smallest bare DAG, with sizes and times only
ops:
  - {name: in0,  h2d: 48MiB}
  - {name: k0,   time: 900us, after: [in0]}
  - {name: out0, d2h: 16MiB,  after: [k0]}
  - {name: in1,  h2d: 4MiB}
  - {name: k1,   time: 2ms,   after: [in1]}
  - {name: out1, d2h: 32MiB,  after: [k1]}
