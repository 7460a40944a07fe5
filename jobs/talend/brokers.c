#include "jobs/talend/brokers.h"

#include "jobs/talend/subjobs.h"

gboolean
mr_talend_chooses (MrTalendStep *step, const char *name, const char *choice)
{
  return g_ascii_strcasecmp (mr_talend_get (step, name, ""), choice) == 0;
}

const char *
mr_talend_java_or (MrTalendStep *step, const char *name, const char *fallback)
{
  const char *java = mr_talend_expression (step, mr_talend_get (step, name, fallback));

  return java ? java : fallback;
}

MrTalendStep *
mr_talend_mom_session (MrTalendStep *step)
{
  const char *id = mr_talend_get (step, "CONNECTION", "");
  MrTalendStep *connection = mr_talend_find_step (step->import->item, id);

  if (!mr_talend_flag (step, "USE_CONNECTION", FALSE))
    return step;
  if (connection && g_str_equal (connection->kind, "tMomConnection"))
    return connection;
  mr_talend_problem (step, "its connection \"%s\" is no active tMomConnection", id);
  return step;
}

gboolean
mr_talend_is_websphere (MrTalendStep *session)
{
  return mr_talend_chooses (session, "SERVER", "WebSphere");
}

static gboolean
is_transacted (MrTalendStep *session)
{
  return mr_talend_flag (session, "IS_TRANSACTED", FALSE) && !mr_talend_is_websphere (session);
}

/* The usual ports of the brokers' own protocols give way to that of AMQP. */
static const char *
url_of (MrTalendStep *step, gboolean tls, const char *host, const char *port)
{
  gboolean is_usual = !*port || mr_talend_mentions ("1414 61616 61617", port);

  return mr_talend_printf (step, "%s://%s%s%s", tls ? "amqps" : "amqp", host, is_usual ? "" : ":",
                           is_usual ? "" : port);
}

static void
set_url (MrTalendStep *step, MrNode *node, const char *url)
{
  mr_talend_set (node, "url", url, NULL);
  mr_talend_note (step,
                  "the broker must speak AMQP 1.0 at %s; --set %s.url=amqp://HOST:PORT names another place",
                  url, step->id);
}

static void
set_login (MrTalendStep *session, MrNode *node, const char *host)
{
  const char *user = mr_talend_text (session, "USER", "\"\"");

  if (!*user)
    return;
  mr_talend_set (node, "user", user, NULL);
  mr_talend_set_password (session, node, "PASS", "broker", user, host);
  if (!g_str_has_prefix (mr_node_get (node, "url"), "amqps:"))
    mr_talend_set (node, "clear-password", "true", NULL);
}

void
mr_talend_set_mom_broker (MrTalendStep *step, MrTalendStep *session, MrNode *node, const char *address)
{
  const char *host = mr_talend_text (session, "SERVERADDRESS", "\"localhost\"");
  gboolean is_activemq = mr_talend_chooses (session, "SERVER", "ActiveMQ");

  if (!is_activemq && !mr_talend_is_websphere (session))
    mr_talend_problem (step, "the server %s does not speak AMQP 1.0", mr_talend_get (session, "SERVER", ""));
  if (is_activemq
      && (mr_talend_flag (session, "FAILOVER", FALSE) || mr_talend_flag (session, "STATIC", FALSE)))
    mr_talend_problem (step, "a list of servers is not supported");
  if (!is_activemq && mr_talend_flag (session, "SET_MQ_SSL_CIPHER", FALSE))
    mr_talend_problem (step, "SET_MQ_SSL_CIPHER is not supported: use amqps:// in its place");
  set_url (step, node,
           url_of (step, is_activemq && mr_talend_flag (session, "USE_SSL", FALSE), host,
                   mr_talend_text (session, "SERVERPORT", "\"\"")));
  mr_talend_set (node, "address", mr_talend_text (step, address, "\"\""), NULL);
  mr_talend_set (node, "topic", is_activemq && !mr_talend_chooses (step, "MSGTYPE", "Queue") ? "true" : NULL,
                 NULL);
  set_login (session, node, host);
}

/* NULL if it is none of a single broker that may speak AMQP. It is never quoted, as it may hold a password.
 */
