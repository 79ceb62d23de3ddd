"""What a line says of the user's likes and dislikes."""

import re
from collections.abc import Iterator, Sequence

from core.features.beliefs.beliefs import Taste
from core.memory import words

LONGEST = 6  # Words in a subject.

_ADVERB = (
    r"(?:really|absolutely|just|also|still|do|totally|much|very|quite|so|always|actually|honestly|now|super|rather"
    r"|genuinely|simply|truly|usually|definitely|completely|generally|pretty|officially|recently|finally|all"
    r"|kind of|kinda|sort of|might|may|could|think i|guess i|suppose i|strongly|big|huge|massive|such|right)"
)
_I = rf"(?:\bi|^|\bwe) ?(?:{_ADVERB} )*"
_AM = rf"(?:\bi'?m|\bi am|\bi'?ve been|\bi have been|\bi (?:might|may) be|^(?:might be )?) ?(?:{_ADVERB} )*"
_HAVE = rf"(?:\bi'?ve|\bi have|\bi|^) ?(?:{_ADVERB} )*"
_IS = rf"(?: (?:is|are|has become|have become|has always been|will always be)|'s) (?:{_ADVERB} |basically )*"
_X = r"(?P<x>[^,;:!?]+)"
_FIRST = r"(?:^|, )(?P<x>[^,;:!?]{2,48}?)"


