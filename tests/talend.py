"""Builds Talend jobs as Studio saves them, and runs them.

    with Project() as project:
        job = project.job("Pets")
        read = job.step("tFileInputDelimited", "name:String age:int", FILENAME='"in.csv"', HEADER=1)
        job.link(read, job.step("tLogRow", "name:String age:int"))
        project.write("in.csv", "name;age\\nRex;3\\n")
        assert job.run().out == "Rex|3\\n"

A setting is Java source, as in the file; True and False are boxes, and a list of dicts is a table. A schema is
a string of NAME:TYPE, in which a type in lower case is a primitive, or a list of those and of `column(...)`.
`run` also imports the job, and expects the same from the result.
"""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from tap import millrace

os.environ["TZ"] = "UTC"  # imported jobs keep local time

PRIMITIVES = {"int": "Integer", "char": "Character"} | {
    name: name.capitalize() for name in ("long", "short", "byte", "float", "double", "boolean")
}
TRIGGERS = {
    "SUBJOB_OK": 1,
    "COMPONENT_OK": 3,
    "SUBJOB_ERROR": 4,
    "COMPONENT_ERROR": 5,
    "RUN_IF": 6,
    "ITERATE": 7,
    "SYNCHRONIZE": 12,
    "PARALLELIZE": 13,
}
LOOKUP, MERGE = 8, 10
MODEL = "platform:/resource/org.talend.model/model/TalendFile.xsd"


def quoted(text):
    """A Java string literal."""
    return json.dumps(text, ensure_ascii=False)


def column(spec, pattern=None, **attributes):
    """NAME:TYPE with further attributes, such as precision=2 or defaultValue="0"."""
    name, _, kind = spec.partition(":")
    kind = kind or "String"
    given = {"name": name, "type": "id_" + PRIMITIVES.get(kind, kind), "nullable": kind not in PRIMITIVES}
    return given | ({"pattern": quoted(pattern)} if pattern else {}) | attributes


def columns(schema):
    specs = schema.split() if isinstance(schema, str) else schema
    return [column(spec) if isinstance(spec, str) else spec for spec in specs]


def element(parent, tag, /, **attributes):
    def spell(value):
        return str(value).lower() if isinstance(value, bool) else str(value)

    return ElementTree.SubElement(parent, tag, {name: spell(value) for name, value in attributes.items()})


def add_settings(parent, settings):
    for name, value in settings.items():
        if isinstance(value, list):
            table = element(parent, "elementParameter", field="TABLE", name=name)
            for row in value:
                for key, cell in row.items():
                    element(table, "elementValue", elementRef=key, value=cell)
        else:
            field = "CHECK" if isinstance(value, bool) else "TEXT"
            element(parent, "elementParameter", field=field, name=name, value=value)


class Step:
    def __init__(self, node, name):
        self.node, self.id = node, name

    def schema(self, schema, connector="FLOW", name=None):
        """Adds the schema of one more output."""
        metadata = element(self.node, "metadata", connector=connector, name=name or self.id)
        for attributes in columns(schema):
            element(metadata, "column", **attributes)
        return metadata


@dataclass
class Result:
    out: str
    err: str
    status: int


