"""The rows at an output, and the way back from them to their bytes."""

import gzip
import json
from pathlib import Path

import tap
from designing import ask, job, stream

PEOPLE = '<file-input-delimited id="read" file="people.csv"><column name="name"/><column name="age" type="int"/></file-input-delimited>'
NUMBERS = '<loop id="n" last="{}"/>'
COPYBOOK = """       01 ACCOUNT.
          05 ACCT-ID PIC X(3).
          05 HOME.
             10 CITY PIC X(2).
          05 WORK.
             10 CITY PIC X(2).
          05 BALANCE PIC S9(3)V99 COMP-3.
          05 DUE PIC 9 OCCURS 2.
"""
ACCOUNTS = '<file-input-ebcdic id="read" file="a.dat" copybook="a.cpy" record-format="fixed"/>'


def preview(output, *steps, **more):
    return ask("preview", **job(*steps), **{"from": output}, **more)


def rows(output, *steps, **more):
    answer = preview(output, *steps, **more)
    assert "obstacle" not in answer, answer["obstacle"]
    return answer["rows"]


def column(answer, name):
    return next(each for each in answer["columns"] if each["group"] + each["name"] == name)


def fields(places, number):
    """The bytes of each field of a record, by its name."""
    record = places["records"][number]
    data, layout = bytes.fromhex(record["hex"]), places["layouts"][record["layout"]]
    return [
        (places["names"][n], data[at : at + size]) for n, at, size in zip(*[iter(layout)] * 3, strict=True)
    ]


def write_people():
    Path("people.csv").write_text('age,name\n31,Ann\nold,Bob\n,"O""Neil"\n7,""\n')


def write_accounts():
    Path("a.cpy").write_text(COPYBOOK)
    Path("a.dat").write_bytes(
        b"".join(
            text.encode("cp037") + bytes.fromhex(packed) + due.encode("cp037")
            for text, packed, due in [("A01NYLA", "12345D", "12"), ("A02SFDC", "00100C", "3*")]
        )
    )


def test_it_gives_rows_and_counts_and_outlasts_bad_rows():
    write_people()
    answer = preview(
        "old.else", PEOPLE, '<filter id="old" from="read" condition="age != null &amp;&amp; age > 30"/>'
    )
    assert [(each["name"], each["type"]) for each in answer["columns"]] == [
        ("name", "string"),
        ("age", "int"),
    ]
    assert answer["rows"] == [['O"Neil', None], ["", "7"]]
    assert [(step["id"], step["rows_in"], step["rejected"]) for step in answer["steps"]] == [
        ("read", 4, 1),
        ("old", 3, 0),
    ]
    assert (answer["cuts"], answer["count"]) == ([], 2)
    (reject,) = answer["rejects"]["rows"]
    record = answer["rejects"]["places"]["records"][reject["record"]]
    assert (reject["step"], reject["column"], reject["fatal"], "old" in reject["reason"]) == (
        "read",
        "age",
        True,
        True,
    )
    assert (record["file"], record["unit"], record["number"], record["offset"]) == (
        "people.csv",
        "line",
        3,
        16,
    )


def test_reject_is_an_output_too():
    write_people()
    assert [row[-1] for row in rows("read.reject", PEOPLE)] == ["old,Bob"]
    caught = preview("read", PEOPLE, '<log-row from="read.reject"/>')
    assert not caught["rejects"]["rows"][0]["fatal"]


def test_problems_count_only_on_the_way():
    others = (
        '<filter id="bad" from="n" condition="nope"/>',
        "<nonsense/>",
        '<log-row id="after" from="bad"/>',
    )
    assert rows("n", NUMBERS.format(2), *others) == [["1"], ["2"]]
    obstacle = preview("after", NUMBERS.format(2), *others)["obstacle"]
    assert (obstacle["kind"], obstacle["step"], "nope" in obstacle["message"]) == ("problem", "bad", True)
    assert "no output" in preview("n.other", NUMBERS.format(2))["obstacle"]["message"]
    assert "no step" in preview("gone", NUMBERS.format(2))["obstacle"]["message"]
    assert rows("loop_2", '<loop last="1"/><loop last="2"/>') == [["1"], ["2"]]


