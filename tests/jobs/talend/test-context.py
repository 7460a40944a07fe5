"""Contexts and globalMap, commands, waiting, timing and message boxes."""

import re
import time

from talend import column, in_projects, quoted, same
from tap import run_tests

PAIR = "key value"


def say(job, java, after=None):
    step = job.step("tJava", CODE=f"System.out.println({java});")
    return job.link(after, step, "SUBJOB_OK") if after else step


def read(project, job, text, schema=PAIR):
    project.write("in.csv", text, "iso-8859-15")
    return job.step("tFileInputDelimited", schema, FILENAME='"in.csv"')


def load(project, job, text, schema=PAIR, **settings):
    source = read(project, job, text, schema)
    job.link(source, job.step("tContextLoad", schema, **settings))
    return source


def implicit(job, file, separator='";"', **settings):
    job.settings(
        IMPLICIT_TCONTEXTLOAD=True,
        FROM_FILE_FLAG_IMPLICIT_CONTEXT=True,
        IMPLICIT_TCONTEXTLOAD_FILE=file,
        FIELDSEPARATOR=separator,
        **settings,
    )


def test_globals_are_set_in_order_and_keep_their_types(project):
    job = project.job()
    variables = [{"KEY": '"a"', "VALUE": "20"}, {"KEY": '"b"', "VALUE": '(Integer) globalMap.get("a") + 1;'}]
    say(job, '(Integer) globalMap.get("b") * 2', job.step("tSetGlobalVar", VARIABLES=variables))
    same(job.run().out, "42\n")


def test_globals_are_set_for_each_row_before_it_passes_on(project):
    job = project.job()
    put = job.step("tSetGlobalVar", PAIR, VARIABLES=[{"KEY": "row1.key", "VALUE": "row1.value"}])
    show = job.step("tJavaRow", CODE='System.out.println(input_row.key + globalMap.get("a"));')
    job.chain(read(project, job, "b;1\na;2\nb;3\na;4\n"), put, show)
    same(job.run().out, "bnull\na2\nb2\na4\n")


def test_a_load_reads_each_type(project):
    job = project.job()
    job.context(
        s="", n=("Integer", ""), d=("BigDecimal", ""), c=("Character", ""), yes=("Boolean", "false"),
        one=("Boolean", "true"), day=("Date", "dd/MM/yyyy;01/01/2000"), at=("Date", ""),
    )  # fmt: skip
    text = (
        " s ; x \nn;-7\nd;1.50\nc;éa\nyes;TRUE\none;1\nday;03/02/2001\nat;2002-03-04 05:06:07\n#s;no\n!n;9\n"
    )
    dates = " + ".join(f'TalendDate.formatDate("|yyyyMMddHHmm", context.{name})' for name in ("day", "at"))
    values = 'context.s + context.n + "|" + context.d + context.c + context.yes + context.one'
    say(job, f'{values} + {dates} + "|" + globalMap.get("tContextLoad_1_NB_LINE")', load(project, job, text))
    same(job.run().out, " x -7|1.50étruefalse|200102030000|200203040506|8\n")


def test_a_bad_or_empty_value_leaves_the_old_one(project):
    job = project.job()
    job.context(a=("Integer", "1"), b=("Integer", "2"), s="old")
    say(job, '"" + context.a + context.b + context.s', load(project, job, "a;x\nb;\ns;\n"))
    result = job.run()
    same(result.out, "12\n")
    same(
        re.findall(
            r'^Setting a value for the key "(.)" has failed. Error message: ', result.err, re.MULTILINE
        ),
        ["a", "b"],
    )


