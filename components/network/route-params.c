#include "components/network/route-params.h"

#include "engine/run/shared.h"
#include "formats/json/scan.h"
#include "formats/json/writer.h"

const MrParam mr_route_params[] = {
  { .name = "connect-timeout",
    MR_DURATION (MrRoute, connect_timeout),
    .fallback = G_STRINGIFY (MR_USUAL_CONNECT_SECONDS) "s",
    .doc = "How long it may take to connect. 0 is no limit, here and in the next two." },
  { .name = "timeout",
    MR_DURATION (MrRoute, timeout),
    .fallback = G_STRINGIFY (MR_USUAL_SILENT_SECONDS) "s",
    .doc = "How long the server may be silent." },
  { .name = "time-limit",
    MR_DURATION (MrRoute, time_limit),
    .fallback = "0",
    .doc = "How long one transfer may take in all." },
  { .name = "verify",
    MR_CHOICE (MrRoute, verify, MR_CHOICES ("all", "issuer", "nothing")),
    .fallback = "all",
    .doc = "What is checked of the server's certificate: its issuer and its host name, or less. Only "
           "`nothing` takes any host key of SFTP." },
  { .name = "ca-file",
    MR_PATH (MrRoute, ca_file),
    .doc = "The authorities to trust in place of the system's, as PEM or JKS." },
  { .name = "certificate",
    MR_PATH (MrRoute, certificate),
    .doc = "The client's certificate: PEM, or PKCS #12 if it is named *.p12 or *.pfx." },
  { .name = "key",
    MR_PATH (MrRoute, key),
    .doc = "Its private key, if that is a file of its own; or the private key for SFTP." },
  { .name = "key-password",
    MR_TEXT (MrRoute, key_password),
    .holds = MR_HOLDS_SECRET,
    .doc = "What the key is locked with." },
  { .name = "proxy",
    MR_TEXT (MrRoute, proxy),
    .doc = "Such as http://HOST:3128 or socks5h://HOST:1080, or empty for none. By default https_proxy and "
           "its like in the environment say." },
  { .name = "proxy-user", MR_TEXT (MrRoute, proxy_user), .doc = "Who logs in to the proxy." },
  { .name = "proxy-password",
    MR_TEXT (MrRoute, proxy_password),
    .holds = MR_HOLDS_SECRET,
    .doc = "The password for that." },
  { .name = "no-proxy",
    MR_TEXT (MrRoute, no_proxy),
    .doc = "Hosts, domains and networks to reach directly, separated by commas." },
  { .name = NULL },
};

const MrParam mr_named_text_params[] = {
  { .name = "name", MR_TEXT (MrNamedText, name), .required = TRUE, .doc = "The name." },
  { .name = "value", MR_TEXT (MrNamedText, value), .required = TRUE, .doc = "The value." },
  { .name = NULL },
};

static gboolean
ends_in_string (const char *json)
{
  gboolean inside = FALSE;

  for (; *json; json += inside && *json == '\\' && json[1] ? 2 : 1)
    inside ^= *json == '"';
  return inside;
}

gboolean
mr_insert_in_json (GString *text, const char *value, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText piece = mr_text_copy (mr_text_of (value), arena);
  MrJsonScanner scanner = mr_json_scanner (piece, arena);

  if (ends_in_string (text->str))
    piece = mr_json_escape (piece, FALSE, arena);
  else if (!mr_json_skip_all (&scanner))
    return mr_fail (error, MR_ERROR_DATA, "%s is no JSON value. For text, put the ${...} in quotes",
                    mr_text_show (piece, arena));
  g_string_append_len (text, piece.data, (gssize) piece.size);
  return TRUE;
}

gboolean
mr_insert_in_markup (GString *text, const char *value, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (value, -1), *escaped = g_markup_escape_text (valid, -1);

  g_string_append (text, escaped);
  return TRUE;
}

gboolean
mr_check_header_name (const char *name, GError **error)
{
  if (*name && !name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "!#$%&'*+-.^_`|~")])
    return TRUE;

  g_autofree char *shown = mr_show_reply (name);
  return mr_fail (error, MR_ERROR_DATA, "\"%s\" cannot be the name of a header", shown);
}

gboolean
mr_route_bind (MrStep *step, const char *url, MrAddressCheck check, GError **error)
{
  return mr_transfer_driver (error) && mr_login_check_url (step, url, check, error);
}

static void
release (gpointer data)
{
  MrKept *kept = data;

  kept->free (g_steal_pointer (&kept->thing));
}

void
mr_keep_for_turns (MrStep *step, MrKept *kept, void *thing, GDestroyNotify free)
{
  *kept = (MrKept){ thing, free };
  mr_step_keep_for_turns (step, kept, release);
}

void
mr_refuse_row (MrTask *task, guint32 row, GError *error)
{
  MrArena *arena = mr_task_arena (task);

  if (g_error_matches (error, MR_ERROR, MR_ERROR_STOPPED)
      || g_error_matches (error, MR_ERROR, MR_ERROR_CLOSED)) {
    mr_task_fail_with (task, error);
    return;
  }
  mr_faults_add (mr_task_faults (task), arena,
                 (MrFault){ .row = row, .reason = mr_arena_printf (arena, "%s", error->message) });
  g_error_free (error);
}
