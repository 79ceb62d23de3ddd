"""Finding and reading persona files: ours in TOML, and ProPerSim's in JSON."""

import json
import re
import tomllib
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from bot.lab.simulation import propersim
from bot.lab.simulation.persona import Persona
from core.errors import TactError, first_line


def built_in() -> dict[str, Path]:
    folder = Path(str(files(__package__)), "personas")
    return {file.stem: file for file in sorted(folder.glob("*.toml"))}


def load(name_or_path: str) -> Persona:
    path = built_in().get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise TactError(f"No persona {name_or_path}. Give a file, or one of: {', '.join(built_in())}.")
    # ProPerSim calls every file scratch.json, in a folder for each persona.
    stem = path.absolute().parent.name if path.stem == "scratch" else path.stem
    name = re.sub(r"[^\w-]+", "-", stem)[:60]
    kind = "JSON" if path.suffix.casefold() == ".json" else "TOML"
    try:
        text = path.read_text("utf-8-sig")
        fields = propersim.convert(json.loads(text)) if kind == "JSON" else tomllib.loads(text)
        return Persona.model_validate(fields | {"name": name})
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) + ": " if problem["loc"] else ""
        cause = problem["msg"].removeprefix("Value error, ")
        raise TactError(f"{path}: {where}{cause}. docs/simulation.md has the format.") from None
    except (ValueError, RecursionError) as error:
        raise TactError(
            f"{path} is not {kind} in UTF-8 ({first_line(error)}). Correct it and save it so."
        ) from None
