"""The survey's cases for readers and writers. Each must give back the table that it was given."""

from collections.abc import Mapping
from typing import Any

from mapper import table
from survey_model import WRITER, Case, chained, copy_out, declared, flow, read, reader, source, step, write
from survey_rows import queries

MIXED = "id town n amount seen note"
UNDATED = "id town n amount note"
FLAT = "id code amount kind"
WIDE = " ".join(f"{name}_{n}" for n in range(60) for name in ("n", "kind", "rate", "n_0"))
WIDTHS = {"id": 11, "town": 32, "n": 4, "amount": 13}
PICTURES = {"id": "9(10) COMP-3", "code": "X(17)", "amount": "S9(8)V999", "kind": "X(5)"}
DATABASE = 'url="sqlite:rows.db"'

Talend = tuple[str, Mapping[str, Any]]


def copying(name: str, names: str, fewer: int = 1) -> Case:
    return flow(f"delimited-{name}", names, "", [], "from t", copies=True, fewer=fewer)


def both_ways(
    name: str,
    names: str,
    writer: str,
    reading: str,
    talend: tuple[Talend | None, Talend | None] = (None, None),
    sql: tuple[str, str] | None = None,
    fewer: int = 1,
) -> list[Case]:
    """A case for writing and one for reading, each checked by way of the other. Pairs are in that order."""
    to_file, from_file, (out, back) = chained(reader(names), writer), chained(reading, WRITER), talend
    common: dict[str, Any] = {"tables": {"t": names}, "copies": True, "fewer": fewer}
    return [
        Case(
            f"to-{name}",
            job=to_file,
            talend=out and (lambda job: step(out[0], **out[1])(read(job, names))),
            sql=sql and sql[0],
            after=from_file,
            **common,
        ),
        Case(
            f"from-{name}",
            job=from_file,
            talend=back and (lambda job: write(source(job, back[0], names, **back[1]))),
            sql=sql and copy_out(sql[1]),
            before=to_file,
            **common,
        ),
    ]


def with_columns(component: str, attributes: str, names: str, **more: Mapping[str, object]) -> str:
    """`more` gives a further attribute's value for each column."""
    columns = declared(names)
    for attribute, values in more.items():
        for name, value in values.items():
            columns = columns.replace(f'name="{name}"', f'name="{name}" {attribute}="{value}"')
    return f"<{component} {attributes}>{columns}</{component}>"


def file(name: str, **settings: Any) -> dict[str, Any]:
    return {"FILENAME": f'"{name}"', **settings}


UTF8 = {"ENCODING": '"UTF-8"'}
FORMATS = table(
    "SCHEMA_COLUMN SIZE PADDING_CHAR ALIGN KEEP", *((*pair, "' '", "'L'", "'A'") for pair in WIDTHS.items())
)
BY_NAME = queries(**{name: name for name in MIXED.split()})
EBCDIC_IN = with_columns("file-input-ebcdic", 'file="rows.dat"', FLAT, picture=PICTURES)
EBCDIC_OUT = with_columns("file-output-ebcdic", 'file="rows.dat"', FLAT, picture=PICTURES)
TO_DATABASE = f'<database-output {DATABASE} table="t" table-action="create"/>'
FROM_DATABASE = with_columns("database-input", f'{DATABASE} table="t"', MIXED)

