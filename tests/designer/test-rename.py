#!/usr/bin/env python3
"""Renaming changes all uses of a name and nothing else, and the job then gives the same rows."""

import random
import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import designing
import tap

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

ORDERS = """<file-input-delimited id="orders" file="orders.csv">
  <column name="id" type="int"/><column name="price" type="int"/><column name="city"/>
</file-input-delimited>"""
RATES = """<file-input-delimited id="rates" file="rates.csv">
  <column name="city"/><column name="price" type="int"/><column name="rate" type="int"/>
</file-input-delimited>"""
PRICE = [0, 1]


def at(root, path):
    return at(root[path[0]], path[1:]) if path else root


def apply(text, edits):
    root = ET.fromstring(text)
    for edit in edits:
        element = at(root, edit["element"])
        if "attribute" not in edit:
            element.text = edit["value"]
        elif edit["value"] is None:
            del element.attrib[edit["attribute"]]
        else:
            element.set(edit["attribute"], edit["value"])
    return ET.tostring(root, encoding="unicode")


def rename(steps, element, to, attribute="name", **more):
    (answer,) = designing.stream(
        "rename", None, **designing.job(*steps), element=element, attribute=attribute, to=to, **more
    )
    assert "error" not in answer, answer
    return answer


def changes(steps, element, to, attribute="name", **more):
    """The new values, by the path of their element and their attribute."""
    answer = rename(steps, element, to, attribute, **more)
    assert answer["missed"] == [], answer
    return {(*edit["element"], edit.get("attribute")): edit["value"] for edit in answer["edits"]}


def refusal(steps, element, to, attribute="name"):
    return designing.refusal("rename", **designing.job(*steps), element=element, attribute=attribute, to=to)


def same(got, wanted):
    assert got == wanted, got


def test_only_what_means_the_column_changes():
    code = (
        'int n = orders.price + price; /* price */ String s = "price"; for (int i : new int[] { price }) n++;'
    )
    steps = [
        ORDERS,
        f'<java-row from="orders">{code} output_row.price = orders.getPrice();</java-row>',
        RATES,
        '<filter from="rates" condition="price > 1"/>',
    ]
    same(
        changes(steps, PRICE, "cost"),
        {
            (0, 1, "name"): "cost",
            (0, 1, "heading"): "price",
            (
                1,
                None,
            ): 'int n = orders.cost + cost; /* price */ String s = "price"; for (int i : new int[] { cost }) n++;'
            " output_row.cost = orders.cost;",
        },
    )


def test_it_goes_through_copies_lists_and_templates():
    steps = [
        ORDERS,
        (
            '<map id="m" from="orders"><output name="a"><column name="price"/><column name="twice" value="price*2"/></output>'
            '<output name="b"><column name="price" value="id"/></output></map>'
        ),
        '<sort id="s" from="m.a" by="twice, price desc"/>',
        '<aggregate id="g" from="s" by="price"><column name="n" function="sum" of="price"/></aggregate>',
        '<file-output-delimited from="g" file="{price}.csv"/>',
        '<sort from="m.b" by="price"/>',
        '<database-statement from="g" url="sqlite:x.db">update t set price = ${price} where n = ${g.price}</database-statement>',
        '<file-touch from="g" file="price${price}"/>',
        '<database-output from="g" url="sqlite:x.db" table="t" keys="price"><column name="price"/></database-output>',
    ]
    same(
        changes(steps, PRICE, "cost"),
        {
            (0, 1, "name"): "cost",
            (0, 1, "heading"): "price",
            (1, 0, 0, "name"): "cost",
            (1, 0, 1, "value"): "cost*2",
            (2, "by"): "twice, cost desc",
            (3, "by"): "cost",
            (3, 0, "of"): "cost",
            (4, "file"): "{cost}.csv",
            (6, None): "update t set price = ${cost} where n = ${g.cost}",
            (7, "file"): "price${cost}",
            (8, "keys"): "cost",
            (8, 0, "of"): "cost",
        },
    )


def test_a_lookup_has_its_own_columns():
    steps = [
        ORDERS,
        RATES,
        (
            '<map from="orders"><lookup from="rates"><key column="city" value="orders.city"/></lookup>'
            '<output name="o"><column name="a" value="id + rate"/><column name="rate"/></output></map>'
        ),
    ]
    same(
        changes(steps, [1, 0], "town"),
        {(1, 0, "name"): "town", (1, 0, "heading"): "city", (2, 0, 0, "column"): "town"},
    )
    same(
        changes(steps, [0, 0], "rate"),
        {
            (0, 0, "name"): "rate",
            (0, 0, "heading"): "id",
            (2, 1, 0, "value"): "orders.rate + rates.rate",
            (2, 1, 1, "value"): "rates.rate",
        },
    )


