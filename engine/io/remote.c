#include "engine/io/remote.h"

#include "engine/data/error.h"
#include "engine/io/known-hosts.h"
#include "engine/io/remote-listing.h"
#include "engine/io/sys.h"
#include "engine/io/unique.h"

enum { LONGEST_LISTING = 256 << 20, TIDYING_MS = 1000, NO_SUCH_FILE = 550 };

struct MrRemote {
  const MrRemoteOptions *options;
  MrClient *client;
  MrAddress *address;
  gboolean is_ssh;
  char *server; /* the start of every URL */
  char *base;
  int known_keys;
  char *known_hosts; /* the path of that file, if it is open */

  /* Of one use. */
  char *site[2];
  gboolean as_text, is_tidying;
  const MrCancel *cancel;
};

MrRemote *
mr_remote_new (const MrRemoteOptions *options)
{
  return g_memdup2 (&(MrRemote){ options, .client = mr_client_new () }, sizeof (MrRemote));
}

static void
forget_address (MrRemote *remote)
{
  g_clear_pointer (&remote->address, mr_address_free);
  g_clear_pointer (&remote->server, g_free);
  g_clear_pointer (&remote->base, g_free);
  if (remote->known_hosts)
    mr_sys_close (remote->known_keys);
  g_clear_pointer (&remote->known_hosts, g_free);
}

void
mr_remote_free (MrRemote *remote)
{
  mr_client_free (remote->client);
  forget_address (remote);
  g_free (remote);
}

void
mr_remote_hang_up (MrRemote *remote)
{
  mr_client_hang_up (remote->client);
}

gboolean
mr_remote_was_denied (const MrRemote *remote)
{
  return mr_client_outcome (remote->client)->end == MR_TRANSFER_DENIED;
}

gboolean
mr_remote_was_refused (const MrRemote *remote)
{
  return mr_client_outcome (remote->client)->end == MR_TRANSFER_REFUSED;
}

gboolean
mr_remote_check_address (const MrAddress *address, GError **error)
{
  return (g_strv_contains ((const char *const[]){ "ftp", "ftpes", "ftps", "sftp", NULL }, address->scheme)
          && address->host && !address->query)
         || mr_fail (
             error, MR_ERROR_INVALID,
             "url: this is not of the form ftp://USER@HOST:PORT/FOLDER, or that with sftp, ftpes or ftps");
}

static gboolean
read_known_keys (MrRemote *remote, GError **error)
{
  const MrRoute *route = &remote->options->route;

  if (!remote->is_ssh || route->host_key || route->verify == MR_VERIFY_NOTHING)
    return TRUE;
  if ((remote->known_keys = mr_known_keys_open (route->known_hosts, remote->address, error)) < 0)
    return FALSE;
  remote->known_hosts = g_strdup_printf ("/proc/self/fd/%d", remote->known_keys);
  return TRUE;
}

gboolean
mr_remote_aim (MrRemote *remote, MrAddress *address, GError **error)
{
  const char *path = address->path;

  forget_address (remote);
  remote->address = address;
  if (!mr_remote_check_address (address, error) || !mr_client_check_address (address, error))
    return FALSE;
  remote->is_ssh = g_str_equal (address->scheme, "sftp");
  remote->server = g_uri_join (0, g_str_equal (address->scheme, "ftpes") ? "ftp" : address->scheme, NULL,
                               address->host, address->port ? address->port : -1, "", NULL, NULL);
  remote->base = g_uri_unescape_string (g_str_equal (path, "/")          ? ""
                                        : g_str_has_prefix (path, "/~/") ? path + strlen ("/~/")
                                                                         : path,
                                        NULL);
  return remote->base ? read_known_keys (remote, error)
                      : mr_fail (error, MR_ERROR_INVALID, "url: in its folder, write %% as %%25");
}

const MrAddress *
mr_remote_address (const MrRemote *remote)
{
  return remote->address;
}

gboolean
mr_remote_begin (MrRemote *remote, const char *site, gboolean as_text, const MrCancel *cancel, GError **error)
{
  if (remote->is_ssh && (site || as_text))
    return mr_fail (error, MR_ERROR_INVALID, "SFTP has no SITE commands, and transfers no text");
  if (site && mr_has_controls (site))
    return mr_fail (error, MR_ERROR_DATA, "site: this holds a line break or another control character");
  remote->site[0] = site ? g_strconcat ("SITE ", site, NULL) : NULL;
  remote->as_text = as_text;
  remote->cancel = cancel;
  return TRUE;
}

