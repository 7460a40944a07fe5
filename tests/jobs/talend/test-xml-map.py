"""tXMLMap."""

from mapper import assigned, filtered, printed, rows, show
from talend import LOOKUP, element, in_projects, quoted, same
from tap import run_tests

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
ORDERS = "<orders day='2024-03-05'><order id='1'><to>Ann</to><line><n>2</n></line><line><n/></line></order>"
ORDERS += "<order id='2'><to>Bob</to><line><n>5</n></line></order></orders>"


def node(spec, *children, **marks):
    """NAME:TYPE=JAVA, in which the name of an attribute starts with @."""
    declared, java = assigned(spec.replace("::", "~"))
    name = declared["name"].replace("~", ":")
    kind = {"nodeType": "ATTRIBUT"} if name.startswith("@") else {}
    attributes = {"name": name.lstrip("@"), "type": declared["type"], "expression": java.replace("~", ":")}
    return attributes | kind | marks, children


def namespace(prefix, uri):
    return node(prefix, nodeType="NAME_SPACE", defaultValue=uri)


def add_nodes(parent, tag, nodes):
    for attributes, children in (node(each) if isinstance(each, str) else each for each in nodes):
        add_nodes(element(parent, tag, **attributes), "children", children)


class XmlMapper:
    def __init__(self, job, source, *nodes):
        self.job, self.step = job, job.step("tXMLMap", DIE_ON_ERROR=False)
        self.data = element(self.step.node, "nodeData")
        add_nodes(element(self.data, "inputTrees", name="main"), "nodes", nodes)
        job.link(source, self.step, name="main")

    def lookup(self, source, name, *nodes, **attributes):
        tree = element(
            self.data, "inputTrees", name=name, lookup=True, matchingMode="UNIQUE_MATCH", **attributes
        )
        add_nodes(tree, "nodes", nodes)
        self.job.link(source, self.step, name=name, style=LOOKUP)

    def output(self, name, *nodes, where=None, **attributes):
        tree = element(self.data, "outputTrees", name=name, **filtered(where), **attributes)
        add_nodes(tree, "nodes", nodes)
        schema = [f"{each.get('name')}:{each.get('type').removeprefix('id_')}" for each in tree]
        self.step.schema(schema, name=name)
        self.shown = show(self.job, self.step, schema, name=name)


def orders(job, *documents, **marks):
    line = node("line", "n:Integer", loop=True, **marks)
    tree = node(
        "orders", node("@day:Date", pattern=quoted("yyyy-MM-dd")), node("order", "@id:Integer", "to", line)
    )
    return XmlMapper(job, rows(job, "doc:Document", *documents), node("doc:Document", tree))


def documents(job):
    return [line for line in printed(job) if line != DECLARATION]


def test_a_document_gives_a_row_for_each_node_of_its_loop(project):
    mapper = orders(project.job(), ORDERS)
    add_nodes(
        element(mapper.data, "varTables", name="Var"),
        "nodes",
        ["to=[main.doc:/orders/order/to].toUpperCase()"],
    )
    day = 'day=TalendDate.formatDate("dd.MM.", [main.doc:/orders/@day])'
    where = "[main.doc:/orders/order/@id] + 1 == 2"
    mapper.output("first", "to=Var.to", "n:Integer=[main.doc:/orders/order/line/n]", day, where=where)
    mapper.output("others", "to=Var.to", reject=True)
    same(printed(mapper.job), ["ANN|2|05.03.", "ANN||05.03.", "[2] BOB"])


def test_an_optional_loop_falls_back_to_the_levels_above(project):
    mapper = orders(
        project.job(), ORDERS, "<orders><order><to>Cy</to></order></orders>", "<orders/>", optional=True
    )
    mapper.output("out", "to=[main.doc:/orders/order/to]", "n:Integer=[main.doc:/orders/order/line/n]")
    same(printed(mapper.job), ["Ann|2", "Ann|", "Bob|5", "Cy|", "|"])


