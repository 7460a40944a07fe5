"""`under`, and the paths that messages give."""

import os
from pathlib import Path

import tap
from brokers import Mock, refused, run, running, wait_until, write_job
from proton import Message

OUTSIDE = "is outside the folder"
READ = '<file-input-lines id="read" file="${news.body}" under="inbox"/><log-row from="read"/>'
ANNOUNCED = """<file-input-delimited id="read" file="${news.body}" under="inbox" header="false" short-rows="null"
      separator='${news.properties.get("FlatFileDelimiter")}' empty="null">
    <column name="a"/><column name="b"/></file-input-delimited>
    <file-output-delimited from="read" file="all.csv" append="true"/>"""


def make_folders():
    for folder in "inbox/sub", "inbox2", "out":
        os.makedirs(folder)
    for name in "inbox/a", "inbox/sub/b", "inbox2/secret", "secret":
        Path(name).write_text(f"{name}\n")
    os.symlink("../secret", "inbox/link")
    os.symlink("..", "inbox/up")
    os.symlink(os.path.abspath("inbox/sub/b"), "inbox/near")
    os.symlink("../made", "out/dangling")


def each(broker, steps):
    return f"""<message-input id="news" url="{broker.url}" address="files" count="1"/>
        <trigger from="news" on="each" to="read"/>{steps}"""


def take(body, steps, *words, status=1, **fields):
    """With words, the message must fail with them and stay. Gives what was printed."""
    with Mock(files=[Message(body=body, id="1", **fields)]) as broker:
        if not words:
            return run(each(broker, steps))[0]
        refused(each(broker, steps), *words, status=status)
        wait_until(lambda: len(broker.queues["files"]) == 1)
        return None


def test_paths_inside_are_read_and_others_are_not():
    make_folders()
    for path in "inbox/sub/b", "inbox/near", "inbox/up/inbox/sub/../sub/b", os.path.abspath("inbox/sub/b"):
        assert take(path, READ) == ["inbox/sub/b"]
    for path in "secret", "inbox/../secret", "inbox2/secret", "inbox/link", "inbox/up/secret", "missing", "-":
        take(path, READ, OUTSIDE)
    take("inbox/missing/../../secret", READ, OUTSIDE)
    take("inbox/missing", READ, "inbox/missing: cannot open: No such file")
    take("inbox/*", READ, "a message cannot name several")
    take("inbox/sub", READ, "is no plain file")
    take("", READ, "the path is empty")
    os.mkfifo("inbox/pipe")
    take("inbox/pipe", READ, "is no plain file")


def test_every_reader_checks_each_file_as_it_opens_it():
    make_folders()
    column = '<column name="a"/>'
    for reader, inside in (
        ("file-input-delimited", ""),
        ("file-input-delimited", column),
        ("file-input-lines", ""),
        ("file-input-positional", '<column name="a" width="1"/>'),
        ("file-input-json", column),
        ("file-input-excel", column),
        ("file-input-ebcdic", '<column name="a" picture="X"/>'),
        ("file-input-msxml", '<output name="o" loop="a"><column name="a" query="."/></output>'),
    ):
        # The pattern itself lies inside.
        root = 'root="/r"' if "xml" in reader else ""
        refused(
            f'<{reader} file="inbox/li*" under="inbox" {root}>{inside}</{reader}>', "inbox/link: " + OUTSIDE
        )
    for reader in "file-input-raw", "file-input-properties", "file-row-count":
        refused(f'<{reader} file="inbox/link" under="inbox"/>', OUTSIDE)


def test_check_refuses_a_path_that_a_message_could_make_anything():
    rows = '<fixed-rows id="read"><column name="a" value="1"/></fixed-rows>'
    for steps in (
        READ.replace('under="inbox"', ""),
        '<file-input-lines id="read" file="/${news.body}"/>',
        """<file-input-lines id="read" file='${globalMap.get("name")}'/>""",
        rows + '<file-output-json from="read" file="report-${news.id}.json"/>',
        '<file-delete id="read" file="${news.body}"/>',
        '<file-copy id="read" file="a" to="${news.body}"/>',
        '<run-job id="read" file="${news.body}"/>',
    ):
        take("x", steps, 'with under="FOLDER"', status=2)
    refused('<loop last="1" under="inbox"/>', "has no path", status=2)


