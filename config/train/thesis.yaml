# The thesis's method: its networks (6-3), Table 6-1, fresh observations and Algorithm 6.
# The source of models/thesis_vanilla.npz.
# 10,000 episodes, with one update for every 100 steps.
base: none
game:
  environment: particle
updates: 6100
networks:
  layout: [velocity, position, teammates, prey, prey_velocity]
  shared: false
  actor: [64, 64]
  critic: [64, 64]
  critic_inputs: observations
optimiser:
  worlds: 100
  round_updates: 61
  replay_rounds: 16
  batch: 1024
  learning_rate: 0.01
  final_rate: 1
  discount: 0.99
  tau: 0.01
  actor_every: 1
  reward_scale: 1
  logit_penalty: 0.001  # Not in the thesis. Without it, an actor's softmax saturates for good in half of all seeds.
exploration:
  kind: epsilon
  start: 0.9
  floor: 0.27
trigger:
  labels: thesis
  critic_updates: 1000
  budget: 40
