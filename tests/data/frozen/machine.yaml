version: 1
name: this-gpu
description: "NVIDIA H200"
provenance:
  origin: measured
  device: "NVIDIA H200"
  driver: "580.178.04 (CUDA 13.0)"
  backend: cuda
  date: "2026-12-26"
  spread:
    downloads.bandwidth: 0.0133
    downloads.batch_bandwidth: 0.283
    downloads.duplex: 0.0163
    downloads.latency: 0.0464
    downloads.pageable: 0.257
    downloads.row_time: 0.0173
    downloads.staged: 0.145
    graph.copy_call: 0.126
    graph.event_call: 0.483
    graph.hand_over: 0.0622
    graph.kernel_call: 0.0109
    graph.kernel_gap: 0.00598
    graph.start: 0.0569
    streams.copy_call: 0.196
    streams.event_call: 0.385
    streams.hand_over: 0.288
    streams.kernel_call: 0.274
    streams.kernel_gap: 0.00974
    streams.start: 0.14
    uploads.bandwidth: 0.04
    uploads.batch_bandwidth: 0.117
    uploads.duplex: 0.0868
    uploads.latency: 0.137
    uploads.pageable: 0.27
    uploads.row_time: 0.0805
    uploads.staged: 0.128
host:
  memory_bandwidth: 297.9081GB/s
  fp32: 0.01364324TFLOP/s
  fp64: 0.03488981TFLOP/s
  shortest_kernel: 3.95915us
devices: 1
device:
  memory: 143155MiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 4293.318GB/s
  fp32: 50.42536TFLOP/s
  fp64: 60.26642TFLOP/s
  shortest_kernel: 0.8794703us
uploads:
  bandwidth: 55.28669GB/s
  latency: 2.69601us
  duplex: 0.9113074
  row_time: 0.0003707711us
  batch_bandwidth: 51.8951GB/s
  batch_latency: 4.927908us
  pageable:
    4KiB: 0us
    64KiB: 7.438192us
    256KiB: 36.86815us
    1MiB: 159.0918us
    4MiB: 660.4625us
    16MiB: 2643.779us
    64MiB: 11041us
    256MiB: 41832.51us
  staged:
    1MiB: 117.5526us
    4MiB: 304.8318us
    16MiB: 938.9921us
    64MiB: 1829.851us
    256MiB: 5855.237us
downloads:
  bandwidth: 55.2088GB/s
  latency: 1.589969us
  duplex: 0.8792394
  row_time: 0.0003248885us
  batch_bandwidth: 53.39356GB/s
  batch_latency: 3.371714us
  pageable:
    4KiB: 3.862864us
    64KiB: 11.9591us
    256KiB: 33.96347us
    1MiB: 118.6936us
    4MiB: 381.6188us
    16MiB: 1422.462us
    64MiB: 5297.293us
    256MiB: 22946.42us
  staged:
    1MiB: 136.3874us
    4MiB: 304.6457us
    16MiB: 843.8815us
    64MiB: 1854.05us
    256MiB: 5898.779us
streams:
  kernel_call: 3.961121us
  copy_call: 1.690912us
  event_call: 0.5023358us
  start: 3.147881us
  finish: 1.03697us
  hand_over: 4.091614us
  kernel_gap: 1.222209us
graph:
  kernel_call: 0.989041us
  copy_call: 1.19043us
  start: 3.834007us
  finish: 1.208502us
  hand_over: 4.13431us
  kernel_gap: 1.327094us
queue_depth: 1021
sticky_engines: true
