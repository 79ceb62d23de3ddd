"""Forgetting a thing. It cannot be undone, so each item is shown first, and only what is agreed to goes."""

from collections.abc import Sequence
from typing import ClassVar

from core.actions import Action, Done, Offer, Outcome, Outcomes, Question, Show, changes, waiting
from core.actions.paging import Page
from core.errors import InputError
from core.events import Sweep
from core.language.i18n import tr, tr_count
from core.language.text import clip
from core.memory import messages
from core.memory.target import Role, Target
from core.profile import DAY
from core.store import Turn, adapters
from core.store.tables import Adapter, Message
from core.userdata import choices, copies, deletion
from core.userdata.deletion import Entry

AT_ONCE = 50  # Entries that one question offers to delete. Any more follow in the next.
WITH_BUTTONS = 12  # Entries. In a longer list, they are chosen in words.
LONGEST = 250  # Characters of a line.


class Forget(Action):
    """Show what would go, and ask."""

    target: Target
    chosen: list[str] | None = None  # The items' fingerprints. Without any, what was named.
    others: int = 0  # The page of other matches to show, if any.

    def run(self, turn: Turn) -> Outcomes:
        return self.ask(turn)

    def ask(self, turn: Turn) -> Outcome:
        entries = deletion.entries_of(deletion.find(turn, self.target), self.target)
        if not entries:
            return self._ask_about_traces(turn)
        wanted = set(self.chosen or ())
        going = [
            entry
            for entry in entries
            if (entry.named if self.chosen is None else not wanted.isdisjoint(entry.fingerprints))
        ]
        going_ids = set(map(id, going))
        staying = [entry for entry in entries if id(entry) not in going_ids]
        later, going = len(going[AT_ONCE:]), going[:AT_ONCE]
        page = Page.of(staying, self.others)
        others = list(page.items) if self.others or not going else []
        unseen = page.number < page.pages if others else bool(staying)
        page_number = page.number if others else 0

        chosen = _fingerprints(going)
        options: list[tuple[str, Action]] = []
        if going:
            kept = [item for entry in staying for item in entry.items]
            on_hold = [thing for thing in self.target.things if not deletion.in_use(thing, kept)]
            agreed = ForgetShown(target=self.target, chosen=chosen, on_hold=on_hold, goes_on=bool(later))
            options.append((tr("🗑 Forget it"), agreed.with_(others=page_number)))
        if unseen:
            options.append((tr("Show other matches"), self.with_(chosen=chosen, others=page_number + 1)))
        shown = [*going, *others]
        toggles = self.with_(others=page_number)._toggles(going, others) if len(shown) <= WITH_BUTTONS else []
        if not options and not toggles:
            options.append((tr("Show other matches"), self.with_(chosen=chosen, others=page_number)))
        text = _question(turn, going, others, later, len(staying) - len(others) if unseen else 0)
        listed = [" ".join(entry.fingerprints) for entry in shown]
        return Offer(text, options, listed, toggles, ChooseWhatToForget(others=page_number), outside=True)

    def _toggles(self, going: list[Entry], others: list[Entry]) -> list[tuple[str, Action]]:
        """Return a button for each entry, which asks again without it, or with it."""
        toggles: list[tuple[str, Action]] = []
        for number, entry in enumerate(going if len(going) > 1 else [], start=1):
            rest = _fingerprints([other for other in going if other is not entry])
            toggles.append((tr("Keep {n}", n=number), self.with_(chosen=rest)))
        for number, entry in enumerate(others, start=len(going) + 1):
            toggles.append((tr("Forget {n}", n=number), self.with_(chosen=_fingerprints([*going, entry]))))
        return toggles

    def _ask_about_traces(self, turn: Turn) -> Outcome:
        count = len(messages.ours_holding(turn, Target(self.target.things)))
        if not count:
            return Show(tr("I found nothing about that. /memory shows what I believe."))
        text = tr("Only messages of my own mention that ({n}). Shall I forget them for good?", n=count)
        return Offer(text, [(tr("🗑 Forget it"), ForgetShown(target=self.target, chosen=[]))])


