description: >
  Job orders under a memory limit. These are the worked examples of Kumar, Eyraud-Dubois and Krishnamoorthy,
  "Performance Models for Data Transfers" (ICPP 2019).
workloads:
  - name: static
    format: jobs
    text: &static |
      upload,kernel,memory
      3,2,3
      1,3,1
      4,4,4
      2,1,2
    memory_limits: [6]
    schedulers: [johnson, iocms, docps, ioccs, doccs, auto]
    published: {johnson: 15us, iocms: 16us, docps: 14us, ioccs: 16us, doccs: 17us}
  - {name: unlimited, format: jobs, text: *static, schedulers: [johnson, auto], published: {johnson: 12us}}
  - name: dynamic
    format: jobs
    text: |
      upload,kernel,memory
      3,2,3
      1,6,1
      4,6,4
      5,1,5
    memory_limits: [6]
    schedulers: [lcmr, scmr, mamr, auto]
    published: {lcmr: 23us, scmr: 25us, mamr: 24us}
  - name: corrected
    format: jobs
    text: |
      upload,kernel,memory
      4,1,4
      2,6,2
      8,8,8
      5,4,5
      3,2,3
    memory_limits: [9]
    schedulers: [oolcmr, ooscmr, oomamr, auto]
    published: {oolcmr: 33us, ooscmr: 35us, oomamr: 33us}
