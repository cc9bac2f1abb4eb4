# A rehearsal: the real bridges drive emulators of the robots on this machine. For real robots, copy this file, fill in
# their addresses and topics, and remove the next line.
emulator: 21050

speed: 0.1 # m/s

arena:
  size: 1.5 # metres
  origin: [0, 0, 0] # its centre, in the frame of the motion capture
  rotation: 0 # degrees
  up: z

robots:
  predator_0:
    kind: epuck
    address: 127.0.0.1 # HOST or HOST:PORT
    pose: /vrpn_mocap/predator_0/pose
    marker: [0.01, 0, 90] # metres ahead, metres to the left, degrees
  predator_1:
    kind: elisa3
    address: 3656
    pose: /vrpn_mocap/predator_1/pose
  prey:
    kind: elisa3
    address: 3657
    pose: odometry
    start: [0, 0, 0] # x, y, degrees