def test_a_load_reports_what_is_new_and_what_is_left(project):
    job = project.job()
    job.context(a="", b="", c="")
    levels = {"LOAD_NEW_VARIABLE": "Error", "NOT_LOAD_OLD_VARIABLE": "Warning", "DISABLE_WARNINGS": False}
    source = load(project, job, "z;1\nb;2\ny;3\n", PRINT_OPERATIONS=True, **levels)
    keys = 'globalMap.get("tContextLoad_1_KEY_NOT_INCONTEXT") + "|" + globalMap.get("tContextLoad_1_KEY_NOT_LOADED")'
    say(job, f'{keys} + "|" + context.getProperty("y")', source)
    result = job.run()
    same(
        result.out.splitlines(),
        [f'tContextLoad_1 set key "{key}" with value "{n + 1}"' for n, key in enumerate("zby")]
        + [f'Warning: Parameter "{key}" has not been set by tContextLoad_1' for key in "ac"]
        + ["z, y|a, c|3"],
    )
    assert 'Error: Parameter "z" is a new parameter of tContextLoad_1\n' in result.err


def test_a_load_can_die(project):
    job = project.job()
    say(job, '"on"', load(project, job, "z;1\n", LOAD_NEW_VARIABLE="Error", DIEONERROR=True))
    result = job.run(status=1)
    assert result.out == "" and '"z" is a new parameter' in result.err


def test_a_load_takes_a_value_that_is_not_text(project):
    job = project.job()
    job.context(a="")
    say(job, "context.a", load(project, job, "a;3.2.2001\n", ["k", column("v:Date", "d.M.yyyy")]))
    same(job.run().out, "3.2.2001\n")


def test_what_a_child_has_loaded_is_gone_when_it_runs_again(project):
    child = project.job("Child")
    child.context(a="default")
    first = say(child, 'context.a + context.containsKey("new")')
    child.link(first, load(project, child, "a;loaded\nnew;1\n"), "SUBJOB_OK")
    job = project.job()
    loop = job.step("tLoop", FORLOOP=True, FROM=1, TO=2, STEP=1, INCREASE=True)
    job.link(
        loop, job.step("tRunJob", PROCESS="Child", **{"PROCESS:PROCESS_TYPE_PROCESS": child.id}), "ITERATE"
    )
    same(job.run(twice=False).out, "defaultfalse\n" * 2)


def test_the_implicit_load_comes_before_everything(project):
    job = project.job()
    job.context(file="my.cfg", name=("File", ""), text="")
    project.write("my.cfg", "# a remark\r\n\r\nname$in.txt\r\ntext$a$é\r\n", "iso-8859-15")
    project.write("in.txt", "found\n")
    job.chain(job.step("tFileInputFullRow", "line", FILENAME="context.name"), job.step("tLogRow", "line"))
    job.link(job.step("tPrejob"), say(job, "context.text"), "COMPONENT_OK")
    implicit(job, "context.file", '"$"')
    result = job.run("-c", "text=given")
    same(result.out, "a$é\nfound\n")
    assert result.err.count("\n") == 1 and "a remark" in result.err


def test_the_implicit_load_has_its_options(project):
    job = project.job()
    job.context(a="", b="")
    project.write("my.cfg", "a:=é:=\n")
    say(job, '"on"')
    options = {"PRINT_OPERATIONS": True, "NOT_LOAD_OLD_VARIABLE": "Info", "DISABLE_INFO": False}
    implicit(
        job, '"my.cfg"', '":="', OVERRIDE_ENCODING_FLAG=True, OVERRIDE_ENCODING_IN_EXTRA="UTF-8", **options
    )
    same(
        job.run().out,
        'Implicit_Context_Context set key "a" with value "é:="\n'
        'Info: Parameter "b" has not been set by Implicit_Context_Context\non\n',
    )
    (project.files / "my.cfg").unlink()
    assert "my.cfg" in job.run(status=1).err


def test_a_dump_hides_passwords(project):
    job = project.job()
    job.context(a=("Date", "dd/MM/yyyy;01/02/2000"), b=("Password", ""), c=("Integer", ""))
    job.chain(job.step("tContextDump", "k v more:int"), job.step("tLogRow", "k v more:int"))
    same(job.run("-c", "b=sécret").out, "b|******|0\na|01/02/2000|0\nc||0\n")


def test_a_dump_has_the_order_of_java(project):
    job = project.job()
    names = "host port user database schema inDir outDir logDir mode day batch limit mailTo retries env Aa BB region"
    job.context(**dict.fromkeys(names.split(), ""))
    job.chain(job.step("tContextDump", PAIR), job.step("tLogRow", "key"))
    same(
        " ".join(job.run().out.split()),
        "outDir retries BB Aa inDir region port mode database host batch schema day env mailTo limit logDir user",
    )


