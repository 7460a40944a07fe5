"""The survey's cases for steps that take rows and give rows."""

from typing import Any

from mapper import Mapper, table
from survey_model import (
    WRITER,
    Case,
    End,
    Link,
    chained,
    flow,
    read,
    source,
    step,
    tmap,
    write,
)
from talend import MERGE, quoted
from trees import tree


def sort_row(*criteria: tuple[str, str, str]) -> list[Link]:
    return [step("tSortRow", CRITERIA=table("COLNAME SORT ORDER", *criteria))]


def aggregating(
    name: str, names: str, by: str, query: str, *outputs: str, kind: str = "tAggregateRow"
) -> Case:
    """Each output is FUNCTION:COLUMN:TALEND'S TYPE."""
    parts = [(f"c{n}", *output.split(":")) for n, output in enumerate(outputs)]
    columns = "".join(
        f'<column name="{to}" function="{function}" of="{of}"/>' for to, function, of, _ in parts
    )
    link = step(
        kind,
        " ".join([by, *(f"{to}:{gives}" for to, _, _, gives in parts)]),
        GROUPBYS=table("OUTPUT_COLUMN INPUT_COLUMN", *((key, key) for key in by.split())),
        OPERATIONS=table("OUTPUT_COLUMN FUNCTION INPUT_COLUMN IGNORE_NULL", *((*p[:3], True) for p in parts)),
    )
    key = f'by="{by.replace(" ", ",")}"' if by else ""
    query = f"select {query} from t group by all"
    return flow(name, names, f"<aggregate {key}>{columns}</aggregate>", [link], query, ordered=False)


def uniq_row(key: str) -> list[Link]:
    keys = table("SCHEMA_COLUMN KEY_ATTRIBUTE CASE_SENSITIVE", (key, True, True))
    return [step("tUniqRow", connector="UNIQUE", UNIQUE_KEY=keys)]


def looking_up(names: str, key: str, value: str, **attributes: Any) -> Any:
    def add(mapper: Mapper) -> None:
        mapper.lookup(read(mapper.job, names, "u").step, "u", {key: value}, **attributes)

    return add


def with_second(names: str, link: Link, **options: Any) -> Link:
    """The component also gets the table `u`."""

    def both(end: End) -> End:
        end = link(end)
        read(end.job, names, "u").into(end.step, **options)
        return end

    return both


def united(end: End) -> End:
    unite = end.into(end.job.step("tUnite", end.schema), style=MERGE, merge_order=1)
    read(end.job, "id note", "u").into(unite, style=MERGE, merge_order=2)
    return End(end.job, unite, end.schema)


def queries(**paths: str) -> list[dict[str, str]]:
    return [{"SCHEMA_COLUMN": name, "QUERY": path and quoted(path)} for name, path in paths.items()]


LEG = '<column name="a" type="int"/><column name="b"/><column name="c"/>'
PAIR = '<column name="a" type="int"/><column name="b"/>'
SPLIT_LEG = "select id, p[1]::int, p[2], p[3] from (select id, split(leg, ',') p from t)"
ELEMENTS = '<element name="leg"><element column="id"/><element column="town"/></element>'
TREE = tree(["/leg"], [], ["/leg/id=id"])

ORDER = [
    flow("sort-text", "town id note", '<sort by="town desc, id"/>',
         sort_row(("town", "alpha", "desc"), ("id", "num", "asc")), "from t order by town desc, id"),
    flow("sort-prefix", "code seen", '<sort by="code"/>', sort_row(("code", "alpha", "asc")), "from t order by code"),
    flow("sort-double", "x id", '<sort by="x"/>', sort_row(("x", "num", "asc")), "from t order by x"),
    flow("sort-decimal", "amount seen", '<sort by="amount, seen desc"/>',
         sort_row(("amount", "num", "asc"), ("seen", "date", "desc")), "from t order by amount, seen desc"),
    flow("unite", "id note", '<unite><input from="u"/></unite>', [united], "from t union all from u", "id note"),
]  # fmt: skip

