#!/usr/bin/env python3
"""Proposed columns. Each proposal is also put into its job, which must then read the whole sample."""

import gzip
import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import tap
from designing import ask, job, refusal


def question(step, *before, **more):
    return {**job(*before, step), "element": [len(before)], **more}


def rows_by(step, proposal):
    element = ElementTree.fromstring(step)
    element.attrib.update(proposal["settings"], id="read")
    for column in proposal["columns"]:
        ElementTree.SubElement(element, "column", column["attributes"])
    steps = ElementTree.tostring(element, encoding="unicode"), '<file-output-json from="read" file="-"/>'
    Path("job.xml").write_text(job(*steps)["text"])
    return tap.parse_lines(tap.millrace("run", "job.xml").stdout)


def propose(component, content, attributes="", **more):
    """The proposal, its columns by name, and the rows that it leads to."""
    Path("data").write_bytes(content if isinstance(content, bytes) else content.encode())
    step = f'<file-input-{component} file="data" {attributes}/>'
    proposal = ask("propose", **question(step, **more))
    proposal["settings"] = more.get("settings", {}) | proposal["settings"]
    columns = {
        each["attributes"]["name"]: {key: value for key, value in each["attributes"].items() if key != "name"}
        for each in proposal["columns"]
    }
    return proposal, columns, rows_by(step, proposal)


def test_types_of_values():
    decimal, comma = {"type": "decimal", "scale": "2"}, {"decimal-separator": ","}
    cases = [
        (["1", "-22", ""], {"type": "int"}),
        (["1", "123456789012"], {"type": "long"}),
        (["1234567890123456789012", "1"], {}),
        (["01234", "99999"], {}),
        (["+4930123", "+441132"], {}),
        (["12.50", "7.2", "3"], decimal),
        (["1.5", "0.12345"], {"type": "decimal"}),
        (["12,50", "7,25"], decimal | comma),
        (["1.234,50", "7,25"], decimal | comma | {"thousands-separator": "."}),
        (["1,234.50", "7.25"], decimal | {"thousands-separator": ","}),
        (["1.5e10", "2"], {"type": "double"}),
        (["1E5", "2E3"], {}),
        (["1", "n/a"], {"type": "int", "null": "n/a"}),
        (["GB", "NA"], {}),
        (["true", "FALSE"], {"type": "boolean"}),
        (["2024-02-29"], {"type": "date"}),
        (["2024-02-30"], {}),
        (["2024-02-29T10:00:00Z"], {"type": "timestamp"}),
        (["31/01/2024", "01/02/2024"], {"type": "date", "pattern": "dd/MM/yyyy"}),
        (["1/31/2024", "2/1/2024"], {"type": "date", "pattern": "M/d/yyyy"}),
        (["31.01.2024 10:30"], {"type": "timestamp", "pattern": "dd.MM.yyyy HH:mm"}),
        (["5-Mar-2024"], {"type": "date", "pattern": "d-MMM-yyyy"}),
        (["1.2.3", "10.0.1"], {}),
    ]
    lines = [[f"c{number}" for number in range(len(cases))]]
    lines += [[values[row % len(values)] for values, _ in cases] for row in range(3)]
    proposal, columns, rows = propose("delimited", "".join("\t".join(line) + "\n" for line in lines))
    for (values, expected), found in zip(cases, columns.values(), strict=True):
        assert found == expected, (values, found)
    assert proposal["settings"] == {"separator": "\\t"}
    assert not any("doubt" in column for column in proposal["columns"])
    assert (rows[0]["c3"], rows[0]["c8"]) == ("01234", Decimal("1234.50"))


def test_what_is_ambiguous_is_said_to_be():
    proposal, _, _ = propose(
        "delimited", "day;amount;none;stamp\n01/02/2024;1.200;;20240131\n03/04/2024;15;;20240201\n"
    )
    day, amount, none, stamp = (column["doubt"] for column in proposal["columns"])
    assert "MM/dd/yyyy" in day and "decimal point" in amount and "no value" in none and "numbers" in stamp
    assert proposal["columns"][0]["samples"] == ["01/02/2024", "03/04/2024"]


