"""The survey's cases for FTP, SFTP and mail. Each server is a thread of this process, on loopback, and serves the
case's own folder. Its work counts by the clock, but not as processor time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mapper import table
from network import HOST, PASSWORD, USER, Ftp, Sftp, Smtp
from survey_control import PARTS, ROW, acting, in_turns
from survey_model import WRITER, Case, chained, reader
from talend import Job, quoted

FTP = '<ftp-connection id="server" url="${url}" user="${user}" password="${login}"/>'
SFTP = '<ftp-connection id="server" url="${url}" key="${key}" host-key="${login}"/>'
CLOSE = '<ftp-close connection="server"/>'
TOUCH = '<file-touch file="made/${id}"/>'


def serve_ftp(folder: Path) -> Mapping[str, object]:
    server = Ftp(root=folder)
    return {"url": server.url, "port": server.port, "user": USER, "login": PASSWORD}


def serve_sftp(folder: Path) -> Mapping[str, object]:
    server = Sftp(root=folder)
    return {"url": server.url, "key": server.key, "login": server.fingerprint}


def serve_mail(_folder: Path) -> Mapping[str, object]:
    server = Smtp()
    return {"url": server.url, "port": server.port}


def over_ftp(case: Case) -> Case:
    return replace(case, job=FTP + case.job + CLOSE, server=serve_ftp)


def over_both(case: Case) -> list[Case]:
    job = SFTP + case.job + CLOSE
    return [over_ftp(case), replace(case, name=f"s{case.name}", job=job, talend=None, server=serve_sftp)]


def calling(name: str, settings: str, first: str = "", talend: Callable[[Job], object] | None = None) -> Case:
    return replace(acting(name, f'{first}<{name} connection="server" {settings}/>', fewer=500), talend=talend)


def connected(kind: str, mask: str, name: str = '""', **settings: Any) -> Callable[[Job], object]:
    def build(job: Job) -> None:
        job.step(
            "tFTPConnection", HOST=quoted(HOST), PORT="context.port", USER=quoted(USER), PASS="context.login"
        )
        shared = {"USE_EXISTING_CONNECTION": True, "CONNECTION": "tFTPConnection_1"}
        in_turns(job, job.step(kind, FILES=table("FILEMASK NEWNAME", (mask, name)), **shared, **settings))

    return build


def moving(name: str) -> Case:
    """One call, for a file of all the rows."""
    job = f'<{name} connection="server" file="t.csv" name="out.csv" to="."/>'
    return Case(f"{name}-large", {"t": "id town note"}, job, copies=True)


LIST = chained(
    '<ftp-list connection="server" folder="parts" mask="*.csv"/>',
    '<map><output name="out"><column name="name"/><column name="size"/></output></map>',
    WRITER,
)
MAIL = '<send-mail url="${url}" sender="ann@example.com" to="${kind}@example.com" subject="Of ${id}" text="${kind}"'

CASES = [
    *over_both(calling("ftp-get", 'file="a.xml" name="${id}" to="made"')),
    *over_both(calling("ftp-put", 'file="a.xml" name="${id}" to="made" make-folders="true"',
                       talend=connected("tFTPPut", '"a.xml"', '"" + row.id', LOCALDIR='"."', REMOTEDIR='"."'))),
    *over_both(calling("ftp-exists", 'file="${id}"', talend=connected("tFTPFileExist", '""', FILENAME='"" + row.id'))),
    *over_both(calling("ftp-rename", 'file="made/${id}" name="${id}.done"', TOUCH)),
    *over_both(calling("ftp-truncate", 'file="made/${id}"', TOUCH)),
    *over_both(calling("ftp-delete", 'file="made/${id}"', TOUCH)),
    *over_both(Case("ftp-list", {"t": ROW}, LIST, before=PARTS)),
    *over_both(moving("ftp-get")),
    *over_both(moving("ftp-put")),
    replace(acting("send-mail", MAIL + "/>", "tSendMail", 500, SMTP_HOST=quoted(HOST), SMTP_PORT="context.port", NEED_AUTH=False,
                   FROM='"ann@example.com"', TO='row.kind + "@example.com"', SUBJECT='"Of " + row.id', MESSAGE="row.kind"),
            server=serve_mail),
    Case("send-mail-large", {"t": ROW},
         MAIL.replace("${kind}", "bob").replace("${id}", "all") + '><attachment file="t.csv"/></send-mail>' + chained(reader(ROW), WRITER),
         copies=True, server=serve_mail),
]  # fmt: skip
