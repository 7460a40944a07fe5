"""The order of a Talend job's subjobs, its exit codes, its catchers and its launcher."""

import re

from control import (
    ERROR,
    ITERATE,
    LOGS,
    MOMENT,
    OK,
    SUBJOB_ERROR,
    SUBJOB_OK,
    compute,
    count_to,
    crash,
    die,
    lines,
    log,
    say,
    tell,
)
from mapper import rows
from talend import columns, in_projects, same
from tap import run_tests

WHO = columns(
    "pid father_pid root_pid system_pid:Long project job job_repository_id job_version context origin"
)
STATISTICS = [MOMENT, *WHO, "message_type", "message", "duration:Long"]
METERS = [MOMENT, *WHO, "label", "count:Integer", "reference:Integer", "thresholds"]


def catch(job, kind, schema, shown, **settings):
    """Prints some columns of what a catcher gives."""
    return log(job, job.step(kind, schema, **settings), shown)


def test_prejob_and_postjob_go_around_the_others_in_file_order(project):
    job = project.job()
    job.link(job.step("tPostjob"), say(job, "post"), OK)
    second, first = say(job, "one"), say(job, "two")
    job.link(job.step("tPrejob"), say(job, "pre"), OK)
    job.link(second, say(job, "after one"), SUBJOB_OK)
    job.link(first, say(job, "after two"), SUBJOB_OK)
    same(lines(job), ["pre", "one", "after one", "two", "after two", "post"])


def test_a_failure_ends_only_its_own_chain(project):
    job = project.job()
    job.link(job.step("tPrejob"), crash(job), OK)
    first = say(job, "first")
    job.link(job.link(first, crash(job), SUBJOB_OK), say(job, "never"), SUBJOB_OK)
    job.link(first, say(job, "nor this"), SUBJOB_OK)
    say(job, "later")
    job.link(job.step("tPostjob"), say(job, "post"), OK)
    same(lines(job, status=1), ["first", "later", "post"])


def test_the_state_of_a_subjob_covers_all_that_it_triggers(project):
    job = project.job()
    first, second = say(job, "first"), crash(job)
    keys = [f"{step.id}_SUBPROCESS_STATE" for step in (first, second)]
    job.link(first, tell(job, *keys), SUBJOB_OK)
    job.link(second, tell(job, *keys), SUBJOB_ERROR)
    job.link(job.step("tPostjob"), tell(job, *keys), OK)
    same(lines(job), ["first", "0 null", "1 0", "1 -1"])


def test_component_triggers_fire_upstream_first_and_before_those_of_the_subjob(project):
    job = project.job()
    source = rows(job, "n:int", 1, 2)
    shown = log(job, source, "n:int")
    job.link(source, say(job, "subjob"), SUBJOB_OK)
    job.link(shown, say(job, "log"), OK)
    job.link(
        source,
        say(job, "if two"),
        "RUN_IF",
        CONDITION='(Integer) globalMap.get("tFixedFlowInput_1_NB_LINE") == 2',
    )
    job.link(source, say(job, "never"), "RUN_IF", CONDITION="1 > 2 // no")
    job.link(source, say(job, "source"), OK)
    same(lines(job), ["1", "2", "if two", "source", "log", "subjob"])


def test_what_follows_a_sort_begins_once_all_before_it_has_ended(project):
    job = project.job()
    criteria = [{"COLNAME": "n", "SORT": "num", "ORDER": "asc"}]
    name = 'globalMap.get("tFixedFlowInput_1_NB_LINE") + ".csv"'
    job.chain(
        log(job, rows(job, "n:int", 2, 1), "n:int"),
        job.step("tSortRow", "n:int", CRITERIA=criteria),
        job.step("tLogRow", "n:int", PRINT_HEADER=True),
        job.step("tFileOutputDelimited", "n:int", FILENAME=name),
    )
    same(lines(job), ["2", "1", "n", "1", "2"])
    same(project.read("2.csv"), "1\n2\n")


def test_a_condition_that_throws_fails_its_subjob(project):
    job = project.job()
    first = say(job, "first")
    job.link(first, say(job, "never"), "RUN_IF", CONDITION='(Boolean) globalMap.get("unset")')
    job.link(first, say(job, "nor this"), SUBJOB_OK)
    done = job.run(status=1)
    same(done.out, "first\n")
    assert "tFixedFlowInput_1: the condition for tFixedFlowInput_2" in done.err


def test_a_handled_error_exits_0_and_runs_both_kinds_of_handler(project):
    job = project.job()
    failing = crash(job)
    job.link(failing, say(job, "subjob"), SUBJOB_ERROR)
    job.link(failing, compute(job, 'globalMap.get("tFileInputDelimited_1_ERROR_MESSAGE") != null'), ERROR)
    job.link(log(job, failing, "text"), say(job, "not the one that failed"), ERROR)
    job.link(failing, say(job, "never"), OK)
    same(lines(job), ["true", "subjob"])