def test_names_that_code_cannot_spell_bare():
    steps = [ORDERS, '<filter from="orders" condition=\'price > orders["price"]\'/>']
    same(changes(steps, PRICE, "net price")[1, "condition"], 'orders["net price"] > orders["net price"]')
    same(changes(steps, PRICE, "NET-PRICE")[1, "condition"], "NET_PRICE > orders.NET_PRICE")
    steps = [ORDERS, '<java-row from="orders">int cost = 1; System.out.println(price + cost);</java-row>']
    same(changes(steps, PRICE, "cost")[1, None], "int cost = 1; System.out.println(orders.cost + cost);")


def test_a_column_that_replaces_another_goes_with_it():
    steps = [
        ORDERS,
        '<map id="m" from="orders"><output name="o" keep-columns="true"><column name="price" value="1"/></output></map>',
        '<convert id="c" from="m.o"><column name="price" type="long"/></convert>',
        '<sort from="c" by="price"/>',
    ]
    same(
        set(changes(steps, PRICE, "cost")),
        {(0, 1, "name"), (0, 1, "heading"), (1, 0, 0, "name"), (2, 0, "name"), (3, "by")},
    )
    assert "Rename it in the step that makes it" in refusal(steps, [2, 0], "cost")


def test_variables_outputs_and_their_columns():
    steps = [
        ORDERS,
        (
            '<map id="m" from="orders" counters="o=o"><variable name="sum" type="int" initial="0" value="Var.sum + price"/>'
            '<output name="o" filter="sum > 1"><column name="sum"/></output><output into="o"><column name="sum" value="0"/></output></map>'
        ),
        '<sort from="m.o" by="sum"/>',
    ]
    same(
        changes(steps, [1, 0], "all"),
        {
            (1, 0, "name"): "all",
            (1, 0, "value"): "Var.all + price",
            (1, 1, "filter"): "all > 1",
            (1, 1, 0, "name"): "all",
            (1, 2, 0, "name"): "all",
            (2, "by"): "all",
        },
    )
    same(
        changes(steps, [1, 1, 0], "all"),
        {(1, 1, 0, "name"): "all", (1, 1, 0, "value"): "sum", (1, 2, 0, "name"): "all", (2, "by"): "all"},
    )
    same(
        changes(steps, [1, 1], "p"),
        {(1, 1, "name"): "p", (1, 2, "into"): "p", (1, "counters"): "o=p", (2, "from"): "m.p"},
    )


def test_steps_and_rows():
    steps = [
        ORDERS,
        '<filter id="orders_2" from="orders" condition="orders.id > 0"/>',
        '<filter id="f" from="orders_2" as="r" condition="r.id > orders.id"/>',
        '<filter from="f" as="r" condition="r.id > 0"/>',
        '<java id="j">System.out.println("orders_NB_LINE" + globalMap.get("orders_NB_LINE") + globalMap.get("orders_2_NB_LINE"));</java>',
        '<trigger from="orders" on="subjob-ok" to="j" if=\'globalMap.get("orders_ERROR_MESSAGE") == null\'/>',
        '<file-input-json file="x.json" schema-of="orders"/>',
        '<layout><at step="orders" x="0" y="0"/></layout>',
    ]
    same(
        changes(steps, [0], "in", "id"),
        {
            (0, "id"): "in",
            (1, "from"): "in",
            (1, "condition"): "in.id > 0",
            (2, "condition"): "r.id > in.id",
            (
                4,
                None,
            ): 'System.out.println("orders_NB_LINE" + globalMap.get("in_NB_LINE") + globalMap.get("orders_2_NB_LINE"));',
            (5, "from"): "in",
            (5, "if"): 'globalMap.get("in_ERROR_MESSAGE") == null',
            (6, "schema-of"): "in",
            (7, 0, "step"): "in",
        },
    )
    same(changes(steps, [2], "row", "as"), {(2, "as"): "row", (2, "condition"): "row.id > orders.id"})
    assert "Another step" in refusal(steps, [0], "f", "id")


def test_turns_and_split_code():
    steps = [
        ORDERS,
        '<trigger from="orders" on="each" to="j" if="orders.price > 0"/>',
        '<java id="j">System.out.println(orders.price);</java>',
        '<java-flex from="orders"><start>int n = 0;</start><main>n += price;</main></java-flex>',
    ]
    got = changes(steps, PRICE, "cost")
    same(
        [got[1, "if"], got[2, None], got[3, 1, None]],
        ["orders.cost > 0", "System.out.println(orders.cost);", "n += cost;"],
    )


