import os
import socket
from pathlib import Path

import psutil
import pytest

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.scale import Job, cluster, read_matrix
from termvec.sparse import shards
from tests.sparse.pieces import OPTIONS, assert_same_matrix, assert_same_model

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with cluster.local_cluster(2) as client:
        yield client


def test_it_listens_on_loopback_only_and_serves_no_pages(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert len(processes) == 3 and {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert not client.cluster.scheduler.http_application.applications
    assert not any(client.run(lambda dask_worker: dask_worker.http_application.wildcard_router.rules[1:]).values())


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_two_workers_give_what_memory_does(client, parts, frame, options):
    expected, vectorizer = tv.Vectorizer(**options), tv.Vectorizer(**options)
    matrix = expected.fit_transform(frame["text"])
    Job(parts, text="text", client=client).fit_transform(vectorizer, "X.npz")
    assert_same_matrix(read_matrix("X.npz"), matrix)
    assert_same_model(vectorizer, expected, frame["text"])


def test_commands_on_a_schedulers_address(client, parts, frame, run):
    arguments = parts, "--text", "text"
    tv.save(tv.TextClassifier(tv.Vectorizer(), C=1.0).fit(frame["text"], frame["label"]), "classifier.tv")
    on_dask = run("predict", "classifier.tv", *arguments, "--dask", client.scheduler.address)
    assert on_dask.out == run("predict", "classifier.tv", *arguments).out
    assert "300 rows" in on_dask.err
    run("vectorize", *arguments, "-o", "whole.npz", "--save", "model.tv")
    run("vectorize", *arguments, "-o", "X.npz", "--model", "model.tv", "--dask", client.scheduler.address)
    assert_same_matrix(read_matrix("X.npz"), read_matrix("whole.npz"))


def test_a_workers_error_reaches_the_user(client, parts):
    os.truncate("parts/11.parquet", 500)
    with pytest.raises(InputError, match="11.parquet is not a whole Parquet file"):
        Job(parts, text="text", client=client).fit_transform(tv.Vectorizer(), "X.npz")
    assert os.listdir() == ["parts"]


def test_a_folder_that_workers_cannot_reach_is_refused(client, tmp_path):
    with pytest.raises(InputError, match="cannot write in"):
        cluster.DaskExecutor(client, tmp_path / "absent", None)


def test_a_killed_worker_changes_nothing(client, parts, frame, monkeypatch, tmp_path):
    step, victim = shards.count_next_length, tmp_path / "victim"

    def die_once(shard, *settings):
        result = step(shard, *settings)
        if shard.stem.name == "3-1" and not victim.exists():
            victim.write_text(str(os.getpid()))
            psutil.Process().kill()
        return result

    monkeypatch.setattr(shards, "count_next_length", die_once)
    workers = client.run(os.getpid).values()
    Job(parts, text="text", client=client).fit_transform(tv.Vectorizer(**OPTIONS[1]), "X.npz")
    assert int(victim.read_text()) in workers
    assert_same_matrix(read_matrix("X.npz"), tv.Vectorizer(**OPTIONS[1]).fit_transform(frame["text"]))


def test_dask_local_starts_a_cluster_and_stops_it(parts, frame, run):
    run("vectorize", parts, "--text", "text", "-o", "X.npz", "--dask", "local", "--threads", 1)
    assert_same_matrix(read_matrix("X.npz"), tv.Vectorizer().fit_transform(frame["text"]))


def test_no_scheduler_at_the_address(parts, run, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:  # bound, so that nothing else takes the port, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "No Dask scheduler" in run("vectorize", parts, "-o", "X.npz", "--dask", address, status=1).err
    assert not Path("X.npz").exists()
