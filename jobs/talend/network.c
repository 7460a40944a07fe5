/* Mail, and what a job sets for all its connections. */
#include "jobs/talend/network.h"

/* Settings */

const char *
mr_talend_lenient_template (MrTalendStep *step, const char *java)
{
  const char *tidy = mr_talend_expression (step, java), *template = mr_talend_template (step, java);

  return !tidy || !g_str_has_prefix (template, "${") || strchr (tidy, '+')
                 || g_str_has_prefix (tidy, "context.")
             ? template
             : mr_talend_printf (step, "${java.util.Objects.toString(%s, \"\")}", tidy);
}

const char *
mr_talend_join_lines (MrTalendStep *step, const char *java, const char *joint)
{
  g_autoptr (GString) joined = g_string_new (NULL);
  gboolean in_text = FALSE;

  for (const char *at = java; *at; at++)
    if (*at == '\r' || *at == '\n') {
      at += at[0] == '\r' && at[1] == '\n';
      g_string_append (joined, in_text ? joint : " ");
    } else {
      gssize size = *at == '\\' && at[1] ? 2 : g_str_has_prefix (at, "'\"'") && !in_text ? 3 : 1;

      in_text ^= *at == '"';
      g_string_append_len (joined, at, size);
      at += size - 1;
    }
  return mr_talend_printf (step, "%s", joined->str);
}

const char *
mr_talend_optional_secret (MrTalendStep *step, const char *name, const char *host)
{
  const char *value = mr_talend_secret (step, name, host);

  return value && g_str_has_prefix (value, "${System.getenv(") ? mr_talend_lenient_template (
             step, mr_talend_printf (step, "%.*s", (int) strlen (value) - 3, value + 2))
                                                               : value;
}

void
mr_talend_add_pairs (MrTalendStep *step, const char *element, const char *table, const char *name_cell,
                     const char *value_cell)
{
  MrTalendTable pairs = mr_talend_table (step, table);

  for (guint i = 0; i < pairs.count; i++) {
    const char *name = mr_talend_template (step, mr_talend_cell (pairs, i, name_cell));

    if (!*name)
      continue;

    MrNode *node = mr_node_add (step->node, element);
    mr_talend_set (node, "name", name, NULL);
    mr_talend_set (node, "value",
                   mr_talend_lenient_template (
                       step, mr_talend_hide_secrets (step, mr_talend_cell (pairs, i, value_cell), name)),
                   NULL);
  }
}

void
mr_talend_set_proxy (MrTalendStep *step, MrTalendStep *source, const char *scheme)
{
  const char *host = mr_talend_text (source, "PROXY_HOST", "\"\""),
             *user = mr_talend_text (source, "PROXY_USERNAME", "\"\"");

  mr_talend_set (
      step->node, "proxy",
      mr_talend_printf (step, "%s://%s:%s", scheme, host, mr_talend_text (source, "PROXY_PORT", "8080")),
      NULL);
  mr_talend_set (step->node, "proxy-user", user, "");
  mr_talend_set (step->node, "proxy-password",
                 *user ? mr_talend_optional_secret (source, "PROXY_PASSWORD", host) : NULL, NULL);
}

/* tSetProxy and tSetKeystore. Talend sets properties of the process; here each step of the job gets them. */

/* Java's `*.example.com | 10.1.*` as domains and networks. */
static const char *
direct_hosts (MrTalendStep *source)
{
  g_auto (GStrv) hosts = g_strsplit (mr_talend_fixed (source, "NONPROXYHOSTS", "\"\""), "|", -1);
  const char *list = NULL;

  for (char **each = hosts; *each; each++) {
    const char *host = g_strstrip (*each) + (g_str_has_prefix (g_strstrip (*each), "*.") ? strlen ("*.") : 0);
    int parts[3] = { 0 }, count = 0;

    if (g_regex_match_simple ("^(\\d+\\.){1,3}\\*$", host, 0, 0)) {
      for (const char *at = host; *at != '*'; at = strchr (at, '.') + 1)
        parts[count++] = (int) g_ascii_strtoll (at, NULL, 10);
      host = mr_talend_printf (source, "%d.%d.%d.0/%d", parts[0], parts[1], parts[2], 8 * count);
    }
    if (strchr (host, '*'))
      mr_talend_problem (source, "the host %s in NONPROXYHOSTS is neither a domain nor a network", host);
    list = *host ? mr_talend_join (source, list, ",", host) : list;
  }
  return list;
}

