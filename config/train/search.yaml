# A predator sees the prey only nearby, so silence loses. The source of models/search.npz.
game:
  sight: 0.7
updates: 40000
networks:
  layout: [velocity, position, teammates, prey, prey_velocity, prey_bearing, told, ages, seen]
  shared: true
talking:
  between: [0, 1]
lrrl:
  kernel: gaussian
  size: 0.05
trigger:
  critic_updates: 4000
  budget: 22
