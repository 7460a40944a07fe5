"""Running a job for the designer."""

import json
import os
import subprocess
from pathlib import Path

import tap
from designing import job, refusal, stream

NUMBERS = '<generate-rows id="n" count="{}"><column name="v" value="{}"/></generate-rows>'


def console(lines):
    return "".join(line.get("console", "") for line in lines)


def test_it_gives_the_console_and_the_counts():
    steps = (
        '<context name="word"/>',
        NUMBERS.format(2, "context.word"),
        '<log-row from="n"/><warn from="n" message="mind ${v}"/><file-output-json from="n" file="out.jsonl"/>',
    )
    lines = stream("run", **job(*steps, path="jobs/new.xml"), contexts={"word": "é"})
    assert console(lines) == "é\nmillrace: warning: warn_1: mind é\n" * 2
    assert (lines[-1]["exitCode"], lines[-1]["steps"][0]["NB_LINE"]) == (0, 2)
    assert Path("jobs/out.jsonl").read_text() == '{"v":"é"}\n' * 2


def test_a_failure_is_an_answer_and_a_problem_is_an_error():
    end = stream("run", **job('<die id="stop" message="no" code="4"/>'))[-1]
    assert (end["exitCode"], end["steps"][0]["ERROR_MESSAGE"]) == (4, "no")
    assert "there is no component <nothing>" in refusal("run", **job("<nothing/>"))


def test_a_flood_of_output_is_thinned_to_its_end():
    lines = stream(
        "run",
        **job(NUMBERS.format(300000, "&quot;x&quot;.repeat(99)"), '<log-row from="n"/><warn message="end"/>'),
    )
    skipped = sum(line.get("skipped", 0) for line in lines)
    assert console(lines).endswith("x\nmillrace: warning: warn_1: end\n")
    assert skipped and skipped + console(lines).index("millrace") == 300000 * 100


def test_counts_come_while_it_runs_and_a_stop_writes_nothing():
    question = job(
        NUMBERS.format(10**12, "1"),
        '<filter id="f" from="n" condition="v == 2"/><file-output-json from="f" file="out"/>',
    )
    command = [os.environ["MILLRACE"], "design", "--answer=run"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(json.dumps(question))
        process.stdin.close()
        lines = map(json.loads, process.stdout)
        source, taker, _ = next(line["steps"] for line in lines if line["steps"][0]["NB_LINE"])
        assert source["rows_out"]["out"] == taker["filtered"] > 0
        process.terminate()
        assert list(lines)[-1]["stopped"]
    assert not Path("out").exists()


tap.run_tests(tap.in_folders(globals()))
