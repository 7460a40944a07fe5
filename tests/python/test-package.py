"""The Python package with nothing beside it. readers.py has what needs pyarrow and the like."""

import datetime
import os
import pickle
import signal
import sqlite3
import threading
from decimal import Decimal
from pathlib import Path

import millrace
import tap
from samples import EXAMPLES, raises, run_python, start_python, write_entries, write_job

COPY = """
<file-input-delimited id="read" file="in.csv"><column name="n" type="int"/></file-input-delimited>
<file-output-delimited id="write" from="read" file="out.csv"/>
"""


def test_a_job_gives_its_files_and_counts():
    example = EXAMPLES / "enrich-orders"
    result = millrace.run(example / "job.xml", context={"out": Path("out")}, threads=2, log_level="error")
    assert Path("out/ranking.csv").read_bytes() == (example / "expected/ranking.csv").read_bytes()
    orders = result.steps["orders"]
    assert result.exit_code == 0 and orders.component == "file-input-delimited"
    assert orders.lines + orders.rejected == len((example / "orders.csv").read_text().splitlines()) - 1
    assert orders.lines == orders.rows_out["out"] == result.globals["orders_NB_LINE"]


def test_a_talend_job_runs():
    example = EXAMPLES / "talend-job"
    Path("sales.csv").write_bytes((example / "sales.csv").read_bytes())
    printed = run_python(
        f"import millrace, os; millrace.run('{example}/Invoices_0.1.item', context={{'folder': os.getcwd()}})"
    )
    assert printed.endswith(" invoices\n")
    assert Path("out/invoices.csv").read_bytes() == (example / "expected/invoices.csv").read_bytes()


def test_values_go_in_as_contexts_and_come_out_as_globals():
    job = write_job("""
      <context name="day" type="date"/><context name="rate" type="decimal"/><context name="on" type="boolean"/>
      <context name="text"/><context name="none" type="int" default="1"/>
      <context name="level" type="int" default="1"><in set="prod" value="9"/></context>
      <java>globalMap.put("day", context.day); globalMap.put("rate", context.rate);
        globalMap.put("on", context.on); globalMap.put("text", context.text);
        globalMap.put("none", context.none); globalMap.put("level", context.level);</java>""")
    given = {"rate": Decimal("0.000000012345678901234567890"), "on": True, "text": "é=${x}\\n", "none": None}
    result = millrace.run(job, context={**given, "day": datetime.date(2024, 2, 29)}, context_set="prod")
    assert {name: result.globals.get(name) for name in given} == given
    assert (result.globals["day"], result.globals["level"]) == ("2024-02-29", 9)


def test_a_parameter_is_text_unless_it_is_a_template():
    Path("${x}.csv").write_text("n\n1\n")
    Path("filled.csv").write_text("n\n2\n")
    job = write_job('<context name="x" default="filled"/>' + COPY)
    for name, expected in ("${x}.csv", "1\n"), (millrace.Template("${x}.csv"), "2\n"):
        millrace.run(job, set={"read.file": name, "write.header": False})
        assert Path("out.csv").read_text() == expected


def test_a_failure_has_its_message_and_result():
    Path("in.csv").write_text("n\n1\nseven\n")
    with raises(millrace.JobError, "in.csv", "seven") as caught:
        millrace.run(write_job(COPY))
    error = pickle.loads(pickle.dumps(caught[0]))
    assert error.exit_code == 1 and "seven" in error.result.steps["read"].error
    assert not Path("out.csv").exists()
    with raises(millrace.JobError, "no more") as caught:
        millrace.run(write_job('<die message="no more" code="7"/>'))
    assert caught[0].exit_code == 7


def test_wrong_usage_is_named():
    job = write_job(COPY)
    for word, call in {
        "missing.xml": lambda: millrace.run("missing.xml"),
        "thread": lambda: millrace.run(job, thread=1),
        "colour": lambda: millrace.run(job, context={"colour": 1}),
        "nowhere": lambda: millrace.stream(job, "nowhere"),
        "missing.cpy": lambda: millrace.decode("x.dat", copybook="missing.cpy"),
    }.items():
        with raises(millrace.JobError, word) as caught:
            call()
        assert caught[0].exit_code == 2
    with raises(ValueError, "null"):
        millrace.run(job + "\0.bak")
    with raises(TypeError, "bytes"):
        millrace.run(job, context={"x": b"1"})
    with raises(TypeError, "__arrow_c_stream__"):
        millrace.run(job, feed={"read": [1]})
    with raises(TypeError, "output"):
        millrace.decode("x.dat", copybook="x.cpy", output="x.csv")


def test_decoded_rows_feed_a_job_that_uses_a_driver():
    rows = write_entries("${in}/a.dat", range(1, 5000))
    job = write_job("""<fixed-rows id="in"/>
      <database-output from="in" url="sqlite:a.db" table="t" table-action="create"/>""")
    millrace.run(job, feed={"in": millrace.decode(Path("${in}/a.dat"), copybook="entry.cpy")})
    found = sqlite3.connect("a.db").execute("select ID, NAME from t").fetchall()
    assert found == [(row["ID"], row["NAME"]) for row in rows]


def test_what_a_job_prints_stays_in_order():
    write_job('<java>System.out.print("b");</java>')
    assert run_python("import millrace; print(end='a'); millrace.run('job.xml'); print(end='c')") == "abc"


def test_other_threads_run_while_a_job_waits():
    os.mkfifo("in.csv")
    writer = threading.Timer(0.05, Path("in.csv").write_text, ["n\n1\n"])
    writer.start()
    assert millrace.run(write_job(COPY)).steps["read"].lines == 1


def test_ctrl_c_cancels_a_job_and_leaves_no_file():
    os.mkfifo("in.csv")
    write_job(COPY)
    code = "import millrace, os\ntry: millrace.run('job.xml')\nexcept KeyboardInterrupt: print(sorted(os.listdir()))"
    with start_python(code) as python, open("in.csv", "wb", buffering=0) as pipe:
        pipe.write(b"n\n" + b"1\n" * 200_000)
        python.send_signal(signal.SIGINT)
        assert python.communicate(timeout=30)[0] == b"['in.csv', 'job.xml']\n"


def test_streams_that_nobody_reads_are_released():
    write_entries("a.dat", range(1, 10))
    printed = run_python("""
import millrace, os
def capsule():
    return millrace.decode(open("a.dat", "rb").read(), copybook="entry.cpy", rejects="bad.csv").__arrow_c_stream__()
before = len(os.listdir("/proc/self/fd"))
for _ in range(20):
    try:
        [capsule(), 1 / 0]
    except ZeroDivisionError:
        pass
print(len(os.listdir("/proc/self/fd")) - before)
kept, cycle = capsule(), [capsule()]
cycle.append(cycle)
""")
    assert printed == "0\n" and not Path("bad.csv").exists()


def test_importing_loads_neither_the_engine_nor_other_packages():
    printed = run_python("""
import sys, millrace
print("libmillrace" in open("/proc/self/maps").read(), {"pyarrow", "pyspark"} & set(sys.modules))
print("millrace", millrace.__version__)
""")
    assert printed == "False set()\n" + tap.millrace("--version").stdout.decode()


tap.run_tests(tap.in_folders(globals()))
