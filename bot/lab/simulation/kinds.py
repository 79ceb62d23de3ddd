"""The examples from which the scorer's kinds of activity are built.

No persona's status is among them, so in a simulation the scorer has to go by meaning, as it does in life.
"""

import numpy as np

from core.models import Embedder
from core.nudging.scorer.contexts import Kinds

EXAMPLES = {
    "getting ready": "just woke up, in the bathroom, washing my face, choosing clothes, shaving, "
    "doing my hair, getting ready to leave, morning routine",
    "eating": "having breakfast, eating lunch, at dinner, having a snack, supper, in the canteen, "
    "sitting down to eat, having some food",
    "travelling": "commuting, on my way to work, travelling home, on public transport, in a taxi, "
    "at the station, on the subway, at the bus stop",
    "desk work": "working, at the office, coding, debugging, doing paperwork, analysing data, "
    "drafting a proposal, going through my inbox, editing a presentation",
    "work on your feet": "on my shift, working at the till, seeing patients, in the warehouse, "
    "helping a client in the shop, operating machinery, on duty, teaching a class",
    "studying": "studying, in the library, exam revision, doing coursework, learning vocabulary, "
    "going over lecture notes, working through exercises, researching for my thesis",
    "a break": "on a break, pausing for a few minutes, drinking coffee, tea time, getting some air, "
    "between tasks, away from my desk, a quick breather",
    "caring for others": "with my baby, putting the kids to bed, picking up my son from school, "
    "babysitting, feeding the toddler, caring for my mother, parenting, with the children",
    "chores": "cleaning the house, housework, ironing, mopping the floor, running errands, "
    "at the supermarket, taking out the rubbish, folding clothes, loading the dishwasher",
    "cooking": "making dinner, baking, in the kitchen, frying onions, cooking lunch, "
    "stirring the soup, meal prep, peeling potatoes",
    "exercise": "working out, jogging, lifting weights, swimming, on a bike ride, on a walk, "
    "playing sport, at a fitness class, hiking",
    "spare time": "relaxing, chilling at home, watching a film, browsing social media, reading a novel, "
    "doing nothing, playing video games, bored, listening to a podcast, free",
    "feeling worn out": "tired, worn out, no energy left, feeling ill, stressed, burnt out, "
    "I have a headache, completely shattered",
    "a hobby": "painting, playing the guitar, gardening, knitting, crafting, building a model, "
    "a personal creative project, enjoying my pastime",
    "company": "seeing friends, at a party, having guests, talking with my partner, on a date, "
    "at the pub with mates, visiting relatives, socialising",
    "bedtime": "going to bed, lying in bed, about to sleep, night routine, in my pyjamas, "
    "lights out soon, settling down for the night, unwinding before sleep",
}
RIDGE = 0.7


def build(embedder: Embedder) -> Kinds:
    """Fit a ridge regression from an example's embedding to its kind."""
    examples = [(kind, text) for kind, texts in EXAMPLES.items() for text in texts.split(", ")]
    x = np.array([embedder.embed(text) for _, text in examples], dtype=float)
    y = np.array([[kind == name for name in EXAMPLES] for kind, _ in examples], dtype=float)
    directions = np.linalg.solve(x @ x.T + RIDGE * np.eye(len(x)), y).T @ x
    return Kinds(directions=dict(zip(EXAMPLES, directions.round(3).tolist(), strict=True)))
