"""What looks like a credential reaches no model, no history and no log."""

import logging
from contextlib import closing

import pytest

from bot.service import logs
from bot.service.settings import Settings
from core import credentials
from core.store.tables import Message
from tests.drivers import Person, holding, rows

KEY = "sk-proj-" + "Zq81vB0xTn4LwE7cHs29KdYm"
SECRETS = [
    ("source caldav https://dav.example.org ada correct-horse", "correct-horse"),
    ("Source CalDAV dav.example.org ada@example.org plainword", "plainword"),
    ("connect my caldav at https://dav.example.org/x ada plainword please", "plainword"),
    ("source homeassistant http://ha.example.org:8123 abcdefgh person.me", "abcdefgh"),
    ("source calendar https://cal.example.org/ical/private-0f3a9c1d77e24b60/basic.ics", "0f3a9c1d77e24b60"),
    ("why does webcal://p1.example.org/published/2/MTIzNDU2 not load?", "MTIzNDU2"),
    ("what is wrong with imaps://ada:s3cr%40t@mail.example.org/INBOX", "s3cr%40t"),
    ("is https://example.org/feed?access_token=abc123&page=2 a good feed?", "abc123"),
    (f"why is {KEY} refused?", KEY),
    ("TELEGRAM_BOT_TOKEN=123456:ABC-def1234ghIkl-zyx57W2v1u123ew11 does nothing", "zyx57W2v1u123ew11"),
    ("curl -H 'Authorization: Bearer abcdefghij' fails, why?", "abcdefghij"),
    ("my password for the bank is Tr0ub4dor&3, is that strong enough?", "Tr0ub4dor&3"),
    ("is it bad that my email password is sunflower?", "sunflower"),
    ("the passphrase is purple monkey dishwasher, can you rate it", "monkey"),
    ("I changed my password to butterfly", "butterfly"),
    ("hunter22 is my password, any good?", "hunter22"),
    ("netflix login ada@example.org / Blue!Tit88", "Blue!Tit88"),
    ("user: ada pw: marmalade", "marmalade"),
    ("user ada password marmalade", "marmalade"),
    ('{"password":"marmalade"} gives an error', "marmalade"),
    ("password:\nmarmalade", "marmalade"),
    ("The user wrote: “tell Ana that the wifi password is otter42”", "otter42"),
    ('my passphrase is "red fox, blue hen" right now', "blue hen"),
    ("is 4821 a good pin? my pin is 7355", "7355"),
    ("my card 4111 1111 1111 1111 was declined", "1111 1111"),
    ("icloud gave me abcd-efgh-ijkl-mnop, where does it go?", "efgh"),
    ("Mein Bankpasswort lautet Sonnenblume, ist das gut?", "Sonnenblume"),
    ("мой пароль от почты qwerty123, он надёжный?", "qwerty123"),
    ("mi contraseña es mariposa", "mariposa"),
    ("mon mot de passe est tournesol", "tournesol"),
    ("-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKC\n-----END RSA PRIVATE KEY-----\nwhat is this", "MIIEow"),
]
HARMLESS = [
    "I forgot my password again",
    "my password is too weak, how do I pick a better one?",
    "remind me at 9:30 to change my password on the 14th",
    "what's the wifi password?",
    "Which password manager is best?",
    "the flowers are a token of thanks",
    "pin the recipe to the fridge at 5pm",
    "does caldav work with iCloud?",
    "watch https://example.org/watch?v=dQw4w9WgXcQ&t=15m",
    "https://docs.example.org/document/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
    "show commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "my booking reference is X7K9PQ and the flight is LH1234",
    "call +49 30 1234 5678 9012 about IMG_20260603_101500.jpg",
    "Donaudampfschifffahrtsgesellschaft and getElementsByClassName",
    "2026-06-03T10:00:00+02:00",
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_a_credential_is_found(text, secret):
    redacted = credentials.redact(text)
    assert secret not in redacted
    assert credentials.redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_stays(text):
    assert credentials.redact(text) == text


def test_the_rest_of_the_sentence_stays():
    assert credentials.redact("my bank password is Tr0ub4dor&3, is that strong?") == (
        "my bank password is •••, is that strong?"
    )


def test_no_credential_reaches_a_server_or_the_history(server, caplog):
    caplog.set_level(logging.INFO)
    with closing(Person(Settings(), None)) as person:
        for text, secret in SECRETS:
            person.send(say=text)
            person.send(say="Why is the sea salty?")
            assert secret not in str(server.requests) + caplog.text, text
            assert all(
                secret not in heard.text for heard in rows(person.runtime, Message) if heard.kind == "heard"
            )
            # What Tact was told to keep is a note, with a confirmation that can be undone.
            if not holding(person.runtime, secret) >= {("belief", "value")}:
                assert holding(person.runtime, secret) == set(), text
            person.send(say="/undo")
    assert server.requests


def test_a_set_up_without_its_slash_gets_the_remedy(person, model):
    answer = person.say("source caldav https://dav.example.org ada correct-horse")
    assert "/source" in answer
    assert holding(person.runtime, "correct-horse") == set()
    assert model.prompts == []


def test_a_password_that_is_to_be_kept_is_a_note_for_the_user_alone(person, model):
    assert "otter42" in person.say("the wifi password is otter42")
    assert "otter42" in person.say("what did I say the wifi password was?")
    assert "otter42" in person.say("remind me at 5pm to tell Ana that the wifi password is otter42")
    person.send(say="Write a poem about my wifi password and what I have to tell Ana")
    person.wait(hours=10)
    assert model.prompts
    assert "otter42" not in str(model.prompts)


def test_the_log_hides_credentials(capsys):
    record = logging.makeLogRecord({"msg": f"Could not read: {KEY} at https://ada:plainword@example.org/"})
    logs.Handler([], timestamps=False).emit(record)
    assert capsys.readouterr().err == "Could not read: ••• at https://ada:•••@example.org/\n"


def test_a_password_is_kept_to_its_last_mark(person):
    assert "Sunfl0wer!" in person.say("remember that my netflix password is Sunfl0wer!")
