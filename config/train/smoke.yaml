# Every stage in a few seconds, to check an installation. The team that comes out is useless.
base: none
game:
  steps: 12
updates: 96
candidates: 2
networks:
  symmetric: true
  actor: [16]
  critic: [16]
  prey: [16]
optimiser:
  worlds: 16
  round_updates: 8
  replay_rounds: 4
  batch: 32
opponents:
  past: 0.5
  wanderers: 0.1
talking:
  rule: delta
  between: [0, 1]
flaws:
  lag: 1
  loss: 0.3
lrrl:
  kernel: stale
trigger:
  widths: [16]
  critic_updates: 16
  samples: 1000
  updates: 50
  calibration_episodes: 32
