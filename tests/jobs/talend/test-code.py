"""tJava, tJavaRow, tJavaFlex and user routines."""

from talend import column, in_projects
from tap import run_tests

PETS = "name:String age:int"


def pets(project, job):
    project.write("in.csv", "Rex;3\nTom;12\nBo;7\n")
    return job.step("tFileInputDelimited", PETS, FILENAME='"in.csv"')


def test_java_has_its_imports_and_the_job_variables(project):
    job = project.job("Hello", "0.2")
    job.context(who="you")
    code = """System.out.println(jobName + jobVersion + projectName + contextStr + abs(-1));
              System.out.println(pid.equals(rootPid) + context.getProperty("who") + context.getWho());"""
    job.step("tJava", CODE=code, IMPORT="//import java.util.List;\nimport static java.lang.Math.abs;")
    job.step("tJava", CODE="// nothing")
    assert job.run().out == "Hello0.2TESTSDefault1\ntrueyouyou\n"


def test_a_column_does_not_hide_the_job_variables(project):
    project.write("in.csv", "a;b;c\n")
    job, schema = project.job("Hello"), "jobName pid job"
    job.chain(
        job.step("tFileInputDelimited", schema, FILENAME='"in.csv"'),
        job.step("tFilterRow", schema, USE_ADVANCED=True, ADVANCED_COND="!pid.equals(input_row.pid)"),
        job.step("tJavaRow", CODE='System.out.println(jobName + pid + " pid " + input_row.jobName);'),
    )
    assert job.run("--pid=7").out == "Hello7 pid a\n"
    job.step("tJava", CODE='String pid = "own"; System.out.println(pid);')
    assert job.run().out.endswith("own\n")


def test_memorized_rows_are_arrays_with_the_latest_first(project):
    job = project.job()
    chosen = [{"SCHEMA_COLUMN": name, "MEMORIZE_IT": name == "age"} for name in ("name", "age")]
    code = """Integer[] ages = (Integer[]) globalMap.get("tMemorizeRows_1_age");
              System.out.println(input_row.name + ages[0] + age_tMemorizeRows_1[1] + name_tMemorizeRows_1[0]);"""
    memory = job.step("tMemorizeRows", PETS, ROW_COUNT=2, SPECIFY_COLS=chosen)
    job.chain(pets(project, job), memory, job.step("tJavaRow", CODE=code))
    assert job.run().out == "Rex3nullnull\nTom123null\nBo712null\n"


def test_a_default_that_is_no_constant_is_computed_for_each_empty_cell(project):
    project.write("in.csv", ";;\nx;9;1999\n;;\n")
    job = project.job()
    job.context(word="early")
    schema = [
        column("s", defaultValue="context.word"),
        column("n:int", defaultValue='Numeric.sequence("n", 1, 1)'),
        column("d:Date", "yyyy", defaultValue="TalendDate.getCurrentDate()"),
    ]
    read = job.step("tFileInputDelimited", schema, FILENAME='"in.csv"')
    job.link(job.step("tJava", CODE='context.word = "late";'), read, "SUBJOB_OK")
    code = "System.out.println(row1.s + row1.n + (row1.d.getTime() < startTime - 9000));"
    job.link(read, job.step("tJavaRow", CODE=code))
    assert job.run().out == "late1false\nx9true\nlate2false\n"


def test_contexts_are_properties_too(project):
    job = project.job()
    job.context(b=("Integer", "2"), a="1")
    code = """context.setProperty("a", "other");
              for (java.util.Enumeration<?> names = context.propertyNames(); names.hasMoreElements();) {
                String name = (String) names.nextElement();
                System.out.println(name + "=" + context.getProperty(name) + context.a);
              }"""
    job.step("tJava", CODE=code)
    assert job.run().out == "a=other1\nb=21\n"


def test_java_on_a_row_link_runs_once_and_shares_its_variables(project):
    job = project.job()
    once = job.step("tJava", PETS, CODE='int years = 0; System.out.println("once");')
    each = job.step("tJavaRow", CODE="System.out.println(row1.name + (years += input_row.age));")
    job.chain(pets(project, job), once, each)
    assert job.run().out == "once\nRex3\nTom15\nBo22\n"


def test_java_row_copies_nothing_and_keeps_what_it_does_not_assign(project):
    job = project.job()
    schema = "name:String old:String count:int age:Integer"
    code = "output_row.name = row1.name; if (input_row.age > 10) row2.old = input_row.name;"
    job.chain(pets(project, job), job.step("tJavaRow", schema, CODE=code), job.step("tLogRow", schema))
    assert job.run().out == "Rex||0|\nTom|Tom|0|\nBo|Tom|0|\n"


def test_columns_hide_neither_this_nor_the_context(project):
    job = project.job("Audit")
    job.context(who="you")
    project.write("in.csv", "a;b\n")
    job.chain(
        job.step("tFileInputDelimited", "jobName:String context:String", FILENAME='"in.csv"'),
        job.step("tJavaRow", CODE="System.out.println(this.jobName + context.getWho() + row1.context);"),
    )
    assert job.run().out == "Audityoub\n"


def test_a_row_has_getters_and_the_names_of_the_links_that_handed_it_on(project):
    job = project.job()
    job.chain(
        pets(project, job),
        job.step("tFilterRow", PETS, USE_ADVANCED=True, ADVANCED_COND="row1.getAge() < 5"),
        job.step("tSetGlobalVar", PETS),
        job.step(
            "tJavaRow", CODE='System.out.println(row1.name + row2.getAge() + input_row.getName() + "row1.");'
        ),
    )
    assert job.run().out == "Rex3Rexrow1.\n"


