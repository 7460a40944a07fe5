"""Makes each target's seeds and words from the project's examples, tests and source.

`seeds.py FOLDER` writes FOLDER/seeds/TARGET/* and FOLDER/TARGET.dict, and takes about a minute to watch the
tests run. MILLRACE names the program.
"""

import ast
import hashlib
import io
import itertools
import json
import marshal
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

SOURCE = Path(__file__).resolve().parents[2]

# The code that each target is there for. Its strings are the target's words.
PARSERS = {
    "job": "jobs/xml engine/run",
    "item": "jobs/talend",
    "copybook": "formats/cobol/layout",
    "records": "formats/cobol/framing formats/cobol/decode",
    "delimited": "formats/delimited formats/positional formats/text",
    "expression": "engine/expr",
    "date": "engine/data/date engine/data/calendar engine/data/zone engine/data/locales",
    "workbook": "formats/excel formats/zip",
    "designer": "designer/answers",
    "json": "formats/json",
    "xml": "formats/xml",
    "amqp": "formats/amqp",
}
READERS = {
    "records": "ebcdic",
    "delimited": "delimited|positional|lines",
    "workbook": "excel",
    "json": "json",
    "xml": "xml",
}
WATCHED_TESTS = (
    "jobs/talend/test-* components/test-*.sh engine/run/test-*.sh conformance/test-reports.sh formats/cobol/*/test-* "
    "formats/excel/test-[rw]* formats/json/test-* formats/xml/test-* designer/test-[cip]* designer/test-re*"
)
MEMORY = (
    "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
)  # where each input's files are quickly written
LARGEST_SEED, LARGEST_DATA, MOST_ENTITIES = 32 << 10, 2 << 10, 4
C_STRINGS = re.compile(r"""/\*.*?\*/|'(?:\\.|[^'\\])'|((?:"(?:\\.|[^"\\\n])*"\s*)+)""", re.DOTALL)


def bundle(main, files):
    """See bundle.h. Files that nothing names are left out."""
    chosen = {main: files[main]}
    for _ in range(2):
        for name, data in files.items():
            stem = Path(name).name.encode()
            if main.endswith(".item") or any(stem in text for text in chosen.values()):
                chosen[name] = data
    parts = (part for name, data in chosen.items() for part in unpacked(name, data))
    return b"".join(b"@@@@ %s\n%s\n" % (name.encode(), data) for name, data in parts)


