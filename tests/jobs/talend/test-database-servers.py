"""Talend's database components, against PostgreSQL and MariaDB."""

import json
import os
from contextlib import ExitStack, contextmanager
from functools import cache

import servers
from talend import column, in_projects, quoted, same
from talend_databases import PETS, given, shared
from tap import run_tests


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


def login(server, **more):
    names = {"HOST": server.host, "PORT": str(server.port), "DBNAME": server.database, "USER": server.user}
    return (
        {name: quoted(value) for name, value in names.items()}
        | {"PASS": "enc:system.encryption.key.v1:AAAA"}
        | more
    )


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
