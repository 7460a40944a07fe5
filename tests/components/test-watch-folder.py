"""watch-folder, and what all endless sources share. test-exactly-once.c kills it at every step."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import tap
from brokers import refused, run, running, wait_for_words, wait_until, write_job

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/load-announced-files"
READ = """<trigger from="drop" on="each" to="read"/>
    <file-input-delimited id="read" file="${drop.path}" header="false" separator=",">
      <column name="n" type="int"/>
    </file-input-delimited>"""
APPEND = '<file-output-delimited from="read" file="all.csv" append="true" header="false"/>'
DRAIN = 'idle-time="0s" quiet-time="0s"'


def watch(attributes=DRAIN, rest=READ + APPEND):
    Path("inbox").mkdir(exist_ok=True)
    return f'<watch-folder id="drop" folder="inbox" done="done" {attributes}/>{rest}'


def drop(name, text):
    """As a careful producer does."""
    Path("inbox").mkdir(exist_ok=True)
    Path("inbox/.new").write_text(text)
    os.rename("inbox/.new", f"inbox/{name}")


def names(folder):
    return sorted(name for name in os.listdir(folder) if not name.startswith("."))


def loaded():
    return Path("all.csv").read_text().split() if Path("all.csv").exists() else []


def gate(name="go"):
    """A step of the turn's own, which says that it has come and then waits for the file `name`."""
    return f"""<java id="gate">System.err.println("at the gate");
        while (!new java.io.File("{name}").exists()) Thread.sleep(2);</java>"""


def counts():
    return json.loads(Path("report.json").read_text())["steps"][0]["counts"]


def has_started():
    return Path("report.json").exists()


# What is taken, and when


def test_files_that_are_there_come_oldest_first_and_others_stay():
    for age, name in enumerate(["c.csv", "a.csv", "b.txt", "x.csv.PART", ".hidden", "~$open.xlsx", "y.tmp"]):
        drop(name, f"{age}\n")
        os.utime(f"inbox/{name}", (age, age))
    os.mkdir("inbox/folder")
    os.symlink("../job.xml", "inbox/link.csv")
    os.mkfifo("inbox/pipe.csv")
    run(watch(f'{DRAIN} mask="*.csv"'))
    assert loaded() == ["0", "1"]
    run(watch())
    assert (loaded(), names("done")) == (["0", "1", "2"], ["a.csv", "b.txt", "c.csv"])
    assert names("inbox") == ["folder", "link.csv", "pipe.csv", "x.csv.PART", "y.tmp", "~$open.xlsx"]


def test_the_row_and_the_default_done_folder():
    drop("a.b.csv", "12\n")
    os.utime("inbox/a.b.csv", (1, 86400))
    (line,), _ = run(f'<watch-folder id="drop" folder="inbox" {DRAIN}/><log-row from="drop"/>')
    assert line.startswith(
        f"{os.getcwd()}/inbox/a.b.csv|a.b.csv|a.b|csv|3|1970-01-02T00:00:00Z|a.b.csv-86400000000-"
    )
    assert names("inbox/done") == ["a.b.csv"]


def test_a_renamed_file_comes_at_once_and_a_written_one_when_it_is_quiet():
    with running(write_job(watch('quiet-time="1h"')), "--report", "report.json"):
        wait_until(has_started)
        Path("inbox/written.csv").write_text("1\n")
        drop("renamed.csv", "2\n")
        wait_until(lambda: names("done"))
        assert (loaded(), names("inbox")) == (["2"], ["written.csv"])
    run(watch('quiet-time="50ms" idle-time="0s"'))
    assert loaded() == ["2", "1"]


def test_a_file_that_is_open_for_writing_waits():
    job = write_job(watch('quiet-time="0s" count="1"'))
    with open("inbox/slow.csv", "w") as half, running(job) as process:
        print(1, file=half, flush=True)
        wait_for_words("slow.csv: is still open for writing")
        print(2, file=half)
        half.close()
        assert process.wait() == 0
    assert loaded() == ["1", "2"]


def grow_in_the_turn(first, more, steps):
    drop("a.csv", first)
    with running(write_job(watch('quiet-time="0s" count="1"', READ + APPEND + gate() + steps))) as process:
        wait_for_words("at the gate")
        with open("inbox/a.csv", "a") as file:
            file.write(more)
        Path("go").touch()
        assert process.wait() == 0
    wait_for_words("has changed since it was taken")
    assert names("done") == ["a.csv"]
    return loaded()


