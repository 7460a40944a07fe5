"""Talend's URLs and passwords of databases."""

import json

from talend import column, in_projects, quoted, same
from talend_databases import PETS, given, sqlite, urls
from tap import run_tests

SECRET = "Zq7secretZq7"


def test_a_jdbc_url_may_come_from_the_context(project):
    job = project.job()
    job.context(url="jdbc:sqlite:C:/data/pets.db")
    sqlite(project, "create table pets as select 7")
    job.chain(
        job.step("tJDBCInput", "n:int", URL="context.url", USER='"ann"', QUERY='"select * from pets"'),
        job.step("tLogRow", "n:int"),
    )
    same(job.run(f"--map-path=C:/data={project.files}").out, "7\n")


def test_each_database_has_its_url(project):
    job = project.job()
    job.context(more="useSSL=false", host="h")
    place = {"HOST": '"h"', "PORT": '"1"', "DBNAME": '"d b"', "USER": '"a@b"'}
    cases = [
        (
            "Mysql",
            {"PROPERTIES": '"noDatetimeStringSync=true&useSSL=false"'},
            "mysql://a%40b@h:1/d%20b?tls=off",
        ),
        (
            "Mysql",
            {"HOST": "context.host", "PROPERTIES": "context.more"},
            "jdbc:mysql://a%40b@${host}:1/d%20b;${more}",
        ),
        ("MSSql", {"HOST": '"h\\\\i"', "PORT": '""'}, "sqlserver://a%40b@h/d%20b?instance=i"),
        ("Oracle", {"CONNECTION_TYPE": "ORACLE_SID"}, "oracle://a%40b@h:1?sid=d%20b"),
        ("AS400", {"PROPERTIES": '"prompt=false"'}, "as400://a%40b@h/d%20b"),
        ("JDBC", {"URL": '"jdbc:oracle:thin:@//h:1/s"'}, "oracle://a%40b@h:1/s"),
        ("JDBC", {"URL": '"jdbc:oracle:thin:@h:1:s"'}, "oracle://a%40b@h:1?sid=s"),
        ("JDBC", {"URL": '"jdbc:sqlserver://h\\\\i:1;databaseName=d"'}, "sqlserver://a%40b@h:1/d?instance=i"),
        ("JDBC", {"URL": '"jdbc:db2://h:1/d:currentSchema=s;"'}, "db2://a%40b@h:1/d?CurrentSchema=s"),
        (
            "JDBC",
            {"URL": '"jdbc:snowflake://h.snowflakecomputing.com/?db=d&role=r"'},
            "snowflake://a%40b@h/d?role=r",
        ),
        ("JDBC", {"URL": '"jdbc:sqlite:a/b.db"'}, "sqlite:a/b.db"),
    ]
    for product, settings, _ in cases:
        job.step(f"t{product}Connection", **place | settings)
    same(urls(job), [url for *_, url in cases])
    job.step("tJDBCConnection", URL='"jdbc:hsqldb:mem:x"')
    assert "jdbc:hsqldb are not supported" in job.problems()


def test_newer_components_have_their_settings_in_json(project):
    def stored(tree):
        return {
            key: stored(value) if isinstance(value, dict) and "@type" not in value else {"storedValue": value}
            for key, value in tree.items()
        }

    def step(role, schema="", **tree):
        return job.step(f"tJDBC{role}", schema, PROPERTIES=json.dumps(stored(tree)))

    job, yes = project.job(), {"@type": "boolean", "value": True}
    sqlite(project, "create table pets as select 1 id, ' Old' name")
    connection = step(
        "Connection", connection={"jdbcUrl": '"jdbc:sqlite:pets.db"'}, useAutoCommit=yes, autocommit=yes
    )
    uses = {"referencedComponent": {"componentInstanceId": connection.id}}
    source = job.link(connection, given(job, PETS, "1, Rex"), "SUBJOB_OK")
    job.chain(
        source,
        step(
            "Output",
            PETS,
            tableSelection={"tablename": '"pets"'},
            dataAction={"@type": "x", "name": "UPDATE"},
            **uses,
        ),
    )
    read = job.link(
        source,
        step("Input", PETS, sql='"select * from pets"', trimStringOrCharColumns=yes, **uses),
        "SUBJOB_OK",
    )
    job.chain(read, job.step("tLogRow", PETS))
    same(job.run().out, "1|Rex\n")
    step("Input", PETS, sql='"select 1"', somethingNew=yes, **uses)
    assert "somethingNew is not supported" in job.problems()


def test_no_stored_password_is_imported(project):
    job = project.job()
    job.context(
        word=SECRET,
        shop_Password=SECRET,
        url=f"jdbc:mysql://h/d?password={SECRET}&useSSL=false",
        more=f"pwd={SECRET}",
        other=SECRET,
    )
    job.root.find(".//*[@name='shop_Password']").set("prompt", "context.shop_Password")
    for settings in (
        {"PASS": quoted(SECRET)},
        {"PASS": SECRET + "=="},
        {"PASS": "context.word"},
        {"PROPERTIES": "context.more"},
        {"PASS": f'context.word == null ? "{SECRET}" : context.word'},
        {"PROPERTIES": f'"a=b&password={SECRET}"'},
        {"PROPERTIES": '"password=" + context.other'},
    ):
        job.step("tMysqlConnection", HOST='"h"', USER='"ann"', **settings)
    for url in (
        "context.url",
        f'"jdbc:oracle:thin:ann/{SECRET}@h:1:s"',
        f'"jdbc:sqlserver://h;password={{{SECRET};}}"',
    ):
        job.step("tJDBCConnection", URL=url)
    job.step("tDBConnection", DBNAME=f'"Driver=d;Server=h; Pwd={SECRET}"')
    job.step("tMysqlConnection", PROPERTIES='"password=" + (String) globalMap.get("kept")')
    child = project.job("Child")
    child.context(db_pw="")
    child.step("tMysqlConnection", PASS="context.db_pw")
    job.step(
        "tRunJob",
        PROCESS="Child",
        CONTEXTPARAMS=[{"PARAM_NAME_COLUMN": "db_pw", "PARAM_VALUE_COLUMN": quoted(SECRET)}],
    )
    text, checked = job.imported(), json.dumps(job.check())
    assert "Zq7" not in text + checked, text
    same(text.count("password-variable="), 12)
    assert 'globalMap.get("kept")' in text, text
    same(checked.count("PASSWORD_MYSQL_ANN_H,"), 1)


def test_a_job_can_be_pointed_at_another_kind_of_database(project):
    job = project.job()
    job.context(port=("Integer", ""))
    schema = [column("id:int", sourceType="INT IDENTITY UNKNOWN(")]
    load = job.step(
        "tMSSqlOutput",
        schema,
        PORT="context.port",
        IDENTITY_INSERT=True,
        PASS=quoted(SECRET),
        TABLE='"pets"',
        TABLE_ACTION="DROP_IF_EXISTS_AND_CREATE",
    )
    job.chain(given(job, schema, "1"), load)
    job.run(f"--set={load.id}.url=sqlite:{project.files}/pets.db")
    same(sqlite(project, "select * from pets"), [(1,)])


run_tests(in_projects(globals()))
