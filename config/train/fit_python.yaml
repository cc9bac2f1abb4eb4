# `fit`, on far fewer episodes, for a team whose policy is Python that is called for one robot at a time.
base: fit
optimiser:
  worlds: 32
  replay_rounds: 64
trigger:
  widths: [64, 64]
  critic_updates: 6000
  samples: 60000
  updates: 2000
  practice: 5
  calibration_episodes: 80
