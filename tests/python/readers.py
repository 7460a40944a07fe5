"""The Python package with pyarrow, Polars, pandas and DuckDB."""

import datetime
import gc
import gzip
import io
import os
import signal
from pathlib import Path

import duckdb
import millrace
import pandas
import polars
import pyarrow
import tap
from samples import EXAMPLES, entries, raises, run_python, start_python, write_entries, write_job

READERS = {
    "pyarrow": lambda rows: pyarrow.table(rows).to_pylist(),
    "reader": lambda rows: pyarrow.RecordBatchReader.from_stream(rows).read_all().to_pylist(),
    "polars": lambda rows: polars.DataFrame(rows).to_dicts(),
    "pandas": lambda rows: pandas.DataFrame.from_arrow(rows).to_dict("records"),
    "duckdb": lambda rows: duckdb.sql("select * from rows").to_arrow_table().to_pylist(),
}
read = READERS["pyarrow"]


def decode(data, **options):
    return millrace.decode(data, copybook="entry.cpy", **options)


def test_each_reader_takes_the_same_rows_as_they_are():
    for numbers in (range(1, 30_000), ()):
        expected = write_entries("a.dat", numbers)
        rows = decode("a.dat")
        for name, reader in READERS.items():
            assert reader(rows) == expected, name
            assert rows.result.steps["read"].lines == len(expected), name


def test_groups_tables_and_dates_keep_their_types():
    example = EXAMPLES / "invoices-to-parquet"
    expected = tap.parse_lines((example / "expected.jsonl").read_bytes())
    for row in expected:
        row["issued"] = row["issued"] and datetime.date.fromisoformat(row["issued"])
    options = {"copybook": example / "invoices.cpy", "record_format": "rdw", "names": "snake"}
    rows = millrace.decode(example / "invoices.dat", field={"ISSUED": "date yyyyMMdd"}, **options)
    for name in ("pyarrow", "polars", "duckdb"):
        assert READERS[name](rows) == expected, name
    assert read(millrace.stream(example / "job.xml", "read", context={"file": "x.parquet"})) == expected
    assert Path("x.parquet").exists()


def test_duckdb_reads_the_rows_twice_in_one_query_and_stops_early():
    write_entries("a.dat", range(1, 200_000))
    rows = decode("a.dat")  # noqa: F841 (DuckDB finds it by its name)
    assert duckdb.sql("select count(*) from rows a join rows b on a.ID = b.ID + 1").fetchall() == [(199_998,)]
    assert duckdb.sql("select ID from rows limit 2").fetchall() == [(1,), (2,)]


def test_data_is_paths_patterns_bytes_or_a_file():
    first, second = write_entries("in/a.dat", range(1, 4)), write_entries("in/b.dat", range(4, 9))
    data = Path("in/a.dat").read_bytes()
    Path("a.gz").write_bytes(gzip.compress(data))
    assert read(decode("in/*.dat")) == first + second
    assert read(decode([Path("in/b.dat"), "in/a*", "in/b.dat"])) == second + first + second
    with open("in/a.dat", "rb") as file, gzip.open("a.gz") as packed:
        sources = [decode(source) for source in (data, memoryview(data), io.BytesIO(data), file, packed)]
        file.seek(len(entries([1])))
        assert read(decode(file)) == first[1:]
    for rows in sources:
        assert read(rows) == read(rows) == first
    with open("in/a.dat") as text, raises(TypeError, "'rb'"):
        decode(text)


def test_a_stream_outlives_its_maker_and_the_working_folder():
    expected = write_entries("a.dat", range(1, 4))
    reader, rows = pyarrow.RecordBatchReader.from_stream(decode(entries(range(1, 4)))), decode("a.dat")
    gc.collect()
    os.chdir("/")
    assert reader.read_all().to_pylist() == read(rows) == expected


def test_options_repeat_by_list_or_mapping():
    expected = write_entries("a.dat", range(1, 6))
    assert read(decode("a.dat", skip_when=["ID == 2", "ID > 3"], trim=None)) == [expected[0], expected[2]]
    rows = decode("a.dat", item={"NAME": "trim=none"}, keep_fillers=True, type_column="${kind}")
    assert read(rows)[0] == {**expected[0], "NAME": "é1".ljust(10), "${kind}": "ENTRY"}


