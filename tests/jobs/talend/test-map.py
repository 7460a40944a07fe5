"""tMap and tJoin."""

from mapper import Java, Mapper, printed, rows, show
from talend import LOOKUP, column, element, in_projects, same
from tap import run_tests

SIDE = "k:Integer v"


def keyed(job, **attributes):
    """The keys 1, 2 and 3 in a lookup that has 1 twice and 2 once."""
    mapper = Mapper(job, rows(job, "k:Integer", 1, 2, 3))
    mapper.lookup(rows(job, SIDE, (1, "a"), (2, "b"), (1, "c")), "side", {"k": "main.k"}, **attributes)
    mapper.output("out", "k:Integer=main.k", "v=side.v")
    return mapper


def test_each_match_mode_picks_its_duplicates(project):
    for mode, first in (("UNIQUE_MATCH", ["1|c"]), ("FIRST_MATCH", ["1|a"]), ("ALL_MATCHES", ["1|a", "1|c"])):
        job = project.job(mode)
        keyed(job, matchingMode=mode)
        same(printed(job), [*first, "2|b", "3|"])


def test_a_lookups_filter_is_tested_after_the_match(project):
    for name, attributes, expected in (
        ("Last", {}, ["1|", "2|b", "3|"]),
        ("Left", {"matchingMode": "ALL_MATCHES"}, ["1|a", "1|", "2|b", "3|"]),
        ("Inner", {"matchingMode": "ALL_MATCHES", "innerJoin": True}, ["1|a", "[2] 1|", "2|b", "[2] 3|"]),
    ):
        job = project.job(name)
        mapper = keyed(job, where='!"c".equals(side.v)', **attributes)
        mapper.output("missed", "k:Integer=main.k", "v=side.v", rejectInnerJoin=True)
        same(printed(job), expected)


def test_a_left_cross_join_skips_what_fails_its_filter(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2, 3))
    mapper.lookup(rows(job, "top:int", 2, 3), "tops", where="main.k < tops.top")
    mapper.lookup(rows(job, "none:int"), "empty")
    mapper.output("out", "k:int=main.k", "top:int=tops.top", "none:int=empty.none")
    same(printed(job), ["1|2|0", "1|3|0", "2|3|0"])


def test_null_keys_match_unless_the_column_is_a_primitive(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:Integer", None, 0))
    mapper.lookup(rows(job, SIDE, (None, "null"), (0, "zero")), "boxed", {"k": "main.k"})
    mapper.lookup(rows(job, "k:int v", (0, "zero")), "plain", {"k": "main.k"})
    mapper.output("out", "a=boxed.v", "b=plain.v")
    same(printed(job), ["null|", "zero|zero"])


def test_keys_are_equal_as_in_java(project):
    def decimal(text):
        return Java(f'new BigDecimal("{text}")')

    for by_value, second in ((False, "|1.00"), (True, "found|1.00")):
        job = project.job(f"By{by_value}")
        given = [("a", decimal("1.0")), ("a", decimal("1.00")), ("A", decimal("1.0"))]
        mapper = Mapper(
            job, rows(job, "t d:BigDecimal", *given), CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL=by_value
        )
        mapper.lookup(
            rows(job, "t d:BigDecimal v", (*given[0], "found")), "side", {"t": "main.t", "d": "main.d"}
        )
        mapper.output("out", "v=side.v", "d:BigDecimal=main.d")
        same(printed(job), ["found|1.0", second, "|1.0"])


def test_a_miss_gives_a_row_of_type_defaults(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1))
    types = {"i": "int", "d": "double", "b": "boolean", "c": "char", "n": "Integer", "s": "String"}
    mapper.lookup(rows(job, ["k:int", *(f"{n}:{t}" for n, t in types.items())]), "side", {"k": "main.k"})
    mapper.output("out", *(f"{n}:{t}=side.{n}" for n, t in types.items()), "sum:int=side.i + 1")
    same(printed(job), ["0|0.0|false| |||1"])


def test_lookups_chain_and_are_skipped_after_an_inner_miss(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:Integer", 1, 2))
    mapper.lookup(rows(job, SIDE, (1, "one")), "first", {"k": "main.k"}, innerJoin=True)
    mapper.lookup(rows(job, SIDE, (3, "three")), "second", {"k": "first.v.length()"})
    mapper.output("out", "v=second.v")
    mapper.output("missed", "k:Integer=main.k", "v=second.v", rejectInnerJoin=True)
    same(printed(job), ["three", "[2] 2|"])


def test_the_main_filter_keeps_rows_from_every_output(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2, 3), where="main.k > 1 // not the first")
    mapper.output("out", "k:int=main.k", where="main.k == 2")
    mapper.output("rest", "k:int=main.k", reject=True)
    same(printed(job), ["2", "[2] 3"])


