import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import ModelError
from core.models.remote import RemoteModel
from tests.doubles.models import completion

CHAT = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def remote(server):
    return RemoteModel("served-model", f"{server.url}/v1", "sk-secret", timeout=30)


GROWING = ["It", "It is", "It is 2.5", "It is 2.5 km.", "It is 2.5 km. Walk"]


def write(remote, count=1):
    return remote.write(CHAT, count=count, max_tokens=20, seed=0, adapter=None)


def stream(remote):
    """The answer, and what was heard of it meanwhile."""
    heard = []
    answer = remote.stream(CHAT, lambda text: not heard.append(text), max_tokens=20, seed=0, adapter=None)
    return answer, heard


@pytest.mark.parametrize(
    ("streaming", "heard", "requests"),
    [("yes", GROWING, 2), ("ignored", [], 2), ("refused", [], 3), ("broken", GROWING, 3)],
)
def test_an_answer_comes_by_words_or_else_whole(server, remote, streaming, heard, requests):
    write(remote)
    server.streaming = streaming
    server.script = ["<think>A secret. More.</think>It is 2.5 km. Walk there."] * 2
    assert stream(remote) == ("It is 2.5 km. Walk there.", heard)
    assert len(server.requests + server.refused) == requests


def test_a_model_that_starts_in_its_reasoning_is_not_streamed(server, remote):
    server.script = ["A secret. More of it.</think>Fine."] * 2
    assert stream(remote) == stream(remote) == ("Fine.", [])


def test_each_candidate_is_a_plain_request(server, remote):
    server.script = ["<think>hm</think>One.", completion("Two. And thr", "length")]
    assert write(remote, 2) == ["One.", "Two."]


@pytest.mark.parametrize(
    ("text", "chances"),
    [
        ("**Yes**, now.", [1, 0]),
        ("no", [0, 1]),
        ("<think>yes</think>No.", [0, 1]),
        ("Yesterday was better", [0, 0]),
        ("NO_REPLY", [0, 0]),
        ("", [0, 0]),
    ],
)
def test_a_verdict_is_one_of_the_options_or_nothing(server, remote, text, chances):
    server.script = [text]
    assert remote.choose(CHAT, ["Yes", "No"], adapter=None) == pytest.approx(chances, abs=0.001)


def test_a_verdict_has_the_servers_chances_and_a_bare_no_is_no_certainty(server, remote):
    server.takes |= {"logprobs", "top_logprobs"}
    top = [{"token": token, "logprob": math.log(p)} for token, p in (("No", 0.5), (" no", 0.1), ("Yes", 0.2))]
    server.script = [completion("No.", logprobs={"content": [top[0] | {"top_logprobs": top}]}), "No."]
    assert remote.choose(CHAT, ["Yes", "No"], adapter=None) == pytest.approx([0.25, 0.75])
    assert 0 < remote.choose(CHAT, ["Yes", "No"], adapter=None)[0] < 0.01


def test_a_verdicts_chances_are_those_of_the_answers_first_word(server, remote):
    server.takes |= {"logprobs", "top_logprobs"}
    tokens = ["<think>", "No", "</think>", "\n", "No", ",", " no", " need", ""]
    content = [{"token": one, "top_logprobs": [{"token": one, "logprob": math.log(0.6)}]} for one in tokens]
    content[4]["top_logprobs"].append({"token": "Yes", "logprob": math.log(0.4)})
    server.script = [completion("No, no need", logprobs={"content": content})]
    assert remote.choose(CHAT, ["Yes", "No"], adapter=None) == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize(
    ("thought", "limits"),
    [("<think>The user is", [16, 16]), ("", [16, 16]), ("The user is free, so", [16])],
)
def test_a_model_that_will_think_first_still_gives_its_verdict(server, remote, thought, limits):
    whole = f"{thought} reading.</think>Yes" if thought else "Yes"
    server.script = [completion(thought, "length")] * len(limits) + [whole, whole]
    for _ in range(2):
        assert remote.choose(CHAT, ["Yes", "No"], adapter=None)[0] > 0.99
    assert [one["max_tokens"] for one in server.requests] == [*limits, 2064, 2064]


