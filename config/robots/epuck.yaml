# GCtronic e-puck, in SI units. Its stepper motors turn once a second, which gives 0.126 m/s.
wheels:
  radius: 0.02
  half_track: 0.026
  max_speed: 6.28
radius: 0.037
height: 0.045
mass: 0.16
