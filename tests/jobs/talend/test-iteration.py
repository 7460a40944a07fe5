"""Iterate links, the components that they start from, and rows that cross them."""

import os
import signal
import subprocess

from control import ITERATE, OK, SUBJOB_ERROR, SUBJOB_OK, compute, count_to, crash, lines, log, say, tell
from mapper import Java, Mapper, printed, rows, table
from talend import MERGE, in_projects, quoted, same
from tap import run_tests

PATH = '(String) globalMap.get("tFileList_1_CURRENT_FILEPATH")'
TURN = Java('(Integer) globalMap.get("tLoop_1_CURRENT_VALUE")')


def list_files(job, *masks, **settings):
    return job.step(
        "tFileList",
        **({"DIRECTORY": '"in"', "FILES": table("FILEMASK", *([quoted(m)] for m in masks))} | settings),
    )


def read(job, name=PATH):
    return job.step("tFileInputDelimited", "text", FILENAME=name)


def listed(project, *masks, **settings):
    job = project.job(f"List{len(project.jobs)}")
    job.link(list_files(job, *masks, **settings), tell(job, "tFileList_1_CURRENT_FILE"), ITERATE)
    return lines(job)


def test_tloop_counts_either_way_and_reads_its_end_anew(project):
    job = project.job()
    job.context(last=("Integer", "2"))
    for settings in (
        {"FROM": 3, "TO": -1, "STEP": -2, "INCREASE": False},
        {"FROM": 0, "TO": "context.last", "STEP": 2, "INCREASE": True},
        {"FROM": 5, "TO": 1, "STEP": -1, "INCREASE": True},
    ):
        loop = job.step("tLoop", FORLOOP=True, **settings)
        job.link(loop, tell(job, f"{loop.id}_CURRENT_ITERATION", f"{loop.id}_CURRENT_VALUE"), ITERATE)
    same(lines(job), ["1 3", "2 1", "3 -1", "1 0", "2 2"])


def test_a_while_loop_sees_what_its_turns_have_done(project):
    job = project.job()
    condition = '!"3".equals("" + globalMap.get("tLoop_1_CURRENT_ITERATION"))'
    job.link(job.step("tLoop", FORLOOP=False, WHILELOOP=True, CONDITION=condition), say(job, "turn"), ITERATE)
    same(lines(job), 3 * ["turn"])


def test_a_while_loop_may_have_a_variable(project):
    job = project.job()
    loop = job.step(
        "tLoop", FORLOOP=False, WHILELOOP=True, DECLARATION="int i=4", CONDITION="i<7", ITERATION="i+=2"
    )
    job.link(loop, compute(job, 'i + " " + globalMap.get("tLoop_1_CURRENT_ITERATION")'), ITERATE)
    same(lines(job), ["4 1", "6 2"])


def test_a_turn_sees_the_rows_that_lead_to_it(project):
    job = project.job()
    project.write("in/a.csv", "x\n")
    sample = job.link(
        rows(job, "name n:int", ("a", 1)), job.step("tSampleRow", "name n:int", RANGE='"1"'), name="first"
    )
    source = job.link(
        job.link(sample, job.step("tFlowToIterate"), name="last"),
        read(job, '"in/" + last.name + ".csv"'),
        ITERATE,
    )
    job.link(
        job.link(source, job.step("tFlowToIterate"), name="line"),
        compute(job, "line.text + first.n + last.name"),
        ITERATE,
    )
    same(lines(job), ["x1a"])


def test_any_source_of_rows_can_iterate(project):
    job = project.job()
    job.link(rows(job, "n:int", 1, 2), say(job, "row"), ITERATE)
    job.link(job.step("tJava", CODE='System.out.println("java");'), say(job, "once"), ITERATE)
    same(lines(job), ["row", "row", "java", "once"])


