#!/usr/bin/env python3
"""Large input that is within the limits. Work that grew faster than the input would meet one of the caps."""

import gzip
import os
import struct
from pathlib import Path

from capped import MIB, decode, is_refused, job, needs_the_cap, numbered, run, succeeds, write, zeros
from mapper import table
from talend import Project
from tap import in_folders, millrace, run_tests

ROWS = '<generate-rows id="in" count="2000"><column name="k" value="1"/></generate-rows>'


def test_the_most_columns():
    needs_the_cap()
    text = numbered(100_000, "c-{0}", ",") + "\n" + numbered(100_000, "{0}", ",") + "\n"
    write("in.csv", text)
    declared = numbered(100_000, '<column name="c_{0}" type="int"/>')
    steps = (
        f'<file-input-delimited id="in" file="in.csv"/><check-schema id="out" from="in">{declared}</check-schema>'
        '<file-output-delimited from="out" file="out.csv"/>'
    )
    succeeds(job(steps))
    assert Path("out.csv").read_text() == text


def test_the_exact_name_wins_among_many_columns():
    write("in.csv", numbered(100, "c{0}", ",") + ",a-b,a_b\n" + "," * 100 + "1,2\n" + "," * 100 + "2,1\n")
    for name, first in ("a-b", "1,2"), ("a_b", "2,1"):
        steps = f'<file-input-delimited id="in" file="in.csv"/><sort id="out" from="in" by="{name}"/>'
        succeeds(job(steps + '<file-output-delimited from="out" file="out.csv" header="false"/>'))
        assert Path("out.csv").read_text().lstrip(",").startswith(first)


def test_a_cell_of_100_megabytes():
    needs_the_cap()
    size = os.path.getsize(zeros("in.csv", 100_000_000, b'a,b\n1,"\n', b'"\n'))
    steps = '<file-input-delimited id="in" file="in.csv"/><file-output-delimited from="in" file="out.csv"/>'
    succeeds(job(steps, memory=2048 * MIB))
    assert os.path.getsize("out.csv") == size


def test_short_records_of_a_long_table():
    needs_the_cap()
    write("layout.cpy", "01 R.\n05 N PIC 9(4) COMP.\n05 A PIC X(4) OCCURS 0 TO 32767 DEPENDING ON N.\n")
    options = "--copybook=layout.cpy", "--record-format=content", "--threads=2", "--to=csv"
    succeeds(run("decode", zeros("in.dat", 2 * 1500), *options, memory=512 * MIB))
    succeeds(decode("05 G OCCURS 32767.\n" + numbered(30, "10 A{0} PIC X.\n"), 30 * 32767))


def test_a_large_value_that_every_row_shares():
    needs_the_cap()
    steps = (
        f'{ROWS}<generate-rows id="page" count="1"><column name="text" value=\'"x".repeat(400000)\'/></generate-rows>'
        '<map id="out" from="in"><lookup from="page"/><output name="out"><column name="text"/></output></map>'
        '<file-output-delimited from="out" file="/dev/null"/>'
    )
    succeeds(job(steps, memory=512 * MIB))


def test_a_file_that_unpacks_to_more_than_the_memory():
    needs_the_cap()
    Path("in.gz").write_bytes(gzip.compress((b" " * 1023 + b"\n") * 1024) * 200)
    succeeds(job('<file-input-lines id="in" file="in.gz"/><sample from="in" every="9"/>', memory=128 * MIB))


def test_the_longest_window_of_zstd():
    Path("in.zst").write_bytes(struct.pack("<IBB", 0xFD2FB528, 0, (31 - 10) << 3) + b"\x11\0\0a\n")
    write(
        "job.xml",
        '<job format="1" name="a"><file-input-lines id="in" file="in.zst"/><log-row from="in"/></job>',
    )
    assert millrace("run", "job.xml").stdout == b"a\n"


def test_turns_within_turns():
    inner = numbered(60, '<loop id="s{1}" last="1"/><trigger from="s{0}" on="each" to="s{1}"/>')
    succeeds(job('<loop id="s0" last="1"/>' + inner))


def test_many_steps_that_print_keep_the_order_of_rows():
    source = '<generate-rows id="in" count="40"><column name="n" value="row_number"/></generate-rows>'
    branch = '<filter id="f{0}" from="in" condition="n % {1} == 0"/><log-row id="p{1}" from="f{0}" print-name="true"/>'
    write("job.xml", f'<job format="1" name="a">{source}{numbered(50, branch)}</job>')
    expected = [f"[p{step}] {n}" for n in range(1, 41) for step in range(1, 51) if n % step == 0]
    assert millrace("run", "job.xml").stdout.decode().splitlines() == expected


def test_many_steps_that_gather_rows():
    needs_the_cap()
    source = '<generate-rows id="s0" count="9"><column name="a" value="1"/></generate-rows>'
    succeeds(job(source + numbered(1000, '<sort id="s{1}" from="s{0}" by="a"/>') + '<log-row from="s1000"/>'))


def test_many_outputs_are_told_apart():
    outputs = numbered(100, '<output name="o-{0}"><column name="v" value="{0}"/></output>')
    steps = f'{ROWS}<map id="m" from="in">{outputs}</map><log-row from="m.o_77"/>'
    write("job.xml", f'<job format="1" name="a">{steps}</job>')
    assert millrace("run", "job.xml").stdout == b"77\n" * 2000
    is_refused(job(steps.replace("o-99", "o_98")), 'two outputs are named "o_98"')


def test_a_talend_job_with_many_keys():
    needs_the_cap()
    names = numbered(10_000, "c{0}", " ")
    keys = table("OUTPUT_COLUMN INPUT_COLUMN", *((name, name) for name in names.split()))
    with Project() as project:
        item = project.job()
        source = item.step("tFileInputDelimited", names, FILENAME='"in.csv"')
        item.link(source, item.step("tAggregateRow", names, GROUPBYS=keys))
        project.save()
        succeeds(run("import", item.path, "-o", "job.xml", memory=256 * MIB))


def test_a_job_with_a_crowded_tag():
    is_refused(job("\n<java " + numbered(300_000, 'a{0}="" ') + "/>"), "job.xml:2", "10000")


run_tests(in_folders(globals()))
