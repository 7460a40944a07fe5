"""Arrow's types out of a job and into one, held against pyarrow, DuckDB and our own Parquet files."""

import os
import random
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "tests/formats/parquet"), str(ROOT / "python")]
os.environ["MILLRACE_BUILD"] = os.path.dirname(os.environ["MILLRACE"])

import readers  # noqa: I001 (it finds an interpreter that has the others)
import duckdb
import millrace
import pyarrow as pa
import tap

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
IDENTITY = '<fixed-rows id="in"/>'


def run(steps, rows=None, take=("in",), zone="UTC", **options):
    Path("job.xml").write_text(f'<job name="test" format="1" time-zone="{zone}">{steps}</job>', "utf-8")
    outputs = millrace.run("job.xml", feed={} if rows is None else {"in": rows}, take=take, **options).outputs
    for table in outputs.values():
        table.validate(full=True)
    return list(outputs.values())


def refusal(steps, rows):
    try:
        run(steps, rows)
    except millrace.JobError as error:
        return str(error)
    raise AssertionError("the job has not failed")


def sift(array, column=""):
    """The good values of a fed column, and why the others are bad."""
    steps = f'<fixed-rows id="in"><column name="v" {column}/></fixed-rows>' if column else IDENTITY
    good, bad = run(steps, pa.table({"v": array}), ("in", "in.reject"))
    return good["v"].to_pylist(), bad["reason"].to_pylist()


def assert_sifts(array, good, *reasons, column=""):
    values, found = sift(array, column)
    assert values == good, values
    assert len(found) == len(reasons) and all(map(str.__contains__, found, reasons)), found


def leaves(rng):
    """For each type that can be fed: the type that it comes back as, and a maker of values."""

    def whole(bits, signed):
        least, most = -signed << bits - 1, (1 << bits - signed) - 1
        return lambda: rng.choice((least, most, 0, rng.randint(least, most)))

    def decimal(digits, scale):
        return lambda: Decimal(f"{rng.choice('+-')}{rng.randrange(10 ** rng.randint(1, digits))}E{-scale}")

    def text():
        return "".join(rng.choices("ab \0é€힣😀", k=rng.choice((0, 1, 3, 12, 13, 70))))

    def day():
        return date(1970, 1, 1) + timedelta(rng.randint(-700_000, 700_000))

    def moment(step):
        return lambda: EPOCH + timedelta(microseconds=rng.randint(-(10**15), 10**15) // step * step)

    instant = pa.timestamp("us", "UTC")
    return [
        (pa.null(), pa.string(), lambda: None),
        (pa.bool_(), pa.bool_(), lambda: rng.random() < 0.5),
        *((kind, kind, whole(kind.bit_width, 1)) for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64())),
        (pa.uint8(), pa.int16(), whole(8, 0)),
        (pa.uint16(), pa.int32(), whole(16, 0)),
        (pa.uint32(), pa.int64(), whole(32, 0)),
        (pa.uint64(), pa.decimal128(20, 0), whole(64, 0)),
        (pa.float16(), pa.float32(), lambda: rng.choice((2**-24, -1.5, 65504.0, float("inf"), 0.0))),
        (pa.float32(), pa.float32(), lambda: rng.randint(-9999, 9999) / 64),
        (pa.float64(), pa.float64(), rng.random),
        (pa.decimal32(9, 2), pa.decimal128(9, 2), decimal(9, 2)),
        (pa.decimal64(18, 18), pa.decimal128(18, 18), decimal(18, 18)),
        (pa.decimal128(12, 3), pa.decimal128(12, 3), decimal(12, 3)),
        (pa.decimal128(5, -2), pa.decimal128(7, 0), decimal(5, -2)),
        (pa.decimal128(38, 10), pa.decimal128(38, 10), decimal(38, 10)),
        (pa.decimal256(38, 0), pa.decimal128(38, 0), decimal(38, 0)),
        (pa.date32(), pa.date32(), day),
        (pa.date64(), pa.date32(), day),
        (pa.timestamp("s", "Asia/Tokyo"), instant, moment(10**6)),
        (pa.timestamp("ms", "+01:00"), instant, moment(1000)),
        (instant, instant, moment(1)),
        (pa.timestamp("ns", "UTC"), instant, moment(1)),
        *((kind, pa.string(), text) for kind in (pa.string(), pa.large_string(), pa.string_view())),
        *(
            (kind, pa.binary(), lambda: rng.randbytes(rng.randrange(20)))
            for kind in (pa.binary(), pa.large_binary(), pa.binary_view())
        ),
        (pa.binary(3), pa.binary(), lambda: rng.randbytes(3)),
        (pa.dictionary(pa.uint16(), pa.string()), pa.string(), text),
    ]


