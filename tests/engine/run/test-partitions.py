"""For any N, with and without an index, the parts in order are one whole run."""

import gzip
import json
import os
import random
import re
import struct
import zipfile
from pathlib import Path

from tap import in_folders, millrace, run_tests

SEED = int(os.environ.get("SEED", "1"))
LARGE = 20000  # records, so that an index has marks and a share has many batches


def copybook(*lines):
    Path("r.cpy").write_text("".join(f"       {line}.\n" for line in lines))


def write(files):
    for old in Path().glob("in-*"):
        old.unlink()
    for number, data in enumerate(files):
        Path(f"in-{number}").write_bytes(data)


def run(command, *options):
    """The rows, the rejects and the errors. Rows go to standard output, so that a failed run has some too."""
    done = millrace(*command, "--log-level=error", *options, status=None)
    rejects = b""
    for path in Path().glob("bad-*"):
        # A failed run leaves no file for a header alone.
        rejects += re.sub(rb"\A[a-zA-Z_,]+\n", b"", path.read_bytes())
        path.unlink()
    assert done.returncode == bool(done.stderr), done.stderr
    return done.stdout, rejects, done.stderr


def check(command, counts, fails=False):
    """Gives the whole run's rows, and those of each of the last count of shares."""
    whole = run(command)
    assert whole[0] and bool(whole[2]) == fails, whole[2]
    for count in counts:
        millrace(*command, "--write-index", "index", "--partitions", count)
        parts = []
        for number in range(1, count + 1):
            share = ["--partition", f"{number}/{count}"]
            parts.append(run(command, *share, "--batch-rows", random.choice([7, 100, 2048])))
            assert run(command, *share, "--index", "index") == parts[-1], (command, share)
        for kind in range(3):
            assert b"".join(part[kind] for part in parts) == whole[kind], (command, count, kind)
    return whole[0], [part[0] for part in parts]


