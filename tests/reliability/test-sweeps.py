"""Makes each call on a file go wrong in turn, kills at each, and cuts the power after each.

`make check` tries a sample of the calls. `make check-faults` passes --all. Any other argument is a part of a scenario's name.
"""

import multiprocessing
import os
import random
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from signal import SIGKILL

from disk import Disk, File, lay_tree
from scenarios import SCENARIOS, SPILLS, people
from tap import run_tests
from trial import CHANGES, Trial, litter, view

IS_THOROUGH = "--all" in sys.argv
SAMPLE = 2

# A failure gives its cause, in the system's words or in SQLite's.
CAUSES = {
    "once": ("Input/output error", "disk I/O error"),
    "full": ("No space left on device", "disk is full"),
    "refuse": ("Cannot allocate memory",),
}
CAUSES |= {"lasting": CAUSES["once"], "starve": CAUSES["refuse"]}


def chosen(items, seed):
    return items if IS_THOROUGH else random.Random(seed).sample(items, min(SAMPLE, len(items)))


@contextmanager
def at(place):
    try:
        yield
    except AssertionError as error:
        raise AssertionError(f"{place}: {error}") from None


def each_call(trial, plan, kinds=None):
    """Yields a description and a run for each call of those kinds."""
    calls = [call for call in trial.clean.calls() if (call == "reserve") == (kinds == ("reserve",))]
    numbers = [number for number, call in enumerate(calls) if not kinds or call in kinds]
    for number in chosen(numbers, plan + trial.scenario.name):
        run = trial.run_afresh(f"{plan} {number}")
        with at(f"{plan} {number}"):
            assert run.calls("mishap"), "the run has not come so far"
        yield f"{plan} {number} ({calls[number]}), exit status {run.status}, {run.stderr!r}", run


def check_failure(trial, plan, run):
    mishap = run.calls("mishap")[0]
    causes = CAUSES[plan] + trial.scenario.causes
    assert run.status in (1, 2) and any(cause in run.stderr for cause in causes), "no clear error"
    trial.replay(run)
    trial.check_whole(run.tree)
    if (
        trial.scenario.commits_once
        and mishap in ("read", "write", "reserve")
        and "cannot put it in place" not in run.stderr
    ):
        changed = {path for path, _ in view(run.tree).items() ^ trial.old.items()} - {"out/rejects.csv"}
        assert changed <= set(trial.scenario.grows if plan == "lasting" else ()), f"published: {changed}"


def fail_calls(trial, plan, kinds=None):
    for place, run in each_call(trial, plan, kinds):
        with at(place):
            if run.status == 0:
                trial.check_success(run)
            else:
                check_failure(trial, plan, run)
            # Where clearing up is what has failed, the next run does it.
            can_clear_up = plan != "lasting" and "remove" not in run.calls("mishap")
            if run.status and can_clear_up and not trial.scenario.is_keyed:
                assert not litter(run.tree), f"left behind: {litter(run.tree)}"
            if trial.is_novel(run.tree):
                left = litter(trial.check_rerun(run.tree).tree)
                assert not left or (run.status == 0 and trial.scenario.is_keyed), (
                    f"the next run leaves {left}"
                )


def faults(trial):
    fail_calls(trial, "once")
    fail_calls(trial, "lasting")
    fail_calls(trial, "full", ("create", "write", "link", "mkdir"))
    run = trial.run_afresh("short 0")
    assert run.status == 0 and run.calls("mishap"), run.stderr
    trial.check_success(run)


def refusals(trial):
    assert trial.clean.calls().count("reserve") > 10 and trial.clean.calls().count("write") > 10
    fail_calls(trial, "refuse", ("reserve",))
    fail_calls(trial, "starve", ("reserve",))


def kills(trial):
    for place, run in each_call(trial, "kill", CHANGES):
        with at(place):
            assert run.status == -SIGKILL
            trial.check_whole(run.tree)
            if trial.is_novel(run.tree):
                left = litter(trial.check_rerun(run.tree).tree)
                assert not left, f"the next run leaves {left}"


def keep_inodes(trial, disk, kept):
    """A journal knows its file by its inode, so what a power cut leaves must be laid out in the same ones."""
    for path, node in disk.nodes().items():
        if isinstance(node, File) and node not in kept:
            kept[node] = f"{trial.folder}/inode-{len(kept)}"
            os.link(f"{trial.root}/{path}", kept[node])


def power_cuts(trial):
    disk, kept, outcomes = Disk(trial.start), {}, []
    lay_tree(trial.root, trial.start)
    keep_inodes(trial, disk, kept)
    for number, event in enumerate(trial.run("nothing").events):
        for tree, nodes in disk.outcomes() if disk.apply(event) else ():
            if trial.is_novel(tree):
                outcomes.append((f"after event {number}, {event[:3]}, with {sorted(tree)}", tree, nodes))
    keep_inodes(trial, disk, kept)
    for place, tree, _ in outcomes:
        with at(place):
            trial.check_whole(tree)
    for place, tree, nodes in chosen(outcomes, trial.scenario.name):
        with at(place):
            lay_tree(trial.root, tree, {path: kept[node] for path, node in nodes.items() if node in kept})
            trial.check_rerun(tree)


class Giver(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + people(4))


def serve():
    server = HTTPServer(("127.0.0.1", 0), Giver)
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ |= {"SERVER": f"http://127.0.0.1:{server.server_port}/", "no_proxy": "*"}


def sweep(scenario, is_plain):
    if "curl" in scenario.drivers:
        serve()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(scenario, folder, is_plain)
        faults(trial)
        if scenario.writes:
            kills(trial)
            power_cuts(trial)
        if scenario == SPILLS:
            refusals(trial)


if __name__ == "__main__":
    with multiprocessing.get_context("fork").Pool(None if IS_THOROUGH else 1) as pool:
        run_tests(
            {
                scenario.name + ", as on NFS" * is_plain: pool.apply_async(sweep, (scenario, is_plain)).get
                for scenario in SCENARIOS
                for is_plain in (False, True)[: 1 + scenario.also_plain]
                if all(word in scenario.name for word in sys.argv[1:] if word != "--all")
            }
        )