void
mr_remote_end (MrRemote *remote)
{
  /* The server would keep to the command for as long as the connection lasts. */
  if (remote->site[0])
    mr_remote_hang_up (remote);
  g_clear_pointer (&remote->site[0], g_free);
}

/* Paths */

static char *
join_path (const char *folder, const char *name)
{
  gboolean has_name = name && *name && !g_str_equal (name, ".");

  if (!folder || !*folder || g_str_equal (folder, ".") || (has_name && (*name == '/' || *name == '\'')))
    return g_strdup (has_name ? name : "");
  return has_name ? g_strconcat (folder, g_str_has_suffix (folder, "/") ? "" : "/", name, NULL)
                  : g_strdup (folder);
}

char *
mr_remote_path (const MrRemote *remote, const char *folder, const char *name)
{
  g_autofree char *inner = join_path (remote->base, folder);

  return join_path (inner, name);
}

void
mr_remote_move_to (MrRemote *remote, const char *path)
{
  g_free (remote->base);
  remote->base = g_strdup (path);
}

const char *
mr_remote_name (const char *path)
{
  return strrchr (path, '/') ? strrchr (path, '/') + 1 : path;
}

/* It ends in a slash, or is empty. */
static char *
folder_of (const char *path)
{
  return g_strndup (path, mr_remote_name (path) - path);
}

static char *
as_folder (const char *path)
{
  return g_strconcat (path, !*path || g_str_has_suffix (path, "/") ? "" : "/", NULL);
}

static gboolean
is_data_set (const MrRemote *remote, const char *path)
{
  return !remote->is_ssh && *path == '\'' && strchr (path + 1, '\'')
         && strchr ("/", strchr (path + 1, '\'')[1]);
}

gboolean
mr_remote_blame (const MrRemote *remote, const char *path, GError **error)
{
  g_autofree char *shown = mr_show_reply (path);

  g_prefix_error (error, "%s%s%s: ", remote->server, *path == '/' || !*path ? "" : "/~/", shown);
  return FALSE;
}

/* As the server spells it. */
static char *
encode (const MrRemote *remote, const char *text, GError **error)
{
  const char *encoding = remote->options->name_encoding;

  if (mr_has_controls (text))
    return mr_fail (error, MR_ERROR_DATA, "the name holds a line break or another control character"), NULL;
  return encoding ? g_convert (text, -1, encoding, "UTF-8", NULL, NULL, error) : g_strdup (text);
}

/* Transfers */

static char *
url_of (const MrRemote *remote, const char *path, GError **error)
{
  g_autofree char *bytes = encode (remote, path, error);
  g_autofree char *escaped = bytes ? g_uri_escape_string (bytes, "/", FALSE) : NULL;

  if (!escaped)
    return NULL;
  if (remote->is_ssh)
    return g_strconcat (remote->server, *path == '/' ? "" : "/~/", escaped, NULL);
  return g_strconcat (remote->server, "/", escaped, NULL);
}

static gboolean
run (MrRemote *remote, const char *path, MrTransfer transfer, MrTransferEnds ends, GError **error)
{
  const MrAddress *address = remote->address;
  g_autofree char *url = url_of (remote, path, error);
  MrRoute route = remote->options->route;

  route.known_hosts = remote->known_hosts;
  route.time_limit = remote->is_tidying ? TIDYING_MS : route.time_limit;
  ends.cancel = remote->is_tidying ? NULL : remote->cancel;
  transfer.url = url;
  transfer.route = &route;
  transfer.user = address->user || !remote->is_ssh ? address->user : g_get_user_name ();
  transfer.password = address->password;
  transfer.is_active = remote->options->is_active;
  transfer.start_tls = g_str_has_prefix (address->scheme, "ftp") && address->scheme[strlen ("ftp")]
                           ? MR_START_TLS_ALWAYS
                           : MR_START_TLS_NEVER;
  return url && mr_client_run (remote->client, &transfer, ends, error);
}

/* Whether the latest transfer failed for that reason. */
static gboolean
ended (const MrRemote *remote, MrTransferEnd end, const GError *failure)
{
  return g_error_matches (failure, MR_ERROR, MR_ERROR_IO) && mr_client_outcome (remote->client)->end == end;
}

