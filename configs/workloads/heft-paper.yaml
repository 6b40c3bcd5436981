name: heft-paper
description: The ten-task example of Topcuoglu, Hariri and Wu (2002)
machine: {name: three-processors, devices: 3, peers: {channels: unlimited}}
buffers: # an edge of 1 kB takes 1 us between two processors
  - {name: e1_2, size: 18kB, temporary: true}
  - {name: e1_3, size: 12kB, temporary: true}
  - {name: e1_4, size: 9kB, temporary: true}
  - {name: e1_5, size: 11kB, temporary: true}
  - {name: e1_6, size: 14kB, temporary: true}
  - {name: e2_8, size: 19kB, temporary: true}
  - {name: e2_9, size: 16kB, temporary: true}
  - {name: e3_7, size: 23kB, temporary: true}
  - {name: e4_8, size: 27kB, temporary: true}
  - {name: e4_9, size: 23kB, temporary: true}
  - {name: e5_9, size: 13kB, temporary: true}
  - {name: e6_8, size: 15kB, temporary: true}
  - {name: e7_10, size: 17kB, temporary: true}
  - {name: e8_10, size: 11kB, temporary: true}
  - {name: e9_10, size: 13kB, temporary: true}
ops:
  - {name: t1, time: {gpu0: 14us, gpu1: 16us, gpu2: 9us}, writes: [e1_2, e1_3, e1_4, e1_5, e1_6]}
  - {name: t2, time: {gpu0: 13us, gpu1: 19us, gpu2: 18us}, reads: [e1_2], writes: [e2_8, e2_9]}
  - {name: t3, time: {gpu0: 11us, gpu1: 13us, gpu2: 19us}, reads: [e1_3], writes: [e3_7]}
  - {name: t4, time: {gpu0: 13us, gpu1: 8us, gpu2: 17us}, reads: [e1_4], writes: [e4_8, e4_9]}
  - {name: t5, time: {gpu0: 12us, gpu1: 13us, gpu2: 10us}, reads: [e1_5], writes: [e5_9]}
  - {name: t6, time: {gpu0: 13us, gpu1: 16us, gpu2: 9us}, reads: [e1_6], writes: [e6_8]}
  - {name: t7, time: {gpu0: 7us, gpu1: 15us, gpu2: 11us}, reads: [e3_7], writes: [e7_10]}
  - {name: t8, time: {gpu0: 5us, gpu1: 11us, gpu2: 14us}, reads: [e2_8, e4_8, e6_8], writes: [e8_10]}
  - {name: t9, time: {gpu0: 18us, gpu1: 12us, gpu2: 20us}, reads: [e2_9, e4_9, e5_9], writes: [e9_10]}
  - {name: t10, time: {gpu0: 21us, gpu1: 7us, gpu2: 16us}, reads: [e7_10, e8_10, e9_10]}