CASES = [
    copying("mixed", MIXED),
    copying("doubles", "x x_2 x_3 x_4"),
    copying("short-doubles", "rate rate_2 rate_3 rate_4"),
    copying("timestamps", "seen seen_2 seen_3"),
    copying("wide", WIDE, 20),
    *both_ways("gzip", MIXED, '<file-output-delimited file="rows.csv.gz"/>',
               with_columns("file-input-delimited", 'file="rows.csv.gz"', MIXED),
               sql=("copy t to 'rows.csv.gz'", "from 'rows.csv.gz'"), fewer=4),
    *both_ways("utf-16", MIXED, '<file-output-delimited file="rows.csv" encoding="UTF-16LE"/>',
               with_columns("file-input-delimited", 'file="rows.csv" encoding="UTF-16LE"', MIXED), fewer=2),
    *both_ways("positional", " ".join(WIDTHS),
               with_columns("file-output-positional", 'file="rows.txt"', " ".join(WIDTHS), width=WIDTHS),
               with_columns("file-input-positional", 'file="rows.txt"', " ".join(WIDTHS), width=WIDTHS),
               (("tFileOutputPositional", file("rows.txt", FORMATS=FORMATS, **UTF8)),
                ("tFileInputPositional", file("rows.txt", PATTERN='"11,32,4,13"', **UTF8)))),
    *both_ways("json", MIXED, '<file-output-json file="rows.json"/>', with_columns("file-input-json", 'file="rows.json"', MIXED),
               (("tFileOutputJSON", file("rows.json", GENERATE_JSON_ARRAY=True, **UTF8)),
                ("tFileInputJSON", file("rows.json", READ_BY="JSONPATH", JSON_LOOP_QUERY='"$[*]"', MAPPING_JSONPATH=BY_NAME, **UTF8))),
               ("copy t to 'rows.json' (array)", "from read_json('rows.json')"), 2),
    *both_ways("xml", MIXED, '<file-output-xml file="rows.xml" root="root" row="row"/>',
               with_columns("file-input-msxml", 'file="rows.xml" loop="/root/row"', MIXED),
               (("tFileOutputXML", file("rows.xml", **UTF8)),
                ("tFileInputXML", file("rows.xml", LOOP_QUERY='"/root/row"', MAPPING=BY_NAME, **UTF8))), fewer=2),
    *both_ways("excel", MIXED, '<file-output-excel file="rows.xlsx" header="false"/>',
               with_columns("file-input-excel", 'file="rows.xlsx" header="false"', MIXED),
               (("tFileOutputExcel", file("rows.xlsx", VERSION_2007=True)),
                ("tFileInputExcel", file("rows.xlsx", VERSION_2007=True, ALL_SHEETS=True))), fewer=4),
    *both_ways("ebcdic", FLAT, EBCDIC_OUT, EBCDIC_IN),
    *both_ways("properties", "key value", '<file-output-properties file="rows.ini"/>', '<file-input-properties file="rows.ini"/>', fewer=2),
    *both_ways("sqlite", MIXED, TO_DATABASE, FROM_DATABASE, fewer=4),
    Case("to-parquet", {"t": UNDATED}, chained(reader(UNDATED), '<file-output-parquet file="out.parquet" compression="zstd"/>'),
         sql="copy t to 'out.parquet' (compression zstd)", copies=True,
         after=f'<command line="duckdb -c"><argument value="{copy_out("from read_parquet($$out.parquet$$)")}"/></command>'),
    Case("lines", {"t": MIXED}, chained('<file-input-lines file="t.csv"/>', '<file-output-delimited file="out.csv" header="false" quote="never"/>'),
         lambda job: write(source(job, "tFileInputFullRow", "line", **file("t.csv", **UTF8))), copies=True),
    Case("raw", {"t": MIXED}, chained('<file-input-raw file="t.csv" name="all"/>', '<file-output-raw file="out.csv" field="all"/>'), copies=True, fewer=8),
    Case("log-row", {"t": MIXED}, chained(reader(MIXED), '<log-row separator=";"/>'),
         lambda job: step("tLogRow", BASIC_MODE=True, FIELDSEPARATOR='";"')(read(job, MIXED)), output="stdout", copies=True),
    Case("log-table", {"t": "id town amount"}, chained(reader("id town amount"), '<log-row mode="table"/>'), output="stdout"),
    Case("by-position", {"t": FLAT}, chained(EBCDIC_IN, with_columns("by-position", "", FLAT), WRITER),
         before=chained(reader(FLAT), EBCDIC_OUT), copies=True),
    flow("extract-ebcdic", "digits",
         '<map><output name="out"><column name="b" value=\'("0" + digits + "        ").substring(0, 10).getBytes("IBM037")\'/></output></map>'
         '<extract-ebcdic-fields field="b"><column name="a" picture="99"/><column name="c" picture="X(8)"/></extract-ebcdic-fields>'),
    flow("database-scd", "code town", f'<database-scd {DATABASE} table="d" table-action="create" keys="code" type-2="town" '
         'surrogate-key="k" start="since" end="until"/>', fewer=10),
]  # fmt: skip
