# Four predators on one actor. The source of models/tag4.npz.
game:
  predators: 4
  own_share: 0.5
updates: 40000
networks:
  shared: true
talking:
  between: [0.05, 0.6]
trigger:
  critic_updates: 4000
  budget: 44