def with_nulls(rng, make):
    share = rng.choice((0, 0.01, 0.5))
    return lambda: None if rng.random() < share else make()


def nested(rng, depth):
    """The same for a type that is made up at random."""
    if depth == 0:
        given, taken, make = rng.choice(leaves(rng))
        return given, taken, with_nulls(rng, make)
    given, taken, make = nested(rng, depth - 1)
    kind = rng.choice((pa.list_, pa.large_list, pa.list_view, pa.large_list_view, "fixed", "struct"))
    if kind == "struct":
        other = nested(rng, rng.randrange(depth))
        return (
            pa.struct({"a": given, "b": other[0]}),
            pa.struct({"a": taken, "b": other[1]}),
            with_nulls(rng, lambda: {"a": make(), "b": other[2]()}),
        )
    return (
        pa.list_(given, 2) if kind == "fixed" else kind(given),
        pa.list_(taken),
        with_nulls(rng, lambda: [make() for _ in range(2 if kind == "fixed" else rng.randrange(4))]),
    )


def assert_comes_back(rng, columns, count):
    values = {f"c{i}": [make() for _ in range(count)] for i, (_, _, make) in enumerate(columns)}
    given, expected = (
        pa.table(values, pa.schema(zip(values, (column[side] for column in columns)))) for side in (0, 1)
    )
    cuts = sorted((0, 0, count, *(rng.randrange(count) for _ in range(5))))
    (whole,) = given.to_batches()
    slices = [whole.slice(start, end - start) for start, end in pairwise(cuts)]
    for options in ({}, {"threads": 3, "batch_rows": 37}):
        (taken,) = run(IDENTITY, pa.RecordBatchReader.from_batches(given.schema, slices), **options)
        for name in values:
            assert taken[name].equals(expected[name]), given[name].type


def test_every_flat_type_comes_back():
    rng = random.Random(1)
    columns = leaves(rng)
    assert_comes_back(rng, columns + [(*types, with_nulls(rng, make)) for *types, make in columns], 3000)


def test_structs_and_lists_of_each_kind_come_back():
    rng = random.Random(2)
    assert_comes_back(rng, [nested(rng, rng.randint(1, 3)) for _ in range(120)], 300)


def test_odd_layouts():
    numbers = pa.array([0, 1, None, 3, 4, 5]).slice(1)
    hidden = pa.array([b"\xff", b"ok"]).view(pa.string())
    arrays = [
        pa.ListViewArray.from_arrays([3, 0], [2, 4], numbers),
        pa.DictionaryArray.from_arrays([1, 0], pa.array([[0], [1, 2], None]).slice(1)),
        pa.StructArray.from_arrays([hidden], ["a"], mask=pa.array([True, False])),
        pa.ListArray.from_arrays([0, 1, 2], hidden, mask=pa.array([True, False])),
    ]
    for array in arrays:
        assert_sifts(array, array.to_pylist())
    assert_sifts(pa.array([{"k": 1}], pa.map_(pa.string(), pa.int8())), [[{"key": "k", "value": 1}]])
    assert run(IDENTITY, pa.table([[1], [2], [3]], ["a", "a", ""]))[0].column_names == ["a", "a_2", "column3"]


