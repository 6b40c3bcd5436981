name: fft-filter
description: A low-pass filter over a batch of complex signals, which the planner cuts into chunks
params: {signals: 8192, length: 4096, memory: pinned, signal: 8 * length}
buffers:
  - {name: raw,      size: signals * signal, memory: memory}
  - {name: filtered, size: signals * signal, memory: memory, starts: none}
ops:
  - name: filter
    kernel: fft-filter
    reads: [raw]
    writes: [filtered]
    args: {length: length, cutoff: 0.25}
    divisible: signal
