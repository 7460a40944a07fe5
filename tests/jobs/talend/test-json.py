"""tFileInputJSON, tExtractJSONFields, tFileOutputJSON and tWriteJSONField."""

from mapper import counts, printed, rows, show
from talend import column, in_projects, quoted, same
from tap import run_tests
from trees import tree

FLEET = """{"port": "Hull", "ships": [
  {"name": "Ada", "tons": 12.50, "crew": [{"who": "Al", "age": 30}, {"who": "Bo/b", "age": 41}], "flag": {"of": "UK", "n": 1.0}},
  {"name": "Bea", "tons": "heavy", "crew": []},
  {"name": "Cy", "built": "31-02-2020", "crew": {"who": "Di", "age": 30}}
]}"""


def mapping(**queries):
    return [{"SCHEMA_COLUMN": name, "QUERY": query and quoted(query)} for name, query in queries.items()]


def read_fleet(project, schema, **settings):
    job = project.job(f"Fleet{len(project.jobs)}")
    project.write("fleet.json", FLEET)
    read = job.step("tFileInputJSON", schema, **{"FILENAME": '"fleet.json"'} | settings)
    show(job, read, schema)
    return job, read


def by_jsonpath(project, loop, schema, queries, **settings):
    return read_fleet(
        project,
        schema,
        READ_BY="JSONPATH",
        JSON_LOOP_QUERY=quoted(loop),
        MAPPING_JSONPATH=queries,
        **settings,
    )


def test_values_are_spelled_as_java_has_them(project):
    queries = mapping(name="$.name", tons="tons", who="crew[*].who", flag="flag", n="n", built="built")
    schema = ["name", "tons", "who", "flag", "n:int", column("built:Date", "dd-MM-yyyy")]
    job, _ = by_jsonpath(project, "$.ships", schema, queries)
    same(
        printed(job),
        ['Ada|12.5|["Al","Bo\\/b"]|{of=UK, n=1.0}|0|', "Bea|heavy|[]||0|", "Cy||[]||0|02-03-2020"],
    )


def test_a_dollar_is_the_document_unless_the_loop_is_the_root(project):
    queries = mapping(port="$.port", name="name")
    for as_root, port in [(False, "Hull"), (True, "")]:
        job, _ = by_jsonpath(
            project, "$.ships[?(@.tons == 12.5)]", "port name", queries, USE_LOOP_AS_ROOT=as_root
        )
        same(printed(job), [f"{port}|Ada"])


def test_rejects_keep_the_values_before_the_bad_one(project):
    schema = "name tons:Double again"
    job, read = by_jsonpath(
        project, "$.ships[*]", schema, mapping(name="name", tons="tons", again="name"), REJECT=True
    )
    show(job, read, schema + " errorCode errorMessage", "REJECT")
    counts(job, read, "tFileInputJSON_1_NB_LINE")
    good, bad, last, count = printed(job)
    same([good, last, count], ["Ada|12.5|Ada", "Cy||Cy", "[3] 3"])
    assert bad.startswith("[2] Bea||||") and "heavy" in bad, bad


def test_a_key_in_another_case_is_missing(project):
    job, _ = by_jsonpath(project, "$.ships[0]", "NAME tons", mapping(NAME="NAME", tons="tons"))
    same(printed(job), ["|12.5"])


def test_a_missing_file_or_loop_gives_no_rows(project):
    same(printed(by_jsonpath(project, "$.boats[*]", "name", mapping(name="name"))[0]), [])
    same(printed(by_jsonpath(project, "$", "name", mapping(name="name"), FILENAME='"none.json"')[0]), [])


def test_without_a_loop_matches_line_up(project):
    queries = mapping(port="$.port", name="$.ships[*].name")
    for settings in [{"READ_BY": "JSONPATH_WITHOUTPUT_LOOP"}, {}]:
        same(
            printed(read_fleet(project, "port name", MAPPING=queries, **settings)[0]),
            ["Hull|Ada", "|Bea", "|Cy"],
        )


def test_xpath_sees_arrays_as_repeated_elements(project):
    queries = mapping(
        who="./who/text()", ship="../name", port="/port", tons="../tons", first="../crew[1]/who"
    )
    for loop, expected in [
        ("/ships/crew", ["Al|Ada|Hull|12.50|Al", "Bo/b|Ada|Hull|12.50|Al", "Di|Cy|Hull||Di"]),
        ("//crew[age='30']", ["Al|Ada|Hull|12.50|Al", "Di|Cy|Hull||Di"]),
    ]:
        job, _ = read_fleet(
            project,
            "who ship port tons first",
            READ_BY="XPATH",
            LOOP_QUERY=quoted(loop),
            MAPPINGXPATH=queries,
        )
        same(printed(job), expected)
    job, _ = read_fleet(
        project, "n", READ_BY="XPATH", LOOP_QUERY='"/"', MAPPINGXPATH=mapping(n="count(ships)")
    )
    assert "the XPath count(ships) is not supported" in job.problems()