def test_the_folder_that_a_path_starts_with_confines_it():
    make_folders()
    write = """<context name="out" default="out"/><fixed-rows id="read"><column name="a" value="1"/></fixed-rows>
        <file-output-delimited from="read" file="${out}/${news.body}"/>"""
    for name in "../made", "dangling", "new/../../made":
        take(name, write, OUTSIDE)
    take(".millrace-ledger", write, "Millrace's own files")
    take("new/a.csv", write)
    assert not Path("made").exists() and Path("out/new/a.csv").exists()

    take("../secret", '<file-delete id="read" file="inbox/${news.body}"/>', OUTSIDE)
    take(".", '<file-delete id="read" file="inbox/${news.body}" kind="any"/>', "is the folder itself")
    take("../made", '<file-copy id="read" file="secret" to="out" name="${news.body}"/>', OUTSIDE)
    take("inbox/a", '<file-copy id="read" file="${news.body}" under="inbox" to="out" move="true"/>')
    assert Path("out/a").exists()


def test_a_path_stays_a_message_s_through_contexts_and_child_jobs():
    make_folders()
    declare = '<context name="name" default="inbox/a"/>'
    lines = '<file-input-lines id="lines" file="${name}"/><log-row from="lines"/>'
    assign = (
        '<java id="read">context.name = news.body;</java><trigger from="read" on="subjob-ok" to="lines"/>'
    )
    take("secret", declare + assign + lines, 'with under="FOLDER"')

    call = '<run-job id="read" file="child.xml"><context name="name" value="news.body"/></run-job>'
    write_job(declare + lines, "child.xml")
    take("secret", call, "child.xml: lines: file:", 'with under="FOLDER"', status=2)
    assert take("x", call.replace("news.body", "&quot;secret&quot;")) == ["secret"]
    write_job(declare + lines.replace("/>", ' under="inbox"/>', 1), "child.xml")
    assert take("inbox/sub/b", call) == ["inbox/sub/b"]


def test_a_delimiter_that_is_empty_or_missing_fails_the_message():
    make_folders()
    take("inbox/a", ANNOUNCED, "separator", "empty", properties={"FlatFileDelimiter": ""})
    take("inbox/a", ANNOUNCED, "separator", "FlatFileDelimiter", "null")
    assert not Path("all.csv").exists()


def test_an_announced_file_is_read_only_once_it_is_closed():
    make_folders()
    message = Message(body="inbox/half", id="1", properties={"FlatFileDelimiter": ";"})
    with Mock(files=[message]) as broker, open("inbox/half", "w") as half:
        print("1;2\n3", end="", file=half, flush=True)
        with running(write_job(each(broker, ANNOUNCED))) as process:
            wait_until(lambda: any(path.endswith("/half") for path in tap.open_files(process)))
            print(";4", file=half)
            half.close()
            assert process.wait() == 0
    assert Path("all.csv").read_text() == "a,b\n1,2\n3,4\n"


def test_an_announced_file_that_changes_while_it_is_read_fails():
    make_folders()
    grow = """<java id="grow">java.io.FileWriter more = new java.io.FileWriter("inbox/a", true);
        more.write("\\n"); more.close();</java><trigger from="read" on="each" to="grow" if='!read.line.isEmpty()'/>"""
    Path("inbox/a").write_text("first\n" + 400_000 * "\n")
    take(
        "inbox/a",
        '<file-input-lines id="read" file="${news.body}" under="inbox"/>' + grow,
        "changed while it was read",
    )


if __name__ == "__main__":
    tap.run_tests(tap.in_folders(globals()))
