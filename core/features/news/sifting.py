"""Which of a feed's items are new stories, and no adverts, on what the user follows or plans."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlmodel import col, delete

from core.events import Event
from core.features import agenda, beliefs, weather
from core.features.news.items import Feed, Item
from core.features.news.tables import Story
from core.language import words
from core.language.text import digest
from core.memory.index import unpack
from core.memory.recall import Recall
from core.models import letters
from core.profile import DAY
from core.status.readings import one_line
from core.store import Store, Turn, sources

STALE = 2 * DAY  # An item that is older when it is first seen is no news.
KEPT = 14 * DAY
SIFTED = 50  # Of one fetch's new items, the newest.
REMEMBERED = 600  # Ids of a feed's items.
TOPICS = 30

CLOSE = 0.32  # The cosine from which an item is about a topic.
NAMED = 0.15  # It is added if the item has the topic's words.
AHEAD = 3 * DAY  # Plans that a story may affect.
AFFECTED, NAMED_AT_STAKE = 0.38, 0.25  # As `CLOSE` and `NAMED`, for those.
LIKELY = 0.7  # The chance from which an item is an advert, or tells of a disruption.
# The cosines from which two items are one story: always, within two days, and then with a name in common.
SAME_STORY, SAME_LATELY, SAME_WITH_A_NAME = 0.72, 0.62, 0.45


class FeedReport(Event):
    """What a source's feeds hold now. It has several if it is a list of subscriptions."""

    key: str
    feeds: Mapping[str, Feed]  # By a digest of the address.


def take_in(store: Store, recall: Recall, report: FeedReport) -> None:
    with store.turn(report.user, report.at) as turn:
        state = sources.state(turn, report.key)
        topics, forgotten = followed(turn), turn.user.forgotten
        known, stakes = list(turn.all(Story)), _at_stake(turn)
    seen: dict[str, list[str]] = json.loads(state.data) if state else {}
    stories = []
    for name, feed in report.feeds.items():
        for item in reversed(_fresh(feed, seen.get(name), report.at)[:SIFTED]):
            story = _story(item, feed.title, topics, stakes, recall, report)
            if story and not any(is_same(story, item.summary, other) for other in known):
                known.append(story)
                stories.append(story)
        ids = [digest(one.id) for one in feed.items]
        seen[name] = list(dict.fromkeys([*ids, *seen.get(name, [])]))[:REMEMBERED]
    with store.turn(report.user, report.at) as turn:
        sources.keep(turn, report.key, json.dumps(seen))
        if turn.user.forgotten == forgotten:
            turn.db.add_all(stories)
        turn.db.exec(delete(Story).where(col(Story.user_id) == turn.user.id, col(Story.at) < turn.at - KEPT))


def followed(turn: Turn) -> list[str]:
    return list(dict.fromkeys([*turn.profile.interests, *beliefs.likes(turn), *turn.profile.goals]))[:TOPICS]


def _fresh(feed: Feed, seen: Sequence[str] | None, now: datetime) -> list[Item]:
    """What a feed holds at its first fetch is no news."""
    known = set(seen or ())
    unseen = [] if seen is None else [one for one in feed.items if digest(one.id) not in known]
    return [one for one in unseen if now - (one.published or now) < STALE]


def _at_stake(turn: Turn) -> dict[str, str]:
    """Return what a strike, a closure or a recall could bear on: the words of each thing, by its name."""
    events = agenda.appointments_between(turn, turn.at, turn.at + AHEAD)
    plans = {
        event.subject: f"{event.subject} {event.place}"
        for event in events
        if event.subject and not event.finished
    }
    return plans | {name: name for name in filter(None, [*beliefs.allergens(turn), weather.town(turn)])}


def _affected(text: str, stakes: Mapping[str, str], recall: Recall) -> tuple[float, str]:
    """Return the thing that a text is closest to, and how close. One that it names counts most."""
    stems = set(words.distinctive(text))
    fits = (
        (
            recall.closeness(text, its) + NAMED_AT_STAKE * bool(stems.intersection(words.distinctive(its))),
            name,
        )
        for name, its in stakes.items()
    )
    return max(fits, default=(0, ""))


def _is(label: str, text: str) -> bool:
    return any(clause.label == label and clause.chance >= LIKELY for clause in letters.read(text, LIKELY))


def _story(
    item: Item,
    feed: str,
    topics: Sequence[str],
    stakes: Mapping[str, str],
    recall: Recall,
    report: FeedReport,
) -> Story | None:
    whole = f"{item.title}. {item.summary}"

    def closeness(topic: str) -> float:
        about = f"The latest in {topic}"  # A bare word is close to any other short text.
        alike = max(recall.closeness(text, about) for text in (item.title, whole))
        return alike + NAMED * words.names(whole, topic)

    best, topic = max(((closeness(one), one) for one in topics), default=(0, ""))
    fit, stake = _affected(whole, stakes, recall)
    if affects := fit >= AFFECTED and _is("disruption", item.title):
        best, topic = 1 + fit, stake
    vector = recall.embed(whole) if best >= CLOSE and not _is("advert", item.title) else None
    if vector is None:
        return None
    return Story(
        user_id=report.user,
        origin=report.key,
        feed=one_line(feed),
        title=one_line(item.title),
        link=item.link,
        topic=topic,
        closeness=best,
        affects=affects,
        at=report.at,
        vector=vector.tobytes(),
    )


def is_same(one: Story, summary: str, other: Story) -> bool:
    """`summary` is the new story's. No summary is stored."""
    # Some feeds give every item the address of their site, so within a feed a link proves nothing.
    same_feed = (one.origin, one.feed) == (other.origin, other.feed)
    same_link = one.link and one.link == other.link and not same_feed
    shared = _names(f"{one.title} {summary}") & _names(other.title) - set(words.every(one.topic))
    least = SAME_STORY
    if abs(one.at - other.at) < STALE:
        least = SAME_WITH_A_NAME if shared else SAME_LATELY
    return bool(same_link) or float(unpack(one.vector) @ unpack(other.vector)) >= least


def _names(text: str) -> set[str]:
    return {
        words.fold(word)
        for word in re.findall(r"\w{4,}", text)
        if word.istitle() and not words.is_plain(word)
    }
