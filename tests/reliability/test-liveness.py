"""Jobs end: with a stalled branch, after a stop at any point, and beside another run with the same output."""

import os
import signal
import subprocess
import time
from pathlib import Path

from disk import read_tree
from scenarios import APPEND, people, read, write
from tap import in_folders, run_tests
from trial import PATIENCE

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


def start(steps, *options, name="job.xml", **streams):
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
    return subprocess.Popen(command, **streams)


def finish(process):
    try:
        return process.wait(PATIENCE)
    finally:
        process.kill()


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
            process.send_signal(signal.SIGTERM)
            assert finish(process) == -signal.SIGTERM, process.stderr.read()
            assert not read_tree("out"), (source, row)
            Path("here").unlink()


def together(output):
    """Gives what each of three runs leaves alone, and what they leave when they all commit at once."""
    inputs, alone = [people(60 + 20 * n, first=1000 * n) for n in range(3)], []

    def run_on(*inputs):
        subprocess.run(["rm", "-rf", "out"], check=True)
        steps = read(file="-") + output
        processes = [start(steps, name=f"job{n}.xml", stdin=subprocess.PIPE) for n in range(len(inputs))]
        for process, data in zip(processes, inputs):
            process.stdin.write(data)
            process.stdin.flush()
        time.sleep(0.03)
        for process in processes:
            process.stdin.close()
        assert [finish(process) for process in processes] == [0] * len(inputs)
        return read_tree("out")

    alone = [run_on(data) for data in inputs]
    return alone, [run_on(*inputs) for _ in range(4)]


def test_runs_that_replace_one_file_never_mix():
    alone, results = together(write("a.csv"))
    assert all(result in alone for result in results)


def test_runs_that_write_the_same_parts_never_mix():
    alone, results = together(write("p.csv", 'split-rows="10"'))
    assert all(result in alone for result in results)


def test_runs_that_append_to_one_file_never_mix():
    alone, results = together(write("a.csv", APPEND))
    blocks = [tree["a.csv"].removeprefix(people(0)) for tree in alone]
    for result in results:
        assert result == {"a.csv": people(0) + b"".join(sorted(blocks, key=result["a.csv"].index))}


run_tests(in_folders(globals()))
