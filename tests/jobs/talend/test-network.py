"""Talend's components for HTTP, FTP, SCP and mail, against servers on loopback."""

import base64
import email
import itertools
import json
import os
import re
from unittest import mock

from control import ITERATE, SUBJOB_OK, lines, log, tell
from mapper import rows, table
from network import HOST, PASSWORD, USER, Ftp, Sftp, Smtp, Web, certificate, java_key_store, tls, tree
from talend import in_projects, quoted, same
from tap import millrace, run_tests

RESPONSE, FAULT = "statusCode:Integer body:Document string", "errorCode:Integer errorMessage"


def once(job, *arguments, **options):
    """Runs a job with the password in every variable that its notes name."""
    names = re.findall(r"PASSWORD_\w+", json.dumps(job.check()["notes"]))
    assert PASSWORD not in job.imported()
    with mock.patch.dict(os.environ, dict.fromkeys(names, PASSWORD)):
        return lines(job, *arguments, twice=False, **options)


def in_turn(job, *steps):
    for source, target in itertools.pairwise(steps):
        job.link(source, target, SUBJOB_OK)


def client(job, web, **settings):
    step = job.step("tRESTClient", "body:Document string", URL=quoted(web.url), **settings)
    for name, schema in ("RESPONSE", RESPONSE), ("FAULT", FAULT):
        step.schema(schema, name, name)
    return step


def show(job, step, connector, schema):
    job.link(step, job.step("tLogRow", schema), connector)
    job.root[-1].set("metaname", connector)


def test_rest(project):
    web, job, schema = Web("fine", (503, "busy"), (204, "")), project.job(), "Body ERROR_CODE:Integer"
    headers = table("NAME VALUE", ('"Content-Type"', '"application/json"'))
    for method in "POST", "GET", "DELETE":
        log(
            job,
            job.step(
                "tREST", schema, URL=quoted(web.url), METHOD=method, HEADERS=headers, BODY='"{\\"a\\":\n1}"'
            ),
            schema,
        )
    same(once(job), ["fine|", "busy|503", "|204"])
    same(
        [(each.method, each.body) for each in web.requests],
        [("POST", b'{"a": 1}'), ("GET", b""), ("DELETE", b"")],
    )
    same(web.requests[0].headers.get_all("Content-Type"), ["application/json"])


def test_secrets_are_not_imported(project):
    web, job = Web(), project.job()
    job.context(apiToken=PASSWORD)
    headers = table(
        "NAME VALUE",
        ('"Authorization"', f'"Bearer {PASSWORD}"'),
        ('"X-Api-Key"', quoted(PASSWORD)),
        ('"X-Own"', "context.apiToken"),
        ('"author"', '"Ann Lee"'),
    )
    job.step(
        "tREST",
        URL=quoted(f"{web.url}/?a=1&api_key={PASSWORD}&b=2"),
        METHOD="POST",
        HEADERS=headers,
        BODY=quoted(json.dumps({"password": PASSWORD})),
    )
    job.step("tREST", URL=quoted(web.url.replace("//", f"//ann:{PASSWORD}@")))
    client(job, web, NEED_AUTH=True, AUTH_TYPE="OAUTH2_BEARER", AUTH_BEARER_TOKEN=quoted(PASSWORD))
    client(job, web, NEED_AUTH=True, AUTH_USERNAME='"ann"', AUTH_PASSWORD=quoted(PASSWORD))
    assert "PASSWORD_TEST_TREST_1_API_KEY" in job.run("-c", "apiToken=given", status=1, twice=False).err
    web.requests.clear()
    once(job, "-c", "apiToken=given")
    first, in_url, bearer, basic = web.requests
    same((first.path, json.loads(first.body)), (f"/?a=1&api_key={PASSWORD}&b=2", {"password": PASSWORD}))
    same(
        [first.headers[name] for name in ("Authorization", "X-Api-Key", "X-Own", "author")],
        [f"Bearer {PASSWORD}", PASSWORD, "given", "Ann Lee"],
    )
    same(bearer.headers["Authorization"], f"Bearer {PASSWORD}")
    assert in_url.headers["Authorization"] == basic.headers["Authorization"] is not None


