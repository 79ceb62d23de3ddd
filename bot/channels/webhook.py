"""The HTTP endpoint to which phones and laptops report."""

import asyncio
import json
import logging
import secrets
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal

from aiohttp import BasicAuth, web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.connectors import owntracks
from bot.service.runtime import Runtime
from core.features.sources.actions import SourceReport
from core.features.sources.setups import LAPTOP, WEBHOOK
from core.status import situation
from core.status.busy import is_busy
from core.status.readings import Priority, Reading, quoted
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

MAX_BODY = 16_384  # Bytes
PER_MINUTE = 30


class Post(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    status: str = Field(max_length=situation.MAX_STATUS)
    minutes: float = Field(default=60, gt=0, le=24 * 60)
    busy: bool | None = None
    device: Literal["phone", "laptop"] = "phone"

    def reading(self, now: datetime) -> Reading:
        priority = Priority.DEVICE if self.device == "laptop" else Priority.REPORTED
        busy = is_busy(self.status) if self.busy is None else self.busy
        return Reading(
            self.status and quoted(self.status), now, now + timedelta(minutes=self.minutes), priority, busy
        )


class Webhook:
    def __init__(self, runtime: Runtime, clock: Clock) -> None:
        self._runtime, self._clock = runtime, clock
        self._posts: dict[int, deque[datetime]] = defaultdict(lambda: deque(maxlen=PER_MINUTE))

    @contextmanager
    def serving(self) -> Iterator[str | None]:
        """In a thread. Gives its URL, or None if the port is not to be had."""
        host, port = self._runtime.settings.webhook_host, self._runtime.settings.webhook_port
        app = web.Application(client_max_size=MAX_BODY)
        app.router.add_post("/status", self._handle)
        loop, runner = (
            asyncio.new_event_loop(),
            web.AppRunner(app, access_log=None, shutdown_timeout=1, logger=_SILENT),
        )
        thread, url = threading.Thread(target=loop.run_forever, name="webhook", daemon=True), None
        loop.run_until_complete(runner.setup())
        try:
            loop.run_until_complete(web.TCPSite(runner, host, port).start())
            url = f"http://{host}:{runner.addresses[0][1]}/status"
        except OSError:
            log.warning(
                "No webhook: cannot listen on %s:%s. Set TACT_WEBHOOK_HOST or TACT_WEBHOOK_PORT.", host, port
            )
        thread.start()
        try:
            yield url
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    async def _handle(self, request: web.Request) -> web.Response:
        user, now = self._user(request.headers.get("Authorization", "")), self._clock.now()
        if user is None:
            return _refusal(401, "Send the token from /source webhook, as Authorization: Bearer TOKEN.")
        posts = self._posts[user]
        if len(posts) == PER_MINUTE and timedelta() <= now - posts[0] < timedelta(minutes=1):
            return _refusal(429, f"The limit is {PER_MINUTE} posts a minute. Wait, and send fewer.")
        posts.append(now)
        try:
            body = await asyncio.wait_for(request.read(), 10)
            if body.strip():  # OwnTracks sends empty ones.
                self._take(user, json.loads(body), now)
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, f"The limit is {MAX_BODY} bytes. Send less.")
        except ValidationError as error:
            problem = error.errors()[0]
            return _refusal(400, f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}.")
        except (ValueError, RecursionError, TimeoutError):
            return _refusal(400, 'Send JSON, such as {"status": "driving", "minutes": 30}.')
        return web.json_response([])  # OwnTracks wants a list.

    def _take(self, user: int, body: object, now: datetime) -> None:
        if isinstance(body, dict) and "_type" in body:
            source, reading = WEBHOOK, owntracks.reading(body, now)
        else:
            post = Post.model_validate(body)
            source = LAPTOP if post.device == "laptop" else WEBHOOK
            reading = post.reading(now)
        if reading:
            event_id = f"{source}/{user}/{now.isoformat()}"
            report = SourceReport(
                user=user, id=event_id, at=now, source=source, reading=reading, may_be_late=True
            )
            self._runtime.assistant.handle(report)

    def _user(self, authorization: str) -> int | None:
        """The token comes as a bearer token, or as the password of Basic authentication."""
        try:
            offered = BasicAuth.decode(authorization).password
        except ValueError:
            offered = authorization.partition(" ")[2].strip()
        for user in self._runtime.users().values():
            token = user.sources.get(WEBHOOK)
            if token and secrets.compare_digest(token.encode(), offered.encode(errors="replace")):
                return user.id
        return None


def _refusal(status: int, text: str) -> web.Response:
    return web.json_response({"error": text}, status=status)


_SILENT = logging.Logger("webhook", logging.CRITICAL)  # aiohttp logs a malformed request, token and all.