GROUPS = [
    aggregating("aggregate-skewed", "town amount n seen", "town", "town, sum(amount), count(n), max(seen)",
                "sum:amount:BigDecimal", "count:n:Long", "max:seen:Date"),
    aggregating("aggregate-doubles", "kind x rate", "kind", "kind, sum(x), avg(rate)", "sum:x:Double", "avg:rate:Double"),
    aggregating("aggregate-all-keys", "code n amount", "code", "code, count(n), max(amount)",
                "count:n:Long", "max:amount:BigDecimal"),
    aggregating("aggregate-two-keys", "town kind note", "town kind", "town, kind, min(note)", "min:note:String"),
    aggregating("aggregate-distinct", "other id", "", "count(distinct other), count(distinct id)",
                "distinct:other:Integer", "distinct:id:Integer"),
    aggregating("aggregate-sorted", "run id", "run", "run, max(id), count(id)", "max:id:Long", "count:id:Long",
                kind="tAggregateSortedRow"),
    flow("denormalize", "town kind", '<denormalize><column name="kind" separator=","/></denormalize>',
         [step("tDenormalize", DENORMALIZE_COLUMNS=table("INPUT_COLUMN DELIMITER MERGE", ("kind", '","', False)))],
         ordered=False),
    flow("denormalize-sorted", "run kind", '<denormalize><column name="kind" separator=","/></denormalize>',
         [step("tDenormalizeSortedRow", DENORMALIZE_COLUMNS=table("INPUT_COLUMN DELIMITER MERGE", ("kind", '","', False)))]),
    flow("pivot", "town kind amount",
         '<pivot by="town" on="kind" function="sum" of="amount" others="ignore"><column name="tug"/><column name="liner"/></pivot>',
         None, "pivot t on kind in ('tug', 'liner') using sum(amount) group by town", ordered=False),
    flow("cross-table", "code kind digits", '<cross-table by="code" on="kind" of="digits"/>'),
    flow("unique", "other", '<unique by="other"/>', uniq_row("other"), "select distinct other from t", ordered=False),
    flow("first-seen", "town note", '<first-seen by="town"/>', uniq_row("town")),
]  # fmt: skip

JOINS = [
    flow("lookup-text", "id other",
         '<map><lookup from="u"><key column="code" value="t.other"/></lookup>'
         '<output name="out"><column name="id"/><column name="town"/><column name="seen"/></output></map>',
         [tmap("id", "town=u.town", "seen=u.seen", lookup=looking_up("code town seen", "code", "main.other"))],
         "select id, town, seen from t left join u on other = code", "code town seen", ordered=False),
    flow("lookup-all", "run id",
         '<map><lookup from="u" match="all"><key column="run" value="t.run"/></lookup>'
         '<output name="out"><column name="id"/><column name="kind"/></output></map>',
         [tmap("id", "kind=u.kind", lookup=looking_up("run kind", "run", "main.run", matchingMode="ALL_MATCHES"))],
         "select id, kind from t left join u using (run)", "run kind", ordered=False),
    flow("changes", "code n kind",
         '<map id="edit" from="u"><output name="out"><column name="code"/><column name="n"/><column name="kind" value="kind_2"/></output></map>'
         '<change-capture id="c" before="t" after="edit" keys="code"/><change-apply before="t" changes="c" keys="code"/>',
         second="code n kind_2", ordered=False),
]  # fmt: skip

