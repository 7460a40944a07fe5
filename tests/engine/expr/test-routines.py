#!/usr/bin/env python3
"""Talend's routines, and the helpers of Apache Commons.

routines.tsv has calls, and what Talend 8 or Commons gives for them on Java 17 in Paris.
"""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import quoteattr
from zoneinfo import ZoneInfo

from side_by_side import assert_alike, in_millrace, program
from tap import millrace, run_tests

ROWS = """s,n,d
 Ab é,2,2024-03-31T00:30:00Z
,1,
aaab,,2024-10-27T01:30:00Z
x,-1,1969-12-31T23:59:59Z
31-02-2020,13,2024-01-31T23:00:00Z
"""


def test_pinned_values():
    lines = (Path(__file__).parent / "routines.tsv").read_text().splitlines()
    calls, expected = zip(*(line.split("\t") for line in lines))
    assert_alike(calls, in_millrace(program(calls, {}), "Europe/Paris"), expected)


def test_decode_by_a_map():
    source = """import java.util.*;
    public class Cases {
      public static void all() {
        Map<String, Integer> pairs = new HashMap<>();
        pairs.put("b", 2);
        pairs.put("none", null);
        pairs.put(null, 7);
        for (String key : new String[] {"b", "c", "none", null})
          System.out.println(new TalendStringUtil<String, Integer>().DECODE(key, 0, pairs));
      }
    }"""
    assert in_millrace(source) == ["2", "0", "null", "7"]


def by_column(value, *options, rows=ROWS):
    """The value for each row, or `bad`."""
    with TemporaryDirectory() as folder:
        job = Path(folder) / "job.xml"
        job.write_text(f"""<job time-zone="Europe/Paris">
          <file-input-delimited id="read" file="-" empty="null">
            <column name="s"/><column name="n" type="int"/><column name="d" type="timestamp"/>
          </file-input-delimited>
          <map id="m" from="read">
            <output name="good"><column name="v" value={quoteattr(f'"" + ({value})')}/></output>
            <output name="bad" catch="failed"><column name="v" value='"bad"'/></output>
          </map>
          <log-row from="m.good"/><log-row from="m.bad"/>
        </job>""")
        return millrace("run", job, "--quiet", *options, stdin=rows.encode()).stdout.decode().splitlines()


def test_whole_columns():
    for value, expected in {
        "StringHandling.UPCASE(s)": " AB É|null|AAAB|X|31-02-2020",
        "StringHandling.LEFT(s, n)": " A|null|bad|bad|31-02-2020",
        'StringHandling.LEFT("abc", n)': "ab|a|bad|bad|abc",
        'StringHandling.EREPLACE(s, "a+", null)': " Ab é|null|aaab|x|31-02-2020",
        "StringHandling.SUBSTR(s, 2, n)": "Ab|null|aab||1-02-2020",
        'TalendDate.formatDate("dd HH:mm", d)': "31 01:30|bad|27 02:30|01 00:59|01 00:00",
        'TalendDate.formatDateInUTC("dd HH:mm", d)': "31 00:30|bad|27 01:30|31 23:59|31 23:00",
        "TalendDate.formatDate(s, d)": "bad|bad|bad|bad|31-02-2020",
        'FormatterUtils.format_Date(d, "MMM")': "Mar|null|Oct|Jan|Feb",
        'FormatterUtils.format_Date(TalendDate.addDate(d, n, "MM"), null)': "31-05-2024|null|bad|01-12-1969|01-03-2025",
        'TalendDate.parseDate("dd-MM-yyyy", s)': "bad|bad|bad|bad|Mon Mar 02 00:00:00 CET 2020",
        'new DecimalFormat("0.0").format(n)': "2.0|1.0|bad|-1.0|13.0",
    }.items():
        assert by_column(value) == by_column(value, "--batch-rows=1") == expected.split("|"), (
            value,
            by_column(value),
        )


def test_files_in_a_zone():
    """Each half hour about the changes of the clocks, read leniently and written again."""
    pattern = "%Y-%m-%d %H:%M"
    for zone, day in ("Europe/Paris", "03-29"), ("Europe/Paris", "10-25"), ("America/New_York", "11-01"):
        lines = expected = "t\n"
        for step in range(200):
            shown = datetime.fromisoformat(f"2024-{day}") + timedelta(minutes=30 * step)
            # The later reading is Java's, both of a time that is skipped and of one that is repeated.
            seconds = max(shown.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp() for fold in (0, 1))
            lines += f"{shown:{pattern}}\n"
            expected += f"{datetime.fromtimestamp(seconds, ZoneInfo(zone)):{pattern}},{seconds:.0f}000\n"
        with TemporaryDirectory() as folder:
            job = Path(folder) / "job.xml"
            job.write_text(f"""<job time-zone="{zone}">
              <file-input-delimited id="read" file="-" parsing="java-lenient">
                <column name="t" type="timestamp" pattern="yyyy-MM-dd HH:mm"/>
              </file-input-delimited>
              <map id="m" from="read">
                <output name="out"><column name="t"/><column name="ms" value="t.getTime()"/></output>
              </map>
              <file-output-delimited from="m" file="-"/>
            </job>""")
            found = millrace("run", job, stdin=lines.encode()).stdout.decode()
        assert found.splitlines()[1:] == expected.splitlines()[1:]


