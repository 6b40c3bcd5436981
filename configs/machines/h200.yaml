# As `dovetail calibrate` wrote it.
version: 1
name: h200
description: NVIDIA H200 on PCIe 5 x16
provenance:
  origin: measured
  device: "NVIDIA H200"
  driver: "580.178.04 (CUDA 13.0)"
  backend: cuda
  date: "2026-12-26"
  spread:
    downloads.bandwidth: 0.0113
    downloads.batch_bandwidth: 0.275
    downloads.duplex: 0.0114
    downloads.latency: 0.0112
    downloads.pageable: 0.126
    downloads.row_time: 0.0449
    downloads.staged: 0.069
    graph.copy_call: 0.125
    graph.event_call: 0.37
    graph.hand_over: 0.064
    graph.kernel_call: 0.00967
    graph.kernel_gap: 0.00519
    graph.start: 0.0496
    streams.copy_call: 0.034
    streams.event_call: 0.0721
    streams.hand_over: 0.0496
    streams.kernel_call: 0.08
    streams.kernel_gap: 0.00426
    streams.start: 0.0708
    uploads.bandwidth: 0.00733
    uploads.batch_bandwidth: 0.128
    uploads.duplex: 0.0559
    uploads.latency: 0.0222
    uploads.pageable: 0.111
    uploads.row_time: 0.025
    uploads.staged: 0.127
host:
  memory_bandwidth: 310.6188GB/s
  fp32: 0.01709199TFLOP/s
  fp64: 0.01705001TFLOP/s
  shortest_kernel: 4.960892us
devices: 1
device:
  memory: 143155MiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 4278.073GB/s
  fp32: 50.47997TFLOP/s
  fp64: 60.08533TFLOP/s
  shortest_kernel: 0.9835804us
uploads:
  bandwidth: 55.48083GB/s
  latency: 2.748788us
  duplex: 0.9093115
  row_time: 0.0002814361us
  batch_bandwidth: 51.68676GB/s
  batch_latency: 5.085037us
  pageable:
    4KiB: 0us
    64KiB: 4.384012us
    256KiB: 27.64495us
    1MiB: 130.0383us
    4MiB: 531.5531us
    16MiB: 2083.333us
    64MiB: 8349.964us
    256MiB: 34337.91us
  staged:
    1MiB: 112.1673us
    4MiB: 297.0338us
    16MiB: 916.9366us
    64MiB: 1823.596us
    256MiB: 5851.663us
downloads:
  bandwidth: 55.37085GB/s
  latency: 1.666652us
  duplex: 0.8764435
  row_time: 0.0004688841us
  batch_bandwidth: 53.47103GB/s
  batch_latency: 3.137762us
  pageable:
    4KiB: 3.043137us
    64KiB: 10.66979us
    256KiB: 30.74545us
    1MiB: 111.3203us
    4MiB: 339.6735us
    16MiB: 1205.893us
    64MiB: 4753.743us
    256MiB: 18811.99us
  staged:
    1MiB: 132.7906us
    4MiB: 282.1628us
    16MiB: 823.8158us
    64MiB: 1804.604us
    256MiB: 5812.745us
streams:
  kernel_call: 3.791209us
  copy_call: 1.673162us
  event_call: 0.5174158us
  start: 3.016826us
  finish: 1.004207us
  hand_over: 4.509035us
  kernel_gap: 1.01181us
graph:
  kernel_call: 1.008721us
  copy_call: 1.184189us
  start: 3.694758us
  finish: 1.17369us
  hand_over: 4.090903us
  kernel_gap: 1.327428us
queue_depth: 1021
sticky_engines: true
copy_queues: 4
