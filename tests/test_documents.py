"""Letters, files, links and photos, from the pipe to the agenda."""

import json
import zipfile
from contextlib import closing
from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo

import docx
import pypdfium2
import pytest
from PIL import Image

from bot.connectors import files
from bot.service.settings import Settings
from core.errors import ModelError
from core.features.documents import Document
from core.features.documents.dating import Dates
from core.models import ocr
from tests.doubles import pdf
from tests.doubles.models import call
from tests.doubles.pages import Pages
from tests.drivers import MONDAY, Person, holding, rows, running_bot

TRIP = "Our class trip to the science museum is on Friday 20 March at 8:45."
FORM = "Please return the signed consent form by 13 March."
LETTER = "Oakfield School\n23 February 2026\n\nDear parents,\n\nThank you for coming on 12 February.\n"
LETTER += f"{TRIP}\n{FORM}\nThe fee is 14 euros.\n\nKind regards"


def word(text):
    document = docx.Document()
    *lines, last = text.splitlines()
    for line in lines:
        document.add_paragraph(line)
    document.add_table(1, 1).cell(0, 0).text = last
    document.save(file := BytesIO())
    return file.getvalue()


def scan(text):
    Image.open(BytesIO(pdf.photo(text))).save(file := BytesIO(), "PDF")
    return file.getvalue()


def zipped():
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("notes.txt", "x")
    return file.getvalue()


def hand_in(person, data, name="letter", **more):
    Path(name).write_bytes(data)
    return person.send(file=name, **more)


def assert_offers_the_letter(person, messages):
    (offer,) = messages
    title, wants, *_ = offer["text"].splitlines()
    assert (offer["kind"], title[:10], "consent form" in wants) == ("question", "📄 Oakfield", True)
    shown = offer["text"].replace(" ", "")  # OCR can lose a space.
    assert all(f"“{sentence}”".replace(" ", "") in shown for sentence in (TRIP, FORM))
    assert "Feb" not in shown
    done = person.say("yes")
    assert ("Fri 20 Mar at 08:45" in done, "due Fri 13 Mar" in done, len(done.splitlines())) == (
        True,
        True,
        3,
    )


@pytest.mark.parametrize(
    "made",
    [pdf.of, word, pdf.photo, scan, str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")],
    ids=["pdf", "word", "photo", "scan", "text", "notepad"],
)
def test_a_file_of_each_kind_gives_its_dates_and_tasks_with_their_sentences(person, model, made):
    assert_offers_the_letter(person, hand_in(person, made(LETTER)))
    assert model.prompts == []


def test_a_paste_and_a_link_do_too(pages, person):
    assert_offers_the_letter(person, person.send(say=LETTER))
    person.say("/undo")
    assert_offers_the_letter(person, person.send(say=pages.show("/trip", *LETTER.splitlines())))
    assert len(person.say("/documents").splitlines()) == 3


def test_nothing_is_added_without_a_yes_and_some_can_be_picked(person):
    person.send(say=LETTER)
    assert "consent form" in person.say("2")
    assert "museum" not in person.say("/today 20 March")
    (again,) = person.send(say=LETTER)
    assert ("📅" in again["text"], "☐" in again["text"]) == (True, False)
    person.say("no")
    assert "museum" not in person.say("/today 20 March")
    assert len(rows(person.runtime, Document)) == 1


def test_a_letter_can_move_an_event_that_is_on_the_agenda(person):
    person.say("put the hearing test on my calendar for 9 March at 11:00")
    letter = "Vale Clinic\n\nYour hearing test on 9 March has been moved to Thursday 12 March at 2 pm."
    assert "Move “" in hand_in(person, letter.encode())[0]["text"]
    assert "Thu 12 Mar at 14:00" in person.say("yes")


@pytest.mark.parametrize(
    ("text", "phrases", "day"),
    [
        ("", ["03/07/2026"], "2026-07-03"),
        ("Sent on 02/27/2026", ["03/07/2026"], "2026-03-07"),
        ("20 February 2026", ["within 14 days"], "2026-03-06"),
        ("", ["Tue,", "Mar 24"], "2026-03-24"),
        ("", ["next spring"], "None"),
    ],
)
def test_a_day_is_read_as_its_letter_means_it(text, phrases, day):
    now = MONDAY.astimezone(ZoneInfo("Europe/Berlin"))
    assert str(Dates.of([text], now).read(phrases).day) == day


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Please do not wash the dressing before 9 March.", ["☐ Please do not wash the dressing"]),
        (
            "The festival runs from Friday 12 June to Sunday 14 June.\nThe parade is on the Saturday at 3pm.",
            ["Sat 13 Jun at 15:00"],
        ),
        (
            "Your scan is on 14 April.\nYour check-up is three days later, at 10am.",
            ["Fri 17 Apr at 10:00"],
        ),
        (
            "      OUT          RETURN\nDate   6 May 2026   13 May 2026\nDeparts   08:15   17:40",
            ["Wed 06 May at 08:15", "Wed 13 May at 17:40"],
        ),
        ("Flight   Date      Dep\nXY 12    21JUL26   06:55", ["Tue 21 Jul at 06:55"]),
    ],
)
def test_an_offer_means_what_its_letter_does(person, text, offered):
    (offer,) = hand_in(person, f"Vale Group\n\n{text}".encode())
    assert [part for part in offered if part not in offer["text"]] == []


