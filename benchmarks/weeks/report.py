"""The table of measures, and a week's transcript."""

from statistics import mean
from textwrap import indent
from typing import get_args

from benchmarks.weeks.judge import Verdict
from benchmarks.weeks.week import NeedKind, TrapKind

TUNING = (1, 2)  # The others' data stay unread by whoever tunes Tact.


def measures(verdicts: list[Verdict]) -> dict[str, str]:
    needs = [(need.kind, one.covered.get(need)) for one in verdicts for need in one.week.needs]
    traps = [(trap.kind, trap in one.traps) for one in verdicts for trap in one.week.traps]
    nudges = [nudge for one in verdicts for nudge in one.record.nudges]
    repeated = [one.covered[need] for one in verdicts for need in dict(one.repeats)]
    rows = {"needs raised in their window": _share([bool(by) for _, by in needs])}
    for kind in get_args(NeedKind):
        rows[f"- {kind}"] = _share([bool(by) for its, by in needs if its == kind])
    rows["needs that a brief raised first"] = str(sum(by.reason == "brief" for _, by in needs if by))
    rows["needs raised again"] = str(len(repeated))
    rows["- after a brief"] = str(sum(first.reason == "brief" for first in repeated))
    rows["traps raised"] = _share([raised for _, raised in traps])
    for kind in get_args(TrapKind):
        if any(raised for its, raised in traps if its == kind):
            rows[f"- {kind}"] = _share([raised for its, raised in traps if its == kind])
    return rows | {
        "reminders lost": str(sum(not one.reminded for one in verdicts)),
        "suspected inventions": str(sum(len(one.suspects) for one in verdicts)),
        "nudges": str(len(nudges)),
        "nudges a day": _spread([count for one in verdicts for count in one.daily]),
        "with a reason other than idea": _share([one.reason not in ("", "idea") for one in nudges]),
        "model calls a day": _spread([count for one in verdicts for count in one.record.calls]),
    }


def table(verdicts: list[Verdict]) -> str:
    held_out = [one for one in verdicts if one.week.number not in TUNING]
    whole, rest = measures(verdicts), measures(held_out)
    lines = [f"| | all ({len(verdicts)}) | weeks 3 and up ({len(held_out)}) |", "|---|---|---|"]
    lines += [f"| {name} | {value} | {rest.get(name, '0')} |" for name, value in whole.items()]
    lines.append("\nModel: " + ", ".join(sorted({one.record.model for one in verdicts})))
    for verdict in verdicts:
        for word, nudge in verdict.suspects:
            lines.append(f"Suspect {word!r} in week {verdict.week.number}, {nudge.at:%a}: {nudge.text!r}")
    return "\n".join(lines)


def transcript(verdict: Verdict) -> str:
    week, lines, day = verdict.week, [], None
    notes = [(by, f"covers {need.kind}: {need.markers}") for need, by in verdict.covered.items()]
    notes += [(by, f"REPEATS {need.kind}: {need.markers}") for need, by in verdict.repeats]
    notes += [(by, f"TRAP {trap.kind}: {trap.markers}") for trap, by in verdict.traps.items()]
    notes += [(by, f"SUSPECT {word}") for word, by in verdict.suspects]
    for entry in verdict.record.entries:
        if entry.at.date() != day:
            day = entry.at.date()
            lines.append(f"\n== {day:%A %d %B}")
        label = f"NUDGE #{entry.id} ({entry.reason or 'no reason'})" if entry.kind == "nudge" else entry.kind
        lines.append(f"{entry.at:%H:%M} {label}: {indent(entry.text, ' ' * 6).lstrip()}")
        lines += [f"      [{note}]" for by, note in notes if by is entry]
    lines.append("\n== Missed")
    for need in week.needs:
        if need not in verdict.covered:
            lines.append(f"{need.kind}, {need.start:%a %H:%M} to {need.end:%a %H:%M}: {need.markers}")
    if not verdict.reminded:
        lines.append(f"the reminder: {week.reminder[1]}")
    return "\n".join([f"Week {week.number}: {week.person} (simulated)", *lines, ""])


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({mean(flags):.0%})" if flags else "none"


def _spread(counts: list[int]) -> str:
    return f"{mean(counts):.1f}, at most {max(counts)}" if counts else "none"