def test_xpath_has_empty_text_for_a_null_and_a_null_for_what_is_missing(project):
    job = project.job()
    schema = [column(name, **({"defaultValue": '"none"'} if name == "c" else {})) for name in "abcd"]
    extract = job.step(
        "tExtractJSONFields",
        schema,
        JSONFIELD="j",
        LOOP_QUERY='"/"',
        MAPPING=mapping(a="a", b="b", c="c", d="d"),
    )
    write = job.step("tFileOutputJSON", schema, FILENAME='"out.json"', GENERATE_JSON_ARRAY=True)
    job.chain(rows(job, "j", '{"a": null, "b": {"x": 1}}'), extract, write)
    job.run()
    same(project.read("out.json"), '[{"a":"","b":"","c":"none","d":null}]')


def test_a_file_can_take_the_place_of_a_url(project):
    url = "http://localhost/fleet.json"
    job, _ = by_jsonpath(project, "$", "port", mapping(port="port"), USEURL=True, URLPATH=quoted(url))
    assert not job.problems()
    same(job.run(f"--map-path={url}={project.files}/fleet.json", twice=False).out, "[tLogRow_1] Hull\n")


def test_fields_are_extracted_and_the_others_copied(project):
    job = project.job()
    bodies = ['{"l":[{"id":7},{"id":"x"},{}]}', '{"l":[]}', "{}", None, "{"]
    source = rows(job, "k:int id body", *[(i, "old", body) for i, body in enumerate(bodies)])
    settings = {"READ_BY": "JSONPATH", "JSONFIELD": "body", "JSON_LOOP_QUERY": '"$.l[*]"'}
    extract = job.step(
        "tExtractJSONFields", "id:Integer k:int", MAPPING_4_JSONPATH=mapping(id="id", k=""), **settings
    )
    extract.schema("id:Integer k:int errorJSONField", "REJECT", "REJECT")
    show(job, job.link(source, extract), "id:Integer k:int")
    show(job, extract, "id:Integer k:int errorJSONField", "REJECT")
    same(printed(job), ["7|0", f"[2] |0|{bodies[0]}", "|0", "[2] |3|", "[2] |4|{"])


def test_a_file_has_keys_in_the_order_of_a_hash_map(project):
    schema = ["name", "id:int", column("price:BigDecimal", precision=1), "note"]
    objects = '{"note":null,"price":1.25,"name":"a\\/b","id":1},{"note":"é","price":null,"name":"","id":2}'
    for settings, expected in [
        ({"DATABLOCKNAME": '"all"'}, f'{{"all":[{objects}]}}'),
        ({"GENERATE_JSON_ARRAY": True}, f"[{objects}]"),
    ]:
        job = project.job(f"Write{len(project.jobs)}")
        project.write("in.csv", "a/b;1;1.25\n;2;;é\n")
        read = job.step(
            "tFileInputDelimited", schema, FILENAME='"in.csv"', ENCODING='"UTF-8"', CSV_OPTION=True
        )
        job.link(read, job.step("tFileOutputJSON", schema, FILENAME='"out.json"', **settings))
        job.run()
        same(project.read("out.json"), expected)


def write_field(project, loop, **settings):
    job = project.job(f"Field{len(project.jobs)}")
    source = rows(job, "k name n:Integer", ("a", "</x", 1), ("a", None, 2), ("b", "[1, 2]", None))
    write = job.step("tWriteJSONField", "key json", JSONFIELD="json", **loop, **settings)
    show(job, job.link(source, write), "key json")
    return printed(job)


def test_a_field_is_made_by_way_of_xml(project):
    flat = tree(["/r", "/r/n=n"], [], ["/r/name=name"])
    same(
        write_field(project, flat),
        ['|{"r":{"n":"1","name":"<\\/x"}}', '|{"r":{"n":"2","name":[]}}', '|{"r":{"n":[],"name":[1,2]}}'],
    )
    same(
        write_field(project, flat, REMOVE_ROOT=True, QUOTE_ALL_VALUES=False, ALLOW_EMPTY_STRINGS=True)[:2],
        ['|{"n":1,"name":"<\\/x"}', '|{"n":2,"name":""}'],
    )


def test_a_group_of_one_is_an_array_only_if_its_class_says_so(project):
    by = [{"INPUT_COLUMN": "k", "OUTPUT_COLUMN": "key"}]
    loop = ["/r/p", "@id=k"]
    same(
        write_field(project, tree(["/r"], [], loop), GROUPBYS=by),
        ['a|{"r":[{"@id":"a"},{"@id":"a"}]}', 'b|{"r":{"p":{"@id":"b"}}}'],
    )
    same(
        write_field(project, tree(["/r", "@class:array"], [], loop), GROUPBYS=by, REMOVE_ROOT=True)[1],
        'b|[{"@id":"b"}]',
    )


run_tests(in_projects(globals()))
