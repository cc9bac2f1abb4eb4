# The thesis's whole study, with five seeds.
report: thesis
seeds: [0, 1, 2, 3, 4]
episodes: 900
panel: [vanilla, lrrl_uniform, lrrl]
common:
  trigger: {samples: 400000, updates: 2000, calibration_episodes: 200}
variants:
  vanilla: {base: thesis}
  lrrl: {base: thesis_lrrl}
  lrrl_uniform: {base: thesis, lrrl: {kernel: uniform, size: 0.1}}
  chase: {base: thesis, game: {reward: chase}}
  vanilla_b: {base: thesis, start: vanilla, updates: 3050, game: {environment: diffdrive}}
  lrrl_b: {base: thesis_lrrl, start: lrrl, updates: 3050, game: {environment: diffdrive}}
  constant:  # Hypothesis 7: a trained team that goes on learning from robustness alone.
    base: thesis_lrrl
    start: vanilla
    learners: predators
    updates: 1220
    optimiser: {logit_penalty: 0}
    lrrl: {beta1: 0, eta: 0, after: 0}
    trigger: none

# Environment C: play each seed's model in Webots, then list the run folders, relative to this file, in seed order.
# webots:
#   vanilla: [runs/vanilla-0, runs/vanilla-1, runs/vanilla-2]
#   lrrl: [runs/lrrl-0, runs/lrrl-1, runs/lrrl-2]
