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
    downloads.bandwidth: 0.0125
    downloads.batch_bandwidth: 0.228
    downloads.duplex: 0.0159
    downloads.latency: 0.0734
    downloads.pageable: 0.166
    downloads.row_time: 0.0268
    downloads.staged: 0.101
    graph.copy_call: 0.151
    graph.event_call: 0.498
    graph.hand_over: 0.0617
    graph.kernel_call: 0.0103
    graph.kernel_gap: 0.00801
    graph.start: 0.0613
    streams.copy_call: 0.188
    streams.event_call: 0.398
    streams.hand_over: 0.178
    streams.kernel_call: 0.359
    streams.kernel_gap: 0.0138
    streams.start: 0.113
    uploads.bandwidth: 0.0114
    uploads.batch_bandwidth: 0.0994
    uploads.duplex: 0.0329
    uploads.latency: 0.0702
    uploads.pageable: 0.371
    uploads.row_time: 0.0456
    uploads.staged: 0.113
host:
  memory_bandwidth: 309.8864GB/s
  fp32: 0.1136538TFLOP/s
  fp64: 0.05294299TFLOP/s
  shortest_kernel: 3.601668us
devices: 1
device:
  memory: 143155MiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 4295.383GB/s
  fp32: 50.4379TFLOP/s
  fp64: 60.16792TFLOP/s
  shortest_kernel: 0.9868891us
uploads:
  bandwidth: 55.33679GB/s
  latency: 2.690658us
  duplex: 0.9205976
  row_time: 0.0002736779us
  batch_bandwidth: 51.76596GB/s
  batch_latency: 4.649944us
  pageable:
    4KiB: 0us
    64KiB: 4.508657us
    256KiB: 31.09484us
    1MiB: 136.2345us
    4MiB: 563.751us
    16MiB: 2043.095us
    64MiB: 8448.504us
    256MiB: 36906.51us
  staged:
    1MiB: 113.6298us
    4MiB: 307.6361us
    16MiB: 905.4039us
    64MiB: 1761.228us
    256MiB: 5738.375us
downloads:
  bandwidth: 55.09179GB/s
  latency: 1.629772us
  duplex: 0.8869613
  row_time: 0.0002385637us
  batch_bandwidth: 51.01173GB/s
  batch_latency: 4.882765e-05us
  pageable:
    4KiB: 3.25722us
    64KiB: 10.94606us
    256KiB: 33.73672us
    1MiB: 115.0661us
    4MiB: 364.2013us
    16MiB: 1349.261us
    64MiB: 5023.006us
    256MiB: 20436.24us
  staged:
    1MiB: 127.7088us
    4MiB: 290.9472us
    16MiB: 819.6631us
    64MiB: 1846.105us
    256MiB: 5804.97us
streams:
  kernel_call: 4.642856us
  copy_call: 2.440445us
  event_call: 0.6122681us
  start: 3.129992us
  finish: 1.032498us
  hand_over: 4.037298us
  kernel_gap: 1.034134us
graph:
  kernel_call: 1.18838us
  copy_call: 1.247672us
  event_call: 5.979123e-06us
  start: 3.94024us
  finish: 1.23506us
  hand_over: 4.085269us
  kernel_gap: 1.324408us
queue_depth: 1021
sticky_engines: true
copy_queues: 4
