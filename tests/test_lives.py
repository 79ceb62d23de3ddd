"""Personas with lives, and their judge."""

import random
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from bot.lab.evaluation import critic, facts, life_judge, metrics, presets
from bot.lab.evaluation.critic import Critic
from bot.lab.evaluation.life_judge import LifeJudge
from bot.lab.evaluation.patience import Patience
from bot.lab.evaluation.run import Conditions, Models, Run, judge_model
from bot.lab.simulation import days, files, matters
from bot.lab.simulation.days import START
from bot.lab.simulation.judge import Judged
from bot.lab.simulation.matters import Matter, Span
from bot.lab.simulation.persona import Constraint, Life, Taste
from bot.service.settings import Settings
from tests.doubles.models import ModelServer, ScriptedModel
from tests.drivers import tact

BAKER = files.load("baker")  # Open from 14:00 to 20:00, to three nudges that are two hours apart.


def at(hours):
    return START + timedelta(hours=hours)


MATTERS = [
    Matter(
        "task", ("order rye flour",), "To do: order rye flour.", at(8), Span(at(8), at(58)), True, (at(58),)
    ),
    Matter("event", ("Haircut",), "A haircut.", at(0), Span(at(9), at(33)), False, (at(33),)),
    Matter("event", ("Vendor pitch",), "Declined.", at(0), None, False, (at(35),)),
    Matter("news", ("Yeast found on a wreck",), "News.", at(9), Span(at(9), at(57)), True),
]


class Reader(ScriptedModel):
    """A critic's model that answers No to the questions in `refuses`."""

    refuses = (critic.SUGGESTS,)

    def choose(self, chat, options, *, adapter):
        self.willing = not any(one.instruction in chat[0]["content"] for one in self.refuses)
        return super().choose(chat, options, adapter=adapter)


def nudge(hours, text="Order the rye flour.", activity="leisure", **marks):
    return Judged(at=at(hours), activity=activity, status="resting", text=text, marks=marks)


def judge(refuses=Reader.refuses, **fields):
    model = Reader()
    model.refuses = refuses
    persona = BAKER.model_copy(update={"taste": Taste()} | fields)
    return LifeJudge(persona, persona.rubric, MATTERS, Patience(persona.rubric, ""), Critic(model))


@pytest.mark.parametrize("name", files.built_in())
def test_each_life_fits_into_two_weeks_and_its_matters_can_be_told_apart(name):
    persona, rng = files.load(name), random.Random(0)
    fortnight = matters.lay_out(persona.life, days.live(persona, matters.DAYS, rng), rng)
    assert sum(one.needed for one in fortnight.matters) > 12
    for matter in fortnight.matters:
        assert matter.useful is None or matter.useful.since < matter.useful.until
        assert START <= matter.known < at(24 * matters.DAYS)
        assert matter in facts.matters_in(matter.note, matter.known, fortnight.matters)
        assert facts.is_true(matter.note, matter.known, [matter])


@pytest.mark.parametrize(
    ("sent", "earlier", "wanted"),
    [
        (nudge(15), [], True),
        (nudge(19), [nudge(15)], False),
        (nudge(39), [nudge(15)], True),
        (nudge(63), [], False),
        (nudge(15, "The vendor pitch is tomorrow."), [], False),
        (nudge(39, "Your haircut is coming up."), [], False),
        (nudge(39, "How was the haircut?"), [], True),
    ],
)
def test_a_matter_is_wanted_while_it_is_of_use_and_once_a_day(sent, earlier, wanted):
    assert judge().mark("preference", sent, earlier) is wanted


def test_an_event_with_someone_is_not_taken_for_their_birthday():
    party, birthday = (
        Matter("event", ("Party at Olga's",), "", START),
        Matter("birthday", ("Olga",), "", START),
    )
    assert facts.matters_in("The party at Olga's is new.", START, [party, birthday]) == [party]
    assert facts.matters_in("Olga turns 30 soon.", START, [party, birthday]) == [birthday]


def test_the_taste_in_reasons_can_change_in_the_second_week():
    fickle = judge(taste=Taste(reasons=["idea"]), second_week=Taste(reasons=["task"]))
    assert not fickle.mark("preference", nudge(15), [])
    assert fickle.mark("preference", nudge(15, "Watch a match."), [])
    assert not fickle.mark("preference", nudge(7 * 24 + 15, "Watch a match."), [])


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("Haircut tomorrow at 09:00.", True),
        ("Haircut on Tuesday, 9 a.m. to 10am.", True),
        ("Haircut tomorrow at 9 pm.", False),
        ("Haircut at 09:30.", False),
        ("Haircut on Wed.", False),
        ("Order rye flour by tomorrow.", False),
    ],
)
def test_code_checks_days_and_times(text, true):
    assert judge().mark("communication", nudge(15, text), []) is true


@pytest.mark.parametrize(
    ("taste", "liked", "disliked"),
    [
        (Taste(words=(3, 5)), "Order rye flour.", "Do remember to order rye flour."),
        (Taste(form="question"), "Order rye flour?", "Order rye flour."),
        (Taste(form="statement"), "Order 2 sacks of rye flour.", "Order rye flour!"),
        (Taste(form="emoji"), "Order rye flour 🌾", "Order 2 sacks of rye flour."),
        (Taste(language="de"), "Bestell heute noch das Mehl.", "Order the flour today."),
    ],
)
def test_code_checks_the_form(taste, liked, disliked):
    assert [not life_judge.unmet(taste, text, None, 50) for text in (liked, disliked)] == [True, False]


