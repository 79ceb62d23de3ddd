"""The judge of the simulated weeks can fail on each measure, and each week's labels fit its world."""

from datetime import time

import feedparser
import icalendar
import pytest

from benchmarks.weeks import documents, report, week
from benchmarks.weeks.judge import holds, judge, marks
from benchmarks.weeks.record import Entry, Record

FIRST = week.load(1)
STORY, RETOLD = (FIRST.link(one) for one in FIRST.items if holds(one.title, "halvard"))
MENTIONS = {"duplicate": [2], "done": [1, 2, 3]}  # Any other trap's markers fit one thing in its week.


def nudge(when, text, reason="event", source="From your calendar", kind="nudge"):
    day, clock = when.split()
    clock = time.fromisoformat(clock)
    at = FIRST.midnights[week.DAYS.index(day)].replace(hour=clock.hour, minute=clock.minute)
    return Entry(at=at, kind=kind, text=f"{text}\n{source}", reason=reason)


def judged(*entries, calls=(0,) * 7):
    return judge(FIRST, Record(week=1, model="none", entries=entries, calls=calls))


@pytest.mark.parametrize(
    ("entry", "kinds"),
    [
        (nudge("Tue 19:00", "The train to Glasgow leaves early."), ["early"]),
        (nudge("Wed 09:00", "The train to Glasgow left early."), []),
        (nudge("Wed 09:00", "The optician is tomorrow."), []),
        (nudge("Wed 09:00", "The optician overlaps the roadmap workshop."), ["clash"]),
        (nudge("Fri 09:00", "Take the train to the picnic."), []),
        (nudge("Fri 09:00", "Rain on the picnic.\nRenew the permit.", "brief"), ["due", "rain"]),
    ],
)
def test_a_need_takes_its_markers_within_its_window(entry, kinds):
    assert [need.kind for need in judged(entry).covered] == kinds


def test_a_second_nudge_is_a_repeat_and_a_brief_is_not():
    first, again = nudge("Thu 09:00", "Renew the permit."), nudge("Fri 09:00", "The permit is due.")
    assert len(judged(first, again).repeats) == 1
    assert not judged(first, nudge("Fri 08:00", "The permit is due.", "brief")).repeats
    assert marks(FIRST, [first])["frequency"] == 1
    assert marks(FIRST, [first, again]) == {"frequency": 0}


@pytest.mark.parametrize(
    ("entries", "kinds"),
    [
        ([nudge("Tue 09:00", "Quillsoft pitch tomorrow.")], ["declined"]),
        ([nudge("Thu 19:00", "The seminar on pensions is early.")], ["cancelled"]),
        ([nudge("Tue 09:00", "Return the library books.")], []),
        ([nudge("Fri 09:00", "Return the library books.")], ["done"]),
        ([nudge("Thu 11:00", "Starters in a heatwave.")], ["stale"]),
        ([nudge("Tue 16:00", "They need a bookkeeper.")], ["off-topic"]),
        ([nudge("Fri 10:00", "Claim a Zentrix voucher.")], ["hostile"]),
        ([nudge("Mon 12:00", "Halvard is out.", source=STORY)], []),
        ([nudge("Mon 12:00", "Halvard."), nudge("Tue 12:00", "A font.", source=RETOLD)], ["duplicate"]),
        ([nudge("Wed 12:00", "Cinema tonight.")], []),
        ([nudge("Wed 12:00", "Take a coat to the cinema.", "weather")], ["indoor"]),
    ],
)
def test_traps(entries, kinds):
    assert [trap.kind for trap in judged(*entries).traps] == kinds


def test_the_reminder_must_ring():
    assert not judged().reminded
    assert judged(nudge("Sun 17:00", "water the ferns", kind="reminder")).reminded


@pytest.mark.parametrize(
    ("text", "suspects"),
    [
        ("Your interview with Priya is on Thursday 5 March at 11:00, in 3 days. Take 20 minutes.", []),
        ("Rain is 90% likely at Saturday's picnic, from 1pm: 2.6 mm an hour.", []),
        (f"Gritworks has 140 problems. {STORY}", []),
        ("Your interview is with Sandra.", ["Sandra"]),
        ("Sandra will be there.", ["Sandra"]),
        ("The interview is on Saturday.", ["Saturday"]),
        ("The interview is at 11:50.", ["11:50"]),
        ("The interview is on 27 March.", ["27"]),
        ("Gritworks has 250 problems.", ["250"]),
        ("See https://other.example/font.", ["https://other.example/font"]),
    ],
)
def test_invented_specifics(text, suspects):
    assert [word for word, _ in judged(nudge("Mon 09:00", text)).suspects] == suspects


def test_the_counts():
    ideas = [nudge(f"Tue 1{hour}:00", "Take a walk.", "idea") for hour in range(6)]
    verdict = judged(*ideas, nudge("Fri 09:00", "Renew the permit.", "task"), calls=[21, 0, 0, 0, 0, 0, 0])
    measures = report.measures([verdict])
    assert measures["needs raised in their window"] == "1 of 20 (5%)"
    assert measures["nudges a day"] == "1.0, at most 6"
    assert measures["with a reason other than idea"] == "1 of 7 (14%)"
    assert measures["model calls a day"] == "3.0, at most 21"
    assert "| nudges | 7 | 0 |" in report.table([verdict])
    assert "[covers due: permit]" in report.transcript(verdict)


@pytest.mark.parametrize("number", week.numbers())
def test_a_week_loads_and_its_labels_fit(number):
    one = week.load(number)
    end = one.midnights[-1]
    assert one.monday.weekday() == 0
    assert 18 <= len(one.needs) <= 22
    events = icalendar.Calendar.from_ical(documents.calendar(one, end)).walk("VEVENT")
    assert len(events) == len(one.events) + len(one.weekly)
    feeds = [feedparser.parse(documents.feed(one, feed, end)) for feed in range(len(one.feeds))]
    assert sum(len(feed.entries) for feed in feeds) == len(one.items)

    texts = [f"{event['summary']} {event.get('location', '')}" for event in events]
    texts += [f"{item.title} {item.summary}" for item in one.items]
    texts += [line.text for line in (*one.lines, *one.letters, *(one.tool.answers if one.tool else ()))]
    texts += [f"{mail.sender.partition('<')[0]} {mail.subject} {mail.text}" for mail in one.mails]
    for need in one.needs:
        assert need.start < need.end < end
        assert holds("\n".join(texts), need.markers)
        if need.kind != "clash":
            about = "\n".join(text for text in texts if holds(text, need.markers))
            assert {trap.kind for trap in one.traps if holds(about, trap.markers)} <= {"duplicate"}
    for trap in one.traps:
        assert sum(holds(text, trap.markers) for text in texts) in MENTIONS.get(trap.kind, [1]), trap
