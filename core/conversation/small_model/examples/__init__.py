"""Messages with the calls that they need. They tune the default model, and a few are shown to any other.

They are model-written. A blank line ends a block, and a block's lines are of two kinds:

    shopping list: rice; limes                  what the model is shown, as `proposals.py` words it
    got the limes => tick_off("limes")          a message and its calls, or None

Arguments come in the order of the tool's schema, and "|" parts the items of a list. A line of talk starts
a new exchange if it follows a message. A "Tool" line holds for one message.
"""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.conversation import tools
from core.models import tool_text

FOLDER = Path(__file__).parent
WORKED = FOLDER / "worked.txt"
NO_CALL = "None"
TALK = ("I said:", "You said:", "You offered:", "Text:")


class Example(NamedTuple):
    context: list[str]
    message: str
    calls: list[tuple[str, str]]  # Each is a name, and its arguments in JSON.

    @property
    def answer(self) -> str:
        return "\n".join(tool_text.written(*call) for call in self.calls) or NO_CALL


def blocks(file: Path) -> list[list[Example]]:
    return [list(_examples(block)) for block in file.read_text("utf-8").split("\n\n")]


def _examples(block: str) -> Iterator[Example]:
    context: list[str] = []
    follows_message = False
    for line in block.splitlines():
        message, arrow, answer = line.partition(" => ")
        if arrow:
            calls = [node.value for node in ast.parse(answer).body if isinstance(node, ast.Expr)]
            yield Example(context, message, [_call(call) for call in calls if isinstance(call, ast.Call)])
            context = [shown for shown in context if not shown.startswith("Tool ")]
        else:
            ended = TALK if follows_message and line.startswith(TALK) else ()
            context = [*(shown for shown in context if not shown.startswith(ended)), line]
        follows_message = bool(arrow)


def _call(call: ast.Call) -> tuple[str, str]:
    name = ast.unparse(call.func)
    schemas = (tool.schema.parameters for tool in tools.own() if tool.schema.name == name)
    fields = next(schemas, {}).get("properties", {})
    given = dict(zip(fields, map(ast.literal_eval, call.args), strict=False))
    given |= {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    lists = {field for field in given if fields.get(field, {}).get("type") == "array"}
    arguments = {field: value.split("|") if field in lists else value for field, value in given.items()}
    return name, json.dumps(arguments, ensure_ascii=False)