def test_a_command_has_no_shell_and_its_failure_is_no_error(project):
    job = project.job()
    job.context(word="a  b")
    echo = job.step("tSystem", COMMAND='"printf [%s] \'" + context.word + "\' * $HOME >x"')
    fails = job.link(echo, job.step("tSystem", COMMAND='"false"'), "SUBJOB_OK")
    say(job, 'globalMap.get("tSystem_2_EXIT_VALUE")', fails)
    job.step("tSystem", COMMAND='"./absent"')
    result = job.run(status=1)
    same(result.out, "['a][b'][*][$HOME][>x]\n1\n")
    assert "./absent: there is no such program" in result.err


def array(script):
    return {
        "USE_ARRAY_COMMAND": True,
        "ARRAY_COMMAND": [{"VALUE": quoted(word)} for word in ("sh", "-c", script)],
    }


def test_a_command_has_a_folder_and_variables_and_fills_global_map(project):
    job = project.job()
    project.write("sub/f.txt", "one\r\n\ntwo")
    command = job.step(
        "tSystem",
        **array("cat f.txt; echo $WHO >&2"),
        ROOTDIR=True,
        DIRECTORY='"sub"',
        PARAMS=[{"NAME": '"WHO"', "VALUE": "jobName"}],
        OUTPUT="RETRIEVE_OUTPUT",
        ERROROUTPUT="OUTPUT_TO_CONSOLE_AND_RETRIVE_OUTPUT",
    )
    say(job, 'globalMap.get("tSystem_1_OUTPUT") + "|" + globalMap.get("tSystem_1_ERROROUTPUT")', command)
    result = job.run()
    same((result.out, result.err), ("one\n\ntwo|Test\n", "Test\n"))


def test_a_command_gives_rows(project):
    job = project.job()
    schema = "n:int outputline"
    job.chain(
        job.step("tSystem", schema, **array("seq 3"), OUTPUT="NORMAL_OUTPUT"), job.step("tLogRow", schema)
    )
    same(job.run().out, "0|1\n0|2\n0|3\n")


def test_sleep_and_the_chronometers(project):
    job = project.job()
    job.context(pause=("Integer", "1"))
    job.step("tChronometerStart")
    job.step("tSleep", PAUSE="context.pause - 0")
    job.step("tChronometerStart")
    job.step("tChronometerStop", SINCE_BEGINNING=True, CAPTION='"all"', DISPLAY_READABLE_DURATION=True)
    job.step(
        "tChronometerStop", SINCE_STARTER=True, STARTER="tChronometerStart_1", DISPLAY_COMPONENT_NAME=False
    )
    job.step("tChronometerStop", SINCE_STARTER=True, STARTER="tChronometerStart_2", DISPLAY=False)
    say(
        job,
        '(Long) globalMap.get("tChronometerStop_2_DURATION") - (Long) globalMap.get("tChronometerStop_3_DURATION") >= 999',
    )
    began = time.monotonic()
    out = job.run(twice=False).out
    assert time.monotonic() - began >= 1
    assert re.fullmatch(
        r"\[ tChronometerStop_1 \]     \d+seconds   all  \d{4,} milliseconds\n  \d{4,} milliseconds\ntrue\n",
        out,
    ), out


def test_a_message_box_prints_for_each_row(project):
    job = project.job()
    box = job.step("tMsgBox", PAIR, TITLE='"Look"', BUTTONS=0, MESSAGE='"\\"a\r\nb " +\r\n row1.key')
    job.chain(read(project, job, "x;1\ny;2\n"), box, job.step("tLogRow", PAIR))
    say(job, 'globalMap.get("tMsgBox_1_RESULT")')
    result = job.run()
    same((result.out, result.err), ("x|1\ny|2\n1\n", 'Look: "a\nb x\nLook: "a\nb y\n'))