def test_turns_nest_and_fire_component_triggers_each_time(project):
    job = project.job()
    outer = job.step("tForeach", VALUES=table("VALUE", ['"a"'], ["7"]))
    inner = job.link(outer, count_to(job, 2), ITERATE)
    body = job.link(inner, tell(job, "tForeach_1_CURRENT_VALUE", "tLoop_1_CURRENT_VALUE"), ITERATE)
    job.link(body, say(job, "-"), OK)
    job.link(inner, say(job, "inner done"), OK)
    job.link(outer, say(job, "all done"), SUBJOB_OK)
    same(lines(job), ["a 1", "-", "a 2", "-", "inner done", "7 1", "-", "7 2", "-", "inner done", "all done"])


def test_tfilelist_goes_by_path_and_gives_its_keys(project):
    for name in "b.csv", "a.tar.gz", "B", "sub/c.csv":
        project.write(f"in/{name}", "")
    job = project.job()
    keys = [
        f"tFileList_1_{key}"
        for key in ("NB_FILE", "CURRENT_FILEEXTENSION", "CURRENT_FILEDIRECTORY", "CURRENT_FILEPATH")
    ]
    job.link(list_files(job, INCLUDSUBDIR=True), tell(job, *keys), ITERATE)
    same(
        [line.replace(f"{project.files}/", "") for line in lines(job, twice=False)],
        ["1  in in/B", "2 gz in in/a.tar.gz", "3 csv in in/b.csv", "4 csv in/sub in/sub/c.csv"],
    )


def test_tfilelist_matches_whole_names_and_sorts(project):
    for age, (name, size) in enumerate(
        [("b.csv", 1), ("a.CSV", 3), ("c.csv.bak", 2), ("sub/d", 0), ("e.txt", 1)]
    ):
        project.write(f"in/{name}", size * "x")
        os.utime(project.files / "in" / name, (1000 - age, 1000 - age))
    same(listed(project, "*.csv", "?.t[xy]t", "b.*"), ["b.csv", "e.txt"])
    same(listed(project, "*.csv", CASE_SENSITIVE="NO"), ["a.CSV", "b.csv"])
    same(listed(project, "[a-c]\\.csv.*", GLOBEXPRESSIONS=False), ["b.csv", "c.csv.bak"])
    same(listed(project, IFEXCLUDE=True, EXCLUDEFILEMASK='"*.bak,a*"'), ["b.csv", "e.txt"])
    same(listed(project, LIST_MODE="DIRECTORIES"), ["sub"])
    same(
        listed(project, LIST_MODE="BOTH", ORDER_BY_FILESIZE=True),
        ["sub", "b.csv", "e.txt", "c.csv.bak", "a.CSV"],
    )
    same(
        listed(project, ORDER_BY_MODIFIEDDATE=True, ORDER_ACTION_ASC=False),
        ["b.csv", "a.CSV", "c.csv.bak", "e.txt"],
    )


def test_a_missing_folder_has_no_files_and_the_list_is_complete_at_once(project):
    same(listed(project), [])
    job = project.job()
    job.link(list_files(job, ERROR=True), say(job, "turn"), ITERATE)
    assert "No file found in directory" in job.run(status=1).err

    project.write("in/a.csv", "1\n")
    job = project.job("Adds")
    source = job.link(list_files(job), read(job), ITERATE)
    job.chain(
        source, job.step("tLogRow", "text"), job.step("tFileOutputDelimited", "text", FILENAME='"in/b.csv"')
    )
    same(lines(job), ["1"])