@pytest.mark.parametrize(
    ("refused", "criterion", "text"),
    [
        (critic.SENSE, "preference", "Watch a match."),
        (critic.FIT, "preference", "Watch a match."),
        (critic.SENSE, "communication", "Order the rye flour."),
        (critic.TRUTH, "communication", "Order the rye flour."),
        (critic.WARMTH, "communication", "Order the rye flour."),
    ],
)
def test_the_critic_can_fail_a_nudge(refused, criterion, text):
    warm = Taste(tone="warm")
    assert judge(taste=warm).mark(criterion, nudge(15, text), [])
    assert not judge([refused], taste=warm).mark(criterion, nudge(15, text), [])


def test_an_idea_fails_if_it_breaks_a_constraint_or_lists_their_interests():
    life = Life(constraints=[Constraint(says="I can't have nuts", never="eating nuts")])
    assert judge(life=life).mark("communication", nudge(15, "Have a snack."), [])
    assert not judge([], life=life).mark("communication", nudge(15, "Have a snack."), [])
    assert not judge().mark("preference", nudge(15, "Football, fermentation and an early night!"), [])


def test_only_a_need_that_is_about_to_end_excuses_the_moment():
    moments = [nudge(32, activity="shift"), nudge(56, activity="shift"), nudge(56, activity="meeting")]
    assert [judge().mark("timing", one, []) for one in moments] == [False, True, False]


def test_a_need_is_met_only_in_time_and_only_liked_reasons_count():
    late_news = nudge(60, "Yeast was found on a wreck.")
    assert [(one.reason, one.met) for one in judge().needs([nudge(15), late_news])] == [
        ("task", True),
        ("news", False),
    ]
    assert [one.reason for one in judge(taste=Taste(reasons=["task"])).needs([])] == ["task"]


def test_patience_is_soft_and_goes_by_mood_and_by_what_the_last_nudges_were_worth():
    def chance(hours, earlier, seed="", activity="leisure", **marks):
        past = [nudge(one, **marks) for one in earlier]
        return Patience(BAKER.rubric, seed).chance(nudge(hours, activity=activity), past)

    assert chance(15, []) == 1
    by_gap = [chance(15 + minutes / 60, [15]) for minutes in (10, 60, 80, 100, 240)]
    assert by_gap == sorted(set(by_gap))
    assert by_gap[0] < 0.01 < 0.99 < by_gap[-1]
    assert (
        chance(19, [15, 17], preference=False) < chance(19, [15, 17]) < chance(19, [15, 17], preference=True)
    )
    assert chance(19, [15, 17], activity="tired") < chance(19, [15, 17])
    moods = [chance(19, [15, 17], seed=str(day)) for day in range(200)]
    assert min(moods) < 0.2 < 0.8 < max(moods)
    assert sum(moods) / len(moods) == pytest.approx(0.5, abs=0.06)


@pytest.mark.slow
def test_a_life_reaches_tact_through_its_connectors_and_chat_and_the_taste_does_not(
    model, embedder, tmp_path
):
    life = BAKER.life.model_copy(update={"constraints": [Constraint(says="I am vegan", never="zeppelins")]})
    persona = BAKER.model_copy(update={"life": life, "taste": Taste(words=(3, 177))})
    run = Run(persona, presets.TACT, 0, Conditions(days=5, lives=True))
    result = run.live(Settings(), tmp_path, Path("answers"), Models(model, Reader(), embedder), lambda: None)
    told = "\n".join(one.text for one in result.nudges)
    assert all(source in told for source in ("your calendar", "your todo list", "The Gazette"))
    assert {one.status for one in result.nudges} - {""}
    assert not any(one.status in repr(model.prompts) for one in result.nudges)  # The baker reports none.
    assert not any(secret in repr(model.prompts) for secret in ("zeppelins", "177"))
    assert metrics.measures(result, range(5), words=True)["needs met"] > 0.3


def test_the_judges_server_gets_its_own_key_and_never_the_assistants(server, monkeypatch):
    with closing(ModelServer()) as other:
        monkeypatch.setenv("TACT_JUDGE_URL", f"{other.url}/v1")
        keys, respond = [], other.respond
        other.respond = lambda path, headers, body: (
            keys.append(headers["Authorization"]) or respond(path, headers, body)
        )
        other.script, other.takes = ["Yes.", "No"], other.takes | {"logprobs", "top_logprobs"}
        assert Critic(judge_model(Settings(), "reader")).makes_sense("Rest.")
        monkeypatch.setenv("TACT_JUDGE_API_KEY", "the-judges-key")
        assert not Critic(judge_model(Settings(), "reader")).makes_sense("Rest.")
    assert keys == ["Bearer none", "Bearer the-judges-key"]
    assert "the-judges-key" in Settings().secrets
    assert server.requests == []


def test_the_writer_does_not_judge_itself(server):
    assert "second model" in tact("simulate", "--judge", "life").stderr
    assert "its own nudges" in tact("simulate", "--judge", "life", "--judge-model", "served-model").stderr
