# A prey that learns to escape the frozen team of models/tag.npz, which talks by its own trigger.
start: tag
learners: prey
updates: 30000
candidates: 1
networks:
  prey: [128, 128]
opponents: {past: 0, wanderers: 0}
flaws: {lag: 0, slip: 0, pose_noise: 0, loss: 0}
exploration: {start: 0.2, floor: 0.05}
optimiser:
  actor_every: 1
talking:
  rule: learned
  between: [0.534, 0.534]
trigger: none