def test_filters_are_independent_and_count_only_if_they_are_on(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2))
    mapper.output("all", "k:int=main.k", expressionFilter="false")
    mapper.output("even", "k:int=main.k", where="main.k % 2 == 0")
    same(printed(job), ["1", "2", "[2] 2"])


def test_each_kind_of_reject_gets_its_rows(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:Integer", 1, 2, 3, 4))
    mapper.lookup(rows(job, "k:Integer", 1, 2, 3), "side", {"k": "main.k"}, innerJoin=True)
    mapper.output("out", "k:Integer=main.k", where="main.k == 1")
    mapper.output("reject", "k:Integer=main.k", reject=True, where="main.k != 2")
    mapper.output("missed", "k:Integer=main.k", rejectInnerJoin=True)
    mapper.output("both", "k:Integer=main.k", reject=True, rejectInnerJoin=True)
    same(printed(job), ["1", "[4] 2", "[2] 3", "[4] 3", "[3] 4", "[4] 4"])


def test_a_table_without_a_filter_leaves_no_rejects_even_without_a_link(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2))
    mapper.output("out", "k:int=main.k", where="main.k == 1")
    mapper.table("unlinked", "k:int=this is never compiled")
    mapper.output("rest", "k:int=main.k", reject=True)
    same(printed(job), ["1"])


def test_vars_keep_their_values_and_count_misses_too(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:Integer", 1, 2, 3))
    mapper.lookup(rows(job, "k:Integer", 1, 3), "side", {"k": "main.k"}, innerJoin=True)
    mapper.vars(
        "before:Integer=Var.last",
        "total:int=Var.total + main.k",
        "last:Integer=main.k",
        'turn:int=Numeric.sequence("s", 1, 1)',
    )
    mapper.output("out", "before:Integer=Var.before", "total:int=Var.total", "turn:int=Var.turn")
    same(printed(job), ["|1|1", "2|6|3"])


def test_list_columns_and_vars_have_the_methods_of_a_list(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 0, 1))
    mapper.vars('names:List=java.util.Arrays.asList("a", "b")')
    mapper.table("out", "name=(String) Var.names.get(main.k)", "all:List=Var.names")
    code = "for (Object one : input_row.all) System.out.print(one); System.out.println(out.all.size() + out.name);"
    job.link(mapper.step, job.step("tJavaRow", CODE=code), name="out")
    same(job.run().out, "ab2a\nab2b\n")


def test_all_outputs_are_computed_before_any_branch_runs(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2))
    first = mapper.table("first", 'n:int=Numeric.sequence("s", 1, 1)')
    mapper.output("second", 'n:int=Numeric.sequence("s", 1, 1)')
    show(job, mapper.step, first, name="first")
    same(printed(job), ["2", "[2] 1", "4", "[2] 3"])


def test_expressions_may_be_empty_or_have_comments_and_semicolons(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1))
    unset = (column("unset:int", defaultValue="7"), " ")
    mapper.output("out", unset, "none:Integer=", "a:int=main.k + 1; // next", 'b=/* two\n lines */ "//" ;')
    same(printed(job), ["0||2|//"])


def test_values_are_assigned_as_in_java_and_held_to_no_length(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "i:int d:Date", (16777217, Java("new Date(86400000L * 40)"))))
    mapper.output(
        "out",
        "f:float=main.i",
        (column("text", length=2), '"long"'),
        (column("d:Date", "yyyy/MM"), "main.d"),
        (column("sum:BigDecimal", length=2, precision=1), 'new BigDecimal("123.45")'),
    )
    same(printed(job), ["16777216|long|1970/02|123.5"])


def test_a_null_cannot_go_into_a_primitive(project):
    job = project.job()
    Mapper(job, rows(job, "k:Integer", 1, None, 3)).output("out", "k:int=main.k")
    same(printed(job, status=1), ["1"])


def test_a_column_that_is_named_alone_can_be_converted(project):
    job = project.job()
    source = rows(job, "n day", ("1", "2020/03/04"), (None, None))
    mapper = Mapper(job, source, ENABLE_AUTO_CONVERT_TYPE=True)
    mapper.lookup(rows(job, "k:Long v:Double", (Java("1L"), 2.9)), "side", {"k": "main.n"})
    mapper.output(
        "out", "n:Integer=main.n", (column("day:Date", "yyyy/MM/dd"), "main.day"), "v:Integer=side.v"
    )
    same(printed(job), ["1|2020/03/04|2", "||"])


def test_the_input_can_go_by_the_name_of_an_earlier_link(project):
    job = project.job()
    copy = job.link(rows(job, "k:int", 1, 2), job.step("tReplicate", "k:int"), name="early")
    Mapper(job, copy, where="early.k > 1").output("out", 'text="early.k is " + early.k')
    same(printed(job), ["early.k is 2"])


