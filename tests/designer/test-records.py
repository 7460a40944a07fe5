#!/usr/bin/env python3
"""The answer `records`, held against `millrace decode` and `millrace inspect`."""

import csv
import gzip
import os
import random
import re
import shutil
import struct
from pathlib import Path

import designing
import tap

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LAST = 2**53 - 1
PAY = "01 PAY. 05 ID PIC 9(7). 05 NAME PIC X(8). 05 AMOUNT PIC S9(5)V99 COMP-3. 05 FEE PIC S999 COMP-3."


def copybook(text):
    Path("r.cpy").write_text("".join(f"       {entry}.\n" for entry in text.rstrip(".").split(". ")))


def pay(number, amount="0012345C", fee="010C", encoding="cp037"):
    return f"{number:07}{'ANN':8}".encode(encoding) + bytes.fromhex(amount + fee)


def word(data):
    return struct.pack(">HH", len(data) + 4, 0) + data


def blocks(records, size):
    return b"".join(word(b"".join(map(word, records[i : i + size]))) for i in range(0, len(records), size))


def data(content):
    Path("r.dat").write_bytes(content)


def step(options="", children=""):
    reader = f'<file-input-ebcdic file="r.dat" copybook="r.cpy" {options}>{children}</file-input-ebcdic>'
    return {**designing.job(reader), "step": [0]}


def ask(want, subject=None, **question):
    """The last line, with the marks of them all."""
    lines = designing.stream("records", want=want, **(subject or step()), **question)
    assert all("progress" in line for line in lines[:-1])
    return {**lines[-1], "marks": [mark for line in lines for mark in line["marks"]]}


def record(number, subject=None, **question):
    return ask("record", subject, number=number, **question)["record"]


def fields(number, subject=None):
    return {field["name"]: field for field in record(number, subject)["fields"]}


def walk(subject, way, start):
    """The bad records, by one jump after another."""
    found = []
    while start := ask("bad", subject, **{way: start})["found"]:
        found.append(start)
    return found


def accepted(*options):
    command = ("decode", "r.dat", "--copybook", "r.cpy", "--rejects", "bad.jsonl", "--number-column", "N")
    tap.millrace(*command, "-o", "good.jsonl", *options)
    return {row["N"] for row in tap.parse_lines(Path("good.jsonl").read_bytes())}


def test_values_are_those_of_decode():
    for example, name in ("overdrawn-accounts", "accounts"), ("invoices-to-parquet", "invoices"):
        shutil.copyfile(EXAMPLES / example / f"{name}.cpy", "r.cpy")
        shutil.copyfile(EXAMPLES / example / f"{name}.dat", "r.dat")
        rows = list(
            csv.DictReader(
                tap.millrace("decode", "r.dat", "--copybook", "r.cpy", "--to", "csv")
                .stdout.decode()
                .splitlines()
            )
        )
        assert ask("summary")["total"] == len(rows) > 0
        for number, row in enumerate(rows[:5], 1):
            shown = {
                "_".join([field["name"], *map(str, field.get("subscripts", []))]): field["value"]
                for field in record(number)["fields"]
                if field.get("value") and field["name"] != "FILLER"
            }
            assert shown == {name: value for name, value in row.items() if value}


def test_a_step_of_a_job_with_its_contexts_and_rules():
    tap.copy_folder(EXAMPLES / "type-field-offsets", "policies")
    subject = {"path": "policies/job.xml", "step": [1]}
    summary = ask("summary", subject)
    assert (summary["file"], summary["problems"]) == ("policies/policies.dat", [])
    assert summary["branches"] == ["POLICY", "VEHICLE", "CLAIM"]
    rules = [f"--type-value={name}={name[:2]}" for name in summary["branches"]]
    decoded = tap.millrace(
        *(
            "decode",
            "policies/policies.dat",
            "--copybook",
            "policies/policies.cpy",
            "--type-field",
            "REC-TYPE",
            *rules,
        ),
        *("--type-column", "TYPE", "--length-column", "LENGTH", "--to", "jsonl"),
    )
    expected = [(row["TYPE"], row["LENGTH"]) for row in tap.parse_lines(decoded.stdout)]
    assert [(row["type"], row["length"]) for row in ask("page", subject)["rows"]] == expected

    copybook(PAY)
    data(pay(1))
    steps = '<context name="in" type="path" default="none"/><file-input-ebcdic file="${in}" copybook="r.cpy"/><map/>'
    subject = {**designing.job(steps), "step": [1], "contexts": {"in": "r.dat"}}
    assert fields(1, subject)["AMOUNT"]["value"] == "123.45"


