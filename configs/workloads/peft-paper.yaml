name: peft-paper
description: The ten-task example of Arabnejad and Barbosa (2014)
machine: {name: three-processors, devices: 3, peers: {channels: unlimited}}
buffers: # an edge of 1 kB takes 1 us between two processors
  - {name: e1_2, size: 17kB, temporary: true}
  - {name: e1_3, size: 31kB, temporary: true}
  - {name: e1_4, size: 29kB, temporary: true}
  - {name: e1_5, size: 13kB, temporary: true}
  - {name: e1_6, size: 7kB, temporary: true}
  - {name: e2_8, size: 3kB, temporary: true}
  - {name: e2_9, size: 30kB, temporary: true}
  - {name: e3_7, size: 16kB, temporary: true}
  - {name: e4_8, size: 11kB, temporary: true}
  - {name: e4_9, size: 7kB, temporary: true}
  - {name: e5_9, size: 57kB, temporary: true}
  - {name: e6_8, size: 5kB, temporary: true}
  - {name: e7_10, size: 9kB, temporary: true}
  - {name: e8_10, size: 42kB, temporary: true}
  - {name: e9_10, size: 7kB, temporary: true}
ops:
  - {name: t1, time: {gpu0: 22us, gpu1: 21us, gpu2: 36us}, writes: [e1_2, e1_3, e1_4, e1_5, e1_6]}
  - {name: t2, time: {gpu0: 22us, gpu1: 18us, gpu2: 18us}, reads: [e1_2], writes: [e2_8, e2_9]}
  - {name: t3, time: {gpu0: 32us, gpu1: 27us, gpu2: 43us}, reads: [e1_3], writes: [e3_7]}
  - {name: t4, time: {gpu0: 7us, gpu1: 10us, gpu2: 4us}, reads: [e1_4], writes: [e4_8, e4_9]}
  - {name: t5, time: {gpu0: 29us, gpu1: 27us, gpu2: 35us}, reads: [e1_5], writes: [e5_9]}
  - {name: t6, time: {gpu0: 26us, gpu1: 17us, gpu2: 24us}, reads: [e1_6], writes: [e6_8]}
  - {name: t7, time: {gpu0: 14us, gpu1: 25us, gpu2: 30us}, reads: [e3_7], writes: [e7_10]}
  - {name: t8, time: {gpu0: 29us, gpu1: 23us, gpu2: 36us}, reads: [e2_8, e4_8, e6_8], writes: [e8_10]}
  - {name: t9, time: {gpu0: 15us, gpu1: 21us, gpu2: 8us}, reads: [e2_9, e4_9, e5_9], writes: [e9_10]}
  - {name: t10, time: {gpu0: 13us, gpu1: 16us, gpu2: 33us}, reads: [e7_10, e8_10, e9_10]}