def test_an_error_cancels_all_outputs_of_its_row(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 0, 2), DIE_ON_ERROR=False)
    mapper.output("safe", "k:int=main.k")
    mapper.output("risky", "half:int=2 / main.k")
    mapper.output("ErrorReject", "k:int=main.k", "errorMessage=", isErrorRejectTable=True)
    same(printed(job), ["1", "[2] 2", "[3] 0|2 / main.k: division by zero", "2", "[2] 1"])


def test_an_error_in_a_key_or_the_main_filter_is_always_fatal(project):
    for name, where, key in (("Filter", "1 / main.k > 0", "main.k"), ("Key", None, "1 / main.k")):
        job = project.job(name)
        mapper = Mapper(job, rows(job, "k:int", 1, 0, 1), where=where, DIE_ON_ERROR=False)
        mapper.lookup(rows(job, SIDE), "side", {"k": key})
        mapper.output("out", "k:int=main.k")
        same(printed(job, status=1), ["1"])


def test_a_join_table_adds_its_rows_to_an_output(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:int", 1, 2))
    mapper.output("out", "k:int=main.k", where="main.k > 1")
    mapper.table("more", "k:int=-main.k", isJoinTableOf="out")
    same(printed(job), ["-1", "2", "-2"])


def test_a_lookup_can_be_reloaded_for_each_row_or_new_key(project):
    for mode, loads in (("RELOAD", [1, 2, 3]), ("CACHE_OR_RELOAD", [1, 2, 1])):
        job = project.job(mode)
        mapper = Mapper(job, rows(job, "k:Integer", 5, 6, 5))
        row = (Java('(Integer) globalMap.get("key")'), Java('"load " + Numeric.sequence("s", 1, 1)'))
        table = mapper.lookup(rows(job, SIDE, row), "side", {"k": "main.k"}, lookupMode=mode)
        element(table, "globalMapKeysValues", name='"key"', expression="main.k")
        mapper.output("out", "v=side.v")
        same(printed(job), [f"load {n}" for n in loads])


def test_a_lookup_on_disk_sorts_the_main_rows(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "k:Integer", 2, 3, 1))
    mapper.lookup(rows(job, SIDE, (1, "a")), "side", {"k": "main.k"}, persistent=True)
    mapper.output("out", "k:Integer=main.k", "v=side.v")
    same(printed(job), ["1|a", "2|", "3|"])


def test_a_column_does_not_hide_the_context_or_a_class(project):
    job = project.job()
    job.context(word="set")
    mapper = Mapper(job, rows(job, "context String", ("a", "b")))
    mapper.output("out", "all=context.word + String.valueOf(1) + main.context")
    same(printed(job), ["set1a"])


def test_a_copy_is_imported_without_a_value(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "a b c"))
    mapper.output("picked", "c=main.c", "first=main.a")
    mapper.output("longer", "a=main.a", "b=main.b", "c=main.c", "size:Integer=main.a.length()")
    mapper.output("same", "a=main.a", "b=main.b", "c=main.c")
    text = " ".join(job.imported().split())
    assert '<column name="c"/> <column name="first" value="main.a"/>' in text, text
    assert '<output name="longer" keep-columns="true"> <column name="size"' in text, text
    assert '<output name="same"/>' in text, text


def joined(project, is_inner):
    job = project.job(f"Inner{is_inner}")
    schema = "key:Integer found:int"
    join = job.step(
        "tJoin",
        schema,
        REJECT=True,
        USE_INNER_JOIN=is_inner,
        USE_LOOKUP_COLS=True,
        JOIN_KEY=[{"INPUT_COLUMN": "k", "LOOKUP_COLUMN": "side.k"}],
        LOOKUP_COLS=[{"OUTPUT_COLUMN": "found", "LOOKUP_COLUMN": "side.n"}],
    )
    job.link(rows(job, "k:Integer n:int", (1, 7), (None, 7), (3, 7)), join)
    job.link(rows(job, "k:Integer n:Integer", (1, 10), (1, 11), (None, 12)), join, name="side", style=LOOKUP)
    show(job, join, schema)
    show(job, join, f"{schema} errorCode errorMessage", "REJECT")
    return printed(job)


def test_tjoin_takes_the_last_match_and_rejects_only_if_inner(project):
    same(joined(project, False), ["1|11", "|12", "3|0"])
    same(joined(project, True), ["1|11", "|12", "[2] 3|0||"])


def test_statements_may_follow_an_expression(project):
    job = project.job()
    mapper = Mapper(job, rows(job, "text", "a,b", "c;"))
    mapper.vars(
        'last=main.text; String[] parts = main.text.split(","); if (parts.length > 1) { Var.last = parts[1]; }'
    )
    mapper.output("out", 'last=Var.last + ";"', "n:int=0; for (char c : main.text.toCharArray()) out.n++;")
    same(printed(job), ["b;|3", "c;;|2"])


run_tests(in_projects(globals()))
