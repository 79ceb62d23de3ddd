"""The catalogues, and which one a user gets."""

import ast
import re
from pathlib import Path

import pytest
from babel import Locale

from bot.service.settings import Settings
from core import i18n
from core.events import CRITERIA
from tests.doubles.bot_api import labels
from tests.drivers import running_bot

ROOT = Path(__file__).parent.parent


def phrases():
    found = set(CRITERIA)
    for file in [*ROOT.glob("bot/**/*.py"), *ROOT.glob("core/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_text())):
            called = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "mark")
            if called and isinstance(node.args[0], ast.Constant):
                found.add(node.args[0].value)
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr_count":
                found.add(node.args[1].value)
    return found


@pytest.mark.parametrize("language", set(i18n.LANGUAGES) - {"en"})
def test_a_catalogue_has_every_phrase_with_its_placeholders_and_no_other(language):
    def placeholders(text):
        return set(re.findall(r"\{(\w*)", text))

    catalogue = i18n.catalogue(language)
    assert catalogue.keys() == phrases()
    for text, translated in catalogue.items():
        if isinstance(translated, dict):
            assert translated.keys() == Locale(language).plural_form.tags
        forms = translated.values() if isinstance(translated, dict) else [translated]
        assert all(placeholders(form) == placeholders(text) for form in forms), text


def test_a_russian_app_gets_the_interview_the_buttons_and_the_menu_in_russian(api, model):
    api.language = "ru"
    with running_bot(api, Settings(), model) as bot:
        question = bot.say(11, "/start", 2)
        assert "часовом поясе" in question["text"]
        assert "Europe/Moscow" in bot.say(11, "Москва")["text"]
        bot.press(11, question, "Пропустить всё")
        nudge = bot.say(11, "/nudge")
        assert "👍 Всё хорошо" in labels(nudge)
        assert "Answer in Russian." in model.last_prompt
        assert "Записано" in bot.tap(11, nudge, "👎 Момент")
        for command in ("/why", "/status", "/help", "/memory", "/reminders", "/quiet", "/pause 2 часа"):
            assert not re.search(r"\b(the|you|your|I|is)\b", bot.say(11, command)["text"])
        api.language = "en"
        assert "time zone" in bot.say(22, "/start", 2)["text"]
    assert api.menus["ru"]["nudge"] != api.menus[None]["nudge"]


def test_the_language_follows_what_is_written_unless_it_is_stated(person):
    person.say("привет, как дела")
    assert person.say("/resume") == "Подсказки включены."
    person.say("back to English now")
    assert person.say("/profile language Русский") == "Язык: Русский."
    person.say("this changes nothing at all")
    assert person.say("/resume") == "Подсказки включены."