def test_a_message_box_asks(project):
    job = project.job()
    job.step("tMsgBox", TITLE='"A"', BUTTONS=4, MESSAGE='"Go on, ${x}?"')
    name = job.step("tMsgBox", TITLE="jobName", BUTTONS=6, QUESTION_LABEL='"Who?"', ANSWER_MASK=True)
    say(job, '(String) globalMap.get("tMsgBox_1_RESULT") + globalMap.get("tMsgBox_2_RESULT")', name)
    result = job.run(stdin=b"n\n Rex\n")
    same(result.out, "1 Rex\n")
    assert "A: Go on, ${x}? [Yes/No]\nTest: Who?\n" in result.err
    assert "no answer on standard input" in job.run(status=1).err
    assert '"maybe" is not one of Yes/No' in job.run(stdin=b"maybe\nRex\n", status=1).err


def test_a_double_may_end_in_the_letter_of_a_literal(project):
    job = project.job()
    job.context(a=("Double", "1.5d"), b=("Float", "0"))
    say(job, "context.a + context.b", load(project, job, "b;2.25F\n"))
    same(job.run().out, "3.75\n")


def test_separators_queries_and_patterns_follow_what_the_job_loads(project):
    project.write("settings.csv", "between;,+\nloop;/r/b\ndates;yyyy/MM/dd\n")
    project.write("in.xml", "<r><a>never</a><b>x,,2024/03/05</b></r>")
    job = project.job()
    job.context(between=";", loop="", dates="dd-MM-yyyy")
    settings = job.step("tFileInputDelimited", "key value", FILENAME='"settings.csv"')
    job.link(settings, job.step("tContextLoad", "key value"))
    mapping = [{"SCHEMA_COLUMN": "line", "QUERY": '"."'}]
    read = job.step("tFileInputXML", "line", FILENAME='"in.xml"', LOOP_QUERY="context.loop", MAPPING=mapping)
    parts = ["name", column("day:Date") | {"pattern": "context.dates"}]
    split = job.step("tExtractDelimitedFields", parts, FIELD="line", FIELDSEPARATOR="context.between")
    job.chain(read, split, job.step("tLogRow", parts))
    job.link(settings, read, "SUBJOB_OK")
    same(job.run().out, "x|2024/03/05\n")


def test_a_separator_and_a_query_may_change_in_every_turn(project):
    project.write("in.json", '{"1": [{"t": "a1b2c"}], "2": [{"t": "d1e2f"}], "3": [{"t": "g3h"}]}')
    job = project.job()
    job.context(n="0")
    loop = job.step("tLoop", FORLOOP=True, FROM=1, TO=3, STEP=1)
    code = job.link(
        loop, job.step("tJava", CODE='context.n = "" + globalMap.get("tLoop_1_CURRENT_VALUE");'), "ITERATE"
    )
    read = job.step(
        "tFileInputJSON",
        "t",
        FILENAME='"in.json"',
        READ_BY="JSONPATH",
        JSON_LOOP_QUERY='"$." + context.n + "[*]"',
        MAPPING_JSONPATH=[{"SCHEMA_COLUMN": "t", "QUERY": '"t"'}],
    )
    split = job.step("tNormalize", "t", NORMALIZE_COLUMN="t", ITEMSEPARATOR="context.n")
    joined = job.step(
        "tDenormalize", "t", DENORMALIZE_COLUMNS=[{"INPUT_COLUMN": "t", "DELIMITER": '"<" + context.n + ">"'}]
    )
    job.chain(read, split, joined, job.step("tLogRow", "t"))
    job.link(code, read, "COMPONENT_OK")
    same(job.run().out.split(), ["a<1>b2c", "d1e<2>f", "g<3>h"])


def test_steps_that_wait_for_a_loaded_context_are_still_checked(project):
    job = project.job()
    job.context(between=";")
    job.step("tJava", CODE='context.between = ",";')
    split = job.step("tNormalize", "t", NORMALIZE_COLUMN="t", ITEMSEPARATOR="context.between")
    job.chain(job.step("tFixedFlowInput", "t"), split, job.step("tJavaRow", "t", CODE="nonsense();"))
    assert "nonsense" in job.problems()


run_tests(in_projects(globals()))
