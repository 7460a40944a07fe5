"""What the importer does for every component: settings, contexts, links, joblets and projects."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from control import call
from talend import LOOKUP, MERGE, column, element, in_projects, same
from tap import millrace, run_tests

PETS = "name:String age:Integer"


def read_pets(job, schema=PETS, **settings):
    job.project.write("pets.csv", "Rex;3\nTom;\n")
    return job.step("tFileInputDelimited", schema, **({"FILENAME": '"pets.csv"'} | settings))


def show_pets(job, **settings):
    return job.chain(read_pets(job, **settings), job.step("tLogRow", PETS))


def file_of(job):
    return ElementTree.fromstring(job.imported()).find("file-input-delimited").get("file")


def test_a_job_runs_as_it_is_and_imported(project):
    job = project.job()
    show_pets(job)
    same(job.run().out, "Rex|3\nTom|\n")


def test_settings_become_text_with_expressions_in_it(project):
    for number, (java, expected) in enumerate(
        {
            'context.dir + "/a" + ".csv"': "${dir}/a.csv",
            '"C:\\\\in\\\\" + context.dir+context.dir': "C:\\in\\${dir}${dir}",
            '((String)globalMap.get("k")) + ".csv" // the file': '${((String)globalMap.get("k"))}.csv',
            '1 + 2 + ".csv"': '${1 + 2 + ".csv"}',
            '"a" + 1 + 2': "a12",
            'context.n > 1 ? "a" : "b" + "c";': '${context.n > 1 ? "a" : "b" + "c"}',
            '"${x}" + "\\u0001"': '${"${x}"}${"\\001"}',
        }.items()
    ):
        job = project.job(f"Job{number}")
        job.context(dir="in", n=("Integer", "2"))
        show_pets(job, FILENAME=java)
        same(file_of(job), expected)
        same(job.problems(), "")


def test_context_values_lose_their_quotes_and_come_in_sets(project):
    job = project.job()
    job.root.set("defaultContext", "Dev")
    job.context("Default", file="none.csv", most=("Integer", "1"))
    job.context("Dev", file='"pets.csv"', most=("Integer", ""), price=("String", "${5}"))
    job.context("Prod", file="pets.csv", most=("Integer", "1"))
    show_pets(job, FILENAME="context.file", LIMIT="context.most == null ? -1 : context.most")
    same(job.run().out, "Rex|3\nTom|\n")
    same(job.run("--context=Prod").out, "Rex|3\n")
    same(job.run("--context=Default").out, "")
    same(
        job.run("--context=Default", "--context_param", "file=" + str(project.files / "pets.csv")).out,
        "Rex|3\n",
    )


def test_a_number_that_nothing_gives_is_a_problem(project):
    job, parent = project.job(), project.job("Parent")
    job.context(header="")
    job.step("tJava", CODE='globalMap.put("other", 1);')
    show_pets(job, HEADER="Integer.parseInt(context.header)")
    assert "skip" in job.problems()
    same(job.run("-c", "header=0").out.count("\n"), 2)
    call(parent, job, given={"header": '"1"'})
    same(parent.run().out, "Tom|\n")


def test_a_number_may_be_left_for_the_code_to_give(project):
    job = project.job()
    job.context(header=("Integer", ""))
    job.step("tSetGlobalVar", VARIABLES=[{"KEY": '"n"', "VALUE": "context.header = 1"}])
    show_pets(job, HEADER="context.header")
    same(job.run().out, "Tom|\n")


def test_a_path_may_be_left_for_the_caller_to_give(project):
    job = project.job()
    job.context(source="", target="")
    job.link(
        show_pets(job, FILENAME="context.source"),
        job.step("tFileOutputDelimited", PETS, FILENAME="context.target"),
    )
    answer = job.check()
    assert answer["ok"] and "needs a value from -c" in "".join(answer["notes"])
    assert "the path is empty" in job.run(status=1).err
    assert "no such file" in job.run("-c", "target=/dev/null").err


def test_a_name_may_be_left_for_the_code_to_give(project):
    job = project.job()
    job.context(sheet="")
    job.step("tJava", CODE='if (pid.equals("named")) context.sheet = "Pets";')
    job.link(
        show_pets(job), job.step("tFileOutputExcel", PETS, FILENAME='"out.xls"', SHEETNAME="context.sheet")
    )
    assert "no sheet named" in job.run(status=1).err
    same(job.run("--pid=named").out, "Rex|3\nTom|\n")


def test_a_number_that_asks_for_fuzzy_lookups_is_a_problem(project):
    job = project.job()
    job.link(read_pets(job), job.step("tMap", LEVENSHTEIN="0", JACCARD="0", LKUP_PARALLELIZE=True))
    assert not re.search("fuzzy|LKUP", job.problems())
    job.link(read_pets(job), job.step("tMap", LEVENSHTEIN="2"))
    assert "fuzzy matching" in job.problems()


def test_an_empty_path_is_a_problem_unless_an_error_link_expects_it(project):
    job = project.job()
    read = read_pets(job)
    job.link(read, job.step("tFileOutputDelimited", PETS, FILENAME='""'))
    assert "the path is empty" in job.problems()
    job.link(read, job.step("tJava", CODE='System.out.println("handled");'), "SUBJOB_ERROR")
    same(job.run().out, "handled\n")


def test_habits_that_cannot_matter_are_left_out(project):
    job = project.job()
    show_pets(job)
    habits = {"die-code", "handled-errors", "project", "version"}
    assert not habits & ElementTree.fromstring(job.imported()).attrib.keys()


def test_a_stored_password_is_never_imported(project):
    job = project.job()
    job.context(secret=("Password", "enc:system.encryption.key.v1:AAAA"))
    show_pets(job)
    assert "AAAA" not in job.imported()
    assert "-c secret=" in "".join(job.check()["notes"])


def test_what_is_switched_off_is_left_out(project):
    job = project.job()
    off = job.step("tLogRow", PETS, ACTIVATE=False, DUMMY=True)
    last = job.chain(read_pets(job), off, job.step("tLogRow", PETS, FIELDSEPARATOR='"+"'))
    job.link(last, job.step("tNoSuchThing", ACTIVATE=False), ACTIVATE=False)
    same(job.run().out, "Rex+3\nTom+\n")


def test_steps_that_nothing_leads_to_never_run(project):
    job = project.job()
    stray = job.step("tMap")
    job.link(job.step("tSapInput", PETS), stray, style=LOOKUP)
    job.link(stray, job.step("tSapCommit"), "COMPONENT_OK")
    read = read_pets(job, LIMIT=1)
    job.link(read, job.step("tLogRow", PETS))
    job.link(
        read, job.step("tFileOutputDelimited", PETS, FILENAME='"out.csv"', INCLUDEHEADER=True), "SUBJOB_OK"
    )
    same(job.run().out + project.read("out.csv"), "Rex|3\nname;age\n")
    assert "tSapCommit_1 is left out" in "".join(job.check()["notes"])


def test_an_unknown_component_or_option_is_a_problem_at_its_line(project):
    job = project.job()
    job.chain(job.step("tSapInput", PETS), job.step("tLogRow", PETS))
    show_pets(job, NEW_IN_STUDIO_9=True, UNTICKED=False)
    problems = job.check()["problems"]
    same([problem["step"] for problem in problems], ["tSapInput_1", "tFileInputDelimited_1"])
    assert "the option NEW_IN_STUDIO_9 is not supported" in problems[1]["message"]
    line = problems[0]["line"]
    same(
        problems[0],
        {"step": "tSapInput_1", "message": "the component tSapInput is not supported", "line": line},
    )
    assert "tSapInput" in job.path.read_text().splitlines()[line - 1]
    assert "tSapInput is not supported" in millrace("run", job.path, status=2).stderr.decode()

    millrace("import", job.path, "-o", project.folder / "job.xml", status=1)
    assert b"tSapInput is not supported" in millrace("check", project.folder / "job.xml", status=1).stdout


def test_subjobs_and_branches_keep_the_order_of_the_file(project):
    job = project.job()
    second, first = (job.step("tLogRow", PETS, PRINT_UNIQUE_NAME=True) for _ in range(2))
    show_pets(job, LIMIT=1)
    read = read_pets(job)
    job.link(read, first)
    job.link(read, second)
    same(job.run().out, "Rex|3\n[tLogRow_2] Rex|3\n[tLogRow_1] Rex|3\n[tLogRow_2] Tom|\n[tLogRow_1] Tom|\n")


def test_a_writer_goes_by_its_own_schema(project):
    job = project.job()
    read = [column("day:Date", "yyyyMMdd"), "price:BigDecimal", "name"]
    shown = [column("price:BigDecimal", precision=1), column("day:Date", "dd.MM.yy")]
    project.write("in.csv", "20240305;1.25;a\n")
    job.chain(
        job.step("tFileInputDelimited", read, FILENAME='"in.csv"'),
        job.step("tLogRow", shown),
        job.step("tLogRow", ["price:BigDecimal", "day:Date"]),
    )
    same(job.run().out, "1.3|05.03.24\n1.25|Tue Mar 05 00:00:00 UTC 2024\n")


def test_the_mappers_namespace_may_be_the_default_one(project):
    job = project.job()
    job.root.set("xmlns", "http://www.talend.org/mapper")
    show_pets(job)
    same(job.run().out, "Rex|3\nTom|\n")


def add_joblet(project, name, build):
    inner = project.job(name, folder="joblets")
    borders = build(inner)
    for step in borders:
        step.node.tag = "jobletNodes"
    inner.root.tag = "JobletProcess"
    inner.root.attrib.clear()
    outer = ElementTree.Element("XMI")
    outer.append(inner.root)
    inner.root = outer


def test_a_joblet_is_pasted_in_for_each_use(project):
    def build(inner):
        inner.context(mark="*")
        start, end = inner.step("INPUT", PETS), inner.step("OUTPUT", PETS)
        inner.chain(
            start, inner.step("tLogRow", PETS, PRINT_UNIQUE_NAME=True, FIELDSEPARATOR="context.mark"), end
        )
        return start, end

    add_joblet(project, "Show", build)
    job = project.job()
    job.context()
    first, second = job.step("Show"), job.step("Show")
    job.link(read_pets(job, LIMIT=1), first)
    job.link(first, second, "OUTPUT_1")
    job.link(second, job.step("tLogRow", PETS), "OUTPUT_1")
    same(job.run().out, "[Show_1_tLogRow_1] Rex*3\n[Show_2_tLogRow_1] Rex*3\nRex|3\n")


def test_triggers_pass_through_a_joblet(project):
    def build(inner):
        start, end = inner.step("TRIGGER_INPUT"), inner.step("TRIGGER_OUTPUT")
        read = read_pets(inner, LIMIT=1)
        inner.link(start, read, "SUBJOB_OK")
        inner.link(read, inner.step("tLogRow", PETS, FIELDSEPARATOR='"2"'))
        inner.link(read, end, "SUBJOB_OK")
        return start, end

    add_joblet(project, "Middle", build)
    job = project.job()
    last, use, first = read_pets(job, LIMIT=1), job.step("Middle"), read_pets(job, LIMIT=1)
    job.link(first, job.step("tLogRow", PETS, FIELDSEPARATOR='"1"'))
    job.link(last, job.step("tLogRow", PETS, FIELDSEPARATOR='"3"'))
    job.link(first, use, "SUBJOB_OK")
    job.link(use, last, "TRIGGER_OUTPUT_1", style=1)
    same(job.run().out, "Rex13\nRex23\nRex33\n")


def test_a_joblet_that_uses_itself_is_refused(project):
    add_joblet(project, "Again", lambda inner: inner.step("Again") and [])
    job = project.job()
    job.step("Again")
    assert "the joblet Again uses itself" in job.problems()


def fill_project(project):
    for name, version, folder, kind in (
        ("Good", "0.9", "process", "tOld"),
        ("Good", "0.10", "process", None),
        ("Load", "0.1", "process/nightly", "tSapOutput"),
        ("Both", "0.1", "process/nightly", "tSapOutput"),
        ("Binned", "0.1", "process", "tOld"),
    ):
        job = project.job(name, version, folder)
        last = show_pets(job, **({"RANDOM": True} if name == "Both" else {}))
        if kind:
            job.link(last, job.step(kind, PETS))
    project.save()
    (project.files / "Binned_0.1.properties").write_text('<XMI><ItemState deleted="true"/></XMI>')


def test_a_folder_is_checked_with_a_summary(project):
    fill_project(project)
    text = millrace("check", project.folder, status=1).stdout.decode()
    same(
        text.split("\n\n")[1].splitlines(),
        [
            "1 of 3 jobs would run.",
            "What blocks the others, in how many jobs, and in how many it is all that does:",
            "     2      1  the component tSapOutput is not supported",
            "     1      0  tFileInputDelimited: the option RANDOM is not supported",
        ],
    )
    lines = millrace("check", "--json", project.files / "nightly", status=1).stdout.splitlines()
    same([json.loads(line)["file"].rsplit("/")[-1] for line in lines], ["Both_0.1.item", "Load_0.1.item"])
    (project.folder / "empty").mkdir()
    assert b"holds no Talend jobs" in millrace("check", project.folder / "empty", status=1).stdout


def test_a_project_is_imported_with_its_folders(project):
    fill_project(project)
    out = project.folder / "out"
    done = millrace("import", project.folder, "-o", out, status=1)
    same(
        sorted(str(path.relative_to(out)) for path in out.rglob("*.xml")),
        ["Good.xml", "nightly/Both.xml", "nightly/Load.xml"],
    )
    assert b"3 imported, 2 with something left to do" in done.stderr


def test_a_damaged_file_is_refused_with_its_line(project):
    job = project.job()
    show_pets(job)
    project.save()
    job.path.write_bytes(job.path.read_bytes()[:400])
    assert b"Test_0.1.item:" in millrace("run", job.path, status=2).stderr
    assert b"not well-formed" in millrace("import", job.path, "-o", "-", status=2).stderr


def test_links_in_a_circle_or_to_nothing_do_no_harm(project):
    job = project.job()
    first, second = job.step("tUnite", PETS), job.step("tLogRow", PETS)
    job.link(read_pets(job), first, style=MERGE)
    job.link(job.link(first, second), first, style=MERGE)
    element(job.root, "connection", source="gone", target=first.id, lineStyle=0)
    assert "circle" in job.problems()


def test_a_component_without_a_name_is_refused(project):
    job = project.job()
    show_pets(job)
    element(job.root, "node", componentName="tJava")
    assert re.search(r"the tJava on line \d+ has no UNIQUE_NAME", job.problems())


def test_the_manual_and_the_example_are_what_the_importer_gives(project):
    source = Path(__file__).parents[3]
    table = millrace("import", "--list").stdout.decode()
    assert f"\n{table}\n" in (source / "docs/talend.md").read_text("utf-8"), (
        "paste `millrace import --list` into it"
    )
    known = millrace("components").stdout.decode().split()
    same([name for name in re.findall("`(.+?)`", table) if name not in known], [])

    example = source / "examples/talend-job"
    imported = millrace("import", example / "Invoices_0.1.item", "-o", "-").stdout
    same(imported.decode(), (example / "job.xml").read_text("utf-8"))


run_tests(in_projects(globals()))
