# The team of models/tag.npz, trained further against prey that exploit it. The source of models/tag_league.npz.
start: tag
learners: team
league: {exploiters: 16, updates: 4500}
updates: 49152
candidates: 1
optimiser: {worlds: 128, learning_rate: 0.002, final_rate: 0.2}
exploration: {start: 0.2}
opponents: {past: 0.75, wanderers: 0.06}
lrrl: {kernel: none}
