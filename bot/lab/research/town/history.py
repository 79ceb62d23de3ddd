"""Generated days, kept in a study's folder so that presets compare on the same ones."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from bot.lab.research.town import interview
from bot.lab.research.town.mind import Minds, Record
from bot.lab.research.town.town import MOST_AGENTS, Town
from bot.lab.simulation.days import START, Action, Move
from bot.lab.simulation.persona import Persona
from core.errors import TactError
from core.models import Embedder, LanguageModel
from core.profile import DAY


class Biography(BaseModel):
    actions: list[Action]
    records: list[Record]


class TownHistory(BaseModel):
    lives: dict[str, Biography]
    society: dict[str, float] = {}
    interview: dict[str, dict[str, list[bool]]] = {}


class TownConfig(BaseModel):
    """Everything that shapes a town's days, except the model."""

    personas: Sequence[Persona]
    household: int
    days: int
    move: Move
    seed: int
    interviewed: bool

    def history(self, model: LanguageModel, embedder: Embedder, folder: Path) -> TownHistory:
        if len(self.personas) > MOST_AGENTS:
            raise TactError(f"A town has {MOST_AGENTS} agents at most. Name them with --persona.")
        folder.mkdir(parents=True, exist_ok=True)
        key = model.name + self.model_dump_json()
        file = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
        try:
            return TownHistory.model_validate_json(file.read_bytes())
        except (FileNotFoundError, ValidationError):  # Not lived yet, or cut short while it was saved.
            made = self._lived(model, embedder)
        file.write_text(made.model_dump_json(), encoding="utf-8")
        return made

    def _lived(self, model: LanguageModel, embedder: Embedder) -> TownHistory:
        total = len(self.personas) * self.days
        end = START + self.days * DAY
        with (
            Minds.open(model, embedder) as minds,
            tqdm(total=total, desc="Living", unit="day", smoothing=0, delay=0) as bar,
        ):
            agents = [minds.of(persona, self.seed) for persona in self.personas]
            town = Town(agents, self.household, self.seed)
            town.live(self.days, self.move, bar.update)
            lives = {}
            for agent in agents:
                actions = [step.action for step in town.steps[agent.persona.name]]
                lives[agent.persona.name] = Biography(actions=actions, records=agent.records())
            bar.set_postfix_str("asking the agents")
            return TownHistory(
                lives=lives,
                society=interview.society(town, end) if len(town.agents) > 1 else {},
                interview=interview.interview(town.agents, end) if self.interviewed else {},
            )