def test_headings_become_names_for_expressions():
    _, columns, rows = propose("delimited", "Report\n\nOrder ID,Größe (cm),${x}\n1,2,a\n3,4,b\n", 'skip="2"')
    assert columns["Order_ID"] == {"type": "int", "heading": "Order ID"}
    assert rows[0] == {"Order_ID": 1, "Größe_cm": 2, "x": "a"}


def test_a_file_without_a_header():
    proposal, _, rows = propose("delimited", "1,1,Ann,2024-01-31\n2,5,Bob,2024-02-01\n")
    assert proposal["settings"] == {"header": "false"} and len(rows) == 2
    _, columns, rows = propose("delimited", "region,2023\nnorth,5\n", settings={"header": "true"})
    assert list(columns) == ["region", "_2023"] and len(rows) == 1


def test_the_sample_is_bounded():
    proposal, _, rows = propose("delimited", gzip.compress(b"n,m\n" + b"1,a\n" * 5000))
    assert (proposal["rows"], len(rows)) == (1000, 5000)
    for component, text in [
        ("json", json.dumps({"all": [{"n": 7, "text": "é" * 99}] * 6000}, ensure_ascii=False)),
        ("msxml", "<all>" + f"<r><n>7</n><text>{'é' * 99}</text></r>" * 6000 + "</all>"),
    ]:
        proposal, columns, rows = propose(component, text)
        assert columns == {"n": {"type": "int"}, "text": {}} and "doubt" not in proposal
        assert proposal["rows"] < len(rows) == 6000


ORDERS = [
    {"id": 1, "to": {"id": "a", "post code": "01"}, "lines": [{"sku": "A", "price": 1.25}, {"sku": "B"}]},
    {"id": 2, "to": None, "lines": []},
]


def test_json_in_all_its_layouts():
    first = {"id": 1, "to_id": "a", "post_code": "01"}
    for text in (
        json.dumps(ORDERS),
        "\n".join(map(json.dumps, ORDERS)),
        json.dumps({"n": 2, "orders": ORDERS}),
    ):
        proposal, _, rows = propose("json", text)
        assert len(rows) == 2 and first.items() <= rows[0].items(), rows
        _, _, lines = propose("json", text, settings={"loop": proposal["choice"]["values"][1]})
        assert lines[0] == {"sku": "A", "price": Decimal("1.25"), **first} and len(lines) == 2, lines


def test_xml_loops_and_queries():
    text = """<?xml version="1.0" encoding="ISO-8859-1"?><shop xmlns="urn:s" xmlns:p="urn:p"><title>T</title>
      <order id="1"><to><city>Köln</city></to><p:total currency="EUR">1.50</p:total><line>a</line><line>b</line></order>
      <order id="2"/></shop>""".encode("latin-1")
    proposal, columns, rows = propose("msxml", text)
    assert proposal["settings"] == {"loop": "/shop/order"} and columns["id"] == {
        "type": "int",
        "query": "@id",
    }
    assert rows[0] == {"id": 1, "city": "Köln", "total": Decimal("1.50"), "currency": "EUR"}
    proposal, _, rows = propose("msxml", text, 'loop="//line"')
    assert proposal["settings"] == {} and [(row["line"], row["id"]) for row in rows] == [("a", 1), ("b", 1)]
    assert propose("msxml", "<a><b><c>1</c><d>x</d></b></a>")[2] == [{"c": 1, "d": "x"}]


