"""These run wherever CUDA finds a card. The 70B test also needs TEST_70B=1, since it downloads 40 GB."""

import os
from contextlib import closing

import pytest
import torch

from bot.service.settings import Settings
from core.models.local.ladder import LARGE_MODEL
from core.store.tables import Decision, NightRun
from tests.drivers import Person, rows, tiny_model

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")]


@pytest.mark.parametrize("size", ["none", "nf4", "70B"])
def test_a_night_on_the_card_and_a_nudge_from_its_adapter(size):
    if size == "70B" and not os.environ.get("TEST_70B"):
        pytest.skip("Set TEST_70B=1, on a card of 80 GB.")
    model = {"model": LARGE_MODEL} if size == "70B" else {"model": tiny_model(), "quantize": size}
    with closing(Person(Settings(train=True, min_new_pairs=1, **model), None)) as person:

        def nudge():
            """A small model writes much that is unfit to send."""
            answers = (person.wait(seconds=1) + person.send(say="/nudge") for _ in range(20))
            return next(one for (one,) in answers if one["kind"] == "nudge")

        person.say("/pause")
        nudge()
        person.say("/rewrite Stand up and stretch.")
        assert torch.cuda.memory_allocated() > 0
        person.wait(days=1)
        assert rows(person.runtime, NightRun)[0].outcome.startswith("Promoted adapter 1")
        nudge()
        assert rows(person.runtime, Decision)[-1].adapter == 1