/* Runs commands in a folder. SFTP has no such thing as being in one. */
static gboolean
run_commands (MrRemote *remote, const char *folder, char *const *commands, GError **error)
{
  return run (remote, remote->is_ssh ? "" : folder, (MrTransfer){ .asks_only = TRUE, .after = commands },
              (MrTransferEnds){ 0 }, error);
}

/* Gives `verb` and the paths, of which the second may be NULL. */
static char *
command (const MrRemote *remote, const char *verb, const char *path, const char *other, GError **error)
{
  g_autoptr (GString) text = g_string_new (verb);

  for (; path; path = g_steal_pointer (&other)) {
    g_autofree char *bytes = encode (remote, path, error);

    if (!bytes)
      return NULL;
    g_string_append (text, remote->is_ssh ? " \"" : " ");
    for (const char *at = bytes; *at; at++)
      g_string_append_c (g_string_append (text, remote->is_ssh && strchr ("\"\\", *at) ? "\\" : ""), *at);
    g_string_append (text, remote->is_ssh ? "\"" : "");
  }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

gboolean
mr_remote_connect (MrRemote *remote, GError **error)
{
  g_autofree char *folder = as_folder (remote->base);

  return run_commands (remote, folder, NULL, error) || mr_remote_blame (remote, remote->base, error);
}

/* Looking */

static gboolean
gather (void *text, MrText bytes, GError **error)
{
  return g_string_append_len (text, bytes.data, (gssize) bytes.size)->len <= LONGEST_LISTING
         || mr_fail (error, MR_ERROR_IO, "the listing is past the limit of 256 MiB");
}

/* Some servers, z/OS among them, refuse to list nothing. */
static char *
read_listing (MrRemote *remote, const char *path, MrTransfer transfer, GError **error)
{
  const MrTransferOutcome *outcome = mr_client_outcome (remote->client);
  const char *encoding = remote->options->name_encoding;
  g_autofree char *folder = as_folder (path);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;

  if (!run (remote, folder, transfer, (MrTransferEnds){ .take = gather, .data = text }, &failure)
      && !(ended (remote, MR_TRANSFER_REFUSED, failure) && outcome->status == NO_SUCH_FILE
           && g_regex_match_simple ("\\bno (files|data sets|members)", outcome->head->str,
                                    G_REGEX_CASELESS | G_REGEX_RAW, 0)))
    return g_propagate_error (error, g_steal_pointer (&failure)), NULL;
  return encoding ? g_convert (text->str, -1, "UTF-8", encoding, NULL, NULL, error) : g_strdup (text->str);
}

GArray *
mr_remote_list (MrRemote *remote, const char *folder, GError **error)
{
  g_autofree char *names = read_listing (remote, folder, (MrTransfer){ .names_only = TRUE }, error);
  g_autofree char *lines =
      names && *names ? read_listing (remote, folder, (MrTransfer){ 0 }, error) : g_strdup (names);
  GArray *entries = lines ? mr_remote_entries (names, lines, error) : NULL;

  if (!entries)
    mr_remote_blame (remote, folder, error);
  return entries;
}

/* For a server that tells no size. */
static gboolean
look_in_listing (MrRemote *remote, const char *path, MrRemoteStatus *status, GError **error)
{
  g_autofree char *folder = folder_of (path);
  g_autoptr (GArray) entries = mr_remote_list (remote, folder, error);

  status->kind = MR_REMOTE_MISSING;
  for (guint i = 0; entries && i < entries->len; i++) {
    const MrRemoteEntry *entry = &g_array_index (entries, MrRemoteEntry, i);

    if (g_str_equal (entry->name, mr_remote_name (path)))
      *status = (MrRemoteStatus){ entry->status.kind, entry->status.size, status->modified };
  }
  return entries != NULL;
}

static gboolean
look_for_data_set (MrRemote *remote, const char *path, MrRemoteStatus *status, GError **error)
{
  g_autofree char *folder = folder_of (path),
                  *listing = command (remote, "NLST", mr_remote_name (path), NULL, error);
  g_autofree char *names =
      listing ? read_listing (remote, folder, (MrTransfer){ .listing = listing }, error) : NULL;

  status->kind = names && *names ? MR_REMOTE_FILE : MR_REMOTE_MISSING;
  return names || mr_remote_blame (remote, path, error);
}

static gboolean
look_for_folder (MrRemote *remote, const char *path, MrRemoteStatus *status, GError **error)
{
  g_autofree char *folder = as_folder (path);
  g_autoptr (GError) failure = NULL;

  if (run_commands (remote, folder, NULL, &failure))
    status->kind = MR_REMOTE_FOLDER;
  else if (!ended (remote, MR_TRANSFER_REFUSED, failure))
    return g_propagate_error (error, g_steal_pointer (&failure)), mr_remote_blame (remote, path, error);
  return TRUE;
}

gboolean
mr_remote_look (MrRemote *remote, const char *path, MrRemoteStatus *status, GError **error)
{
  const MrTransferOutcome *outcome = mr_client_outcome (remote->client);
  g_autoptr (GError) failure = NULL;

  *status = (MrRemoteStatus){ MR_REMOTE_MISSING, -1, -1 };
  if (is_data_set (remote, path))
    return look_for_data_set (remote, path, status, error);
  if (!*mr_remote_name (path)) {
    g_autofree char *inner = g_strconcat (path, ".", NULL);

    return remote->is_ssh ? mr_remote_look (remote, inner, status, error)
                          : look_for_folder (remote, path, status, error);
  }
  if (run (remote, path, (MrTransfer){ .asks_only = TRUE }, (MrTransferEnds){ 0 }, &failure)) {
    /* For SFTP, the library takes a size of 0 for none. */
    *status = (MrRemoteStatus){ MR_REMOTE_FILE, remote->is_ssh ? MAX (outcome->size, 0) : outcome->size,
                                outcome->modified };
    return status->size >= 0 || look_in_listing (remote, path, status, error);
  }
  if (ended (remote, MR_TRANSFER_MISSING, failure))
    return remote->is_ssh || look_for_folder (remote, path, status, error);
  if (!remote->is_ssh && ended (remote, MR_TRANSFER_REFUSED, failure) && outcome->status == NO_SUCH_FILE)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return mr_remote_blame (remote, path, error);
}

static gboolean
check_name (const char *path, GError **error)
{
  return *mr_remote_name (path) || mr_fail (error, MR_ERROR_DATA, "this names a folder, not a file");
}

gboolean
mr_remote_read (MrRemote *remote, const char *path, MrBytesFunc take, void *data, GError **error)
{
  /* With RDW or as text, a mainframe sends more bytes than its size says. */
  MrTransfer transfer = { .before = remote->site,
                          .as_text = remote->as_text,
                          .skips_size = remote->site[0] || is_data_set (remote, path) };

  return (check_name (path, error)
          && run (remote, path, transfer, (MrTransferEnds){ .take = take, .data = data }, error))
         || mr_remote_blame (remote, path, error);
}

/* Changing */

static gboolean
remove_path (MrRemote *remote, const char *path, gboolean is_folder, GError **error)
{
  static const char *const verbs[2][2] = { { "DELE", "RMD" }, { "rm", "rmdir" } };
  g_autofree char *folder = folder_of (path);
  g_autofree char *text = command (remote, verbs[remote->is_ssh][is_folder],
                                   remote->is_ssh ? path : mr_remote_name (path), NULL, error);

  return text && run_commands (remote, folder, (char *[]){ text, NULL }, error);
}

gboolean
mr_remote_remove (MrRemote *remote, const char *path, gboolean is_folder, GError **error)
{
  return (check_name (path, error) && remove_path (remote, path, is_folder, error))
         || mr_remote_blame (remote, path, error);
}

static gboolean
rename_path (MrRemote *remote, const char *from, const char *to, GError **error)
{
  g_autofree char *folder = folder_of (from), *other = folder_of (to);
  gsize common = g_str_equal (folder, other) ? strlen (folder) : 0;
  g_autofree char *first = remote->is_ssh ? command (remote, "rename", from, to, error)
                                          : command (remote, "RNFR", from + common, NULL, error);
  g_autofree char *second =
      first && !remote->is_ssh ? command (remote, "RNTO", to + common, NULL, error) : NULL;

  return (remote->is_ssh ? first : second)
         && run_commands (remote, common ? folder : "", (char *[]){ first, second, NULL }, error);
}

/* A free name beside the path. Of a data set, it differs in the last qualifier or in the member. */
static char *
spare_name (const MrRemote *remote, const char *path)
{
  const char *name = mr_remote_name (path), *member = strchr (name, '('), *period = strrchr (name, '.');
  const char *stop = member ? member + 1 : period ? period + 1 : name + (*name == '\'');

  if (!is_data_set (remote, path))
    return g_strdup_printf ("%.*s.millrace-%016" G_GINT64_MODIFIER "x.part", (int) (name - path), path,
                            mr_unique_bits ());
  return g_strdup_printf ("%.*sM%07X%s%s", (int) (stop - path), path, (guint32) mr_unique_bits () >> 4,
                          member ? ")" : "", *name == '\'' ? "'" : "");
}

/* The old file is kept until the new one has its name, and is put back if anything fails. */
static gboolean
swap_in (MrRemote *remote, const char *from, const char *to, GError **error)
{
  g_autofree char *aside = spare_name (remote, to);

  if (!rename_path (remote, to, aside, error))
    return FALSE;
  if (rename_path (remote, from, to, error)) {
    if (remove_path (remote, aside, FALSE, error))
      return TRUE;
    rename_path (remote, to, from, NULL);
  }
  if (!rename_path (remote, aside, to, NULL))
    g_prefix_error (error, "what was there is now %s: ", aside);
  return FALSE;
}

/* SFTP and some servers of FTP rename only to a free name. */
static gboolean
replace_path (MrRemote *remote, const char *from, const char *to, GError **error)
{
  g_autoptr (GError) failure = NULL;
  MrRemoteStatus old, new;

  if (rename_path (remote, from, to, &failure))
    return TRUE;
  if (!ended (remote, MR_TRANSFER_REFUSED, failure) || !mr_remote_look (remote, from, &new, NULL) || !new.kind
      || !mr_remote_look (remote, to, &old, NULL) || old.kind != MR_REMOTE_FILE)
    return g_propagate_error (error, g_steal_pointer (&failure)), FALSE;

  /* A stop must not leave the name without a file. */
  const MrCancel *cancel = g_steal_pointer (&remote->cancel);
  gboolean ok = swap_in (remote, from, to, error);
  remote->cancel = cancel;
  return ok;
}

gboolean
mr_remote_rename (MrRemote *remote, const char *from, const char *to, GError **error)
{
  return replace_path (remote, from, to, error) || mr_remote_blame (remote, from, error);
}

static gboolean
put_staged (MrRemote *remote, const char *path, MrTransfer transfer, MrPayload *payload, GError **error)
{
  g_autofree char *spare = spare_name (remote, path), *valid = encode (remote, path, error);

  if (!valid)
    return FALSE;
  if (run (remote, spare, transfer, (MrTransferEnds){ .payload = payload }, error)
      && replace_path (remote, spare, path, error))
    return TRUE;
  if (mr_remote_was_denied (remote))
    return FALSE;
  remote->is_tidying = TRUE;
  remove_path (remote, spare, FALSE, NULL);
  remote->is_tidying = FALSE;
  return FALSE;
}

gboolean
mr_remote_put (MrRemote *remote, const char *file, const char *path, MrPutWay way, GError **error)
{
  g_autoptr (MrPayload) payload = mr_payload_new (remote->cancel);
  MrTransfer transfer = { .before = remote->site,
                          .as_text = remote->as_text,
                          .appends = way == MR_PUT_APPENDING,
                          .once = way == MR_PUT_APPENDING };
  /* Nothing can be renamed to the next generation of a group. */
  gboolean is_staged = way == MR_PUT_STAGED && !(is_data_set (remote, path) && strstr (path, "(+"));

  if (file && !mr_payload_add_file (payload, file, remote->as_text ? MR_SEND_AS_LINES : MR_SEND_AS_IS, error))
    return FALSE;
  return (check_name (path, error)
          && (is_staged ? put_staged (remote, path, transfer, payload, error)
                        : run (remote, path, transfer, (MrTransferEnds){ .payload = payload }, error)))
         || mr_remote_blame (remote, path, error);
}

gboolean
mr_remote_make_folder (MrRemote *remote, const char *path, GError **error)
{
  g_autoptr (GPtrArray) commands = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *folder = as_folder (path);

  for (const char *slash = folder; *slash && (slash = strchr (slash + 1, '/'));) {
    g_autofree char *start = g_strndup (folder, slash - folder);
    /* The star lets a command fail. */
    char *text = command (remote, remote->is_ssh ? "*mkdir" : "*MKD", start, NULL, error);

    if (!text)
      return mr_remote_blame (remote, path, error);
    g_ptr_array_add (commands, text);
  }
  return run_commands (remote, "", (char **) commands->pdata, error) || mr_remote_blame (remote, path, error);
}
