base: none
game:
  task: deliver
  robots: 3
  steps: 8
  environment: diffdrive
  controller: agile
  wheels:
    radius: 0.0042
    half_track: 0.02
    max_speed: 130.0
  crowding: 1.0
  keep_apart: 0.102
seed: 0
updates: 8
start: null
learners: both
candidates: 1
networks:
  kind: set
  neighbours: 4
  layout: []
  shared: true
  symmetric: false
  actor:
  - 8
  - 8
  critic:
  - 8
  - 8
  prey:
  - 64
  - 64
  critic_inputs: state
  twin: false
optimiser:
  worlds: 8
  round_updates: 2
  replay_rounds: 16
  batch: 64
  learning_rate: 0.002
  final_rate: 0.05
  discount: 0.9
  tau: 0.01
  actor_every: 2
  reward_scale: 0.1
  logit_penalty: 0.001
exploration:
  kind: additive
  start: 0.2
  floor: 0.07
opponents:
  past: 0.0
  wanderers: 0.0
talking:
  rule: learned
  between:
  - 0.0125
  - 0.2
  between_lossy:
  - 0.02
  - 0.1
  heartbeat: 0
  estimator: null
flaws:
  lag: 0.0
  slip: 0.0
  pose_noise: 0.0
  loss: 0.35
lrrl:
  kernel: none
  size: 0.2
  after: 0.1
  beta1: 1.0
  beta2: 2.0
  eta: 0.002
  tolerance: 0.5
ppo:
  horizon: 40
  trace: 0.7
  clip: 0.2
  reach: 0.8
  price: 0.025
  frame: course
trigger: null
