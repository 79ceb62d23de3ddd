"""Persona policies: the measures, the search, and what they do to taps."""

import gzip
import json
import random
import re
from pathlib import Path

import pytest

from bot.lab.research.evolved import dialogues, generator, mutation
from bot.lab.research.evolved.dialogues import Dialogue
from bot.lab.research.evolved.evolution import evolve
from bot.lab.research.evolved.fingerprint import FEATURES, fingerprint
from bot.lab.research.evolved.fitness import Critic
from bot.lab.research.evolved.roleplay import RolePlay
from bot.lab.simulation.cached_model import CachedModel
from bot.lab.simulation.taps import Taps
from core.errors import TactError
from tests.doubles.models import ScriptedModel, sentence
from tests.drivers import tact

STAR = Path(__file__).parents[2] / "shared/data/star/dialogues.jsonl"
SECRET = "my cousin keeps bees in Leeds"


def dialogue(*texts, **fields):
    turns = [{"role": ("user", "assistant")[place % 2], "text": text} for place, text in enumerate(texts)]
    return Dialogue(turns=turns, **fields)


@pytest.fixture
def people():
    """They are brief, and a model is not."""
    rng, says = (
        random.Random(0),
        ["ok", "yes", "for two people", "at 7 please", "Monday", "no, later", SECRET],
    )
    lines = [[text for _ in range(4) for text in (rng.choice(says), "And then?")] for _ in range(30)]
    return [
        dialogue("hi", "Hello.", *one, id=n, writer=f"w{n % 9}", task="Book a table.")
        for n, one in enumerate(lines)
    ]


def test_the_fingerprint():
    found = fingerprint(
        dialogue(
            "I'm Ben, maybe room 12 please", "Is room 12 right?", "ok", "Booked.", "No,\u00a0Friday instead!"
        )
    )
    expected = {
        "words a turn": 10 / 3,
        "short turns": 2 / 3,
        "variation in length": 0.616,
        "talking like the assistant": 1 / 7,
        "words in the first two turns": 0.7,
        "identifiers a turn": 1,
        "length of the first turn": 6,
    }
    expected |= dict.fromkeys(
        ["politeness", "acknowledgements", "uncertainty", "pushback", "emotion", "change of strategy"], 1 / 3
    )
    assert len(FEATURES) == 19
    assert dict(zip(FEATURES, found, strict=True)) == pytest.approx(
        dict.fromkeys(FEATURES, 0) | expected, abs=1e-3
    )


def test_people_cover_themselves_and_one_of_them_does_not(people):
    wordy = [dialogue(*(sentence(seed + turn) * 3 for turn in range(8))) for seed in range(10)]
    critic = Critic(people, wordy, 0)
    assert critic.score(people).coverage == pytest.approx(1)
    assert critic.score(people).likeness > 0.9 > 0.1 > critic.score(wordy).fitness
    assert critic.score(people[:1] * 10).coverage < 0.7


class Actor(ScriptedModel):
    """It keeps to the length that it is cued to, and is wordy without a cue."""

    def write(self, chat, **options):
        (text,) = super().write(chat, **options)
        cue = re.search(r"in (\d+) words or fewer|as few words", chat[-1]["content"])
        return [" ".join((text.split() * 5)[: int(cue[1] or 1)]) if cue else text]


def test_evolution_gains_on_other_writers_copies_nothing_and_resumes(people, tmp_path, monkeypatch):
    monkeypatch.setattr(mutation, "TRIALS", 25)
    model = Actor()
    model.outputs = [f"{SECRET}."] * 5
    first = evolve(people, CachedModel(model, tmp_path / "answers"), tmp_path, 2, 10, 0)
    assert {one.writer for one in first.seen}.isdisjoint(one.writer for one in first.held_out)
    assert first.best.score.fitness > first.generations[0].score.fitness
    assert first.critic.score(first.after).fitness > first.critic.score(first.before).fitness + 0.15
    written = [(tmp_path / name).read_text() for name in ("before.jsonl", "after.jsonl", "generator.json")]
    assert SECRET not in "".join(written) + repr(model.prompts)
    assert dialogues.read(tmp_path / "after.jsonl") == first.after

    model.prompts.clear()
    assert evolve(people, CachedModel(model, tmp_path / "answers"), tmp_path, 2, 10, 0).after == first.after
    assert model.prompts == []


def test_a_user_who_can_only_repeat_themselves_ends_the_dialogue(people, model):
    model.outputs = ["I want a table.", "For when?", *["I want a table."] * 3]
    played = RolePlay(model, dialogues.Originals(people)).play("You want a table.", 5, None, "0").dialogue
    assert [turn.text for turn in played.turns] == ["I want a table.", "For when?"]


