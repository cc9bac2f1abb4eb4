base: none
game:
  task: tag
  predators: 3
  steps: 6
  environment: diffdrive
  controller: simple
  wheels:
    radius: 0.0042
    half_track: 0.02
    max_speed: 130.0
  sight: null
  reward: mirror
  own_share: 0.0
seed: 0
updates: 32
start: null
learners: both
candidates: 1
networks:
  kind: set
  neighbours: 2
  layout: []
  shared: true
  symmetric: true
  actor:
  - 8
  - 8
  critic:
  - 8
  - 8
  prey:
  - 8
  - 8
  critic_inputs: state
  twin: false
optimiser:
  worlds: 8
  round_updates: 8
  replay_rounds: 2
  batch: 32
  learning_rate: 0.003
  final_rate: 0.05
  discount: 0.9
  tau: 0.01
  actor_every: 2
  reward_scale: 0.1
  logit_penalty: 0.001
exploration:
  kind: additive
  start: 0.4
  floor: 0.1
opponents:
  past: 0.5
  wanderers: 0.1
talking:
  rule: delta
  between:
  - 0.0
  - 1.0
  between_lossy: null
  heartbeat: 0
  estimator: line
flaws:
  lag: 1.0
  slip: 0.0
  pose_noise: 0.0
  loss: 0.3
lrrl:
  kernel: stale
  size: 0.2
  after: 0.1
  beta1: 1.0
  beta2: 2.0
  eta: 0.002
  tolerance: 0.5
ppo: null
trigger:
  labels: sender
  widths:
  - 8
  - 8
  critic_updates: 16
  samples: 1000
  updates: 50
  practice: 0.0
  horizon: 8
  budget: 3.0
  tolerated_loss: null
  metric: null
  calibration_episodes: 32
