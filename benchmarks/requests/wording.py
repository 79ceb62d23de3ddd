"""The judge's own comparison of texts."""

import re
import unicodedata

SMALL = (
    "a an the my our your his her their me i you we it its to of for at on in about that this is are be with "
    "and s up some der die das den dem ein eine einen mein meine meinen meinem zu zum zur an am um und il lo "
    "la le gli un una di del della mio mia al e de het een mijn te om van naar en el los las mi y les du des "
    "mon ma mes et l d в на с и"
)
# The words with which English asks for something, as opposed to the thing that it asks about.
FRAME = (
    "please can could would will should do does did have has had need needs want like d ll m ve t don didn "
    "isn haven not no if so but or unless already there them any anything anymore more out all everything "
    "add added adding put place include included throw list lists shopping grocery groceries todo todos "
    "chore chores task tasks item items thing things remove delete erase take off cross scratch get rid from "
    "clear empty wipe cancel onto remind reminded reminder reminders remember forget set create make new "
    "calendar schedule scheduled what whats when where which how tell read show let know check see sure go "
    "ahead help just also longer done finished s time alarm alarms timer hey ok was were am as being "
    "entire whole completely currently event"
)
# None of these belongs in a stored text, unless the labelled subject has it.
REQUEST = r"\b(remind(ed)?|please|my \w+ list|calendar|erinnere|ricordami|herinner|напомни|recuerdame)\b"


def plain(text):
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(one for one in letters if not unicodedata.combining(one))


_SMALL, _FRAME = set(plain(SMALL).split()), set(FRAME.split())


def stems(text):
    """The first letters of each word that matters, so that endings do not count."""
    return {word[:4].rstrip("s") for word in re.findall(r"\w+", plain(text)) if word not in _SMALL}


def holds(text, subject):
    """Whether the text has three quarters of the subject's words. A "|" parts alternatives."""
    return any(len(stems(one) & stems(text)) >= 0.75 * len(stems(one)) for one in subject.split("|"))


def says_only(text, subject):
    """Whether the text says something, with at most two further words and none of the request itself."""
    framed = re.search(REQUEST, plain(text)) and not re.search(REQUEST, plain(subject))
    return not framed and bool(stems(text)) and len(stems(text) - stems(subject)) <= 2


def topic(line):
    """The longest stretch of an English line that has no word of a request's frame."""
    marked = ["|" if word in _FRAME else word for word in re.findall(r"\w+|[,:;]", line.lower())]
    runs = [run.split() for run in re.split(r"[|,:;]", " ".join(marked))]
    best = max(runs, key=lambda run: len(set(run) - _SMALL))
    kept = [place for place, word in enumerate(best) if word not in _SMALL]
    return " ".join(best[kept[0] : kept[-1] + 1]) if kept else ""


def is_part(text, line):
    """Whether the text comes from the line, touches its topic, and leaves out the request itself."""
    own, about = stems(text), stems(topic(line))
    framed = re.search(REQUEST, plain(text)) or re.search(r"\b(list|add)\b", plain(text))
    return bool(own & about) and not framed and own <= stems(line)
