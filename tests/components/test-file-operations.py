"""Copying, deleting, counting, packing and unpacking whole files."""

import gzip
import hashlib
import io
import os
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import tap


def run(steps, status=0):
    Path("job.xml").write_text(f'<job name="test" format="1">{steps}</job>')
    done = tap.millrace("run", "job.xml", status=status)
    return (done.stderr if status else done.stdout).decode()


def shown(step, *keys):
    values = ' + " " + '.join(f'globalMap.get("it_{key}")' for key in keys)
    return run(f'{step}<java>System.out.print("" + {values});</java>').replace(os.getcwd() + "/", "")


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def tree(folder):
    return {
        str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*") if path.is_file()
    }


def zipped(files):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), content)


def test_exists_and_touch():
    assert shown('<file-exists id="it" file="a/b"/>', "EXISTS", "FILENAME") == "false a/b"
    assert shown('<file-touch file="a/b"/><file-exists id="it" file="a/b"/>', "EXISTS") == "true"
    make({"a/b": "kept"})
    os.utime("a/b", (1, 1))
    run('<file-touch file="a/b"/>')
    assert tree("a") == {"b": "kept"} and os.stat("a/b").st_mtime > 1e9


def test_copy():
    make({"a.txt": "new", "to/b.txt": "old"})
    os.chmod("a.txt", 0o600)
    os.utime("a.txt", (5, 5))
    step = '<file-copy id="it" file="a.txt" to="to" keep-time="true"/>'
    assert (
        shown(step, "DESTINATION_FILEPATH", "DESTINATION_FILENAME", "DESTINATION_DIRECTORY")
        == "to/a.txt a.txt to"
    )
    assert (os.stat("to/a.txt").st_mode & 0o777, os.stat("to/a.txt").st_mtime) == (0o600, 5)
    assert "is there already" in run('<file-copy file="a.txt" to="to" name="b.txt"/>', 1)
    run('<file-copy file="a.txt" to="to" name="b.txt" if-exists="skip" move="true"/>')
    run('<file-copy file="a.txt" to="to/.." if-exists="replace" move="true"/>')
    assert tree("to")["b.txt"] == "old" and Path("a.txt").read_text() == "new"
    run('<file-copy file="a.txt" to="to" name="b.txt" if-exists="replace" move="true"/>')
    assert tree("to")["b.txt"] == "new" and not Path("a.txt").exists()
    assert "is a folder" in run('<file-copy file="to" to="x"/>', 1)


def test_move_to_another_file_system():
    make({"a.txt": "text"})
    os.utime("a.txt", (5, 5))
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        run(f'<file-copy file="a.txt" to="{other}" move="true"/>')
        assert tree(other) == {"a.txt": "text"} and os.stat(f"{other}/a.txt").st_mtime == 5
    assert not Path("a.txt").exists()


def test_copy_a_folder_into_itself():
    make({"d/a": "1", "d/e/b": "2"})
    os.mkdir("d/empty")
    run('<file-copy file="d/" to="d/e" kind="folder"/>')
    assert tree("d/e/d") == {"a": "1", "e/b": "2"} and Path("d/e/d/empty").is_dir()


def test_one_bad_entry_keeps_no_other_from_being_copied():
    make({"d/a": "1", "d/z": "2"})
    os.symlink("nowhere", "d/m")
    assert "d/m: is no plain file" in run('<file-copy file="d" to="e" kind="folder"/>', 1)
    assert tree("e/d") == {"a": "1", "z": "2"}


def test_delete():
    make({"d/e/a": "1", "kept/b": "2"})
    os.symlink("../kept", "d/link")
    os.symlink("kept", "link")
    assert "is a folder" in run('<file-delete file="d"/>', 1)
    assert shown('<file-delete id="it" file="d" kind="folder"/>', "CURRENT_STATUS") == "Path deleted."
    run('<file-delete file="link/" kind="any"/>')
    assert sorted(os.listdir()) == ["job.xml", "kept"] and tree("kept") == {"b": "2"}
    assert "no such file" in run('<file-delete file="d"/>', 1)
    run('<file-delete file="d" if-missing="pass"/>')
    os.mkdir("kept/here")
    os.chdir("kept/here")
    for path in (".", os.getcwd(), "../../kept"):
        assert "is not deleted" in run(f'<file-delete file="{path}" kind="any"/>', 1)


