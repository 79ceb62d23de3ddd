"""How well repeated stories are kept out of the news. It needs no language model.

    python -m benchmarks.feed_filters

The items are model-written and model-labelled. No sentence of theirs may enter the product.
"""

import tomllib
from datetime import UTC, datetime
from pathlib import Path

from core.features.news.sifting import is_same
from core.features.news.tables import Story
from core.models.embeddings import LocalEmbedder

CASES = Path(__file__).with_name("cases") / "feed-items.toml"
NOW = datetime(2026, 1, 5, tzinfo=UTC)


def main():
    cases, embed = tomllib.loads(CASES.read_text("utf-8")), LocalEmbedder().embed

    def repeats(topic, *items):
        old, new = (
            Story(title=one[0], link="", topic=topic, at=NOW, vector=embed(". ".join(one)).tobytes())
            for one in items
        )
        return is_same(new, items[1][1], old)

    for name in ("same", "different"):
        print(f"{name}: {sum(repeats(*one) for one in cases[name])} of {len(cases[name])} dropped")


if __name__ == "__main__":
    main()
