# The default recipe with one part taken out at a time. Each run takes minutes on a core; `--device cuda` stacks seeds.
seeds: [1, 2, 3, 4, 5]
episodes: 2000
variants:
  default: {}
  no LRRL: {lrrl: {kernel: none}}
  fresh beliefs: {talking: {rule: always}}
  no prey pool: {opponents: {past: 0, wanderers: 0}}
  no symmetry: {networks: {symmetric: false}}
  shared actor: {networks: {shared: true}}
  trained in silence: {talking: {rule: never}, lrrl: {kernel: none}, trigger: none}
  thesis recipe, as long: {base: thesis, game: {environment: diffdrive}, updates: 60000, trigger: none}