def test_a_lookup_may_be_a_document(project):
    job = project.job()
    mapper = XmlMapper(job, rows(job, "id:Integer", 2, 3), "id:Integer")
    tree = node("p::all", namespace("p", "u"), node("p::pet", "@id:Integer=main.id", loop=True))
    pets = rows(
        job, "doc:Document", "<q:all xmlns:q='u'><q:pet id='1'>Rex</q:pet><q:pet id='2'>Tom</q:pet></q:all>"
    )
    mapper.lookup(pets, "pets", node("doc:Document", tree), innerJoin=True)
    mapper.output("out", "name=[pets.doc:/p:all/p:pet]")
    mapper.output("unknown", "id:Integer=main.id", rejectInnerJoin=True)
    same(printed(job), ["Tom", "[2] 3"])


def pets(job):
    source = rows(job, "owner name age:Integer", ("Ann", "Rex", 3), ("Ann", None, None), ("Bob", "A&B", 1))
    return XmlMapper(job, source, "owner", "name", "age:Integer")


def test_each_row_gives_a_document(project):
    tree = node("p::pet", "@age=main.age", namespace("p", "u"), "name=main.name", "spare", loop=True)
    mapper = pets(project.job())
    mapper.output("out", node("doc:Document", tree), "owner=main.owner")
    same(
        printed(mapper.job)[:4],
        [
            DECLARATION,
            '<p:pet xmlns:p="u" age="3"><name>Rex</name><spare/></p:pet>|Ann',
            DECLARATION,
            '<p:pet xmlns:p="u" age=""><name/><spare/></p:pet>|Ann',
        ],
    )
    mapper = pets(project.job())
    mapper.output("out", node("doc:Document", tree), enableEmptyElement=False)
    same(
        documents(mapper.job)[1:],
        ['<p:pet xmlns:p="u"/>', '<p:pet xmlns:p="u" age="1"><name>A&amp;B</name></p:pet>'],
    )


def test_a_file_takes_one_document(project):
    project.write("in.csv", "Rex\nTom\n")
    for name, limit, gathers in ("Each", "", False), ("First", "1", False), ("All", "", True):
        job = project.job(name)
        read = job.step("tFileInputDelimited", "name", FILENAME='"in.csv"', LIMIT=limit)
        mapper = XmlMapper(job, read, "name")
        mapper.output(
            "out", node("doc:Document", node("r", node("a=main.name", loop=True))), allInOne=gathers
        )
        settings = {"FILENAME": '"out.xml"', "INPUT_IS_DOCUMENT": True, "DOCUMENT_COL": "doc"}
        write = job.step("tFileOutputXML", "doc:Document", SPLIT=True, SPLIT_EVERY="1", **settings)
        job.link(mapper.shown, write)
        if name == "Each":
            assert "a Document for each row of tFileInputDelimited_1" in job.problems()
        else:
            job.run()
            same(project.read("out.xml").count("<a>"), 1 + gathers)


def test_all_rows_in_one_document_with_groups(project):
    tree = node("all", node("owner", "@name=main.owner", node("pet=main.name", loop=True), group=True))
    mapper = pets(project.job())
    mapper.output("out", node("doc:Document", tree), "spare", allInOne=True)
    same(
        documents(mapper.job),
        [
            '<all><owner name="Ann"><pet>Rex</pet><pet/></owner><owner name="Bob"><pet>A&amp;B</pet></owner></all>|'
        ],
    )


def test_an_aggregate_node_starts_a_document(project):
    tree = node("owner", node("@name=main.owner", aggregate=True), node("age=main.age", loop=True))
    mapper = pets(project.job())
    mapper.output("out", node("doc:Document", tree), "owner=main.owner")
    same(
        documents(mapper.job),
        ['<owner name="Ann"><age>3</age><age/></owner>|Ann', '<owner name="Bob"><age>1</age></owner>|Bob'],
    )


def test_what_cannot_be_honoured_is_named(project):
    mapper = pets(project.job())
    mapper.output("two", node("doc:Document", node("r", node("a", loop=True), node("b", loop=True))))
    mapper.output(
        "last", node("doc:Document", node("r", node("a", loop=True))), "name=main.name", allInOne=True
    )
    problems = mapper.job.problems()
    assert (
        "two: a Document with several loop elements" in problems
        and "last.name: beside a Document" in problems
    )


run_tests(in_projects(globals()))