def test_secrets_that_code_spells_out_are_not_imported(project):
    web, job = Web(), project.job()
    job.context(word="")
    code = f"""String first = "{PASSWORD}", shown = "plain"; String second = (first);
        context.word = shown == "plain" ? second : null;
        String dbPassword = new String("{PASSWORD}");
        dbPassword = dbPassword.replace("s3", "S3");
        globalMap.put("header", "Bearer " + context.word);
        globalMap.put("place", "{web.url}/?a=1&api_key={PASSWORD}");
        System.out.println(shown + " " + dbPassword.substring(0, 2));"""
    in_turn(
        job,
        job.step("tSetGlobalVar", VARIABLES=table("KEY VALUE", ('"a b"', quoted(PASSWORD)), ('"n"', '"1"'))),
        job.step("tJava", CODE=code),
        client(job, web, NEED_AUTH=True, AUTH_USERNAME='"ann"', AUTH_PASSWORD="context.word"),
        job.step(
            "tREST",
            URL='(String) globalMap.get("place") + "&token=" + globalMap.get("a b") + "&n=" + globalMap.get("n")',
            HEADERS=table("NAME VALUE", ('"Authorization"', '(String) globalMap.get("header")')),
        ),
    )
    same(once(job), ["plain S3"])
    basic, other = web.requests
    same(base64.b64decode(basic.headers["Authorization"].split()[1]).decode(), f"ann:{PASSWORD}")
    same(other.path, f"/?a=1&api_key={PASSWORD}&token={PASSWORD}&n=1")
    same(other.headers["Authorization"], f"Bearer {PASSWORD}")


def test_secrets_in_comments_and_routines_are_not_imported(project):
    job = project.job()
    code = f"""// String password = "{PASSWORD}";
        /* ftp://ann:{PASSWORD}@host, and
           pwd: {PASSWORD}*/ System.out.println(Keys.get() + "// kept: pwd"); // a plain remark
        // globalMap.put("db_password", "{PASSWORD}");"""
    job.step("tJava", CODE=code)
    project.routine(
        "Keys",
        f"""public class Keys {{ // old password={PASSWORD}
          static final String PASSWORD = "{PASSWORD}";
          public static String get() {{ return PASSWORD; }} }}""",
    )
    project.save()
    out = project.folder / "out"
    (name,) = re.findall(r"PASSWORD_\w+", millrace("import", job.path, "-o", out / "a.xml").stderr.decode())
    texts = [path.read_text() for path in sorted(out.rglob("*.*"))]
    assert len(texts) == 2 and "a plain remark" in texts[0] and PASSWORD not in "".join(texts), texts
    with mock.patch.dict(os.environ, {name: "given"}):
        same(millrace("run", out / "a.xml").stdout, b"given// kept: pwd\n")


def test_secrets_in_a_context_variable_s_url_are_not_imported(project):
    web, job = Web(), project.job()
    place = web.url.replace("//", f"//ann:{PASSWORD}@")
    job.context(place=f"{place}/?a=1&apikey={PASSWORD}", more=f"&access_token={PASSWORD}&b=2")
    job.context("Prod", place=f"{web.url}/live?apikey={PASSWORD}", more="")
    job.step("tREST", URL="context.place + context.more")
    once(job)
    once(job, "--context=Prod")
    same(web.paths(), [f"/?a=1&apikey={PASSWORD}&access_token={PASSWORD}&b=2", f"/live?apikey={PASSWORD}"])
    assert "Authorization" in web.requests[0].headers


def test_rest_client_gives_responses_and_faults(project):
    web, job = (
        Web((200, '{"a": [1, 2]}', "Link: next"), (200, "<b/>"), (404, ""), (400, "why")),
        project.job(),
    )
    step = client(
        job,
        web,
        PATH='"items/" + row1.id',
        QUERY=table("NAME VALUE", ('"q"', "row1.id")),
        ACCEPT_TYPE="application/json",
        CONVERT_RESPONSE_TO_DOM=True,
    )
    job.link(rows(job, "id", "a?b", "2", "3", "4"), step)
    show(job, step, "RESPONSE", RESPONSE)
    show(job, step, "FAULT", FAULT)
    same(
        once(job),
        [
            '200|<?xml version="1.0" encoding="UTF-8"?>',
            "<root><a>1</a><a>2</a></root>|",
            "200|<b/>|",
            "404|HTTP 404 Not Found",
            "400|why",
        ],
    )
    same((web.paths()[0], web.requests[0].headers["Accept"]), ("/items/a%3Fb?q=a%3Fb", "application/json"))