def test_a_store_is_read_by_the_new_name():
    steps = [
        ORDERS,
        '<store-output from="orders" store="s"/>',
        '<store-input store="s"><column name="price"/></store-input>',
        '<store-input store="s"><column name="p" of="price"/></store-input>',
        '<store-input store="t"><column name="price"/></store-input>',
        '<store-output from="rates" store="t"/>',
        RATES,
    ]
    same(
        changes(steps, PRICE, "cost"),
        {(0, 1, "name"): "cost", (0, 1, "heading"): "price", (2, 0, "of"): "cost", (3, 0, "of"): "cost"},
    )


def test_context_variables():
    steps = [
        '<context name="in" default="."/>',
        '<file-touch file="${in}/in/${context.in}$${in}"/>',
        '<java>context.in = context.getProperty("in") + "in";</java>',
    ]
    same(
        changes(steps, [0], "dir", contexts={"in": "x"}),
        {
            (0, "name"): "dir",
            (1, "file"): "${dir}/in/${context.dir}$${in}",
            (2, None): 'context.dir = context.getProperty("dir") + "in";',
        },
    )


def test_a_heading_is_kept_only_where_the_file_needs_it():
    same(changes([ORDERS.replace("price", "column2")], PRICE, "cost"), {(0, 1, "name"): "cost"})
    Path("orders.csv").write_text("id,Cost,city\n1,2,x\n")
    same(changes([ORDERS], PRICE, "cost"), {(0, 1, "name"): "cost"})
    same(
        changes([ORDERS.replace('name="price"', 'name="p" heading="price"')], PRICE, "price"),
        {(0, 1, "name"): "price", (0, 1, "heading"): None},
    )
    same(changes([ORDERS.replace("file=", 'header="false" file=')], PRICE, "p"), {(0, 1, "name"): "p"})


def test_refusals():
    assert "called city already" in refusal([ORDERS], PRICE, "city")
    added = '<map id="m" from="orders"><output name="o" keep-columns="true"><column name="n" value="1"/></output></map>'
    assert "m " in refusal([ORDERS, added], PRICE, "n")
    twin = ORDERS.replace('id="orders"', 'id="twin"')
    assert "both" in refusal(
        [ORDERS, twin, '<unite id="both" from="orders"><input from="twin"/></unite>'], PRICE, "cost"
    )
    Path("shared.xml").write_text('<schema><column name="price"/></schema>')
    assert "shared.xml" in refusal(
        [ORDERS, '<map from="orders"><output name="o" schema="shared.xml"/></map>'], PRICE, "cost"
    )


def test_what_could_not_be_followed_is_said():
    steps = [
        ORDERS,
        '<map from="orders"><output name="o"><column name="a" value="price + nothing"/><column name="b" value="price"/></output></map>',
        '<filter from="nowhere" condition="price > 0"/>',
    ]
    answer = rename(steps, PRICE, "cost")
    same([remark["element"] for remark in answer["missed"]], [[1, 0, 0], [2]])
    assert {"element": [1, 0, 1], "attribute": "value", "value": "cost"} in answer["edits"]


def declarations(element, path=()):
    if element.tag == "format":  # Its columns are chosen, not declared.
        return
    for number, child in enumerate(element):
        if (
            child.tag in (("column", "variable", "output") if path else ("context",))
            and "name" in child.attrib
        ):
            yield [*path, number], "name"
        yield from (([*path, number], name) for name in ("id", "as") if name in child.attrib and not path)
        yield from declarations(child, (*path, number))


def results(example, text, new=b"", old=b""):
    """All the text that the job writes, with the old name for the new."""
    shutil.rmtree("run", ignore_errors=True)
    tap.copy_folder(example, "run")
    Path("run/job.xml").write_text(text)
    # The width of a printed table follows the names.
    printed = re.sub(rb"[ =-]+", b"", tap.millrace("run", "run/job.xml").stdout)
    files = [
        path
        for path in sorted(Path("run").rglob("*"))
        if path.suffix in (".csv", ".jsonl", ".json", ".xml", ".txt") and path.name != "job.xml"
    ]
    return [data.replace(new, old) for data in (printed, *map(Path.read_bytes, files))]


def test_examples_give_the_same_rows_after_any_renaming():
    chance = random.Random(9)
    renamed = 0
    for example in sorted(EXAMPLES.iterdir()):
        if not (example / "expected").is_dir():
            continue
        tap.copy_folder(example, example.name)
        text = (example / "job.xml").read_text()
        wanted = results(example, text)
        for element, attribute in declarations(ET.fromstring(text)):
            old, new = at(ET.fromstring(text), element).get(attribute), f"zq{chance.randrange(10**6)}"
            (answer,) = designing.stream(
                "rename", None, path=f"{example.name}/job.xml", element=element, attribute=attribute, to=new
            )
            assert "error" not in answer, (example.name, old, answer)
            got = results(example, apply(text, answer["edits"]), new.encode(), old.encode())
            assert got == wanted, (example.name, old, answer)
            renamed += 1
    assert renamed > 100, renamed


tap.run_tests(tap.in_folders(globals()))
