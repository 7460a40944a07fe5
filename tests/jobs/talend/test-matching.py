#!/usr/bin/env python3
"""The components that search a whole lookup, and those that add or turn columns."""

from mapper import printed, rows, table, through
from talend import LOOKUP, in_projects, same
from tap import run_tests


def searched(job, main, lookup, kind, schema, **settings):
    job.link(lookup, through(job, main, kind, schema, **settings), style=LOOKUP)
    return printed(job)


def test_a_value_finds_its_interval(project):
    for takes_most, expected in (False, "low mid mid - - high -"), (True, "low mid mid mid - high -"):
        job = project.job()
        intervals = rows(
            job, "a:Integer b:Integer name", (30, None, "high"), (10, 20, "mid"), (None, 9, "low")
        )
        found = searched(
            job,
            rows(job, "n:Integer", -5, 10, 19, 20, 25, 99, None),
            intervals,
            "tIntervalMatch",
            "n:Integer LOOKUP",
            MAIN_COLUMN="n",
            LOOKUP_MIN="a",
            LOOKUP_MAX="row2.b",
            LOOKUP_COLUMN="name",
            LOOKUP_MAX_BOUNDS=takes_most,
        )
        same([line.split("|")[1] or "-" for line in found], expected.split())


def test_a_list_replaces_in_the_chosen_columns(project):
    job = project.job()
    options = table(
        "SCHEMA_COLUMN REPLACE CASE_INSENSITIVE", ["a", True, True], ["b", True, False], ["c", False, False]
    )
    found = searched(
        job,
        rows(job, "a b c", ("fr, DE", "fr, DE", "DE")),
        rows(job, "code name", ("FR", "Paris"), ("DE", "Bonn")),
        "tReplaceList",
        "a b c",
        LOOKUP_SEARCH_COLUMN="code",
        LOOKUP_REPLACEMENT_COLUMN="name",
        COLUMN_OPTIONS=options,
    )
    same(found, ["Paris, Bonn|fr, Bonn|DE"])


def test_spellings_are_matched_by_their_distance(project):
    for unique, expected in (False, "kitten|2,1|Sittin,mitten"), (True, "kitten|1|mitten"):
        job = project.job()
        found = searched(
            job,
            rows(job, "word", "kitten", "dog"),
            rows(job, "known", "Sittin", "sitting", "mitten"),
            "tFuzzyMatch",
            "word VALUE MATCHING",
            MATCHING_TYPE="matchLevenshteinDistance",
            MATCH="word",
            LOOKUP_COLUMN="known",
            MIN=0,
            MAX=2,
            GET_UNIQUE=unique,
            CASE_SENSITIVE=False,
        )
        same(found, [expected, "dog||"])


def test_checksums_have_the_published_check_values(project):
    for kind, expected in ("crc8", 0xA1), ("crc16", 0xBB3D), ("crc32", 0xCBF43926):
        job = project.job()
        used = table("SCHEMA_COLUMN USE_IN_CRC", ["a", True], ["b", False], ["c", True], ["CRC", False])
        source = rows(job, "a:int b c", (1234, "x", "56789"))
        through(job, source, "tAddCRCRow", "a:int b c CRC:Long", CRC_TYPE=kind, IMPLICATION=used)
        same(printed(job), [f"1234|x|56789|{expected}"])


def test_columns_become_rows(project):
    for keeps, expected in (True, ["1|a|x", "1|b|", "2|a| ", "2|b|7"]), (False, ["1|a|x", "2|b|7"]):
        job = project.job()
        source = rows(job, "id:int a b:Integer", (1, "x", None), (2, " ", 7))
        through(
            job,
            source,
            "tUnpivotRow",
            "id:int pivot_key pivot_value",
            ROW_KEYS=[{"COLUMN": "id"}],
            INCLUDE_EMPTY_VALUES=keeps,
        )
        same(printed(job), expected)


def test_an_external_sort_is_a_sort(project):
    job = project.job()
    criteria = table("COLNAME SORT ORDER", ["n", "num", "desc"])
    through(
        job,
        job.link(rows(job, "n:int", 9, 10), job.step("tDummyRow", "n:int")),
        "tExternalSortRow",
        "n:int",
        CRITERIA=criteria,
    )
    same(printed(job), ["10", "9"])


run_tests(in_projects(globals()))