def test_a_failure_names_its_step_and_the_effects_before_it():
    answer = preview("read", '<file-touch id="make" file="people.csv"/>', PEOPLE)
    assert (answer["obstacle"]["kind"], answer["obstacle"]["step"], answer["effects"]) == (
        "failure",
        "read",
        ["make"],
    )


def test_a_source_is_cut_and_what_waits_for_it_still_finishes():
    steps = ('<file-input-delimited id="n" file="a.csv"/>', '<sort id="s" from="n" by="v desc"/>')
    Path("a.csv").write_text("v\n" + "".join(f"{i:04}\n" for i in range(1, 9000)))
    answer = preview("s", *steps, records=1500)
    assert answer["cuts"] == [{"step": "n", "cause": "records", "lookup": False, "records": 1500}]
    assert (answer["rows"][0], len(answer["rows"]), answer["count"], answer["lostAt"]) == (
        ["1500"],
        1000,
        1500,
        "s",
    )
    assert preview("n", NUMBERS.format(50), records=50)["cuts"] == []
    assert preview("n", NUMBERS.format(51), records=50)["count"] == 50


def test_a_slow_source_is_cut_by_time():
    answer = preview("slow", NUMBERS.format(5000), '<java id="slow" from="n">Thread.sleep(100);</java>')
    assert [cut["cause"] for cut in answer["cuts"]] == ["time"]
    assert answer["rows"][0] == ["1"]


def test_code_that_makes_rows_without_end_is_cut():
    flex = '<java-flex id="f"><start>while (true) {</start><main>output_row.v = 1;</main><end>}</end><column name="v" type="int"/></java-flex>'
    answer = preview("f", flex)
    assert (len(answer["rows"]), [cut["step"] for cut in answer["cuts"]], "obstacle" in answer) == (
        1000,
        ["f"],
        False,
    )


def test_documents_are_cut_without_complaint():
    many = range(60000)
    Path("a.xml").write_text(f"<all>{''.join(f'<r><v>{i}</v></r>' for i in many)}</all>")
    Path("a.json").write_text(json.dumps([{"v": i} for i in many]))
    Path("a.csv.gz").write_bytes(gzip.compress(("v\n" + "".join(f"{i}\n" for i in many)).encode()))
    for source in (
        '<file-input-msxml id="r" file="a.xml" loop="/all/r"><column name="v"/></file-input-msxml>',
        '<file-input-json id="r" file="a.json"><column name="v"/></file-input-json>',
        '<file-input-delimited id="r" file="a.csv.gz"/>',
    ):
        answer = preview("r", source, records=10)
        assert (answer.get("obstacle"), answer["rows"][:2], len(answer["cuts"])) == (
            None,
            [["0"], ["1"]],
            1,
        ), source


def test_a_lookup_is_read_much_further():
    steps = (
        NUMBERS.format(100),
        '<loop id="big" last="200"/>',
        """<map id="m" from="n"><lookup from="big"><key column="value" value="n.value + 100"/></lookup>
           <output name="out"><column name="found" value="big.value"/></output></map>""",
    )
    answer = preview("m", *steps, records=2)
    assert answer["rows"] == [["101"], ["102"]]
    assert [cut["step"] for cut in answer["cuts"]] == ["n"]
    assert column(answer, "found")["lookup"] == "big"


def test_it_takes_the_first_turn_of_an_iteration():
    Path("in").mkdir()
    for name in "ab":
        Path(f"in/{name}.csv").write_text(f"v\n{name}\n")
    answer = preview(
        "read",
        '<file-list id="files" folder="in"/><file-touch id="mark" file="mark"/>',
        '<file-input-delimited id="read" file="${files.path}"/>',
        '<trigger from="files" on="each" to="mark"/><trigger from="mark" on="subjob-ok" to="read" if="false"/>',
    )
    assert (answer.get("obstacle"), answer["rows"]) == (None, [["a"]])
    assert [(cut["step"], cut["cause"]) for cut in answer["cuts"]] == [("files", "turn")]
    assert [step["ERROR_MESSAGE"] for step in answer["steps"]] == [None, None]
    assert not Path("mark").exists()


