# Every figure that a machine leaves out has its textbook value, so these lines only spell the defaults out.
version: 1
name: ideal
description: The textbook machine, for sums by hand (1 kB takes 1 us, one kernel at a time, no latencies)
devices: 1
uploads: {bandwidth: 1GB/s}
downloads: {bandwidth: 1GB/s}