def unpacked(name, data):
    """A workbook's parts, which the fuzzer can change with no checksum in its way."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            return [(f"{name}!{part}", book.read(part)) for part in book.namelist() if "theme" not in part]
    except Exception:  # noqa: BLE001 (most files are no workbook, and tests damage some in every way)
        return [(name, data if name.endswith((".xls", ".item", ".xml", ".cpy")) else data[:LARGEST_DATA])]


def has_data(seed):
    return any(not name.endswith((b".cpy", b"schema.xml")) for name in re.findall(rb"\n@@@@ (.*)", seed))


def c_strings(path):
    for match in C_STRINGS.finditer(path.read_text()):
        pieces = re.findall(r'"((?:\\.|[^"\\\n])*)"', match[1] or "")
        if text := "".join(pieces).encode().decode("unicode_escape", "ignore").encode("latin-1", "ignore"):
            yield text


def millrace(*arguments, folder):
    return subprocess.run([os.environ["MILLRACE"], *arguments], cwd=folder, capture_output=True, check=False)


def seeds_of_job(main, files):
    yield "item" if main.endswith(".item") else "job", bundle(main, files)
    try:
        job = ElementTree.fromstring(files[main])
    except (ElementTree.ParseError, LookupError, ValueError):
        return
    for element in job.iter():
        for code in (element.text, *map(element.get, ("value", "condition", "filter"))):
            if code and "(" in code and job.tag == "job":
                yield "expression", code.strip().encode()
    job[:] = [step for step in job if step.tag.startswith(("file-input-", "extract-", "context"))]
    files = {**files, main: ElementTree.tostring(job)}
    for target, formats in READERS.items():
        seed = bundle(main, files)
        if any(re.search(formats, step.tag) for step in job) and has_data(seed):
            yield target, seed
    for step in job.findall("file-input-ebcdic"):
        job[:] = [step]
        step.set("file", "none")
        yield "copybook", bundle(main, {**files, main: ElementTree.tostring(job)})


def seeds_of_question(name, question, files):
    yield "designer", bundle(name, {**files, name: json.dumps(question).encode()})
    if isinstance(question, dict) and "text" in question and "path" in question and name != "write":
        job = {question["path"]: question.pop("text").encode()}
        yield "designer", bundle(name, {**files, **job, name: json.dumps(question).encode()})


def files_in(folder):
    paths = (path for path in sorted(folder.iterdir()) if path.is_file())
    return {path.name: path.read_bytes() for path in paths}


def reader_job(component, attributes):
    return f'<job format="1"><{component} id="read" {attributes}/></job>'.encode()


def from_examples():
    for folder in sorted((SOURCE / "examples").iterdir()):
        files = files_in(folder)
        for name, data in files.items():
            if name.endswith(".item") or (name.endswith(".xml") and b"<job" in data):
                yield from seeds_of_job(name, files)
    for folder in sorted((SOURCE / "tests/conformance/reports").glob("*/")):
        if folder.is_dir():
            files = files_in(folder)
            files["in.dat"] = bytes.fromhex(files["data.hex"].decode())
            files["job.xml"] = reader_job("file-input-ebcdic", 'file="in.dat" copybook="layout.cpy"')
            yield from seeds_of_job("job.xml", files)


def from_workbooks():
    """Both kinds as Millrace writes them, and one that stays packed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.xml").write_text(
            f'<job format="1"><file-input-delimited id="read" file="{SOURCE}/examples/enrich-orders/customers.csv">'
            '<column name="id" type="int"/><column name="name"/></file-input-delimited>'
            '<file-output-excel from="read" file="in.xls"/><file-output-excel from="read" file="in.xlsx"/></job>'
        )
        done = millrace("run", "job.xml", folder=folder)
        assert done.returncode == 0, done.stderr
        for name in ("in.xls", "in.xlsx"):
            job = reader_job("file-input-excel", f'file="{name}"')
            yield (
                "workbook",
                b"@@@@ job.xml\n%s\n@@@@ %s\n%s\n" % (job, name.encode(), Path(folder, name).read_bytes()),
            )


def from_questions():
    orders, accounts = (
        files_in(SOURCE / "examples" / name) for name in ("enrich-orders", "overdrawn-accounts")
    )
    job = {"path": "job.xml"}
    questions = [
        ("check", orders, {**job, "contexts": {"in": "."}}),
        ("read", orders, job),
        ("write", orders, {"path": "new.xml", "text": "<job/>"}),
        ("preview", orders, {**job, "from": "enrich.large", "records": 5}),
        ("propose", orders, {**job, "element": [2]}),
        ("reads", orders, {**job, "element": [4]}),
        ("rename", orders, {**job, "element": [2, 0], "attribute": "name", "to": "number"}),
        ("complete", orders, {**job, "element": [4, 1], "attribute": "value", "before": "price."}),
        ("records", accounts, {**job, "step": [0], "want": "diagnosis"}),
        ("import", files_in(SOURCE / "examples/talend-job"), {"path": "Invoices_0.1.item"}),
    ]
    for name, files, question in questions:
        yield from seeds_of_question(name, question, files)


def from_tables():
    """What the tests hold as text."""
    tests = SOURCE / "tests"
    for line in (tests / "engine/expr/routines.tsv").read_bytes().splitlines()[::8]:
        yield "expression", line.partition(b"\t")[0]
    for path in sorted((tests / "engine/expr/programs").iterdir()):
        yield "expression", path.read_bytes()
    for text in c_strings(tests / "engine/expr/test-expr.c"):
        if re.search(rb"[(;?]|\$\{", text) and not re.match(rb"column \d|line \d|!", text):
            yield "expression", text
    for text in c_strings(tests / "formats/cobol/layout/test-copybook.c"):
        if re.search(rb"\d +\S+ .*\.", text) and not text.startswith(b"!"):
            job = reader_job("file-input-ebcdic", 'file="none" copybook="in.cpy"')
            yield "copybook", bundle("job.xml", {"job.xml": job, "in.cpy": text})
    for path in sorted([*tests.glob("engine/data/*.c"), *tests.glob("formats/text/*.c")]):
        for text, following in itertools.pairwise(c_strings(path)):
            if re.search(rb"yy|HH|MMM", text):
                yield "date", text + b"\n" + following
            elif re.match(rb"[\w ,]*\d{4}\b|\d+[/.-]\d+[/.-]", text) and len(text) < 40:
                yield "date", b"\n" + text
    for constant in ast.walk(ast.parse((tests / "engine/expr/test-library.py").read_text())):
        if isinstance(constant, ast.Constant) and re.fullmatch(r"[^\n$]*(yy|HH)[^\n$]*", str(constant.value)):
            yield "date", constant.value.encode() + b"\n"
    yield (
        "amqp",
        bytes.fromhex(
            "005370c0040241 5004 005373c00702a1026964 5307 005374c10902a1016b7100000005 005375a0026869"
        ),
    )
    yield "amqp", bytes.fromhex("005377d1000000110000 0002a3016b83 0000018e0e1f3000")