static void
take_proxy (MrTalendStep *step, MrTalendStep *source)
{
  const char *type = mr_talend_get (source, "PROXY_TYPE", "HTTP_PROXY"),
             *url = mr_talend_attribute (step->node, "url");
  gboolean is_http = g_str_equal (step->node->name, "http-request"),
           is_socks = g_str_equal (type, "SOCKS_PROXY");
  gboolean applies = is_socks
                     || (g_str_equal (type, "HTTP_PROXY")
                             ? (is_http && !strstr (url, "https://")) || g_str_has_prefix (url, "sftp:")
                             : g_str_equal (type, "HTTPS_PROXY") && is_http && !strstr (url, "http://"));

  if (!applies || mr_node_get (step->node, "proxy"))
    return;
  mr_talend_set_proxy (step, source, is_socks ? "socks5h" : "http");
  mr_talend_set (step->node, "no-proxy", is_socks ? NULL : direct_hosts (source), NULL);
}

static void
take_keystore (MrTalendStep *step, MrTalendStep *source)
{
  if (mr_node_get (step->node, "ca-file") || g_str_has_prefix (step->node->name, "ftp-"))
    return;
  mr_talend_set_path (source, step->node, "ca-file", "SSL_TRUSTSERVER_TRUSTSTORE");
  if (!mr_talend_flag (source, "VERIFY_NAME", TRUE) && !mr_node_get (step->node, "verify"))
    mr_talend_set (step->node, "verify", "issuer", NULL);
  if (!mr_talend_flag (source, "NEED_CLIENT_AUTH", FALSE))
    return;
  mr_talend_set_path (source, step->node, "certificate", "SSL_KEYSTORE");
  mr_talend_set (step->node, "key-password",
                 mr_talend_optional_secret (source, "SSL_KEYSTORE_PASSWORD", NULL), NULL);
}

void
mr_talend_set_route (MrTalendStep *step)
{
  const GPtrArray *steps = step->import->item->steps;

  for (guint i = 0; i < steps->len; i++) {
    MrTalendStep *source = steps->pdata[i];

    if (g_str_equal (source->kind, "tSetProxy"))
      take_proxy (step, source);
    else if (g_str_equal (source->kind, "tSetKeystore"))
      take_keystore (step, source);
  }
}

/* `key` tells apart those that do not replace each other. */
static void
add_setter (MrTalendStep *step, const char *key)
{
  const GPtrArray *steps = step->import->item->steps;

  mr_talend_add (step, "branch");
  for (guint i = 0; i < steps->len; i++) {
    const MrTalendStep *other = steps->pdata[i];

    if (g_str_equal (other->kind, "tRunJob")
        || g_str_equal (mr_talend_value (other->element, "USEURL"), "true"))
      mr_talend_problem (step, "%s does not reach %s", step->kind, other->id);
    else if (other != step && g_str_equal (other->kind, step->kind)
             && g_str_equal (mr_talend_value (other->element, key), mr_talend_value (step->element, key)))
      mr_talend_problem (step, "%s holds for the whole job, so it cannot be changed by %s", step->kind,
                         other->id);
  }
}

static void
translate_proxy (MrTalendStep *step)
{
  add_setter (step, "PROXY_TYPE");
}

static void
translate_keystore (MrTalendStep *step)
{
  add_setter (step, "ACTIVATE");
  if (!g_str_equal (mr_talend_get (step, "TRUSTSTORE_TYPE", "JKS"), "JKS"))
    mr_talend_problem (step, "a trust store must be JKS");
  if (mr_talend_flag (step, "NEED_CLIENT_AUTH", FALSE)
      && !g_str_equal (mr_talend_get (step, "KEYSTORE_TYPE", "JKS"), "PKCS12"))
    mr_talend_problem (step, "a client's key store must be PKCS12");
}

/* tSendMail */

