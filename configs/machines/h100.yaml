version: 1
name: h100
description: NVIDIA H100 80GB on PCIe 5 x16, from round figures
devices: 1
device:
  memory: 79GiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 2.9TB/s
  fp32: 50TFLOP/s
  fp64: 55TFLOP/s
  shortest_kernel: 2us
uploads:
  bandwidth: 53.9GB/s
  latency: 2.9us
  duplex: 0.86
  batch_bandwidth: 40GB/s
  batch_latency: 8us
  pageable:
    1KiB: 7.2us
    2KiB: 7.3us
    4KiB: 7.4us
    8KiB: 8.5us
    16KiB: 11.4us
    32KiB: 16.1us
    64KiB: 25.4us
    128KiB: 19.7us
    256KiB: 31.1us
    512KiB: 50.7us
    1MiB: 93.5us
    2MiB: 188.0us
    4MiB: 413.0us
    8MiB: 811.8us
    16MiB: 1584.1us
    32MiB: 4476.3us
    64MiB: 9438.9us
    128MiB: 18212.9us
    256MiB: 35591.2us
    512MiB: 73431.9us
  staged:
    0: 200us
    1GiB: 24061us
downloads:
  bandwidth: 52.8GB/s
  latency: 2.5us
  duplex: 1
  batch_bandwidth: 40GB/s
  batch_latency: 8us
  pageable:
    1KiB: 8.5us
    2KiB: 8.8us
    4KiB: 8.6us
    8KiB: 9.2us
    16KiB: 10.1us
    32KiB: 12.7us
    64KiB: 17.2us
    128KiB: 24.4us
    256KiB: 40.9us
    512KiB: 69.3us
    1MiB: 129.7us
    2MiB: 209.3us
    4MiB: 409.8us
    8MiB: 777.1us
    16MiB: 1700.4us
    32MiB: 2955.6us
    64MiB: 5846.7us
    128MiB: 12085.8us
    256MiB: 22693.3us
    512MiB: 43239.2us
  staged:
    0: 200us
    1GiB: 24061us
streams:
  kernel_call: 4us
  copy_call: 1.5us
  event_call: 0.2us
  start: 3.4us
  hand_over: 4.3us
  kernel_gap: 1.6us
graph:
  start: 8us
  hand_over: 3us
  kernel_gap: 1us
queue_depth: 1021
sticky_engines: true
copy_queues: 4
