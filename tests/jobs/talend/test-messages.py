"""Talend's components of message brokers, against a mock."""

from brokers import HOST, Mock, proton
from control import ERROR, SUBJOB_ERROR, SUBJOB_OK, die, log, say
from mapper import rows
from proton import Message
from talend import in_projects, quoted, same
from tap import run_tests

RECEIVED = "from message"


def server(broker):
    return {"SERVER": "ActiveMQ", "SERVERADDRESS": quoted(HOST), "SERVERPORT": broker.endpoint.port}


def mom_input(job, broker, schema=RECEIVED, **settings):
    usual = {"FROM": '"inbox"', "MSGTYPE": "Queue", "KEEPLISTENING": False, "USEMAX": True}
    usual["MAXMSG"] = len(broker.queues.get("inbox", "x"))
    return job.step("tMomInput", schema, **server(broker) | usual | settings)


def mom_output(job, broker, schema="message", **settings):
    return job.step(
        "tMomOutput", schema, **server(broker) | {"TO": '"outbox"', "MSGTYPE": "Queue"} | settings
    )


def jms(job, kind, url, **settings):
    usual = {
        "CONTEXT_PROVIDER": '"org.apache.activemq.jndi.ActiveMQInitialContextFactory"',
        "SERVER_URL": url,
        "MSGTYPE": "Queue",
        "PROCESSING_MODE": "CONTENT",
        "FROM": '"inbox"',
        "TO": '"outbox"',
    }
    return job.step(kind, "messageContent", **usual | settings)


def out(job, *arguments, **options):
    return job.run(*arguments, twice=False, **options).out


def bodies(broker):
    return [each.body for each in broker.messages("outbox")]


def test_an_input_gives_bodies_headers_and_properties(project):
    job = project.job()
    schema = f"{RECEIVED} id made:long size:int"
    message = Message(id="m", body="text", creation_time=2, properties={"size": proton.int32(7)})
    with Mock(inbox=[message]) as broker:
        headers = [
            {"JMS_HEADER_NAME": "JMSMessageID", "REFERENCE_COLUMN": "id"},
            {"JMS_HEADER_NAME": "JMSTimestamp", "REFERENCE_COLUMN": "made"},
        ]
        size = {"JMS_PROPERTIES_NAME": '"size"', "JMS_PROPERTIES_TYPE": "Int", "REFERENCE_COLUMN": "size"}
        read = mom_input(
            job,
            broker,
            schema,
            GET_JMS_HEADER=True,
            JMS_HEADERS=headers,
            GET_JMS_PROPERTIES=True,
            JMS_PROPERTIES=[size],
        )
        log(job, read, schema)
        assert any("must speak AMQP 1.0" in str(note) for note in job.check()["notes"])
        same(out(job), "inbox|text|m|2000|7\n")
        assert not broker.queues["inbox"]


def test_a_file_is_replaced_once_and_the_count_is_of_all_messages(project):
    job = project.job()
    project.write("out.csv", "of an earlier run\n")
    with Mock(inbox=[Message(id=n, body=f"m{n}") for n in range(3)]) as broker:
        read = mom_input(job, broker)
        job.link(
            read,
            job.step(
                "tFileOutputDelimited", RECEIVED, FILENAME='"out.csv"', APPEND=False, INCLUDEHEADER=True
            ),
        )
        job.link(
            read,
            job.step("tJava", CODE='System.out.println(globalMap.get("tMomInput_1_NB_LINE"));'),
            SUBJOB_OK,
        )
        same(out(job), "3\n")
    same(project.read("out.csv"), "from;message\ninbox;m0\ninbox;m1\ninbox;m2\n")


def test_maps_and_bytes_go_there_and_back(project):
    job = project.job()
    schema = "name age:int"
    with Mock(maps=[], raw=[]) as broker:
        source = rows(job, schema, ("Rex", 3))
        job.link(source, mom_output(job, broker, schema, TO='"maps"', MESSAGE_BODY_TYPE="Map"))
        job.link(rows(job, "message", "é"), mom_output(job, broker, TO='"raw"', MESSAGE_BODY_TYPE="Bytes"))
        log(job, mom_input(job, broker, schema, FROM='"maps"', MESSAGE_BODY_TYPE="Map"), schema)
        log(job, mom_input(job, broker, FROM='"raw"', MESSAGE_BODY_TYPE="Bytes"), RECEIVED)
        same(out(job), "Rex|3\nraw|é\n")


def test_an_output_sets_headers_and_properties(project):
    job = project.job()
    headers = [
        {"JMS_HEADER_NAME": name, "JMS_HEADER_VALUE": value}
        for name, value in [
            ("JMSCorrelationID", '"for " + row1.message'),
            ("JMSPriority", "7"),
            ("JMSExpiration", "5000"),
        ]
    ]
    size = {
        "JMS_PROPERTIES_NAME": '"size"',
        "JMS_PROPERTIES_TYPE": "Short",
        "JMS_PROPERTIES_VALUE": "(short) 2",
    }
    with Mock(outbox=[]) as broker:
        send = mom_output(
            job,
            broker,
            MSGTYPE="Topic",
            SET_JMS_HEADER=True,
            JMS_HEADERS=headers,
            SET_JMS_PROPERTIES=True,
            JMS_PROPERTIES=[size],
        )
        job.link(rows(job, "message", "a", None), send)
        out(job)
        first, _ = broker.messages("outbox")
        assert bodies(broker) == ["a", "null"] and broker.links == [("outbox", "topic", False)]
    assert (first.correlation_id, first.priority, first.ttl, first.durable) == ("for a", 7, 5, False)
    assert isinstance(first.properties["size"], proton.short)