def test_it_runs_what_fills_contexts_stores_and_globals():
    Path("settings.properties").write_text("word=loaded\n")
    answer = preview(
        "m",
        '<context name="word" default="usual"/>',
        '<file-input-properties id="settings" file="settings.properties"/><context-load id="load" from="settings"/>',
        '<java id="put">globalMap.put("offset", 10);</java><java id="other">globalMap.put("unread", 1);</java>',
        NUMBERS.format(2),
        '<store-output id="keep" from="n" store="s"/><file-output-json from="n" file="out.json"/>',
        '<store-input id="back" store="s"><column name="value" type="long"/></store-input>',
        """<map id="m" from="back"><output name="out"><column name="word" value="context.word"/>
           <column name="v" value='value + (Integer) globalMap.get("offset")'/></output></map>""",
    )
    assert (answer.get("obstacle"), answer["rows"]) == (None, [["loaded", "11"], ["loaded", "12"]])
    assert [step["id"] for step in answer["steps"]] == ["settings", "load", "put", "n", "keep", "back", "m"]


def test_an_iteration_that_fills_a_store_takes_all_its_turns():
    answer = preview(
        "back",
        NUMBERS.format(3),
        '<generate-rows id="g" count="1"><column name="v" value="n.value"/></generate-rows><store-output from="g"/>',
        '<store-input id="back"><column name="v" type="long"/></store-input>',
        '<trigger from="n" on="each" to="g"/><trigger from="n" on="subjob-error" to="lost"/><loop id="lost" last="1"/>',
        '<trigger from="n" on="subjob-ok" to="back"/>',
    )
    assert (answer["rows"], answer["cuts"]) == ([["1"], ["2"], ["3"]], [])


def test_a_handler_is_previewed_without_a_failure():
    steps = ('<die id="d"/>', NUMBERS.format(1), '<trigger from="d" on="subjob-error" to="n"/>')
    assert rows("n", *steps) == [["1"]]
    assert preview("c", '<catch-log id="c"/>')["obstacle"]["kind"] == "effect"


def test_a_lookup_that_reloads_runs_for_each_row():
    steps = (
        NUMBERS.format(2),
        """<generate-rows id="g" count="1"><column name="v" value='(Long) globalMap.get("k")'/></generate-rows>""",
        """<map id="m" from="n"><lookup from="g" reload="always" before='globalMap.put("k", n.value * 2);'/>
           <output name="out"><column name="v" value="g.v"/></output></map>""",
    )
    assert rows("m", *steps) == [["2"], ["4"]]


def test_it_does_without_a_setter_that_has_an_effect_and_says_so():
    answer = preview(
        "g",
        '<java id="put">globalMap.put("made", new java.io.File("made").mkdir());</java>',
        """<generate-rows id="g" count="1"><column name="v" value='globalMap.get("made") == null'/></generate-rows>""",
    )
    assert answer["rows"] == [["true"]]
    assert [(each["step"], each["kind"]) for each in answer["leftOut"]] == [("put", "effect")]
    assert not Path("made").exists()


def test_a_source_still_takes_its_columns_from_a_writer():
    Path("a.cpy").write_text("       01 R.\n          05 CODE PIC X(3).\n")
    Path("a.jsonl").write_text('{"CODE":"abc"}\n')
    steps = (
        '<file-input-json id="r" file="a.jsonl"/><file-output-ebcdic from="r" file="a.dat" copybook="a.cpy"/>'
    )
    assert rows("r", steps) == [["abc"]]


