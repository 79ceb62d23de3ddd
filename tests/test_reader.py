"""The tagger's examples, its training, and the weights that ship."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
import torch
from safetensors import safe_open
from transformers import AutoModel, AutoTokenizer

from core.conversation.fast_path import frames
from core.conversation.fast_path.talk import REQUESTS
from core.learning.reader import corpus, training
from core.learning.reader.corpus import Corpus
from core.learning.reader.variations import Variations
from core.learning.reader.wordwise import Polarity
from core.models import built, encoder, hub, tagger
from core.models.embeddings import LocalEmbedder
from core.models.encoder import EMBEDDING_MODEL
from core.models.tagger.reading import Tagger

ROOT = Path(__file__).parent.parent
WRITTEN = corpus.load()


def plain(text):
    return " ".join(re.findall(r"\w+", text.casefold()))


def test_the_labels_and_slots_are_those_of_the_request_types():
    labels = set()
    for label, request in REQUESTS.items():
        kinds = get_args(request.model_fields["kind"].annotation) if "kind" in request.model_fields else [""]
        labels |= {f"{label}.{kind}".rstrip(".") for kind in kinds}
    slots = {label: its for label, its in WRITTEN.slots.items() if not label.startswith("reply.")}
    assert slots.keys() == labels
    for label, its in slots.items():
        name, _, kind = label.partition(".")
        for slot in its:
            request = REQUESTS[name].model_validate({slot: ["words"]} | ({"kind": kind} if kind else {}))
            assert request.spans == ["words"], (label, slot)


def test_the_shipped_frames_are_those_of_the_examples():
    assert frames.FILE.read_text("utf-8") == frames.counted()


def test_the_weights_know_the_labels_of_the_examples():
    with safe_open(tagger.WEIGHTS, "np") as weights:
        assert json.loads(weights.metadata()["shape"])["slots"] == WRITTEN.slots


def test_no_example_is_a_sentence_that_measures_the_reader():
    files = list((ROOT.parent / "shared/data/requests").glob("*.jsonl"))
    if not files:
        pytest.skip("The public requests are not here.")
    public = {
        plain(json.loads(line)["text"]) for file in files for line in file.read_text("utf-8").splitlines()
    }
    assert not public & {plain(one.text) for one in WRITTEN.examples}


def test_each_request_of_a_variation_has_words():
    variations = Variations(WRITTEN, seed=1)
    for example in map(variations.of, WRITTEN.examples):
        starts = [start for start, _ in tagger.words_of(example.text)]
        assert all(any(part.start <= at < part.end for at in starts) for part in example.parts), example.text


def test_training_learns_its_examples_and_the_saved_weights_do_the_same(tmp_path):
    examples = [
        corpus.parse("en", "remind", "ring {when:at six} <add.todo> and note {item:paint}"),
        corpus.parse("en", "chat.remark", "nice weather"),
    ]
    network = training.train(Corpus(examples), passes=40)
    network.save(tmp_path / "weights.safetensors")
    loaded = Tagger(tmp_path / "weights.safetensors")
    assert training.check(loaded, examples) == {"examples": 2, "labels": 2, "spans": 2}
    for text in (example.text for example in WRITTEN.examples[::1500]):
        vectors, languages = network.encode([text], [words := tagger.words_of(text)])
        for ours, theirs in zip(loaded.encode(text, words), (vectors, languages), strict=True):
            assert (torch.from_numpy(ours) - theirs[0]).norm() < 0.05 * theirs.norm(), text


@pytest.mark.parametrize(
    "text", ["", " ", "🙂", "\0", "\u200b", "İİİ ß ﬁ", "a" * 2000, "? " * 1000, "我" * 500]
)
def test_any_text_is_tagged_within_its_bounds(text):
    parts = tagger.tag(text).parts
    assert bool(parts) == bool(text.strip())
    assert all(0 <= part.start < part.end <= len(text) for part in parts)


def test_a_feeling_far_from_its_thing_is_learned():
    lines = [f"{{like:{one}}} is what I would pick any day, I adore it" for one in ("tea", "golf", "jazz")]
    lines += [f"{{dislike:{one}}} is what I would pick last, I loathe it" for one in ("tea", "golf", "jazz")]
    written = Corpus([corpus.parse("en", "taste.sure", line) for line in lines])
    model = Polarity()
    training.train_polarity(model, written)
    logits = model([["§", "I", "loathe", "it"], ["§", "I", "adore", "it"]])
    assert logits.argmax(1).tolist() == [0, 1]


def test_the_encoders_graph_is_built_once_and_also_where_it_cannot_be_kept(tmp_path, monkeypatch):
    def vectors(root):
        monkeypatch.setattr(built, "root", lambda: root)
        loaded = encoder.Encoder(hub.fetch(EMBEDDING_MODEL))
        return loaded.layers(loaded.word_vectors(loaded.tokenize("Water the ferns.", 16).ids))[-1].tolist()

    (tmp_path / "file").touch()
    first = vectors(tmp_path / "graphs")
    assert vectors(tmp_path / "file" / "graphs") == first
    monkeypatch.setattr(encoder, "_Bert", None)
    assert vectors(tmp_path / "graphs") == first


def test_the_encoder_gives_the_vectors_that_transformers_does():
    """Those are the ones that homes have stored."""
    folder = hub.fetch(EMBEDDING_MODEL)
    tokenizer, network = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    texts = [one.text for one in WRITTEN.examples[::1500]] + ["", " a\n\nb ", "İ ß ½ 🫨 我", "word " * 300]
    for text in texts:
        tokens = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
        mean = network(**tokens).last_hidden_state[0].mean(0).detach()
        assert LocalEmbedder().embed(text) @ (mean / mean.norm()).numpy() > 0.999, text
