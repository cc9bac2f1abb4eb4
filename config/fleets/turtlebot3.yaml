# Three TurtleBot3 Burgers, each in its own namespace and localised by its own AMCL on a shared map. Give the arena's
# centre on that map, and check where each robot's TF is published. No real TurtleBot3 has been tried.
namespace: game # keeps the game's /game/tb3_0/cmd_vel apart from the robot's own
speed: 0.15 # m/s

arena:
  size: 4.2 # metres
  origin: [0, 0, 0] # its centre on the map
  fence: 0.2

robots: # the team first, so in tag the last is the prey
  tb3_0:
    kind: burger
    driver: {topic: /tb3_0/cmd_vel, type: TwistStamped}
    pose: base_footprint in map on /tb3_0/tf
  tb3_1:
    kind: burger
    driver: {topic: /tb3_1/cmd_vel, type: TwistStamped}
    pose: base_footprint in map on /tb3_1/tf
  tb3_2:
    kind: burger
    driver: {topic: /tb3_2/cmd_vel, type: TwistStamped}
    pose: base_footprint in map on /tb3_2/tf
