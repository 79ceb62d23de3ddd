"""The kinds of activity that a persona's day is made of, and how each is put in a status."""

ACTIVITIES: dict[str, tuple[str, ...]] = {
    "sleep": ("sleeping",),
    "morning": ("getting dressed", "taking a shower", "making the bed", "brushing teeth", "packing my bag"),
    "meal": ("having a bite to eat", "eating a sandwich", "eating at the kitchen table", "finishing a meal"),
    "commute": ("commuting by train", "on the bus", "waiting for the tram", "riding the metro"),
    "desk": (
        "answering email",
        "writing a report",
        "working on a spreadsheet",
        "reviewing a document",
        "preparing slides",
        "fixing a problem at work",
    ),
    "meeting": ("in a meeting", "on a work call"),
    "shift": ("serving customers", "doing the rounds", "restocking supplies", "checking equipment at work"),
    "study": ("revising notes", "reading a textbook", "solving practice problems", "writing an essay"),
    "break": ("on a coffee break", "taking a short break", "stretching my legs", "having a cup of tea"),
    "care": (
        "playing with the kids",
        "helping with homework",
        "looking after the children",
        "the school run",
    ),
    "chores": ("doing the laundry", "washing the dishes", "tidying up", "vacuuming", "grocery shopping"),
    "cooking": ("cooking", "chopping vegetables", "preparing a meal", "trying a new recipe"),
    "exercise": ("out for a run", "at the gym", "doing yoga", "walking in the park", "cycling"),
    "leisure": (
        "relaxing on the sofa",
        "watching TV",
        "listening to music",
        "scrolling my phone",
        "free time",
    ),
    "tired": ("exhausted, on the sofa", "too tired to do anything", "drained after a long day"),
    "hobby": ("working on my hobby", "practising for fun", "tinkering with a side project"),
    "social": ("out with friends", "chatting with family", "visiting neighbours", "at a get-together"),
    "bedtime": ("reading in bed", "getting ready for bed", "winding down"),
}

DO_NOT_DISTURB = ("sleep", "meeting")  # No persona welcomes a nudge during these.

# What cuts into a block of the day, and in what share of its actions.
INTERRUPTIONS: dict[str, dict[str, float]] = {
    "desk": {"break": 0.18, "meeting": 0.12},
    "shift": {"break": 0.15},
    "study": {"break": 0.2},
    "care": {"chores": 0.15, "break": 0.12},
    "chores": {"break": 0.15},
    "hobby": {"break": 0.1},
    "leisure": {"chores": 0.1},
}