static const char *
convert_jms_url (MrTalendStep *step, const char *url)
{
  g_autoptr (GRegex) form = g_regex_new (
      "^(?:failover:\\(?)?(tcp|nio|ssl|amqps?)://([^/?,()@:]+|\\[[^]]+])(?::(\\d+))?/?\\)?$", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (form, url, 0, &match))
    return NULL;

  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  if (g_str_has_prefix (parts[1], "amqp") && parts[3])
    return mr_talend_printf (step, "%s://%s:%s", parts[1], parts[2], parts[3]);
  return url_of (step, mr_talend_mentions ("ssl amqps", parts[1]), parts[2], parts[3] ? parts[3] : "");
}

void
mr_talend_set_jms_broker (MrTalendStep *step, MrNode *node, const char *address)
{
  const char *provider = mr_talend_constant (step, mr_talend_java_or (step, "CONTEXT_PROVIDER", "\"\""));
  const char *java = mr_talend_java_or (step, "SERVER_URL", "\"\""), *fixed = mr_talend_constant (step, java);
  const char *url =
      fixed ? convert_jms_url (step, fixed)
            : mr_talend_printf (step,
                                "${(%s).replaceFirst(\"^(tcp|nio):\", \"amqp:\").replaceFirst(\"^ssl:\", "
                                "\"amqps:\").replaceFirst(\":6161[67]$\", \"\")}",
                                java);

  if (provider && !mr_talend_mentions (provider, "activemq") && !mr_talend_mentions (provider, "qpid"))
    mr_talend_problem (step, "the provider %s is not one whose brokers are known to speak AMQP 1.0",
                       provider);
  else if (!url)
    mr_talend_problem (step, "SERVER_URL must name one server by tcp, ssl, amqp or amqps, without options");
  if (mr_talend_table (step, "ADVANCED_PROPERTIES").count)
    mr_talend_problem (step, "ADVANCED_PROPERTIES are not supported");
  if (!mr_talend_chooses (step, "PROCESSING_MODE", "CONTENT"))
    mr_talend_problem (step, "raw messages are Java objects, and are not supported: choose Message Content");
  set_url (step, node, url ? url : "amqp://localhost");
  mr_talend_set (node, "address", mr_talend_text (step, address, "\"\""), NULL);
  mr_talend_set (node, "topic", mr_talend_chooses (step, "MSGTYPE", "Queue") ? NULL : "true", NULL);
  if (mr_talend_flag (step, "USER_IDENTITY", FALSE))
    set_login (step, node, NULL);
}

/* Whether a tMomCommit or a tMomRollback is for that session. */
static gboolean
is_for (MrTalendStep *ending, const MrTalendStep *session)
{
  MrTalendStep *named = mr_talend_find_step (ending->import->item, mr_talend_get (ending, "CONNECTION", ""));

  return named && mr_talend_mom_session (named) == session;
}

/* Whether `ending` is in the subjob of `step`, or follows it at once by such links alone. */
static gboolean
follows (MrTalendStep *ending, MrTalendStep *step, MrLinkStyle whole, MrLinkStyle part)
{
  for (guint i = 0; i < ending->inputs->len; i++) {
    const MrTalendLink *link = ending->inputs->pdata[i];
    gboolean fits = link->style == whole || link->style == part
                    || (whole == MR_LINK_SUBJOB_OK && mr_talend_carries_rows (link));

    if (!fits || mr_talend_head (link->source) != mr_talend_head (step))
      return FALSE;
  }
  return ending->inputs->len > 0;
}

void
mr_talend_check_mom_endings (MrTalendStep *step, MrTalendStep *session)
{
  const GPtrArray *steps = step->import->item->steps;
  gboolean waits = is_transacted (session) || mr_talend_is_websphere (session), has_commit = FALSE;

  for (guint i = 0; waits && i < steps->len; i++) {
    MrTalendStep *ending = steps->pdata[i];
    gboolean commits = g_str_equal (ending->kind, "tMomCommit");

    if ((!commits && !g_str_equal (ending->kind, "tMomRollback")) || !is_for (ending, session))
      continue;
    has_commit |= commits;
    if (commits ? !follows (ending, step, MR_LINK_SUBJOB_OK, MR_LINK_COMPONENT_OK)
                : !follows (ending, step, MR_LINK_SUBJOB_ERROR, MR_LINK_COMPONENT_ERROR))
      mr_talend_problem (step,
                         "its messages are committed with its subjob, so %s must follow that directly, by %s",
                         ending->id, commits ? "an OK link" : "an error link");
  }
  if (session != step && is_transacted (session) && !has_commit)
    mr_talend_problem (step, "no tMomCommit commits its work on %s", session->id);
}
