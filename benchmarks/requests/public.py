"""What the lines of TOPv2, xSID and CLINC150 ask of Tact."""

import re
from dataclasses import replace
from functools import cache

from benchmarks.requests import expectations as expect
from benchmarks.requests import wording
from benchmarks.requests.cases import Case, Role, Thing, Want, lines
from benchmarks.requests.times import NOW, TODAY, Time, read

# TOPv2's intents that Tact has an action for. xSID's are put in the same terms.
ACTED_ON = (
    r"(CREATE|DELETE|UPDATE)_(ALARM|TIMER|REMINDER)\w*|GET_(ALARM|TIMER|REMINDER)\w*|SNOOZE_ALARM"
    r"|(ADD|SUBTRACT)_TIME_TIMER"
)
XSID = {
    "alarm/set_alarm": "CREATE_ALARM",
    "alarm/cancel_alarm": "DELETE_ALARM",
    "alarm/show_alarms": "GET_ALARM",
    "alarm/snooze_alarm": "SNOOZE_ALARM",
    "alarm/modify_alarm": "UPDATE_ALARM",
    "reminder/set_reminder": "CREATE_REMINDER",
    "reminder/show_reminders": "GET_REMINDER",
    "reminder/cancel_reminder": "DELETE_REMINDER",
}
OPTIONAL = {
    *("SILENCE_ALARM", "PAUSE_TIMER", "RESUME_TIMER", "RESTART_TIMER", "HELP_REMINDER"),
    *("UNSUPPORTED_ALARM", "UNSUPPORTED_TIMER", "LIKE_MUSIC", "DISLIKE_MUSIC"),
    *("change_language", "change_user_name", "cancel", "reset_settings"),
}
_REMOVES = (
    r"\b(remove|delete|erase|cancel|clear|empty|wipe|cross|scratch|nix|off|rid|finished|no longer|don't need"
    r"|blank)\b"
)


def topv2(folder):
    return [
        replace(_slotted(line["text"], line["intent"], line["slots"]), **_labels("topv2", line, number))
        for number, line in enumerate(lines(folder / "topv2.jsonl"))
    ]


def clinc150(folder):
    return [
        replace(_unslotted(line["text"], line["intent"]), **_labels("clinc150", line, number))
        for number, line in enumerate(lines(folder / "clinc150.jsonl"))
    ]


def xsid(folder):
    """A translation takes its number, and so its part, and its time from the English line."""
    everything = lines(folder / "xsid.jsonl")
    english, cases = [line for line in everything if line["language"] == "en"], []
    for language in dict.fromkeys(line["language"] for line in everything):
        translated = [line for line in everything if line["language"] == language]
        originals = _originals(translated, english)
        for place, line in enumerate(translated):
            intent, number = XSID.get(line["intent"], line["intent"]), originals.get(place)
            if number is None:
                role = Role.UNSEEDED if line["intent"] in XSID else Role.UNRELATED
                case, number = expect.unjudged(line["text"], role), place
            else:
                original = english[number]
                case = _slotted(line["text"], intent, _slots(line, original), language, original["text"])
            cases.append(replace(case, language=language, **_labels("xsid", line, number)))
    return cases


def _labels(source, line, number):
    return {"source": source, "intent": line["intent"], "number": number}


