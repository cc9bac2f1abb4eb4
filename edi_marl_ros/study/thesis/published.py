"""The thesis's own figures, to stand beside ours. Each is from one seed, against the team's own prey."""

RETURN_LOST = {0.1: 7.9, 0.2: 9.6, 0.4: 18.9, 0.6: 24.3, 1.0: 33.2, 1.5: 40.3, 2.0: 45.8, 3.0: 52.3, 4.0: 55.1}
"""Table 4-1, by threshold. It measures the loss in `thesis_score`, which the theorem does not bound."""

UNDER_NOISE = {
    "none": {"vanilla": 24.2, "lrrl_uniform": 28.1, "lrrl": 32.3},
    "uniform": {"vanilla": 1.6, "lrrl_uniform": 6.8, "lrrl": 3.2},
    "gaussian": {"vanilla": -63.2, "lrrl_uniform": -47.8, "lrrl": -27.8},
}
"""Table 5-1."""

ALWAYS_SENDING = {
    "7-1": ("particle", {"vanilla": 24.2, "lrrl": 32.3}),
    "7-2": ("diffdrive", {"vanilla": -5.9, "lrrl": -5.4}),
    "7-3": ("diffdrive", {"vanilla_b": -20.1, "lrrl_b": -24.4}),
    "7-4": ("webots", {"vanilla": 21.8, "lrrl": 17.0, "vanilla_b": -7.9, "lrrl_b": -39.8}),
    "7-5": ("webots", {"vanilla": 21.9, "lrrl": 17.0}),
}
"""The tables of chapter 7."""

CURVES = {
    ("particle", "vanilla"): ((122, 26.4), (96, 18.5), (63, 7.4), (42, -6.8), (19, -19.4), (8, -25.9), (4, -28.8)),
    ("particle", "lrrl"): ((122, 32.0), (44, 2.8), (35, -1.3), (22, -8.8), (9, -21.4), (4, -30.6), (2, -31.8)),
    ("diffdrive", "vanilla_b"): ((122, -17.8), (22, -48.5), (19, -49.7), (11, -52.8), (5, -54.4), (0, -60.5)),
    ("diffdrive", "lrrl_b"): ((122, -22.5), (26, -40.2), (20, -44.2), (10, -50.0), (2, -55.0), (0, -66.4)),
    ("webots", "vanilla"): ((124, 20.9), (96, 18.1), (65, 0.8), (44, -8.1), (16, -27.3), (6, -37.9), (3, -40.5)),
    ("webots", "lrrl"): ((124, 20.2), (44, -9.1), (35, -15.1), (20, -25.0), (8, -27.1), (3, -36.6), (1, -41.5)),
}
"""Points `(messages, thesis_score)` of Figures 7-3, 7-6 and 7-9, from the author's stored results."""