def test_rest_client_publishes_headers_and_dies(project):
    web, job = Web((200, "text", "link: next", "link: last"), (500, "")), project.job()
    step = client(job, web, ACCEPT_TYPE="*/*")
    show(job, step, "RESPONSE", RESPONSE)
    code = 'System.out.println(((java.util.Map<String, java.util.List<String>>) globalMap.get("tRESTClient_1_HEADERS")).get("Link"));'
    in_turn(job, step, job.step("tJava", CODE=code))
    same(once(job), ["200||text", "[next, last]"])
    same(once(job, status=1), [])
    same(len(web.requests), 2)


def test_rest_client_sends_documents_strings_and_forms(project):
    web, job = Web(), project.job()
    schema = "body:Document string"
    project.write("in.xml", '<root><a id="7">x</a><n>1.50</n><n>1.5</n><n>007</n><t>true</t><e/></root>')
    read = job.step(
        "tFileInputXML",
        schema,
        FILENAME='"in.xml"',
        LOOP_QUERY='"/root"',
        MAPPING=table(
            "SCHEMA_COLUMN QUERY NODECHECK", ("body", '"."', "true"), ("string", '"none"', "false")
        ),
    )
    job.link(read, client(job, web, METHOD="POST", CONTENT_TYPE="application/json", UNWRAP_JSON_REQUEST=True))
    job.link(rows(job, "string", "<as>is"), client(job, web, METHOD="PUT"))
    client(
        job,
        web,
        METHOD="POST",
        CONTENT_TYPE="application/x-www-form-urlencoded",
        QUERY=table("NAME VALUE", ('"a"', '"1&2"')),
    )
    once(job)
    same(
        json.loads(web.requests[0].body),
        {"a": {"id": 7, "$": "x"}, "n": ["1.50", 1.5, "007"], "t": True, "e": ""},
    )
    same([(each.path, each.body) for each in web.requests[1:]], [("/", b"<as>is"), ("/", b"a=1%262")])


def test_http_request(project):
    web, job, schema = Web("one", (404, "gone")), project.job(), "id ResponseContent"
    step = job.step(
        "tHttpRequest",
        schema,
        URI=f'"{web.url}/" + row1.id + "/x?q=" + row1.id',
        METHOD_CHOSED="GET",
        OUT_TO_FILE=True,
        OUT_FILE_NAME='"out.txt"',
    )
    source = rows(job, "id", "a?b&c d", "2")
    log(job, job.link(source, step), schema)
    in_turn(job, source, tell(job, "tHttpRequest_1_CONNECTED", "tHttpRequest_1_RESPONSE_CODE"))
    same(once(job), ["a?b&c d|one", "2|", "true 404"])
    same((web.paths()[0], project.read("out.txt")), ("/a%3Fb&c%20d/x?q=a?b%26c%20d", "one"))


def test_file_fetch_and_json_from_a_url(project):
    web, job = Web('{"a": 1}'), project.job()
    job.context(url=web.url + "/b.json?x=1")
    job.step("tFileFetch", URI=quoted(web.url + "/dir/a.json"), DIRECTORY='"got"', POST=False, PRINT=True)
    project.write("up.txt", "sent")
    job.step(
        "tFileFetch",
        URI="context.url",
        DIRECTORY='"got/"',
        UPLOAD=True,
        COMMON_PARAMS=table("COMMON_PARAMS_NAME COMMON_PARAMS_VALUE", ('"k"', '"v"')),
        FILE_PARAMS=table("FILE_PARAMS_NAME FILE_PARAMS_VALUE", ('"f"', '"up.txt"')),
    )
    read = job.step(
        "tFileInputJSON",
        "a",
        USEURL=True,
        URLPATH=f'"{web.url}/" + "a%20b/c".trim() + "?token={PASSWORD}"',
        READ_BY="JSONPATH",
        JSON_LOOP_QUERY='"$"',
        MAPPING_JSONPATH=table("SCHEMA_COLUMN QUERY", ("a", '"a"')),
    )
    log(job, read, "a")
    printed = once(job)
    same(
        printed[:2] + printed[-2:],
        ["Status Line: HTTP/1.1 200 OK", "*** Response Header ***", "Content-Length: 8", "1"],
    )
    same(tree(project.files / "got"), {"a.json": '{"a": 1}', "b.json": '{"a": 1}'})
    same(web.paths()[2], f"/a%20b/c?token={PASSWORD}")
    post = web.requests[1]
    parts = email.message_from_bytes(
        f"Content-Type: {post.headers['Content-Type']}\r\n\r\n".encode() + post.body
    ).get_payload()
    same([part.get_payload() for part in parts], ["v", "sent"])