def test_a_handler_is_only_for_its_own_subjob_and_its_turns(project):
    job = project.job()
    loop = count_to(job, 3)
    job.link(job.link(loop, say(job, "turn"), ITERATE), crash(job), OK)
    job.link(loop, say(job, "not handled here"), SUBJOB_ERROR)
    same(lines(job, status=1), ["turn"])

    job = project.job("Own")
    loop = count_to(job, 3)
    job.link(loop, crash(job), ITERATE)
    job.link(loop, tell(job, "tLoop_1_CURRENT_VALUE"), SUBJOB_ERROR)
    same(lines(job), ["1"])


def test_the_code_of_tdie_lasts_only_if_nothing_starts_after_it(project):
    job = project.job()
    dying = die(job, 7)
    assert "gave up" in job.run(status=7).err
    job.link(
        job.step("tPostjob"), tell(job, "tDie_1_DIE_MESSAGE", "tDie_1_DIE_CODE", "tDie_1_DIE_PRIORITY"), OK
    )
    same(lines(job, status=1), ["gave up 7 5"])

    job = project.job("Handled")
    dying = die(job)
    job.link(dying, say(job, "handler"), SUBJOB_ERROR)
    same(lines(job, status=1), ["handler"])


def test_tdie_on_a_row_link_fires_at_the_first_row(project):
    job = project.job()
    shown = log(job, rows(job, "n:int", 5, 6), "n:int")
    job.link(shown, job.step("tDie", MESSAGE='"bad " + last.n', CODE="last.n"), name="last")
    done = job.run(status=5)
    same(done.out, "5\n")
    assert "bad 5" in done.err


def test_exit_jvm_ends_the_job_at_once(project):
    job = project.job()
    job.link(die(job, 9, EXIT_JVM=True), say(job, "handler"), SUBJOB_ERROR)
    say(job, "later")
    job.link(job.step("tPostjob"), say(job, "post"), OK)
    same(lines(job, status=9), [])


def test_parallel_work_runs_in_order_with_a_note(project):
    job = project.job()
    job.settings(MULTI_THREAD_EXECATION=True)
    fork = job.step("tParallelize", WAIT_FOR="All")
    job.link(fork, say(job, "joined"), "SYNCHRONIZE")
    for branch in say(job, "a"), crash(job), say(job, "b"):
        job.link(fork, branch, "PARALLELIZE")
    job.link(count_to(job, 2), tell(job, "tLoop_1_CURRENT_VALUE"), ITERATE, ENABLE_PARALLEL=True)
    same(lines(job, status=1), ["a", "b", "joined", "1", "2"])
    same(sum("one after another" in note for note in job.check()["notes"]), 3)


def test_tlogcatcher_runs_once_for_each_event(project):
    job = project.job()
    catch(job, "tLogCatcher", LOGS, "project job context priority:Integer type origin code:Integer")
    warn = job.step("tWarn", "n:int", MESSAGE='"at " + in.n', CODE=42, PRIORITY=3)
    job.link(rows(job, "n:int", 1, 2), warn, name="in")
    log(job, warn, "n:int")
    job.link(warn, tell(job, "tWarn_1_WARN_MESSAGES", "tWarn_1_WARN_CODE", "tWarn_1_WARN_PRIORITY"), OK)
    job.link(crash(job), say(job, "handler comes first"), SUBJOB_ERROR)
    job.link(die(job), say(job, "handler comes last"), SUBJOB_ERROR)
    done = job.run(status=1)
    warning = "TESTS|Test|Default|3|tWarn|tWarn_1|42"
    same(
        done.out.splitlines(),
        [warning, "1", warning, "2", "at 2 42 3"]
        + ["handler comes first", "TESTS|Test|Default|6|Java Exception|tFileInputDelimited_1|1"]
        + ["TESTS|Test|Default|5|tDie|tDie_1|4", "handler comes last"],
    )
    assert "at 1" not in done.err


def test_tlogcatcher_catches_only_what_is_ticked_and_not_its_own_failure(project):
    job = project.job()
    shown = catch(job, "tLogCatcher", LOGS, "origin message", CATCH_TDIE=False)
    job.link(shown, crash(job), OK)
    die(job)
    job.step("tWarn", MESSAGE='globalMap.get("unset")')
    out = lines(job, status=1, twice=False)
    same(out[0], "tWarn_1|null")
    same([line.split("|")[0] for line in out[1:]], ["tFileInputDelimited_1"])


def test_tstatcatcher_hears_the_job_and_the_steps_that_ask(project):
    job = project.job()
    catch(job, "tStatCatcher", STATISTICS, "job_repository_id job_version origin message_type message")
    job.link(job.step("tPrejob"), say(job, "pre"), OK)
    log(job, rows(job, "n:int", 1), "n:int", TSTATCATCHER_STATS=True)
    job.step("tDie", TSTATCATCHER_STATS=True)
    job.link(job.step("tPostjob"), say(job, "post"), OK)
    same(
        [line.replace("_idTest|0.1|", "") for line in lines(job, status=1)],
        ["pre", "|begin|", "tLogRow_3|begin|", "1", "tLogRow_3|end|success"]
        + ["tDie_1|begin|", "tDie_1|end|failure", "post", "|end|failure"],
    )


