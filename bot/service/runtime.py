"""What every channel runs on: input is stored at once, and the model works through it behind."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.service import charts, codes
from bot.service.health import Health
from bot.service.home import Home
from bot.service.settings import Settings
from bot.service.snapshots import Snapshots
from bot.service.watcher import Watcher
from bot.service.work_queue import WorkQueue
from core.actions import Ack
from core.assistant import Assistant
from core.conversation import commands
from core.errors import ModelError, StorageError
from core.events import Due, GaveUp, Input, Night, SetAside, Slow, Sweep, Text, Tick, Voice
from core.language.i18n import speaking
from core.models import Offloadable, Warmable, screen, tagger
from core.nudging import ratings
from core.store import backlog
from core.store.outbox import Outbox
from core.store.tables import Keyboard, Message, User
from core.userdata import copies, whole
from scheduler.clocks import Clock
from scheduler.jobs import DUE, Job, job_table

log = logging.getLogger(__name__)

ATTEMPTS = 3  # An event that keeps killing the process, say by using up its memory, is given up on.
RETRY_SECONDS = 5


class Runtime:
    def __init__(self, assistant: Assistant, settings: Settings) -> None:
        self.assistant = assistant
        self.settings = settings
        self.store = assistant.store
        self.watcher = Watcher(assistant, settings)
        self.outbox = Outbox(self.store)
        self.outbox.recover()
        self.drafts = assistant.agent.drafts
        self.drafts.on_change = self._deliver
        self._channels: list[tuple[Callable[[User], bool], Callable[[], None]]] = []
        self._queue, self._recordings = WorkQueue(), WorkQueue()
        self._workers: list[threading.Event] = []  # Each is set when its thread may have work.
        self._jobs = job_table(settings.tick_seconds)
        self._tick = next(job for job in self._jobs if job.event_type is Tick)
        self.home, self.health = Home.of(settings), Health(settings.home)
        self.health.reset()
        self._snapshots = Snapshots(self.home.backups)
        # It is unset while the encoder downloads and loads. Ticks and feeds need that, and so wait.
        self.ready = threading.Event()
        self.ready.set()

    def load_models(self) -> Future[None]:
        """In a thread, so that taps and commands are answered meanwhile."""

        def load() -> None:
            tagger.tag("Hello")
            screen.read("Hello")
            self.assistant.agent.services.recall.embed("Hello")
            self.ready.set()
            self.assistant.agent.services.model.count_tokens([{"role": "user", "content": "Hello"}])

        self.ready.clear()
        return ThreadPoolExecutor(1, "loading").submit(load)

    def can_read(self, event: Input) -> bool:
        """Whether `receive` would answer without waiting for the reader to load."""
        return self.ready.is_set() or not commands.sentence_in(event)

    def start(self, clock: Clock, serves: Callable[[User], bool], deliver: Callable[[], None]) -> None:
        """Run the jobs for the accounts that a channel `serves`. `deliver` is called when messages wait."""
        self._clock = clock
        self._channels.append((serves, deliver))
        if len(self._channels) == 1:
            self.health.expect("ticks", 2 * self.settings.tick_seconds + 60)
            clock.start(self._jobs, self._run_job)
        self._look(clock.now())
        self._wake_workers()

    def users(self) -> dict[int, User]:
        return {account.person: self.store.user(account.person) for account in self._accounts()}

    def addresses(self, channel: str) -> dict[int, str]:
        """Of the users whose messages go through this channel: the one that they last used, if it runs."""
        accounts = sorted(self._accounts(), key=lambda one: one.channel == self.store.user(one.person).via)
        chosen = {account.person: account for account in accounts}
        return {user: account.address for user, account in chosen.items() if account.channel == channel}

    def keyboard(self, message: Message) -> Keyboard:
        with speaking(lambda: self.store.user(message.user_id).language):
            return ratings.keyboard(message)

    def export(self, user: int) -> bytes:
        return whole.export(self.store, user, self._clock.now())

    def in_text(self, message: Message) -> str:
        """For a channel that shows only text. A picture or an export is saved, and the text says where."""
        if not message.export:
            return charts.with_file(message.text, message.chart, self.home.path)
        file = self.home.export(message.user_id)
        file.write_bytes(self.export(message.user_id))
        return f"{message.text}\n📄 {file}"

    def receive(self, event: Input) -> Ack | None:
        """From an account. Never waits for the model. When it returns, the input is safely stored."""
        account = self.store.user(event.user)
        self._look(self._clock.now(), account.person)
        added = {"user": account.person, "channel": account.channel, "secret": codes.new_token()}
        answers = self.assistant.handle(event.model_copy(update=added))
        self._deliver()
        self._wake_workers()
        return next((one for one in answers if isinstance(one, Ack)), None)

    def set_aside(self, event: SetAside) -> None:
        self.assistant.handle(event)
        self._deliver()

    def catch_up(self, now: datetime) -> None:
        """Read the sources and send the reminders that are due, without waiting for their job."""
        self._run_job(DUE, now)

    def waiting(self) -> list[Slow]:
        with self.store.session() as db:
            events = list(backlog.waiting(db))
        users = {account.person for account in self._accounts()} if events else set()
        return [event for event in events if event.user in users or isinstance(event, Sweep)]

    def work_off(self) -> None:
        """Answer all that waits in the backlog, and write the nudges that wait for the model."""
        self._transcribe()
        self._work_through(self._queue, self._all_but_recordings)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work off the backlog in threads while this lasts.

        A server takes several calls at once. What needs no language model has threads of its own, since a
        recording can tell of an emergency.
        """
        stopped = threading.Event()

        def work(job: Callable[[], None], due: threading.Event) -> None:
            while self.ready.wait() and due.wait() and not stopped.is_set():
                due.clear()
                try:
                    job()
                except Exception:
                    log.exception("Could not work off the backlog. Trying again shortly.")
                    stopped.wait(RETRY_SECONDS)
                    due.set()

        def with_model() -> None:
            self._work_through(self._queue, self._all_but_recordings)
            self._warm()

        def without_model() -> None:
            self._work_through(self._queue, self._all_but_recordings, has_model=False)

        calls = self.settings.model_calls if self.settings.openai_base_url else 1
        workers = [
            (job, threading.Event()) for job in (self._transcribe, without_model, *[with_model] * calls)
        ]
        self._workers = [due for _, due in workers]
        for worker in workers:
            threading.Thread(target=work, args=worker, name="backlog", daemon=True).start()
        self._wake_workers()
        try:
            yield
        finally:
            stopped.set()
            self._wake_workers()
            self._workers = []

    def _wake_workers(self) -> None:
        for due in self._workers:
            due.set()

    def _transcribe(self) -> None:
        self._work_through(
            self._recordings, lambda: [event for event in self.waiting() if isinstance(event, Voice)]
        )

    def _all_but_recordings(self) -> list[Slow]:
        return [event for event in self.waiting() if not isinstance(event, Voice)]

    def _work_through(
        self, queue: WorkQueue, waiting: Callable[[], list[Slow]], *, has_model: bool = True
    ) -> None:
        while work := queue.take(waiting, has_model=has_model):
            user, event = work
            try:
                if event is None:
                    self._handle(self._tick, user, self._clock.now())  # The gate is asked again, as of now.
                elif backlog.count_attempt(self.store, event) > ATTEMPTS:
                    self._give_up(event)
                else:
                    self._try_to_answer(event)
            finally:
                queue.release(user)
            self._deliver()
            if event:
                self._wake_workers()  # What follows from it may be another worker's.

    def _warm(self) -> None:
        """While nothing waits, the model reads ahead for the user who is likeliest to write next."""
        if not isinstance(self.assistant.agent.services.model, Warmable):
            return
        users = self.users().values()
        if users and not self.waiting():
            latest = max(users, key=lambda one: one.talked_at or one.created_at)
            with suppress(ModelError):  # The next reply reports it.
                self.assistant.agent.warm(latest.id, self._clock.now())

    def _accounts(self) -> list[User]:
        return [one for one in self.store.users() if any(serves(one) for serves, _ in self._channels)]

    def _deliver(self) -> None:
        for _, deliver in self._channels:
            deliver()

    def _look(self, now: datetime, only: int | None = None) -> list[int]:
        """Returns the users whose sources it has looked at."""
        owns: dict[int, bool] = {}
        for account in self._accounts():
            if only in (None, account.person):
                owns[account.person] = owns.get(account.person) or self.settings.is_owner(account)
        for user, owner in owns.items() if self.ready.is_set() else ():
            try:
                if self.watcher.look(self.store.user(user), owner, now):
                    self._deliver()
            except Exception:
                log.exception("Could not take in what the status sources say.")
        return list(owns)

    def _run_job(self, job: Job, at: datetime) -> None:
        if job is not DUE and not self.ready.is_set():
            return
        if job.event_type is Night and self.store.durable:
            try:
                self._snapshots.take_if_due(self.store, at.astimezone(ZoneInfo(self.settings.timezone)))
            except Exception:
                log.exception("Could not take the nightly snapshot.")
        users = self._look(at)
        # On the wall clock, one user's nudge must not hold up the others' ticks, so the workers write it.
        propose = job is self._tick and bool(self._workers) and not self._clock.waits
        sound = [
            self._handle(job, user, at if self._clock.waits else self._clock.now(), propose) for user in users
        ]
        if job is self._tick and (any(sound) or not sound) and not self._clock.waits:
            self.health.beat("ticks")
            self._wake_workers()  # The start of a prompt changes with the hours, and is read ahead again.

    def _handle(self, job: Job, user: int, at: datetime, only_propose: bool = False) -> bool:
        """False if it failed."""
        event = job.event(user, at)
        try:
            if only_propose and isinstance(event, Tick):
                if self.assistant.nudger.consider(event):
                    self._queue.propose(user)
                    self._wake_workers()
            elif self.assistant.handle(event):
                self._deliver()
            if isinstance(event, Due) and self.ready.is_set() and self.assistant.timers.start_due(event):
                self._wake_workers() if self._workers else self.work_off()
        except Exception:
            log.exception("The %s job failed, so nothing is sent.", job.event_type.__name__)
            return False
        return True

    def _try_to_answer(self, event: Slow) -> None:
        try:
            self._answer(event)
        except StorageError:  # No fault of the event's, so it is not given up on.
            backlog.count_attempt(self.store, event, -1)
            raise
        except Exception:
            log.exception("Could not answer an event.")

    def _sweep(self, event: Sweep) -> None:
        accounts = [one.id for one in self.store.users() if one.person == event.user]
        self._snapshots.delete_from(lambda copy: copies.repeat_deletion(copy, event, accounts))
        copies.drop_target(self.store, event)
        self.home.sweep(event.user)
        with self.store.turn(event.user, event.at) as turn:
            self.home.adapters.sweep(turn)
        if isinstance(model := self.assistant.agent.services.model, Offloadable):
            with suppress(ModelError):  # A server that is down has let go of everything.
                model.sweep()

    def _answer(self, event: Slow) -> None:
        if isinstance(event, Sweep):
            self._sweep(event)
        self.assistant.handle(event)
        if isinstance(event, Text) and event.routine and not event.is_trial:
            self._queue.propose(event.user)  # So that its answer does not wait for the next tick.

    def _give_up(self, event: Slow) -> None:
        text = event.text if isinstance(event, Text) and not (event.stored or event.heard) else ""
        self.assistant.handle(GaveUp(user=event.user, id=event.id, at=event.at, text=text))
