#!/usr/bin/env python3
"""What the forms ask: the catalogue, the check of a job that is half written, and completion."""

import socket
from pathlib import Path

import tap
from designing import ask, job

READ = """<file-input-delimited id="read" file="in.csv">
  <column name="name"/><column name="total" type="decimal" scale="2"/></file-input-delimited>"""


def columns(analysis, step, output="out"):
    (facts,) = (each for each in analysis["steps"] if each["id"] == step)
    (port,) = (each for each in facts["outputs"] if each["name"] == output)
    return [field["name"] for field in analysis["schemas"][port["schema"]]] if "schema" in port else None


def places(analysis):
    return sorted(
        (each["element"], each.get("attribute"), each.get("column")) for each in analysis["problems"]
    )


def test_the_catalogue_describes_every_component():
    catalogue = ask("components")
    listed = tap.millrace("components").stdout.decode().split("other elements:")[0].splitlines()
    names = {line.split()[0] for line in listed if line.startswith("  ") and line[2] != " "}
    components = {each["name"]: each for each in catalogue["components"]}
    assert set(components) == names
    sort = {param["name"]: param for param in catalogue["tables"][components["sort"]["table"]]}
    assert sort["by"]["holds"] == "columns" and sort["by"]["main"]
    assert catalogue["tables"][sort["key"]["table"]][0]["kind"] == "expression"
    for table in catalogue["tables"]:
        for param in table:
            assert param["kind"] and param["doc"], param
            assert (
                not param["name"].endswith("password")
                or param["kind"] != "text"
                or param["holds"] == "secret"
            )
            other, _, values = param.get("when", "").partition("=")
            assert not other or any(
                each["name"] == other and set(values.split("|")) <= set(each["choices"]) for each in table
            ), param


def test_columns_are_known_past_unfinished_steps():
    analysis = ask(
        "check",
        **job(
            '<context name="n" type="int" default="x"/>',
            READ.replace(' file="in.csv"', ""),
            '<filter id="keep" from="read"/>',
            '<filter from="keep.else" condition="totl > 1"/>',
        ),
    )
    assert places(analysis) == [
        ([0], None, None),
        ([1], "file", None),
        ([2], "condition", None),
        ([3], "condition", 1),
    ]
    assert columns(analysis, "filter_1") == ["name", "total"]


def test_each_bad_expression_of_a_map_is_found_and_no_echo():
    analysis = ask(
        "check",
        **job(
            READ,
            """<map id="m" from="read"><variable name="v" value="total + bad"/><output name="o" filter="total >">
               <column name="value" value='"é" + name.lenght()'/><column name="b" value="v.abs()"/></output></map>""",
            '<filter from="m.o" condition="b > 1"/>',
        ),
    )
    assert places(analysis) == [([1, 0], "value", 9), ([1, 1], "filter", 8), ([1, 1, 0], "value", 12)]
    assert columns(analysis, "m", "o") == ["value", "b"]


def test_a_place_in_code_of_several_lines():
    (problem,) = ask("check", **job("<java>int x = 1;\n  x = y;</java>"))["problems"]
    assert (problem["attribute"], problem["line"], problem["codeLine"], problem["column"]) == (
        "code",
        2,
        2,
        7,
    )
    flex = '<java-flex from="read"><start>int x;</start><main>x = y;</main></java-flex>'
    assert places(ask("check", **job(READ, flex))) == [([1, 1], "code", 5)]


def test_the_header_is_read_in_any_subjob_if_the_file_is_there():
    request = job("<java>;</java>", '<file-input-delimited id="late" file="in.csv"/>')
    analysis = ask("check", **request)
    assert (
        columns(analysis, "late") is None
        and not analysis["problems"]
        and analysis["notes"][0]["element"] == [1]
    )
    Path("in.csv").write_text("a;b\n1;2\n")
    assert columns(ask("check", **request), "late") == ["a", "b"]


def test_any_component_alone_or_in_a_circle():
    names = [each["name"] for each in ask("components")["components"]]
    for steps in [f"<{name}/>" for name in names], [f'<{name} from="read"/>' for name in names]:
        assert len(ask("check", **job(READ, *steps))["steps"]) == len(names) + 1
    circle = ask("check", **job(READ, '<sort id="a" from="b" by="x"/>', '<sort id="b" from="a" by="x"/>'))
    assert "circle" in circle["problems"][0]["message"] and len(circle["steps"]) == 3


def test_no_connection_is_opened():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"postgresql://me@127.0.0.1:{server.getsockname()[1]}/db"
        assert columns(ask("check", **job(f'<database-input id="q" url="{url}" table="t"/>')), "q") is None
        server.setblocking(False)
        try:
            server.accept()
        except BlockingIOError:
            return
    raise AssertionError("it has connected")


def test_a_wide_row_is_sent_once():
    wide = "".join(f'<column name="c{n}"/>' for n in range(2000))
    steps = [f'<filter id="s{n + 1}" from="s{n}" condition="c7 != null"/>' for n in range(20)]
    analysis = ask(
        "check", **job(f'<file-input-delimited id="s0" file="x">{wide}</file-input-delimited>', *steps)
    )
    assert len(analysis["schemas"]) == 3 and len(columns(analysis, "s20")) == 2000


def offers(step, element, attribute, before, **more):
    request = job('<context name="limit" type="int"/>', READ, step)
    items = ask("complete", **request, element=[2, *element], attribute=attribute, before=before, **more)[
        "items"
    ]
    return {item["label"]: item for item in items}


def test_completion_in_an_expression():
    def after(before):
        return offers('<filter from="read"/>', [], "condition", before)

    assert after("1 + t")["total"]["detail"] == "decimal"
    assert {"read", "context", "Math"} <= set(after(""))
    assert list(after("read.")) == ["name", "total"]
    assert after("context.l")["limit"]["kind"] == "context"
    method = after('Math.max(1, name.replace(")", "").trim().')["substring"]
    assert method["help"] and method["detail"].startswith("(int ")
    assert "setScale" in after("total.") and "parseInt" in after("Integer.")
    assert after('(Integer) globalMap.get("')["read_NB_LINE"]["detail"] == "Integer"
    assert not after('"name.') and not after("unknown.")


def test_completion_follows_the_scope():
    step = """<map from="read"><variable name="broken" value="1 +"/><variable name="early" value="1"/>
      <variable name="here" value=""/><variable name="late" value="2"/></map>"""
    step = step.replace("</map>", '<output name="o"/></map>')
    assert list(offers(step, [2], "value", "Var.")) == ["broken", "early"]
    code = '<java-row from="read"><column name="made"/></java-row>'
    assert list(offers(code, [], "code", "output_row.")) == ["made"]
    assert "append" in offers(code, [], "code", "StringBuilder b = new StringBuilder(); if (true) { b.")
    writer = '<file-output-json from="read"/>'
    assert "limit" in offers(writer, [], "file", "out/${", template=True)
    assert "total" not in offers(writer, [], "file", "out/${", template=True)
    assert "total" in offers('<file-touch from="read"/>', [], "file", "${", template=True)
    assert "limit" in offers("<filter/>", [], "condition", "context.")


tap.run_tests(tap.in_folders(globals()))
