"""spark.read.format("millrace")."""

import datetime
import gzip
import os
from pathlib import Path

import millrace.spark
import tap
from millrace.spark.source import count_partitions
from samples import EXAMPLES, RECORD_BYTES, raises, write_entries


def reader(spark, **options):
    """Spark's processes keep the working folder that they started in, so paths are absolute."""
    return spark.read.format("millrace").options(**{"copybook": os.path.abspath("entry.cpy"), **options})


def load(spark, name, **options):
    return reader(spark, **options).load(os.path.abspath(name))


def rows_of(frame):
    return [row.asDict(recursive=True) for row in frame.collect()]


def test_partitions_in_order_are_the_file_and_need_no_registering(spark):
    expected = write_entries("${a}.dat", range(1, 5000))
    frame = load(spark, "${a}.dat", Partitions=3, RECORD_FORMAT="fixed")
    assert frame.schema.simpleString() == "struct<ID:bigint,NAME:string,AMOUNT:decimal(7,2)>"
    assert frame.rdd.getNumPartitions() == 3
    assert rows_of(frame) == expected


def test_variable_records_with_groups_tables_and_dates(spark):
    example = EXAMPLES / "invoices-to-parquet"
    Path("a.dat").write_bytes((example / "invoices.dat").read_bytes() * 50)
    expected = tap.parse_lines((example / "expected.jsonl").read_bytes())
    for row in expected:
        row["issued"] = row["issued"] and datetime.date.fromisoformat(row["issued"])
    options = {"copybook": (example / "invoices.cpy").as_uri(), "field": {"ISSUED": "date yyyyMMdd"}}
    assert rows_of(load(spark, "a.dat", names="snake", partitions=4, **options)) == expected * 50


def test_a_list_of_folders_patterns_and_uris(spark):
    first, second = write_entries("my in/a.dat", range(1, 40)), write_entries("my in/b.dat", range(40, 99))
    Path("my in/_SUCCESS").write_text("not data")
    Path("c.gz").write_bytes(gzip.compress(Path("my in/a.dat").read_bytes()))
    home = Path.cwd()
    paths = [f"{home}/my in", f"{home}/*/b.*", (home / "my in/a.dat").as_uri(), f"file:{home}/c.gz"]
    frame = reader(spark, partitions=3, skip_when=["ID == 1", "ID == 40"]).load(paths)
    assert rows_of(frame) == first[1:] + second[1:] * 2 + first[1:] * 2


def test_what_cannot_be_read_is_refused_at_once(spark):
    write_entries("a.dat", [1])
    with raises(Exception, "s3a:", "Mount"):
        reader(spark).load("s3a://bucket/a.dat")
    with raises(Exception, "No file to read", "b*"):
        load(spark, "b*")
    with raises(Exception, "encodng", "encoding"):
        load(spark, "a.dat", encodng="cp500")


def test_a_bad_record_fails_with_its_place_in_the_file(spark):
    write_entries("a.dat", range(1, 1000), bad=[900])
    with raises(Exception, f"a.dat: record 900, byte {899 * RECORD_BYTES + 17}", "AMOUNT"):
        load(spark, "a.dat", partitions=2).collect()


def test_rejects_are_kept_once_through_retries_and_readings(spark):
    expected = write_entries("a.dat", range(1, 1000), bad=[5, 500, 900])

    def fail_at_first(batches):
        from pyspark import TaskContext

        yield from batches
        assert TaskContext.get().attemptNumber() > 0

    for partitions in (4, 2):
        frame = load(spark, "a.dat", partitions=partitions, rejects=os.path.abspath("bad"))
        assert (
            rows_of(frame.mapInArrow(fail_at_first, frame.schema) if partitions == 2 else frame) == expected
        )
        files = sorted(Path("bad").iterdir())
        assert len(files) == partitions, files
        assert [row["record"] for file in files for row in tap.parse_lines(file.read_bytes())] == [
            5,
            500,
            900,
        ]


def test_a_users_schema_picks_and_casts_or_is_refused(spark):
    write_entries("a.dat", [1, 300])

    def collect(schema):
        return [tuple(row) for row in reader(spark).schema(schema).load(os.path.abspath("a.dat")).collect()]

    assert collect("amount string, id int") == [("-0.01", 1), ("-3.00", 300)]
    with raises(Exception, "the schema has total", "ID, NAME, AMOUNT"):
        collect("id int, total int")
    with raises(Exception, "amount does not fit"):
        collect("amount decimal(7,1)")


def test_a_file_is_split_by_its_size_unless_the_options_forbid_it(spark):
    write_entries("a.dat", range(1, 1000))
    Path("a.dat").write_bytes(Path("a.dat").read_bytes() * 700)
    session = spark.newSession()
    millrace.spark.register(session)
    frame = load(session, "a.dat")
    assert (frame.rdd.getNumPartitions(), frame.count()) == (2, 999 * 700)
    assert load(session, "a.dat", carry="ID=LAST").rdd.getNumPartitions() == 1
    megabytes = (0, 7, 100, 1100, 300_000)
    assert [count_partitions(size << 20, 8) for size in megabytes] == [1, 1, 8, 16, 2344]
