"""Generative agents, played by a model that only repeats its notes."""

import json
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from bot.lab.evaluation import presets
from bot.lab.evaluation.run import Conditions, Models
from bot.lab.evaluation.study import Study
from bot.lab.research.town import places
from bot.lab.research.town.history import TownConfig
from bot.lab.research.town.mind import Minds
from bot.lab.research.town.reacting import Reactions
from bot.lab.research.town.town import Town
from bot.lab.simulation import files
from bot.lab.simulation.days import NO_MOVE, START, Action
from bot.service.settings import Settings
from core.errors import TactError
from tests.doubles.models import ScriptedModel, WordEmbedder, sentence


class Parrot(ScriptedModel):
    def choose(self, chat, options, *, adapter):
        self._called(chat, adapter)
        return [1 / len(options)] * len(options) if len(options) > 2 else [self.willing, 1 - self.willing]

    def write(self, chat, *, count, max_tokens, seed, adapter):
        self._called(chat, adapter)
        notes = [line[2:] for line in chat[-1]["content"].splitlines() if line.startswith("- ")]
        if "List three" in chat[-1]["content"]:
            return ["Mending a net, folding a map, napping on the floor."]
        if "cautious conclusion" in chat[0]["content"]:
            return ["You keep " + notes[0].partition('"')[2].strip('"').lower()]
        return [notes[0] if notes and "today" not in chat[-1]["content"][-70:] else sentence(seed)] * count


def setting(count, days=2, **more):
    personas = [files.load(name) for name in list(files.built_in())[:count]]
    return TownConfig(
        **{
            "personas": personas,
            "household": 2,
            "days": days,
            "move": NO_MOVE,
            "seed": 0,
            "interviewed": False,
        }
        | more
    )


def test_a_town_of_25_plans_keeps_norms_and_passes_on_the_news():
    with Minds.open(Parrot(), WordEmbedder()) as minds:
        town = Town([minds.of(persona, 0) for persona in setting(25).personas], 2, 0)
        town.live(2, NO_MOVE, lambda: None)
        memories = [[record.text for record in agent.records()] for agent in town.agents]
    steps = [step for day in town.steps.values() for step in day]
    assert all(
        one.action.end == after.action.start for day in town.steps.values() for one, after in pairwise(day)
    )
    assert {"mending a net", "at the party"} <= {step.action.status for step in steps}
    assert not any("napping" in step.action.status for step in steps)
    assert all(step.place.open(step.action.start) for step in steps if step.action.activity != "break")
    assert not any(f"at {places.LIBRARY.name} on" in text for memory in memories for text in memory)
    assert 2 < sum(any("party" in text for text in memory) for memory in memories) < 25


def test_the_interview_and_the_claims_are_checked_against_memory(tmp_path):
    history = setting(6, interviewed=True).history(Parrot(), WordEmbedder(), tmp_path)
    right = [sum(map(sum, topics.values())) for topics in history.interview.values()]
    assert right == sorted(right, reverse=True)
    assert right[1] > right[2] > right[3]
    society = history.society
    assert society["density after"] > society["density before"] == 0.2
    assert 0 < society["invented claims"] < society["claims"] == 36  # It says yes to everything.
    with pytest.raises(TactError, match="25 agents at most"):
        setting(26).history(Parrot(), WordEmbedder(), tmp_path)


class Literal(Parrot):
    """It finds a claim proved if the note has the claim's last word."""

    def choose(self, chat, options, *, adapter):
        note, found, claim = chat[-1]["content"].partition("\nClaim: ")
        if not found:
            return super().choose(chat, options, adapter=adapter)
        is_proved = claim.rstrip(".").split()[-1] in note.casefold()
        return [float(is_proved), float(not is_proved)]


def test_a_claim_rests_on_a_memory_and_an_agent_without_any_claims_nothing():
    with Minds.open(Literal(), WordEmbedder()) as minds:
        agent = minds.of(files.load("baker"), 0)
        agent.note(START, "I talked with the florist at the park on Monday.", 5)
        assert agent.can_confirm(START, "I have met the florist.")
        assert not agent.can_confirm(START, "I have met the librarian.")
    with Minds.open(Parrot(), WordEmbedder()) as minds:
        assert not minds.of(files.load("baker"), 0).can_confirm(START, "I have met the florist.")


def test_a_nudge_changes_the_plan_once_and_then_bores():
    hour = timedelta(hours=1)
    actions = [
        Action(START + n * hour, START + (n + 1) * hour, kind, kind)
        for n, kind in enumerate(["desk", "desk", "leisure"])
    ]
    with Minds.open(Parrot(), WordEmbedder()) as minds:
        reactions, text = Reactions(minds.of(files.load("baker"), 0), []), "Feed your sourdough starter."
        assert not reactions.bored(START, text)
        assert reactions.react(START, "Buy a kite.", False, actions) is None
        reactions.react(START, text, True, actions)
        assert [one.status for one in actions] == ["desk", "desk", f"trying a suggestion: {text}"]
        assert reactions.bored(START + hour, "Feed your sourdough starter now.")


def test_presets_compare_on_the_same_cached_days(model, monkeypatch):
    actor, town = Parrot(), setting(2, days=1)
    models = Models(model, actor, WordEmbedder())
    monkeypatch.setattr(Models, "of", lambda *settings: models)
    study = Study(
        Settings(),
        None,
        Conditions(days=1, generative=True),
        presets.named(["tact", "no-scorer"], False),
        Path("out"),
    )
    (first,) = study.generate([town], models)
    actor.prompts.clear()
    assert replace(study, biographies={}).generate([town], models) == [first]
    assert actor.prompts == []
    ours, theirs = study.run(town.personas[:1], [0], 1)
    assert [one[:3] for one in ours.last_day] == [one[:3] for one in theirs.last_day]
    assert "mending a net" in {one.status for one in ours.last_day}
    assert "mending a net" in json.dumps(model.prompts)
