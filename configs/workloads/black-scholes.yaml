name: black-scholes
description: Prices of European options, in portfolios of different sizes
params: {portfolios: 8, unit: 4MiB, memory: pinned}
buffers:
  - for: {i: 1..portfolios}
    do:
      - for: {input: [spot, strike, years]}
        do: [{name: $input$i, size: unit * (1 + i * 3 % 5), memory: memory}]
      - for: {output: [call, put]}
        do: [{name: $output$i, size: unit * (1 + i * 3 % 5), memory: memory, starts: none}]
ops:
  - for: {i: 1..portfolios}
    do:
      - name: price$i
        kernel: black-scholes
        reads: [spot$i, strike$i, years$i]
        writes: [call$i, put$i]
