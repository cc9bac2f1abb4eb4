# How `edi-marl fit-trigger` fits a critic and a ζ-network. The game and the actors come from the model.
base: none
optimiser:
  discount: 0.9
  tau: 0.03
trigger:
  widths: [96, 64, 64]
  critic_updates: 8000
  samples: 600000
  updates: 5000
  practice: 20
  budget: none
