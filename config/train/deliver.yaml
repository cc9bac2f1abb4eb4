# The source of models/deliver.npz: one team for every size, price and link.
base: none
game: {task: deliver}
updates: 14400
ppo: {frame: course, horizon: 40, price: 0.025}
networks: {kind: set, actor: [32, 32], critic: [32, 32]}
optimiser: {worlds: 256, round_updates: 48, batch: 2048, learning_rate: 0.002}
exploration: {start: 0.2, floor: 0.07}
# The prices of a message that worlds draw from, in deliveries.
talking: {rule: learned, between: [0.0125, 0.2], between_lossy: [0.02, 0.1]}
flaws: {loss: 0.35}
# PPO trains ζ together with the policy.
trigger: none
