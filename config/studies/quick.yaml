# The thesis's report from short runs: it checks the machinery, and its figures mean little.
report: thesis
seeds: [0, 1, 2]
episodes: 96
panel: [vanilla]
grid: {size: 5}
common:
  updates: 610
  optimiser: {batch: 128, worlds: 50}
  trigger: {critic_updates: 61, samples: 20000, updates: 200, calibration_episodes: 16}
variants:
  vanilla: {base: thesis}
  lrrl: {base: thesis_lrrl}
  lrrl_uniform: {base: thesis, lrrl: {kernel: uniform, size: 0.1}}
  chase: {base: thesis, game: {reward: chase}}
  vanilla_b: {base: thesis, start: vanilla, updates: 244, game: {environment: diffdrive}}
  lrrl_b: {base: thesis_lrrl, start: lrrl, updates: 244, game: {environment: diffdrive}}
  constant:
    base: thesis_lrrl
    start: vanilla
    learners: predators
    optimiser: {logit_penalty: 0}
    lrrl: {beta1: 0, eta: 0, after: 0}
    trigger: none