class Job:
    def __init__(self, project, name, version, folder):
        self.project, self.name, self.version = project, name, version
        self.path = project.folder / folder / f"{name}_{version}.item"
        self.id = f"_id{name}"
        self.root = ElementTree.Element(
            "talendfile:ProcessType", {"xmlns:talendfile": MODEL, "defaultContext": "Default"}
        )
        self.parameters = element(self.root, "parameters")
        self.counts = {}

    def number(self, stem):
        self.counts[stem] = self.counts.get(stem, 0) + 1
        return self.counts[stem]

    def settings(self, **settings):
        add_settings(self.parameters, settings)

    def context(self, set_name="Default", /, **variables):
        """Each variable is a string, or (TYPE, VALUE)."""
        context = element(self.root, "context", name=set_name)
        for name, given in variables.items():
            kind, value = ("String", given) if isinstance(given, str) else given
            element(context, "contextParameter", name=name, type=f"id_{kind}", value=value)

    def step(self, kind, schema="", /, **settings):
        """With REJECT=True it has that schema too."""
        node = element(self.root, "node", componentName=kind)
        step = Step(node, f"{kind}_{self.number(kind)}")
        rejects = settings.pop("REJECT", False)
        add_settings(node, {"UNIQUE_NAME": step.id} | settings)
        step.schema(schema)
        if rejects:
            step.schema([*columns(schema), "errorCode", "errorMessage"], "REJECT", "REJECT")
        return step

    def link(self, source, target, connector="FLOW", name=None, style=None, merge_order=None, **settings):
        """Gives the target, so that links can be nested. `style` is LOOKUP or MERGE, or follows the connector."""
        style = TRIGGERS.get(connector, 0) if style is None else style
        name = name or (connector if connector in TRIGGERS else f"row{self.number('row')}")
        named = [m.get("name") for m in source.node.findall("metadata") if m.get("name") == name]
        link = element(
            self.root,
            "connection",
            connectorName=connector,
            label=name,
            lineStyle=style,
            metaname=named[0] if named else source.id,
            source=source.id,
            target=target.id,
            **({"mergeOrder": merge_order} if merge_order else {}),
        )
        add_settings(link, settings)
        return target

    def chain(self, *steps):
        """Links the steps by rows, and gives the last."""
        for source, target in pairwise(steps):
            self.link(source, target)
        return steps[-1]

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.indent(self.root)
        ElementTree.ElementTree(self.root).write(self.path, "UTF-8", xml_declaration=True)
        self.path.with_suffix(".properties").write_text(
            f'<XMI><Property id="{self.id}" label="{self.name}" version="{self.version}"/><ItemState/></XMI>'
        )

    def run(self, *arguments, status=0, stdin=b"", twice=True):
        """With `twice`, the imported job runs first, on a copy of the files, and must print and write the same.

        Jobs that print the time, random values or their own folder set it to False.
        """
        project = self.project
        project.save()
        options = ["--quiet", *arguments]
        if twice:
            imported = project.folder / "imported"
            copy = shutil.copytree(
                project.files, imported, ignore=shutil.ignore_patterns("*.item", "*_*.*.properties")
            )
            millrace("import", self.path, "-o", copy / "main.xml")
            first = millrace("run", copy / "main.xml", "--batch-rows=2", *options, stdin=stdin, status=status)
        done = millrace("run", self.path, *options, stdin=stdin, status=status)
        if twice:
            assert first.stdout == done.stdout, (
                f"imported:\n{first.stdout.decode()}\nnot:\n{done.stdout.decode()}"
            )
            for file in project.files.rglob("*"):
                if file.is_file() and file.suffix in (".csv", ".txt", ".dat", ".json", ".xml"):
                    twin = copy / file.relative_to(project.files)
                    assert twin.read_bytes() == file.read_bytes(), (
                        f"the imported job wrote another {file.name}"
                    )
            shutil.rmtree(imported)
        return Result(done.stdout.decode(), done.stderr.decode(), done.returncode)

    def check(self):
        """The answer of `check --json`."""
        self.project.save()
        return json.loads(millrace("check", "--json", self.path, status=None).stdout)

    def problems(self):
        return "\n".join(f"{problem['step']}: {problem['message']}" for problem in self.check()["problems"])

    def imported(self):
        self.project.save()
        return millrace("import", self.path, "-o", "-", status=None).stdout.decode()


class Project:
    """A project in a scratch folder. Jobs lie in `files`, so that is where their relative paths start."""

    def __enter__(self):
        self.scratch = TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.files = self.folder / "process"
        self.files.mkdir()
        (self.folder / "talend.project").write_text('<XMI><Project technicalLabel="TESTS"/></XMI>')
        self.jobs = []
        return self

    def __exit__(self, *exception):
        self.scratch.cleanup()

    def job(self, name="Test", version="0.1", folder="process"):
        self.jobs.append(Job(self, name, version, folder))
        return self.jobs[-1]

    def routine(self, name, source):
        self.write(f"../code/routines/{name}_0.1.item", source)

    def save(self):
        for job in self.jobs:
            job.save()

    def write(self, name, data, encoding="utf-8"):
        path = self.files / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode(encoding))

    def read(self, name, encoding="utf-8"):
        return (self.files / name).read_bytes().decode(encoding)


def same(found, expected):
    assert found == expected, f"found:\n{found}\nexpected:\n{expected}"


def in_projects(namespace):
    """The functions named test_*, each given a new project, and a test of all their jobs, for `run_tests`."""
    imports = TemporaryDirectory()

    def wrap(test):
        def run():
            with Project() as project:
                test(project)
                millrace("import", project.folder, "-o", Path(imports.name, test.__name__), status=None)

        return run

    def validate():
        with imports:
            xsd = Path(os.environ["MILLRACE_BUILD"], "millrace.xsd")
            command = ["xmllint", "--noout", "--quiet", "--schema", xsd, *Path(imports.name).rglob("*.xml")]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    tests = {
        name[5:].replace("_", " "): wrap(test) for name, test in namespace.items() if name.startswith("test_")
    }
    return {**tests, "the imported jobs are valid by the XSD": validate}
