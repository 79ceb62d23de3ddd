"""Carrying out one tool call: at once, or by holding it for the user's tap."""

import json
import logging
from dataclasses import dataclass

from core import credentials
from core.actions import Ack, Action, Ask, Done, Effect, Offer, Outcome, Show, runner
from core.actions.answers import Choose, Tell
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.actions.undo import UndoStep
from core.conversation.registry import FINISHERS
from core.conversation.run import ERROR, Mind, OvertakenError, Run
from core.conversation.services import Services
from core.conversation.tools import Tool
from core.errors import InputError, StorageError, TactError
from core.events import Text
from core.models.calling import Call
from core.store import Turn

log = logging.getLogger(__name__)

DONE = "Done, and shown to the user: "
HELD = "Not done yet. The user is shown it, and asked for a tap. After that, they would be told:"
ASKED = "Not done yet. The user is asked: "


@dataclass(frozen=True)
class Calls:
    """The calls of one run."""

    services: Services
    event: Text
    run: Run
    mind: Mind

    def make(self, call: Call) -> None:
        """Make a call, and add its result to the transcript. An error is a result too."""
        try:
            if slow := self._begin(call):
                self._fetch(slow, call)
        except (StorageError, OvertakenError):
            raise
        except TactError as error:
            self._fail(call, str(error))
        except Exception:  # To make the call again would only fail again, and lose the rest of the message.
            log.exception("A tool failed.")
            self._fail(call, "The tool failed on these arguments, and changed nothing.")

    def _fetch(self, action: SlowAction, call: Call) -> None:
        outcome = action.fetch(self.event, self.services)
        assert not isinstance(outcome, Action), "A look-up stores nothing."
        with self.run.turn(self.services.store, self.event):
            self._note(call, self._result(outcome, Effect.READ))

    def _fail(self, call: Call, cause: str) -> None:
        with self.run.turn(self.services.store, self.event):
            self._note(call, ERROR + cause)

    def _begin(self, call: Call) -> SlowAction | None:
        """Make the call in one turn, unless it is a look-up that has to be fetched outside any."""
        tool = next((tool for tool in self.mind.tools if tool.schema.name == call.name), None)
        if tool is None:
            raise InputError(f"There is no tool {call.name}.")
        if tool.effect != Effect.READ and self._was_made(call):
            raise InputError("You have made this very call already, so it was not made again.")
        with self.run.turn(self.services.store, self.event) as turn:
            scene = Scene(turn, self.event.text, "", 1, turn.user.language, by_model=True)
            match tool.actions(call.arguments, scene):
                case actions if all(isinstance(action, Tell | Choose) for action in actions):
                    self._note(call, self._perform(turn, actions, Effect.READ))
                case actions if self._needs_tap(tool, actions):
                    self._note(call, self._hold(turn, actions, call))
                case [SlowAction() as slow] if tool.effect == Effect.READ:
                    return slow
                case actions:
                    self._note(call, self._perform(turn, actions, tool.effect))
        return None

    def _was_made(self, call: Call) -> bool:
        return any(
            (made.name, made.arguments) == (call.name, call.arguments) and result.startswith((DONE, HELD))
            for made, result in self.run.results
        )

    def _needs_tap(self, tool: Tool, actions: list[Action]) -> bool:
        """Only the owner's own words are orders, and a look-up elsewhere can carry their data off."""
        if tool.effect == Effect.READ:
            return self.run.step_is_suspect and any(action.is_outbound for action in actions)
        return tool.effect == Effect.CONFIRM or self.run.step_is_suspect or not self.mind.is_trusted

    def _perform(self, turn: Turn, actions: list[Action], effect: Effect) -> str:
        run, performed = self.run, runner.perform(turn, actions, FINISHERS)
        self._refuse_questions(performed.outcomes)
        step = runner.keep(turn, performed, turn.db.get(UndoStep, run.undo) if run.undo else None)
        run.undo = step.id if step else None
        results = [self._result(outcome, effect) for outcome in performed.outcomes]
        run.confirmations += performed.closed_too
        run.named += performed.named
        ids = [f"({', '.join(performed.named)})"] if performed.named else []
        return "\n".join(filter(None, [*results, *performed.closed_too, *ids])) or "The user gets it shortly."

    def _hold(self, turn: Turn, actions: list[Action], call: Call) -> str:
        """Keep the actions for a tap, with a preview. Those that only ask need no second question."""
        if self.event.routine:
            raise InputError(
                "Not done. After outside text that takes the user's tap, and a routine has none."
            )
        run, previews = self.run, [action.preview(turn) for action in actions]
        if not all(previews):
            with runner.rolled_back(turn):
                runner.perform(turn, run.held, FINISHERS)
                outcomes = runner.perform(turn, actions, FINISHERS).outcomes
            self._refuse_questions(outcomes)
            if outcomes and all(isinstance(outcome, Offer) for outcome in outcomes):
                return "\n".join(self._result(outcome, Effect.READ) for outcome in outcomes)
            if outcomes and all(isinstance(outcome, Ask) for outcome in outcomes):
                return self._perform(turn, actions, Effect.UNDOABLE)
            told = [outcome for outcome in outcomes if isinstance(outcome, Done | Show)]
            previews = [outcome.text for outcome in told]
            run.outside |= any(outcome.outside for outcome in told)
        run.held += actions
        run.previews += previews or [f"{call.name} {call.arguments}"]
        return "\n".join([HELD, *previews])

    def _refuse_questions(self, outcomes: list[Outcome]) -> None:
        """A capable model can often supply what is missing, and else asks in its own words."""
        for outcome in outcomes:
            if isinstance(outcome, Ask) and (self.mind.is_trusted or self.run.step_is_suspect):
                raise InputError(f"Not done, since something is missing or unclear: {outcome.text}")

    def _result(self, outcome: Outcome, effect: Effect) -> str:
        """Keep what the user is to get of an outcome, and return what the model is told."""
        run = self.run
        run.outside |= isinstance(outcome, Done | Show | Offer) and outcome.outside
        match outcome:
            case Done():
                run.confirmations.append(outcome.text)
                run.buttons += outcome.buttons
                return DONE + outcome.text
            case Offer():
                run.offers.append(outcome)
                return ASKED + outcome.text
            case Ask():
                run.questions.append(outcome)
                return ASKED + outcome.text
            case Ack():
                return outcome.notice
        run.named += [ref for ref in outcome.named if ref.startswith(("mail#", "document#"))]
        if effect != Effect.READ or outcome.chart or outcome.export or not self.mind.is_trusted:
            run.shown.append(outcome)
            return f"Shown to the user: {outcome.text}"
        return outcome.text if outcome.data is None else json.dumps(outcome.data, ensure_ascii=False)

    def _note(self, call: Call, result: str) -> None:
        content = credentials.redact(result)
        self.run.transcript.append({"role": "tool", "tool_call_id": call.id, "content": content})
