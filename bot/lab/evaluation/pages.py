"""Self-contained HTML pages, with their pictures inlined."""

import base64
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=PackageLoader("bot.lab.evaluation"), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template(template).render(values)


def picture(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
