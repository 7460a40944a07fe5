"""The planner's cuts, on a cluster whose tasks run in one process: a job gives the bytes and counts that it gives alone."""

import os
import random
import shutil
import subprocess
from pathlib import Path

from spread import assert_same_files, counts_in, files_in, job, parts_of
from tables import json_line, random_table, reader
from tap import in_folders, millrace, run_tests

CLUSTER = Path(os.environ["MILLRACE"]).with_name("tests") / "engine/run/small-cluster"
COLUMNS = {"k": "int", "s": "string", "d": "decimal", "f": "double", "n": "int"}


def spread(*options, cores=3, task="2K", broadcast="1M", attempts=1, status=0, name="job.xml"):
    settings = [cores, task, broadcast, attempts, "variable", "out=spread", "report", "spread.json", *options]
    done = subprocess.run([CLUSTER, name, *map(str, settings)], capture_output=True, text=True, check=False)
    assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stderr}"
    return done


def run_both(*options, status=0, **settings):
    """Gives the cluster's process."""
    alone = millrace("run", "job.xml", "-c", "out=alone", "--report", "alone.json", "-q", status=status)
    done = spread(*options, status=alone.returncode, **settings)
    context = f"{Path('job.xml').read_text()}\n{options} {settings}\n{done.stderr}"
    assert_same_files("spread", "alone", context)
    if alone.returncode == 0:
        for ours, theirs in zip(counts_in("spread.json"), counts_in("alone.json")):
            assert ours == theirs, f"{ours}\n{theirs}\n{context}"
    return done


def write_table(rng, name, count):
    rows = [row | {"n": n} for n, row in enumerate(random_table(rng, COLUMNS, count))]
    Path(f"{name}.jsonl").write_text("".join(map(json_line, rows)), "utf-8")
    return reader(name, COLUMNS)


def numbers(name="in", count=3000, cell=str):
    """A reader of the column n."""
    Path(f"{name}.csv").write_text("n,text\n" + "".join(f"{cell(n)},row {n}\n" for n in range(count)))
    return (
        f'<file-input-delimited id="{name}" file="{name}.csv">'
        '<column name="n" type="int"/><column name="text"/></file-input-delimited>'
    )


def writer(source, name=None, more=""):
    return f'<file-output-delimited from="{source}" file="${{out}}/{name or source}.csv" {more}/>'


def output(values):
    columns = "".join(f'<column name="{name}" value="{values.get(name, name)}"/>' for name in COLUMNS)
    return f'<output name="out">{columns}</output>'


def random_step(rng, id, source, other):
    """Each gives COLUMNS by `id`. `source` and `other` are earlier outputs, and may be the same."""
    by, ways = rng.choice(("k", "s", "k, s", "d")), {}
    rest = [name for name in COLUMNS if name not in by.split(", ")]
    functions = {"k": "max", "s": "last", "d": rng.choice(("min", "first")), "f": "sum", "n": "count"}
    measures = "".join(
        f'<column name="{name}" function="{functions[name]}" {rng.choice(("of", "value"))}="{name}"/>'
        if name != "n"
        else f'<column name="n" type="int" function="count" of="s" distinct="{rng.choice(("true", "false"))}"/>'
        for name in rest
    )
    ways["aggregate"] = f'<aggregate id="{id}" from="{source}" by="{by}">{measures}</aggregate>'
    ways["unique"] = f'<unique id="{id}" from="{source}" by="{by}"/>' + rng.choice(
        ("", writer(f"{id}.duplicates"))
    )
    ways["sort"] = f'<sort id="{id}" from="{source}" by="{by}{rng.choice(("", " desc"))}"/>'
    ways["unite"] = f'<unite id="{id}" from="{source}"><input from="{other}"/></unite>'
    ways["filter"] = f'<filter id="{id}" from="{source}" condition="n % 3 != 1"/>'
    match = rng.choice(("first", "last", "all"))
    ways["lookup"] = (
        f'<map id="{id}" from="{source}" as="a">'
        f'<lookup from="{other}" as="b" match="{match}" join="{rng.choice(("left", "inner"))}">'
        f'<key column="{"n" if match == "all" else "k"}" value="a.k"/></lookup>'
        f'<lookup from="{source}" as="c" match="last"><key column="s" value="b.s"/></lookup>'
        + output({"k": "c.k", "s": "b.s", "d": "a.d", "f": "c.f", "n": "a.n"})
        + "</map>"
    )
    ways["changes"] = (
        f'<unique id="{id}a" from="{source}" by="{by}"/><unique id="{id}b" from="{other}" by="{by}"/>'
        f'<change-capture id="{id}c" before="{id}a" after="{id}b" keys="{by}" allow-empty="true"/>'
        f'<change-apply id="{id}" before="{id}a" changes="{id}c" keys="{by}"/>{writer(f"{id}c")}'
    )
    return rng.choice(list(ways.values()))


