version: 1
name: frozen
description: Every key of the format's first version
assumes: [Nothing]
params: {tiles: 2, tile: 1MiB}
kernels:
  - name: clear
    entry: clear_all
    cuda: "__global__ void clear_all(float* x, int n) { x[threadIdx.x % n] = 0; }"
    opencl: "kernel void clear_all(global float* x, int n) { x[get_global_id(0) % n] = 0; }"
    element: float32
    grid: [1, 1]
    block: 32
    shared: 0
    parameters: [updates, {int32: bytes / 4}]
buffers:
  - {name: x, size: tiles * tile, load: x.npy, dtype: float32}
  - {name: y, size: tiles * tile, memory: pageable, starts: host, ends: host, save: y.bin}
  - {name: scratch, size: tile, temporary: true}
ops:
  - {name: up, h2d: x}
  - {name: zero, memset: scratch, value: 0}
  - for: {i: 0..tiles-1}
    do:
      - name: axpy$i
        kernel: saxpy
        args: {a: 3}
        reads: [{buffer: x, offset: i * tile, size: tile}]
        updates: [{buffer: y, offset: i * tile, size: tile}]
  - {name: own, kernel: clear, updates: scratch, time: 5us}
  - {name: tile, time: {gpu0: 20us}, share: 0.5, reads: {buffer: x, size: 64, rows: 4, pitch: 256}, writes: scratch}
  - {name: think, host: 10us, after: tile}
  - {name: wait, sync: true}
  - {name: down, d2h: 4KiB, device: gpu0}
