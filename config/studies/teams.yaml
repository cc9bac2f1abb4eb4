# Other seeds of tag4 and search, for their prey, and the same teams trained in silence.
seeds: [1, 2, 3]
common: {trigger: none}
variants:
  tag4: {base: tag4}
  tag4 in silence: {base: tag4, talking: {rule: never}, lrrl: {kernel: none}}
  search: {base: search}
  search in silence: {base: search, talking: {rule: never}, lrrl: {kernel: none}}