def test_delete_spares_the_folder_of_the_job_and_the_home():
    job = '<job format="1"><context name="d"/><file-delete file="../${d}/" kind="folder"/></job>'
    make({"jobs/job.xml": job, "homes/me/a": ""})
    with mock.patch.dict(os.environ, HOME=os.path.abspath("homes/me")):
        for folder, why in ("jobs", b"the job's folder"), ("homes", b"the home folder"):
            done = tap.millrace("run", "jobs/job.xml", "-c", f"d={folder}", status=1)
            assert why in done.stderr and os.listdir(folder), done.stderr


def test_delete_for_each_row():
    make({"d/a.tmp": "", "d/b.tmp": "", "d/c.csv": ""})
    run('<file-list id="old" folder="d" mask="*.tmp"/><file-delete from="old" file="${old.path}"/>')
    assert os.listdir("d") == ["c.csv"]


def test_temporary_file():
    name = shown('<temporary-file id="it" folder="t" name="aXXXX.b" keep="true"/>', "FILEPATH")
    assert len(name) == len("t/aXXXX.b") and "XXXX" not in name and os.stat(name).st_mode & 0o777 == 0o600
    run('<temporary-file folder="t"/>')
    assert len(os.listdir("t")) == 1
    os.symlink("../job.xml", "t/fixed")
    assert "cannot create" in run('<temporary-file folder="t" name="fixed"/>', 1)


def test_a_job_that_is_stopped_removes_its_temporary_file():
    stop = '<command shell="kill $PPID; exec sleep 9"/>'
    assert "stopped" in run(f'<temporary-file folder="t"/>{stop}', -15)
    assert not os.listdir("t")


def test_row_count():
    Path("a.txt").write_bytes(b"a\r\n\r\n\xff\n\n\n")
    counts = [
        shown(f'<file-row-count id="it" file="a.txt" empty-rows="{e}"/>', "COUNT")
        for e in ("count", "skip", "skip-last")
    ]
    assert counts == ["5", "2", "3"], counts
    book = '<generate-rows id="r" count="4"><column name="n" value="1"/></generate-rows><file-output-excel from="r" file="a.xls"/>'
    assert shown(book + '<file-row-count id="it" file="a.xls"/>', "COUNT") == "5"


def test_properties():
    make({"a.txt": "text"})
    os.utime("a.txt", (60, 60))
    row = (
        run('<file-properties id="p" file="a.txt" checksum="sha256"/><log-row from="p"/>').strip().split("|")
    )
    assert row[2:] == [
        "a.txt",
        "true",
        "true",
        "4",
        "1970-01-01T00:01:00Z",
        hashlib.sha256(b"text").hexdigest(),
    ]
    assert "No such file" in run('<file-properties id="p" file="b"/><log-row from="p"/>', 1)


def test_archives_are_read_by_python_and_by_us():
    files = {"é.csv": "1" * 300_000, "e/b.txt": "", "e/c.csv": "3"}
    make({f"d/{name}": content for name, content in files.items()})
    for name in ("a.zip", "a.tar", "a.tar.gz"):
        run(
            f'<file-archive file="d" to="{name}"/><file-unarchive file="{name}" to="back-{name}" own-folder="true"/>'
        )
        assert tree(f"back-{name}/a") == files
    with zipfile.ZipFile("a.zip") as as_zip, tarfile.open("a.tar.gz") as as_tar:
        assert as_zip.read("é.csv") == as_tar.extractfile("é.csv").read() == files["é.csv"].encode()
    for _ in range(2):
        run(
            '<file-archive file="d" to="d/some.zip"><include mask="*.csv"/><include mask="*.zip"/></file-archive>'
        )
    with zipfile.ZipFile("d/some.zip") as some:
        assert some.namelist() == ["e/c.csv", "é.csv"]
    for name in ("e/b.txt", "e/c.csv"):
        run(
            f'<file-archive file="d/{name}" to="one.txt.gz"/><file-unarchive file="one.txt.gz" to="one" if-exists="replace"/>'
        )
        assert (
            gzip.decompress(Path("one.txt.gz").read_bytes()).decode() == tree("one")["one.txt"] == files[name]
        )


def test_unarchive_gives_rows_and_times():
    zipped({"a/b.txt": "1", "c\\d.txt": "2", "empty/": "", "X.txt": "3"})
    Path("in.zip").write_bytes(Path("in.zip").read_bytes().replace(b"X.txt", b"\x82.txt"))
    rows = run('<file-unarchive id="u" file="in.zip" to="out"/><log-row from="u"/>').replace(os.getcwd(), "")
    assert rows == "/out/a/b.txt|b.txt\n/out/c/d.txt|d.txt\n/out/é.txt|é.txt\n", rows
    assert Path("out/empty").is_dir() and os.stat("out/a/b.txt").st_mtime < 1.6e9
    assert "is there already" in run('<file-unarchive file="in.zip" to="out"/>', 1)
    run('<file-unarchive file="in.zip" to="flat" flatten="true"/>')
    assert sorted(os.listdir("flat")) == ["b.txt", "d.txt", "é.txt"]


