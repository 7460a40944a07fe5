"""Jobs end: with a stalled branch, after a stop at any point, and beside another run with the same output."""

import os
import signal
import subprocess
import time
from pathlib import Path

from disk import lay_tree, read_log, read_tree
from scenarios import APPEND, people, read, write
from tap import in_folders, run_tests
from trial import CHANGES, PATIENCE, sabotage

ROWS, BATCH = 1200, 100


def rejoining(fork=""):
    """Both branches of `read` meet again in a lookup, a `unite` and a comparison."""
    return (
        read()
        + '<java-row id="slow" from="read">output_row.id = input_row.id; output_row.name = input_row.name;'
        + f"{fork}</java-row>"
        + '<map id="m" from="read"><lookup from="slow"><key column="id" value="read.id"/></lookup>'
        + '<output name="o"><column name="id" value="read.id"/><column name="name" value="slow.name"/></output></map>'
        + '<unite id="both" from="m.o"><input from="slow"/></unite>'
        + '<change-capture id="c" before="slow" after="read" keys="id"/>'
        + write("both.csv", source="both")
        + write("changes.csv", source="c")
    )


def start(steps, *options, name="job.xml", **settings):
    Path(name).write_text(f"<job>{steps}</job>")
    command = [
        os.environ["MILLRACE"],
        "run",
        name,
        "--quiet",
        "--threads=4",
        f"--batch-rows={BATCH}",
        *options,
    ]
    return subprocess.Popen(command, **settings)


def finish(process):
    try:
        return process.wait(PATIENCE)
    finally:
        process.kill()


def stop(process):
    """Under ThreadSanitizer, which holds signals back and passes them on later, one has been seen to get lost."""
    process.send_signal(signal.SIGTERM)
    if "TSAN_OPTIONS" in os.environ:
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGTERM)


def check_rejoined():
    twice = people(ROWS) + people(ROWS).removeprefix(people(0))
    assert read_tree("out") == {"both.csv": twice, "changes.csv": b"id,name,change_code\n"}


def test_a_fork_rejoins_though_one_branch_stalls():
    Path("in.csv").write_bytes(people(ROWS))
    for memory in ("64K", "64M"):
        assert (
            finish(start(rejoining("if (input_row.id % 500 == 1) Thread.sleep(30);"), f"--memory={memory}"))
            == 0
        )
        check_rejoined()


def test_a_fork_rejoins_though_the_reader_of_one_branch_stalls():
    Path("in.csv").write_bytes(people(ROWS))
    wide = '<map id="wide" from="read"><output name="o"><column name="text" value="name.repeat(500)"/></output></map>'
    process = start(f'{rejoining()}{wide}<log-row from="wide"/>', "--memory=64K", stdout=subprocess.PIPE)
    first = process.stdout.readline()
    time.sleep(0.1)
    assert process.poll() is None, "all the rows fit in the pipe"
    assert (first + process.stdout.read()).count(b"\n") == ROWS and finish(process) == 0
    check_rejoined()


def test_a_stop_at_any_batch_of_any_flow_publishes_nothing():
    """A step makes a file to say that the batch has come, and then sleeps until the stop."""
    Path("in.csv").write_bytes(people(ROWS))
    Path("out").mkdir()
    for source in ("read", "m.o", "both"):
        for row in range(1, ROWS, BATCH):
            pause = f'if (id == {row}) {{ new java.io.File("here").createNewFile(); Thread.sleep({PATIENCE * 2000}); }}'
            process = start(
                f'{rejoining()}<java from="{source}">{pause}</java>', "--memory=64K", stderr=subprocess.PIPE
            )
            while not Path("here").exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.001)
            stop(process)
            assert finish(process) == -signal.SIGTERM, process.stderr.read()
            assert not read_tree("out"), (source, row)
            Path("here").unlink()


def overtake(output, is_plain, number):
    """Stalls a run at that call until a second has ended, or waits for a lock. Gives what the two leave."""
    lay_tree("out", {})
    plans = {"first": f"stall {number}", "second": "nothing"}
    environments = {
        name: sabotage(os.getcwd(), f"../{name}.log", is_plain) | {"SABOTEUR_PLAN": plan}
        for name, plan in plans.items()
    }
    first = start(read(file="first.csv") + output, name="first.xml", env=environments["first"])
    os.waitid(os.P_PID, first.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    log = Path("../second.log")
    log.write_bytes(b"")
    second = start(read(file="second.csv") + output, name="second.xml", env=environments["second"])
    while second.poll() is None and not log.read_bytes().endswith(b"call\tlock\n" * 3):
        time.sleep(0.001)
    first.send_signal(signal.SIGCONT)
    assert (finish(first), finish(second)) == (0, 0)
    return read_tree("out")


def check_overtaking(output, *allowed):
    Path("root").mkdir()
    os.chdir("root")
    Path("first.csv").write_bytes(people(3))
    Path("second.csv").write_bytes(people(5, first=10))
    for is_plain in (False, True):
        lay_tree("out", {})
        environment = sabotage(os.getcwd(), "../first.log", is_plain) | {"SABOTEUR_PLAN": "nothing"}
        assert finish(start(read(file="first.csv") + output, env=environment)) == 0
        calls = [event[1] for event in read_log("../first.log") if event[0] == "call"]
        results = [overtake(output, is_plain, number) for number, call in enumerate(calls) if call in CHANGES]
        assert all(result in allowed for result in results), results
        assert all(tree in results for tree in allowed), "one run has always won"


def test_runs_that_replace_one_file_never_mix():
    check_overtaking(write("a.csv"), {"a.csv": people(3)}, {"a.csv": people(5, first=10)})


def test_runs_that_write_the_same_parts_never_mix():
    check_overtaking(
        write("{part}", 'split-rows="2"'),
        {"00001": people(2), "00002": people(1, first=3)},
        {"00001": people(2, first=10), "00002": people(2, first=12), "00003": people(1, first=14)},
    )


def test_runs_that_append_to_one_file_never_mix():
    first, second = (data.removeprefix(people(0)) for data in (people(3), people(5, first=10)))
    check_overtaking(
        write("a.csv", APPEND), {"a.csv": people(0) + first + second}, {"a.csv": people(0) + second + first}
    )


run_tests(in_folders(globals()))
