"""The `tact` command. Each subcommand imports what it needs when it runs, so that --help is instant."""

import io
import logging
import os
import sys

import typer

from bot.cli import demo, evolve, learning, pretrain, push, serve, setup, simulate, upkeep
from core.errors import TactError, first_line

app = typer.Typer(
    help="A personal assistant that speaks first, and learns from your ratings when not to.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve.run)
app.command()(demo.demo)
app.command()(setup.setup)
app.command()(setup.doctor)
app.command()(upkeep.health)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.command()(serve.pipe)
app.command()(push.push)
app.command()(learning.train)
app.add_typer(learning.adapters, name="adapters")
app.command()(learning.pairs)
app.command()(simulate.simulate)
app.command()(pretrain.pretrain)
app.command()(pretrain.prior)
app.command()(evolve.evolve)


def main() -> None:
    code = 1
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show a 💡.
    try:
        app()
    except SystemExit as stop:
        code = int(stop.code or 0)
    except TactError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{first_line(error)}. Check the path, its permissions and the free disk.", file=sys.stderr)
    except Exception:
        logging.exception("Tact failed.")  # The log redacts secrets, which a plain traceback would show.
    sys.stdout.flush()
    sys.stderr.flush()
    # All that matters is on disk, and a thread inside the model would hold up an ordinary exit.
    os._exit(code)