def transacted(job, broker):
    """Gives the source of the subjob that sends, and a function that makes a commit or a rollback."""
    connection = job.step("tMomConnection", IS_TRANSACTED=True, **server(broker))
    source = job.link(connection, rows(job, "message", "a", "b"), SUBJOB_OK)
    stale = {"SERVER": "WebSphere", "SERVERPORT": 1, "DELIVERY_MODE": "PERSISTENT"}
    job.link(source, mom_output(job, broker, USE_CONNECTION=True, CONNECTION=connection.id, **stale))
    return source, lambda kind: job.step(kind, CONNECTION=connection.id, CLOSE=True)


def test_a_transacted_connection_sends_all_or_nothing(project):
    for fails in False, True:
        job = project.job()
        with Mock(outbox=[]) as broker:
            source, ending = transacted(job, broker)
            job.link(source, ending("tMomCommit"), SUBJOB_OK)
            job.link(source, ending("tMomRollback"), SUBJOB_ERROR)
            if fails:
                job.link(source, die(job))
            out(job, status=None)
            assert [(each.body, each.durable) for each in broker.messages("outbox")] == (
                [] if fails else [("a", True), ("b", True)]
            )


def test_a_commit_or_a_rollback_that_means_something_else_is_a_problem(project):
    broker = Mock()
    job = project.job()
    transacted(job, broker)
    assert "no tMomCommit" in job.problems()
    for kind, link, is_direct in (
        ("tMomCommit", SUBJOB_OK, False),
        ("tMomCommit", ERROR, True),
        ("tMomRollback", SUBJOB_OK, True),
    ):
        job = project.job()
        source, ending = transacted(job, broker)
        job.link(
            source if is_direct else job.link(source, say(job, "between"), SUBJOB_OK), ending(kind), link
        )
        assert "must follow that directly" in job.problems()


def test_jms_steps_take_their_server_from_a_constant_or_a_context(project):
    job = project.job()
    messages = [Message(body=side, properties={"Side": side}) for side in ("south", "north")]
    with Mock(inbox=messages, outbox=[]) as broker:
        url = f"tcp://{HOST}:{broker.endpoint.port}"
        job.context(url=url, most=("Integer", "1"))
        read = jms(
            job, "tJMSInput", "context.url", MSG_SELECTOR=quoted("Side = 'north'"), MAX_MSG="context.most"
        )
        job.link(read, jms(job, "tJMSOutput", quoted(url), DELIVERY_MODE="PERSISTENT"))
        out(job)
        assert bodies(broker) == ["north"] and len(broker.queues["inbox"]) == 1


def test_usual_ports_become_that_of_amqp_and_passwords_stay_behind(project):
    job = project.job()
    login = {"USER": '"ann"', "PASS": '"hunter2"'}
    mom_input(job, Mock(), SERVERADDRESS='"mq"', SERVERPORT='"61616"', USEMAX=False, TIMEOUT=5, **login)
    mom_input(
        job,
        Mock(),
        SERVER="WebSphere",
        SERVERADDRESS='"ibm"',
        SERVERPORT=1414,
        QUEUE='"Q1"',
        KEEPLISTENING=True,
    )
    jms(job, "tJMSInput", '"failover:(ssl://safe:61617)"', USER_IDENTITY=True, **login)
    text = job.imported()
    for words in 'url="amqp://mq"', 'idle-time="5"', 'url="amqp://ibm"', 'address="Q1"', 'url="amqps://safe"':
        assert words in text, text
    assert "hunter2" not in text and text.count("password-variable=") == 2 and job.check()["ok"]


def test_what_cannot_be_done_is_a_problem(project):
    broker = Mock()
    for make, words in [
        (lambda job: mom_input(job, broker, SERVER="JBoss"), "does not speak AMQP"),
        (lambda job: mom_input(job, broker, FAILOVER=True), "list of servers"),
        (lambda job: mom_input(job, broker, STARTSERVER=True), "STARTSERVER"),
        (lambda job: mom_input(job, broker, SERVER="WebSphere", QUEUE='"Q"', BROWSE=True), "BROWSE"),
        (lambda job: mom_input(job, broker, FROM='""'), "address"),
        (
            lambda job: mom_input(job, broker, USE_CONNECTION=True, CONNECTION="gone"),
            "no active tMomConnection",
        ),
        (lambda job: job.link(mom_input(job, broker), job.step("tJavaFlex", RECEIVED)), "would start anew"),
        (
            lambda job: job.link(
                mom_input(job, broker), job.step("tFileOutputXML", RECEIVED, FILENAME='"a.xml"')
            ),
            "would replace",
        ),
        (lambda job: jms(job, "tJMSInput", '"tcp://a:1"', PROCESSING_MODE="RAW"), "raw messages"),
        (
            lambda job: jms(job, "tJMSInput", '"tcp://a:1"', CONTEXT_PROVIDER='"com.tibco.Factory"'),
            "provider",
        ),
        (lambda job: jms(job, "tJMSInput", '"failover:(tcp://a:1,tcp://b:1)"'), "one server"),
    ]:
        job = project.job()
        make(job)
        assert words in job.problems(), (words, job.problems())


run_tests(in_projects(globals()))
