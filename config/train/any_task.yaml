# The recipe of a task that has none of its own, as in `edi-marl train cover`. Its model plays any team size.
base: none
updates: 9000
networks:
  kind: set
  neighbours: 3
  symmetric: true
  actor: [48, 48]
  critic: [64, 64]
optimiser:
  worlds: 128
  batch: 128
  discount: 0.9
  tau: 0.03
  reward_scale: 0.5
  logit_penalty: 0.0001
opponents:
  past: 0.5
  wanderers: 0.1
talking:
  rule: delta
  between: [0, 0.6]
flaws:
  lag: 1
  slip: 0.1
  pose_noise: 0.001
trigger:
  widths: [48, 48]
  critic_updates: 500
  samples: 200000
  updates: 1500
  budget: none
  calibration_episodes: 500
