"""`tact push`."""

import logging
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Option

from bot.cli.context import begin
from core.errors import SourceError, TactError

log = logging.getLogger(__name__)

TIMEOUT = 10  # Seconds


def push(
    url: Annotated[str, Argument(help="The bot's webhook, ending in /status.")],
    activitywatch: Annotated[str, Option(help="Where it runs.")] = "http://127.0.0.1:5600",
    titles: Annotated[bool, Option("--titles", help="Send window titles too.")] = False,
    once: Annotated[bool, Option("--once", help="Report once, and fail if that fails.")] = False,
) -> None:
    """Report this computer's ActivityWatch to a bot that runs elsewhere."""
    token = begin().push_token
    if token is None:
        raise TactError("TACT_PUSH_TOKEN is not set. Send /source webhook to the bot for a token.")

    import httpx

    from bot.connectors.activitywatch import FRESH, ActivityWatch
    from bot.connectors.base import report
    from bot.connectors.fetching import Fetcher
    from core.deadline import Deadline
    from core.features.sources.setups import address

    setup = f"{activitywatch} titles" if titles else activitywatch
    source = ActivityWatch(setup, Fetcher(trusted=True))
    webhook = address(url)

    async def post(body: object) -> int:
        async with httpx.AsyncClient(auth=("", token.get_secret_value())) as client:
            return (await client.post(webhook, json=body)).status_code

    def send() -> str:
        try:
            status = "".join(one.text for one in report(source, datetime.now(UTC)).readings)
            body = {"status": status, "minutes": FRESH.seconds / 60, "busy": False, "device": "laptop"}
            code = Deadline(TIMEOUT).wait(post(body))
        except SourceError as error:
            raise TactError(f"ActivityWatch: {error}") from None
        except (httpx.HTTPError, TimeoutError):
            raise TactError("The bot cannot be reached. Check the URL, and its TACT_WEBHOOK_HOST.") from None
        if code != 200:
            raise TactError(f"The bot answers with error {code}. Check the URL and TACT_PUSH_TOKEN.")
        return status

    log.info("Reported: %s", send() or "nothing is known")
    with suppress(KeyboardInterrupt):
        while not once:
            time.sleep(source.every.seconds)
            try:
                send()
            except TactError as error:
                log.warning("%s", error)
