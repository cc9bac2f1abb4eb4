# ROBOTIS TurtleBot3 Burger, in SI units. The wheels are those of turtlebot3_bringup/param/burger.yaml in
# ROBOTIS-GIT/turtlebot3. The top speed of 0.22 m/s, the height and the mass are from the maker's e-Manual.
# The radius reaches from the axle to the rear corners of the body in the maker's Gazebo model, 0.102 m behind it and
# 0.07 m aside.
wheels:
  radius: 0.033
  half_track: 0.08
  max_speed: 6.66
radius: 0.124
height: 0.192
mass: 1.0
