from types import SimpleNamespace

import pytest
import torch
from torch import nn

from engine.errors import InktraceError
from engine.training.device import has_bfloat16, memory_format, on_device, pick_device


def test_a_device_is_chosen_by_name_and_one_that_is_absent_is_refused(monkeypatch):
    monkeypatch.setenv("INKTRACE_DEVICE", "CPU")
    assert pick_device() == torch.device("cpu")
    monkeypatch.setenv("INKTRACE_DEVICE", "cuda:99")
    with pytest.raises(InktraceError, match=r"no device 'cuda:99' here\. Choose from: cpu"):
        pick_device()


def test_channels_come_last_everywhere_but_on_mps():
    assert memory_format(torch.device("mps")) == torch.contiguous_format
    assert memory_format(torch.device("cuda")) == torch.channels_last
    assert on_device(nn.Conv2d(4, 4, 3), torch.device("cpu")).weight.stride(1) == 1


@pytest.mark.parametrize(("capability", "native"), [(7, False), (8, True)])
def test_a_card_gets_bfloat16_only_if_it_need_not_emulate_it(monkeypatch, capability, native):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: SimpleNamespace(major=capability))
    assert has_bfloat16(torch.device("cuda")) == native
    assert not has_bfloat16(torch.device("mps"))