def test_nothing_shows_from_under_a_null():
    hiding = pa.py_buffer(b"\x02")
    for array in (pa.array([-1] * 20), pa.array([Decimal(-1)] * 20), pa.array(["secret"] * 20)):
        hidden = pa.Array.from_buffers(
            array.type, 20, [pa.py_buffer(hiding.to_pybytes() + b"\0\0"), *array.buffers()[1:]]
        )
        (taken,) = run(IDENTITY, pa.table({"v": hidden}))[0]["v"].chunks
        assert taken.buffers()[-1].to_pybytes().strip(b"\0") == array.take([1]).buffers()[-1].to_pybytes()


def test_a_value_that_cannot_be_held_is_a_bad_row():
    halves = pa.array([b"a", b"\xc3", b"\xa9", b"\xed\xa0\x80"]).view(pa.string())
    assert_sifts(halves.slice(0, 3), ["a"], "v: C3 is not UTF-8", "v: A9 is not UTF-8")
    assert_sifts(pa.ListArray.from_arrays([0, 1, 1, 3, 4], halves), [["a"], []], "C3", "ED A0 80")
    assert_sifts(pa.array([0, -1], pa.timestamp("ns")), [EPOCH], "nanoseconds")
    assert_sifts(pa.array([2**63 - 1, 0, -(2**63)], pa.timestamp("s")), [EPOCH], "too far", "too far")
    assert_sifts(pa.array([0, 1], pa.int64()).view(pa.date64()), [EPOCH.date()], "time of day")
    assert_sifts(
        pa.array([Decimal(99), Decimal(100)]).view(pa.decimal128(2, 0)), [99], "more than the 2 digits"
    )
    assert_sifts(pa.DictionaryArray.from_arrays([0, 1, -1], ["a"], safe=False), ["a"], "index 1", "index -1")


def test_other_types_are_refused_by_name_unless_they_are_not_declared():
    table = pa.table({"id": [1], "trip": [{"took": timedelta(1)}]})
    assert "column trip.took is a duration" in refusal(IDENTITY, table)
    assert run('<fixed-rows id="in"><column name="id"/></fixed-rows>', table)[0].to_pylist() == [{"id": "1"}]
    assert "not of rows" in refusal(IDENTITY, pa.chunked_array([[1]]))


def test_declared_columns_are_converted_exactly():
    assert_sifts([1, 2**31, None], [1, None], "2147483648", column='type="int"')
    assert_sifts([1.0, 1.5], [1], "1.5", column='type="long"')
    assert_sifts([0.1, 0.125], [Decimal("0.10")], "0.125", column='type="decimal" scale="2"')
    assert_sifts(["ab", "abc", "", None], ["ab", ""], "abc", "required", column='length="2" required="true"')
    assert_sifts(["05.03.2024", "x"], [date(2024, 3, 5)], '"x"', column='type="date" pattern="dd.MM.yyyy"')
    assert_sifts([b"", b"a"], [b"", b"a"], column='type="bytes"')
    assert_sifts([[1], None], [[1], None], column='required="false"')


def test_a_stream_replaces_a_file_and_is_matched_as_its_header():
    steps = """<file-input-positional id="in" file="missing.txt"><column name="unit_price" type="int" width="5"/>
      <column name="town" width="9"/></file-input-positional>"""
    (taken,) = run(steps, pa.table({"TOWN": ["Ely"], "more": [0], "Unit Price": [5]}))
    assert taken.to_pylist() == [{"unit_price": 5, "town": "Ely"}]
    steps = '<file-input-delimited id="in"><column name="n" heading="No." type="int"/></file-input-delimited>'
    for name in ("No.", "n"):
        assert run(steps, pa.table({name: [5]}))[0].to_pylist() == [{"n": 5}]


def test_a_timestamp_without_a_zone_is_in_that_of_the_job():
    clocks = pa.table({"v": pa.array([0, 181 * 86400], pa.timestamp("s"))})
    (taken,) = run(IDENTITY, clocks, zone="America/New_York")
    assert taken["v"].to_pylist() == [EPOCH + timedelta(hours=5), EPOCH + timedelta(181, hours=4)]


