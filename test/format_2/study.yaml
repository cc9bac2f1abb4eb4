seeds: [0]
episodes: 4
variants:
  ppo: {base: ppo/config.yaml}
  maddpg: {base: maddpg/config.yaml, trigger: none, updates: 8}
