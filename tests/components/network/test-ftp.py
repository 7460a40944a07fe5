"""The steps for FTP and SFTP. A test that takes `server` runs against both."""

import functools
import hashlib
import inspect
import os
from pathlib import Path

import tap
from network import (
    PASSWORD,
    Ftp,
    Sftp,
    call,
    certificate,
    greet_in_tls,
    job,
    refused,
    rows,
    run,
    ssh_key,
    stops_promptly,
    tree,
)

ODD = 'é "a\\b" #1%41;type=a [x].csv'


def shown(*keys):
    return (
        "<java>System.out.print("
        + ' + "|" + '.join(f'"" + globalMap.get("it_{key}")' for key in keys)
        + ");</java>"
    )


def listed(server, attributes):
    return tap.parse_lines(
        run(f'<ftp-list id="it" {server.login} {attributes}/><file-output-json from="it" file="-"/>').encode()
    )


def test_list(server):
    server.put({"in/b.csv": "12", f"in/{ODD}": "", "in/c.txt": "x", "in/sub/d.csv": "123"})
    os.utime(server.root / "in/b.csv", (0, 86400))
    first, second = listed(server, 'folder="in" mask="*.csv" checksum="md5"')
    assert (first["path"], first["folder"], first["size"], first["checksum"]) == (
        "in/b.csv",
        "in",
        2,
        hashlib.md5(b"12").hexdigest(),
    )
    assert first["modified"].startswith("1970-01-02") and first["details"].endswith(" b.csv")
    assert (second["name"], second["size"]) == (ODD, 0)
    assert [(row["name"], row["is_folder"]) for row in listed(server, 'folder="in" list="folders"')] == [
        ("sub", True)
    ]
    assert [row["path"] for row in listed(server, 'mask="[bd]\\.csv" regex="true" recursive="true"')] == [
        "in/b.csv",
        "in/sub/d.csv",
    ]
    assert listed(server, 'file="in/sub/d.csv"')[0]["size"] == 3
    assert set(listed(server, 'file="none" if-missing="null"')[0].values()) == {None}
    refused(f'<ftp-list {server.login} folder="none"/>', "none: ")


def test_get(server):
    data = os.urandom(2_000_000)
    server.put({"in/a.dat": data, f"in/{ODD}": "odd", "in/sub/c.csv": "c"})
    step = f'<ftp-get id="it" {server.login} folder="in" to="out" mask="*.csv" recursive="true" %s><also file="a.dat" name="b"/></ftp-get>'
    assert run(step % "" + shown("NB_FILE", "CURRENT_STATUS")) == "3|File transfer OK."
    assert Path("out/b").read_bytes() == data and server.logins == 1
    Path("out/b").write_text("old")
    assert tree("out") == {"b": "old", ODD: "odd", "sub/c.csv": "c"}
    refused(step % "", "is there already")
    assert run(step % 'if-exists="skip-same-size"' + shown("NB_FILE_SKIPPED")) == "2"
    run(step % 'if-exists="append"')
    assert Path("out/b").read_bytes() == data * 2 and Path("out/sub/c.csv").read_text() == "cc"
    refused(f'<ftp-get {server.login} file="none" to="other"/>', "none: ")
    refused(f'<ftp-get {server.login} mask="*.x" to="other" if-none="fail"/>', "no file matches")
    run(f'<ftp-get {server.login} mask="in" to="other"/>')
    assert os.listdir("other") == []