def test_file_fetch_by_ftp(project):
    server, job = Ftp().put({"in/a b+c": "x"}), project.job()
    url = server.url.replace("//", f"//{USER}:{PASSWORD}@") + "/in/a%20b+c"
    job.step("tFileFetch", PROTO="ftp", POST=True, URI=quoted(url), DIRECTORY='"got"')
    once(job)
    same(tree(project.files / "got"), {"a b+c": "x"})


def test_a_user_that_is_a_key_is_not_imported(project):
    job, key = project.job(), "K3Y" * 8
    client(job, Web(), NEED_AUTH=True, AUTH_USERNAME=quoted(key), AUTH_PASSWORD='"x"')
    assert key not in job.imported() and "TRESTCLIENT_1_USER_KEY" in job.imported()


def test_proxy_and_keystore(project):
    proxy, plain, secure, job = Web(), Web(), Web(context=tls()), project.job()
    project.write("trust.jks", java_key_store(certificate()))
    in_turn(
        job,
        job.step(
            "tSetProxy",
            PROXY_HOST=quoted(HOST),
            PROXY_PORT=quoted(str(proxy.server_port)),
            NONPROXYHOSTS='"*.example.com | 10.*"',
        ),
        job.step("tSetKeystore", SSL_TRUSTSERVER_TRUSTSTORE='"trust.jks"', VERIFY_NAME=True),
        job.step("tREST", URL=quoted(plain.url)),
        job.step("tREST", URL=quoted(secure.url)),
    )
    once(job)
    same((proxy.paths(), plain.paths(), secure.paths()), ([plain.url + "/"], [], ["/"]))
    assert 'no-proxy="example.com,10.0.0.0/8"' in job.imported()


def ftp(job, kind, *masks, **settings):
    files = table(
        "FILEMASK NEWNAME", *((mask if isinstance(mask, tuple) else (mask, '""')) for mask in masks)
    )
    return job.step(
        kind,
        settings.pop("schema", ""),
        USE_EXISTING_CONNECTION=True,
        CONNECTION=kind[:4] + "Connection_1",
        FILES=files,
        **settings,
    )


def test_the_ftp_family(project):
    server, job = (
        Ftp().put(
            {"in/a.csv": "1\n", "in/b.txt": "22", "in/sub/c.csv": "3", "in/old.log": "x", "in/big": "xyz"}
        ),
        project.job(),
    )
    project.write("out/new.csv", "new")
    files = ftp(job, "tFTPFileList", '"*.csv"', '"s*"', REMOTEDIR='"in"', MOVE_TO_THE_CURRENT_DIRECTORY=True)
    job.link(
        files,
        ftp(
            job,
            "tFTPGet",
            '(String) globalMap.get("tFTPFileList_1_CURRENT_FILE")',
            LOCALDIR='"got"',
            PRINT_MESSAGE=True,
        ),
        ITERATE,
    )
    properties = ftp(job, "tFTPFileProperties", schema="basename size:Long mtime:Long", FILENAME='"b.txt"')
    os.utime(server.root / "in/b.txt", (0, 5))
    log(job, properties, "basename size:Long mtime:Long")
    in_turn(
        job,
        job.step(
            "tFTPConnection", HOST=quoted(HOST), PORT=server.port, USER=quoted(USER), PASS=quoted(PASSWORD)
        ),
        files,
        ftp(job, "tFTPGet", '"*"', LOCALDIR='"all"', MODE="binary"),
        ftp(job, "tFTPPut", ('"*.csv"', '"sent.csv"'), LOCALDIR='"out"'),
        ftp(job, "tFTPRename", ('"a.csv"', '"sub/a.done"')),
        ftp(job, "tFTPDelete", '"*.log"'),
        ftp(job, "tFTPTruncate", '"big"'),
        ftp(job, "tFTPFileExist", FILENAME='"a.csv"'),
        properties,
        job.step("tFTPClose", CONNECTION="tFTPConnection_1"),
        tell(
            job,
            "tFTPFileList_1_NB_FILE",
            "tFTPGet_2_NB_FILE",
            "tFTPPut_1_NB_FILE",
            "tFTPDelete_1_CURRENT_STATUS",
            "tFTPFileExist_1_EXISTS",
        ),
    )
    same(once(job), ["file [a.csv] downloaded successfully.", "b.txt|2|5000", "2 5 1 File deleted. false"])
    same(
        (tree(project.files / "got"), len(tree(project.files / "all")), server.logins),
        ({"a.csv": "1\n"}, 5, 1),
    )
    same(
        tree(server.root / "in"),
        {"b.txt": "22", "sub/a.done": "1\n", "sub/c.csv": "3", "sent.csv": "new", "big": ""},
    )