def test_bad_records_are_those_that_decode_rejects():
    chance = random.Random(9)
    copybook(PAY)
    records = [bytearray(pay(number)) for number in range(1, 9001)]
    for index in [0, 1, 2, 4095, 4096, 8999, *chance.sample(range(9000), 6)]:
        records[index][chance.choice([0, 6, 15, 18, 20])] = 0xAB if index % 2 else 0xBA
    for content in b"".join(records), blocks(records, 50), gzip.compress(b"".join(map(word, records))):
        data(content)
        bad = sorted(set(range(1, 9001)) - accepted())
        assert len(bad) > 6
        assert walk(step(), "after", 0) == bad
        assert walk(step(), "before", 9001) == bad[::-1]
        whole, sample = ask("count", whole=True)["tally"], ask("count")["tally"]
        assert (whole["records"], whole["badRecords"], whole["isWhole"]) == (9000, len(bad), True)
        assert (sample["records"], sample["isWhole"]) == (1000, False)
        assert sample["badRecords"] == sum(number <= 1000 for number in bad)


def test_every_bad_field_says_why():
    copybook(PAY)
    data(pay(1) + pay(2, "00AB345C", "0101") + pay(3, "40404040") + pay(4)[:17])
    shown = fields(2)
    assert [name for name, field in shown.items() if field.get("isBad")] == ["AMOUNT", "FEE"]
    assert (
        shown["AMOUNT"]["fault"] == "AMOUNT (S9(5)V99 COMP-3) holds 00 AB 34 5C, which is not packed decimal."
    )
    assert "FEE (S999 COMP-3) holds 01 01" in shown["FEE"]["fault"]
    assert (shown["FEE"]["offset"], shown["FEE"]["size"], shown["FEE"]["level"]) == (19, 2, 5)
    assert fields(3)["AMOUNT"]["state"] == "never set"
    assert [fields(4)[name]["state"] for name in ("AMOUNT", "FEE")] == ["cut short", "past the end"]
    assert "the last record is short" in record(4)["reason"]
    assert [row["bad"] for row in ask("page")["rows"]] == [0, 2, 0, 1]
    assert ask("count")["tally"]["badFields"] == 3


def test_an_impossible_date_is_bad():
    copybook("01 R. 05 OPENED PIC 9(8).")
    data("2024022920230229".encode("cp037"))
    subject = step(children='<field name="OPENED" type="date" pattern="yyyyMMdd"/>')
    assert accepted("--field", "OPENED: date yyyyMMdd") == {1}
    assert walk(subject, "after", 0) == [2]
    assert fields(2, subject)["OPENED"]["isBad"]


def test_alternatives_and_entries_in_use():
    copybook(
        "01 R. 05 KIND PIC X. 05 WORDS PIC X(3). 05 FIGURE REDEFINES WORDS PIC 999. 05 N PIC 9. "
        "05 LINE OCCURS 0 TO 3 DEPENDING ON N. 10 CELL PIC X OCCURS 2."
    )
    data(b"".join(word(text.encode("cp037")) for text in ("Wabc2wxyz", "F1230", "Fabc0", "Xabc0", "Wabc7")))
    subject = step('type-field="KIND"', '<record name="WORDS" value="W"/><record name="FIGURE" value="F"/>')
    cells = [
        (f["subscripts"], f["offset"], f["value"])
        for f in record(1, subject)["fields"]
        if f["name"] == "CELL"
    ]
    assert cells == [([1, 1], 5, "w"), ([1, 2], 6, "x"), ([2, 1], 7, "y"), ([2, 2], 8, "z")]
    other = fields(1, subject)["FIGURE"]
    assert (other["branch"], other["state"], "isBad" in other) == ("passed over", "not valid", False)
    assert [fields(2, subject)[name].get("branch") for name in ("WORDS", "FIGURE")] == ["passed over", None]
    assert fields(3, subject)["FIGURE"]["isBad"]
    assert "no rule says" in fields(4, subject)["WORDS"]["fault"]
    assert "N is 7, but LINE has 0 to 3 entries" in fields(5, subject)["N"]["fault"]
    assert fields(1)["FIGURE"]["branch"] == "on trial"


