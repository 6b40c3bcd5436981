# As `dovetail calibrate` and `bench_curves` wrote it. The figures of staging and pinning are from a second host.
version: 1
name: h200
description: NVIDIA H200 on PCIe 5 x16
provenance:
  origin: measured
  device: "NVIDIA H200"
  driver: "580.178.04 (CUDA 13.0)"
  backend: cuda
  date: "2026-12-29"
  spread:
    downloads.bandwidth: 0.00676
    downloads.batch_bandwidth: 0.122
    downloads.duplex: 0.00658
    downloads.latency: 0.0242
    downloads.pageable: 0.0738
    downloads.row_time: 0.0109
    downloads.staged: 0.0695
    graph.copy_call: 0.0172
    graph.event_call: 0.0375
    graph.hand_over: 0.0706
    graph.kernel_call: 0.00307
    graph.kernel_gap: 0.00343
    graph.start: 0.0332
    graph.stream_switch: 0.0387
    host.shared_bandwidth: 0.0788
    streams.copy_call: 0.0198
    streams.event_call: 0.0889
    streams.hand_over: 0.0801
    streams.kernel_call: 0.0109
    streams.kernel_gap: 0.0101
    streams.start: 0.0356
    streams.stream_switch: 0.0853
    uploads.bandwidth: 0.00275
    uploads.batch_bandwidth: 0.0875
    uploads.duplex: 0.0125
    uploads.latency: 0.021
    uploads.pageable: 0.181
    uploads.row_time: 0.744
    uploads.staged: 0.0632
host:
  cores: 16
  memory_bandwidth: 456.2234GB/s
  fp32: 0.196794TFLOP/s
  fp64: 0.0929865TFLOP/s
  shortest_kernel: 3.855399us
  shared_bandwidth: 183.2043GB/s
  staging_bandwidth: 42.16609GB/s
  pin_bandwidth: 13.72389GB/s
  pin_latency: 113.6457us
devices: 1
device:
  memory: 143155MiB
  alignment: 256
  concurrent_kernels: true
  memory_bandwidth: 4323.689GB/s
  fp32: 50.39402TFLOP/s
  fp64: 60.11309TFLOP/s
  tf32: 413.2095TFLOP/s
  fp16: 814.6402TFLOP/s
  bf16: 803.7508TFLOP/s
  shortest_kernel: 0.9464508us
  launch_beside_upload: 1.5us
  launch_beside_batch: 5us
  launch_beside_kernel: 20us
  unpack: 2330GB/s
  pack: 1075GB/s
uploads:
  bandwidth: 55.75615GB/s
  latency: 2.553504us
  duplex: 0.9301744
  row_time: 7.5841e-05us
  batch_bandwidth: 51.90723GB/s
  batch_latency: 4.656398us
  pageable:
    4KiB: 0.7580025us
    32KiB: 2.319143us
    64KiB: 5.761221us
    80KiB: 7.207237us
    256KiB: 23.21689us
    1MiB: 93.88346us
    2MiB: 212.9658us
    4MiB: 426.2966us
    16MiB: 1690.952us
    128MiB: 13628.7us
  staged:
    256KiB: 21.25012us
    1MiB: 54.13562us
    4MiB: 147.5294us
    16MiB: 469.8829us
    64MiB: 1635.959us
    256MiB: 6253.967us
downloads:
  bandwidth: 55.1275GB/s
  latency: 1.589566us
  duplex: 0.8947242
  row_time: 0.0004520554us
  batch_bandwidth: 52.75589GB/s
  batch_latency: 2.229518us
  pageable:
    4KiB: 5.976768us
    32KiB: 8.769128us
    64KiB: 12.18946us
    80KiB: 14.03913us
    256KiB: 28.60522us
    1MiB: 96.44416us
    2MiB: 160.798us
    4MiB: 276.9895us
    16MiB: 970.3935us
    128MiB: 7442.373us
  staged:
    256KiB: 20.06032us
    1MiB: 57.04529us
    4MiB: 156.3329us
    16MiB: 385.7177us
    64MiB: 1353.658us
    256MiB: 5258.27us
streams:
  kernel_call: 2.961202us
  copy_call: 1.383919us
  event_call: 0.3909194us
  start: 2.959606us
  finish: 0.9899016us
  hand_over: 3.942728us
  kernel_gap: 1.132768us
  stream_switch: 2.075804us
graph:
  kernel_call: 0.6432078us
  copy_call: 1.010146us
  start: 4.072128us
  finish: 1.268032us
  hand_over: 4.02077us
  kernel_gap: 0.2228478us
  stream_switch: 1.676664us
