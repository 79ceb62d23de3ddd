"""The experiment that drafts, predicts and revises."""

import pytest

from bot.lab.research.foresight import Exchange, Foreseeing, prediction_prompt
from core.models.local import LocalModel

ASKED = [{"role": "user", "content": "Write a text to Jo"}]
EXCHANGES = [
    Exchange("Jo, our match is off.", "Sign it Robin."),
    Exchange("Dear Ms Vale, I am writing with regard to the boiler in the cellar.", "Make it shorter."),
    Exchange("Jo, our match is off. Robin", "Perfect, thanks."),
]


@pytest.mark.slow
def test_it_learns_the_users_reactions_and_revises_by_a_complaint(shallow_model, tmp_path, monkeypatch):
    model, prompts = Foreseeing(shallow_model), []
    monkeypatch.setattr(LocalModel, "write", lambda *_, **__: [EXCHANGES[0].reply])
    monkeypatch.setattr(LocalModel, "stream", lambda _, chat, *__, **___: prompts.append(chat) or "Sent")
    monkeypatch.setattr(model, "choose", lambda chat, *_, **__: [float("thanks" in chat[-1]["content"])])

    def prompt():
        assert model.stream(ASKED, bool, max_tokens=8, seed=0, adapter=None) == "Sent"
        return prompts[-1]

    assert prompt() == ASKED
    model.learn(EXCHANGES, tmp_path / "predictor")
    *_, draft, request = prompt()
    assert draft["content"] == EXCHANGES[0].reply
    assert request["content"].startswith(model.foresee(draft["content"]))
    assert model.foresee(EXCHANGES[2].reply) != EXCHANGES[2].reaction
    for reply, reaction in EXCHANGES:
        plain, trained = (
            model.log_likelihoods(prediction_prompt(reply), [reaction], adapter=one)
            for one in (None, model.predictor)
        )
        assert trained > plain
