"""A capable model in the loop. It gets every tool and the whole message, and writes as much as is needed."""

from collections.abc import Callable

from core import prompts
from core.conversation import tools
from core.conversation.agent import prompt
from core.conversation.guard import Checked, Fault, Guard, asks_for_draft
from core.conversation.run import Reply, Run
from core.conversation.services import Services
from core.conversation.tools import Tool
from core.events import Text
from core.features.beliefs import allergies
from core.language import grounding, words
from core.language.i18n import tr
from core.models.calling import Step, ToolCaller, TooLongError, Transcript
from core.models.output import first_sentences
from core.snapshot import Snapshot

LONGEST_ANSWER = 4096  # Tokens
BY_WORDS_UNTIL = 120  # Characters. From there on, a reply grows by sentences.
KEEP = "KEEP"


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
        self._seed = services.config.seed + int(event.at.timestamp())
        self._prompt = prompt.gather(services, event, snapshot)
        self._drafting = asks_for_draft(event.text, services.recall.closeness)
        self._services, self._offered = services, offered
        self._fit_context()

    def next(self, run: Run) -> Step | Reply:
        """Ask the model, with a shorter prompt if a refusal shows that its context is shorter."""
        while True:
            try:
                return self._answer(run)
            except TooLongError:
                earlier = self._room
                self._fit_context()
                if self._room == earlier:
                    raise

    def _fit_context(self) -> None:
        context, cap = self._model.context_length(), self._services.config.agent_prompt_tokens
        self._max_tokens = min(LONGEST_ANSWER, context // 6)
        budget = min(context - self._max_tokens, cap or context)
        # After a bare "yes", the tools that fit are those of what was said last.
        matter = " ".join([self._event.text, *(line.text for line in self._prompt.recent[:1])])
        self.tools = tools.fitting(self._offered, matter, self._services.recall.closeness, budget // 2)
        self._room = budget - sum(tool.tokens for tool in self.tools)

    def _answer(self, run: Run) -> Step | Reply:
        """If the checks would spoil the model's answer, it is told why and answers once more."""
        fitted = self._prompt.fitted(run.transcript, self._room)
        run.outside |= fitted.outside
        guard = self._guard(fitted.chat)
        step = self._act(fitted.chat, guard)
        if step.calls:
            return step
        checked = guard.check(tools.without_ids(step.text))
        if not all(_is_confirmed(fault, sentence, run) for fault, sentence in checked.dropped):
            again, may_keep = self._object(fitted.chat, step, checked, guard)
            if again.calls:
                return again
            if again.text.strip(" .") == KEEP:
                checked = Checked(tools.without_ids(step.text), []) if may_keep else checked
            elif again.text:
                step, checked = again, guard.check(tools.without_ids(again.text))
        caution = step.text and allergies.caution(guard.exclusions, checked.text or step.text)
        lines = [checked.text, _correction(checked, run), caution]
        if fitted.is_clipped:
            lines.append(tr("That was more than this model can read at once, so it saw only a part."))
        if step.cut_off:
            lines.append(tr("I reached my limit on length here. Say “go on” for the rest."))
        return Reply("\n\n".join(filter(None, lines)))

    def _object(self, chat: Transcript, step: Step, checked: Checked, guard: Guard) -> tuple[Step, bool]:
        """Tell the model what was dropped. Return its answer, and whether it may overrule the checks."""
        is_on_allergy = allergies.at_stake(guard.exclusions, step.text, surely=True)
        may_keep = not (is_on_allergy and {"excluded", "promise"} & set(checked.faults))
        objection = prompts.text("objection", {"faults": checked.dropped, "keep": may_keep and KEEP})
        return self._act([*chat, step.message, {"role": "user", "content": objection}], guard), may_keep

    def _guard(self, chat: Transcript) -> Guard:
        looked_up = " ".join(message["content"] for message in chat if message["role"] == "tool")
        exclusions = self._snapshot.exclusions.apart_from(looked_up).apart_from(self._event.text)
        return Guard(
            exclusions,
            known=" ".join(message.get("content") or "" for message in chat),
            language=self._snapshot.language,
            drafting=self._drafting,
            drops_filler=False,
            looked_up=looked_up,
        )

    def _act(self, chat: Transcript, guard: Guard) -> Step:
        latest = ""

        def listen(so_far: str) -> bool:
            nonlocal latest
            text = so_far if len(so_far) < BY_WORDS_UNTIL else first_sentences(so_far, len(so_far))
            if text != latest and not (checked := guard.check_unfinished(text)).is_opener:
                self._show(checked.text)
            latest = text
            return True

        schemas, adapter = [tool.schema for tool in self.tools], self._snapshot.adapter
        return self._model.act(
            chat, schemas, listen, max_tokens=self._max_tokens, seed=self._seed, adapter=adapter
        )


def _is_confirmed(fault: Fault, sentence: str, run: Run) -> bool:
    """Say whether a dropped sentence only claims what the user is shown anyway."""
    shown = set(words.stems(" ".join([*run.confirmations, *run.previews])))
    said = words.distinctive(sentence)
    return fault == "claim" and run.has_news and (len(said) < 3 or not shown.isdisjoint(said))


def _correction(checked: Checked, run: Run) -> str:
    """Return what is said in place of the sentences that were dropped."""
    if "claim" in checked.faults and not run.has_news:
        return tr(grounding.NOTHING_DONE)
    if "invented" in checked.faults:
        return tr(grounding.DONT_KNOW)
    if "promise" in checked.faults:
        return tr("I can't promise that.")
    return tr("I left out a part that goes against what you told me.") if "excluded" in checked.faults else ""
