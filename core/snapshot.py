"""The user as they are now, read in one turn so that the model can be called outside any."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.features.beliefs import beliefs
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.tables import Belief
from core.language import words
from core.language.i18n import LANGUAGES
from core.profile import Profile
from core.status import situation
from core.store import Turn
from core.store.adapters import Adapters

SENTENCES = 2  # On one topic, in a prompt.
ENGLISH_ONLY = "SmolLM2"  # Asked for another language, these models write nonsense.


@dataclass(frozen=True)
class Snapshot:
    local: datetime
    profile: Profile
    language: str  # Its code.
    situation: str  # Empty when unknown.
    adapter_version: int | None
    adapter: Path | None
    adapter_voice: str  # The one that it was taught, if any.
    adapter_holds: bool  # Whether it writes in that voice unprompted.
    beliefs: list[Belief]
    exclusions: Exclusions
    forgotten: int

    @classmethod
    def of(cls, turn: Turn, adapters: Adapters, model: str, *, for_nudge: bool = False) -> "Snapshot":
        adapter, held = adapters.serving(turn, model), beliefs.held(turn)
        profile, language = turn.profile, turn.user.nudge_language if for_nudge else turn.user.language
        if not profile.language and language != "en" and ENGLISH_ONLY not in model:
            profile = profile.model_copy(update={"language": LANGUAGES[language][0]})
        in_doubt = {one.subject for one in held if one.confidence < beliefs.DOUBTFUL}
        return cls(
            local=turn.local,
            profile=profile.model_copy(
                update={"interests": tuple(one for one in profile.interests if one not in in_doubt)}
            ),
            language=language,
            situation=situation.doing(turn),
            adapter_version=adapter.version if adapter else None,
            adapter=adapters.folder(adapter) if adapter else None,
            adapter_voice=adapter.check.get("voice", "") if adapter else "",
            adapter_holds=bool(adapter and adapter.check.get("holds")),
            beliefs=held,
            exclusions=Exclusions.of(turn),
            forgotten=turn.user.forgotten,
        )

    @property
    def facts(self) -> dict[str, object]:
        """What every prompt is given."""
        return {
            "now": self.local,
            "profile": self.profile,
            "situation": self.situation,
            "constraints": self.exclusions.constraints,
            "rules": [belief.text for belief in reversed(self.beliefs) if belief.kind == beliefs.RULE],
            "said_of": self.said_of,
        }

    def said_of(self, topic: str) -> list[str]:
        """Return the user's latest sentences on a topic."""
        told = (belief for belief in self.beliefs if belief.kind in (beliefs.TASTE, beliefs.NOTE))
        sentences = (belief.text for belief in told if not belief.about and words.touches(belief.text, topic))
        return list(dict.fromkeys(sentences))[:SENTENCES]

    @property
    def likes(self) -> list[str]:
        """Those that came up in chat and can be acted on, newest first."""
        tastes = (one for one in self.beliefs if one.kind == beliefs.TASTE and one.liked)
        sure = (one.subject for one in tastes if beliefs.trusted(one, self.local))
        return [one for one in sure if one not in self.profile.interests]
