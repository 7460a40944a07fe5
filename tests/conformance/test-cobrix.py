"""The conformance cases of Cobrix: Millrace decodes each file, and its values are compared with Cobrix's.

Every value that Cobrix gives for a named item must be there and equal, and Millrace must give no other. What
differs by design is bridged here, by the rules in the cases' README.txt: how names are spelled, how nulls are
shown, and what Cobrix's own code page tables make of control characters. Of the columns that Cobrix
generates, all are compared but its keys and the record numbers that count otherwise.

A record format is given only where the file has bytes that nothing in it explains.
"""

import base64
import bz2
import re
from dataclasses import dataclass
from functools import cache, partial

from corpus import decode, folder, run_tests
from tap import Skip, millrace, parse_lines

CASES = """
    01-fixed-odo 01a-record-offsets 01b-record-ids 03-filter-trim-both 03-filter-trim-left 03-filter-trim-none
    03-filter-trim-right 04-ascii-variable 04a-latin1-variable 05-variable-segment-keys 05a-root-key
    05b-big-endian-header 05c-segment-redefines 05d-length-field 06-type-variety 07-fillers-drop-all
    07a-fillers-keep-groups 07b-fillers-keep-values 07c-fillers-keep-all 07d-fillers-named-after-previous
    08-printable 08a-non-printable 09-cp037 09-cp037-extended 09-cp1140 09-cp1141 09-cp1148 09-cp273 09-cp500
    10-groups-as-text 11-custom-header 12-redefined-roots 12a-two-copybooks 13a-file-header-fixed
    13b-file-header-variable 14-header-counts-itself 15-two-files 16-fixed-segments 17a-seven-segments-flat
    17b-seven-segments-keys 17c-seven-segments-tree 17d-parent-child 17e-parent-child-root-kept
    17f-parent-child-raw-hex 19-display-numbers 21-nested-odo 24-raw-hex 24b-raw-base64 25-odo-by-code-packed
    25a-odo-by-code-padded 40-gzip 40a-bzip2
"""

EXTRA_OPTIONS = {
    "01a-record-offsets": ["--record-prefix=2", "--record-suffix=27"],
    "05d-length-field": ["--length-field=RECORD-LENGTH", "--length-adjustment=4"],
    # The records that its header marks as unreal hold only low-values.
    "11-custom-header": ["--length-word=X00LL", "--skip-when=byteAt(0) == 0"],
    "13a-file-header-fixed": ["--file-prefix=10", "--file-suffix=12"],
    "13b-file-header-variable": ["--file-prefix=100", "--file-suffix=120"],
    "17a-seven-segments-flat": ["--blanks=ignore"],
    "17b-seven-segments-keys": ["--blanks=ignore"],
    "17c-seven-segments-tree": ["--blanks=ignore"],
    "19-display-numbers": ["--blanks=ignore"],
    "25-odo-by-code-packed": ["--counts=DETAIL1: A=0,B=1", "--counts=DETAIL2: A=1,B=2"],
    "25a-odo-by-code-padded": ["--counts=DETAIL1: A=0,B=1", "--counts=DETAIL2: A=1,B=2", "--tables=full"],
}

# For each case that is not reproduced: why, and what the refusal must say.
DIFFERENCES = {
    "19-display-numbers": ("letters in a number make a bad row, where Cobrix gives null", "record 7"),
}

CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))


@dataclass
class Case:
    """A folder, and the lines of its case.txt by their labels."""

    name: str
    facts: dict

    @classmethod
    def load(cls, name):
        lines = (folder("cobrix") / name / "case.txt").read_text().splitlines()
        return cls(name, dict(line.split(": ", 1) for line in lines))

    @property
    def path(self):
        return folder("cobrix") / self.name

    def says(self, label, words=""):
        return label in self.facts and words in self.facts[label]

    @property
    def trim(self):
        return self.facts["Trimming"].split()[0]


# Running Millrace


def encoding_option(case):
    if not case.says("Encoding", "EBCDIC"):
        return "ISO-8859-1"  # keeps every byte, since Cobrix reads binary numbers as text too
    number = re.match(r"EBCDIC (\d+)", case.facts["Encoding"])
    return number[1] if number else "037"