def test_commons_io_reads_and_writes_whole_files(project):
    job = project.job()
    code = """java.io.File f = new java.io.File("new/f");
              FileUtils.writeStringToFile(f, "é\\nb", "ISO-8859-1");
              System.out.println(FileUtils.readLines(f, "ISO-8859-1") + " " + FileUtils.readFileToByteArray(f).length);"""
    job.step("tJava", CODE=code, IMPORT="import org.apache.commons.io.FileUtils;")
    assert job.run().out == "[é, b] 3\n"


def test_an_exception_fails_the_job(project):
    job = project.job()
    code = 'if (input_row.age > 10) throw new Exception("too old"); System.out.println(input_row.name);'
    job.chain(pets(project, job), job.step("tJavaRow", CODE=code))
    result = job.run(status=1)
    assert result.out == "Rex\n" and "too old" in result.err


def test_flex_in_the_middle_copies_before_its_main_code(project):
    job = project.job()
    schema = PETS + " total:Integer"
    flex = job.step(
        "tJavaFlex",
        schema,
        DATA_AUTO_PROPAGATE=True,
        CODE_START="Integer total = 0;",
        CODE_MAIN='if (row1.name.equals("Tom")) continue; row2.total = total += row2.age;',
        CODE_END="System.out.println(total);",
    )
    job.chain(pets(project, job), flex, job.step("tLogRow", schema))
    assert job.run().out == "Rex|3|3\nBo|7|10\n10\n"


def test_flex_opens_a_loop_for_rows_or_for_turns(project):
    job = project.job()
    loop = {"CODE_START": "for (int i = 0; i < 2; i++) {", "CODE_END": "}"}
    job.chain(job.step("tJavaFlex", "n:int", CODE_MAIN="row1.n += 5;", **loop), job.step("tLogRow", "n:int"))
    job.link(job.step("tJavaFlex", **loop), job.step("tJava", CODE="System.out.println(i);"), "ITERATE")
    assert job.run().out == "5\n10\n0\n1\n"


def test_a_loop_around_the_source_reads_it_anew_in_each_round(project):
    project.write("in.csv", "a\nb\n")
    job = project.job()
    read = job.step("tFileInputDelimited", "text", FILENAME='"in.csv"')
    flex = job.step(
        "tJavaFlex",
        "text",
        CODE_START="int n = 0; for (int i = 0; i < 2; i++) {",
        CODE_MAIN="row2.text = row1.text + i + n++;",
        CODE_END='} System.out.println("in all " + n);',
    )
    job.chain(read, flex, job.step("tFileOutputDelimited", "text", FILENAME='"out.csv"', INCLUDEHEADER=True))
    job.link(job.step("tJava", CODE='System.out.println("before");'), read, "SUBJOB_OK")
    job.link(read, job.step("tJava", CODE='System.out.println("after");'), "SUBJOB_OK")
    assert job.run().out == "before\nin all 4\nafter\n"
    assert project.read("out.csv").split() == ["text", "a00", "b01", "a12", "b13"]


def test_a_block_that_the_main_part_opens_is_a_problem(project):
    job = project.job()
    job.chain(pets(project, job), job.step("tJavaFlex", CODE_MAIN="if (true) {", CODE_END="}"))
    assert "a block that a later part closes" in job.problems()


def test_code_reads_the_row_behind_an_iterate_link(project):
    job = project.job()
    turns = job.chain(pets(project, job), job.step("tFlowToIterate", PETS))
    first = job.link(turns, job.step("tJava", CODE="String loud = row1.name.toUpperCase();"), "ITERATE")
    job.link(first, job.step("tJava", CODE="System.out.println(loud + row1.age);"), "ITERATE")
    assert job.run().out == "REX3\nTOM12\nBO7\n"


def test_a_while_loop_declares_its_variable(project):
    job = project.job()
    loop = job.step("tLoop", WHILELOOP=True, DECLARATION="int i = 5", CONDITION="i < 7", ITERATION="i++")
    job.link(loop, job.step("tJava", CODE="System.out.println(i);"), "ITERATE")
    assert job.run().out == "5\n6\n"


def test_a_routine_of_the_project_is_found(project):
    job = project.job()
    routine = project.folder / "code" / "routines" / "Names_0.1.item"
    routine.parent.mkdir(parents=True)
    routine.write_bytes(
        b"package routines; /* caf\xe9 */ public class Names {"
        b" public static String twice(String s) { return s + s; } void unused() { Object o = this; } }"
    )
    job.chain(pets(project, job), job.step("tJavaRow", CODE="System.out.print(Names.twice(row1.name));"))
    assert job.run().out == "RexRexTomTomBoBo"


def test_code_knows_its_row_before_a_step_that_is_switched_off(project):
    job = project.job()
    source = job.step("tJavaFlex", "n:int", CODE_MAIN="row1.n = 7;")
    job.chain(source, job.step("tLogRow", "n:int", ACTIVATE=False, DUMMY=True), job.step("tLogRow", "n:int"))
    assert job.run().out == "7\n"


def test_routines_are_found_from_a_job_outside_the_process_folder(project):
    project.routine("Half", "public class Half { public static int of(int n) { return n / 2; } }")
    job = project.job(folder="exported/samples")
    job.step("tJava", CODE="System.out.println(Half.of(8) + projectName);")
    assert job.run().out == "4TESTS\n"


run_tests(in_projects(globals()))
