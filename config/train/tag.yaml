# The default recipe, and the source of models/tag.npz.
base: none
updates: 60000
candidates: 4
networks:
  layout: [velocity, position, teammates, prey, prey_velocity, prey_bearing, told, ages]
  shared: false
  symmetric: true
  actor: [64, 64, 64]
  twin: true
optimiser:
  batch: 256
  discount: 0.95
  tau: 0.03
  logit_penalty: 0.0001
opponents:
  past: 0.5
  wanderers: 0.1
talking:
  rule: delta
  between: [0, 1.5]
flaws:
  lag: 1
  slip: 0.1
  pose_noise: 0.001
  loss: 0.3
lrrl:
  kernel: stale
trigger:
  critic_updates: 2000
  budget: 3