def check_sizes(command, make, most_skew=2):
    """`make` gives a file of so many records."""
    write([make(4)])
    check(command, [random.randint(5, 7)])
    write([make(0), make(random.randint(20, 60)), b"", make(1), make(LARGE // 4), make(9), make(0)])
    check(command, [random.randint(2, 4)])
    write([make(LARGE)])
    whole, parts = check(command, [3])
    assert max(map(len, parts)) < most_skew * len(whole) / 3, list(map(len, parts))


# Mainframe files


def decode(*options):
    added = ["--number-column=N", "--key-column=K", "--file-column=F", "--rejects=bad-{partition}.csv"]
    return ["decode", "in-*", "--copybook=r.cpy", "--to=csv", *added, *options]


def word(size, segment=0):
    return struct.pack(">HBB", size + 4, segment, 0)


def record(varies=True):
    """A number, which may be bad but for the likes of the first, and then what looks like length words."""
    number = "12X4" if random.random() < 0.03 else f"{random.randrange(10000):04}"
    return (
        number.encode("cp037")
        + b"".join(word(random.choice([4, 8, 12])) for _ in range(4))[
            : random.randint(1, 16) if varies else 16
        ]
    )


def with_words(records):
    return b"".join(word(len(data)) + data for data in records)


def in_blocks(segments):
    blocks = []
    while segments:
        taken = random.randint(1, 9)
        blocks.append(b"".join(segments[-taken:][::-1]))
        del segments[-taken:]
    return with_words(blocks)


def variable(count):
    return with_words(record() for _ in range(count))


def blocked(count):
    return in_blocks([with_words([record()]) for _ in range(count)])


def spanned(count):
    segments = []
    for data in (record() for _ in range(count)):
        pieces = [(data[:2], 1), (data[2:3], 3), (data[3:], 2)] if random.random() < 0.5 else [(data, 0)]
        segments += [word(len(piece), kind) + piece for piece, kind in pieces]
    return in_blocks(segments[::-1])


def fixed(count, after=b""):
    return b"".join(record(varies=False) + after for _ in range(count))


PLAIN = ["01 R", "05 NUM PIC 9(4)", "05 REST PIC X(16)"]


def test_fixed_records():
    copybook(*PLAIN)
    check_sizes(decode("--record-format=fixed"), lambda count: fixed(count) + b"\xf1" * (count % 2 * 7))
    around = [
        "--record-format=fixed",
        "--file-prefix=3",
        "--file-suffix=45",
        "--record-length=22",
        "--record-suffix=2",
    ]
    check_sizes(decode(*around), lambda count: b"abc" + fixed(count, b"xy") + b"z" * 45)


def test_variable_records():
    copybook(*PLAIN)
    for name, make in [("rdw", variable), ("blocked", blocked), ("spanned", spanned)]:
        check_sizes(decode(f"--record-format={name}"), make)


def test_other_framings():
    copybook(*PLAIN)
    Path("rows").write_text(
        "".join(f'{{"NUM": {i % 10000}, "REST": "{"x" * (i % 17)}"}}\n' for i in range(LARGE))
    )
    for framing in [
        ["--record-format=rdw", "--length-word=microfocus"],
        ["--record-format=rdw", "--length-word=fujitsu"],
        ["--record-format=fixed", "--line-end=crlf"],
    ]:
        encode = ["encode", "rows", "--copybook=r.cpy", "--encoding=ASCII", *framing]
        write([check(encode, [3])[0]])
        check(decode("--encoding=ASCII", *framing), [3])


def test_text_records():
    copybook(*PLAIN)

    def make(count):
        return b"".join(b"%04d%s\r\n" % (i % 10000, b"x" * random.randint(0, 16)) for i in range(count))

    check_sizes(decode("--record-format=text", "--encoding=ASCII"), make)


def test_records_that_give_their_length_late():
    """Until the first short one, they could be fixed as well."""
    copybook("01 R", "05 C PIC 9", "05 T PIC X(4) OCCURS 1 TO 5 DEPENDING ON C")
    sizes = [5] * LARGE * 3 + [random.randint(1, 5) for _ in range(LARGE * 3)]
    write(["".join(f"{size}{'ABCD' * size}" for size in sizes).encode("cp037")])
    check(decode(), [4])


def test_families_and_the_ends_of_a_file():
    copybook(
        "01 H",
        "05 HK PIC X(3)",
        "01 P",
        "05 PK PIC X",
        "05 PN PIC 99",
        "01 C",
        "05 CK PIC X",
        "05 CN PIC 99",
        "01 T",
        "05 TK PIC X(3)",
    )
    rules = [
        "--record-format=fixed",
        "--first=H",
        "--last=T",
        '--when=P: PK == "P"',
        '--when=C: CK == "C"',
        "--parent=C=P",
        "--to=jsonl",
    ]

    def make(count):
        kinds = random.choices(["P01", "C02", "C03", "PXX", "CXX", "???"], [10, 20, 20, 1, 1, 1], k=count)
        return "".join(["HHH", *kinds, "TTT"]).encode("cp037")

    for keys in [], ["--parent-key-column=UP"]:
        for files in [make(9)], [make(30), make(0), make(LARGE)]:
            write(files)
            check(decode(*rules, *keys), [random.randint(4, 7)])


def test_damaged_framing_fails_one_share():
    copybook(*PLAIN)
    for name, make in [("rdw", variable), ("blocked", blocked)]:
        for data in make(LARGE // 2) + b"\0\1\0\0" + make(LARGE // 2), make(12)[:-1]:
            write([data])
            check(decode(f"--record-format={name}"), [5], fails=True)


def test_one_file_many_times():
    copybook(*PLAIN)
    write([variable(50)])
    command = decode("--record-format=rdw")
    whole, _ = check([command[0], "in-0\nin-0\nin-0", *command[2:]], [4])
    assert re.search(rb",150,", whole)


# Text


def job(source, columns="", **settings):
    attributes = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in settings.items())
    Path("job.xml").write_text(
        f"""<job><file-input-{source} id="in" file="in-*" {attributes}>{columns}</file-input-{source}>
        <file-output-delimited from="in" file="-"/>
        <file-output-delimited from="in.reject" file="bad-{{partition}}.csv"/></job>"""
    )
    return ["run", "job.xml"]


COLUMNS = '<column name="n" type="int"/><column name="text"/>'


def csv(count, end="\n", start="n,text\n"):
    cells = ["plain", '5" disk', '"two\n1,lines"', '"a ""\n2,"" b"', '"\n\n\n"', "été", "too,many", '""']
    rows = (f"{i},{random.choice(cells)}\n" if random.random() < 0.97 else "\n" for i in range(count))
    return (start + "".join(rows)).replace("\n", end)


def test_quotes():
    check_sizes(job("delimited", COLUMNS), lambda count: csv(count).encode()[:-1])


def test_columns_from_the_header_below_a_title():
    write([("\ufeffOrders\r\n\r\nn,text\r\n" + "1,a\r\n2,b\r\n" * count).encode() for count in (30, 50)])
    check(job("delimited", COLUMNS), [5])
    check(job("delimited", skip=2), [3])


def test_other_encodings_and_line_ends():
    check_sizes(job("delimited", COLUMNS), lambda count: csv(count, "\r").encode("utf-16"))


def test_skip_footer_and_limit():
    write([csv(count, start="junk\nn,text\n").encode() for count in (40, 1, LARGE, 30, 30)])
    for limit in {}, {"limit": 20}, {"limit": LARGE // 2}, {"limit": LARGE}:
        check(job("delimited", COLUMNS, skip=1, footer=3, **limit), [4])


def test_an_open_quote_fails_one_share():
    write([csv(LARGE).encode() + b'1,"open\n' + b"2,x\n" * LARGE * 3])
    check(job("delimited", COLUMNS), [4], fails=True)


def test_compressed_files_go_whole_to_one_share():
    write([gzip.compress(csv(300).encode()), csv(200).encode(), gzip.compress(csv(300).encode())])
    for limit in {}, {"limit": 600}:
        check(job("delimited", COLUMNS, **limit), [5])
    write([])
    for name in "in-a", "in-b":
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("1.csv", csv(20))
            archive.writestr("2.csv", csv(20))
    check(job("delimited", COLUMNS, compression="zip", limit=70), [3])


def test_lines_and_positions():
    def make(count, end="\n"):
        return "".join(f"{'x' if i % 3 == 1 else i % 1000:>3}é{end}" for i in range(count)).encode()

    columns = '<column name="n" type="int" width="3"/><column name="text" width="1"/>'
    check_sizes(job("lines"), make)
    check_sizes(job("positional", columns, record_length=4), lambda count: make(count, ""))


def documents(count):
    texts = ['}\n{"n": 1}', "],[", "é"]
    return [
        json.dumps({"n": random.choice([i] * 20 + ["bad"]), "text": random.choice(texts)})
        for i in range(count)
    ]


def test_json_lines():
    def make(count):
        lines = documents(count)
        lines[3::50] = ['{"n": 1, "text": "cut'] * len(lines[3::50])
        return "".join(line + "\n" for line in lines).encode()

    check_sizes(job("json", COLUMNS), make)
    write([make(50), make(LARGE)])
    check(job("json", COLUMNS, limit=LARGE // 2), [4])


def test_json_documents():
    rows = ",\n".join(documents(LARGE))
    write([f"[{rows}]".encode()])
    check(job("json", COLUMNS), [3])
    write([f'{{"rows": [{rows}], "last": 1}}'.encode(), b'{"rows": [{"n": 1}, {"n": 2}]}'])
    check(job("json", COLUMNS, loop="$.rows[*]"), [3])
    write([f"[{rows} oops {rows}]".encode()])
    check(job("json", COLUMNS), [5], fails=True)


def seeded(test):
    def run_seeded():
        random.seed(SEED)
        test()

    return run_seeded


run_tests({name: seeded(test) for name, test in in_folders(globals()).items()})
