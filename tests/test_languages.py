"""The catalogues, and which one a user gets."""

import ast
import re
from datetime import date
from pathlib import Path

import pytest
from babel import Locale

from bot.service.settings import Settings
from core.events import CRITERIA
from core.language import i18n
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


@pytest.mark.parametrize("language", sorted(set(i18n.LANGUAGES) - {"en"}))
def test_a_catalogue_has_every_phrase_with_its_placeholders_and_no_other(language):
    def placeholders(text):
        return set(re.findall(r"\{(\w*)", text))

    catalogue = i18n.catalogue(language)
    assert catalogue.keys() == phrases()
    for text, translated in catalogue.items():
        if isinstance(translated, dict):
            assert translated.keys() == set(map(Locale(language).plural_form, range(200)))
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
        assert "Записано" in bot.tap(11, bot.criteria(11, nudge), "👎 Момент")
        for command in ("/why", "/status", "/help", "/memory", "/reminders", "/quiet", "/pause 2 часа"):
            assert not re.search(r"\b(the|you|your|I|is)\b", bot.say(11, command)["text"])
        api.language = "en"
        assert "time zone" in bot.say(22, "/start", 2)["text"]
    assert api.menus["ru"]["nudge"] != api.menus[None]["nudge"]


def test_a_german_app_gets_the_interview_the_buttons_and_the_menu_in_german(api, model):
    api.language = "de"
    with running_bot(api, Settings(), model) as bot:
        assert "Zeitzone" in bot.say(11, "/start all", 2)["text"]
        assert "Europe/Vienna" in bot.say(11, "Wien")["text"]
        assert "Ruhezeit" in bot.say(11, "überspringen")["text"]
        question = bot.say(11, "23:00-07:00")
        assert "Ruhezeit: 23:00" in question["text"]
        bot.press(11, question, "Rest überspringen")
        nudge = bot.say(11, "/nudge")
        assert "👍 Alles gut" in labels(nudge)
        assert "Answer in German." in model.last_prompt
        assert "Notiert" in bot.tap(11, bot.criteria(11, nudge), "👎 Zeitpunkt")
        assert "📅 Im Meeting" in labels(bot.say(11, "/status"))
        for command in ("/why", "/status", "/help", "/memory", "/reminders", "/quiet", "/pause 2h"):
            assert not re.search(r"\b(the|you|your|I|is)\b", bot.say(11, command)["text"])
    assert api.menus["de"]["nudge"] == "Jetzt einen Anstoß bekommen"


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("/quiet aus", "Ruhezeit: nicht festgelegt"),
        ("/profile interests Kochen, Jazz, und Radfahren", "Interessen: Kochen, Jazz, Radfahren."),
        ("/profile avoid keine", "Nie erwähnen: nicht festgelegt"),
        ("/profile openness niedrig", "Offenheit: niedrig"),
        ("/profile frequency 3 pro Woche", "Nenne eine Zahl"),
        ("/status zurücksetzen", "Ich weiß nicht, was du gerade tust"),
        ("/today nächste Woche", "Nichts geplant"),
    ],
)
def test_commands_take_german_words(person, command, answer):
    assert person.say("/profile language Deutsch") == "Sprache: Deutsch."
    assert answer in person.say(command)


@pytest.mark.parametrize(
    ("language", "this_year", "next_year"),
    [
        ("en", "Mon 02 Mar", "Tue 02 Mar 2027"),
        ("de", "Mo., 02. März", "Di., 02. März 2027"),
        ("ru", "пн 02 мар.", "вт 02 мар. 2027"),
    ],
)
def test_dates_read_as_each_language_writes_them(language, this_year, next_year):
    today = date(2026, 3, 2)
    with i18n.speaking(lambda: language):
        assert i18n.weekday_and_date(today, today) == this_year
        assert i18n.weekday_and_date(date(2027, 3, 2), today) == next_year


def test_the_language_follows_what_is_written_unless_it_is_stated(person):
    person.say("привет, как дела")
    assert person.say("/resume") == "Подсказки включены."
    person.say("back to English now")
    assert person.say("/profile language Русский") == "Язык: Русский. Было: English."
    person.say("this changes nothing at all")
    assert person.say("/resume") == "Подсказки включены."


@pytest.mark.parametrize(
    ("name", "code"),
    [("немецком", "de"), ("по-русски", "ru"), ("Deutsch", "de"), ("de-AT", "de"), ("Danish", "en")],
)
def test_a_language_is_known_in_any_form_of_its_name(name, code):
    assert i18n.code(name) == code
