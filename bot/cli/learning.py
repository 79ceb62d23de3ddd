"""`tact train`, `tact adapters` and `tact pairs`. All of them work while the bot runs."""

import json
from typing import Annotated

import typer

from bot.cli.context import UserOption, begin, user_turn
from core.errors import TactError

adapters = typer.Typer(help="List your adapters, or go back to an earlier one.", rich_markup_mode=None)


def train(user: UserOption = None) -> None:
    """Train your adapter now, however few new pairs there are."""
    settings = begin()
    if not settings.trainable:
        raise TactError("A remote model cannot be trained here. `tact pairs` exports the pairs for training.")

    from bot.service import trainer

    with user_turn(settings, user) as (turn, _):
        user_id, now = turn.user.id, turn.at
    print(trainer.train(settings, user_id, now, progress_bar=True))


def pairs(user: UserOption = None) -> None:
    """Print your preference pairs as JSON lines, in TRL's format."""
    settings = begin()

    from core.learning.pairs import as_example, refresh

    with user_turn(settings, user) as (turn, _):
        found = refresh(turn)
    for pair in found:
        print(json.dumps(as_example(pair) | {"source": pair.source}))
    typer.echo(f"{len(found)} pair{'s' * (len(found) != 1)}.", err=True)


@adapters.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_adapters()


@adapters.command("list")
def list_adapters(user: UserOption = None) -> None:
    """Show each adapter, and how the last night went."""
    settings = begin()

    from core.learning.night import runs

    with user_turn(settings, user) as (turn, home):
        lines = [
            f"{one.version:>3}  {one.created_at.astimezone(turn.profile.zone):%Y-%m-%d %H:%M}  "
            f"pairs: {one.pairs:<3}  {one.model}{'  (serving)' * one.serving}"
            for one in home.adapters.all(turn)
        ] or ["No adapters yet. They come from nightly training, or from `tact train`."]
        for night in runs(turn)[-1:]:
            lines.append(f"Night of {night.day}: {night.outcome or 'under way, or cut short.'}")
    print(*lines, sep="\n")


@adapters.command()
def rollback(
    version: Annotated[
        int | None, typer.Argument(help="0 is the plain model. Default: the one before.")
    ] = None,
    user: UserOption = None,
) -> None:
    """Serve an earlier adapter, from the next message on."""
    with user_turn(begin(), user) as (turn, home):
        adapter = home.adapters.roll_back(turn, version)
    print(f"Adapter {adapter.version} now serves." if adapter else "The plain model now serves.")
