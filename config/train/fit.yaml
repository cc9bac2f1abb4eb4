# How `edi-marl fit-trigger` fits a critic and a ζ-network. The game and the actors come from the model.
base: none
optimiser:
  discount: 0.9
  tau: 0.03
trigger:
  critic_updates: 10000
  budget: 4