def test_a_workbook():
    Path("in.csv").write_text("n,price,day,code\n1,2.25,2024-01-31,007\n")
    types = {"n": "int", "price": "decimal", "day": "date", "code": "string"}
    declared = "".join(f'<column name="{name}" type="{kind}"/>' for name, kind in types.items())
    read = f'<file-input-delimited id="in" file="in.csv">{declared}</file-input-delimited>'
    Path("make.xml").write_text(job(read, '<file-output-excel from="in" file="book.xlsx"/>')["text"])
    tap.millrace("run", "make.xml")
    _, columns, rows = propose("excel", Path("book.xlsx").read_bytes())
    assert {name: column.get("type", "string") for name, column in columns.items()} == types
    assert rows[0]["code"] == "007"


def test_a_copybook():
    Path("a.cpy").write_text(
        "       01 R.\n          05 NAME PIC X(8).\n          05 PAY PIC S9(5)V99 COMP-3.\n"
    )
    assert [column["attributes"] for column in ask("propose", copybook="a.cpy")["columns"]] == [
        {"name": "NAME", "length": "8"},
        {"name": "PAY", "type": "decimal", "length": "7", "scale": "2"},
    ]
    assert "not in the folder" in refusal("propose", 3, copybook="../a.cpy")


def test_a_query_changes_nothing():
    with closing(sqlite3.connect("a.db")) as database:
        database.executescript(
            "create table t (id integer, name varchar(9)); insert into t values (1, 'Ann')"
        )
    before = Path("a.db").read_bytes()

    def query(sql):
        connection = '<database-connection id="c" url="sqlite:a.db" auto-commit="true"/>'
        return question(f'<database-input connection="c">{sql}</database-input>', connection)

    columns = ask("propose", **query("/* all */ select * from t where id = ${1}"))["columns"]
    assert [(each["attributes"]["name"], each["samples"]) for each in columns] == [
        ("id", ["1"]),
        ("name", ["Ann"]),
    ]
    assert columns[0]["attributes"]["type"] == "long"
    for sql in "delete from t returning *", "select 1; drop table t":
        assert "single SELECT" in refusal("propose", **query(sql))
    ask("propose", **query("with x as (select 1) delete from t returning *"))
    assert Path("a.db").read_bytes() == before
    assert refusal("propose", **question('<database-input url="sqlite:new.db" table="t"/>'))
    assert not Path("new.db").exists()


def test_a_connection_is_worked_out_first():
    with closing(sqlite3.connect("b.db")) as database:
        database.execute("create table t (id integer)")

    def behind(*steps):
        return question('<database-input connection="c" table="t"/>', *steps)

    late = """<database-connection id="c" url='sqlite:${globalMap.get("k") == null ? "b" : "c"}.db'/>"""
    assert len(ask("propose", **behind(late))["columns"]) == 1
    for said, connection in (
        ('the connection c has no valid "url"', '<database-connection id="c"/>'),
        ('the connection c has no valid "url"', '<database-connection id="c" url="b.db"/>'),
        ("the connection c: the step's settings are not all known", '<no-such-step id="c"/>'),
    ):
        assert said in refusal("propose", **behind(connection))
    names = '<generate-rows id="names" count="1"><column name="file" value="1"/></generate-rows>'
    by_row = '<database-connection id="c" from="names" url="sqlite:${file}"/>'
    assert "the connection c: url: it depends on a row" in refusal("propose", **behind(names, by_row))


def test_what_cannot_be_proposed():
    Path("text").write_text("not a document")
    for step, reason in [
        ("<file-input-delimited/>", 'needs "file"'),
        ('<file-input-delimited file="gone.csv"/>', "gone.csv"),
        ('<file-input-json file="text"/>', "not JSON"),
        ('<file-input-msxml file="text"/>', "not well-formed"),
        ('<file-input-excel file="text"/>', "text"),
        ("<java>;</java>", "cannot work out"),
        ('<context name="a"/>', "not a step"),
    ]:
        assert reason in refusal("propose", **question(step)), step


tap.run_tests(tap.in_folders(globals()))