def _any(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


_SWITCH = _any(
    r"\b(?:switched|changed|moved on) from (?P<old>.+?) to (?P<new>[^,;!?]+)",
    r"\b(?:swapped|traded|changed|ditched|dropped)(?: in| out)? (?P<old>.+?) for (?P<new>[^,;!?]+)",
    r"\bi (?:now prefer|prefer(?=.* (?:now|these days)\b)) (?P<new>[^,;!?]+?) (?:to|over) (?P<old>[^,;!?]+)",
    r"\bi (?:now )?(?:prefer|like|drink|eat|use) (?P<new>[^,;!?]+?) (?:now,? )?(?:instead of"
    r"|not) (?P<old>[^,;!?]+)",
    r"\bперешл?[её]?л?а? с (?P<old>.+?) на (?P<new>[^,;!?]+)",
)
_ENDED = _any(
    rf"{_HAVE}(?:gone|went|going) (?:right |completely |totally )?off {_X}",
    rf"{_HAVE}(?:given up(?: on)?|gave up(?: on)?|quit|ditched|cut out|had enough of|had my fill of|sworn off"
    rf"|grown out of|outgrown|lost interest in|lost my taste for|fallen out of love with|gotten tired of"
    rf"|lost all interest in|seem to have outgrown|burne[dt] out on|threw in the towel on|kicked(?=.* habit)"
    rf"|stopped(?= \w+ing )|packed in) {_X}",
    rf"{_FIRST}(?:'s| has| have) (?:\w+ )?lost (?:its|their|all) (?:appeal|charm|shine)",
    rf"{_FIRST} (?:just )?(?:doesn'?t|don'?t|no longer does?) (?:do )?it for me",
    rf"{_FIRST} (?:is|are) off the (?:menu|table)",
    r"\bmy (?P<x>[^,;:!?]+?) (?:days|era|phase) (?:is|are) (?:\w+ ){0,3}(?:over|behind me|done|gone)",
    rf"{_AM}(?:(?:off|over)(?! (?:to|for|on|at|in|by|the|work|sick|duty|until|\w+day|tomorrow|next|this"
    rf"|\d+)\b)|done with(?= .*\b(?:for good|forever))"
    rf"|no longer (?:into|interested in|a fan of|keen on)|giving up|quitting|growing out of) {_X}",
    rf"\bi (?:no longer|never|don'?t|do not|can'?t|cannot) (?:{_ADVERB} )*"
    r"(?:like|enjoy|love|eat|drink|play|wear|watch|read|listen to|use|do|want|go|take|have) "
    r"(?P<x>[^,;:!?]+?) (?:any ?more|any longer|now|these days|nowadays)\b",
    rf"\bi no longer \w+ {_X}",
    rf"(?:^|, )no more (?!than\b|questions){_X}",
    rf"\bused to (?:love|like|enjoy) {_X}",
    rf"\bchanged my mind (?:on|about) {_X}",
    rf"\bбольше не (?:люблю|пью|ем|нравится|нравятся|слушаю|смотрю|хочу) {_X}",
    rf"\b(?:разлюбила?|надоел[аои]?|бросила? (?:пить|есть)|отказал(?:ся|ась) от) {_X}",
)
_DISLIKED = _any(
    rf"{_I}(?:hate|dislike|detest|loathe|despise|can'?t (?:stand|bear|abide|stomach)|cannot (?:stand|bear"
    rf"|eat)"
    rf"|can'?t (?:eat|drink)|never (?:eat|drink|wear|watch|touch|liked)|avoid"
    rf"|(?:don'?t|do not) (?:{_ADVERB} )*(?:like|enjoy|eat|drink|care for)) {_X}",
    rf"{_AM}(?:not (?:{_ADVERB} )*(?:a (?:big |huge )?fan of|into|keen on|fond of)|allergic to"
    rf"|intolerant to) {_X}",
    rf"{_FIRST}(?:{_IS}(?:not| a hard (?:pass|no)|a hard (?:pass|no))| isn'?t| aren'?t) (?:really )?"
    r"(?:for me|my (?:thing|cup of tea))",
    rf"{_FIRST} (?:makes? me (?:sick|gag|ill)|grosse?s? me out|bores? me|disagrees? with me)",
    rf"(?:^|\bplease )(?:stop (?:suggesting|mentioning|recommending)|(?:don'?t|do not|never) (?:suggest"
    rf"|recommend)) {_X}",
    rf"\b(?:не люблю|ненавижу|терпеть не могу|не нравится|не нравятся|не ем|не пью|аллергия на) {_X}",
)
_LIKED = _any(
    rf"\b(?:my|our) (?:\w+[ -]){{0,2}}(?:favou?rite|fave?|go[ -]to)\b[\w' -]*? (?:is|are|has to be) {_X}",
    rf"{_FIRST}{_IS}(?:my|our) (?:\w+[ -]){{0,2}}(?:favou?rites?|fave?|go[ -]to|jam|thing|passion|pleasure"
    rf"|obsession"
    r"|usual|standard|kind of|idea of|top pick|best|personality|sport|order|of choice|ride or die"
    r"|life|weakness|happy place|comfort \w+|hobby|love|speed|cup of tea|special\w+|joy)\b",
    rf"{_FIRST}{_IS}(?:what i (?:like|love|enjoy)|the best(?: thing)?$|growing on me)",
    rf"{_FIRST} (?:has|have) (?:\w+ )?(?:stolen|won) my heart",
    rf"{_FIRST}{_IS}(?:(?:pretty much )?all i|what i (?:normally|usually|always)|where i'?m happiest"
    rf"|a must for me"
    r"|the (?:best part|highlight) of my|the way to my heart|more my|the \w+ i (?:like|love|enjoy))",
    rf"\bsoft spot for {_X}",
    rf"\bi (?:mostly|mainly|only ever) (?:read|watch|play|eat|drink|wear|listen to) {_X}",
    rf"\bi never miss {_X}",
    rf"{_I}(?:love|like|enjoy|adore|prefer|swear by|live for|(?:can'?t|cannot) (?:get enough of|live without"
    rf"|resist)"
    rf"|always (?:choose|order|pick|wear|go for)|'?ve always (?:loved|liked|enjoyed)) {_X}",
    rf"{_AM}(?:into|fond of|keen on|(?:mad|crazy|passionate|nuts) (?:about|for|on)|obsessed with|hooked on"
    rf"|addicted to|partial to|loving|enjoying|(?:a )?(?:{_ADVERB} )*(?:fan of|sucker for)|coming round to"
    rf"|getting into|warming to|all about) {_X}",
    rf"{_AM}an? (?:{_ADVERB} )*(?P<x>\w+(?: \w+)?) (?:fan|lover|person|addict|nerd|enthusiast|buff)\b",
    r"\bi (?:play|watch|read|drink|eat|have|do|go|wear|listen to) (?P<x>[^,;:!?]+?) (?:every|most|all the"
    r"|daily)\b.*\b(?:love|best)",
    rf"\bnothing (?:beats|makes me happier than|better than) {_X}",
    rf"\bcan'?t (?:start|get through) (?:the|my|a) \w+ without {_X}",
    r"\bgive me (?P<x>[^,;:!?]+?) (?:every time|any day|and i(?:'?m| am) (?:\w+ )?happy)",
    rf"(?<!не )\b(?:люблю|обожаю|нравится|нравятся|предпочитаю|увлекаюсь) {_X}",
)
# Only beside a change do these name what has taken the old thing's place.
_INSTEAD = _any(
    rf"\b(?:(?:switched|moved on|changed|returned|gone back) to|took up|taken up|keener on|i'?m on) {_X}",
    r"\bi'?m an? (?P<x>\w+(?: \w+)?) (?:guy|girl|man|woman|person)\b",
    rf"{_FIRST} (?:ha(?:s|ve) (?:taken (?:over|its place)|me in)|suits? me \w* ?better|or nothing|only\b)",
    rf"\bit'?s (?:all about )?{_X} (?:for me )?(?:now|these days|from now on)",
    r"\bi(?:'m| am|'ve been| have been)? (?:now |mostly |only )?(?:drink|eat|hav|read|watch|play|wear|us|do"
    r"|go|tak"
    rf"|listen|snack)(?:e|ing)? (?:on |to )?{_X}",
    rf"{_FIRST} (?:only |for me |all the way )*(?:from (?:now|here) on|these days|instead"
    rf"|works? (?:\w+ )?better)",
    r"\bi (?P<x>\w+) (?:now|instead)\b",
    rf"\bтеперь (?:я )?(?:пью|ем|слушаю|смотрю) {_X}",
)
_MAYBE = _any(
    rf"{_HAVE}(?:tried|had a go at|sampled) {_X}",
    r"\b(?:took|dragged|brought) me (?:along )?to (?:play |try )?(?P<x>[^,;:!?]+)",
    r"\b(?:went|been) (?:to )?(?P<x>[^,;:!?]+?) (?:once|for the first time)",
    r"\b(?:played|did|had|watched|read) (?:one )?(?P<x>[^,;:!?]+?) (?:once|for the first time)",
    rf"\b(?:i'?d|i would) enjoy {_X}",
    rf"\bjury(?: is|'s) (?:still )?out on {_X}",
)
_DIET = re.compile(
    rf"{_AM}(?:an? )?(vegetarian|vegan|pescatarian|coeliac|celiac|teetotal|lactose intolerant)\b", re.I
)
_RULES_OUT = {
    "vegetarian": ("meat", "seafood"),
    "vegan": ("meat", "seafood", "dairy", "eggs"),
    "pescatarian": ("meat",),
    "coeliac": ("gluten",),
    "celiac": ("gluten",),
    "teetotal": ("alcohol",),
    "lactose intolerant": ("dairy",),
}

_HEDGE = re.compile(
    r"\b(?:might|may(?! \d)|maybe|perhaps|possibly|probably|i think|i guess|i suppose|not (?:so |really "
    r"|too )?sure"
    r"|hard to (?:tell|say)|can'?t say yet|part of me|wonders if|unsure|idk|dunno|(?:sort"
    r"|kind) of(?= (?:like|enjoy|into|over|go))|kinda|can'?t (?:tell|decide)"
    r"|two minds"
    r"|haven'?t decided|on the fence|wonder(?:ing)? (?:if|whether|why)|we'?ll see|could (?:just )?be"
    r"|starting to"
    r"|not as (?:much|keen|into)|second thoughts|mixed feelings|jury|don'?t know"
    r"|кажется|наверное|может быть|не уверена?)\b",
    re.IGNORECASE,
)
_COOLING = re.compile(
    r"n't\b|\b(?:not|less|lately|recently|of late|any ?more|off|out of|out on|bored|boring|tir(?:ed|ing)"
    r"|break"
    r"|lost|losing|cut(?:ting)? (?:back|down)|still|phase|used to|fence|two minds|thoughts|mixed)\b",
    re.IGNORECASE,
)
_OVER = re.compile(
    r"\b(?:any ?more|no longer|no more|never again|for good|(?:done|through|finished) with(?! my| the| today)"
    r"|(?:are|is) (?:officially|well and truly|so|definitely) (?:over|through|done|finished)|is history"
    r"|behind me|dead to me|sold(?! out)|ditched|hung up|uninstalled|given? (?:\w+ )?up|quit|binned"
    r"|gave (?:\w+ ){0,3}(?:up|away)|stopped(?! for| at| by| in| to)|had (?:enough|my fill)|sick of|tired of"
    r"|bored (?:of|with)|fed up"
    r"|got rid of|too \w+ for me now|thing of the past|gone to (?:the )?charity|goodbye to|broken up with"
    r"|(?:got|getting|far|way|gotten) too \w+|too old for|cancel+ed my|donated|threw (?:away|out)"
    r"|lost (?:all )?interest"
    r"|sick to death|on the head|take back what|i'?ll scream|fatigue|couldn'?t face|(?:are|is) (?:out,"
    r"|retired)|have left it"
    r"|parted ways|are history|dropped (?:it|them)|don'?t (?:even )?miss|gr[eo]wn? out of|outgr[eo]wn?"
    r"|gone (?:\w+ )?off|never (?:to touch|want)|forbidden|banned|permanent(?:ly)?|count me out|cured me of"
    r"|the ick|not going back|end of that|chapter(?:'s| is) closed|couldn'?t pay me|deleted my|charity shop"
    r"|can'?t face|бросила?|больше не|надоел\w*)\b",
    re.IGNORECASE,
)
_NOT_OVER = re.compile(r"(?:n't|\bnever|\bnot) (?:\w+ ){0,2}(?:quit|stop|giv|sold|sell|tired|sick|bored)")
_REFERS_BACK = re.compile(r"\b(?:it|them|they|that)\b|^(?:\S+ ){0,3}\S+$", re.IGNORECASE)
_OTHERS = re.compile(
    r"(?:he|she|they|(?:my|our|the) \w+ (?:has|is|does)n'?t|my \w+ (?:has|quit|gave|sold))\b", re.I
)
_THEIRS = re.compile(r"(?:he|she|they|my (?:[\w-]+ ){1,2}(?:loves|likes|hates|prefers))\b", re.IGNORECASE)
_NOWADAYS = re.compile(
    r"\b(?:now|these days|nowadays|instead|from (?:now|here) on|again|теперь|снова)\b", re.IGNORECASE
)
_FOR_NOW = re.compile(
    r"\b(?:right now|today|tonight|at the moment|this (?:morning|evening)|if|сегодня|сейчас)\b", re.I
)

_LEAD = re.compile(
    r"^(?:(?:a|an|the|some|any|really|very|good|nice|bit of|game of|bag of|glass of|cup of|to|ok|okay"
    r"|actually|well"
    r"|honestly|turns out|on|slice of|btw|ngl|but|and|so|lately|these days|now|doing|having|eating|drinking"
    r"|watching|playing"
    r"|wearing"
    r"|getting|taking|listening to|listen to|going to|going|go|do|more|i think|i guess|maybe|perhaps|пить"
    r"|есть) )+",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?<!\bto) (?:because|very|thanks|habit|nonstop|bc|cause|cos|since|as|so|but|though|although|when\w*"
    r"|while|which|that|who|if"
    r"|after|before|every"
    r"|especially|much|more|most\w*|best|better|over|than|too|any ?more|now\w*|these|instead|lately|recently"
    r"|again"
    r"|for|with(?= (?:my|a|the|lots)\b)|(?:in|on|at|from|along|round|around|during) (?:the|my|a|an|all|home"
    r"|night|weekends|\w+days?)"
    r"|and (?:i|it|they|my|honestly|never|have|am)|i|it|lol|tbh|btw|tho|a lot|a bit|last|yesterday|once|is"
    r"|are|was"
    r"|completely|altogether|entirely|please|and|or|[-–—]|потому|но|больше|по"
    r"|и)\b(?<!salt and)(?<!mac and)(?<!fish and)"
    r"(?<!gin and)(?<!rock and).*",
    re.IGNORECASE,
)
_NO_THING = re.compile(
    r"(?:myself|everyone|who|with|it|its|that|this|these|those|them|they|you|your|him|her|his|their|me|i|we|my|our|how|what|when"
    r"|where|why|the way"
    r"|there|here|the$|nowadays|best$|left$|to|be|being|not|one|both|either|all|everything|anything|nothing|something|idea|sound|work|now|for"
    r"|nudges?|messages?|reminders?|suggestions?|answers?|repl(?:y|ies)|short\w*|brief|это|тебя|его|её|ее|как|что|когда)\b",
    re.IGNORECASE,
)


def read(line: str, liked: Sequence[str]) -> list[Taste]:
    """`liked` is what the user is believed to like. A line that names one may end it in any words."""
    line = " ".join(line.replace("’", "'").split())
    told = [one.rstrip(".!? ") for one in words.sentences(line) if not _asks(one)]
    text = ". ".join(told)
    hedged = bool(_HEDGE.search(text))
    found = [taste for sentence in told for taste in _in_sentence(sentence)]
    for subject in liked:
        about = next((one for one in told if words.mentions(one, subject)), None)
        if about is None or _OTHERS.match(about):
            continue
        if hedged and _COOLING.search(text):
            found = [one for one in found if not words.touches(one.subject, subject)]
            found.append(Taste(subject, liked=False))
        elif not any(words.touches(one.subject, subject) and one.liked for one in found) and _is_over(
            about, told[told.index(about) + 1 :]
        ):
            found.append(Taste(subject, liked=False, change=True))
    if not found and re.search(r"\bnever again\b|\bfrom (?:now|here) on\b", text, re.IGNORECASE):
        news = [one for sentence in told for one in _subjects(_INSTEAD, sentence) if "for me" in sentence]
        found += [Taste(subject, liked=True, change=True) for subject in news[:1]]
    if any(one.change and not one.liked for one in found) and not any(one.liked for one in found):
        news = [
            one
            for sentence in told
            for one in _subjects(_INSTEAD, sentence)
            if not _ends(sentence, one, found)
        ]
        found += [Taste(subject, liked=True, change=True) for subject in news[:1]]
    if not found and (hedged or re.search(r"\b(?:once|first time|tried|a go)\b", text, re.IGNORECASE)):
        tried = [
            one
            for sentence in told
            for one in _subjects(_MAYBE, sentence)
            if not re.search("tried to", sentence)
        ]
        return [Taste(subject, liked=True, sure=False) for subject in tried[:1]]
    changed = any(one.change for one in found)
    return [one._replace(sure=not hedged, change=one.change or changed) for one in dict.fromkeys(found)]


def _asks(sentence: str) -> bool:
    return sentence.endswith("?") and not _HEDGE.search(sentence)


def _is_over(about: str, later: Sequence[str]) -> bool:
    """By the sentence that names the thing, or by one that can only be about it."""
    said = [about, *filter(_REFERS_BACK.search, later)]
    return any(_OVER.search(one) and not _NOT_OVER.search(one) for one in said)


def _ends(sentence: str, subject: str, found: Sequence[Taste]) -> bool:
    usual = re.search(
        r"\b(?:drink|eat|hav|read|watch|play|wear|us|do|go|tak)(?:e|ing)?\b", sentence, re.IGNORECASE
    )
    return bool(usual and not _NOWADAYS.search(sentence)) or any(
        words.names(subject, one.subject) for one in found
    )


def _in_sentence(sentence: str) -> Iterator[Taste]:
    if _FOR_NOW.search(sentence) and not re.search("favou?rite", sentence):
        return
    if diet := _DIET.search(sentence):
        name = diet[1].casefold()
        quit_it = bool(_OVER.search(sentence))
        if name.endswith(("an", "ian")):
            yield Taste(f"{name} food", liked=not quit_it)
        yield from (Taste(subject, liked=quit_it) for subject in _RULES_OUT[name])
        return
    for pattern in _SWITCH:
        if (
            (match := pattern.search(sentence))
            and (old := _tidy(match["old"]))
            and (new := _tidy(match["new"]))
        ):
            yield from (Taste(old, liked=False, change=True), Taste(new, liked=True, change=True))
            return
    for clause in re.split(
        r",? but |; |,? and (?=i\b(?!'?m happy| am happy))|, (?=i\b|i'?m\b)|,? (?:но|а) ",
        sentence,
        flags=re.IGNORECASE,
    ):
        clause = re.sub(
            r"^(?:actually|honestly|ok|well|btw|ngl|also|oh|lol|tbh|idk|yeah),? ", "", clause, flags=re.I
        )
        if _THEIRS.match(sentence) and not re.search(r"\b(i|my)\b", clause, re.IGNORECASE):
            continue  # "She loves tea but can't stand coffee."
        if ended := _subjects(_ENDED, clause):
            yield from (Taste(subject, liked=False, change=True) for subject in ended)
            clause = clause.partition(", ")[2]
        elif disliked := _subjects(_DISLIKED, clause):
            yield from (Taste(subject, liked=False) for subject in disliked)
            clause = clause.partition(", ")[2]
        yield from (
            Taste(one, liked=True, change=bool(_NOWADAYS.search(clause))) for one in _subjects(_LIKED, clause)
        )


def _subjects(patterns: Sequence[re.Pattern[str]], text: str) -> list[str]:
    """Those of the first pattern that finds any: two, in "I like jazz and chess"."""
    for pattern in patterns:
        if (match := pattern.search(text)) and (first := _tidy(match["x"])):
            rest = match["x"].partition(first)[2]
            second = re.fullmatch(r" (?:and|or|и) (\w+(?: \w+)?)\.?", rest)
            return [first, *filter(None, [second and _tidy(second[1])])]
    return []


def _tidy(phrase: str) -> str | None:
    if re.match(r"to \w+ (?:it|them)\b", phrase):
        return None
    subject = _TAIL.sub("", _LEAD.sub("", phrase.strip())).strip(" .\"'“”()-")
    usable = (
        0 < len(subject.split()) <= LONGEST and re.search(r"\w\w", subject) and not _NO_THING.match(subject)
    )
    return (
        subject if usable and not re.fullmatch(r"\w+ (?:answers?|repl(?:y|ies)|messages?)", subject) else None
    )


def hedges(line: str) -> bool:
    return bool(_HEDGE.search(line.replace("’", "'")))
