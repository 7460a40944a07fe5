"""Talend's database components, against SQLite."""

from talend import column, in_projects, same
from talend_databases import PETS, given, lite, shared, sqlite, then_say, urls
from tap import run_tests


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


def test_options_that_would_change_what_is_stored_are_problems(project):
    job = project.job()
    hints = [{"HINT": '"/*+ IGNORE_ROW_ON_DUPKEY_INDEX(t, i) */"'}]
    options = {"USE_HINT_OPTIONS": True, "HINT_OPTIONS": hints, "USE_TIMESTAMP_FOR_DATE_TYPE": False}
    job.chain(
        given(job, "day:Date", ""),
        job.step("tOracleOutput", [column("day:Date", sourceType="DATE")], TABLE='"t"', **options),
    )
    assert "a hint to ignore" in job.problems() and "time of day" in job.problems()


run_tests(in_projects(globals()))
