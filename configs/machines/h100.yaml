# Measured on several hosts. The links' rates, the pageable curves and `streams` are fitted to recordings of a quiet one.
# The rest is what `dovetail calibrate` found on busy ones.
version: 1
name: h100
description: NVIDIA H100 80GB on PCIe 5 x16
provenance: {origin: measured, device: NVIDIA H100 80GB HBM3, driver: 580.178.04 (CUDA 13.0), backend: cuda}
host:
  memory_bandwidth: 83.67449GB/s
  fp32: 0.08433056TFLOP/s
  fp64: 0.03401486TFLOP/s
  shortest_kernel: 14.10345us
devices: 1
device:
  memory: 81079MiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 3037.099GB/s
  fp32: 50.87339TFLOP/s
  fp64: 60.10029TFLOP/s
  shortest_kernel: 1.186068us
uploads:
  bandwidth: 53.86GB/s
  latency: 2.88us
  duplex: 0.858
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
    1MiB: 118.2753us
    4MiB: 327.6849us
    16MiB: 1305.485us
    64MiB: 3468.547us
    256MiB: 7911.137us
  batch_bandwidth: 46.33202GB/s
  batch_latency: 5.240994us
downloads:
  bandwidth: 52.79GB/s
  latency: 2.47us
  duplex: 1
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
    1MiB: 157.8722us
    4MiB: 322.4264us
    16MiB: 959.8376us
    64MiB: 2085.713us
    256MiB: 7293.408us
  row_time: 0.0004745018us
  batch_bandwidth: 52.58469GB/s
  batch_latency: 2.324285us
streams: {kernel_call: 4us, copy_call: 1.5us, event_call: 0.2us, start: 3.39us, hand_over: 4.27us, kernel_gap: 1.63us}
graph:
  kernel_call: 1.101958us
  copy_call: 1.328297us
  start: 3.947345us
  finish: 1.236836us
  hand_over: 3.904955us
  kernel_gap: 1.403156us
queue_depth: 1021
sticky_engines: true
copy_queues: 4