def test_a_file_that_grows_before_the_commit_is_taken_anew():
    assert grow_in_the_turn("1\n", "2\n", '<trigger from="read" on="start" to="gate"/>') == ["1", "2"]


def test_a_file_that_fails_as_it_grows_is_taken_anew():
    check = """<trigger from="read" on="start" to="short" if="drop.size == 1"/>"""
    check += '<die id="short" message="too short"/><trigger from="short" on="start" to="gate"/>'
    assert grow_in_the_turn("1", "2\n", check) == ["12"]


def test_a_file_that_is_replaced_during_its_turn_is_not_moved_away():
    drop("a.csv", "1\n")
    rest = READ + APPEND + gate() + '<trigger from="read" on="subjob-ok" to="gate"/>'
    with running(write_job(watch(DRAIN, rest))) as process:
        wait_for_words("at the gate")
        drop("a.csv", "2\n")
        Path("go").touch()
        assert process.wait() == 0
    assert loaded() == ["1", "2"]


def test_files_whose_events_were_lost_are_found():
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if most > 20_000:
        raise tap.Skip("the kernel keeps too many events")
    job = write_job(watch('quiet-time="0s" rescan-time="1h" count="1"'))
    with running(job, "--report", "report.json") as process:
        wait_until(has_started)
        process.send_signal(signal.SIGSTOP)
        Path("inbox/.a").touch()
        for _ in range(most // 4 + 1):
            os.rename("inbox/.a", "inbox/.b")
            os.rename("inbox/.b", "inbox/.a")
        drop("late.csv", "1\n")
        process.send_signal(signal.SIGCONT)
        assert process.wait(30) == 0
    assert loaded() == ["1"]


def test_a_folder_that_is_replaced_is_watched_and_one_that_is_gone_fails():
    with running(
        write_job(watch('quiet-time="0s" rescan-time="20ms"')), "--report", "report.json"
    ) as process:
        wait_until(has_started)
        os.mkdir("other")
        os.rename("other", "inbox")
        drop("a.csv", "1\n")
        # The move is over only once both folders are synced.
        wait_until(lambda: counts().get("acknowledged"))
        os.rmdir("inbox")
        assert process.wait() == 1
    wait_for_words("inbox: cannot")


def test_nothing_in_the_done_folder_is_replaced():
    for n in range(3):
        drop("a.csv", f"{n}\n")
        run(watch())
    assert sorted(Path("done", name).read_text() for name in names("done")) == ["0\n", "1\n", "2\n"]
    assert all(name.startswith("a.") and name.endswith(".csv") for name in names("done"))


def test_two_jobs_share_a_folder_and_a_target():
    for n in range(100):
        drop(f"{n}.csv", f"{n}\n")
    job = write_job(watch('quiet-time="0s"'))
    with running(job), running(job):
        wait_until(lambda: not names("inbox"))
    assert sorted(map(int, loaded())) == list(range(100))


def test_an_aggregate_works_within_each_file():
    drop("a.csv", "1\n2\n")
    drop("b.csv", "5\n")
    total = '<aggregate id="sum" from="read"><column name="n" function="sum" of="n"/></aggregate><log-row from="sum"/>'
    assert run(watch(DRAIN, READ + total))[0] == ["3", "5"]


def test_the_example_loads_its_samples_once():
    tap.copy_folder(EXAMPLE, ".", ignore=shutil.ignore_patterns("out", "queue"))
    for _ in range(2):
        tap.millrace("run", "job.xml", "-c", "idle=0s")
        assert sorted(Path("out/all.csv").read_text().split()) == sorted(
            Path("expected.csv").read_text().split()
        )


# Ledgers


def again(name):
    os.rename(f"done/{name}", f"inbox/{name}")


def test_an_id_is_skipped_for_as_long_as_the_retention():
    drop("a.csv", "1\n")
    run(watch())
    again("a.csv")
    assert "has come before" in run(watch(), "--report", "report.json")[1]
    assert (loaded(), counts()) == (["1"], {"acknowledged": 1, "that a target had already": 1})
    again("a.csv")
    os.remove("all.csv")
    run(watch())
    assert not Path("all.csv").exists()

    drop("b.csv", "2\n")
    run(watch(f'{DRAIN} retention="0s"'))
    again("b.csv")
    run(watch())
    again("b.csv")
    run(watch(f'{DRAIN} delivery="at-least-once"'))
    assert loaded() == ["2", "2", "2"]


def test_a_file_that_must_be_new_may_be_from_the_same_item():
    job = watch(
        DRAIN, READ + '<file-output-json from="read" file="out/${drop.stem}.jsonl" if-exists="fail"/>'
    )
    drop("a.csv", "1\n")
    run(job)
    again("a.csv")
    run(job)
    drop("a.csv", "2\n")
    refused(job, "exists already")


def test_a_scratch_file_is_written_each_time():
    rest = """<file-output-delimited from="read" file="scratch.csv"/><trigger from="read" on="subjob-ok" to="back"/>
        <file-input-delimited id="back" file="scratch.csv"/><log-row from="back"/>"""
    drop("a.csv", "1\n")
    drop("b.csv", "2\n")
    run(watch(DRAIN, READ + rest))
    again("a.csv")
    assert run(watch(DRAIN, READ + rest))[0] == ["1"]


def test_a_workbook_is_appended_to_once():
    job = watch(DRAIN, READ + '<file-output-excel from="read" file="all.xlsx" append="true"/>')
    drop("a.csv", "1\n")
    drop("b.csv", "2\n")
    run(job)
    again("a.csv")
    run(job)
    assert run('<file-input-excel id="read" file="all.xlsx"/><log-row from="read"/>')[0] == ["1", "2"]


# Failures


def test_a_failure_ends_the_job_and_leaves_the_file():
    for name, text in ("a", "1\n"), ("b", "2\nx\n"), ("c", "3\n"):
        drop(name, text)
    refused(watch(), "inbox/b has failed, and stays", '"x" is not a whole number')
    assert (loaded(), names("inbox")) == (["1"], ["b", "c"])
    refused(watch(DRAIN, READ.replace('on="each"', 'on="each" on-failure="continue"') + APPEND), "stays")
    assert names("inbox") == ["b", "c"]


def test_a_failed_file_is_set_aside_with_its_reason_and_handlers_run():
    handlers = """<java id="inner">System.out.println("inner " + drop.name);</java>
        <trigger from="read" on="subjob-error" to="inner"/>
        <java id="outer">System.out.println("outer");</java><trigger from="drop" on="subjob-error" to="outer"/>
        <java id="end">System.out.println("end");</java><trigger from="drop" on="subjob-ok" to="end"/>"""
    drop("a", "x\n")
    drop("b", "2\n")
    job = watch(f'{DRAIN} failed="bad" retries="2" retry-delay="1ms" state="state"', READ + APPEND + handlers)
    assert run(job, "--report", "report.json")[0] == 3 * ["inner a"] + ["end"]
    assert (loaded(), names("bad"), names("state")) == (["2"], ["a", "a.reason"], [])
    assert '"x" is not a whole number' in Path("bad/a.reason").read_text()
    assert counts() == {"acknowledged": 1, "retries": 2, "set aside": 1}


def test_a_reader_learns_its_columns_from_the_first_good_file():
    rest = """<trigger from="drop" on="each" to="read"/><file-input-delimited id="read" file="${drop.path}"/>
        <filter id="some" from="read" condition="n != null"/><log-row from="some"/>"""
    for age, (name, text) in enumerate([("a", '"open'), ("b", "other\n1\n"), ("c", "n\n1\n")]):
        drop(name, text)
        os.utime(f"inbox/{name}", (age, age))
    job = watch(f'{DRAIN} failed="bad"', rest)
    refused(job, "has a quote that is not closed", "cannot work with those")
    assert (names("bad"), names("inbox")) == (["a", "a.reason", "b", "b.reason"], ["c"])
    os.rename("bad/a", "inbox/a")
    assert run(job)[0] == ["1"]


def test_a_store_keeps_nothing_of_a_failed_attempt():
    rest = """<store-output from="read"/><trigger from="read" on="subjob-ok" to="once"/>
        <java id="once">if (globalMap.put("tried", true) == null) throw new RuntimeException("not yet");</java>
        <trigger from="once" on="subjob-ok" to="back"/>
        <store-input id="back" schema-of="read" clear="true"/><log-row from="back"/>"""
    drop("a", "1\n")
    assert run(watch(f'{DRAIN} retries="1" retry-delay="0s" state="state"', READ + rest))[0] == ["1"]


def test_failures_are_counted_across_restarts():
    drop("a", "x\n")
    job = watch(f'{DRAIN} failed="bad" retries="2" retry-delay="1h" state="state"')
    for retry in 1, 2:
        with running(write_job(job)):
            wait_for_words(f"retry {retry} of 2")
    run(job)
    assert names("bad") == ["a", "a.reason"]


def test_a_retry_writes_only_what_is_missing():
    later = """<java id="later">if (globalMap.put("tried", true) == null) throw new RuntimeException("not yet");</java>
        <trigger from="read" on="subjob-ok" to="later"/>"""
    drop("a", "1\n")
    run(watch(f'{DRAIN} retries="1" retry-delay="0s" state="state"', READ + APPEND + later))
    assert (loaded(), names("done")) == (["1"], ["a"])


def test_a_name_that_is_not_text_fails_by_itself():
    drop(os.fsdecode(b"\xff.csv"), "1\n")
    tap.millrace("run", write_job(watch(f'{DRAIN} failed="bad"')))
    assert b"not UTF-8" in Path(os.fsdecode(b"bad/\xff.csv.reason")).read_bytes()


# Ends


def test_limits():
    for n in range(3):
        drop(f"{n}", f"{n}\n")
    after = """<java id="end">System.out.println(globalMap.get("drop_NB_LINE"));</java>
        <trigger from="drop" on="subjob-ok" to="end"/>"""
    assert run(watch('quiet-time="0s" count="2"', READ + APPEND + after))[0] == ["2"]
    assert len(names("inbox")) == 1
    for limit in "run-time", "idle-time":
        began = time.monotonic()
        run(watch(f'quiet-time="0s" {limit}="200ms"'))
        assert time.monotonic() - began >= 0.19


def stop_in_a_turn():
    drop("a", "1\n")
    drop("b", "2\n")
    return running(
        write_job(
            watch('quiet-time="0s"', READ + APPEND + gate() + '<trigger from="read" on="start" to="gate"/>')
        )
    )


def test_a_signal_lets_the_transaction_finish():
    with stop_in_a_turn() as process:
        wait_for_words("at the gate")
        process.terminate()
        Path("go").touch()
        assert process.wait() == 0
    assert (loaded(), names("inbox")) == (["1"], ["b"])


def test_a_second_signal_stops_at_once():
    with stop_in_a_turn() as process:
        wait_for_words("at the gate")
        process.send_signal(signal.SIGINT)
        process.terminate()
        assert process.wait() in (-signal.SIGTERM, -signal.SIGINT)
    assert (loaded(), names("inbox")) == ([], ["a", "b"])


def test_a_signal_ends_a_loop_around_the_source():
    rest = '<loop id="ever" while="true"/><trigger from="ever" on="each" to="drop"/>'
    with running(write_job(watch("", rest)), "--report", "report.json") as process:
        wait_until(has_started)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM


def test_the_report_is_rewritten_while_it_waits():
    def report():
        return json.loads(Path("report.json").read_text())

    with running(write_job(watch("")), "--report", "report.json") as process:
        wait_until(has_started)
        drop("a", "1\n2\n")
        wait_until(lambda: counts() == {"acknowledged": 1})
        first = report()
        assert (first["exit_code"], first["steps"][1]["NB_LINE"]) == (None, 2)
        wait_until(lambda: report()["seconds"] > first["seconds"])
        process.terminate()
        assert process.wait() == 0
    assert report()["exit_code"] == 0


# What cannot work


def test_what_would_lose_items_is_refused():
    store = '<store-output from="read" store="all"/><store-input id="all" store="all" schema-of="read"/>'
    for rest, words in (
        ('<sort id="s" from="drop" by="name"/>', "waits for all its input"),
        ('<file-output-json from="drop" file="a.jsonl"/>', "would replace this file"),
        ('<watch-folder id="w" folder="."/><trigger from="drop" on="each" to="w"/>', "two endless sources"),
        (READ + store + '<trigger from="drop" on="subjob-ok" to="all"/>', "only in memory"),
    ):
        refused(watch(DRAIN, rest), words, status=2)
    refused(watch('idle-time="soon"'), "is not a time such as", status=2)
    refused(watch(f'{DRAIN} failed="inbox"'), "is the watched folder")
    refused('<watch-folder folder="nowhere"/>', "nowhere: cannot watch this folder")


def test_rows_that_flow_from_the_source_commit_before_each_move():
    drop("a", "")
    drop("b", "")
    rest = """<map id="m" from="drop"><output name="o"><column name="name"/></output></map>
        <file-output-delimited from="m" file="all.csv" append="true"/>
        <die from="f" message="no"/><filter id="f" from="drop" condition='name == "b"'/>"""
    run(watch(DRAIN, rest), status=None)
    assert (loaded(), names("inbox")) == (["name", "a"], ["b"])


if __name__ == "__main__":
    tap.run_tests(tap.in_folders(globals()))
