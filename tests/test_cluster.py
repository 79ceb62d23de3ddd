"""Simulations on a real Ray, on this machine."""

import pytest
import ray

from bot.lab.evaluation import cluster, presets
from bot.lab.evaluation.run import Conditions
from bot.lab.evaluation.study import Study
from bot.lab.simulation import files
from bot.service.settings import Settings
from core.errors import TactError
from tests.doubles.models import completion, sentence


@pytest.fixture
def address(tmp_path, monkeypatch):
    from huggingface_hub import constants
    from ray.cluster_utils import Cluster

    # Without this file, Ray asks the clouds' metadata services where it is running.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    environment = {"HOME": tmp_path, "HF_HUB_CACHE": constants.HF_HUB_CACHE, "RAY_USAGE_STATS_ENABLED": 0}
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    node = {"num_cpus": 1, "include_dashboard": False, "object_store_memory": 10**8}
    started = Cluster(initialize_head=True, head_node_args=node)
    yield started.address
    ray.shutdown()
    started.shutdown()


def test_the_cluster_gives_the_results_of_one_process(address, server, tmp_path, monkeypatch, embedder):
    def respond(path, headers, body):
        return completion("Yes." if b"Yes or No" in body else sentence(body))

    server.respond = respond
    monkeypatch.setattr("bot.lab.evaluation.run.LocalEmbedder", lambda: embedder)
    people, chosen = [files.load("baker"), files.load("florist")], presets.named(["tact"], False)
    here, there = (
        Study(Settings(), None, Conditions(days=1), chosen, tmp_path / str(bool(where))).run(
            people, [0], 1, where
        )
        for where in (None, address)
    )
    assert here == there
    assert all(run.nudges for run in here)
    assert len(list(tmp_path.glob("True/runs/*.json"))) == 2


def test_an_address_with_no_cluster_and_what_workers_are_not_told(api, monkeypatch):
    api.down()
    with pytest.raises(TactError, match="No Ray cluster answers"):
        list(cluster.run_tasks(f"127.0.0.1:{api.port}", Settings(), None, print, []))
    api.up()
    monkeypatch.setenv("TACT_FEEDS", "https://example.org/private-feed")
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    theirs = cluster.for_workers(Settings())
    assert (theirs.telegram_bot_token, theirs.feeds, theirs.secrets) == (None, None, ["the-key"])
