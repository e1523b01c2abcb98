"""A head with no cores and two workers, all on loopback."""

import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from picsense import InputError
from picsense.jobs import ledger

ROWS = [
    (f"{text} {'A dog runs.' * (n % 3)} {n}", "") for n in range(15) for text in ("Look!", "A cat.")
]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as short:
        patch.setenv("RAY_TMPDIR", short)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        # On any system, this makes Ray take loopback for its address. Otherwise it finds one by
        # connecting a socket to a public name server.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER
        # Even with the dashboard and usage reports off, this server would ask the clouds' metadata
        # services where it runs, and report that reports are off.
        patch.setattr(node.Node, "start_api_server", lambda self, **options: None)
        # With a TPU found, Ray would ask Google's metadata service about it.
        options = {"node_ip_address": "127.0.0.1", "resources": {"TPU": 0}}
        cluster = Cluster(enable_token_auth=False)
        try:
            head = {"include_dashboard": False, "no_monitor": True, "include_log_monitor": False}
            impatient = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
            cluster.add_node(num_cpus=0, _system_config=impatient, **head, **options)
            cluster.add_node(num_cpus=1, **options)
            cluster.add_node(num_cpus=1, **options)
            yield cluster
        finally:
            cluster.shutdown()


def busy_workers(node):
    """The node's processes that are in the middle of a batch."""
    import psutil  # Ray brings it along.

    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    busy = []
    for child in raylet.children():
        with suppress(psutil.Error):
            if "MapBatches" in " ".join(child.cmdline()):
                busy.append(child)
    return busy


def test_the_command_gives_what_one_process_gives(cluster, cli, write_csv, czech, tiny_marian):
    bats = [("Look at the bat!", name) for name in ("bat.png", "baseball-bat.png", "lost.png")]
    write_csv([*bats, ("", ""), ("Acme sleeps.", "")])
    Path("terms.txt").write_text("Acme | keep\n")
    czech(output="one.csv", images=True, glossary="terms.txt")
    arguments = ("--input", "in.csv", "--output", "many.csv", "--to", "cs", "--model", tiny_marian)
    run = cli("translate", *arguments, "--glossary", "terms.txt", "--ray", cluster.address)
    assert (run.returncode, run.stdout) == (0, "")
    assert run.stderr.startswith("Wrote many.csv. Rows: 5,")
    assert Path("many.csv").read_text() == Path("one.csv").read_text()
    assert "flying mammal" in Path("many.csv").read_text()
    assert "club for ball games" in Path("many.csv").read_text()


def test_a_worker_that_lacks_the_pictures_says_so(folder):
    from picsense.jobs.cluster import _outcome
    from picsense.jobs.settings import Settings

    outcome = _outcome([], str(folder / "elsewhere.png"), Settings(("de",)), None)
    assert isinstance(outcome, InputError)
    assert "Mount the pictures at the same path" in str(outcome)


def test_an_address_with_no_cluster_is_refused(write_csv, czech):
    write_csv(ROWS[:1])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Ray cluster answers"):
            czech(ray=f"127.0.0.1:{unused.getsockname()[1]}")
    with pytest.raises(InputError, match="HOST:PORT"):
        czech(ray="local")
    assert not list(Path().glob("out.csv*"))


def test_no_row_is_lost_or_doubled_when_a_worker_and_then_a_node_is_killed(
    cluster, write_csv, czech, monkeypatch
):
    monkeypatch.setattr(ledger, "BATCH", 1)
    write_csv(ROWS)
    czech(output="one.csv")
    counts, blows = [], []

    def sabotage(done, total):
        counts.append(done)
        for node in list(cluster.worker_nodes):
            if done and len(blows) < 2 and (busy := busy_workers(node)):
                if blows:
                    cluster.remove_node(node, allow_graceful=False)
                else:
                    busy[0].kill()
                blows.append(done)
                return

    czech(output="many.csv", ray=cluster.address, on_progress=sabotage)
    assert len(blows) == 2
    assert counts == list(range(len(ROWS) + 1))
    assert Path("many.csv").read_text() == Path("one.csv").read_text()