def test_tflowmetercatcher_runs_once_at_the_end_of_the_subjob(project):
    job = project.job()
    catch(job, "tFlowMeterCatcher", METERS, "origin label count:Integer reference:Integer thresholds")
    loop, source = count_to(job, 2), rows(job, "n:int", 1, 2, 3)
    job.link(loop, source, ITERATE)
    sample = job.link(
        source, job.step("tSampleRow", "n:int", RANGE='"1"'), name="all", MONITOR_CONNECTION=True
    )
    limits = [{"LABEL": "low", "BOTTOM": 0, "TOP": 5, "COLOR": "1;2;3"}]
    settings = {"USEROWLABEL": False, "METTERLABEL": '"kept"', "ABSOLUTE": "Relative", "CONNECTIONS": "all"}
    job.link(sample, job.step("tFlowMeter", "n:int", THRESHLODS=limits, **settings))
    job.link(loop, say(job, "next"), SUBJOB_OK)
    same(lines(job), 2 * ["vFlowMeter_all|all|3||", "tFlowMeter_1|kept|1|3|low|0|5|1|2|3"] + ["next"])


def test_the_settings_switch_catchers_on(project):
    job = project.job()
    job.settings(ON_LOGCATCHER_FLAG=True, ON_STATCATCHER_FLAG=True, ON_CONSOLE_FLAG=True, ON_FILES_FLAG=True)
    job.settings(
        FILE_PATH='"logs"', FILENAME_LOGS='"logs.log"', FILENAME_STATS='"stats.log"', ENCODING="UTF-8"
    )
    job.settings(CATCH_USER_WARNING=True, CATCH_USER_ERRORS=False)
    for text in "é", "again":
        job.step("tWarn", MESSAGE=f'"{text}"')
    die(job)
    out = lines(job, "--pid=me", "--root_pid", "top", status=4, twice=False)
    logs = project.read("logs/logs.log").splitlines()
    same(
        [line[20:] for line in logs],
        [f"me;top;me;TESTS;Test;Default;4;tWarn;tWarn_{end};42" for end in ("1;é", "2;again")],
    )
    same(
        [line.split(";")[11:13] for line in project.read("logs/stats.log").splitlines()],
        [["begin", ""], ["end", "failure"]],
    )
    assert all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\|me\|", line) for line in out) and len(out) == 4


def test_the_launcher_sets_contexts(project):
    job = project.job()
    for name, text in ("Default", "usual"), ("Prod", "live"):
        job.context(
            name, text=text, n=("Integer", "1"), day=("Date", "2020-01-31 00:00:00"), on=("Boolean", "true")
        )
    compute(job, 'context.text + " " + context.n + " " + context.day.getTime() / 86400000 + " " + context.on')

    def run(*arguments):
        done = job.run(*arguments)
        return done.out.replace("18291", "18292").rstrip("\n"), done.err

    same(
        run("--context=Default", "--context=Prod", "--stat_port=3", "--context_type", "n=id_Integer")[0],
        "live 1 18292 true",
    )
    same(
        run("--context_param text=a=b\\tc\\\\d", "--context_param", "n=2", "--context_param=on=yes")[0],
        "a=b\tc\\d 2 18292 false",
    )
    same(
        run("-c", "text=C:\\temp", "-c", "day=dd/MM/yyyy HH;03/01/1970 12", "-c", "unknown=1")[0],
        "C:\\temp 1 2 true",
    )
    out, err = run("--context_param", "text=<TALEND_NULL>", "--context_param", "n=1.5")
    same(out, "null null 18292 true")
    assert "Null value will be used for context parameter n" in err
    assert re.search(r"\n\d+ milliseconds\n$", job.run("--watch", "--log4jLevel=WARN", twice=False).out)


def test_an_unset_context_keeps_a_job_from_running_only_where_it_is_sure_to_be_read(project):
    job = project.job()
    job.context(code=("Integer", ""))
    first = say(job, "first")
    job.link(first, die(job, "context.code"), SUBJOB_ERROR)
    same(lines(job), ["first"])
    assert "code is null" in job.check()["notes"][0]
    job.link(first, die(job, "context.code"), SUBJOB_OK)
    assert "tDie_2" in job.problems()


def test_an_unknown_context_is_warned_of_and_has_no_values(project):
    job = project.job()
    job.context(text="usual")
    compute(job, "context.text")
    done = job.run("--context=Typo")
    same(done.out, "null\n")
    same(done.err.count("Could not find the context Typo"), 1)


run_tests(in_projects(globals()))
