import pytest

import edi_marl_ros as edi
from edi_marl_ros.comm.triggers import Trigger


@pytest.mark.parametrize(("text", "clean"), [(" Delta : 3e-1", "delta:0.3"), ("PERIODIC:4.0", "periodic:4")])
def test_triggers_are_read_as_people_write_them(text, clean):
    assert str(Trigger.parse(text)) == clean


@pytest.mark.parametrize(
    "text", ["delta", "delta:x", "delta:-1", "random:2", "periodic:0", "always:1", "learned:nan", "detla:1"]
)
def test_a_bad_trigger_is_refused(text):
    with pytest.raises(edi.UserError):
        Trigger.parse(text)
