"""New items in the user's feeds that are close to what they follow."""

from collections.abc import Collection, Sequence

from sqlmodel import col, delete, select

from core.actions import Action, Effect, Outcomes, Show
from core.features.base import Feature
from core.features.news import forgetting
from core.features.news.items import Feed
from core.features.news.sifting import FeedReport, followed, take_in
from core.features.news.tables import Story
from core.language import words
from core.language.i18n import mark, tr
from core.openings import NICE, PRESSING, Opening
from core.profile import DAY
from core.status.defanging import defanged, has_bait
from core.status.readings import quoted
from core.store import Turn, source_health

__all__ = ["FEATURE", "FEED", "Feed", "FeedReport", "followed", "headlines", "keep_only", "take_in", "titles"]

FEED = "feed"
NEWS_FOR = 2 * DAY
SHOWN = 5
SURE = 0.5  # Below this closeness, the nearest of several topics is often the wrong one.


class Headlines(Action):
    """List the news: what is new in the user's feeds on what they follow."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        return Show(headlines(turn), outside=bool(source_health.of_kinds(turn, FEED)))


def headlines(turn: Turn) -> str:
    feeds = source_health.of_kinds(turn, FEED)
    if not feeds:
        return tr(
            "I don't know. I have no live data on the news until you give me a feed: /source feed ADDRESS"
        )
    warnings = [f"⚠️ {feed.host}: {feed.trouble}" for feed in feeds if feed.trouble]
    lines = [_line(story) for story in _current(turn)[:SHOWN]]
    if lines:
        heading = tr("New in your feeds:")
    elif warnings:
        heading = tr("I have found nothing new, but I could not read every feed.")
    else:
        heading = tr("Your feeds have nothing new on what you follow.")
    return "\n".join([heading, *lines, *warnings[:SHOWN]])


def titles(turn: Turn) -> list[tuple[str, str]]:
    return [(f"story#{story.id}", story.title) for story in _current(turn)]


def keep_only(turn: Turn, origins: Collection[str]) -> None:
    """Drop the stories of every other source."""
    turn.db.exec(delete(Story).where(col(Story.user_id) == turn.user.id, col(Story.origin).not_in(origins)))


def _current(turn: Turn) -> Sequence[Story]:
    """The closest first. One whose topic the user has given up or muted is left out."""
    query = select(Story).where(Story.user_id == turn.user.id, Story.at > turn.at - NEWS_FOR)
    stories = turn.db.exec(query.order_by(col(Story.closeness).desc())).all()
    topics = followed(turn) if stories else []
    wanted = [one for one in topics if not any(words.names(one, word) for word in turn.profile.avoid)]
    return [one for one in stories if one.affects or one.topic in wanted]


def _line(story: Story) -> str:
    """List a story. Only its own link is live."""
    title = quoted(defanged(story.title)) if has_bait(story.title) else defanged(story.title)
    return f"• {title} ({defanged(story.feed)}) {story.link}".strip()


def _fact(story: Story, has_several_topics: bool) -> str:
    if story.affects:
        return tr("This may bear on “{matter}”: “{title}”", matter=story.topic, title=defanged(story.title))
    if story.closeness < SURE and has_several_topics:
        return tr("This may interest you: “{title}”", title=defanged(story.title))
    return tr("New on {topic}: “{title}”", topic=story.topic, title=defanged(story.title))


def _openings(turn: Turn) -> list[Opening]:
    stories = _current(turn)
    has_several_topics = bool(stories) and len(followed(turn)) > 1
    return [
        Opening(
            reason="feed",
            key=f"story#{story.id}",
            subject=defanged(story.title),
            fact=_fact(story, has_several_topics),
            gist="" if story.affects else f"“{defanged(story.title)}”",
            source=defanged(story.feed) or tr("your feeds"),
            link=story.link,
            quotes=True,
            named=[f"story#{story.id}"],
            worth=PRESSING if story.affects else NICE,
            until=story.at + NEWS_FOR,
            answers={"later": None},
            in_brief=True,
        )
        for story in stories
    ]


FEATURE = Feature(
    actions=[Headlines],
    reasons={"feed": mark("news, feeds, articles, headlines, stories, posts, RSS")},
    openings=_openings,
    holding=forgetting.holding,
)