def branch_options(case):
    options = []
    for values, branch in re.findall(r"(\w(?: or \w)*) gives ([\w-]+)", case.facts.get("Segment map", "")):
        tests = [
            f"SEGMENT_ID == {v}" if v.isdigit() else f'SEGMENT_ID == "{v}"' for v in values.split(" or ")
        ]
        options.append(f"--when={branch}: {' || '.join(tests)}")
    for parent, children in re.findall(r"([\w-]+) holds arrays of ([^;]+)", case.facts.get("Hierarchy", "")):
        options += [f"--parent={child}={parent}" for child in children.split(" and ")]
    return options


def options_of(case):
    options = [f"--copybook={path}" for path in sorted(case.path.glob("layout*.cpy"))]
    options += [f"--encoding={encoding_option(case)}", f"--trim={case.trim}", *branch_options(case)]
    if case.says("Floats", "IEEE"):
        options.append("--floats=ieee")
    if case.says("Generated fields", "Record_Id") and not case.says("Hierarchy"):
        options.append("--number-column=Record_Id")
    if case.says("Generated fields", "Record_Byte_Length") and not case.says("Hierarchy"):
        options.append("--length-column=Record_Byte_Length")
    if case.says("Generated fields", "_debug"):
        options.append("--raw-suffix=_debug")
    if case.says("FILLER", "elementary FILLERs are kept"):
        options.append("--keep-fillers")
    if case.says("Filter"):
        options.append('--skip-when=SIGNATURE != "S9276511"')
    return options + EXTRA_OPTIONS.get(case.name, [])


def our_rows(case):
    data, options = case.path / "data*", options_of(case)
    if case.says("Files", ".bz2"):
        return decode("-", *options, stdin=bz2.decompress((case.path / "data.bin.bz2").read_bytes()))
    if case.name.startswith("12"):  # Cobrix lays both 01 levels over every record
        views = [decode(data, *options, f"--when={name}: true") for name in ("RECORD-A", "RECORD-B")]
        return [{"RECORD_A": a, "RECORD_B": b} for a, b in zip(*views)]
    rows = decode(data, *options)
    if case.says("Generated fields", "_NT"):
        for row, texts in zip(
            rows, decode(data, *options, "--field=NAME: string", "--field=ACCOUNT-NO: string")
        ):
            row |= {f"{name}_NT": text for name, text in texts.items()}
    return [nest_as_cobrix(row) for row in rows] if case.says("Hierarchy") else rows


# Bridging


@cache
def control_table(encoding):
    """What one of Cobrix's EBCDIC tables gives in place of each character that it treats in its own way."""
    characters = bytes(range(256)).decode("cp037")  # the controls are the same in all these code pages
    table = {}
    if "common" in encoding:
        table = {c: " " for c in characters if not " " <= c <= "~"} | {"\xa6": "\xa6", "\xad": "-"}
    elif "without control" in encoding:
        table = {c: " " for c in characters[:0x40] + characters[0xFF] if c != "\x85"}
    else:
        blanked = (
            "04 06 08 09 0A 14 17 1A 1B 20 21 22 23 24 28 29 2A 2B 2C 30 31 33 34 35 36 38 39 3A 3B 3E FF"
        )
        table = {characters[byte]: " " for byte in bytes.fromhex(blanked)}
    if "common_extended" in encoding:
        table |= {c: c for c in characters if c < " " and c != characters[0x3F]}
        table |= {characters[byte]: "\x1a" for byte in bytes.fromhex("04 06 08 09 0A 14 15 17 1A 1B")}
    return str.maketrans(table | {"\r": "\n", "\n": "\r"})


def as_cobrix_text(text, case):
    trims_left, trims_right = case.trim in ("both", "left"), case.trim in ("both", "right")
    assert not (trims_left and text.startswith(" ") or trims_right and text.endswith(" ")), repr(text)
    if case.says("Encoding", "EBCDIC"):
        text = text.translate(control_table(case.facts["Encoding"]))
    else:
        text = "".join(c for c in text if c >= " ")
    if case.says("Encoding", "UTF-8"):
        text = text.encode("latin-1").decode(errors="replace")
    text = text.lstrip(CONTROLS_AND_SPACE) if trims_left else text
    return text.rstrip(CONTROLS_AND_SPACE) if trims_right else text


def nest_as_cobrix(record):
    """Cobrix keeps only a child's branch, and puts a parent's children inside the parent's branch."""
    branch = next(name for name, value in record.items() if isinstance(value, dict))
    for name in [name for name, value in record.items() if isinstance(value, list)]:
        record[branch][name] = [nest_as_cobrix(child)[name] for child in record.pop(name)]
    return record