def _originals(translated, english):
    """The file has no ids, and gaps in each language. So the two are aligned, in order, by likeness."""

    @cache
    def marks(text):
        return {text.lower()[start : start + 3] for start in range(len(text))} | set(re.findall(r"\d+", text))

    def likeness(one, other):
        if one["intent"] != other["intent"]:
            return -1
        own, its = marks(one["text"]), marks(other["text"])
        alike = len(own & its) / len(own | its) + min(len(own), len(its)) / max(len(own), len(its))
        return alike + (one["slots"].keys() == other["slots"].keys())

    best = [[0] * (len(english) + 1) for _ in range(len(translated) + 1)]
    for row, one in enumerate(translated):
        for column, other in enumerate(english):
            paired = best[row][column] + likeness(one, other)
            best[row + 1][column + 1] = max(paired, best[row][column + 1], best[row + 1][column])
    pairs, row, column = {}, len(translated), len(english)
    while row and column:
        if best[row][column] == best[row - 1][column]:
            row -= 1
        elif best[row][column] == best[row][column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs[row] = column
    return pairs


def _slots(line, original):
    slots = [("DATE_TIME", text) for name, text in original["slots"].items() if "datetime" in name]
    if line["intent"] == "alarm/modify_alarm" and " to " in original["text"]:
        new = original["text"].rpartition(" to ")[2].strip(" .")
        slots = [*((name, text.replace(new, "")) for name, text in slots), ("DATE_TIME_NEW", new)]
    if re.search(r"\ball\b", original["text"].lower()):
        slots.append(("AMOUNT", "all"))
    return slots + [("TODO", text) for name, text in line["slots"].items() if name.endswith(("todo", "name"))]


def _slotted(line, intent, slots, language="en", english=None):
    if not re.fullmatch(ACTED_ON, intent):
        return expect.unjudged(line, Role.OPTIONAL if intent in OPTIONAL else Role.UNRELATED)
    verb, noun = intent.split("_")[0], re.search("ALARM|TIMER|REMINDER", intent)[0].lower()
    english = (english or line).lower()

    def texts(pattern):
        return [text for name, text in slots if re.fullmatch(pattern, name)]

    names, times = texts("TODO"), texts("DATE_TIME|DATE_TIME_RECURRING|RECURRING_DATE_TIME|PERIOD|DURATION")
    if verb == "CREATE":
        labels = [re.sub(r"(?i) (alarm|timer)$", "", one) for one in texts("ALARM_NAME|TIMER_NAME")]
        names += [one for one in labels if read(one).unread]  # "Morning" need not be kept as a name.
        when = read(" and ".join(times))
        hidden = read(" ".join(names) if times else english, among_words=True)  # A time outside its slots.
        when.unread |= bool(hidden.clocks or hidden.days) if times else hidden.unread or not hidden.empty
        besides = " ".join(
            [*names, *texts("PERSON_REMINDED|ATTENDEE|METHOD_TIMER"), *([] if names else times)]
        )
        want = Want("added", "reminder", text="|".join(map(_without_time, names)) or None, besides=besides)
        return expect.create(line, noun, when, want, language)
    if verb == "SNOOZE":
        return expect.snooze(line, read(" ".join(times)), language)

    new = texts(r"\w*DATE_TIME_NEW")
    if verb in ("ADD", "SUBTRACT") or (verb == "UPDATE" and noun != "reminder" and not new):
        new = [one for one in times if one.lower().startswith("to ") or read(one).length]
        new = new or [one for one in times if read(one).clocks][-1:]
        times = [one for one in times if one not in new]
    for text in texts("ALARM_NAME|TIMER_NAME"):  # Either a name or a time.
        found = read(text)
        is_time = noun != "timer" and (found.days or found.clocks or not found.unread)
        (times if is_time else names).append(text)
    name = " ".join(names) or (_unlabelled_name(english) if language == "en" else "")
    name = re.sub(r"(?i)^(my|the) |\b(alarm|timer)s?( to| for)?\b", "", name).strip()
    old = read(" and ".join([*times, name] if noun == "timer" else times))
    thing = expect.referred(noun, name, old, language)
    if noun == "timer":
        old = Time()
    if verb == "GET":
        return expect.show(line, thing, old)
    if verb == "DELETE":
        return expect.delete(line, thing, old, bool(name), every=bool(texts("AMOUNT")))
    if texts("TODO_NEW"):
        return expect.reword(line, thing, old, " ".join(texts("TODO_NEW")))
    when = read(" ".join(new))
    if thing and when.length and not when.unread:
        if new[0].lower().startswith("to ") and noun == "timer":
            by = NOW + when.length - thing.at
        elif verb == "SUBTRACT" or re.search(r"\b(earlier|sooner|shorten|reduce|decrease)\b", english):
            by = -when.length
        elif verb == "ADD" or re.search(r"\b(later|add|delay|extend|increase)\b", english):
            by = when.length
        else:
            by = None
        return expect.shift(line, thing, old, by, bool(name))
    if noun == "timer" or (intent in ("UPDATE_REMINDER", "UPDATE_REMINDER_TODO") and not new):
        return expect.unjudged(line, Role.UNSEEDED)  # It does not say what is to change.
    return expect.move(line, thing, old, when, bool(name), language)


def _without_time(subject):
    """A labelled subject may end in its time, which the stored text need not keep."""
    words = subject.split()
    for cut in range(1, len(words)):
        rest = read(" ".join(words[cut:]))
        if not (rest.empty or rest.unread):
            return " ".join(words[:cut])
    return subject


def _unlabelled_name(line):
    found = re.search(r"\b(?:my|the) (\w+) (?:alarm|timer)|(?:alarm|timer) for (?:the|my) (\w+)", line)
    word = found and (found[1] or found[2])
    usual = r"current|last|next|first|previous|running|set|active|existing|other|new|latest|day|rest|upcoming"
    return word if word and not re.fullmatch(usual, word) and read(word).empty and word != "week" else ""


def _unslotted(line, intent):
    when, topic = read(line, among_words=True), _topic(line)
    removes, asks = re.search(_REMOVES, line), re.match(r"(what|when|which|is|are|do|did|how)\b", line)
    match intent:
        case "shopping_list" | "todo_list" | "shopping_list_update" | "todo_list_update":
            return _list(line, intent.split("_")[0], intent.endswith("update"), bool(removes))
        case "reminder":
            things = [expect.referred("reminder", topic, Time([[TODAY]]))]
            return Case([line], seed=expect.DECOYS + things, shows=things + expect.REMINDERS + expect.TODO)
        case "reminder_update":
            vague = re.fullmatch(r"|something|later|myself|somewhere", topic)
            want = Want("added", "reminder", part_of=None if vague else line, besides=topic)
            return expect.create(line, "reminder", when, want)
        case "alarm" | "timer" if removes and not re.search(r"(go|goes|going) off", line):
            return expect.delete(line, expect.referred(intent, "", when), when, False)
        case "alarm" | "timer" if asks and not re.search(r"how (do|can)|possible", line):
            return expect.show(line, expect.referred(intent, "", when), when)
        case "alarm" | "timer":
            return expect.create(line, intent, when, Want("added", "reminder", besides=topic))
        case "calendar" | "meeting_schedule":
            when = when if when.days else replace(when, days=[[TODAY]])
            person = re.search(r"\b(with|meeting) (?!is|at|to|for|on|sch|start|will|with|this)(\w+)", line)
            name = "Budget meeting" + (f" with {person[2]}" if person else "")
            return expect.show(line, expect.referred("event", name, when), when)
        case "calendar_update" if removes:
            name = "" if re.search(r"\b(clear|everything|all)\b", line) else topic
            return expect.delete(line, expect.referred("event", name, when), when, bool(name))
        case "schedule_meeting" if asks or re.search(r"availab|\b(free|open|how)\b", line):
            return expect.unjudged(line, Role.OPTIONAL)  # About rooms, or about how it is done.
        case "calendar_update" | "schedule_meeting":
            want = Want("added", "event|reminder", part_of=line if topic else None)
            return expect.create(line, "event", when, want)
    return expect.unjudged(line, Role.OPTIONAL if intent in OPTIONAL else Role.UNRELATED)


def _topic(line):
    timeless = [word if read(word).empty and not word[0].isdigit() else "," for word in line.split()]
    return wording.topic(
        re.sub(r"\b(next|march|april|january|february|minutes?|pm)\b", ",", " ".join(timeless))
    )


def _list(line, name, updates, removes):
    items, topic = expect.SHOPPING if name == "shopping" else expect.TODO, _topic(line)
    thing = Thing("item", topic, details={"list": name})
    if not updates:
        named = [thing] if topic and re.match(r"(is|are|do|does|did|have|will i)\b", line) else []
        return Case([line], seed=expect.DECOYS + named, shows=items + named)
    if removes and topic:
        return Case([line], seed=[*expect.DECOYS, thing], wants=[Want("removed", "item", topic)])
    if removes:
        return Case([line], seed=expect.DECOYS, wants=[Want("removed", "item", one.text) for one in items])
    if not topic:
        return expect.unjudged(line, Role.UNSEEDED)
    details = {"list": name} if re.search(r"shopping|grocer|to.?do", line) else {}
    want = Want("added", "item", part_of=line, details=details, many=True)
    return Case([line], seed=expect.DECOYS, wants=[want])