class ForgetShown(Forget):
    """Delete the chosen items, if they still read as they were shown. No other item is touched."""

    on_hold: list[str] = []
    goes_on: bool = False  # More was named than one question could show.

    def topics_on_hold(self) -> Sequence[str]:
        return self.on_hold

    def run(self, turn: Turn) -> Outcomes:
        """Its confirmation does not name the thing, since that is stored too."""
        chosen = set(self.chosen or ())
        with changes.unrecorded(turn):
            items = deletion.find(turn, self.target)
            gone = [item for item in items if item.fingerprint in chosen]
            kept = [item for item in items if item.fingerprint not in chosen]
            changed = chosen - {item.fingerprint for item in gone}
            if chosen and not gone:
                return Show(
                    tr("That has changed since I asked, so I have deleted nothing. Please ask again.")
                )
            deletion.delete(turn, self.target, gone, kept)
            tainted = adapters.taint(turn)
        turn.user.forgotten += 1
        turn.defer(Sweep, target=copies.to_repeat(self.target, gone, kept))

        lines = [tr("Forgotten. It is gone from my beliefs, our history and what I learn from.")]
        lines += [tr("Your adapter unlearns it at its next training.")] if tainted else []
        lines += dict.fromkeys(item.note for item in gone if item.note)
        if changed:
            lines.append(tr("What has changed since I asked is left as it is."))
        staying = deletion.entries_of(kept, self.target)
        if self.goes_on and any(entry.named for entry in staying):
            return [Done(" ".join(lines), final=True), Forget(target=self.target).ask(turn)]
        if staying:
            lines.append(_staying(len(staying)))
        return Done(" ".join(lines), final=True)


class ChooseWhatToForget(Question):
    """Reads an answer such as "yes", "1 and 3" or "keep the flight". The list is stored with our question."""

    goes_first: ClassVar[bool] = True
    reads_picks: ClassVar[bool] = True

    others: int = 0  # The page of other matches that it shows, if any.

    def run(self, turn: Turn) -> Outcomes:
        return []

    def answered(self, turn: Turn, text: str) -> Action | None:
        asked = waiting.latest_question(turn)
        first = Action.load(asked.offers[0]) if asked and asked.offers else None
        choice = choices.read(text)
        if asked is None or choice is None or not isinstance(first, Forget):
            return None
        if choice.declines:
            return waiting.Cancel(message=f"#{asked.id}")
        offered = set(first.chosen or ()) if isinstance(first, ForgetShown) else set()
        again = Forget(target=first.target, chosen=sorted(offered), others=self.others)
        if choice.wants_more:
            return again.with_(others=self.others + 1)

        listed = [entry.split() for entry in asked.named]
        if any(number > len(listed) for number in choice.numbers):
            raise InputError(tr("The list has no such number, so I have deleted nothing."))
        items = {item.fingerprint: item for item in deletion.find(turn, first.target)}
        options = [
            choices.Option(
                " ".join(items[mark].line for mark in marks if mark in items),
                offered=marks[0] in offered,
                guarded=marks[0] in items and items[marks[0]].role is Role.CONSTRAINT,
            )
            for marks in listed
        ]
        places = choice.among(options)
        if places is None:
            return again if choice.agrees_in_part else None
        chosen = [mark for place in places for mark in listed[place]]
        if not (chosen and choice.is_final and _is_current(turn, asked)):
            return (
                again.with_(chosen=chosen)
                if chosen or not offered
                else waiting.Cancel(message=f"#{asked.id}")
            )
        return first if set(chosen) == offered else ForgetShown(target=first.target, chosen=chosen)


def _is_current(turn: Turn, asked: Message) -> bool:
    """Return whether a "yes" is for this question: it is recent, and we have asked no other since."""
    last = waiting.latest_sent(turn)
    return asked.at > turn.at - DAY and last is not None and (last is asked or "?" not in last.text)


def _fingerprints(entries: Sequence[Entry]) -> list[str]:
    return [fingerprint for entry in entries for fingerprint in entry.fingerprints]


def _question(turn: Turn, going: list[Entry], others: list[Entry], later: int, unseen: int) -> str:
    paragraphs = []
    if going:
        notes = [tr("My own messages, notes and copies that mention it go too.")]
        notes += [tr("Your adapter is then trained afresh.")] if turn.all(Adapter) else []
        notes += [tr("After these, I will ask about {n} more.", n=later)] if later else []
        paragraphs += [[tr("Shall I forget this for good?"), *_numbered(going, 1)], [" ".join(notes)]]
    if others:
        heading = tr("These stay, unless you choose them:")
        if not going:
            heading = tr("I have deleted nothing. These mention it. Which shall I forget for good?")
        paragraphs.append([heading, *_numbered(others, len(going) + 1)])
    if not going:
        hints = [tr("Give their numbers, or say no.")]
    elif len(going) + len(others) > 1:
        hints = [tr("Say yes or no, or choose, as in “only 1” or “all but 2”.")]
    else:
        hints = [tr("Say yes or no.")]
    if unseen:
        hints += [_staying(unseen), tr("Say “more” to see the rest.")]
    return "\n\n".join("\n".join(lines) for lines in [*paragraphs, [" ".join(hints)]])


def _numbered(entries: list[Entry], start: int) -> list[str]:
    return [
        f"{number}. " + "\n    ".join(clip(line, LONGEST) for line in entry.lines)
        for number, entry in enumerate(entries, start)
    ]


def _staying(count: int) -> str:
    return tr_count("{n} other item that mentions it stays.", "{n} other items that mention it stay.", count)
