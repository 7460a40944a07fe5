"""Files from real applications, against the results that came with them. None is told its record format."""

import re
from decimal import Decimal
from functools import partial

from corpus import decode, folder, run_tests, when
from tap import millrace, parse_lines

CLIENT_TYPES = {"CLIENT-HEADER": 0, "CLIENT-MAIN": 1, "CLIENT-ADDRESS": 2}
EXPORT_TYPES = {
    "EXPORT-CUSTOMER-DATA": '"C"',
    "EXPORT-ACCOUNT-DATA": '"A"',
    "EXPORT-TRANSACTION-DATA": '"T"',
    "EXPORT-CARD-XREF-DATA": '"X"',
    "EXPORT-CARD-DATA": '"D"',
}
OPTIONS = {
    "aws-clients": when("CLIENT_TYPE", CLIENT_TYPES),
    "aws-variable-odo": [],
    "carddemo-accounts": [],
    "carddemo-customers": [],
    "carddemo-export": when("EXPORT_REC_TYPE", EXPORT_TYPES),
    "carddemo-transactions": [],
    "course-accounts": [],
}


def path(case, name):
    return folder("real") / case / name


def rows_of(case, data="data.bin", *options):
    return decode(path(case, data), "--copybook", path(case, "layout.cpy"), *OPTIONS[case], *options)


def assert_same(rows, expected):
    assert len(rows) == len(expected) > 0, f"{len(rows)} rows, not {len(expected)}"
    for number, (row, wanted) in enumerate(zip(rows, expected), 1):
        # The text of a number counts too: 1.50 is not 1.5.
        assert repr(row) == repr(wanted), f"record {number}:\n{row}\n{wanted}"


def without_low_values(value):
    if isinstance(value, dict):
        return {name: without_low_values(member) for name, member in value.items()}
    if isinstance(value, list):
        return [without_low_values(entry) for entry in value]
    return value.rstrip("\0 ") if isinstance(value, str) else value


def derived(case):
    return without_low_values(parse_lines(path(case, "derived.jsonl").read_bytes()))


def check_derived(case):
    assert_same(rows_of(case), derived(case))


def twin_value(text, picture):
    """A field of an ASCII twin, read here so that the check owes nothing to the decoder."""
    if picture.startswith("X"):
        return text.rstrip()
    if not picture.startswith("S"):
        return int(text)
    negative, digit = divmod("{ABCDEFGHI}JKLMNOPQR".index(text[-1]), 10)
    number = int(text[:-1] + str(digit)) * (-1 if negative else 1)
    return Decimal(number).scaleb(-len(picture.partition("V")[2]))


def read_twin(case):
    copybook = path(case, "layout.cpy").read_text()
    fields = re.findall(r"05 +(\S+) +PIC +(S?[X9]\((\d+)\)(?:V(9+))?)\.", copybook)
    rows = []
    for line in path(case, "twin-ascii.txt").read_text().splitlines():
        row = {}
        for name, picture, length, decimals in fields:
            size = int(length) + len(decimals)
            row[name], line = twin_value(line[:size], picture), line[size:]
        assert not line, "the copybook does not cover the line"
        del row["FILLER"]
        rows.append(row)
    return rows


def check_twin(case):
    twin = read_twin(case)
    assert_same(rows_of(case, "twin-ascii.txt", "--encoding", "ASCII"), twin)
    if case == "carddemo-accounts":
        assert twin[48]["ACCT-ADDR-ZIP"] == "A000000000"
        twin[48]["ACCT-ADDR-ZIP"] = "ZEROAPR"  # the one field in which the published files differ
    assert_same(rows_of(case), twin)


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [leaf for member in value for leaf in leaves(member)] if isinstance(value, list) else [value]


def check_psv(case):
    rows, lines = rows_of(case), path(case, "expected.psv").read_text().splitlines()
    assert len(rows) == len(lines) > 0
    for row, line in zip(rows, lines):
        values, cells = leaves(row), line.split("|")
        assert not any(cells[len(values) :]), line
        assert values == [type(value)(cell) for value, cell in zip(values, cells)], f"{row}\n{line}"


def check_ims_unload():
    place = partial(path, "carddemo-ims-unload")
    rows = decode(
        place("data.bin"),
        f"--copybook=SUMMARY={place('layout-summary.cpy')}",
        f"--copybook=DETAIL={place('layout-detail.cpy')}",
        "--record-prefix=35",
        "--skip-when=byteAt(0) == 0",
        *when("byteAt(0)", {"SUMMARY": 1, "DETAIL": 2}),
    )
    assert_same(rows, derived("carddemo-ims-unload"))


def check_text_transfer():
    data, copybook = path("course-accounts", "twin-text-transfer.bin"), path("course-accounts", "layout.cpy")
    for encoding in ("IBM037", "ISO-8859-1"):
        done = millrace("decode", data, "--copybook", copybook, "--encoding", encoding, status=1)
        assert b"ACCT-" in done.stderr, done.stderr


TWINNED = ("carddemo-accounts", "carddemo-customers", "carddemo-transactions")

run_tests(
    {f"{case} as derived": partial(check_derived, case) for case in OPTIONS}
    | {f"{case} as its ASCII twin": partial(check_twin, case) for case in TWINNED}
    | {f"{case} as its converter": partial(check_psv, case) for case in ("aws-clients", "aws-variable-odo")}
    | {"carddemo-ims-unload as derived": check_ims_unload}
    | {"course-accounts is refused after a text-mode transfer": check_text_transfer}
)