ROWS = [
    flow("filter", "id town n", '<filter condition=\'n != null &amp;&amp; n > 500\'/>',
         [step("tFilterRow", connector="FILTER", CONDITIONS=table("INPUT_COLUMN FUNCTION OPERATOR RVALUE", ("n", "", ">", "500")))],
         "from t where n > 500"),
    flow("sample", "id note", '<sample rows="5..900, 1000..99999999"/>', [step("tSampleRow", RANGE='"5..900,1000..99999999"')]),
    flow("normalize", "id tags", '<normalize field="tags" separator=","/>',
         [step("tNormalize", NORMALIZE_COLUMN="tags", ITEMSEPARATOR='","')], "select id, unnest(split(tags, ',')) from t"),
    flow("split-row", "id town kind",
         '<map><output name="out"><column name="id"/><column name="v" value="town"/></output>'
         '<output into="out"><column name="id"/><column name="v" value="kind"/></output></map>',
         [step("tSplitRow", "id v", COL_MAPPING=table("id v", ("row1.id", "row1.town"), ("row1.id", "row1.kind")))],
         "select id, unnest([town, kind]) from t"),
    flow("convert", "digits id amount",
         '<convert><column name="digits" type="long"/><column name="id" type="string"/><column name="amount" type="double"/></convert>',
         [step("tConvertType", "digits:Long id:String amount:Double", AUTOCAST=True)],
         "select digits::bigint, id::varchar, amount::double from t"),
    flow("format", "seen amount", '<format><column name="seen" pattern="dd/MM/yyyy HH:mm"/><column name="amount" round="1"/></format>',
         None, "select strftime(seen, '%d/%m/%Y %H:%M'), round(amount, 1) from t"),
    flow("replace", "id note", '<replace><rule column="note" search="cargo" with="freight"/></replace>',
         [step("tReplace", SUBSTITUTIONS=table("INPUT_COLUMN SEARCH_PATTERN REPLACE_STRING WHOLE_WORD CASE_SENSITIVE USE_GLOB",
                                               ("note", '"cargo"', '"freight"', False, True, False)))],
         "select id, replace(note, 'cargo', 'freight') from t"),
    flow("replace-any-case", "id note", '<replace><rule column="note" search="CARGO" with="freight" ignore-case="true"/></replace>',
         [step("tReplace", SUBSTITUTIONS=table("INPUT_COLUMN SEARCH_PATTERN REPLACE_STRING WHOLE_WORD CASE_SENSITIVE USE_GLOB",
                                               ("note", '"CARGO"', '"freight"', False, False, False)))],
         "select id, regexp_replace(note, 'CARGO', 'freight', 'gi') from t"),
    flow("replace-regex", "id leg", r'<replace><rule column="leg" match="regex" search="(\d+),(\S+)," with="$2 $1 "/></replace>',
         None, r"select id, regexp_replace(leg, '(\d+),(\S+),', '\2 \1 ', 'g') from t"),
    flow("check-schema", "digits day",
         '<check-schema><column name="digits" type="int" required="true"/><column name="day" type="date" pattern="dd.MM.yyyy"/></check-schema>',
         [step("tSchemaComplianceCheck", CHECK_ALL=False,
               CHECKCOLS=table("SCHEMA_COLUMN SELECTED_TYPE DATEPATTERN NULLABLE MAX_LENGTH",
                               ("digits", "Integer", "", False, False), ("day", "Date", '"dd.MM.yyyy"', True, False)))],
         "from t where try_cast(digits as int) is not null and try_strptime(day, '%d.%m.%Y') is not null"),
    flow("rejects", "id kind", '<convert then=".reject" max-rejects="100%"><column name="kind" type="int"/></convert>'
         '<map><output name="out"><column name="id"/></output></map>',
         [step("tConvertType", "id kind:Integer", "REJECT", AUTOCAST=True, REJECT=True), step("tFilterColumns", "id")],
         "select id from t where try_cast(kind as int) is null"),
    Case("generate-rows", {},
         chained('<generate-rows count="${rows}"><column name="a" value="row_number"/><column name="b" value=\'"Łódź " + a\'/></generate-rows>', WRITER)),
    Case("fixed-rows", {}, chained('<fixed-rows count="${rows}"><column name="a" type="int"/><column name="b"/><row values="7, 東京"/></fixed-rows>', WRITER),
         lambda job: write(source(job, "tFixedFlowInput", "a:int b", NB_ROWS="context.rows", USE_SINGLEMODE=True,
                                  VALUES=table("SCHEMA_COLUMN VALUE", ("a", "7"), ("b", '"東京"'))))),
]  # fmt: skip