def test_tflowtoiterate_publishes_typed_values(project):
    job = project.job()
    step = job.link(
        rows(job, "n:int name", (1, "a"), (2, None)), job.step("tFlowToIterate", DEFAULT_MAP=True), name="pet"
    )
    job.link(
        step, compute(job, '(Integer) globalMap.get("pet.n") * 2 + " " + globalMap.get("pet.name")'), ITERATE
    )
    job.link(step, tell(job, "tFlowToIterate_1_CURRENT_ITERATION", "tFlowToIterate_1_NB_LINE"), OK)
    mapped = job.step("tFlowToIterate", DEFAULT_MAP=False, MAP=table("KEY VALUE", ['"key"', "name"]))
    job.link(rows(job, "name", "x"), mapped, name="other")
    job.link(mapped, tell(job, "key", "other.name"), ITERATE)
    same(lines(job), ["2 a", "4 null", "2 2", "x null"])


def test_titeratetoflow_gives_the_rows_of_all_turns_afterwards(project):
    job = project.job()
    again = job.step("tForeach", VALUES=table("VALUE", ["1"], ["2"]))
    outer = job.link(job.link(again, say(job, "run"), ITERATE), count_to(job, 2), OK)
    inner = job.link(outer, count_to(job, 2), ITERATE)
    job.link(outer, say(job, "turn"), ITERATE)
    job.link(outer, say(job, "after"), SUBJOB_OK)
    mapping = table("SCHEMA_COLUMN VALUE", ["a", TURN], ["b", TURN.replace("_1", "_2")], ["c", ""])
    log(
        job,
        job.link(inner, job.step("tIterateToFlow", "a:int b:Integer c:int", MAPPING=mapping), ITERATE),
        "a:int b:Integer c:int",
    )
    same(lines(job), 2 * ["run", "turn", "turn", "1|1|0", "1|2|0", "2|1|0", "2|2|0", "after"])


def test_what_follows_tunite_begins_and_ends_once(project):
    project.write("in/a.csv", "a1\na2\n")
    project.write("in/b.csv", "b1\n")
    job = project.job()
    unite, loop, files = job.step("tUnite", "text"), count_to(job, 2), list_files(job)
    job.link(
        job.link(loop, rows(job, "text", Java(f'"n" + {TURN}')), ITERATE), unite, style=MERGE, merge_order=3
    )
    job.link(job.link(files, read(job), ITERATE), unite, style=MERGE, merge_order=1)
    job.link(rows(job, "text", "fixed"), unite, style=MERGE, merge_order=2)
    job.link(unite, job.step("tFileOutputDelimited", "text", FILENAME='"all.csv"', INCLUDEHEADER=True))
    job.link(say(job, "before"), files, SUBJOB_OK)
    job.link(files, tell(job, "tFileOutputDelimited_1_NB_LINE"), SUBJOB_OK)
    same(lines(job), ["before", "6"])
    same(project.read("all.csv").split(), ["text", "a1", "a2", "b1", "fixed", "n1", "n2"])


def test_a_failure_in_a_turn_fails_the_tunite_too(project):
    job = project.job()
    loop, unite = count_to(job, 2), job.step("tUnite", "text")
    job.link(job.link(loop, crash(job), ITERATE), unite, style=MERGE, merge_order=1)
    job.link(unite, job.step("tFileOutputDelimited", "text", FILENAME='"all.csv"'))
    job.link(loop, say(job, "handled"), SUBJOB_ERROR)
    job.link(loop, say(job, "never"), SUBJOB_OK)
    same(lines(job), ["handled"])
    assert not (project.files / "all.csv").exists()


def gather(project, *after_each):
    """A job that unites the files in `in`, with steps that follow the reading of each."""
    job = project.job()
    files, unite = job.step("tFileList", DIRECTORY='"in"'), job.step("tUnite", "n:int")
    read = job.link(
        files, job.step("tFileInputDelimited", "n:int", FILENAME=PATH, DIE_ON_ERROR=True), ITERATE
    )
    job.link(read, unite, style=MERGE, merge_order=1)
    for kind, settings in after_each:
        job.link(read, job.step(kind, **settings), OK)
    job.link(unite, job.step("tFileOutputDelimited", "n:int", FILENAME='"all.csv"'))
    return job


