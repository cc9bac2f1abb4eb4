seeds: [0]
episodes: 4
variants:
  small: {base: training/config.yaml, trigger: none, updates: 8}
