"""How long /nudge takes with the configured model, once that is loaded: for ideas, and then for due tasks."""

import tempfile
import time
from contextlib import closing

from bot.service.settings import Settings
from bot.wiring import language_model
from core.models.embeddings import LocalEmbedder
from tests.drivers import Person

STATUSES = ("answering email", "on a coffee break", "washing the dishes", "relaxing")
TASKS = ("ring the bank", "pay the water bill", "post the tax form", "book the boiler service")


def timed(person: Person) -> None:
    start = time.perf_counter()
    text = person.say("/nudge")
    print(f"{time.perf_counter() - start:5.1f} s  {text!r}", flush=True)
    person.wait(minutes=40)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home, train=False)
        model, embedder = language_model(settings), LocalEmbedder()
        model.count_tokens([{"role": "user", "content": "Hello"}])
        embedder.embed("Hello")
        with closing(Person(settings, model, embedder)) as person:
            for line in ("/pause", "/profile interests jazz, chess"):
                person.say(line)
            for status in STATUSES:
                person.send(status=status)
                timed(person)
            for task in TASKS:
                person.say(f"/list todo add {task} by today")
                timed(person)


if __name__ == "__main__":
    main()
