# The thesis's environment A, where prey dodge faster and seeds differ more.
game:
  environment: particle
updates: 50000
optimiser:
  learning_rate: 0.006
  discount: 0.975
exploration:
  start: 0.5
  floor: 0.15