queue_depth: 1021
sticky_engines: true
copy_queues: 4
kernel_curves:
  card:
    memory_bandwidth: 4323.689GB/s
    fp32: 50.39402TFLOP/s
    fp64: 60.11309TFLOP/s
    tf32: 413.2095TFLOP/s
    fp16: 814.6402TFLOP/s
    bf16: 803.7508TFLOP/s
    shortest_kernel: 0.9464508us
  kernels:
    "black-scholes fp32":
      4KiB: {time: 2.335us, share: 0.455, calls: 1.12, graph_time: 2.41us, graph_share: 0.1541, peak: 0.008128us, mapped: 16.7, mapped_share: 0.384, mapped_inputs: 16.9}
      32KiB: {time: 2.443us, share: 0.4282, calls: 0.9341, graph_time: 2.474us, graph_share: 0.1584, peak: 0.06502us, mapped: 2.86, mapped_share: 0.544, mapped_inputs: 3.02}
      128KiB: {time: 2.557us, share: 0.4218, calls: 1.092, graph_time: 2.537us, graph_share: 0.1901, peak: 0.2601us, mapped: 1.75, mapped_share: 0.825, mapped_inputs: 1.59}
      512KiB: {time: 3.165us, share: 0.5794, calls: 1.062, graph_time: 3.289us, graph_share: 0.3686, peak: 1.04us, mapped: 1.63, mapped_share: 0.827, mapped_inputs: 1.21}
      1MiB: {time: 4.973us, share: 0.5461, calls: 1.029, graph_time: 4.719us, graph_share: 0.5022, peak: 2.081us, mapped: 1.64, mapped_share: 0.806, mapped_inputs: 1.16}
      2MiB: {time: 7.13us, share: 0.6792, calls: 1.032, graph_time: 6.745us, graph_share: 0.6789, peak: 4.162us, mapped: 1.64, mapped_share: 0.749, mapped_inputs: 1.12}
      4MiB: {time: 11.96us, share: 0.7722, calls: 1.008, graph_time: 11.6us, graph_share: 0.7744, peak: 8.323us, mapped: 1.46, mapped_share: 0.85, mapped_inputs: 1.1}
      8MiB: {time: 20.28us, share: 0.8978, calls: 0.981, graph_time: 20.04us, graph_share: 0.9001, peak: 16.65us, mapped: 1.46, mapped_share: 0.85, mapped_inputs: 1.1}
      32MiB: {time: 73.38us, share: 1, calls: 1.074, graph_time: 73.01us, graph_share: 1, peak: 66.58us, mapped: 1.46, mapped_share: 0.85, mapped_inputs: 1.1}
      128MiB: {time: 283.2us, share: 1, calls: 1.048, graph_time: 283.5us, graph_share: 1, peak: 266.3us, mapped: 1.46, mapped_share: 0.85, mapped_inputs: 1.1}
    "dense fp32":
      1KiB: {time: 4.804us, share: 0.4213, calls: 3.008, graph_time: 3.944us, graph_share: 0.1704, peak: 0.001895us, mapped: 114, mapped_share: 0.312, mapped_inputs: 104}
      4KiB: {time: 5.398us, share: 0.376, calls: 2.973, graph_time: 4.524us, graph_share: 0.1582, peak: 0.007579us, mapped: 39.7, mapped_share: 0.287, mapped_inputs: 36.9}
      9KiB: {time: 6.538us, share: 0.3113, calls: 3.828, graph_time: 5.659us, graph_share: 0.1592, peak: 0.01705us, mapped: 21.1, mapped_share: 0.303, mapped_inputs: 19.8}
      16KiB: {time: 7.141us, share: 0.3096, calls: 3.582, graph_time: 6.297us, graph_share: 0.1593, peak: 0.03031us, mapped: 15, mapped_share: 0.331, mapped_inputs: 14.3}
      36KiB: {time: 8.59us, share: 0.2789, calls: 3.643, graph_time: 7.681us, graph_share: 0.1823, peak: 0.07023us, mapped: 9.23, mapped_share: 0.637, mapped_inputs: 8.98}
      64KiB: {time: 10.07us, share: 0.2771, calls: 3.579, graph_time: 9.174us, graph_share: 0.1916, peak: 0.1665us, mapped: 7.23, mapped_share: 0.808, mapped_inputs: 6.78}
      100KiB: {time: 11.16us, share: 0.4171, calls: 3.735, graph_time: 10.24us, graph_share: 0.1968, peak: 0.3251us, mapped: 8.7, mapped_share: 0.831, mapped_inputs: 8.58}
      144KiB: {time: 17.43us, share: 0.2422, calls: 3.39, graph_time: 17.02us, graph_share: 0.2114, peak: 0.5618us, mapped: 5.69, mapped_share: 0.824, mapped_inputs: 4.64}
      256KiB: {time: 12.85us, share: 0.3735, calls: 4.198, graph_time: 11.09us, graph_share: 0.3889, peak: 1.332us, mapped: 5.86, mapped_share: 0.945, mapped_inputs: 5.39}
      400KiB: {time: 21.95us, share: 0.3824, calls: 3.468, graph_time: 22.02us, graph_share: 0.3571, peak: 2.601us, mapped: 7.2, mapped_share: 1, mapped_inputs: 6.45}
      576KiB: {time: 33.54us, share: 0.3682, calls: 3.459, graph_time: 33.68us, graph_share: 0.3609, peak: 4.494us, mapped: 8.29, mapped_share: 1, mapped_inputs: 7.55}
      1MiB: {time: 34.08us, share: 0.5053, calls: 3.504, graph_time: 34.6us, graph_share: 0.4933, peak: 10.65us, mapped: 7.31, mapped_share: 1, mapped_inputs: 6.56}
      1600KiB: {time: 64us, share: 0.4378, calls: 3.843, graph_time: 62.64us, graph_share: 0.4469, peak: 20.81us, mapped: 12.7, mapped_share: 1, mapped_inputs: 12.4}
      2304KiB: {time: 95.73us, share: 0.5328, calls: 3.497, graph_time: 96.76us, graph_share: 0.5343, peak: 35.96us, mapped: 10.3, mapped_share: 1, mapped_inputs: 9.51}
      4MiB: {time: 124.1us, share: 0.7642, calls: 3.184, graph_time: 122.2us, graph_share: 0.7701, peak: 85.23us, mapped: 18.4, mapped_share: 1, mapped_inputs: 17.9}
      9MiB: {time: 349.2us, share: 0.9114, calls: 3.583, graph_time: 349.3us, graph_share: 0.9123, peak: 287.6us, mapped: 18.4, mapped_share: 1, mapped_inputs: 17.9}
      16MiB: {time: 683.8us, share: 1, calls: 2.973, graph_time: 683.3us, graph_share: 1, peak: 681.8us, mapped: 18.4, mapped_share: 1, mapped_inputs: 17.9}
    "fft-filter fp32":
      32KiB: {time: 9.945us, share: 0.3091, calls: 3.013, graph_time: 8.01us, graph_share: 0.1624, peak: 0.04547us, mapped: 23, mapped_share: 0.325, mapped_inputs: 20}
      128KiB: {time: 10.04us, share: 0.3046, calls: 3.056, graph_time: 8.254us, graph_share: 0.1632, peak: 0.1819us, mapped: 8.71, mapped_share: 0.527, mapped_inputs: 5.78}
      512KiB: {time: 10.46us, share: 0.2924, calls: 3.155, graph_time: 8.533us, graph_share: 0.186, peak: 0.7276us, mapped: 5.53, mapped_share: 0.801, mapped_inputs: 2.3}
      1MiB: {time: 10.63us, share: 0.3008, calls: 2.831, graph_time: 8.96us, graph_share: 0.239, peak: 1.455us, mapped: 5.15, mapped_share: 0.817, mapped_inputs: 1.69}
      2MiB: {time: 12.37us, share: 0.3763, calls: 3.036, graph_time: 10.33us, graph_share: 0.3206, peak: 2.91us, mapped: 4.89, mapped_share: 0.853, mapped_inputs: 1.4}
      4MiB: {time: 14.66us, share: 0.4391, calls: 3.011, graph_time: 12.51us, graph_share: 0.4342, peak: 5.82us, mapped: 4.79, mapped_share: 0.922, mapped_inputs: 1.27}
      8MiB: {time: 19.59us, share: 0.6061, calls: 3.113, graph_time: 16.88us, graph_share: 0.6179, peak: 11.64us, mapped: 4.79, mapped_share: 0.922, mapped_inputs: 1.27}
      32MiB: {time: 52.98us, share: 0.8411, calls: 3.019, graph_time: 48.65us, graph_share: 0.9029, peak: 46.56us, mapped: 4.79, mapped_share: 0.922, mapped_inputs: 1.27}
      128MiB: {time: 191us, share: 1, calls: 2.849, graph_time: 185.6us, graph_share: 1, peak: 186.3us, mapped: 4.79, mapped_share: 0.922, mapped_inputs: 1.27}
    "gemm fp32":
      4KiB: {time: 2.61us, share: 0.4104, calls: 2.627, graph_time: 2.665us, graph_share: 0.1603, peak: 0.003789us, mapped: 27.4, mapped_share: 0.298, mapped_inputs: 35.6}
      16KiB: {time: 3.299us, share: 0.3355, calls: 2.605, graph_time: 3.316us, graph_share: 0.1612, peak: 0.01516us, mapped: 11.2, mapped_share: 0.318, mapped_inputs: 15.6}
      36KiB: {time: 3.92us, share: 0.3256, calls: 2.475, graph_time: 3.973us, graph_share: 0.1532, peak: 0.03511us, mapped: 7.46, mapped_share: 0.556, mapped_inputs: 10.8}
      64KiB: {time: 4.499us, share: 0.3025, calls: 2.671, graph_time: 4.573us, graph_share: 0.1528, peak: 0.08323us, mapped: 5.8, mapped_share: 0.802, mapped_inputs: 8.32}
      144KiB: {time: 5.96us, share: 0.255, calls: 2.54, graph_time: 5.963us, graph_share: 0.1753, peak: 0.2809us, mapped: 7.37, mapped_share: 0.894, mapped_inputs: 10.6}
      256KiB: {time: 7.316us, share: 0.2866, calls: 2.616, graph_time: 7.293us, graph_share: 0.2224, peak: 0.6658us, mapped: 8.63, mapped_share: 0.94, mapped_inputs: 12.1}
      400KiB: {time: 8.816us, share: 0.3551, calls: 2.698, graph_time: 8.683us, graph_share: 0.3293, peak: 1.3us, mapped: 10.6, mapped_share: 1, mapped_inputs: 15.6}
      576KiB: {time: 16.41us, share: 0.3584, calls: 2.417, graph_time: 16.87us, graph_share: 0.3412, peak: 2.247us, mapped: 6.92, mapped_share: 1, mapped_inputs: 9.54}
      1MiB: {time: 26.09us, share: 0.316, calls: 2.586, graph_time: 26.05us, graph_share: 0.3059, peak: 5.327us, mapped: 14.4, mapped_share: 1, mapped_inputs: 21.5}
      1600KiB: {time: 32.74us, share: 0.4153, calls: 2.593, graph_time: 32.79us, graph_share: 0.4072, peak: 10.4us, mapped: 10.1, mapped_share: 1, mapped_inputs: 15.3}
      2304KiB: {time: 49.09us, share: 0.4814, calls: 2.682, graph_time: 48.97us, graph_share: 0.4733, peak: 17.98us, mapped: 10.8, mapped_share: 1, mapped_inputs: 16.1}
      4MiB: {time: 64.95us, share: 0.7453, calls: 2.526, graph_time: 64.3us, graph_share: 0.7407, peak: 42.61us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
      6400KiB: {time: 122.4us, share: 0.8267, calls: 2.437, graph_time: 123.3us, graph_share: 0.818, peak: 83.23us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
      9MiB: {time: 199.8us, share: 0.841, calls: 2.544, graph_time: 201us, graph_share: 0.8362, peak: 143.8us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
      16MiB: {time: 347.1us, share: 1, calls: 2.035, graph_time: 346.8us, graph_share: 1, peak: 340.9us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
      36MiB: {time: 1309us, share: 0.9303, calls: 2.681, graph_time: 1309us, graph_share: 0.9308, peak: 1151us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
      64MiB: {time: 2714us, share: 1, calls: 2.23, graph_time: 2712us, graph_share: 1, peak: 2727us, mapped: 10.8, mapped_share: 1, mapped_inputs: 15.9}
    "gemm fp64":
      8KiB: {time: 2.137us, share: 0.4975, calls: 2.993, graph_time: 2.184us, graph_share: 0.167, peak: 0.007579us, mapped: 10.6, mapped_share: 0.364, mapped_inputs: 12.6}
      32KiB: {time: 2.398us, share: 0.4477, calls: 2.75, graph_time: 2.446us, graph_share: 0.1728, peak: 0.03031us, mapped: 4.19, mapped_share: 0.567, mapped_inputs: 5.18}
      72KiB: {time: 2.707us, share: 0.4064, calls: 2.854, graph_time: 2.741us, graph_share: 0.1649, peak: 0.06821us, mapped: 3.54, mapped_share: 0.797, mapped_inputs: 4.65}
      128KiB: {time: 2.935us, share: 0.3803, calls: 2.952, graph_time: 2.977us, graph_share: 0.167, peak: 0.1213us, mapped: 3.82, mapped_share: 0.879, mapped_inputs: 5.11}
      288KiB: {time: 3.477us, share: 0.3625, calls: 2.869, graph_time: 3.477us, graph_share: 0.2067, peak: 0.2728us, mapped: 4.9, mapped_share: 1, mapped_inputs: 6.86}
      512KiB: {time: 3.942us, share: 0.4034, calls: 2.697, graph_time: 3.865us, graph_share: 0.2981, peak: 0.5582us, mapped: 6.31, mapped_share: 1, mapped_inputs: 8.89}
      800KiB: {time: 5.39us, share: 0.4534, calls: 2.768, graph_time: 5.353us, graph_share: 0.4199, peak: 1.09us, mapped: 7.67, mapped_share: 1, mapped_inputs: 11}
      1152KiB: {time: 8.007us, share: 0.4711, calls: 2.951, graph_time: 7.67us, graph_share: 0.4682, peak: 1.884us, mapped: 9.03, mapped_share: 1, mapped_inputs: 13.1}
      2MiB: {time: 10.53us, share: 0.6236, calls: 2.799, graph_time: 10.14us, graph_share: 0.6335, peak: 4.466us, mapped: 11.8, mapped_share: 1, mapped_inputs: 17.4}
      3200KiB: {time: 17.88us, share: 0.562, calls: 2.938, graph_time: 17.51us, graph_share: 0.571, peak: 8.722us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      4608KiB: {time: 26.49us, share: 0.7064, calls: 2.987, graph_time: 26.2us, graph_share: 0.6938, peak: 15.07us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      8MiB: {time: 46.08us, share: 0.8086, calls: 2.848, graph_time: 45.68us, graph_share: 0.8037, peak: 35.72us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      12800KiB: {time: 90.26us, share: 0.8952, calls: 3.053, graph_time: 89.89us, graph_share: 0.9002, peak: 69.77us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      18MiB: {time: 133.2us, share: 1, calls: 2.814, graph_time: 133.3us, graph_share: 1, peak: 120.6us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      32MiB: {time: 288us, share: 1, calls: 3.151, graph_time: 286.9us, graph_share: 1, peak: 285.8us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      72MiB: {time: 941.2us, share: 1, calls: 2.898, graph_time: 934us, graph_share: 1, peak: 964.5us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
      128MiB: {time: 2210us, share: 1, calls: 3.307, graph_time: 2213us, graph_share: 1, peak: 2286us, mapped: 7.61, mapped_share: 1, mapped_inputs: 10.9}
    "merge fp32":
      4KiB: {time: 2.394us, share: 0.448, calls: 1.018, graph_time: 2.426us, graph_share: 0.1762, peak: 0.004877us, mapped: 45.7, mapped_share: 0.583, mapped_inputs: 49.4}
      32KiB: {time: 3.41us, share: 0.3261, calls: 1.026, graph_time: 3.405us, graph_share: 0.169, peak: 0.03901us, mapped: 12.4, mapped_share: 0.531, mapped_inputs: 15.2}
      128KiB: {time: 3.842us, share: 0.3158, calls: 1.074, graph_time: 3.877us, graph_share: 0.1709, peak: 0.1561us, mapped: 5.6, mapped_share: 0.901, mapped_inputs: 6.15}
      512KiB: {time: 4.129us, share: 0.3417, calls: 1.029, graph_time: 4.059us, graph_share: 0.237, peak: 0.6242us, mapped: 5.79, mapped_share: 1, mapped_inputs: 6.24}
      1MiB: {time: 4.809us, share: 0.3828, calls: 1.054, graph_time: 4.687us, graph_share: 0.332, peak: 1.248us, mapped: 6.49, mapped_share: 1, mapped_inputs: 6.84}
      2MiB: {time: 6.93us, share: 0.4666, calls: 1.006, graph_time: 6.633us, graph_share: 0.4622, peak: 2.497us, mapped: 7.59, mapped_share: 1, mapped_inputs: 7.99}
      4MiB: {time: 11.14us, share: 0.5847, calls: 1.001, graph_time: 10.61us, graph_share: 0.5777, peak: 4.994us, mapped: 9.29, mapped_share: 1, mapped_inputs: 9.91}
      8MiB: {time: 19.83us, share: 0.6646, calls: 1.024, graph_time: 19.47us, graph_share: 0.6793, peak: 9.988us, mapped: 9.29, mapped_share: 1, mapped_inputs: 9.91}
      32MiB: {time: 64.6us, share: 0.8885, calls: 1.19, graph_time: 64.01us, graph_share: 0.8932, peak: 39.95us, mapped: 9.29, mapped_share: 1, mapped_inputs: 9.91}
      128MiB: {time: 263.8us, share: 1, calls: 1.03, graph_time: 263.2us, graph_share: 1, peak: 159.8us, mapped: 9.29, mapped_share: 1, mapped_inputs: 9.91}
    "linear fp32":
      2KiB: {time: 1.632us, share: 0.7479, calls: 2.591, graph_time: 1.943us, graph_share: 0.178, peak: 0.00145us, mapped: 171, mapped_share: 0.402, mapped_inputs: 151}
      4KiB: {time: 1.61us, share: 0.7386, calls: 2.248, graph_time: 2.008us, graph_share: 0.1669, peak: 0.003866us, mapped: 15.3, mapped_share: 0.486, mapped_inputs: 15.5}
      6KiB: {time: 1.839us, share: 0.6413, calls: 2.529, graph_time: 2.182us, graph_share: 0.1844, peak: 0.007248us, mapped: 34, mapped_share: 0.44, mapped_inputs: 35.6}
      8KiB: {time: 1.849us, share: 0.6637, calls: 2.876, graph_time: 2.17us, graph_share: 0.1651, peak: 0.0116us, mapped: 5.3, mapped_share: 0.472, mapped_inputs: 5.46}
      12KiB: {time: 1.944us, share: 0.5604, calls: 2.486, graph_time: 2.371us, graph_share: 0.1783, peak: 0.02319us, mapped: 3.54, mapped_share: 0.601, mapped_inputs: 3.61}
      16KiB: {time: 2.137us, share: 0.6006, calls: 2.652, graph_time: 2.393us, graph_share: 0.167, peak: 0.03866us, mapped: 2.63, mapped_share: 0.677, mapped_inputs: 2.7}
      20KiB: {time: 2.255us, share: 0.5405, calls: 2.354, graph_time: 2.548us, graph_share: 0.1936, peak: 0.05799us, mapped: 12, mapped_share: 0.455, mapped_inputs: 12.7}
      24KiB: {time: 2.358us, share: 0.5493, calls: 2.843, graph_time: 2.61us, graph_share: 0.1758, peak: 0.08118us, mapped: 2.9, mapped_share: 0.596, mapped_inputs: 3.09}
      32KiB: {time: 2.521us, share: 0.4982, calls: 2.594, graph_time: 2.816us, graph_share: 0.2698, peak: 0.1392us, mapped: 3.27, mapped_share: 0.512, mapped_inputs: 3.21}
      40KiB: {time: 2.683us, share: 0.5042, calls: 2.678, graph_time: 2.925us, graph_share: 0.3155, peak: 0.2126us, mapped: 2.59, mapped_share: 0.587, mapped_inputs: 2.68}
      48KiB: {time: 2.899us, share: 0.5791, calls: 2.752, graph_time: 3.122us, graph_share: 0.3628, peak: 0.3015us, mapped: 2.5, mapped_share: 0.605, mapped_inputs: 2.63}
      64KiB: {time: 3.497us, share: 0.6419, calls: 2.357, graph_time: 3.826us, graph_share: 0.5009, peak: 0.5257us, mapped: 2.54, mapped_share: 0.605, mapped_inputs: 2.71}
      80KiB: {time: 4.642us, share: 0.6608, calls: 2.776, graph_time: 4.734us, graph_share: 0.5977, peak: 0.8118us, mapped: 2.21, mapped_share: 0.641, mapped_inputs: 2.2}
      96KiB: {time: 5.257us, share: 0.7358, calls: 2.88, graph_time: 5.205us, graph_share: 0.7068, peak: 1.16us, mapped: 2.05, mapped_share: 0.674, mapped_inputs: 2.07}
      128KiB: {time: 6.131us, share: 0.5481, calls: 2.514, graph_time: 5.956us, graph_share: 0.5304, peak: 2.041us, mapped: 1.35, mapped_share: 0.901, mapped_inputs: 1.39}
      192KiB: {time: 10.23us, share: 0.6906, calls: 3.715, graph_time: 10.38us, graph_share: 0.6266, peak: 4.546us, mapped: 1.28, mapped_share: 1, mapped_inputs: 1.27}
      256KiB: {time: 13.59us, share: 0.8426, calls: 3.674, graph_time: 13.82us, graph_share: 0.7972, peak: 8.041us, mapped: 1.49, mapped_share: 0.926, mapped_inputs: 1.47}
      1MiB: {time: 13.69us, share: 1, calls: 3.034, graph_time: 13.52us, graph_share: 0.9108, peak: 8.412us, mapped: 3.39, mapped_share: 1, mapped_inputs: 3.29}
      4MiB: {time: 24.52us, share: 1, calls: 2.906, graph_time: 24.45us, graph_share: 1, peak: 21.68us, mapped: 5.77, mapped_share: 1, mapped_inputs: 5.97}
      16MiB: {time: 87.26us, share: 1, calls: 4.065, graph_time: 86.57us, graph_share: 1, peak: 86.71us, mapped: 5.77, mapped_share: 1, mapped_inputs: 5.97}
      64MiB: {time: 343us, share: 1, calls: 4.355, graph_time: 343.3us, graph_share: 1, peak: 346.8us, mapped: 5.77, mapped_share: 1, mapped_inputs: 5.97}
    "polynomial fp32":
      4KiB: {time: 14.34us, share: 0.1793, calls: 1.042, graph_time: 14.39us, graph_share: 0.1342, peak: 0.06096us, mapped: 189, mapped_share: 0.198, mapped_inputs: 1}
      32KiB: {time: 14.47us, share: 0.1812, calls: 1.113, graph_time: 14.5us, graph_share: 0.1333, peak: 0.4877us, mapped: 24.4, mapped_share: 0.197, mapped_inputs: 1}
      128KiB: {time: 14.49us, share: 0.1826, calls: 1.08, graph_time: 14.54us, graph_share: 0.1454, peak: 1.951us, mapped: 6.87, mapped_share: 0.285, mapped_inputs: 1}
      512KiB: {time: 14.68us, share: 0.4886, calls: 1.04, graph_time: 14.65us, graph_share: 0.475, peak: 7.803us, mapped: 2.47, mapped_share: 0.658, mapped_inputs: 1}
      1MiB: {time: 16.17us, share: 0.8396, calls: 1.056, graph_time: 16.14us, graph_share: 0.834, peak: 15.61us, mapped: 1.81, mapped_share: 0.872, mapped_inputs: 1}
      2MiB: {time: 30.78us, share: 0.891, calls: 0.9978, graph_time: 30.68us, graph_share: 0.8778, peak: 31.21us, mapped: 1.82, mapped_share: 0.797, mapped_inputs: 1}
      4MiB: {time: 59.09us, share: 0.902, calls: 1.054, graph_time: 59.06us, graph_share: 0.8987, peak: 62.42us, mapped: 1.83, mapped_share: 0.735, mapped_inputs: 1}
      8MiB: {time: 113.5us, share: 0.9319, calls: 1.137, graph_time: 113.3us, graph_share: 0.9291, peak: 124.8us, mapped: 1.83, mapped_share: 0.735, mapped_inputs: 1}
      32MiB: {time: 430.2us, share: 1, calls: 1.134, graph_time: 428.7us, graph_share: 1, peak: 499.4us, mapped: 1.83, mapped_share: 0.735, mapped_inputs: 1}
      128MiB: {time: 1679us, share: 1, calls: 1.015, graph_time: 1680us, graph_share: 1, peak: 1998us, mapped: 1.83, mapped_share: 0.735, mapped_inputs: 1}
    "potrf fp64":
      8KiB: {time: 14.92us, share: 0.2708, calls: 2.943, graph_time: 13.18us, graph_share: 0.1445, peak: 0.003789us, mapped: 119, mapped_share: 0.257, mapped_inputs: 1}
      32KiB: {time: 38.18us, share: 0.2184, calls: 6.068, graph_time: 33.9us, graph_share: 0.1373, peak: 0.02907us, mapped: 76.1, mapped_share: 0.238, mapped_inputs: 1}
      72KiB: {time: 62.3us, share: 0.1979, calls: 8.85, graph_time: 55.38us, graph_share: 0.1347, peak: 0.09812us, mapped: 59.1, mapped_share: 0.228, mapped_inputs: 1}
      128KiB: {time: 85.76us, share: 0.1895, calls: 11.97, graph_time: 76.18us, graph_share: 0.1342, peak: 0.2326us, mapped: 47.8, mapped_share: 0.242, mapped_inputs: 1}
      288KiB: {time: 135.1us, share: 0.1787, calls: 17.55, graph_time: 120.1us, graph_share: 0.1326, peak: 0.785us, mapped: 35.9, mapped_share: 0.293, mapped_inputs: 1}
      512KiB: {time: 181.9us, share: 0.1779, calls: 24.1, graph_time: 161.6us, graph_share: 0.1337, peak: 1.861us, mapped: 29.4, mapped_share: 0.473, mapped_inputs: 1}
      800KiB: {time: 231.7us, share: 0.178, calls: 29.97, graph_time: 206.1us, graph_share: 0.1352, peak: 3.634us, mapped: 25.5, mapped_share: 0.565, mapped_inputs: 1}
      1152KiB: {time: 281.4us, share: 0.3154, calls: 34.91, graph_time: 250.9us, graph_share: 0.2611, peak: 6.28us, mapped: 24.6, mapped_share: 0.589, mapped_inputs: 1}
      2MiB: {time: 381.3us, share: 0.315, calls: 45.95, graph_time: 343.8us, graph_share: 0.2605, peak: 14.89us, mapped: 23.4, mapped_share: 0.666, mapped_inputs: 1}
      3200KiB: {time: 640.3us, share: 0.3077, calls: 87.77, graph_time: 581.5us, graph_share: 0.2688, peak: 29.07us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      4608KiB: {time: 738.5us, share: 0.3133, calls: 98.33, graph_time: 663us, graph_share: 0.269, peak: 50.24us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      8MiB: {time: 933.7us, share: 0.3118, calls: 129.4, graph_time: 854.5us, graph_share: 0.2604, peak: 119.1us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      12800KiB: {time: 1311us, share: 0.3184, calls: 169.8, graph_time: 1202us, graph_share: 0.286, peak: 232.6us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      18MiB: {time: 1517us, share: 0.3155, calls: 206.8, graph_time: 1388us, graph_share: 0.2868, peak: 401.9us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      32MiB: {time: 2103us, share: 0.3311, calls: 262.7, graph_time: 1924us, graph_share: 0.3014, peak: 952.6us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      72MiB: {time: 3398us, share: 0.3622, calls: 1104, graph_time: 3133us, graph_share: 0.3338, peak: 3215us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
      128MiB: {time: 4815us, share: 1, calls: 605, graph_time: 4450us, graph_share: 1, peak: 7621us, mapped: 25.2, mapped_share: 0.644, mapped_inputs: 1}
    "saxpy fp32":
      4KiB: {time: 1.096us, share: 1, calls: 1.013, graph_time: 1.154us, graph_share: 0.2012, peak: 0.002842us, mapped: 16, mapped_share: 0.525, mapped_inputs: 31.9}
      32KiB: {time: 1.189us, share: 0.884, calls: 0.972, graph_time: 1.217us, graph_share: 0.2022, peak: 0.02274us, mapped: 3.02, mapped_share: 0.575, mapped_inputs: 5.28}
      128KiB: {time: 1.26us, share: 0.8227, calls: 1.078, graph_time: 1.273us, graph_share: 0.2096, peak: 0.09094us, mapped: 1.6, mapped_share: 0.841, mapped_inputs: 2.14}
      512KiB: {time: 1.414us, share: 0.748, calls: 0.9976, graph_time: 1.408us, graph_share: 0.2627, peak: 0.3638us, mapped: 1.46, mapped_share: 0.885, mapped_inputs: 1.35}
      1MiB: {time: 1.821us, share: 0.8253, calls: 1.022, graph_time: 1.924us, graph_share: 0.3769, peak: 0.7276us, mapped: 1.48, mapped_share: 0.849, mapped_inputs: 1.22}
      2MiB: {time: 3.698us, share: 0.5283, calls: 1.058, graph_time: 3.46us, graph_share: 0.4371, peak: 1.455us, mapped: 1.47, mapped_share: 0.795, mapped_inputs: 1.15}
      4MiB: {time: 5.265us, share: 0.7172, calls: 1.045, graph_time: 4.956us, graph_share: 0.6201, peak: 2.91us, mapped: 1.36, mapped_share: 0.842, mapped_inputs: 1.12}
      8MiB: {time: 8.206us, share: 0.7563, calls: 0.9891, graph_time: 7.819us, graph_share: 0.7451, peak: 5.82us, mapped: 1.36, mapped_share: 0.842, mapped_inputs: 1.12}
      32MiB: {time: 25.44us, share: 0.94, calls: 0.9942, graph_time: 25.02us, graph_share: 0.9192, peak: 23.28us, mapped: 1.36, mapped_share: 0.842, mapped_inputs: 1.12}
      128MiB: {time: 93.44us, share: 1, calls: 1.06, graph_time: 92.78us, graph_share: 1, peak: 93.13us, mapped: 1.36, mapped_share: 0.842, mapped_inputs: 1.12}
    "sort fp32":
      4KiB: {time: 8.783us, share: 0.2004, calls: 1.191, graph_time: 8.78us, graph_share: 0.1358, peak: 0.01626us, mapped: 122, mapped_share: 0.212, mapped_inputs: 137}
      32KiB: {time: 43.37us, share: 0.316, calls: 9.674, graph_time: 40.2us, graph_share: 0.2309, peak: 0.13us, mapped: 73.5, mapped_share: 0.331, mapped_inputs: 79.5}
      128KiB: {time: 48.35us, share: 0.2888, calls: 12.2, graph_time: 39.68us, graph_share: 0.172, peak: 0.5202us, mapped: 23.7, mapped_share: 0.425, mapped_inputs: 23.4}
      512KiB: {time: 55.49us, share: 0.2774, calls: 12.28, graph_time: 46.98us, graph_share: 0.1642, peak: 2.081us, mapped: 10.2, mapped_share: 0.659, mapped_inputs: 8.1}
      1MiB: {time: 58.94us, share: 0.2762, calls: 11.93, graph_time: 50.41us, graph_share: 0.1887, peak: 4.162us, mapped: 7.88, mapped_share: 0.781, mapped_inputs: 5.3}
      2MiB: {time: 67.12us, share: 0.3125, calls: 12.08, graph_time: 59.99us, graph_share: 0.2324, peak: 8.323us, mapped: 6.71, mapped_share: 0.89, mapped_inputs: 3.84}
      4MiB: {time: 81.66us, share: 0.3654, calls: 11.65, graph_time: 72.91us, graph_share: 0.3429, peak: 16.65us, mapped: 6.17, mapped_share: 0.937, mapped_inputs: 3.13}
      8MiB: {time: 110.3us, share: 0.549, calls: 11.38, graph_time: 101.1us, graph_share: 0.5426, peak: 33.29us, mapped: 6.17, mapped_share: 0.937, mapped_inputs: 3.13}
      32MiB: {time: 256.3us, share: 0.7252, calls: 12.02, graph_time: 245.3us, graph_share: 0.7312, peak: 133.2us, mapped: 6.17, mapped_share: 0.937, mapped_inputs: 3.13}
      128MiB: {time: 753.3us, share: 1, calls: 11.65, graph_time: 741.9us, graph_share: 1, peak: 532.7us, mapped: 6.17, mapped_share: 0.937, mapped_inputs: 3.13}
    "stencil fp32":
      4KiB: {time: 1.359us, share: 0.7738, calls: 1.042, graph_time: 1.424us, graph_share: 0.1833, peak: 0.003789us, mapped: 21.7, mapped_share: 0.327, mapped_inputs: 22.3}
      32KiB: {time: 1.422us, share: 0.7424, calls: 1.045, graph_time: 1.459us, graph_share: 0.1885, peak: 0.01705us, mapped: 7.31, mapped_share: 0.569, mapped_inputs: 7.88}
      128KiB: {time: 1.532us, share: 0.6926, calls: 1, graph_time: 1.52us, graph_share: 0.1923, peak: 0.06252us, mapped: 4.01, mapped_share: 1, mapped_inputs: 4.17}
      512KiB: {time: 1.667us, share: 0.6547, calls: 1.002, graph_time: 1.625us, graph_share: 0.2475, peak: 0.2444us, mapped: 3.74, mapped_share: 1, mapped_inputs: 3.59}
      1MiB: {time: 1.963us, share: 0.6189, calls: 1.085, graph_time: 1.956us, graph_share: 0.3514, peak: 0.4869us, mapped: 3.7, mapped_share: 0.921, mapped_inputs: 3.49}
      2MiB: {time: 3.674us, share: 0.5144, calls: 1.008, graph_time: 3.382us, graph_share: 0.4384, peak: 0.972us, mapped: 3.7, mapped_share: 0.86, mapped_inputs: 3.45}
      4MiB: {time: 5.491us, share: 0.6637, calls: 0.993, graph_time: 5.082us, graph_share: 0.5676, peak: 1.942us, mapped: 3.27, mapped_share: 1, mapped_inputs: 3.38}
      8MiB: {time: 8.087us, share: 0.7426, calls: 1.03, graph_time: 7.716us, graph_share: 0.7146, peak: 3.882us, mapped: 3.27, mapped_share: 1, mapped_inputs: 3.38}
      32MiB: {time: 24.36us, share: 0.9332, calls: 0.9477, graph_time: 23.86us, graph_share: 0.9111, peak: 15.52us, mapped: 3.27, mapped_share: 1, mapped_inputs: 3.38}
      128MiB: {time: 88.29us, share: 1, calls: 0.987, graph_time: 87.54us, graph_share: 1, peak: 62.09us, mapped: 3.27, mapped_share: 1, mapped_inputs: 3.38}
    "sum fp32":
      64: {time: 3.85us, share: 0.3182, calls: 1.289, graph_time: 3.917us, graph_share: 0.1837, peak: 0.002975us, mapped: 68.9, mapped_share: 0.201, mapped_inputs: 70.3}
      1KiB: {time: 3.942us, share: 0.3205, calls: 1.224, graph_time: 3.984us, graph_share: 0.1893, peak: 0.0476us, mapped: 4.88, mapped_share: 0.299, mapped_inputs: 5.01}
      16KiB: {time: 7.456us, share: 0.2985, calls: 1.254, graph_time: 7.274us, graph_share: 0.2637, peak: 0.7617us, mapped: 1.17, mapped_share: 1, mapped_inputs: 1.17}
      128KiB: {time: 15.29us, share: 0.8724, calls: 1.233, graph_time: 14.94us, graph_share: 0.8725, peak: 6.093us, mapped: 1.09, mapped_share: 1, mapped_inputs: 1.09}
      1MiB: {time: 107.2us, share: 1, calls: 1.271, graph_time: 106.6us, graph_share: 1, peak: 48.75us, mapped: 1.09, mapped_share: 1, mapped_inputs: 1.09}
    "syrk fp64":
      8KiB: {time: 1.894us, share: 0.5616, calls: 1.028, graph_time: 1.928us, graph_share: 0.1719, peak: 0.005684us, mapped: 19.1, mapped_share: 0.308, mapped_inputs: 32.7}
      32KiB: {time: 2.907us, share: 0.3733, calls: 1.125, graph_time: 2.975us, graph_share: 0.1594, peak: 0.02274us, mapped: 9.13, mapped_share: 0.334, mapped_inputs: 17}
      72KiB: {time: 3.958us, share: 0.2772, calls: 1.069, graph_time: 3.954us, graph_share: 0.1709, peak: 0.05116us, mapped: 6.16, mapped_share: 0.624, mapped_inputs: 11.8}
      128KiB: {time: 4.95us, share: 0.2806, calls: 1.168, graph_time: 4.994us, graph_share: 0.1998, peak: 0.09094us, mapped: 5.41, mapped_share: 0.885, mapped_inputs: 10.5}
      288KiB: {time: 6.976us, share: 0.3348, calls: 1.087, graph_time: 6.978us, graph_share: 0.2922, peak: 0.2046us, mapped: 6.82, mapped_share: 1, mapped_inputs: 13.6}
      512KiB: {time: 11.28us, share: 0.378, calls: 1.148, graph_time: 11.2us, graph_share: 0.3645, peak: 0.3638us, mapped: 8.64, mapped_share: 1, mapped_inputs: 17.2}
      800KiB: {time: 18.01us, share: 0.4494, calls: 1.157, graph_time: 17.93us, graph_share: 0.4343, peak: 0.5684us, mapped: 10.3, mapped_share: 1, mapped_inputs: 20.5}
      1152KiB: {time: 26.08us, share: 0.5415, calls: 1.132, graph_time: 25.98us, graph_share: 0.526, peak: 0.9419us, mapped: 11.8, mapped_share: 1, mapped_inputs: 24}
      2MiB: {time: 11.85us, share: 0.4342, calls: 2.927, graph_time: 11.6us, graph_share: 0.4304, peak: 2.233us, mapped: 9.33, mapped_share: 1, mapped_inputs: 18.6}
      3200KiB: {time: 13.69us, share: 0.6547, calls: 3.029, graph_time: 13.32us, graph_share: 0.6542, peak: 4.361us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      4608KiB: {time: 25.02us, share: 0.5718, calls: 2.99, graph_time: 24.73us, graph_share: 0.5596, peak: 7.536us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      8MiB: {time: 49.52us, share: 0.4425, calls: 3.179, graph_time: 49.5us, graph_share: 0.4363, peak: 17.86us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      12800KiB: {time: 59.85us, share: 0.6572, calls: 3.255, graph_time: 59.62us, graph_share: 0.654, peak: 34.89us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      18MiB: {time: 96.68us, share: 0.671, calls: 2.804, graph_time: 96.52us, graph_share: 0.6707, peak: 60.28us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      32MiB: {time: 161.1us, share: 0.9122, calls: 2.943, graph_time: 160.2us, graph_share: 0.9148, peak: 142.9us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      72MiB: {time: 506.7us, share: 1, calls: 2.881, graph_time: 506.4us, graph_share: 1, peak: 482.3us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
      128MiB: {time: 1193us, share: 1, calls: 3.432, graph_time: 1190us, graph_share: 1, peak: 1143us, mapped: 11.4, mapped_share: 1, mapped_inputs: 22.8}
    "trsm fp64":
      8KiB: {time: 6.411us, share: 0.2218, calls: 1.052, graph_time: 6.413us, graph_share: 0.1375, peak: 0.005684us, mapped: 37.5, mapped_share: 0.213, mapped_inputs: 71.6}
      32KiB: {time: 14.2us, share: 0.1855, calls: 1.146, graph_time: 14.27us, graph_share: 0.1344, peak: 0.02274us, mapped: 26, mapped_share: 0.178, mapped_inputs: 49.3}
      72KiB: {time: 25.67us, share: 0.191, calls: 5.011, graph_time: 23.99us, graph_share: 0.1346, peak: 0.05116us, mapped: 20.1, mapped_share: 0.223, mapped_inputs: 37.2}
      128KiB: {time: 34.33us, share: 0.179, calls: 5.229, graph_time: 32.58us, graph_share: 0.1321, peak: 0.09094us, mapped: 16.7, mapped_share: 0.267, mapped_inputs: 30.6}
      288KiB: {time: 54.3us, share: 0.1759, calls: 8.658, graph_time: 50.88us, graph_share: 0.1318, peak: 0.2944us, mapped: 13.7, mapped_share: 0.397, mapped_inputs: 22.7}
      512KiB: {time: 74.02us, share: 0.1788, calls: 12.89, graph_time: 68.72us, graph_share: 0.1332, peak: 0.6977us, mapped: 12.6, mapped_share: 0.572, mapped_inputs: 20.6}
      800KiB: {time: 97.34us, share: 0.1865, calls: 17.41, graph_time: 90.21us, graph_share: 0.1403, peak: 1.363us, mapped: 12.5, mapped_share: 0.642, mapped_inputs: 19.1}
      1152KiB: {time: 119.6us, share: 0.1873, calls: 20.36, graph_time: 111.4us, graph_share: 0.1567, peak: 2.355us, mapped: 13.3, mapped_share: 0.705, mapped_inputs: 19.3}
      2MiB: {time: 177.6us, share: 0.1852, calls: 30.33, graph_time: 166.6us, graph_share: 0.155, peak: 5.582us, mapped: 14.3, mapped_share: 0.811, mapped_inputs: 19.1}
      3200KiB: {time: 227.5us, share: 0.2064, calls: 37.78, graph_time: 212.4us, graph_share: 0.1725, peak: 10.9us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      4608KiB: {time: 277us, share: 0.2173, calls: 45.89, graph_time: 258.9us, graph_share: 0.1875, peak: 18.84us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      8MiB: {time: 381.8us, share: 0.3551, calls: 58.93, graph_time: 355.4us, graph_share: 0.3397, peak: 44.66us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      12800KiB: {time: 525us, share: 0.3715, calls: 73.28, graph_time: 491.5us, graph_share: 0.3648, peak: 87.22us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      18MiB: {time: 655.9us, share: 0.4069, calls: 89.5, graph_time: 612.9us, graph_share: 0.3963, peak: 150.7us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      32MiB: {time: 835.6us, share: 0.6716, calls: 29.1, graph_time: 816.5us, graph_share: 0.6845, peak: 357.2us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      72MiB: {time: 1747us, share: 1, calls: 45.07, graph_time: 1710us, graph_share: 1, peak: 1206us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
      128MiB: {time: 3195us, share: 1, calls: 61.11, graph_time: 3152us, graph_share: 1, peak: 2858us, mapped: 15.9, mapped_share: 0.858, mapped_inputs: 19.7}
    "word-count fp32":
      4KiB: {time: 2.637us, share: 0.727, calls: 1.281, graph_time: 2.989us, graph_share: 0.5267, peak: 0.001626us, mapped: 66.4, mapped_share: 0.531, mapped_inputs: 54}
      32KiB: {time: 5.112us, share: 0.3811, calls: 1.149, graph_time: 5.311us, graph_share: 0.2843, peak: 0.013us, mapped: 24.1, mapped_share: 0.233, mapped_inputs: 23.9}
      128KiB: {time: 5.19us, share: 0.3864, calls: 1.266, graph_time: 5.426us, graph_share: 0.2832, peak: 0.05202us, mapped: 7.69, mapped_share: 0.279, mapped_inputs: 6.23}
      512KiB: {time: 5.277us, share: 0.3674, calls: 1.291, graph_time: 5.611us, graph_share: 0.2925, peak: 0.2081us, mapped: 3.19, mapped_share: 0.47, mapped_inputs: 1.71}
      1MiB: {time: 5.302us, share: 0.3597, calls: 1.241, graph_time: 5.558us, graph_share: 0.2803, peak: 0.4162us, mapped: 2.97, mapped_share: 0.536, mapped_inputs: 1.32}
      2MiB: {time: 5.397us, share: 0.3662, calls: 1.272, graph_time: 5.65us, graph_share: 0.3083, peak: 0.8323us, mapped: 2.9, mapped_share: 0.545, mapped_inputs: 1.23}
      4MiB: {time: 7.56us, share: 0.2956, calls: 1.308, graph_time: 8.337us, graph_share: 0.26, peak: 1.665us, mapped: 2.87, mapped_share: 0.555, mapped_inputs: 1.18}
      8MiB: {time: 8.472us, share: 0.44, calls: 1.255, graph_time: 9.152us, graph_share: 0.3866, peak: 3.329us, mapped: 2.87, mapped_share: 0.555, mapped_inputs: 1.18}
      32MiB: {time: 18.06us, share: 0.7376, calls: 1.296, graph_time: 18.67us, graph_share: 0.7131, peak: 13.32us, mapped: 2.87, mapped_share: 0.555, mapped_inputs: 1.18}
      128MiB: {time: 57.68us, share: 1, calls: 1.296, graph_time: 58.49us, graph_share: 1, peak: 53.27us, mapped: 2.87, mapped_share: 0.555, mapped_inputs: 1.18}