def test_long_values_are_cut_and_can_be_had_whole():
    steps = (
        NUMBERS.format(3),
        """<map id="m" from="n"><output name="out"><column name="v" value='value + "é".repeat(2000)'/></output></map>""",
    )
    assert rows("m", *steps)[1] == [{"size": 4001, "start": "2" + "é" * 499}]
    assert rows("m", *steps, row=1) == [["2" + "é" * 2000]]


def test_rows_are_capped_in_bytes():
    Path("wide.csv").write_text(
        ",".join(f"c{i}" for i in range(50)) + "\n" + (",".join(["x" * 200] * 50) + "\n") * 300
    )
    answer = preview("r", '<file-input-delimited id="r" file="wide.csv"/>')
    assert 0 < len(answer["rows"]) < 100
    assert len(json.dumps(answer, default=str)) < 3 << 20


def test_a_column_is_followed_through_maps_and_filters():
    write_people()
    answer = preview(
        "second",
        PEOPLE,
        '<filter id="f" from="read" condition="age != null"/>',
        """<map id="first" from="f"><variable name="next" value="age + 1"/><output name="out">
           <column name="age" value="name"/><column name="later" value="Var.next"/><column name="one" value="1"/>
           </output></map>""",
        '<map id="second" from="first"><output name="out" keep-columns="true"><column name="both" value="age + later"/></output></map>',
    )
    assert [(each["fields"], "computed" in each) for each in answer["columns"] if each["name"] != "one"] == [
        (["name"], False),
        (["age"], True),
        (["name", "age"], True),
    ]
    assert column(answer, "one")["fields"] == []
    assert fields(answer["places"], answer["records"][1]) == [("name", b'""'), ("age", b"7")]


def test_text_is_shown_in_the_bytes_of_its_file():
    Path("a.txt").write_bytes("é€ 12\n".encode("cp1252"))
    Path("b.txt").write_text("é€ 12\n")
    source = '<file-input-positional id="r" file="{}" encoding="{}"><column name="a" width="3"/><column name="b" width="2"/></file-input-positional>'
    for file, encoding in (("a.txt", "cp1252"), ("b.txt", "UTF-8")):
        places = preview("r", source.format(file, encoding))["places"]
        assert fields(places, 0) == [("a", "é€ ".encode(encoding)), ("b", b"12")]


def test_a_mainframe_record_has_its_groups_tables_and_fields():
    write_accounts()
    answer = preview("read", ACCOUNTS)
    assert answer["rows"] == [["A01", "NY", "LA", "-123.45", "[1,2]"]]
    assert column(answer, "WORK.CITY")["fields"] == ["WORK.CITY"]
    assert ("ACCOUNT.BALANCE", b"\x12\x34\x5d") in fields(answer["places"], 0)
    assert next(iter(answer["places"]["characters"].values()))[0xC1] == "A"
    (reject,) = answer["rejects"]["rows"]
    assert (reject["fields"], reject["byte"], answer["rejects"]["places"]["records"][0]["offset"]) == (
        ["DUE"],
        11,
        12,
    )
    mapped = preview(
        "m",
        ACCOUNTS,
        '<map id="m" from="read"><output name="o"><column name="c" value="HOME.CITY"/></output></map>',
    )
    assert column(mapped, "c")["fields"] == ["HOME.CITY"]


def test_a_run_hands_over_its_first_rejects():
    Path("a.csv").write_text("v\n" + "0\n" * 500)
    steps = (
        '<file-input-delimited id="r" file="a.csv"><column name="v" type="int"/></file-input-delimited>',
        '<map id="m" from="r" die-on-error="false"><output name="o"><column name="q" value="1 / v"/></output></map>',
    )
    rejects = stream("run", **job(*steps))[-1]["rejects"]
    assert [(each["step"], each["column"], each["fields"]) for each in rejects["rows"]] == [
        ("m", "q", ["v"])
    ] * 200
    assert [record["number"] for record in rejects["places"]["records"]] == list(range(2, 202))


tap.run_tests(tap.in_folders(globals()))
