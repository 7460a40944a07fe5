"""Talend's database components, against SQLite, PostgreSQL and MariaDB."""

import json
import os
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from functools import cache

import servers
from talend import column, in_projects, quoted, same
from tap import run_tests

PETS = [column("id:int", key=True), column("name", length=8)]
SECRET = "Zq7secretZq7"


@cache
def started(start):
    return running.enter_context(start())


@contextmanager
def emptied(start):
    """The tests share one server of each kind."""
    server = started(start)
    part = "schema public" if server.name == "postgresql" else f"database {server.database}"
    try:
        yield server
    finally:
        server.sql(f"drop {part}{' cascade' * (server.name == 'postgresql')}; create {part}")


def sqlite(project, sql):
    with closing(sqlite3.connect(project.files / "pets.db", isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def lite(job, role, schema="", **settings):
    return job.step(
        f"tSQLite{role}", schema, **({} if "CONNECTION" in settings else {"DBNAME": '"pets.db"'}) | settings
    )


def shared(connection):
    return {"USE_EXISTING_CONNECTION": True, "CONNECTION": connection.id}


def login(server, **more):
    names = {"HOST": server.host, "PORT": str(server.port), "DBNAME": server.database, "USER": server.user}
    return (
        {name: quoted(value) for name, value in names.items()}
        | {"PASS": "enc:system.encryption.key.v1:AAAA"}
        | more
    )


def given(job, schema, text):
    return job.step(
        "tFixedFlowInput",
        schema,
        USE_SINGLEMODE=False,
        USE_INLINECONTENT=True,
        INLINECONTENT=text,
        ROWSEPARATOR='"/"',
        FIELDSEPARATOR='","',
    )


def then_say(job, step, *keys):
    values = ' + " " + '.join(f'globalMap.get("{key}")' for key in keys)
    job.link(step, job.step("tJava", CODE=f"System.out.println({values});"), "SUBJOB_OK")


def urls(job):
    return [
        line.split(' url="')[1].split('"')[0].replace("&amp;", "&")
        for line in job.imported().splitlines()
        if ' url="' in line
    ]


def test_an_input_goes_by_position_and_pastes_its_query(project):
    job = project.job()
    job.context(least=("Integer", "1"))
    sqlite(
        project,
        "create table pets as select 1 a, ' Rex ' b, 2.75 c union select 2, null, null union select 0, '', 0",
    )
    read = lite(
        job,
        "Input",
        "id:int name weight:Integer absent",
        TRIM_ALL_COLUMN=True,
        QUERY='"select * -- all\r\nfrom pets where a >= " + context.least + " order by a"',
    )
    job.chain(read, job.step("tLogRow", "id:int name weight:Integer absent"))
    then_say(job, read, f"{read.id}_NB_LINE", f"{read.id}_QUERY")
    same(job.run().out, "1|Rex|2|\n2|||\n2 select * -- all\nfrom pets where a >= 1 order by a\n")


def test_a_null_in_a_primitive_is_fatal(project):
    job = project.job()
    sqlite(project, "create table pets (id)")
    job.chain(lite(job, "Input", "id:int", QUERY='"select null"'), job.step("tLogRow", "id:int"))
    assert "id: " in job.run(status=1).err


def test_each_action_on_data_has_its_counts(project):
    for action, table, counts in (
        ("INSERT", [(1, "Old"), (2, "Tom")], "1 0 0"),
        ("UPDATE", [(1, "Rex")], "0 1 0"),
        ("INSERT_OR_UPDATE", [(1, "Rex"), (2, "Tom")], "1 1 0"),
        ("UPDATE_OR_INSERT", [(1, "Rex"), (2, "Tom")], "1 1 0"),
        ("DELETE", [], "0 0 1"),
    ):
        job = project.job(action)
        for sql in (
            "drop table if exists pets",
            "create table pets (id int primary key, name)",
            "insert into pets values (1, 'Old')",
        ):
            sqlite(project, sql)
        source, load = (
            given(job, PETS, "1,Rex/2,Tom"),
            lite(job, "Output", PETS, TABLE='"pets"', DATA_ACTION=action),
        )
        job.chain(source, load, job.step("tLogRow", PETS))
        then_say(job, source, *(f"{load.id}_NB_LINE_{what}" for what in ("INSERTED", "UPDATED", "DELETED")))
        same(job.run().out, ("" if action == "INSERT" else "1|Rex\n") + f"2|Tom\n{counts}\n")
        same(sqlite(project, "select * from pets order by id"), table)


def test_an_insert_can_yield_to_a_duplicate(project):
    for action, kept in (
        ("INSERT_IGNORE", "Rex"),
        ("INSERT_ON_DUPLICATE_KEY_UPDATE", "Tom"),
        ("REPLACE", "Tom"),
    ):
        job = project.job(action)
        load = job.step(
            "tMysqlOutput", PETS, TABLE='"pets"', TABLE_ACTION="DROP_IF_EXISTS_AND_CREATE", DATA_ACTION=action
        )
        job.chain(given(job, PETS, "1,Rex/1,Tom"), load)
        same(job.run(f"--set={load.id}.url=jdbc:sqlite:{project.files}/pets.db").err, "")
        same(sqlite(project, "select * from pets"), [(1, kept)])


def test_a_table_is_made_as_the_schema_says(project):
    job = project.job()
    schema = [
        column("id:int", key=True, originalDbColumnName="pet_id"),
        column("name", length=8, defaultValue='"none"'),
        column("price:BigDecimal", sourceType="DECIMAL", length=6, precision=2),
    ]
    extra = [
        {
            "NAME": '"loud"',
            "DATATYPE": "VARCHAR(50)",
            "SQL": '"upper(?)"',
            "POS": "REPLACE",
            "REFCOL": "name",
        },
        {"NAME": '"two"', "DATATYPE": "INT", "SQL": '"1 + 1"', "POS": "BEFORE", "REFCOL": "price"},
    ]
    make = job.step(
        "tCreateTable",
        schema,
        DBTYPE="SQLITE",
        DBFILE_SQLITE='"pets.db"',
        TABLE='"plain"',
        TABLEACTION="CREATE_TABLE",
    )
    source = job.link(make, given(job, schema, "1,Rex,2.5"), "SUBJOB_OK")
    job.chain(
        source,
        lite(job, "Output", schema, TABLE='"a.b"', TABLE_ACTION="DROP_IF_EXISTS_AND_CREATE", ADD_COLS=extra),
    )
    job.run()
    same(
        [row[1:] for row in sqlite(project, "pragma table_info(plain)")],
        [
            ("pet_id", "INT", 1, None, 1),
            ("name", "VARCHAR(8)", 0, "'none'", 0),
            ("price", "DECIMAL(6,2)", 0, None, 0),
        ],
    )
    same(sqlite(project, 'select * from "a.b"'), [(1, "REX", 2, 2.5)])


def test_field_options_choose_keys_and_columns(project):
    job, schema = project.job(), [*PETS, "age:Integer"]
    options = [
        {
            "SCHEMA_COLUMN": name,
            "UPDATE_KEY": name == "name",
            "DELETE_KEY": False,
            "UPDATABLE": name == "age",
            "INSERTABLE": True,
        }
        for name in ("id", "name", "age")
    ]
    job.chain(
        given(job, schema, "1,Rex,3/2,Rex,4"),
        lite(
            job,
            "Output",
            schema,
            TABLE='"pets"',
            TABLE_ACTION="CREATE",
            DATA_ACTION="INSERT_OR_UPDATE",
            USE_FIELD_OPTIONS=True,
            FIELD_OPTIONS=options,
        ),
    )
    job.run()
    same(sqlite(project, "select * from pets"), [(1, "Rex", 4)])
    same([row[1] for row in sqlite(project, "pragma table_info(pets)") if row[5]], ["id"])


def test_an_output_that_nothing_leads_to_is_left_out(project):
    job = project.job()
    lite(job, "Output", PETS, TABLE='"pets"', TABLE_ACTION="DROP_CREATE")
    job.step("tJava", CODE=";")
    same(urls(job), [])


def test_a_connection_keeps_only_what_is_committed(project):
    for ending, kept in (("Commit", 1), ("Rollback", 0), ("Close", 0)):
        job = project.job(ending)
        sqlite(project, "drop table if exists pets")
        sqlite(project, "create table pets (id, name)")
        connection = lite(job, "Connection", AUTO_COMMIT=False)
        source = job.link(connection, given(job, PETS, "1,Rex"), "SUBJOB_OK")
        job.chain(source, lite(job, "Output", PETS, TABLE='"pets"', **shared(connection)))
        end = job.link(source, lite(job, ending, CONNECTION=connection.id), "SUBJOB_OK")
        job.link(end, lite(job, "Close", CONNECTION="switched_off"), "SUBJOB_OK")
        same("never committed" in job.run().err, ending == "Close")
        same(sqlite(project, "select count(*) from pets"), [(kept,)])


def test_a_connection_opens_before_it_is_needed(project):
    job = project.job()
    job.step("tJava", CODE='System.out.println("first");')
    read = lite(
        job,
        "Input",
        "n:int",
        QUERY='"select 1"',
        USE_EXISTING_CONNECTION=True,
        CONNECTION="tSQLiteConnection_1",
    )
    job.chain(read, job.step("tLogRow", "n:int"))
    lite(job, "Connection")
    same(job.run().out, "first\n1\n")


def test_a_row_component_pastes_or_binds(project):
    job = project.job()
    sqlite(project, "create table pets (id, name)")
    pastes = lite(
        job,
        "Row",
        PETS,
        REJECT=True,
        QUERY='"insert into pets values (" + row1.id + ", \'" + row1.name + "\')"',
    )
    parameters = [
        {"PARAMETER_INDEX": 2, "PARAMETER_VALUE": "row2.name"},
        {"PARAMETER_INDEX": 1, "PARAMETER_VALUE": "-row2.id"},
    ]
    binds = lite(
        job,
        "Row",
        PETS,
        QUERY='"insert into pets values (?, ?)"',
        USE_PREPAREDSTATEMENT=True,
        SET_PREPAREDSTATEMENT_PARAMETERS=parameters,
    )
    job.chain(given(job, PETS, "1,Rex/2,O'Tom"), pastes, binds)
    job.link(pastes, job.step("tLogRow", [*PETS, "errorCode", "errorMessage"]), "REJECT")
    out = job.run().out
    assert out.startswith("2|O'Tom||") and out.endswith(" - Line: 1\n"), out
    same(sqlite(project, "select * from pets"), [(1, "Rex"), (-1, "Rex")])


def test_a_record_set_is_read_for_each_row(project):
    job = project.job()
    sqlite(project, "create table pets as select 1 id, ' Rex' n union select 1, 'Tom' union select 3, 'Bo'")
    ask = lite(
        job,
        "Row",
        "set:Object",
        PROPAGATE_RECORD_SET=True,
        QUERY='"select n from pets where id = " + row1.id + " order by n"',
    )
    parse = job.step("tParseRecordSet", PETS, ATTRIBUTE_TABLE=[{"SCHEMA_COLUMN": "name", "VALUE": '"n"'}])
    job.chain(given(job, "id:int", "1/2/3"), ask, parse, job.step("tLogRow", PETS))
    same(job.run().out, "0|Rex\n0|Tom\n0|Bo\n")


def test_a_jdbc_url_may_come_from_the_context(project):
    job = project.job()
    job.context(url="jdbc:sqlite:C:/data/pets.db")
    sqlite(project, "create table pets as select 7")
    job.chain(
        job.step("tJDBCInput", "n:int", URL="context.url", USER='"ann"', QUERY='"select * from pets"'),
        job.step("tLogRow", "n:int"),
    )
    same(job.run(f"--map-path=C:/data={project.files}").out, "7\n")


def test_the_zone_of_a_jdbc_url_counts(project):
    with emptied(servers.mariadb) as server:
        job = project.job()
        read = job.step(
            "tMysqlInput",
            [column("at:Date", "HH:mm")],
            QUERY="\"select timestamp '2024-01-01 12:00:00'\"",
            **login(server, PROPERTIES='"serverTimezone=Asia/Tokyo"'),
        )
        job.chain(read, job.step("tLogRow", [column("at:Date", "HH:mm")]))
        same(job.run(f"--set={read.id}.password={server.password}").out, "03:00\n")


def test_a_dimension_keeps_versions(project):
    job = project.job()
    schema = [*PETS, "city", column("sk:int", key=True), "since:Date", "until:Date", "n:int", "live:boolean"]
    source = given(job, [*PETS, "city", "unused"], "1,Rex,Oslo,a/1,Max,Rome,b/2,Tom,Oslo,c/2,Tom,Oslo,d")
    scd = lite(
        job,
        "SCD",
        schema,
        TABLE='"pets"',
        TABLE_ACTION="CREATE",
        SURROGATE_KEY="sk",
        SK_CREATION="TABLE_MAX",
        SOURCE_KEYS=[{"NAME": "id"}],
        USE_L1=True,
        L1_FIELDS=[{"NAME": "name"}],
        USE_L2=True,
        L2_FIELDS=[{"NAME": "city"}],
        L2_STARTDATE_FIELD="since",
        L2_ENDDATE_FIELD="until",
        L2_ENDDATE_VALUE="FIXED_VALUE",
        USE_L2_VERSION=True,
        L2_VERSION_FIELD="n",
        USE_L2_ACTIVE=True,
        L2_ACTIVE_FIELD="live",
    )
    job.chain(source, scd)
    then_say(job, source, f"{scd.id}_NB_LINE_INSERTED", f"{scd.id}_NB_LINE_UPDATED")
    same(job.run().out, "3 2\n")
    same(
        sqlite(
            project, "select sk, id, name, city, n, live, until like '2500-01-01 12%' from pets order by sk"
        ),
        [(1, 1, "Max", "Oslo", 1, 0, 0), (2, 1, "Max", "Rome", 2, 1, 1), (3, 2, "Tom", "Oslo", 1, 1, 1)],
    )


def test_each_source_of_surrogate_keys(project):
    for creation, key in (("AUTO_INCREMENT", 1), ("INPUT_FIELD", 7), ("ROUTINE", 100)):
        sqlite(project, "drop table if exists pets")
        sqlite(project, "create table pets (sk integer primary key, id int, name text, last text)")
        job = project.job(creation)
        scd = lite(
            job,
            "SCD",
            [*PETS, "sk:int", "last"],
            TABLE='"pets"',
            SOURCE_KEYS=[{"NAME": "id"}],
            SURROGATE_KEY="sk",
            SK_CREATION=creation,
            SK_INPUT_FIELD="id",
            SK_ROUTINE='Numeric.sequence("s", 100, 1)',
            USE_L3=True,
            L3_FIELDS=[{"CURRENT_VALUE": "name", "PREV_VALUE": "last"}],
        )
        job.chain(given(job, PETS, "7,Rex/7,Max"), scd)
        job.run()
        same(sqlite(project, "select * from pets"), [(key, 7, "Max", "Rex")])


def test_the_settings_load_the_context_and_write_logs(project):
    job = project.job()
    job.context(word="old")
    sqlite(
        project,
        "create table settings as select 'word' key, 'new' value, 1 n union select 'word', 'other', 2",
    )
    job.settings(
        IMPLICIT_TCONTEXTLOAD=True,
        FROM_DATABASE_FLAG_IMPLICIT_CONTEXT=True,
        DB_TYPE_IMPLICIT_CONTEXT="tSQLiteInput",
        DBFILE_IMPLICIT_CONTEXT='"pets.db"',
        DBTABLE_IMPLICIT_CONTEXT='"settings"',
        QUERY_CONDITION_IMPLICIT_CONTEXT='"n = 1"',
        ON_DATABASE_FLAG=True,
        ON_LOGCATCHER_FLAG=True,
        DB_TYPE="tSQLiteOutput",
        DBFILE='"pets.db"',
        TABLE_LOGS='"logs"',
    )
    job.step("tWarn", MESSAGE="context.word")
    job.run()
    same(sqlite(project, "select origin, message from logs"), [("tWarn_1", "new")])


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


def test_a_password_reaches_a_child_by_the_environment(project):
    with emptied(servers.postgresql) as server:
        child, job = project.job("Child"), project.job()
        load = child.step(
            "tPostgresqlOutput",
            PETS,
            REJECT=True,
            TABLE='"Pets"',
            TABLE_ACTION="DROP_IF_EXISTS_AND_CREATE",
            **login(server, SCHEMA_DB='"public"'),
        )
        child.chain(given(child, PETS, "1,Rex/1,Tom/2,Far too long"), load)
        child.link(load, child.step("tLogRow", "id:int errorCode"), "REJECT")
        job.step("tRunJob", PROCESS="Child")
        variable = f"PASSWORD_POSTGRESQL_{server.user.upper()}_127_0_0_1"
        assert variable in json.dumps(job.check()["notes"])
        assert f"environment variable {variable}" in job.run(status=1, twice=False).err
        same(child.run(f"--set={load.id}.url={server.url}").out, "1|23505\n2|22001\n")
        os.environ[variable] = server.password
        same(job.run(twice=False).out, "1|23505\n2|22001\n")
        same(server.sql('select * from "Pets"'), [["1", "Rex"]])


def test_every_type_goes_there_and_back(project):
    schema = [
        "a:Short",
        "b:Float",
        "c:Boolean",
        "d:Character",
        "e:BigDecimal",
        column("f:Date", "dd.MM.yyyy HH:mm"),
        "g:Object",
        "h:Byte",
        "i:Double",
    ]
    values = (
        "(short) 1",
        "0.1f",
        "true",
        "'x'",
        'new BigDecimal("2")',
        'TalendDate.parseDate("dd.MM.yyyy", "05.03.2024")',
        "7",
        "(byte) 3",
        "1e20",
    )
    for start, product in ((servers.postgresql, "Postgresql"), (servers.mariadb, "Mysql")):
        with emptied(start) as server:
            job = project.job(product)
            source = job.step(
                "tFixedFlowInput",
                schema,
                VALUES=[{"SCHEMA_COLUMN": name, "VALUE": value} for name, value in zip("abcdefghi", values)],
            )
            job.chain(
                source,
                job.step(
                    f"t{product}Output",
                    schema,
                    TABLE='"t"',
                    TABLE_ACTION="CREATE",
                    DIE_ON_ERROR=True,
                    **login(server),
                ),
            )
            read = job.link(
                source,
                job.step(f"t{product}Input", schema, QUERY='"select * from t"', **login(server)),
                "SUBJOB_OK",
            )
            job.chain(read, job.step("tLogRow", schema))
            passwords = [
                f"--set=t{product}{role}_1.password={server.password}" for role in ("Input", "Output")
            ]
            same(
                job.run(*passwords, twice=False).out,
                "1|0.1|true|x|2|05.03.2024 00:00|7|3|100000000000000000000\n",
            )


def test_a_missing_table_costs_only_its_rows(project):
    with emptied(servers.postgresql) as server:
        job = project.job()
        job.context(pw="")
        source, load = (
            given(job, PETS, "1,Rex"),
            job.step("tPostgresqlOutput", PETS, TABLE='"pets"', PASS="context.pw"),
        )
        job.chain(source, load)
        job.chain(source, job.step("tFileOutputDelimited", PETS, FILENAME='"out.csv"'))
        assert "pets" in job.run(f"--set={load.id}.url={server.url}", "-c", "pw=for another server").err
        same(project.read("out.csv"), "1;Rex\n")
        job = project.job("Upsert")
        load = job.step("tPostgresqlOutput", PETS, TABLE='"pets"', DATA_ACTION="INSERT_OR_UPDATE")
        job.chain(given(job, PETS, "1,Rex"), load)
        assert "pets" in job.run(f"--set={load.id}.url={server.url}", status=1).err


def test_options_that_would_change_what_is_stored_are_problems(project):
    job = project.job()
    hints = [{"HINT": '"/*+ IGNORE_ROW_ON_DUPKEY_INDEX(t, i) */"'}]
    options = {"USE_HINT_OPTIONS": True, "HINT_OPTIONS": hints, "USE_TIMESTAMP_FOR_DATE_TYPE": False}
    job.chain(
        given(job, "day:Date", ""),
        job.step("tOracleOutput", [column("day:Date", sourceType="DATE")], TABLE='"t"', **options),
    )
    assert "a hint to ignore" in job.problems() and "time of day" in job.problems()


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


def test_the_components_of_mysql(project):
    with emptied(servers.mariadb) as server:
        server.sql(
            "create table pets (id int auto_increment primary key, name varchar(8) unique);"
            "create function twice (n int) returns int deterministic return 2 * n;"
            "create procedure forget (n int) delete from pets where id = n"
        )
        job = project.job()
        last = connection = job.step("tMysqlConnection", AUTO_COMMIT=True, **login(server))

        def subjob(first, *steps):
            nonlocal last
            last = job.link(last, first, "SUBJOB_OK")
            job.chain(first, *steps)

        def step(role, schema="", **settings):
            return job.step(f"tMysql{role}", schema, **shared(connection) | settings)

        ids, argument = "name last_insert_id:Integer", [{"COLUMN": "id", "TYPE": "IN"}]
        subjob(
            given(job, "name", "Rex/Tom"),
            step("Output", "name", TABLE='"pets"'),
            step("LastInsertId", ids),
            job.step("tLogRow", ids),
        )
        for action, text in (
            ("INSERT_IGNORE", "1,No/3,Bo"),
            ("INSERT_ON_DUPLICATE_KEY_UPDATE", "2,Tim"),
            ("REPLACE", "4,Bo"),
        ):
            subjob(given(job, PETS, text), step("Output", PETS, TABLE='"pets"', DATA_ACTION=action))
        subjob(given(job, PETS, '5,a"\\;/6,'), job.step("tMysqlOutputBulk", PETS, FILENAME='"bulk.txt"'))
        subjob(step("BulkExec", PETS, TABLE='"pets"', FILENAME='"bulk.txt"'))
        subjob(given(job, PETS, "7,Al/7,Ed"), step("OutputBulkExec", PETS, TABLE='"pets"'))
        subjob(
            given(job, "id:int", "1"),
            step("SP", "id:int", SP_NAME='"forget"', SP_ARGS=argument),
            step("SP", "id:int n:int", SP_NAME='"twice"', SP_ARGS=argument, IS_FUNCTION=True, RETURN="n"),
            job.step("tLogRow", "id:int n:int"),
        )
        subjob(step("TableList"))
        fields = job.link(
            last,
            step("ColumnList", TABLE_NAME=f'(String) globalMap.get("{last.id}_CURRENT_TABLE")'),
            "ITERATE",
        )
        job.link(
            fields,
            job.step("tJava", CODE=f'System.out.println(globalMap.get("{fields.id}_COLUMN_NAME"));'),
            "ITERATE",
        )
        same(
            job.run(f"--set={connection.id}.password={server.password}", twice=False).out,
            "Rex|1\nTom|2\n1|2\nid\nname\n",
        )
        same(
            server.sql("select * from pets order by id"),
            [["2", "Tim"], ["4", "Bo"], ["5", 'a"\\;'], ["6", None], ["7", "Al"]],
        )


with ExitStack() as running:
    run_tests(in_projects(globals()))