def test_put(server):
    os.mkdir("out")
    Path("out", ODD).write_text("odd")
    Path("out/b.csv").write_text("new\r\n")
    step = f'<ftp-put id="it" {server.login} folder="out" mask="*.csv" to="x/y" %s/>'
    refused(step % "")
    run(step % 'make-folders="true"')
    assert tree(server.root) == {f"x/y/{ODD}": "odd", "x/y/b.csv": "new\r\n"}
    refused(step % "", "is there already")
    server.put({"x/y/b.csv": "old"})
    assert run(step % 'if-exists="replace"' + shown("NB_FILE", "CURRENT_FILE_EXISTS")) == "2|true"
    run(f'<ftp-put {server.login} file="out/b.csv" name="x/y/b.csv" if-exists="append"/>')
    assert tree(server.root) == {f"x/y/{ODD}": "odd", "x/y/b.csv": "new\r\n" * 2}
    refused(f'<ftp-put {server.login} folder="out" mask="*" name="one"/>', "cannot all have one name")


def test_a_connection_serves_an_iteration(server):
    server.put({"in/a.csv": "a", f"in/{ODD}": "b", "done/a.csv": "old", "junk/x": "", "log": "text"})
    run(f"""<ftp-connection id="c" {server.login}/>
        <ftp-list id="files" connection="c" folder="in"/>
        <trigger from="files" on="each" to="get"/>
        <ftp-get id="get" connection="c" file="${{files.path}}" to="out"/>
        <trigger from="get" on="subjob-ok" to="move"/>
        <ftp-rename id="move" connection="c" file="${{files.path}}" name="done/" if-exists="replace"/>
        <ftp-delete connection="c" folder="junk" mask="*"/>
        <ftp-delete connection="c" file="junk" kind="folder"/>
        <ftp-truncate connection="c" file="log"/>
        <ftp-close connection="c"/>""")
    assert tree("out") == {"a.csv": "a", ODD: "b"} and server.logins == 1
    assert (
        tree(server.root) == {"done/a.csv": "a", f"done/{ODD}": "b", "log": ""}
        and not (server.root / "junk").exists()
    )


def test_a_folder_is_never_replaced(server):
    server.put({"a": "a", "b/kept": "x"})
    refused(f'<ftp-rename {server.login} file="a" name="b" if-exists="replace"/>')
    assert tree(server.root) == {"a": "a", "b/kept": "x"}


def test_exists(server):
    server.put({"a/empty": ""})
    steps = f'<ftp-exists id="it" from="rows" {server.login} file="${{text}}"/><java-row from="it">System.out.print(globalMap.get("it_EXISTS") + " ");</java-row>'
    assert run(rows("a/empty", "a", "a/none", "none/none", "a/") + steps) == "true true false false true "


def test_a_name_never_becomes_a_command(server):
    server.put({"kept": "x", "a": "a"})
    for step in (
        'ftp-delete file="${text}"',
        'ftp-rename file="a" name="${text}"',
        'ftp-put file="rows.csv" to="${text}"',
    ):
        refused(rows("a\r\nDELE kept") + f'<{step} from="rows" {server.login}/>', "control character")
    refused(rows("*") + f'<ftp-delete from="rows" {server.login} file="${{text}}"/>')
    assert tree(server.root) == {"kept": "x", "a": "a"}


def test_a_listed_name_cannot_leave_the_folder():
    def listing(handler, path):
        handler.push_dtp_data(b"a\r\n../outside\r\n", cmd="NLST")

    server = Ftp(ftp_NLST=listing).put({"in/a": "a", "outside": "x"})
    refused(f'<ftp-get {server.login} folder="in" mask="*" to="out"/>', "no name in this folder")
    assert sorted(os.listdir()) == ["job.xml", "out"]


def test_a_transfer_that_breaks_off_leaves_the_old_file():
    def half(handler, path):
        handler.push_dtp_data(b"half", cmd="RETR")

    def no_renaming(handler, path):
        handler.respond("550 Not allowed.")

    server = Ftp(ftp_RETR=half, ftp_RNFR=no_renaming).put({"a": "all of it"})
    Path("a").write_text("old")
    refused(f'<ftp-get {server.login} file="a" to="." if-exists="replace"/>')
    refused(f'<ftp-put {server.login} file="a" if-exists="replace"/>', "550 Not allowed")
    assert Path("a").read_text() == "old" and tree(server.root) == {"a": "all of it"}
    assert [line[:15] for line in server.commands if line.startswith("STOR")] == ["STOR .millrace-"]
    run(f'<ftp-put {server.login} file="a" if-exists="replace" staging="none"/>')
    assert tree(server.root) == {"a": "old"}