FIELDS = [
    flow("extract-delimited", "id leg", f'<extract-delimited-fields field="leg" separator=",">{LEG}</extract-delimited-fields>',
         [step("tExtractDelimitedFields", "id a:Integer b c", FIELD="leg", FIELDSEPARATOR='","')], SPLIT_LEG),
    flow("extract-regex", "id leg", rf'<extract-regex-fields field="leg" regex="(\d+),([^,]+),(\w+)">{LEG}</extract-regex-fields>',
         [step("tExtractRegexFields", "id a:Integer b c", FIELD="leg", REGEX=quoted(r"(\d+),([^,]+),(\w+)"))],
         r"select id, unnest(regexp_extract(leg, '(\d+),([^,]+),(\w+)', ['a', 'b', 'c'])) from t"),
    flow("extract-positional", "id leg",
         '<extract-positional-fields field="leg"><column name="a" type="int" width="6"/><column name="b" width="3"/><column name="c"/></extract-positional-fields>',
         [step("tExtractPositionalFields", "id a:Integer b c", FIELD="leg", PATTERN='"6,3,*"')],
         "select id, leg[1:6]::int, leg[7:9], leg[10:] from t"),
    flow("extract-json", "id json", f'<extract-json-fields field="json" loop="leg">{PAIR}</extract-json-fields>',
         [step("tExtractJSONFields", "id a:Integer b", JSONFIELD="json", READ_BY="JSONPATH", JSON_LOOP_QUERY='"$.leg"',
               MAPPING_4_JSONPATH=queries(id="", a="a", b="b"))],
         "select id, unnest(from_json(json, '{\"leg\": {\"a\": \"int\", \"b\": \"varchar\"}}').leg) from t"),
    flow("extract-xml", "id xml", f'<extract-xml-fields field="xml" loop="/leg">{PAIR}</extract-xml-fields>',
         [step("tExtractXMLField", "id a:Integer b", XMLFIELD="xml", LOOP_QUERY='"/leg"', MAPPING=queries(id="", a="a", b="b"))]),
    flow("build-json", "id town", '<build-json-field field="j"><member column="id"/><member column="town"/></build-json-field>'
         '<map><output name="out"><column name="j"/></output></map>', None, "select to_json(t) from t"),
    flow("build-xml", "id town", f'<build-xml-field field="j">{ELEMENTS}</build-xml-field>'),
    flow("xml-to-json", "id xml", '<xml-to-json field="xml"/>'),
    flow("json-to-xml", "id json", '<json-to-xml field="json"/>'),
]  # fmt: skip

COPY = "output_row.id = input_row.id; "
GLOBAL = 'globalMap.put("last", input_row.kind); output_row.kind = (String) globalMap.get("last") + "!";'
PREVIOUS = 'output_row.kind = (String) globalMap.get("last"); globalMap.put("last", input_row.kind);'
TOTAL: dict[str, Any] = {
    "CODE_START": "long total = 0;",
    "CODE_MAIN": "total += row1.run; row2.id = total;",
    "DATA_AUTO_PROPAGATE": True,
}


def java_row(name: str, code: str, query: str) -> Case:
    return flow(
        name, "id kind", f"<java-row>{COPY}{code}</java-row>", [step("tJavaRow", CODE=COPY + code)], query
    )


CODE = [
    java_row("java-row", 'if (input_row.id % 2 == 0) output_row.kind = "even"; else output_row.kind = input_row.kind;',
             "select id, if(id % 2 = 0, 'even', kind) from t"),
    java_row("global-each-row", GLOBAL, "select id, kind || '!' from t"),
    java_row("global-previous-row", PREVIOUS, "select id, lag(kind) over () from t"),
    flow("java-flex", "id run", "<java-flex><start>long total = 0;</start><main>total += run; output_row.id = total;</main></java-flex>",
         [step("tJavaFlex", **TOTAL)], "select sum(run) over (rows unbounded preceding), run from t"),
    flow("running-total", "run",
         '<map><variable name="sum" type="long" initial="0L" value="Var.sum + run"/><output name="out"><column name="sum"/></output></map>',
         [tmap("sum:long=Var.sum", variables=["sum:long=Var.sum + main.run"])],
         "select sum(run) over (rows unbounded preceding) from t"),
    flow("set-global", "id kind", '<java>globalMap.put("last", kind);</java>',
         [step("tSetGlobalVar", VARIABLES=table("KEY VALUE", ('"last"', "row1.kind")))], copies=True),
    flow("publish-row", "id kind", "<publish-row/>", copies=True),
    flow("meter", "id kind", "<meter/>", [step("tFlowMeter")], copies=True),
]  # fmt: skip

CASES = [*ROWS, *FIELDS, *ORDER, *GROUPS, *JOINS, *CODE]