@pytest.mark.parametrize("switches", [{"reasoning_effort"}, {"reasoning_effort", "chat_template_kwargs"}])
def test_a_model_that_thinks_first_is_asked_not_to_from_then_on(server, remote, switches):
    server.takes |= switches
    server.script = [completion("<think>The user is", "length"), "Fine.", "Good."]
    assert write(remote) + write(remote) == ["Fine.", "Good."]
    assert [set(one) & switches for one in server.requests] == [set(), switches, switches]
    assert [one["max_tokens"] for one in server.requests] == [20, 20, 20]
    assert server.requests[-1]["reasoning_effort"] == "none"
    assert len(server.refused) == 2 - len(switches)


def test_a_model_that_stops_after_its_thought_is_asked_again(server, remote):
    server.takes |= {"reasoning_effort", "chat_template_kwargs"}
    server.script = [completion("", message={"content": "", "reasoning": "It is fine."}), "Fine."]
    assert write(remote) == ["Fine."]
    assert server.requests[1]["reasoning_effort"] == "none"


def test_first_calls_at_once_learn_what_a_server_refuses_without_its_naming_it(server, remote):
    server.takes = {"max_completion_tokens"}
    with ThreadPoolExecutor(4) as pool:
        assert all(text for (text,) in pool.map(lambda _: write(remote), range(4)))
    server.refused.clear()
    assert write(remote)
    assert server.refused == []


def test_a_server_without_a_system_role_gets_it_as_the_users(server, remote):
    server.script = [(400, {"error": {"message": "System role not supported"}})]
    chat = [{"role": "system", "content": "Be brief."}, *CHAT]
    remote.write(chat, count=1, max_tokens=20, seed=0, adapter=None)
    assert server.requests[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]
    assert "temperature" in server.requests[-1]


def test_a_refusal_that_nothing_mends_teaches_nothing(server, remote):
    server.script = [(400, {})] * 3
    with pytest.raises(ModelError, match="error 400"):
        write(remote)
    write(remote)
    assert {"temperature", "max_tokens"} <= set(server.requests[-1])


def test_a_429_and_a_503_are_retried(server, remote):
    server.script = [(429, {}), (503, {}), "Fine."]
    assert write(remote) == ["Fine."]


def test_a_reasoning_model_is_given_room(server, remote):
    server.script = [completion("<think>Let me see", "length")] * 2 + ["<think>Let me see.</think>Fine."]
    assert write(remote) == ["Fine."]
    assert server.requests[2]["max_tokens"] > 2000


def test_a_server_that_refuses_sampling_options_is_asked_without(server, remote):
    server.script = [(400, {"error": {"message": "Unsupported", "param": "max_tokens"}}), "Fine."]
    assert write(remote) == ["Fine."]
    assert set(server.requests[1]) == {"model", "messages", "max_completion_tokens", "temperature"}


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        ((401, {"error": {"message": "Incorrect key sk-secret"}}), "OPENAI_API_KEY"),
        ((404, {}), "TACT_MODEL"),
        ((429, {}), "quota"),
        ((500, {}), "error 500"),
        ((200, b"<html>"), "OPENAI_BASE_URL"),
        ((200, {"choices": []}), "OPENAI_BASE_URL"),
        (completion({"not": "text"}), "OPENAI_BASE_URL"),
    ],
)
def test_a_failure_names_its_remedy_and_not_the_key(server, remote, response, remedy):
    server.script = [response] * 3
    with pytest.raises(ModelError, match=remedy) as caught:
        write(remote)
    assert "sk-secret" not in str(caught.value)


def test_a_server_that_hangs_or_is_dead(server, remote):
    impatient = RemoteModel("served-model", f"{server.url}/v1", None, timeout=0.2)
    server.script = ["hang"] * 3
    with pytest.raises(ModelError, match="in time"):
        write(impatient)
    server.down()
    with pytest.raises(ModelError, match="cannot be reached"):
        write(remote)
    server.up()
