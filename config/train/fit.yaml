# How `edi-marl fit-trigger` fits a critic and a ζ-network. The game and the actors come from the model.
base: none
optimiser:
  discount: 0.9
  tau: 0.03
trigger:
  widths: [128, 128, 64]
  critic_updates: 12000
  samples: 2000000
  updates: 20000
  budget: none