def test_one_entry_does_not_replace_another():
    zipped({"a/x": "1", "b/x": "2"})
    step = '<file-unarchive file="in.zip" to="out" flatten="true" if-exists="replace"/>'
    assert "two of its entries" in run(step, 1) and not tree("out")


def test_nothing_is_unpacked_outside_the_folder():
    make({"outside/file": "old", "out/kept": ""})
    os.symlink("../outside", "out/link")
    os.symlink("../outside/file", "out/file")
    step = '<file-unarchive file="in.zip" to="out" if-exists="replace"/>'
    for name in (
        "../outside/file",
        "a/../../outside/file",
        "..\\outside\\file",
        f"{os.getcwd()}/outside/file",
        "link/file",
        "file",
    ):
        zipped({"first": "", name: "new"})
        assert "so nothing is unpacked" in run(step, 1)
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE):
        with tarfile.open("in.zip", "w") as archive:
            link, file = tarfile.TarInfo("way"), tarfile.TarInfo("way/file")
            link.type, link.linkname, file.size = kind, "../outside", 3
            archive.addfile(link)
            archive.addfile(file, io.BytesIO(b"new"))
        assert "is a link" in run(step, 1)
    assert sorted(os.listdir("out")) == ["file", "kept", "link"]
    run(step.replace("/>", ' links="skip"/>'))
    assert tree("outside") == {"file": "old"} and tree("out/way") == {"file": "new"}


def test_a_bad_archive_gives_no_file():
    zipped({"a": "good", "b": "text" * 1000})
    whole = Path("in.zip").read_bytes()
    for content in (
        whole[:-40],
        whole.replace(b"texttext", b"textnext", 1),
        b"plain",
        b"",
        gzip.compress(whole)[:-9],
    ):
        Path("bad").write_bytes(content)
        assert "cannot unpack it" in run('<file-unarchive file="bad" to="out"/>', 1)
    assert "more than the limit" in run(
        '<file-unarchive file="in.zip" to="out" max-unpacked-size="4001"/>', 1
    )
    assert tree("out") == {}


def test_digests_are_the_same_without_their_driver():
    make({"a.txt": "text" * 100})
    for kind in ("md5", "sha1", "sha256"):
        Path("job.xml").write_text(
            f'<job name="t" format="1"><file-properties id="p" file="a.txt" checksum="{kind}"/><log-row from="p"/></job>'
        )
        shown = subprocess.check_output(
            [os.environ["MILLRACE"], "run", "job.xml", "--quiet"], env={**os.environ, "MILLRACE_DRIVERS": "."}
        )
        assert shown.decode().strip().endswith("|" + hashlib.new(kind, b"text" * 100).hexdigest())


def test_a_missing_driver_names_its_package():
    usual = os.environ.get("MILLRACE_DRIVERS", "")
    os.environ["MILLRACE_DRIVERS"] = "."
    try:
        missing = run('<file-archive file="job.xml" to="a.zip"/>', 2)
        make({"archive.so": "no library"})
        broken = run('<file-archive file="job.xml" to="a.zip"/>', 2)
    finally:
        os.environ["MILLRACE_DRIVERS"] = usual
    assert (
        "needs the archive driver" in missing and "libarchive-dev" in missing and "cannot be loaded" in broken
    )


def test_an_installation_finds_its_drivers_wherever_it_is():
    built = Path(os.environ["MILLRACE"]).parent
    for file, folder in (("millrace", "moved/bin"), ("drivers/archive.so", "moved/lib/millrace")):
        os.makedirs(folder)
        shutil.copy(built / file, folder)
    Path("job.xml").write_text('<job name="t" format="1"><file-archive file="job.xml" to="a.zip"/></job>')
    subprocess.run(
        ["moved/bin/millrace", "run", "job.xml", "--quiet"],
        check=True,
        env={**os.environ, "MILLRACE_DRIVERS": ""},
    )
    assert zipfile.ZipFile("a.zip").namelist() == ["job.xml"]


tap.run_tests(tap.in_folders(globals()))
