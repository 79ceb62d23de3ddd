"""Links, rich messages and checklists on their way in and out of Telegram and Discord."""

import pytest

from bot.channels.discord import markdown
from bot.channels.splitting import pieces
from bot.service.settings import Settings
from tests.drivers import running_bot
from tests.test_discord import discord, in_a_loop  # noqa: F401

OWNER = 11
FORM = "https://example.org/forms/school_trip?id=7&t=15m"
FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "School"}}


@pytest.fixture
def bot(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(OWNER, "/start", 2)
        bot.say(OWNER, "/skip all")
        yield bot


def entity(text, words, kind="text_link"):
    offset, length = (len(part.encode("utf-16-le")) // 2 for part in (text.partition(words)[0], words))
    return {"type": kind, "offset": offset, "length": length} | ({"url": FORM} if kind == "text_link" else {})


def kept(bot, text=None, **fields):
    """What Tact stores of a forward."""
    bot.press(OWNER, bot.say(OWNER, text, **FORWARD, **fields), "Remember it")
    return bot.say(OWNER, "/list forwards")["text"]


@pytest.mark.parametrize("field", ["text", "caption"])
def test_a_link_behind_words_keeps_its_address(bot, field):
    text = "remind me tomorrow at 9 to 👍 fill in this form"
    entities = {"entities" if field == "text" else "caption_entities": [entity(text, "this form")]}
    answer = bot.exchange(OWNER, lambda: bot.api.say(OWNER, **{"text": None, field: text}, **entities))
    assert answer["text"].endswith(f"fill in this form ({FORM})")


def test_a_forward_and_an_edit_keep_the_address(bot, api):
    text = "🚌 Please sign here today"
    assert f"🚌 Please sign here ({FORM}) today" in kept(bot, text, entities=[entity(text, "here")])

    sent = []
    bot.exchange(OWNER, lambda: sent.append(api.say(OWNER, "/list todo add fill in this form")))
    text = sent[0]["message"]["text"]
    linked = {"message": sent[0]["message"] | {"entities": [entity(text, "this form")]}}
    assert f"this form ({FORM})" in bot.exchange(OWNER, lambda: api.edit(linked, text))["text"]


def test_a_quotation_keeps_the_address(bot):
    text = "Sign here soon\n/list todo add"
    entities = [entity(text, "Sign here soon", "blockquote"), entity(text, "here")]
    assert bot.say(OWNER, text, entities=entities)["text"] == f"Added to todo: Sign here ({FORM}) soon"

    text = "🚌 Hello. Pay here. Bye"
    replied = {"message_id": 1, "date": 1, "chat": {"id": OWNER, "type": "private"}, "text": text}
    replied["entities"] = [entity(text, "here")]
    whole = bot.say(OWNER, "/list todo add", reply_to_message=replied)
    assert whole["text"] == f"Added to todo: 🚌 Hello. Pay here ({FORM}). Bye"
    part = bot.say(
        OWNER, "/list todo add", reply_to_message=replied, quote={"text": "Pay here", "position": 10}
    )
    assert part["text"] == f"Added to todo: Pay here ({FORM})"


def test_a_rich_message_is_flattened(bot):
    link = {"type": "url", "text": {"type": "bold", "text": "the form"}, "url": FORM}
    blocks = [
        {"type": "heading", "text": "School trip", "size": 1},
        {"type": "paragraph", "text": ["Sign ", link, "."]},
        {"type": "divider"},
        {"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "boots"}]}]},
        {"type": "table", "cells": [[{"text": "Bus"}, {"text": "8:00"}]]},
        {"type": "details", "summary": "Cost", "blocks": [{"type": "yet_unknown", "text": "12 euros"}]},
        {"type": "photo", "photo": [], "caption": {"text": "The lake"}},
    ]
    flat = f"• School trip Sign the form ({FORM}). 1. boots Bus | 8:00 Cost 12 euros The lake"
    assert kept(bot, rich_message={"blocks": blocks}) == flat


def test_a_quotation_in_a_rich_message_is_no_order(bot):
    order = {"type": "paragraph", "text": "/list todo add milk"}
    assert bot.say(OWNER, None, rich_message={"blocks": [order]})["text"] == "Added to todo: milk"
    quoted = {"blocks": [{"type": "blockquote", "blocks": [order]}]}
    assert "That is a forward" in bot.say(OWNER, None, rich_message=quoted)["text"]


def test_a_checklist_is_flattened(bot):
    tasks = [
        {"id": 1, "text": "boots", "completion_date": 1_700_000_000},
        {"id": 2, "text": "form", "text_entities": [entity("form", "form")], "completion_date": 0},
    ]
    assert kept(bot, checklist={"title": "Trip", "tasks": tasks}) == f"• Trip ✓ boots - form ({FORM})"


def test_unknown_content_is_answered_and_a_notice_is_not(bot, api):
    before = len(api.sent[OWNER])
    api.say(OWNER, None, message_auto_delete_timer_changed={"message_auto_delete_time": 60})
    assert "only read text" in bot.say(OWNER, None, hologram={"id": 1})["text"]
    bot.say(OWNER, "/list")
    bot.settle()
    assert len(api.sent[OWNER]) == before + 2


@pytest.mark.parametrize("token", [FORM, "mary_jo@example.org", "“salt and pepper”"])
@pytest.mark.parametrize("filler", ["word ", "字", "😀 "])
def test_no_split_falls_inside_a_token(token, filler):
    for count in range(110):
        text = f"{filler * count}: {token} {filler * 30}end"
        split = list(pieces(text, 100))
        assert "".join(split) == text
        assert any(token in piece for piece in split)
        assert all(len(piece.encode("utf-16-le")) <= 200 for piece in split)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("_a_ https://example.org/Sour_dough?a=~b*c.", r"\_a\_ https://example.org/Sour_dough?a=~b*c."),
        ("“see https://example.org/a_b”!", "“see <https://example.org/a_b>”!"),
        ("https://example.org/a<b>", r"<https://example.org/a>\<b\>"),
        ("[safe](https://example.org/a_b)", r"\[safe](https://example.org/a_b)"),
        ("# mary_jo@example.org, __a@example.org", r"\# mary_jo@example.org, \_\_a@example.org"),
    ],
)
def test_discord_gets_no_backslash_inside_a_link(text, escaped):
    assert markdown.escape(text) == escaped
    assert markdown.unescape(escaped) == text


@in_a_loop
async def test_links_go_through_discord_whole(discord):  # noqa: F811
    async with discord() as chat:
        answer = await chat.say(f"remind me tomorrow at 9 to fill in [this form](<{FORM}>)")
        assert answer.content.endswith(f"fill in this form ({FORM})")

        addresses = [f"https://example.org/{'long_path/' * 20}{number}" for number in range(16)]
        for half in addresses[:8], addresses[8:]:
            await chat.say("/list links add " + "\n".join(f"<{address}>" for address in half))
        before = len(chat.received)
        await chat.say("/list links")
        shown = [message.content for message in chat.received[before:]]
        assert len(shown) > 1
        assert all(any(f"• {address}" in text for text in shown) for address in addresses[:10])
