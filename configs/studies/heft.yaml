description: >
  The worked examples of the HEFT and PEFT papers. The published makespans are those of Topcuoglu, Hariri and Wu (2002)
  and of Arabnejad and Barbosa (2014).
schedulers: [heft, cpop, peft, min-min, max-min, etf, auto, exact]
workloads:
  - {file: heft-paper, published: {heft: 80us, cpop: 86us}}
  - {file: peft-paper, published: {peft: 122us, heft: 133us}}
