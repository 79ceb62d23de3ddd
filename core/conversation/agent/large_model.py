"""A capable model in the loop. It gets every tool and the whole message, and writes as much as is needed."""

from collections.abc import Callable

from core.conversation import tools
from core.conversation.agent import prompt
from core.conversation.guard import Guard
from core.conversation.run import Reply, Run
from core.conversation.services import Services
from core.conversation.tools import Tool
from core.events import Text
from core.features.beliefs import allergies
from core.language import grounding
from core.language.i18n import tr
from core.models.calling import Step, ToolCaller
from core.snapshot import Snapshot

LONGEST_ANSWER = 2048  # Tokens


class LargeModel:
    is_trusted = True

    def __init__(
        self,
        services: Services,
        model: ToolCaller,
        event: Text,
        snapshot: Snapshot,
        offered: list[Tool],
        show: Callable[[str], None],
    ) -> None:
        self._model, self._event, self._snapshot, self._show = model, event, snapshot, show
        context = model.context_length()
        self._max_tokens = min(LONGEST_ANSWER, context // 5)
        self._seed = services.config.seed + int(event.at.timestamp())
        self.tools = tools.fitting(offered, event.text, services.recall.closeness, context // 3)
        self._room = context - self._max_tokens - sum(tool.tokens for tool in self.tools)
        self._prompt = prompt.gather(services, event, snapshot)

    def next(self, run: Run) -> Step | Reply:
        fitted = self._prompt.fitted(run.transcript, self._room)
        run.outside |= fitted.outside
        exclusions = self._snapshot.exclusions.apart_from(self._event.text)
        guard = Guard(exclusions, " ".join(message.get("content") or "" for message in fitted.chat))

        def listen(so_far: str) -> bool:
            if not (checked := guard.check_unfinished(so_far)).is_opener:
                self._show(checked.text)
            return True

        step = self._model.act(
            fitted.chat,
            [tool.schema for tool in self.tools],
            listen,
            max_tokens=self._max_tokens,
            seed=self._seed,
            adapter=self._snapshot.adapter,
        )
        if step.calls:
            return step
        checked = guard.check(step.text)
        lines = [allergies.with_caution(exclusions, checked.text)]
        if "claim" in checked.faults and not run.has_news:
            lines.append(tr(grounding.NOTHING_DONE))
        if fitted.is_clipped:
            lines.append(tr("That was more than this model can read at once, so it saw only a part."))
        if step.cut_off:
            lines.append(tr("I reached my limit on length here. Say “go on” for the rest."))
        return Reply("\n\n".join(filter(None, lines)))