def fillers_in(value, name=""):
    """The two number FILLERs differently, so these are compared by their order."""
    if isinstance(value, dict):
        return [text for name, member in value.items() for text in fillers_in(member, name)]
    return [value] if name.startswith("FILLER") else []


def compare_fillers(ours, theirs, where, case):
    ours = [text for filler in fillers_in(ours) if (text := as_cobrix_text(filler, case))]
    theirs = [text for text in fillers_in(theirs) if text]
    if case.says("FILLER", "FILLER groups are dropped"):
        ours = [text for text in ours if text in theirs]
    assert ours == theirs, f"{where}: FILLERs {ours}, not {theirs}"


def is_compared(name, case):
    if name == "Record_Id" and case.says("Record format", "not numbered"):
        return False
    if name in ("Record_Id", "Record_Byte_Length"):
        return not case.says("Hierarchy")
    return not name.startswith(("FILLER", "File_Id", "Seg_Id"))


def named_items(group, case):
    """The members of a group as Cobrix spells them, with those of FILLER groups moved up."""
    items = {}
    for name, value in group.items():
        if name.startswith("FILLER") and isinstance(value, dict):
            items |= named_items(value, case)
        elif is_compared(name, case):
            items[name.replace("-", "_")] = value
    return items


def may_be_left_out(name, value, case):
    """Whether Cobrix has no key for what Millrace gives as this value."""
    if isinstance(value, dict):
        return all(may_be_left_out(*member, case) for member in value.items())
    if case.says("FILLER", "FILLER groups are dropped") and re.fullmatch(r"STR\d", name):
        return True
    if case.says("Cobrix quirk", name.replace("-", "_")) and value is not None:
        return value >= 2**31
    return value is None or isinstance(value, str) and not value.strip("\0")


def compare(ours, theirs, where, case):
    if isinstance(theirs, dict):
        ours, theirs = named_items(ours, case), named_items(theirs, case)
        for name in ours.keys() - theirs.keys():
            assert may_be_left_out(name, ours[name], case), f"{where}.{name}: {ours[name]!r} is too much"
        for name, value in theirs.items():
            assert name in ours, f"{where}.{name} is missing"
            compare(ours[name], value, f"{where}.{name}", case)
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), f"{where}: {len(ours)} entries, not {len(theirs)}"
        for number, pair in enumerate(zip(ours, theirs)):
            compare(*pair, f"{where}[{number}]", case)
    elif where.endswith("_debug"):
        assert ours == (base64.b64decode(theirs).hex().upper() if "base64" in case.name else theirs), where
    elif where.endswith("Record_Id"):
        assert ours == theirs + 1, f"{where}: {ours}, not {theirs} + 1"
    elif isinstance(theirs, str):
        assert as_cobrix_text(ours, case) == theirs, f"{where}: {ours!r}, not {theirs!r}"
    elif ours is None:
        assert theirs == 0 and case.says("Null numbers"), f"{where}: null, not {theirs}"
    else:
        assert ours == theirs, f"{where}: {ours}, not {theirs}"


def in_their_order(rows, case):
    order = re.match(r"ascending by ([\w., ]+?)(?: \(|$)", case.facts["Order"])
    if not order:
        return rows
    names = [name.split(".")[-1] for name in order[1].split(", ")]
    return sorted(
        rows, key=lambda row: [v for n in names for k, v in row.items() if k.replace("-", "_") == n]
    )


def check(name):
    case = Case.load(name)
    ours, theirs = (
        in_their_order(our_rows(case), case),
        parse_lines((case.path / "expected.jsonl").read_bytes()),
    )
    if case.says("Shape", "kept as a wrapper") and len(theirs[0]) == 1:
        theirs = [next(iter(row.values())) for row in theirs]
    assert len(ours) == int(case.facts["Rows"].split()[-1]) >= len(theirs) > 0, f"{len(ours)} rows"
    for number, pair in enumerate(zip(ours, theirs), 1):
        compare(*pair, f"row {number}", case)
        compare_fillers(*pair, f"row {number}", case)


def check_difference(name):
    case, (reason, message) = Case.load(name), DIFFERENCES[name]
    done = millrace("decode", case.path / "data.bin", *options_of(case), status=None)
    assert done.returncode in (1, 2) and message.encode() in done.stderr, done.stderr
    raise Skip(f"differs: {reason}")


run_tests({name: partial(check_difference if name in DIFFERENCES else check, name) for name in CASES.split()})
