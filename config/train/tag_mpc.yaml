# A policy belongs to the controller that it was trained with. The source of models/tag_mpc.npz.
game:
  controller: mpc
updates: 40000