def test_the_present():
    before = datetime.now(UTC)
    shown = by_column(
        "TalendDate.formatDateInUTC(\"yyyy-MM-dd'T'HH:mm:ssXXX\", TalendDate.getCurrentDate())"
    )[0]
    assert before.replace(microsecond=0) <= datetime.fromisoformat(shown) <= datetime.now(UTC)
    assert re.fullmatch(r"20\d\d-[01]\d-[0-3]\d [0-2]\d", by_column('TalendDate.getDate("CCYY-MM-DD hh")')[0])


def test_random_values():
    def values(value):
        return set(by_column(value, rows="s,n,d\n" + "a,1,\n" * 2000))

    assert values("Numeric.random(-1, 2)") == {"-1", "0", "1", "2"}
    assert values(
        'TalendDate.getPartOfDate("YEAR", TalendDate.getRandomDate("2020-06-01", "2022-06-01"))'
    ) == {"2020", "2021", "2022"}
    assert values("(int) Mathematical.RND(3)") == {"0", "1", "2"}
    words = values("TalendString.getAsciiRandomString(12)")
    assert len(words) == 2000 and all(re.fullmatch("[0-9A-Za-z]{12}", word) for word in words)
    assert len(values("UUID.randomUUID()")) == 2000
    assert (
        len(values("TalendDataGenerator.getUsStateId()"))
        == len(values("TalendDataGenerator.getUsState()"))
        == 50
    )
    for kind in "FirstName", "LastName", "UsStreet", "UsCity":
        assert len(values(f"TalendDataGenerator.get{kind}()")) > 30


def test_files_follow_the_path_map():
    with TemporaryDirectory() as folder:
        job = Path(folder) / "job.xml"
        job.write_text(r"""<job><java>
          new FileOutputStream("C:\\data\\unclosed.txt").write("kept".getBytes());
          Files.writeString(Paths.get("beside.txt"), new File("C:\\data\\a.b").getName());
        </java></job>""")
        millrace("run", job, f"--map-path=C:/data={folder}/mapped")
        assert (Path(folder) / "mapped/unclosed.txt").read_text() == "kept"
        assert (Path(folder) / "beside.txt").read_text() == "a.b"


JSON_CASES = {
    r"""new JSONObject("{b: 1.50, 'a': [1,,true,], c: null, d: 007}")""": '{"a":[1,null,true],"b":1.5,"c":null,"d":"007"}',
    r"""new JSONArray("[\"\\ud83d\\ude00\\n\"]").getString(0).codePointAt(0)""": "Integer 128512",
    r"""new JSONObject().put("t", "</\"\u2028\t/").put("n", 2.0).put("gone", 1).put("gone", (Object) null)""": r'{"t":"<\/\"\u2028\t/","n":2}',
    r"""new JSONObject().put("l", Arrays.asList(1, null)).accumulate("l", "x").accumulate("m", 1)""": '{"l":[1,null,"x"],"m":1}',
    r"""new JSONObject("{a: {b: [1, 2]}, c: []}").toString(1).replace('\n', '|')""": '"{| "a": {"b": [|  1,|  2| ]},| "c": []|}"',
    r"""new JSONObject("{a: 12345678901234567890.12}").getBigDecimal("a")""": "BigDecimal 12345678901234567890.12",
    r"""JSONObject o = new JSONObject("{a: '12', b: 3.9}"); => o.getInt("a") + o.getLong("b") + o.optInt("c", 100)""": "Long 115",
    r"""JSONObject o = new JSONObject("{a: null, b: 1}"); => o.has("a") + "" + o.isNull("a") + o.optString("a") + o.optString("b") + o.optJSONArray("b")""": '"truetrue1null"',
    r"""String all = ""; for (Object each : new JSONArray("[{a: 1}, {b: 2}]")) all += ((JSONObject) each).keys().next(); => all""": '"ab"',
    r"""new JSONObject("{a: 1}").getString("a")""": "JSONException",
    r"""new JSONArray("[1]").get(1)""": "JSONException",
    r"""new JSONObject("{a: 1, a: 2}")""": "JSONException",
    r"""new JSONObject("{a: [1")""": "JSONException",
    r"""new JSONArray("[".repeat(100000))""": "JSONException",
    r"""XML.toJSONObject("<r n='1'><a>1</a><a>x</a><b/><c d='e'> t </c></r>")""": '{"r":{"a":[1,"x"],"b":"","c":{"d":"e","content":"t"},"n":1}}',
    r"""XML.toJSONObject("<r>1</r>", true)""": '{"r":"1"}',
    r"""XML.toJSONObject("<r>")""": "JSONException",
}


def test_json_values():
    assert_alike(
        JSON_CASES, in_millrace(program(JSON_CASES, {}, "import org.json.*;")), list(JSON_CASES.values())
    )


run_tests(
    {name[5:].replace("_", " "): test for name, test in list(globals().items()) if name.startswith("test_")}
)
