"""`tact train`, `tact adapters` and `tact pairs`. All of them work while the bot runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import UserOption, adapter_model, begin, user_turn
from core.errors import TactError

adapters = typer.Typer(
    help="List your adapters, go back to an earlier one, or export one.", rich_markup_mode=None
)


def train(user: UserOption = None) -> None:
    """Train your adapter now, however few new pairs there are."""
    settings = begin()
    if not settings.trainable:
        raise TactError(
            "A remote model cannot be trained here. Set TACT_TRAIN_MODEL to its Hugging Face id to train a "
            "copy, or export the pairs with `tact pairs`."
        )

    from bot.service import trainer

    with user_turn(settings, user) as (turn, _):
        user_id = turn.user.id
        now = turn.at
    print(trainer.train(settings, user_id, now, progress_bar=True))


def pairs(
    user: UserOption = None,
    unpaired: Annotated[
        bool, typer.Option("--unpaired", help="The ratings without a partner, for KTO.")
    ] = False,
) -> None:
    """Print your preference pairs as JSON lines, in TRL's format."""
    settings = begin()

    from core.learning.pairs import exported

    with user_turn(settings, user) as (turn, _):
        found = exported(turn, whole=not unpaired)
    for example in found:
        print(json.dumps(example))
    noun = "rating" if unpaired else "pair"
    typer.echo(f"{len(found)} {noun}{'' if len(found) == 1 else 's'}.", err=True)


@adapters.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_adapters()


@adapters.command("list")
def list_adapters(user: UserOption = None) -> None:
    """Show each adapter, and how the last night went."""
    settings = begin()

    from core.learning.night import runs
    from core.store.adapters import left_behind

    model = adapter_model(settings)
    with user_turn(settings, user) as (turn, home):
        lines = []
        for adapter in home.adapters.all(turn):
            created = adapter.created_at.astimezone(turn.profile.zone)
            line = (
                f"{adapter.version:>3}  {created:%Y-%m-%d %H:%M}  pairs: {adapter.pairs:<3}  {adapter.model}"
            )
            if adapter.model != model:
                line += "  (for another model)"
            elif adapter.serving:
                line += "  (serving)"
            lines.append(line)
        if old := left_behind(turn, model):
            lines.append(
                f"{model} serves without an adapter until your pairs have trained one, at night or by "
                f"`tact train`. TACT_MODEL={old.model} brings back adapter {old.version}."
            )
        if not lines:
            lines.append("No adapters yet. They come from nightly training, or from `tact train`.")
        if nights := runs(turn):
            night = nights[-1]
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
    settings = begin()
    model = adapter_model(settings)
    with user_turn(settings, user) as (turn, home):
        adapter = home.adapters.roll_back(turn, model, version)
    print(f"Adapter {adapter.version} now serves." if adapter else "The plain model now serves.")


@adapters.command()
def export(
    file: Annotated[Path, typer.Argument(help="Such as adapter.gguf.")], user: UserOption = None
) -> None:
    """Write the adapter that is in use as a GGUF file, for llama.cpp."""
    settings = begin()
    model = adapter_model(settings)
    with user_turn(settings, user) as (turn, home):
        adapter = home.adapters.serving(turn, model)
    if adapter is None:
        raise TactError(f"There is no adapter for {model}. `tact train` makes one.")

    from core.learning.export import to_gguf
    from core.models import hub

    to_gguf(home.adapters.folder(adapter), hub.fetch(model), file)
    print(f"Wrote adapter {adapter.version}. Start llama-server on a GGUF of {model} with --lora {file}.")
