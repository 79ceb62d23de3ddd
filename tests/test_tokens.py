"""What counts as one token: a link, an e-mail address or a quoted phrase."""

import pytest

from core.language import text, words


def found(sentence):
    return [sentence[start:end] for start, end in text.tokens(sentence)]


@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/watch?v=abc&t=15m",
        "https://example.org/recipes/salt-and-pepper-squid?a=1,2",
        "https://en.wikipedia.org/wiki/Mercury_(planet)",
        "HTTP://my_host.example.org:8080/~jo/a_b_/?q[]=1#top",
        "https://web.archive.org/web/2020/https://example.org/",
        "https://пример.рф/статьи/завтра-в-9",
        "zoommtg://zoom.us/join?confno=1",
        "www.example.museum",
        "example.org",
        "bahn.de/tickets?tag=morgen",
        "192.168.1.20:8123/lovelace",
        "mary.o'neil+tax@mail.example.co.uk",
        "mailto:jo@example.org?subject=hi",
        '"salt and pepper"',
        "“Don’t Look Up. Really!”",
        "„Morgen um 9“",
        "«Война и мир»",
        "»Tschick«",
        "'Bridget Jones's Diary'",
        '"see https://example.org/a, twice"',
    ],
)
@pytest.mark.parametrize("around", ["{}", "read {}.", "is it {}?", "this ({}), then", "so: {}, and more"])
def test_a_token_is_found_whole_and_without_the_marks_around_it(token, around):
    assert found(around.format(token)) == [token]


@pytest.mark.parametrize(
    "sentence",
    [
        "at 5.call Jo at 7.30pm or 10.am, e.g. on 5.4.27, z.B. am 14.Mai",
        'a 27" screen and a 32" one',
        "don't take the kids' bikes, it's Jo's",
        "the '90s kids' party runs 'til the girls' bedtime",
        "milk/eggs and/or 1/2 a loaf @ 5",
        'an "open quote\nand another" line',
    ],
)
def test_ordinary_words_are_no_token(sentence):
    assert found(sentence) == []


def test_links_that_touch_are_told_apart():
    first, second = "https://example.org/a", "https://example.org/b"
    assert found(f"{first},{second}") == found(f"[{first}]({second})") == [first, second]


def test_a_split_passes_over_tokens():
    assert text.split(", ?", 'a, "b, c", example.org/?d=1,2, e') == ["a", '"b, c"', "example.org/?d=1,2", "e"]
    assert text.split(",", "a,b,c", 1) == ["a", "b,c"]


def test_clipping_leaves_a_link_whole_except_on_a_button():
    link = "https://example.org/a/very/long/path"
    assert text.clip(f"read {link}", 20) == f"read {link}"
    assert text.clip(f"read {link} and more", 20) == f"read {link} …"
    assert text.clip(f"read this and that {link}", 10) == "read this…"
    assert len(text.clip_label(link, 20)) == len(text.clip(link + "x" * 5000, 20)) == 20


def test_sentences_and_clauses_pass_over_a_quoted_phrase():
    first = 'Well, watch "Stop! Or My Mom, Will Shoot" tonight, it is short but it is loud.'
    assert words.sentences(f"{first} Enjoy.") == [first, "Enjoy."]
    assert words.clauses(first) == [
        'Well, watch "Stop! Or My Mom, Will Shoot" tonight,',
        "it is short",
        "but it is loud.",
    ]
