"""tWaitForFile and tInfiniteLoop. Each turn makes the change that the next scan is to find."""

from control import ITERATE, die, lines, log, tell
from talend import in_projects, quoted, same
from tap import run_tests

KEYS = (
    "CURRENT_ITERATION:Integer PRESENT_FILE DELETED_FILE CREATED_FILE UPDATED_FILE FILENAME NOT_UPDATED_FILE"
)


def wait(job, mask="*.txt", schema="", **settings):
    usual = {
        "DIRECTORY": '"in"',
        "FILEMASK": quoted(mask),
        "WAIT": 0,
        "INCLUDE_PRESENT": True,
        "MAX_ITERATIONS": 9,
    }
    return job.step("tWaitForFile", schema, **(usual | settings))


def events(project, code, *keys, **settings):
    """The turn of the one file that is there runs the code."""
    project.write("in/a.txt", "old")
    job = project.job(f"Wait{len(project.jobs)}")
    source = wait(job, **settings)
    job.link(
        source,
        tell(job, *(f"{source.id}_{key}" for key in ("CURRENT_ITERATION", "FILENAME", *keys))),
        ITERATE,
    )
    change = f'if ((Integer) globalMap.get("{source.id}_CURRENT_ITERATION") == 1) {{ {code} }}'
    job.link(source, job.step("tJava", CODE=change), ITERATE)
    return [line.replace(str(project.files), "") for line in lines(job, twice=False)]


def write(name, text):
    return (
        f'{{ Thread.sleep(20); java.io.FileWriter w = new java.io.FileWriter("in/{name}");'
        f' w.write("{text}"); w.close(); }}'
    )


def test_each_new_file_takes_a_scan(project):
    code = write("c.txt", "") + write("b.txt", "") + write("d.csv", "")
    same(events(project, code, "CREATED_FILE"), ["1 a.txt null", "2 b.txt /in/b.txt", "3 c.txt /in/c.txt"])


def test_deleted_updated_and_unchanged_files(project):
    delete = 'new java.io.File("in/a.txt").delete();'
    same(events(project, delete, "DELETED_FILE", ACTION_ON="filedeleted")[1:], ["2 a.txt /in/a.txt"])
    same(events(project, write("a.txt", "new"), ACTION_ON="fileupdated")[1:], ["2 a.txt"])
    same(events(project, write("a.txt", "old"), ACTION_ON="fileupdated")[1:], [])
    same(events(project, write("a.txt", "new"), ACTION_ON="fileupdated", NON_UPDATE=True)[1:], ["3 a.txt"])
    same(
        events(project, delete + write("b.txt", ""), "DELETED_FILE", ACTION_ON="fileall")[1:],
        ["2 b.txt /in/a.txt"],
    )


def test_a_mask_is_a_regular_expression_with_stars(project):
    for name in "a.txt", "A.TXT", "a", "a.b.c", "ab.txt", "a_txt", "sub/a.csv":
        project.write(f"in/{name}", "")
    for mask, settings, expected in (
        ("*.txt", {}, "a.txt a_txt ab.txt"),
        ("a.txt", {"CASE_SENSITIVE": False}, "A.TXT a.txt a_txt"),
        ("a.*", {"INCLUDE_SUBDIR": True}, "a a.b.c a.txt a.csv"),
        ("*.*", {"THEN": "exitloop"}, "A.TXT"),
        ("*.txt", {"INCLUDE_PRESENT": False}, ""),
    ):
        job = project.job(f"Mask{len(project.jobs)}")
        job.link(wait(job, mask, **settings), tell(job, "tWaitForFile_1_FILENAME"), ITERATE)
        same(lines(job), expected.split())


def test_its_row_is_what_globalmap_has(project):
    project.write("in/a.txt", "")
    job = project.job()
    log(job, wait(job, schema=KEYS), KEYS)
    same(
        [line.replace(str(project.files), "") for line in lines(job, twice=False)], ["1|/in/a.txt||||a.txt|"]
    )


def test_an_infinite_loop_turns_until_something_ends_it(project):
    job = project.job()
    loop = job.step("tInfiniteLoop", WAIT_MS=1)
    turn = tell(job, "tInfiniteLoop_1_CURRENT_ITERATION")
    job.link(loop, turn, ITERATE)
    job.link(
        turn,
        die(job),
        "RUN_IF",
        CONDITION='(Integer) globalMap.get("tInfiniteLoop_1_CURRENT_ITERATION") == 3',
    )
    same(lines(job, status=4), ["1", "2", "3"])


run_tests(in_projects(globals()))