def test_sftp_ftps_and_scp(project):
    ssh, secure, job = Sftp().put({"in/a": "a"}), Ftp(secure=True), project.job()
    project.write("trust.jks", java_key_store(certificate()))
    login = {
        "HOST": quoted(HOST),
        "PORT": ssh.port,
        "USERNAME": quoted(ssh.user),
        "AUTH_METHOD": "PUBLICKEY",
        "PRIVATEKEY": quoted(str(ssh.key)),
        "PASSPHRASE": '"secret"',
    }
    every = table("FILEMASK NEWNAME", ('"*"', '""'))
    in_turn(
        job,
        job.step("tFTPGet", SFTP=True, REMOTEDIR='"in"', LOCALDIR='"got"', FILES=every, **login),
        job.step(
            "tFTPPut",
            FTPS=True,
            SECURITY_MODE="EXPLICIT",
            HOST=quoted(HOST),
            PORT=21,
            FTPS_PORT=secure.port,
            USERNAME=quoted(USER),
            PASSWORD=quoted(PASSWORD),
            KEYSTORE_FILE='"trust.jks"',
            LOCALDIR='"got"',
            FILES=every,
        ),
        job.step("tSCPConnection", **login),
        ftp(job, "tSCPPut", FILELIST=table("SOURCE", ('"got/a"',))),
        ftp(job, "tSCPRename", FROMNAME='"a"', TONAME='"b"'),
        ftp(job, "tSCPGet", FILELIST=table("SOURCE", ('"b"',)), LOCALDIR='"got"'),
        ftp(job, "tSCPDelete", FILELIST=table("SOURCE", ('"in/a"',), ('"none"',))),
    )
    assert "tFTPGet_1.host-key" in json.dumps(job.check()["notes"])
    once(job, *(f"--set={step}.host-key={ssh.fingerprint}" for step in ("tFTPGet_1", "tSCPConnection_1")))
    same(
        (tree(secure.root), tree(ssh.root), tree(project.files / "got")),
        ({"a": "a"}, {"b": "a"}, {"a": "a", "b": "a"}),
    )


def test_send_mail(project):
    server, job = Smtp(), project.job()
    project.write("a.csv", "1")
    step = job.step(
        "tSendMail",
        "to cc",
        SMTP_HOST=quoted(HOST),
        SMTP_PORT=server.port,
        AUTH_USERNAME=quoted(USER),
        AUTH_PASSWORD=quoted(PASSWORD),
        FROM='"ann@example.com"',
        NEED_PERSONAL_NAME=True,
        PERSONAL_NAME='"Ann"',
        TO="row1.to",
        CC="row1.cc",
        SUBJECT='"For " + row1.to',
        MESSAGE='"Dear\n" +\nrow1.to',
        IMPORTANCE="High",
        CHECK_ATTACHMENT=False,
        DIE_ON_ERROR=False,
        ATTACHMENTS=table("FILE", ('"a.csv"',), ('"none"',)),
    )
    log(
        job,
        job.link(
            rows(job, "to cc", ("nobody@example.com", None), ("a@example.com;b@example.com", None)), step
        ),
        "to cc",
    )
    same(len(once(job)), 2)
    (sent,) = server.mails
    same(
        (sent.rcpt_tos, sent.message["From"], sent.message["X-Priority"]),
        (["a@example.com", "b@example.com"], "Ann <ann@example.com>", "1"),
    )
    same(sent.message.get_body().get_content(), "Dear\r\na@example.com;b@example.com")
    same([part.get_filename() for part in sent.message.iter_attachments()], ["a.csv"])


def test_what_is_not_supported_is_a_problem(project):
    job = project.job()
    client(job, Web(), NEED_AUTH=True, AUTH_TYPE="SAML", SERVICE_LOCATOR=True)
    job.step("tFileFetch", URI=quoted(Web().url), READ_COOKIE=True)
    job.step("tSetKeystore", SSL_TRUSTSERVER_TRUSTSTORE='"a"', TRUSTSTORE_TYPE="PKCS12")
    problems = job.problems()
    assert all(word in problems for word in ("SAML", "SERVICE_LOCATOR", "READ_COOKIE", "must be JKS")), (
        problems
    )


run_tests(in_projects(globals()))
