"""Sending mail."""

import os
from pathlib import Path

import tap
from network import PASSWORD, USER, Smtp, certificate, job, refused, rows, run

LOGIN = f'user="{USER}" password="{PASSWORD}"'


def mail(server, attributes='to="bob@example.com"', inner=""):
    return f'<send-mail url="{server.url}" sender="ann@example.com" {attributes}>{inner}</send-mail>'


def test_a_whole_mail():
    server, subject, name = Smtp(), "Überweisung 完了 " * 9 + "✓", "März " * 12 + '"1".csv'
    Path(name).write_bytes(data := os.urandom(200_001))
    os.mkdir("folder")
    Path("folder/empty.txt").touch()
    run(
        mail(
            server,
            f"""sender-name="Änn" to='"Doe, Bob" &lt;bob@example.com>; Zoë &lt;zoe@example.com>,' cc="cy@example.com"
                bcc="hidden@example.com" subject="{subject}" text="één&#10;.&#10;end" html="&lt;b>one&lt;/b>" """,
            f"""<attachment file='{name}'/><attachment file="folder"/><attachment file="none" if-missing="pass"/><header name="X-Run" value="7"/>""",
        )
    )
    (sent,) = server.mails
    message = sent.message
    assert (sent.mail_from, sent.rcpt_tos) == (
        "ann@example.com",
        [f"{who}@example.com" for who in ("bob", "zoe", "cy", "hidden")],
    )
    assert (message["Subject"], message["From"], message["X-Run"]) == (subject, "Änn <ann@example.com>", "7")
    assert [address.display_name for address in message["To"].addresses] == ["Doe, Bob", "Zoë"]
    assert message["Date"].datetime and message["Message-ID"].endswith("@example.com>")
    assert (
        message.get_body("plain").get_content() == "één\r\n.\r\nend"
        and message.get_body("html").get_content() == "<b>one</b>"
    )
    assert [(part.get_filename(), part.get_payload(decode=True)) for part in message.iter_attachments()] == [
        (name, data),
        ("empty.txt", b""),
    ]
    assert (
        sent.content.isascii()
        and b"hidden" not in sent.content
        and max(map(len, sent.content.split(b"\n"))) < 200
    )


def test_values_stay_text():
    server = Smtp()
    texts = ["a\r\nBcc: eve@example.com\r\n\r\n.\r\nQUIT", "=?UTF-8?B?eA==?=", 'x <eve@example.com>, "<b>']
    run(
        rows(*texts)
        + mail(server, 'from="rows" to="${text} &lt;bob@example.com>" subject="${text}" html="&lt;p>${text}"')
    )
    assert [sent.rcpt_tos for sent in server.mails] == [["bob@example.com"]] * 3
    assert [sent.message["Subject"] for sent in server.mails] == [text.replace("\r\n", " ") for text in texts]
    assert server.mails[2].message["To"].addresses[0].display_name == texts[2]
    assert server.mails[2].message.get_content().strip() == "<p>x &lt;eve@example.com&gt;, &quot;&lt;b&gt;"
    assert len({sent.peer for sent in server.mails}) == 1
    for text in (
        "bob@example.com>\r\nRCPT TO:<eve@example.com",
        "bob@example.com\nBcc: eve@example.com",
        "<bob@example.com> NOTIFY=NEVER",
    ):
        refused(rows(text) + mail(server, 'from="rows" to="${text}"'), "is no address")
    refused(
        rows("eve@example.com, bob") + mail(server, 'from="rows" to="${text}@example.com"'), "is no address"
    )
    assert len(server.mails) == 3


def test_a_value_is_a_list_only_if_the_job_says_so():
    server, both = Smtp(), "bob@example.com; eve@example.com"
    for name in "to", "cc", "bcc":
        refused(rows(both) + mail(server, f'from="rows" {name}="${{text}}"'), "several addresses")
    run(rows(both) + mail(server, 'from="rows" to="${text}" address-lists="true"'))
    run(f'<context name="all" default="{both}"/>' + mail(server, 'to="${all}"'))
    run(rows("bob@example.com") + mail(server, 'from="rows" to="${text}" cc="${text}, eve@example.com"'))
    assert [set(sent.rcpt_tos) for sent in server.mails] == [set(both.split("; "))] * 3


def test_tls_and_logins():
    for server in Smtp("starttls"), Smtp("tls"):
        refused(mail(server, f'to="bob@example.com" {LOGIN}'), "certificate")
        assert not server.logins
        trusted = f'to="bob@example.com" ca-file="{certificate()}"'
        refused(mail(server, f'{trusted} user="{USER}" password="wrong"'), "535")
        run(mail(server, f"{trusted} {LOGIN}"))
        assert len(server.mails) == 1
    plain = Smtp()
    refused(mail(plain, f'to="bob@example.com" {LOGIN}'), "STARTTLS")
    assert not plain.logins
    run(mail(plain, f'to="bob@example.com" {LOGIN} starttls="never"'))
    assert plain.logins == [USER]


def test_a_mail_goes_whole_or_not_at_all():
    server = Smtp()
    refused(mail(server, 'to="bob@example.com, nobody@example.com"'), "550 No such user")
    refused(mail(server, inner='<attachment file="none"/>'), "none: cannot open")
    tap.millrace("check", job(mail(server, 'to="bob at home"')), status=1)
    tap.millrace("check", job(mail(server)))
    assert not server.mails


tap.run_tests(tap.in_folders(globals()))