def seeds_of_call(arguments, files, question):
    if "--answer" in arguments and question.startswith(b"{") and question.isascii():
        yield from seeds_of_question(arguments[arguments.index("--answer") + 1], json.loads(question), files)
    elif arguments[0] == "decode":
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            job = millrace(*arguments, "--print-job", folder=folder).stdout.replace(
                folder.encode() + b"/", b""
            )
        yield from seeds_of_job("job.xml", {**files, "job.xml": job})
    elif main := next(
        (each for each in arguments if each in files and each.endswith((".xml", ".item"))), None
    ):
        yield from seeds_of_job(main, files)


def from_watching_tests():
    scripts = [path for pattern in WATCHED_TESTS.split() for path in sorted((SOURCE / "tests").glob(pattern))]
    with tempfile.TemporaryDirectory() as calls, tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {
            "MILLRACE": str(Path(__file__).resolve().with_name("record.py")),
            "FUZZ_PROGRAM": os.environ["MILLRACE"],
            "FUZZ_CALLS": calls,
            "PYTHONPATH": str(SOURCE / "tests"),
            "TMPDIR": scratch,
        }
        for script in scripts:
            interpreter = {".sh": ["bash"], ".py": [sys.executable, "-B"]}.get(script.suffix)
            # A test that leaves a job in the background would wait for one that was never started.
            if interpreter and not re.search(r"Popen|&$", script.read_text(), re.MULTILINE):
                command = [*interpreter, script]
                subprocess.run(
                    command, env=environment, cwd=scratch, input=b"", capture_output=True, check=False
                )
            for note in Path(calls).iterdir():
                call = marshal.loads(note.read_bytes())
                note.unlink()
                try:
                    yield from seeds_of_call(*call)
                except (ValueError, IndexError, AttributeError):
                    continue  # a call that a test has spoiled on purpose


def samples():
    """The seeds that take no time to make, as (target, input)."""
    for source in (from_examples, from_workbooks, from_questions, from_tables):
        yield from source()


def write(seeds, folder):
    for target, data in seeds:
        # Entities that multiply are refused only at a limit, which takes a sanitizer seconds to reach.
        if len(data) <= LARGEST_SEED and data.count(b"<!ENTITY") <= MOST_ENTITIES:
            (folder / target).mkdir(parents=True, exist_ok=True)
            (folder / target / hashlib.sha1(data).hexdigest()[:12]).write_bytes(data)


def sources(target):
    starts = tuple(str(SOURCE / start) for start in PARSERS[target].split())
    return [path for path in sorted(SOURCE.glob("[edfj]*/**/*.c")) if str(path).startswith(starts)]


def write_words(target, path):
    """Messages, which are sentences, are left out."""
    texts = {text for source in sources(target) for text in c_strings(source)}
    words = {word for text in texts if text.isupper() or b" " not in text for word in text.split()}
    usable = (
        word for word in sorted(words) if re.fullmatch(rb"[!#-\[\]-~]{2,40}", word) and b".h" not in word
    )
    path.write_bytes(b"".join(b'"%s"\n' % word for word in usable))


if __name__ == "__main__":
    place = Path(sys.argv[1])
    write(samples(), place / "seeds")
    for each in PARSERS:
        write_words(each, place / f"{each}.dict")
    write(from_watching_tests(), place / "seeds")
