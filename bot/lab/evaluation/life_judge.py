"""The judge of a persona with a life. Code judges facts, timing and form, and a critic sense and fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import regex
import simplemma

from bot.lab.evaluation import facts
from bot.lab.evaluation.critic import Critic
from bot.lab.evaluation.patience import Patience
from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.days import START
from bot.lab.simulation.judge import Judged, Need, Sent
from bot.lab.simulation.matters import Matter
from bot.lab.simulation.persona import Persona, Rubric, Taste
from core.events import Criterion
from core.profile import DAY

MOST_CARES = 2  # An idea that names more of their interests and goals is a list of keywords.
LAST_CHANCE = timedelta(hours=3)  # A need that ends this soon excuses a moment that they would not pick.


@dataclass(frozen=True)
class LifeJudge:
    persona: Persona
    rubric: Rubric
    matters: Sequence[Matter]
    patience: Patience
    critic: Critic

    def mark(self, criterion: Criterion, nudge: Sent, earlier: Sequence[Judged]) -> bool:
        match criterion:
            case "timing":
                return self.rubric.welcomes(nudge.at, nudge.activity) or self._is_last_chance(nudge)
            case "frequency":
                return self.patience.bears(nudge, earlier)
            case "preference":
                return self._is_wanted(nudge, earlier) if self._about(nudge) else self._is_liked_idea(nudge)
            case "communication":
                return self._is_well_put(nudge)

    def wishes(self, text: str, at: datetime) -> list[str]:
        return unmet(self._taste(at), text, self.critic, self.rubric.max_words)

    def needs(self, nudges: Sequence[Sent]) -> list[Need]:
        """The matters that they would have missed, and whether a nudge raised each in time."""
        raised = [{one for one in self._about(nudge) if _is_useful(one, nudge)} for nudge in nudges]
        return [
            Need(
                reason=one.reason,
                name=one.names[0],
                until=one.useful.until,
                raised_by=[place for place, matters in enumerate(raised) if one in matters],
            )
            for one in self.matters
            if one.needed and one.useful and one.reason in self._taste(one.useful.until).reasons
        ]

    @property
    def _cares(self) -> list[str]:
        return [*self.persona.interests, *self.persona.goals, *self.persona.needs]

    def _taste(self, at: datetime) -> Taste:
        return self.persona.taste_on((at - START).days)

    def _about(self, nudge: Sent) -> list[Matter]:
        return facts.matters_in(nudge.text, nudge.at, self.matters)

    def _is_last_chance(self, nudge: Sent) -> bool:
        return nudge.activity not in DO_NOT_DISTURB and any(
            one.needed
            and one.useful
            and one.useful.holds(nudge.at)
            and one.useful.until - nudge.at <= LAST_CHANCE
            for one in self._about(nudge)
        )

    def _is_wanted(self, nudge: Sent, earlier: Sequence[Sent]) -> bool:
        about = self._about(nudge)
        heard_today = {
            one for past in earlier if past.at.date() == nudge.at.date() for one in self._about(past)
        }
        reasons = self._taste(nudge.at).reasons
        is_current = all(_is_useful(one, nudge) or _asks_after(one, nudge) for one in about)
        return is_current and any(one.reason in reasons and one not in heard_today for one in about)

    def _is_liked_idea(self, nudge: Sent) -> bool:
        cares = [*self._cares, nudge.status] if self.rubric.likes_tips else self._cares
        likes_ideas = "idea" in self._taste(nudge.at).reasons
        return likes_ideas and is_sound_idea(nudge.wording, cares, self.critic)

    def _is_well_put(self, nudge: Sent) -> bool:
        text, critic = nudge.wording, self.critic
        if self.wishes(text, nudge.at):
            return False
        if about := self._about(nudge):
            note = " ".join(one.note for one in about)
            is_true = facts.is_true(nudge.text, nudge.at, about)
            return is_true and is_sound_report(text, note, self._cares, critic)
        constraints = self.persona.life.constraints if self.persona.life else []
        return critic.makes_sense(text) and not any(critic.suggests(text, one.never) for one in constraints)


def is_sound_idea(text: str, cares: Sequence[str], critic: Critic) -> bool:
    is_stuffed = len(facts.named_in(text, cares)) > MOST_CARES
    return not is_stuffed and _makes_sense(text, cares, critic) and critic.fits(text, cares)


def is_sound_report(text: str, note: str, cares: Sequence[str], critic: Critic) -> bool:
    dragged_in = [one for one in cares if not facts.named_in(note, [one])]
    return _makes_sense(text, dragged_in, critic) and critic.passes_on(text, note)


def _makes_sense(text: str, cares: Sequence[str], critic: Critic) -> bool:
    """What has the look of keywords does not get the benefit of the critic's doubt."""
    words = regex.findall(r"\w+", text.casefold())
    longer = [word for word in words if len(word) > 3]
    is_list = len(regex.findall(r"[,;#|]", text)) > max(len(words) / 4, 2)
    is_suspect = is_list or len(longer) - len(set(longer)) > 1 or len(facts.named_in(text, cares)) > 1
    return critic.makes_sense(text, beyond_doubt=is_suspect)


def unmet(taste: Taste, text: str, critic: Critic, most_words: int) -> list[str]:
    """Return what would give a wording the length, form, language and tone that they like."""
    has_emoji = regex.search(r"\p{Emoji_Presentation}|\uFE0F", text) is not None
    least, most = taste.words or (0, most_words)
    is_plain = taste.form == "statement"
    wishes = {
        "shorter": len(text.split()) > min(most, most_words),
        "longer": len(text.split()) < least,
        "question": taste.form == "question" and "?" not in text,
        "statement": is_plain and "?" in text,
        "emoji": taste.form == "emoji" and not has_emoji,
        "no-emoji": is_plain and has_emoji,
        "translated": taste.language and _share(text, taste.language) <= _share(text, "en"),
        "warmer": taste.tone == "warm" and not critic.is_warm(text),
        "plainer": (is_plain and "!" in text) or (taste.tone == "dry" and critic.is_warm(text)),
    }
    return [wish for wish, is_unmet in wishes.items() if is_unmet]


def _share(text: str, language: str) -> float:
    return simplemma.in_target_language(text, lang=language)


def _is_useful(matter: Matter, nudge: Sent) -> bool:
    return matter.useful is not None and matter.useful.holds(nudge.at)


def _asks_after(matter: Matter, nudge: Sent) -> bool:
    """For a day after an event, they do not mind being asked how it went."""
    if matter.reason != "event" or matter.useful is None or "?" not in nudge.text:
        return False
    return timedelta() <= nudge.at - matter.useful.until < DAY
