"""For the tests of Talend's database components."""

import sqlite3
from contextlib import closing

from talend import column

PETS = [column("id:int", key=True), column("name", length=8)]


def sqlite(project, sql):
    with closing(sqlite3.connect(project.files / "pets.db", isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def lite(job, role, schema="", **settings):
    return job.step(
        f"tSQLite{role}", schema, **({} if "CONNECTION" in settings else {"DBNAME": '"pets.db"'}) | settings
    )


def shared(connection):
    return {"USE_EXISTING_CONNECTION": True, "CONNECTION": connection.id}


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
