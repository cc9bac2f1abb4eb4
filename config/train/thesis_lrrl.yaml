# The thesis's robust team, and the source of models/thesis_lrrl.npz. Its other kernel is `uniform` with size 0.1.
base: thesis
lrrl:
  kernel: gaussian
  size: 0.2