static void
set_mail_server (MrTalendStep *step, MrNode *node)
{
  const char *host = mr_talend_text (step, "SMTP_HOST", "\"\""),
             *port = mr_talend_text (step, "SMTP_PORT", "25");
  const char *mode =
      mr_talend_get (step, "AUTH_MODE", mr_talend_flag (step, "NEED_AUTH", TRUE) ? "BASIC" : "NO_AUTH");
  gboolean upgrades = mr_talend_flag (step, "STARTTLS", FALSE);
  gboolean is_implicit = mr_talend_flag (step, "SSL", FALSE) && !(upgrades && g_str_equal (port, "587"));

  mr_talend_set (node, "url", mr_talend_printf (step, "smtp%s://%s:%s", is_implicit ? "s" : "", host, port),
                 NULL);
  mr_talend_set (node, "starttls", upgrades || is_implicit ? NULL : "never", NULL);
  if (mr_talend_flag (step, "SET_LOCALHOST", FALSE))
    mr_talend_set (node, "client-name", mr_talend_text (step, "LOCALHOST", NULL), NULL);
  if (g_str_equal (mode, "BASIC")) {
    mr_talend_set (node, "user", mr_talend_text (step, "AUTH_USERNAME", NULL), "");
    mr_talend_set_password (step, node, "AUTH_PASSWORD", "smtp", mr_node_get (node, "user"), host);
  } else if (!g_str_equal (mode, "NO_AUTH")) {
    mr_talend_problem (step, "the log-in %s is not supported", mode);
  }
  mr_talend_set_route (step);
}

static void
add_attachments (MrTalendStep *step, MrNode *node)
{
  MrTalendTable files = mr_talend_table (step, "ATTACHMENTS");
  gboolean are_needed = mr_talend_flag (step, "CHECK_ATTACHMENT", TRUE);

  for (guint i = 0; i < files.count; i++) {
    MrNode *attachment = mr_node_add (node, "attachment");

    mr_talend_set (attachment, "file", mr_talend_path_template (step, mr_talend_cell (files, i, "FILE")),
                   NULL);
    mr_talend_set (attachment, "if-missing", are_needed ? NULL : "pass", NULL);
  }
}

static void
translate_mail (MrTalendStep *step)
{
  static const char *const texts[][2] = {
    { "sender", "FROM" }, { "to", "TO" }, { "cc", "CC" }, { "bcc", "BCC" }, { "subject", "SUBJECT" }
  };
  static const char *const lists[] = { "to", "cc", "bcc" };
  MrNode *node = mr_talend_add (step, "send-mail");
  const char *importance = mr_talend_get (step, "IMPORTANCE", "Normal");

  set_mail_server (step, node);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    mr_talend_set (node, texts[i][0],
                   mr_talend_lenient_template (step, mr_talend_get (step, texts[i][1], "\"\"")), "");
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (mr_node_get (node, lists[i]) && g_str_has_prefix (mr_node_get (node, lists[i]), "${"))
      mr_talend_set (node, "address-lists", "true", NULL);
  if (mr_talend_flag (step, "NEED_PERSONAL_NAME", FALSE))
    mr_talend_set (node, "sender-name", mr_talend_text (step, "PERSONAL_NAME", NULL), "");
  mr_talend_set (node, g_str_equal (mr_talend_get (step, "TEXT_SUBTYPE", "plain"), "html") ? "html" : "text",
                 mr_talend_lenient_template (
                     step, mr_talend_join_lines (step, mr_talend_get (step, "MESSAGE", "\"\""), "\\n")),
                 NULL);
  add_attachments (step, node);
  mr_talend_add_pairs (step, "header", "HEADERS", "KEY", "VALUE");
  if (!g_str_equal (importance, "Normal")) {
    MrNode *header = mr_node_add (node, "header");

    mr_talend_set (header, "name", "X-Priority", NULL);
    mr_talend_set (header, "value", g_str_equal (importance, "High") ? "1" : "5", NULL);
  }
  mr_talend_set (node, "die-on-error", mr_talend_flag (step, "DIE_ON_ERROR", TRUE) ? NULL : "false", NULL);
  mr_talend_pass_on (step);
}

const MrTalendTranslator mr_talend_network[] = {
  { "tSendMail", translate_mail, .becomes = "send-mail", .limits = "OAuth" },
  { "tSetKeystore", translate_keystore, .becomes = "branch",
    .limits = "a trust store that is not JKS, a key store that is not PKCS12; child jobs",
    .ignores = "VERIFY_NAME" },
  { "tSetProxy", translate_proxy, .becomes = "branch", .limits = "child jobs; changing the proxy" },
  { .kind = NULL },
};
