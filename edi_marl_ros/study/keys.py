"""The names under which a study stores its results. They follow from settings' keys and values, never from code."""

import hashlib
import json
from typing import Any

from edi_marl_ros import config

FORMAT_1 = {
    "Recipe": "game seed updates start learners candidates networks optimiser exploration opponents talking flaws lrrl"
    " trigger",
    "Game": "predators environment controller steps sight reward own_share wheels",
    "Wheels": "radius half_track max_speed",
    "Networks": "layout shared symmetric actor critic prey critic_inputs twin",
    "Optimiser": "worlds round_updates replay_rounds batch learning_rate final_rate discount tau actor_every"
    " reward_scale logit_penalty",
    "Exploration": "kind start floor",
    "Opponents": "past wanderers",
    "Talking": "rule between",
    "Flaws": "lag slip pose_noise loss",
    "Robustness": "kernel size after beta1 beta2 eta tolerance",
    "Fit": "labels widths critic_updates samples updates horizon budget tolerated_loss calibration_episodes",
    "Grid": "size discount solver samples",
}
"""The sections and keys that format 1 knew, in its order. Never change this: stored studies are found by it."""
SECTIONS = {"lrrl": "Robustness", "trigger": "Fit"}


def digest(*parts: Any) -> str:
    """Return a short name for plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class Spelling:
    """Settings as `digest` takes them: the keys of format 1, then only those later keys that differ from the default.

    So a new setting renames no stored result, as long as its default keeps the earlier behaviour.
    """

    def __init__(self, section: str, settings: Any) -> None:
        self.text = _spell(section, config.plain(settings), config.plain(type(settings)()))

    def __repr__(self) -> str:
        return self.text


def _spell(key: str, value: Any, default: Any) -> str:
    if not isinstance(value, dict):
        return repr(tuple(value) if isinstance(value, list) else value)
    name = SECTIONS.get(key, key.title())
    known, defaults = FORMAT_1[name].split(), default or {}
    items = [f"{inner}={_spell(inner, value[inner], defaults.get(inner))}" for inner in known if inner in value]
    later = {inner: x for inner, x in value.items() if inner not in known and (inner, x) not in defaults.items()}
    return f"{name}({', '.join(items)}){json.dumps(later, sort_keys=True) if later else ''}"