def test_a_founding_day_and_opening_hours_are_no_events(person):
    text = f"Vale Club\nFounded 3 June 1908\n\n{FORM}\nOpen Tuesday to Saturday, 10 am - 4 pm"
    assert "📅" not in hand_in(person, text.encode())[0]["text"]


def test_a_later_question_is_answered_from_it(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        hand_in(person, pdf.of(LETTER))
        person.come_back(days=3)
        model.outputs = ["Lima."]
        answer = person.say("how much is the fee for the museum trip?")
        assert ("The fee is 14 euros." in answer, answer.endswith("From Oakfield School, 02 Mar")) == (
            True,
            True,
        )
        assert person.say("what is the capital of Peru?") == "Lima."


def test_a_capable_model_reads_the_file_and_each_proposal_shows_its_sentence(assisted, agent):
    agent.steps = [call("add_event", what="Museum trip", when="2026-03-20T08:45"), "A trip, and a form."]
    said, offer = hand_in(assisted, pdf.of(LETTER), say="what is this?")
    assert (said["text"], f"“{TRIP}”" in offer["text"], FORM in agent.last_prompt) == (
        "A trip, and a form.",
        True,
        True,
    )
    agent.steps = [call("search_documents", query="museum fee"), "14 euros."]
    assisted.hand_on("what does the trip cost?")
    assert "14 euros" in agent.results[0]


def test_if_the_model_fails_the_dates_are_still_offered(assisted, agent):
    agent.error = ModelError("The server is down.")
    assert_offers_the_letter(assisted, hand_in(assisted, pdf.of(LETTER)))


def test_a_link_obeys_the_rule_on_private_hosts_through_a_redirect(pages, person):
    with closing(Pages()) as unlisted:
        pages.pages["/go"] = 302, b"", ("Location", unlisted.show("/trip", TRIP))
        assert "private network" in person.say(f"{pages.url}/go")
        assert unlisted.asked == []
    assert "error 404" in person.say(f"{pages.url}/gone")


def test_a_model_opens_only_an_address_that_the_user_gave(pages, assisted, agent):
    given, other = pages.show("/given", TRIP), pages.show("/other", FORM)
    agent.steps = [[call("read_link", address=given), call("read_link", address=other)], "Read."]
    assisted.hand_on(f"compare {given} with last year's")
    assert (TRIP in agent.results[0], pages.asked) == (True, ["/given"])


def test_a_photo_goes_to_a_model_that_takes_images_and_else_to_ocr(server):
    with closing(Person(Settings(model="served-3b"), None)) as person:
        server.script = [LETTER]
        assert_offers_the_letter(person, hand_in(person, pdf.photo("Anything")))
        assert "data:image/jpeg" in json.dumps(server.requests[0])
        person.say("/undo")
        server.script = [(400, {"error": {"message": "This model takes no images."}})] * 9
        assert_offers_the_letter(person, hand_in(person, pdf.photo(LETTER)))


def test_without_either_a_photo_gets_the_remedy(person, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    assert "“ocr” extra" in hand_in(person, pdf.photo(LETTER))[0]["text"]


def many_pages():
    document = pypdfium2.PdfDocument.new()
    for _ in range(files.MAX_PAGES + 1):
        document.new_page(100, 100)
    document.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (bytes, "is empty"),
        (lambda: pdf.of(LETTER)[:900], "damaged"),
        (lambda: "Grüße".encode("cp1252"), "UTF-8"),
        (zipped, "kind of file"),
        (lambda: pdf.photo(""), "no text"),
        (many_pages, "500 pages"),
        (lambda: bytes(files.MAX_BYTES + 1), "over 20 MB"),
    ],
    ids=["empty", "cut", "legacy", "zip", "blank", "long", "large"],
)
def test_a_file_that_cannot_be_read_gets_its_cause(person, made, cause):
    (answer,) = hand_in(person, made())
    assert (cause in answer["text"], rows(person.runtime, Document)) == (True, [])


def test_a_missing_file_is_an_error_of_the_line(person):
    (answer,) = person.raw(json.dumps({"at": MONDAY.isoformat(), "file": "gone.pdf"}).encode())
    assert "file: it cannot be read" in answer["error"]


def test_a_document_is_exported_deleted_and_forgotten(person):
    hand_in(person, pdf.of(LETTER))
    assert b"14 euros" in person.runtime.export(1)
    assert "Oakfield School" in person.say("/documents delete #1")
    assert "no documents" in person.say("/documents")
    person.say("/undo")
    person.say("/forget Oakfield")
    person.say("yes")
    assert holding(person.runtime, "14 euros") == holding(person.runtime, "Oakfield") == set()


def test_on_telegram_a_pdf_is_offered_and_a_caption_that_is_a_reminder_still_is_one(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/help", 2)
        file = api.upload(pdf.of(LETTER), file_name="trip.pdf")
        offer = bot.say(11, None, 2, document=file, caption="remind me tomorrow at 9 to read the letter")
        assert "Tue 03 Mar" in api.sent[11][-2]["text"]
        assert "Fri 20 Mar" in bot.press(11, offer, "Yes, all")["text"]
