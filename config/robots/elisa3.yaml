# GCtronic Elisa-3, in SI units. The wheels are those of the thesis (Table 6-1) and give 0.546 m/s.
wheels:
  radius: 0.0042
  half_track: 0.02
  max_speed: 130
radius: 0.027
height: 0.03
mass: 0.039
