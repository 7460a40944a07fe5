"""The terms that the survey's cases are written in.

A case runs in a folder that holds its tables, and each way of doing it writes `out.csv` there. Most cases are a
`flow`, which says only what lies between the reader and the writer:

    flow("sort", "id town", '<sort by="town"/>', [step("tSortRow", CRITERIA=...)], "from t order by town")
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from mapper import Mapper
from survey_data import COLUMNS, MOMENT, SEPARATOR, column_of
from talend import Job, Step, column, quoted

PLAIN = f'separator="{SEPARATOR}" header="false"'
TALEND_PLAIN = {"FIELDSEPARATOR": quoted(SEPARATOR), "ENCODING": '"UTF-8"'}


@dataclass(frozen=True)
class Case:
    name: str
    tables: Mapping[str, str]  # the columns of each NAME.csv
    job: str  # steps, for which the context variable `rows` is the size
    talend: Callable[[Job], object] | None = None
    sql: str | None = None  # for DuckDB, which has a view of each table
    before: str | None = None  # steps that make further inputs, and are not timed
    after: str | None = None  # steps that turn the output into out.csv, likewise
    output: str = "out.csv"  # or `stdout`
    copies: bool = False  # the output must be the table `t`
    ordered: bool = True
    fewer: int = 1  # it has so many times fewer rows, as where each is a call
    stdin: str = os.devnull  # or the file of a table
    server: Callable[[Path], Mapping[str, object]] | None = None  # starts one, and gives context variables


@dataclass(frozen=True)
class End:
    """An output of a Talend job that is being built."""

    job: Job
    step: Step
    schema: list[Any]
    connector: str = "FLOW"
    name: str | None = None
    first: Step | None = field(default=None, kw_only=True)  # of its subjob

    def into(self, target: Step, **options: Any) -> Step:
        self.job.link(self.step, target, self.connector, **({"name": self.name} | options))
        return target


Link = Callable[[End], End]


def declared(names: str) -> str:
    return "".join(f'<column name="{name}" {column_of(name).declared}/>' for name in names.split())


def schema(names: str) -> list[Any]:
    """Each is NAME:TYPE, or a name whose type is that of the survey's column, or else String."""

    def typed(name: str) -> str:
        return f"{name}:{column_of(name).talend}" if name.partition("_")[0] in COLUMNS else name

    specs = [name if ":" in name else typed(name) for name in names.split()]
    return [column(spec, MOMENT if spec.endswith(":Date") else None) for spec in specs]


def reader(names: str, table: str = "t") -> str:
    return f'<file-input-delimited id="{table}" file="{table}.csv" {PLAIN}>{declared(names)}</file-input-delimited>'


WRITER = f'<file-output-delimited file="out.csv" {PLAIN} quote="never"/>'


def chained(*steps: str) -> str:
    """Each step without a `from` takes the rows of the one before it."""
    elements = list(ElementTree.fromstring(f"<job>{''.join(steps)}</job>"))
    last = None
    for number, element in enumerate(elements):
        if last and not {"from", "before"} & set(element.attrib):
            element.set("from", last)
        last = element.attrib.setdefault("id", f"{element.tag.replace('-', '_')}_{number}")
        last += element.attrib.pop("then", "")  # `.NAME`, for an output that is not the main one
    return "".join(ElementTree.tostring(element, "unicode") for element in elements)


def source(job: Job, kind: str, names: str, **settings: Any) -> End:
    first = job.step(kind, schema(names), **settings)
    return End(job, first, schema(names), first=first)


def read(job: Job, names: str, table: str = "t") -> End:
    return source(job, "tFileInputDelimited", names, FILENAME=f'"{table}.csv"', **TALEND_PLAIN)


def step(kind: str, gives: str | None = None, connector: str = "FLOW", **settings: Any) -> Link:
    """A Talend component. Without `gives` it has the columns of its input."""

    def link(end: End) -> End:
        columns = schema(gives) if gives else end.schema
        added = end.into(end.job.step(kind, columns, **settings))
        return End(end.job, added, columns, connector, first=end.first)

    return link


write = step("tFileOutputDelimited", None, "FLOW", FILENAME='"out.csv"', **TALEND_PLAIN)


def tmap(
    *columns: str, variables: Sequence[str] = (), lookup: Callable[[Mapper], object] | None = None
) -> Link:
    """Columns and variables are NAME=JAVA, named as in `schema`; a bare name is copied from `main`."""

    def entry(spec: str) -> tuple[Any, str]:
        name, _, java = spec.partition("=")
        return schema(name)[0], java or f"main.{name}"

    def link(end: End) -> End:
        mapper = Mapper(end.job, end.step)
        if lookup:
            lookup(mapper)
        mapper.vars(*map(entry, variables))
        return End(
            end.job, mapper.step, mapper.table("out", *map(entry, columns)), name="out", first=end.first
        )

    return link


def follow(end: End, *links: Link) -> End:
    for link in links:
        end = link(end)
    return end


def copy_out(query: str) -> str:
    return f"copy ({query}) to 'out.csv' (header false, delimiter '{SEPARATOR}', quote '')"


def flow(
    name: str,
    names: str,
    steps: str,
    links: Sequence[Link] | None = None,
    query: str | None = None,
    second: str | None = None,
    **more: Any,
) -> Case:
    """From the table `t` to out.csv. With `second`, the job also reads a table `u` of those columns."""
    case = Case(
        name, {"t": names}, chained(reader(names), steps, WRITER), sql=query and copy_out(query), **more
    )
    if second:
        case = replace(case, tables={"t": names, "u": second}, job=reader(second, "u") + case.job)
    if links is not None:
        case = replace(case, talend=lambda job: follow(read(job, names), *links, write))
    return case