def test_every_line_is_the_models_answer_to_the_one_before_and_follows_a_cue(people, model):
    terse = generator.Generator(axes={}, words=3, unevenness=0, moves={"greet": 1})
    model.outputs = ["Hi", "A table", "Bye then"]
    played = RolePlay(model, dialogues.Originals(people)).play(
        "You want a table.", 5, terse, "0", lambda turns: f"You said {turns[-1].text}."
    )
    assert played.dialogue.said() == ["Hi", "A table", "Bye then"]
    first, second, _ = (prompt[-1]["content"] for prompt in model.prompts)
    assert first.endswith("The customer only says hello, in 3 words or fewer:")
    assert second == 'The assistant: "You said Hi."\nThe customer answers, in 3 words or fewer:'


def test_a_generator_with_templates_for_its_moves_still_loads(tmp_path):
    saved = generator.Generator.seed().model_dump() | {"templates": {"greet": ["Hi"]}}
    (tmp_path / "generator.json").write_text(json.dumps(saved))
    assert generator.named(str(tmp_path)) == generator.Generator.seed()


def test_the_command_writes_a_report_and_a_generator_that_simulate_takes(people, server):
    dialogues.write(Path("people.jsonl"), [one.model_copy(update={"turns": one.turns[:4]}) for one in people])
    server.script = ["Is <script> a table?"] * 200
    result = tact("evolve", "people.jsonl", "--out", "out", "--generations", "0", "--samples", "2")
    assert "evolved simulator" in result.stdout, result.stderr
    assert "Evolving: 100%" in result.stderr
    page = Path("out/report.html").read_text()
    assert "Is &lt;script&gt; a table?" in page
    assert page.count('src="data:image') == 2
    rng, evolved = random.Random(0), generator.named("out")
    assert len({generator.taps(evolved, rng) for _ in range(30)}) > 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gzip"])
def test_dialogues_as_editors_save_them(people, encoding):
    text = "\r\n\r\n".join(one.model_dump_json() for one in people)
    Path("file").write_bytes(gzip.compress(text.encode()) if encoding == "gzip" else text.encode(encoding))
    assert dialogues.read(Path("file")) == people


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{"turns": []}\n{"turns": [', "line 2 is not JSON"),
        ('{"turns": [{"role": "bot", "text": "hi"}]}', "line 1: turns.0.role"),
        ('{"turns": [{"role": "user", "text": "hi"}]}', "Give at least 10"),
    ],
)
def test_a_bad_file_is_explained(text, error):
    Path("file").write_text(text)
    with pytest.raises(TactError, match=error):
        dialogues.read(Path("file"))


def test_a_users_own_chat_from_tact_or_from_telegram(person):
    person.say("/pause")
    messages = []
    for day in range(1, 11):
        person.say(f"hello {day}")
        person.wait(hours=2)
        sent = {"type": "message", "date": f"2026-03-{day:02}T10:00:00"}
        messages += [sent | {"from_id": "user1", "text": ["hello ", {"type": "bold", "text": str(day)}]}]
        messages += [sent | {"from_id": "user7", "text": "Hi."}]
    Path("result.json").write_text(json.dumps({"type": "bot_chat", "id": 7, "messages": messages}, indent=1))
    for file in (person.say("/export").rpartition("📄 ")[2], "result.json"):
        found = dialogues.read(Path(file))
        assert [one.said() for one in found] == [[f"hello {day}"] for day in range(1, 11)]
        assert [len(part) for part in dialogues.split(found, random.Random(0))[:2]] == [7, 3]


@pytest.mark.skipif(not STAR.exists(), reason="STAR's dialogues are not here.")
def test_stars_dialogues_load():
    assert len(dialogues.read(STAR)) == 295


def test_traits_govern_taps():
    rng, good = random.Random(0), {"timing": True, "frequency": True}

    def faults(*traits):
        return sum(not all(Taps.of(traits).given(good, rng).values()) for _ in range(500))

    assert 1.5 * faults() < faults("contradictory") < faults("harsh")
    assert len(Taps(terse=True, wrong=0).given(dict.fromkeys(good, False), rng)) == 1
    assert generator.taps(generator.named("forgetful,impatient"), rng) == Taps.of(["impatient", "forgetful"])
    with pytest.raises(TactError, match="is no generator"):
        generator.named("grumpy")


def test_an_error_far_down_a_file_names_its_line(tmp_path):
    line = '{"turns": [{"role": "user", "text": "hello"}]}\n\n'
    (file := tmp_path / "many.jsonl").write_text(line * 20_000 + "{oops")
    with pytest.raises(TactError, match="line 40001 is not JSON"):
        dialogues.read(file)