def test_what_duckdb_gives():
    rows = duckdb.sql("select 1::hugeint h, 'b'::enum('a', 'b') e, [1, 2]::int[2] a, {'x': 1.50} s, null n")
    assert run(IDENTITY, rows)[0].to_pylist() == [
        {"h": 1, "e": "b", "a": [1, 2], "s": {"x": Decimal("1.5")}, "n": None}
    ]


def test_decimals_are_never_rounded():
    steps = """<fixed-rows id="in"><column name="v" type="decimal"/>
      <row values="1.5"/><row values="-1E+19"/><row values="1E+20"/><row values="1E-19"/></fixed-rows>"""
    (good,) = run(steps, set={"take-in.die-on-error": False}, log_level="error")
    assert good["v"].type == pa.decimal128(38, 18) and good["v"].to_pylist() == [1.5, -(10**19)]
    assert "decimal(38,18); give the column a length and scale" in refusal(steps, None)
    wide = ["-" + "9" * 74 + ".99", "0.01", str(2**128) + ".00", str(-(2**64)) + ".00"]
    assert_sifts(pa.array(map(Decimal, wide), pa.decimal256(76, 2)), wide)


def test_chars_objects_and_half_a_surrogate_pair():
    steps = """<generate-rows id="in" count="3"><column name="c" type="char" value="'é'"/>
      <column name="o" type="object" value='row_number == 1 ? null : (Object) 1.5'/>
      <column name="s" value='"😀😀".substring(0, 1 + (int) row_number)'/></generate-rows>"""
    assert "row 2 of in: s: the text holds half of a surrogate pair" in refusal(steps, None)
    (taken,) = run(steps + '<filter id="odd" from="in" condition="s.length() != 3"/>', take=["odd"])
    assert taken.to_pylist() == [{"c": "é", "o": None, "s": "😀"}, {"c": "é", "o": "1.5", "s": "😀😀"}]


def test_branches_and_record_types_are_as_in_parquet():
    rng = random.Random(3)
    entries = (
        "01 FARM", "05 K PIC X", "05 N PIC 9V9", "05 CASH", "10 AMOUNT PIC 99", "05 CARD REDEFINES CASH PIC XX",
        "01 PLOT", "05 K PIC X", "05 N PIC 99V999", "05 FILLER", "10 SIDE PIC 9 OCCURS 2",
        "01 MEMO", "05 K PIC X", "05 N PIC X",
    )  # fmt: skip
    Path("in.cpy").write_text("".join(f"       {entry}.\n" for entry in entries))
    texts = ["F1512", *rng.choices(("F1512", "F25ab", "F25  ", "P1234512", "P     1 ", "Mx"), k=3000)]
    Path("in.dat").write_bytes(
        b"".join(bytes([0, len(text) + 4, 0, 0]) + text.encode("cp037") for text in texts)
    )
    flat = {
        "copybook": ["in.cpy"],
        "type-field": ["K"],
        "type-value": ["FARM=F", "PLOT=P", "MEMO=M"],
        "when": ["CASH: N < 2", "CARD: N > 2"],
    }
    for options in (flat, flat | {"parent": ["PLOT=FARM", "MEMO=FARM"]}):
        words = [f"--{name}={value}" for name, values in options.items() for value in values]
        tap.millrace("decode", "in.dat", *words, "-o", readers.FILE)
        for size in (1, 7, 2048):
            taken = pa.table(millrace.decode("in.dat", batch_rows=size, **options))
            taken.validate(full=True)
            assert taken.equals(readers.by_arrow())


def test_batches_are_few_also_where_rows_differ_in_size():
    rng = random.Random(4)
    texts = pa.array("x" * (rng.choice((0, 0, 0, 300)) if i % 9000 else 200_000) for i in range(300_000))
    (taken,) = run(IDENTITY, pa.table({"v": texts}))
    assert taken["v"].equals(pa.chunked_array([texts])) and taken["v"].num_chunks < 30


readers.run_tests(globals())