def test_a_bad_record_fails_every_reader_unless_rejects_are_kept():
    expected = write_entries("a.dat", range(1, 20_000), bad=[15_000])
    for reader in READERS.values():
        with raises(Exception, "a.dat: record 15000", "AMOUNT"):
            reader(decode("a.dat"))
    rows = decode("a.dat", rejects=Path("${bad}.jsonl"))
    for name, reader in READERS.items():
        assert reader(rows) == expected, name
        assert len(Path("${bad}.jsonl").read_text().splitlines()) == rows.result.steps["read"].rejected == 1
        os.remove("${bad}.jsonl")


SPLIT = '<fixed-rows id="in"/><filter id="split" from="in" condition="n % 3 == 0"/>'


def test_a_job_is_fed_by_each_library_and_gives_several_outputs():
    table = pyarrow.table({"n": range(300_000)})
    lazy = pyarrow.RecordBatchReader.from_batches(table.schema, iter(table.to_batches(1000)))
    for rows in (table, lazy, polars.DataFrame(table), table.to_pandas(), duckdb.from_arrow(table)):
        outputs = millrace.run(write_job(SPLIT), feed={"in": rows}, take=["split", "split.else"]).outputs
        assert outputs["split"]["n"].to_pylist() == list(range(0, 300_000, 3))
        assert len(outputs["split.else"]) == 200_000


def test_a_feed_that_breaks_off_fails_the_job():
    batch = pyarrow.record_batch({"n": [3]})

    def batches():
        yield batch
        raise RuntimeError("the line went dead")

    job = write_job(SPLIT + '<file-output-delimited from="split" file="out.csv"/>')
    with raises(millrace.JobError, "the line went dead"):
        millrace.run(
            job, feed={"in": pyarrow.RecordBatchReader.from_batches(batch.schema, batches())}, take="split"
        )
    assert not Path("out.csv").exists()


def test_a_reader_that_stops_early_leaves_no_file_and_no_hang_at_exit():
    write_entries("a.dat", range(1, 1000), bad=[5])
    run_python("""
import millrace, pyarrow
def start():
    rows = millrace.decode(["a.dat"] * 5000, copybook="entry.cpy", rejects="bad.csv")
    reader = pyarrow.RecordBatchReader.from_stream(rows)
    reader.read_next_batch()
    return reader
start()
kept = start()
""")
    assert sorted(os.listdir()) == ["a.dat", "entry.cpy"]


def test_ctrl_c_ends_a_reading():
    write_entries("a.dat", ())
    os.mkfifo("pipe")
    write_job('<file-input-ebcdic id="read" file="pipe" copybook="entry.cpy" record-format="fixed"/>')
    rows = "millrace.decode('pipe', copybook='entry.cpy', record_format='fixed', rejects='bad.csv')"
    for call in (
        f"pyarrow.table({rows})",
        f"polars.DataFrame({rows})",
        "millrace.run('job.xml', take='read')",
    ):
        code = f"""
import millrace, polars, pyarrow
try:
    try: {call}
    except Exception:
        while True: pass
except KeyboardInterrupt: print("interrupted")"""
        with start_python(code) as python, open("pipe", "wb", buffering=0) as pipe:
            pipe.write(entries(range(1, 20_000), bad=[5]))
            python.send_signal(signal.SIGINT)
            printed, complaints = python.communicate(timeout=30)
        assert printed == b"interrupted\n", (call, complaints.decode())
        assert not Path("bad.csv").exists()


def test_the_order_of_imports_does_not_matter():
    """These bring their own zstd, libxml2, SQLite and so on."""
    Path("in.xml").write_text("<a><n>1</n><n>2</n></a>")
    write_job("""
      <file-input-msxml id="read" file="in.xml" root="/a">
        <output name="n" loop="n"><column name="n" type="int" query="."/></output>
      </file-input-msxml>
      <file-output-parquet from="read.n" file="out.parquet" compression="zstd"/>
      <database-output from="read.n" url="sqlite:a.db" table="t" table-action="create-if-missing"/>""")
    ours, theirs = (
        "import millrace; millrace.run('job.xml')",
        "import duckdb, polars, pyarrow.parquet, sqlite3",
    )
    check = """print(duckdb.sql("select sum(n) from 'out.parquet'").fetchone()[0],
        polars.read_parquet('out.parquet')['n'].sum(), len(pyarrow.parquet.read_table('out.parquet')))"""
    for first, second in (ours, theirs), (theirs, ours):
        assert run_python(f"{first}\n{second}\n{check}") == "3 3 2\n"


tap.run_tests(tap.in_folders(globals()))