def test_random_jobs_give_the_same_bytes_and_counts():
    passes = ""
    for seed in range(int(os.environ.get("ROUNDS", "30"))):
        rng = random.Random(seed)
        steps = [write_table(rng, name, rng.choice((0, 5, 150, 400))) for name in ("t", "u")]
        outputs = ["t", "u"]
        for number in range(rng.randint(1, 4)):
            steps.append(random_step(rng, f"s{number}", outputs[-1], rng.choice(outputs)))
            outputs.append(f"s{number}")
        job("".join(steps) + "".join(map(writer, outputs)))
        for folder in ("alone", "spread"):
            shutil.rmtree(folder, ignore_errors=True)
        options = rng.choice(((), ("memory", "64K", "batch-rows", 7)))
        settings = {"task": rng.choice(("3K", "9K", "1M")), "broadcast": rng.choice(("0", "1M"))}
        passes += run_both(*options, cores=rng.randint(1, 3), attempts=1 + seed % 5 // 4, **settings).stdout
    assert all(doing in passes for doing in ("rows from", "a sample", "asking", "answering", "gathering"))


def test_groups_keep_their_order_whatever_the_step():
    job(
        numbers(cell=lambda n: n * n % 701)
        + '<aggregate id="all" from="in"><column name="sum" function="sum" value="n / 7.0"/></aggregate>'
        '<aggregate id="hashed" from="in" by="n" order="hash-map"><column name="c" function="count"/></aggregate>'
        '<denormalize id="listed" from="in"><column name="text"/></denormalize>'
        '<map id="m" from="in"><output name="out"><column name="n"/><column name="size" value="text.length()"/>'
        '</output></map><pivot id="wide" from="m" by="n" on="size" function="count" others="ignore">'
        '<column name="seven" value="7"/><column name="eight" value="8"/></pivot>'
        '<filter id="none" from="in" condition="false"/>'
        '<aggregate id="zero" from="none"><column name="c" function="count"/></aggregate>'
        + "".join(map(writer, ("all", "hashed", "listed", "wide", "zero")))
    )
    run_both()


def test_ranges_are_even_however_the_keys_lie():
    job(numbers(count=6000, cell=lambda n: n**2) + '<sort id="s" from="in" by="n desc"/>' + writer("s"))
    run_both(task="40K", cores=4)
    sizes = [part.count(b"\n") for part in parts_of("spread/s.csv")]
    assert len(sizes) == 4 and max(sizes) < 1.2 * min(sizes), sizes


def test_rejects_are_those_of_a_whole_run():
    job(numbers(cell=lambda n: n if n % 500 < 300 else "x") + writer("in") + writer("in.reject"))
    run_both(attempts=2)
    assert len(parts_of("spread/in.csv")) > 10


def test_the_earliest_bad_row_fails_the_job_and_nothing_changes():
    job(numbers() + '<sort id="s" from="in" by="text"/>' + writer("s") + writer("in"))
    run_both()
    before = files_in("spread")
    numbers(cell=lambda n: "x" if n in (1700, 2900) else n)
    assert "in.csv: line 1702: n: " in spread(status=1).stderr
    assert files_in("spread") == before
    assert counts_in("spread.json")[0]["NB_LINE"] == 1700


def test_limits_on_rejects_hold_for_all_tasks_together():
    source = numbers(cell=lambda n: n if n % 100 else "x")
    for limit, status in (("30", 0), ("29", 1), ("1%", 0), ("0.9%", 1)):
        job(source.replace(' file="in.csv"', f' file="in.csv" max-rejects="{limit}"') + writer("in.reject"))
        done = spread(status=status)
        assert status == 0 or "30 of 3000 rows are bad" in done.stderr
        assert files_in("spread")["in.reject.csv"].count(b"\n") == 31
        shutil.rmtree("spread")
    job(numbers(cell=lambda n: "x") + writer("in.reject"))
    assert "no record is good" in run_both(status=1).stderr


def test_change_capture_guards_all_of_its_rows_together():
    def capture(more, status):
        job(old + new + f'<change-capture id="c" before="old" after="new" keys="n" {more}/>' + writer("c"))
        return run_both(status=status).stderr

    old, new = numbers("old"), numbers("new", 1500, lambda n: 2 * n)
    capture('max-deletes="1500"', 0)
    assert "more than 1499 of the 3000 rows" in capture('max-deletes="1499"', 1)
    new = numbers("new", 10)
    capture("", 0)
    new = numbers("new", 0)
    assert "new is empty" in capture("", 1)
    new = numbers("new", cell=lambda n: n or "x") + writer("new.reject")
    assert "new lost 1 row" in capture("", 1)
    new = numbers("new", cell=lambda n: n % 2999)
    assert "rows 1 and 3000 of new have the same key" in capture("", 1)


def lookup(key="in.n", more=""):
    return (
        f'<map id="m" from="in"><lookup from="table" {more}><key column="n" value="{key}"/></lookup>'
        '<output name="out"><column name="text" value="table.text.trim()"/></output></map>'
    )


def test_a_large_lookup_keeps_the_origin_of_bad_rows_and_its_own_checks():
    job(numbers() + numbers("table", 2000) + lookup() + writer("m") + writer("m.reject"))
    assert "asking" in run_both(broadcast="1K").stdout
    numbers("table", cell=lambda n: n % 2999)
    assert "its rows 1 and 3000 both have n = 0" in run_both(broadcast="1K", status=1).stderr


def test_rows_that_differ_when_they_are_made_again_are_noticed():
    job(
        numbers()
        + '<filter id="f" from="in" condition="Math.random() > 0.5"/><sort id="s" from="f" by="n"/>'
        + writer("s")
    )
    assert "the rows of f were not the same" in spread(attempts=2, status=1).stderr
    job(numbers() + numbers("table") + lookup("(int) (Math.random() * 3000)", 'join="inner"') + writer("m"))
    assert "keys to look up in table were not the same" in spread(broadcast="0", status=1).stderr
    assert files_in("spread") == {}


def test_the_driver_steers_and_its_state_reaches_the_tasks():
    Path("settings.csv").write_text("key,value\nfactor,1.25\n")
    Path("child.xml").write_text(
        '<job format="1"><context name="file" type="path"/><context name="to" type="path"/>'
        '<file-input-delimited id="again" file="${file}"/><file-output-json from="again" file="${to}"/></job>'
    )
    numbers("b", 500)
    job(
        '<context name="factor" type="decimal"/>'
        '<file-input-delimited id="settings" file="settings.csv"/><context-load from="settings"/>'
        '<java id="prepare">globalMap.put("suffix", "!"); System.setProperty("p", "?");</java>'
        '<trigger from="settings" on="subjob-ok" to="prepare"/><trigger from="prepare" on="subjob-ok" to="names"/>'
        '<for-each id="names"><item value="&quot;in&quot;"/><item value="&quot;b&quot;"/></for-each>'
        '<trigger from="names" on="each" to="in"/>'
        + numbers().replace("in.csv", "${names.value}.csv")
        + '<java-row id="j" from="in"><column name="x" type="decimal"/><column name="y"/>'
        'output_row.x = input_row.n * context.factor; output_row.y = names.value + globalMap.get("suffix") + System.getProperty("p");</java-row>'
        + writer("j", "${names.value}")
        + '<run-job id="child" file="child.xml"><context name="file" value=\'context.out + "/" + names.value + ".csv"\'/>'
        '<context name="to" value=\'context.out + "/" + globalMap.get("in_NB_LINE") + ".jsonl"\'/></run-job>'
        '<trigger from="in" on="subjob-ok" to="child"/>'
    )
    run_both()
    assert sorted(files_in("spread")) == ["3000.jsonl", "500.jsonl", "b.csv", "in.csv"]
    assert Path("spread/3000.jsonl").is_dir()


def test_a_source_that_cannot_be_split_has_one_task():
    job(
        numbers().replace(' file="in.csv"', ' file="in.csv" limit="2000"')
        + '<sort id="s" from="in" by="text"/>'
        + writer("s")
    )
    assert "1 job: rows from in\n" in run_both().stdout


def test_what_a_retry_would_double_or_a_split_would_change_is_refused():
    columns = '<output name="out"><column name="x" value=\'{}\'/></output>'
    for steps in (
        writer("in", more='id="bad" append="true"'),
        '<file-output-delimited id="bad" from="in" file="-"/>',
        writer("in", "{n}", 'id="bad"'),
        '<log-row id="bad" from="in"/>',
        '<database-output id="bad" from="in" url="sqlite:x.db" table="t"/>',
        '<java id="bad" from="in">System.out.println(n);</java>',
        '<java-row id="bad" from="in">new java.io.File(input_row.text).delete();</java-row>',
        '<first-seen id="bad" from="in" by="n"/>',
        '<die id="bad" from="in"/>',
        '<store-output id="bad" from="in" store="s"/>',
        '<map id="bad" from="in">' + columns.format('Numeric.sequence("s", 1, 1)') + "</map>",
        '<map id="m" from="in">'
        + columns.format("(Object) n")
        + '</map><unite id="bad" from="m"/>'
        + writer("bad"),
        numbers("table") + lookup(more='reload="always"').replace('"m"', '"bad"'),
    ):
        job(numbers() + writer("in", "first") + steps)
        done = spread(status=2)
        assert ": bad: the job cannot run on a cluster: " in done.stderr, (steps, done.stderr)
        assert done.stdout == "" and not Path("spread").exists()


def test_an_object_that_stays_with_the_driver_is_not_read_as_null():
    job(
        '<java id="j">globalMap.put("list", new java.util.ArrayList());</java><trigger from="j" on="subjob-ok" to="in"/>'
        + numbers()
        + '<filter id="f" from="in" condition=\'globalMap.get("list") != null\'/>'
        + writer("f")
    )
    assert (
        'f: the job cannot run on a cluster: its code could read the Java object in "list"'
        in spread(status=2).stderr
    )


def test_a_folder_replaces_only_a_file_or_the_parts_of_a_run():
    job(numbers() + writer("in"))
    Path("spread").mkdir()
    Path("spread/in.csv").write_text("old")
    Path("spread/in.csv").chmod(0o600)
    run_both()
    assert Path("spread/in.csv").stat().st_mode & 0o777 == 0o700
    run_both(task="1M")
    assert len(parts_of("spread/in.csv")) == 1
    Path("spread/in.csv/notes.txt").write_text("mine")
    assert "the folder has notes.txt" in spread(status=1).stderr
    assert sorted(os.listdir("spread/in.csv")) == ["_SUCCESS", "notes.txt", "part-00000.csv"]
    job(numbers() + writer("in", more='if-exists="fail"'))
    assert "exists already" in spread(status=1).stderr
    job(numbers() + writer("in", "twice") + writer("in", "twice"))
    assert "a subjob can write a file only once" in spread(status=1).stderr
    assert os.listdir("spread") == ["in.csv"]


run_tests(in_folders(globals()))