def test_a_group_is_as_long_as_its_entries_in_use():
    copybook("01 R. 05 G. 10 N PIC 9. 10 T PIC XX OCCURS 0 TO 9 DEPENDING ON N. 05 Z PIC X.")
    data(word("2aabbz".encode("cp037")) + word("0z".encode("cp037")))
    assert [(fields(n)["G"]["size"], fields(n)["Z"]["offset"]) for n in (1, 2)] == [(5, 5), (1, 1)]


def test_length_words_and_what_was_worked_out():
    copybook(PAY)
    data(blocks([pay(number) for number in range(1, 6)], 2))
    assert ask("summary")["workedOut"]["record-format"] == "blocked"
    rows = ask("page", **{"from": 2})["rows"]
    assert [(row["number"], row["offset"], row.get("blockWord"), row["word"]) for row in rows] == [
        (2, 33, None, "00190000"),
        (3, 62, "00360000", "00190000"),
        (4, 87, None, "00190000"),
        (5, 116, "001D0000", "00190000"),
    ]
    assert ask("page", count=1)["rows"][0]["blockWord"] == "00360000"


def test_marks_lead_to_the_same_records():
    copybook("01 R. 05 ID PIC 9(7). 05 N PIC 9. 05 T PIC X(500) OCCURS 1 TO 2 DEPENDING ON N.")

    def records(short_from):
        return [
            (f"{i:07}1" + "a" * 500 if i >= short_from and i % 2 else f"{i:07}2" + "a" * 1000).encode("cp037")
            for i in range(1, 20001)
        ]

    varied = records(1)
    for content in (
        b"".join(map(word, varied)),
        blocks(varied, 7),
        b"".join(records(3000)),
        b"".join(records(LAST)),
    ):
        data(content)
        last = ask("record", number=LAST)
        assert (last["record"]["number"], last["total"]) == (20000, 20000)
        assert last["marks"]
        after = int(last["marks"][0].split()[1])
        for number in after, after + 1, 19999, LAST:
            shown = record(number, marks=last["marks"])
            assert shown == record(number)
            assert shown["fields"][0]["value"] == str(min(number, 20000))

    # What lies before a mark is not read, so damage there shows only once the file is known to have changed.
    data(b"".join(map(word, varied)))
    marks, times = ask("record", number=LAST)["marks"], os.stat("r.dat")
    with open("r.dat", "r+b") as file:
        file.seek(len(b"".join(map(word, varied[:5000]))))
        file.write(b"\xff" * 4)
    assert record(20000, marks=marks)["number"] == 5001
    os.utime("r.dat", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert record(20000, marks=marks)["number"] == 20000


def test_a_record_of_a_huge_fixed_file_is_found_by_reckoning():
    copybook(PAY)
    count = 50_000_000_000 // 21
    with open("r.dat", "wb") as file:
        file.write(b"".join(map(pay, range(5000))))
        file.seek((count - 1) * 21)
        file.write(pay(7654321))
    assert ask("summary")["total"] == count
    assert fields(count)["ID"]["value"] == "7654321"
    assert record(count)["offset"] == (count - 1) * 21


def test_damaged_framing_ends_in_the_rest_of_the_file():
    copybook(PAY)
    data(word(pay(1)) + word(pay(2)) + b"\x00\x19\x00\x01rest")
    subject = step('record-format="rdw" length-word="ibm"')
    page = ask("page", subject)
    rest = page["rows"][2]
    assert (page["total"], rest["isRest"], rest["offset"], rest["bytes"]) == (3, True, 50, "0019000172657374")
    failed = tap.millrace(
        "decode", "r.dat", "--copybook", "r.cpy", "--record-format", "rdw", "--length-word", "ibm", status=1
    )
    assert rest["reason"] in failed.stderr.decode()
    assert record(99, subject) == rest
    assert walk(subject, "after", 0) == [3]
    assert ask("count", subject)["isDamaged"]


def test_a_cure_makes_the_file_fit():
    digits = "01 R. 05 ID PIC 9(7). 05 NAME PIC X(8)."
    cases = [
        (digits, b"".join(pay(n, "", "", "ascii") for n in range(50)), "", {"encoding": "UTF-8"}),
        (digits, b"".join(pay(n, "", "") for n in range(50)), 'encoding="ASCII"', {"encoding": "IBM037"}),
        (
            PAY,
            b"".join(word(pay(n)) for n in range(50)),
            'record-format="fixed"',
            {"record-format": "rdw", "record-length": None},
        ),
        (
            PAY,
            b"".join(pay(n) + b"\xe7\xe8" for n in range(500)),
            "",
            {"record-format": "fixed", "record-length": "23", "surplus": "ignore"},
        ),
    ]
    for layout, content, options, cure in cases:
        copybook(layout)
        data(content)
        diagnosis = ask("diagnosis", step(options))
        assert diagnosis["cure"] == cure
        assert ask("count", step(options))["tally"]["badFields"] > 0
        flags = [f"--{option}" for option in options.replace('"', "").split()]
        inspected = tap.millrace("inspect", "r.dat", "--copybook", "r.cpy", *flags).stdout.decode()
        assert (
            re.findall("^  (.*)", inspected.split("Diagnosis")[1], re.MULTILINE)
            == diagnosis["findings"] + diagnosis["causes"]
        )
        cured = step(" ".join(f'{name}="{value}"' for name, value in cure.items() if value))
        assert ask("count", cured)["tally"]["badFields"] == 0
        assert ask("diagnosis", cured)["causes"] == []


def test_without_a_layout_there_are_bytes_and_without_a_file_a_layout():
    copybook("01 R. 05 A PIC X. 05 B PIC Q.")
    data(b"\xc1\xc2")
    summary = ask("summary")
    assert summary["problems"][0].startswith("r.cpy:3: ")
    assert (summary["characters"][0xC1], summary["characters"][0]) == ("A", "")
    assert record(1)["bytes"] == "C1C2"
    assert designing.refusal("records", want="page", **step()) == "the step has problems"

    copybook(PAY)
    assert summary["version"] != ask("summary")["version"] == ask("summary")["version"]
    alone = {**designing.job('<file-input-ebcdic copybook="r.cpy"/>'), "step": [0]}
    assert [(f["name"], f["offset"]) for f in ask("record", alone)["layout"]][-2:] == [
        ("AMOUNT", 15),
        ("FEE", 19),
    ]
    data(b"")
    assert ask("record") == {"marks": [], "total": 0}


def test_one_of_several_01_levels_stands_in():
    copybook(f"01 HEAD. 05 DAY PIC 9(21). {PAY}")
    data(b"\xf1" * 21 + pay(1) + pay(2))
    assert ask("summary")["standIn"] == "PAY"
    assert [row["bad"] > 0 for row in ask("page")["rows"]] == [True, False, False]


def test_a_long_record_is_cut_but_for_its_bad_fields():
    copybook("01 R. 05 D PIC 9 OCCURS 30000.")
    data(b"\xf1" * 29999 + b"\x81")
    shown = record(1, step('record-format="fixed"'))
    assert (len(shown["fields"]), shown["fieldsLeftOut"]) == (20001, 9999)
    assert shown["fields"][-1]["subscripts"] == [30000]


def test_only_regular_files_of_the_folder_or_of_the_job():
    copybook(PAY)
    data(pay(1))
    os.mkdir("served")
    os.chdir("served")
    shutil.copy("../r.cpy", ".")
    os.symlink("../r.dat", "link.dat")
    os.mkfifo("r.dat")
    for path in "../r.dat", "link.dat":
        assert "is not in the folder" in designing.refusal("records", 3, want="record", data=path, **step())
    assert "needs a regular file" in designing.refusal("records", want="record", **step())
    own = {**designing.job('<file-input-ebcdic file="../*.dat" copybook="r.cpy"/>'), "step": [0]}
    assert record(1, own, data="../r.dat")["fields"][2]["value"] == "123.45"


tap.run_tests(tap.in_folders(globals()))
