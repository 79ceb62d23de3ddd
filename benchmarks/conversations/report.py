"""The figures of a run, and its dialogues."""

COLUMNS = (
    "kind | conversations | right | right without a tap | wrong change, unconfirmed | offers declined "
    "| model calls | tokens in | tokens out | seconds"
)


def table(results):
    """Return a row for each kind, and one for all."""
    kinds = sorted({result.case.kind for result in results})
    rows = [_row(kind, [result for result in results if result.case.kind == kind]) for kind in kinds]
    rule = "|---" * (COLUMNS.count("|") + 1) + "|"
    note = "The conversations are model-written. Tokens are estimated, at three bytes each."
    return "\n".join([f"| {COLUMNS} |", rule, *rows, _row("all", results), "", note])


def _row(name, results):
    right = [result for result in results if result.right]
    counts = len(right), sum(not result.taps for result in right), sum(result.wrong for result in results)
    costs = ("declined", "calls", "tokens_in", "tokens_out", "seconds")
    cells = [name, len(results), *(f"{count} ({count / len(results):.0%})" for count in counts)]
    cells += [f"{sum(getattr(result, cost) for result in results):,.0f}" for cost in costs]
    return "| " + " | ".join(map(str, cells)) + " |"


def dialogues(results):
    """Return each conversation in full. A line that begins with "!!" is a fault of the turn above it."""
    parts = []
    for result in results:
        verdict = "right" if result.right else "wrong change" if result.wrong else "missed"
        parts.append("\n".join([f"## {verdict}: {result.case}", *result.dialogue, ""]))
    return "\n".join(parts)