def test_a_cut_shows_where_no_size_is_known():
    def abort(handler, path):
        def push():
            handler.data_channel.socket.sendall(b"half")
            handler.data_channel.close()
            handler.respond(farewell) if farewell else handler.close()

        handler.respond("125 Sending.")
        handler.call_later(0.05, push)

    Path("a").write_text("old")
    for farewell, how in (
        ("426 Aborted.", 'if-exists="append" mode="text"'),
        (None, 'if-exists="replace" site="RDW"'),
    ):
        server = Ftp(ftp_RETR=abort).put({"a": "all of it"})
        refused(f'<ftp-get {server.login} file="a" to="." {how}/>', farewell or "/~/a: ")
        assert Path("a").read_text() == "old", farewell


def test_data_sets_and_site_commands():
    def list_data_set(handler, path):
        if os.path.isfile(path):
            handler.push_dtp_data(b"FOUND\r\n", cmd="NLST")
        else:
            handler.respond("550 No data sets found.")

    server = Ftp(ftp_NLST=list_data_set).put({"'PROD.DAILY.G1'": b"\0\x06\0\0\r\n"})
    run(f"""<ftp-connection id="c" {server.login}/>
        <ftp-get connection="c" file="'PROD.DAILY.G1'" site="RDW" to="."/>
        <ftp-put connection="c" file="PROD.DAILY.G1" name="'PROD.LIB(NEW)'" site="RECFM=VB LRECL=80"/>
        <ftp-put connection="c" file="PROD.DAILY.G1" name="'PROD.DAILY(+1)'"/>""")
    sent = [line for line in server.commands if line[:4] in ("SITE", "RETR", "STOR", "RNTO", "SIZE")]
    assert sent[:3] == ["SITE RDW", "RETR 'PROD.DAILY.G1'", "SITE RECFM=VB LRECL=80"] and sent[3].startswith(
        "STOR 'PROD.LIB(M"
    )
    assert sent[4:] == ["RNTO 'PROD.LIB(NEW)'", "STOR 'PROD.DAILY(+1)'"] and server.logins == 3
    assert (server.root / "'PROD.LIB(NEW)'").read_bytes() == b"\0\x06\0\0\r\n"
    assert listed(server, "") == []
    refused(
        rows("RDW\nDELE x") + f'<ftp-get from="rows" {server.login} file="a" site="${{text}}" to="."/>',
        "control character",
    )


def test_text_mode_active_mode_and_names():
    server = Ftp().put({"a": "1\n2\n"})
    Path("b").write_bytes(b"1\r\n2\n" * 20_000)
    run(
        f'<ftp-get {server.login} file="a" to="." mode="text" data-connection="active"/><ftp-put {server.login} file="b" mode="text"/>'
    )
    assert Path("a").read_bytes() == b"1\n2\n" and tree(server.root)["b"] == "1\n2\n" * 20_000
    assert "TYPE A" in server.commands and any(line.startswith("EPRT") for line in server.commands)
    server = Sftp().put({os.fsdecode(b"\xe9"): "x"})
    refused(f"<ftp-list {server.login}/>", "name-encoding")
    run(f'<ftp-get {server.login} mask="*" to="out" name-encoding="ISO-8859-1"/>')
    assert tree("out") == {"é": "x"}


