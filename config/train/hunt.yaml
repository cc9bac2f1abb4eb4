# Three predators with short sight, whose messages carry sightings. With `fit-trigger`, the source of models/hunt.npz.
base: tag
game: {task: hunt}
updates: 16000
candidates: 1
networks: {layout: [], shared: true, critic: [96, 96]}
optimiser: {worlds: 128}
# A period of 0 or less makes a world send at every step.
talking: {rule: seeing, between: [-1.5, 10]}
flaws: {loss: 0.1}
lrrl: {kernel: none}
trigger: none