DELETE = "tFileDelete", {"FILENAME": PATH}
MOVE = "tFileCopy", {"FILENAME": PATH, "DESTINATION": '"done"', "REMOVE_FILE": True, "REPLACE_FILE": False}


def test_gathered_files_stay_until_their_rows_are_written(project):
    for removal in DELETE, MOVE:
        project.write("in/a.txt", "1\n")
        project.write("in/b.txt", "x\n")
        job = gather(project, removal)
        job.run(status=1)
        same(sorted(os.listdir(project.files / "in")), ["a.txt", "b.txt"])
        project.write("in/b.txt", "2\n")
        job.run()
        same((project.read("all.csv"), os.listdir(project.files / "in")), ("1\n2\n", []))
    same(sorted(os.listdir(project.files / "done")), ["a.txt", "b.txt"])


def test_gathered_files_outlast_a_signal_and_a_kill(project):
    project.write("in/a.txt", "1\n")
    job = gather(
        project, DELETE, ("tJava", {"CODE": 'System.out.println("read");'}), ("tSleep", {"PAUSE": 600})
    )
    project.save()
    for number in signal.SIGTERM, signal.SIGKILL:
        with subprocess.Popen(
            [os.environ["MILLRACE"], "run", job.path, "--quiet"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as run:
            same(run.stdout.readline(), b"read\n")
            run.send_signal(number)
        same((project.read("in/a.txt"), (project.files / "all.csv").exists()), ("1\n", False))


def test_a_scratch_file_goes_at_once_and_the_rows_so_far_outlast_a_failure(project):
    project.write("in/a.txt", "1\n")
    project.write("in/b.txt", "x\n")
    scratch = {"FILENAME": '"scratch"'}
    gather(project, ("tFileTouch", scratch), ("tFileDelete", scratch), DELETE).run(status=1)
    same((project.read("all.csv"), os.listdir(project.files / "in")), ("1\n", ["b.txt"]))
    assert not (project.files / "scratch").exists()


def test_each_turn_writes_a_file_anew_unless_it_appends(project):
    job = project.job()
    source = job.link(count_to(job, 3), rows(job, "n:int", TURN), ITERATE)
    last = job.step("tFileOutputDelimited", "n:int", FILENAME='"last.csv"')
    job.chain(
        source,
        last,
        job.step("tFileOutputDelimited", "n:int", FILENAME='"all.csv"', APPEND=True, INCLUDEHEADER=True),
    )
    job.run()
    same((project.read("last.csv"), project.read("all.csv")), ("3\n", "n\n1\n2\n3\n"))


def test_a_lookup_is_loaded_once_before_the_turns(project):
    job = project.job()
    loop = count_to(job, 2)
    mapper = Mapper(job, job.link(loop, rows(job, "n:int", TURN), ITERATE))
    mapper.lookup(rows(job, "seen", Java('"" + globalMap.get("tLoop_1_CURRENT_VALUE")')), "side")
    mapper.output("out", "n:int=main.n", "seen=side.seen")
    same(printed(job), ["1|null", "2|null"])


def test_of_an_iterated_lookup_the_last_turn_counts(project):
    for reload in "LOAD_ONCE", "RELOAD":
        job = project.job(reload)
        mapper = Mapper(job, rows(job, "name", "a", "b"))
        mapper.lookup(
            job.link(count_to(job, 3), rows(job, "n:int", TURN), ITERATE), "side", lookupMode=reload
        )
        mapper.output("out", "name=main.name", "n:int=side.n")
        same(printed(job), ["a|3", "b|3"])


def test_the_triggers_of_a_lookup_fire_before_the_main_flow(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "name", "a"))
    side = rows(job, "n:int", 1)
    mapper.lookup(side, "side")
    mapper.output("out", "name=main.name", "n:int=side.n")
    job.link(side, say(job, "loaded"), OK)
    same(printed(job), ["loaded", "a|1"])


run_tests(in_projects(globals()))