def test_tls_and_logins():
    server = Ftp(secure=True).put({"a": "x"})
    refused(f'<ftp-get {server.login} file="a" to="."/>', "certificate")
    assert server.logins == 0
    run(
        f'<ftp-get {server.login} ca-file="{certificate()}" file="a" to="."/><ftp-put {server.login} ca-file="{certificate()}" file="a" name="b"/>'
    )
    assert tree(server.root) == {"a": "x", "b": "x"}
    implicit = Ftp(secure=True, handle=greet_in_tls)
    run(f'<ftp-put {implicit.login.replace("ftpes:", "ftps:")} ca-file="{certificate()}" file="a"/>')
    assert tree(implicit.root) == {"a": "x"}
    plain = Ftp()
    refused(f"<ftp-connection {plain.login.replace('ftp:', 'ftpes:')}/>")
    assert plain.logins == 0
    refused(f'<ftp-put {plain.login.replace(PASSWORD, PASSWORD + "!")} file="a" if-exists="replace"/>', "530")
    assert plain.logins == 1


def test_host_keys():
    server = Sftp()
    step = f'<ftp-connection url="{server.url}" key="{server.key}" %s/>'
    refused(step % "", f'host-key="{server.fingerprint}"')
    refused(step % f'host-key="SHA256:{"A" * 43}"', "fingerprint")
    Path("known").write_text(server.known_host.split()[0] + " " + Path(f"{server.key}.pub").read_text())
    refused(step % 'known-hosts="known"', "has changed")
    Path("known").write_text(server.known_host)
    run(step % 'known-hosts="known"')
    call("ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", "other")
    Path("known").write_text(f"elsewhere {Path('other.pub').read_text()}{server.known_host}")
    call("ssh-keygen", "-H", "-f", "known")
    run(step % 'known-hosts="known"')
    Path("known").write_text(f"{server.known_host}@revoked * {server.known_host.split(' ', 1)[1]}")
    refused(step % 'known-hosts="known"', "not among the known hosts")
    refused(f"<ftp-connection {server.login.replace(str(server.key), 'none')}/>", "none: cannot open")
    refused(
        f"<ftp-connection {server.login.replace(str(server.key), str(ssh_key('stranger')))}/>",
        "log-in was refused",
    )


def test_an_rsa_key_works_or_the_error_says_why_not():
    server = Sftp()
    call("ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", "rsa")
    with open(f"{server.key}.pub", "a") as authorized:
        authorized.write(Path("rsa.pub").read_text())
    step = f"<ftp-connection {server.login.replace(str(server.key), 'rsa')}/>"
    done = tap.millrace("run", job(step), status=None)
    assert done.returncode == 0 or b"libssh2 signs with it by SHA-1" in done.stderr, done


def test_waits_end():
    def ignore(handler, path):
        pass

    server = Ftp(ftp_DELE=ignore, ftp_QUIT=ignore)
    refused(f'<ftp-delete {server.login} file="a" timeout="100ms"/>', "silent")
    stops_promptly(f'<ftp-delete {server.login} file="b"/>', lambda: "DELE b" in server.commands)
    run(f"<ftp-connection {server.login}/>")


def test_check_finds_mistakes():
    server = Ftp()
    for step, words in [
        ('<ftp-list connection="none"/>', "no <ftp-connection"),
        (f'<ftp-connection id="c" {server.login}/><ftp-list connection="c" user="bob"/>', "either a `url`"),
        (f"<ftp-delete {server.login}/>", "`file` or `mask`"),
        (f'<ftp-rename {server.login} file="a"/>', "`name`"),
        (f'<ftp-list url="{server.url.replace("ftp", "http")}"/>', "not of the form"),
    ]:
        done = tap.millrace("check", job(step), status=1)
        assert words in (done.stdout + done.stderr).decode()
    refused(f'<ftp-list connection="c"/><ftp-connection id="c" {server.login}/>', "is not open")
    assert not server.commands


def cases():
    for name, test in globals().items():
        if name.startswith("test_") and inspect.signature(test).parameters:
            for kind in Ftp, Sftp:
                yield (
                    f"{name}_over_{kind.__name__.upper()}",
                    functools.partial(lambda test, kind: test(kind()), test, kind),
                )
        else:
            yield name, test


tap.run_tests(tap.in_folders(dict(cases())))
