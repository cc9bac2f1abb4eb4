# Seeds differ widely in the particle game. models/tag_particle.npz is the seed that does best here, against prey from
# the thesis's recipe, with a trigger from `edi-marl fit-trigger --budget 3`.
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
episodes: 2000
panel: [thesis]
common: {trigger: none, candidates: 1}
variants:
  tag_particle: {base: tag_particle}
  thesis: {base: thesis}
