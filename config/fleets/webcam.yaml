# Three Elisa-3s under a webcam. This is a rehearsal, in which the tracker reads rendered pictures of emulated robots.
# For real robots, copy this file, fill in their addresses and the camera's height, and remove the next line.
emulator: 21050

arena:
  size: 1.5 # metres between the centres of the corner markers

camera:
  source: 0 # a device, an Image topic or a video file
  height: 2.1 # metres from the floor to the lens

robots:
  predator_0: {kind: elisa3, address: 3655, pose: camera}
  predator_1: {kind: elisa3, address: 3656, pose: camera}
  prey: {kind: elisa3, address: 3657, pose: camera}
