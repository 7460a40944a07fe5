/* The tFTP family, and those of the tSCP family that SFTP can do. */
#include "jobs/talend/network.h"

enum { USUAL_TIMEOUT_MS = 60000 };

/* Servers */

static gboolean
is_scp (const MrTalendStep *step)
{
  return g_str_has_prefix (step->kind, "tSCP");
}

/* The step that says where this one connects. */
static MrTalendStep *
server_of (MrTalendStep *step)
{
  MrTalendStep *shared =
      mr_talend_flag (step, "USE_EXISTING_CONNECTION", FALSE)
          ? mr_talend_find_step (step->import->item, mr_talend_get (step, "CONNECTION", ""))
          : NULL;

  return shared ? shared : step;
}

static gboolean
is_sftp (MrTalendStep *step)
{
  return is_scp (step) || mr_talend_flag (server_of (step), "SFTP", FALSE);
}

static gboolean
is_ftps (MrTalendStep *step)
{
  return !is_sftp (step) && mr_talend_flag (server_of (step), "FTPS", FALSE);
}

static void
set_login (MrTalendStep *step, MrNode *node, const char *host)
{
  gboolean is_short = g_str_equal (step->kind, "tFTPConnection");

  mr_talend_set (node, "user", mr_talend_text (step, is_short ? "USER" : "USERNAME", NULL), "");
  if (is_sftp (step) && g_str_equal (mr_talend_get (step, "AUTH_METHOD", ""), "PUBLICKEY")) {
    mr_talend_set_path (step, node, "key", "PRIVATEKEY");
    mr_talend_set (node, "key-password", mr_talend_optional_secret (step, "PASSPHRASE", host), NULL);
  } else {
    mr_talend_set_password (step, node, is_short ? "PASS" : "PASSWORD", "ftp", mr_node_get (node, "user"),
                            host);
  }
  if (is_sftp (step))
    mr_talend_note (
        step, "the server's key must be in ~/.ssh/known_hosts, or be given as --set %s.host-key=SHA256:...",
        step->id);
}

static void
set_server (MrTalendStep *step, MrNode *node)
{
  const char *host = mr_talend_text (step, "HOST", "\"\""),
             *port = mr_talend_text (step, "PORT", is_sftp (step) ? "22" : "21");
  const char *timeout = mr_talend_constant (step, mr_talend_get (step, "CONNECTION_TIMEOUT", "0"));
  const char *scheme = is_sftp (step) ? "sftp" : "ftp";

  if (is_ftps (step)) {
    scheme = g_str_equal (mr_talend_get (step, "SECURITY_MODE", "IMPLICIT"), "IMPLICIT") ? "ftps" : "ftpes";
    port = mr_talend_get (step, "FTPS_PORT", NULL) ? mr_talend_text (step, "FTPS_PORT", NULL) : port;
    mr_talend_set (node, "ca-file",
                   mr_talend_path_template (step, mr_talend_get (step, "KEYSTORE_FILE", "\"\"")), "");
  }
  mr_talend_set (node, "url", mr_talend_printf (step, "%s://%s:%s", scheme, host, port), NULL);
  set_login (step, node, host);
  if (!is_sftp (step) && g_str_equal (mr_talend_get (step, "CONNECT_MODE", ""), "ACTIVE"))
    mr_talend_set (node, "data-connection", "active", NULL);
  if (mr_talend_flag (step, "USE_ENCODING", FALSE))
    mr_talend_set (node, "name-encoding", mr_talend_text (step, "ENCODING", NULL), "UTF-8");
  if (timeout && g_ascii_strtoll (timeout, NULL, 10) > USUAL_TIMEOUT_MS)
    mr_talend_set (node, "timeout", mr_talend_printf (step, "%sms", timeout), NULL);
  if (mr_talend_flag (step, "USE_PROXY", FALSE))
    mr_talend_set_proxy (step, step, "socks5h");
  mr_talend_set_route (step);
}

static MrNode *
add_step (MrTalendStep *step, const char *component)
{
  MrNode *node = mr_talend_add (step, component);

  if (mr_talend_flag (step, "USE_EXISTING_CONNECTION", FALSE))
    mr_talend_set (node, "connection", mr_talend_get (step, "CONNECTION", ""), NULL);
  else
    set_server (step, node);
  if (is_scp (step) && mr_talend_is_read (step, "STATUS"))
    mr_talend_problem (step, "%s_STATUS is not supported", step->id);
  mr_talend_set (node, "die-on-error", mr_talend_flag (step, "DIE_ON_ERROR", TRUE) ? NULL : "false", NULL);
  mr_talend_pass_on (step);
  return node;
}

/* Files */

static const char *
remote_text (MrTalendStep *step, const char *java)
{
  const char *text = mr_talend_path_template (step, java);

  return strstr (text, "${") ? text : g_strdelimit ((char *) text, "\\", '/');
}

/* A connection of FTP stays in the folder that a step went to. */
static void
set_folder (MrTalendStep *step, MrNode *node, const char *attribute, gboolean moves)
{
  const char *folder = remote_text (step, mr_talend_get (step, "REMOTEDIR", "\".\""));
  gboolean stays = mr_talend_flag (step, "MOVE_TO_THE_CURRENT_DIRECTORY", TRUE) && moves
                   && mr_node_get (node, "connection") && !is_sftp (step);

  if (!*folder || g_str_equal (folder, "."))
    return;
  mr_talend_set (node, attribute, folder, NULL);
  mr_talend_set (node, "stay", stays ? "true" : NULL, NULL);
}

/* The first row is on the step itself. */
static MrNode *
wish_node (MrNode *node, guint row)
{
  return row ? mr_node_add (node, "also") : node;
}

/* In the masks of some components only . and * are not as in a regular expression. */
static gboolean
needs_regex (MrTalendStep *step, MrTalendTable files)
{
  for (guint i = 0; i < files.count; i++) {
    const char *mask = mr_talend_constant (step, mr_talend_cell (files, i, "FILEMASK"));

    if (mask && strpbrk (mask, "|+{^$"))
      return TRUE;
  }
  return FALSE;
}

static void
set_masks (MrTalendStep *step, MrNode *node, gboolean is_half_regex)
{
  MrTalendTable files = mr_talend_table (step, "FILES");
  gboolean is_regex = mr_talend_flag (step, "PERL5_REGEX", FALSE),
           converts = !is_regex && is_half_regex && needs_regex (step, files);
  gboolean descends = g_str_equal (node->name, "ftp-get");

  mr_talend_set (node, "regex", is_regex || converts ? "true" : NULL, NULL);
  if (files.count == 0 && !g_str_equal (node->name, "ftp-list"))
    mr_talend_set (node, "mask", "", NULL);
  for (guint i = 0; i < files.count; i++) {
    MrNode *wish = wish_node (node, i);
    const char *java = mr_talend_cell (files, i, "FILEMASK"), *all = is_regex ? ".*" : "*";
    const char *mask =
        converts   ? mr_talend_printf (step, "${(%s).replace(\".\", \"\\\\.\").replace(\"*\", \".*\")}", java)
        : is_regex ? mr_talend_path_template (step, java)
                   : remote_text (step, java);

    mr_talend_set (wish, "mask", mask, NULL);
    mr_talend_set (wish, "name", remote_text (step, mr_talend_cell (files, i, "NEWNAME")), "");
    if (descends && (g_str_equal (mask, all) || g_str_has_suffix (mask, mr_talend_printf (step, "/%s", all))))
      mr_talend_set (wish, "recursive", "true", NULL);
    else if (descends && g_regex_match_simple ("^context\\.\\w+$", java, 0, 0))
      mr_talend_set (wish, "recursive", mr_talend_printf (step, "${\"%s\".equals(%s)}", all, java), NULL);
  }
}

static const char *
if_exists (const char *choice)
{
  return g_str_equal (choice, "never") || g_str_equal (choice, "none") ? "skip"
         : g_str_equal (choice, "size_differ")                         ? "skip-same-size"
         : g_str_equal (choice, "append")                              ? "append"
                                                                       : "replace";
}

static void
set_transfer (MrTalendStep *step, MrNode *node, const char *choice_of_ftps)
{
  gboolean appends = mr_talend_flag (step, "APPEND", FALSE);
  const char *choice = is_sftp (step)   ? mr_talend_get (step, "SFTPOVERWRITE", "overwrite")
                       : appends        ? "append"
                       : is_ftps (step) ? choice_of_ftps
                                        : mr_talend_get (step, "OVERWRITE", "never");

  mr_talend_set (node, "if-exists", if_exists (choice), NULL);
  if (!is_sftp (step) && !is_ftps (step)
      && g_ascii_strcasecmp (mr_talend_get (step, "MODE", "ascii"), "binary") != 0)
    mr_talend_set (node, "mode", "text", NULL);
}

/* tFTP */

static void
translate_connection (MrTalendStep *step)
{
  add_step (step, "ftp-connection");
}

static void
translate_close (MrTalendStep *step)
{
  mr_talend_set (mr_talend_add (step, "ftp-close"), "connection", mr_talend_get (step, "CONNECTION", ""),
                 NULL);
}

static void
translate_get (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-get");

  set_folder (step, node, "folder", TRUE);
  set_masks (step, node, FALSE);
  mr_talend_set_path (step, node, "to", "LOCALDIR");
  set_transfer (step, node, "always");
  mr_talend_set (node, "print", mr_talend_flag (step, "PRINT_MESSAGE", FALSE) ? "true" : NULL, NULL);
}

static void
translate_put (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-put");

  mr_talend_set_path (step, node, "folder", "LOCALDIR");
  set_masks (step, node, TRUE);
  mr_talend_set (node, "if-none", "pass", NULL);
  set_folder (step, node, "to", TRUE);
  mr_talend_set (node, "make-folders",
                 mr_talend_flag (step, "CREATE_DIR_IF_NOT_EXIST", FALSE) ? "true" : NULL, NULL);
  set_transfer (step, node, mr_talend_get (step, "FTPSOVERWRITE", "always"));
}

static void
translate_list (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-list");

  set_folder (step, node, "folder", TRUE);
  set_masks (step, node, TRUE);
  mr_talend_set (node, "list", "both", NULL);
  mr_talend_set (node, "current-file", mr_talend_flag (step, "DIR_FULL", FALSE) ? "details" : NULL, NULL);
}

static void
translate_delete (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-delete");
  const char *target = mr_talend_get (step, "TARGET_TYPE", "FILE");

  set_folder (step, node, "folder", TRUE);
  set_masks (step, node, FALSE);
  mr_talend_set (node, "kind",
                 g_str_equal (target, "FILE")        ? NULL
                 : g_str_equal (target, "DIRECTORY") ? "folder"
                                                     : "any",
                 NULL);
}

static void
translate_truncate (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-truncate");

  set_folder (step, node, "folder", TRUE);
  set_masks (step, node, FALSE);
}

static void
translate_rename (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-rename");
  MrTalendTable files = mr_talend_table (step, "FILES");
  const char *choice = mr_talend_get (step, "OVERWRITE", "always");

  set_folder (step, node, "folder", TRUE);
  mr_talend_set (node, "mask", files.count ? NULL : "", NULL);
  for (guint i = 0; i < files.count; i++) {
    MrNode *wish = wish_node (node, i);

    mr_talend_set (wish, "file", remote_text (step, mr_talend_cell (files, i, "FILEMASK")), NULL);
    mr_talend_set (wish, "name", remote_text (step, mr_talend_cell (files, i, "NEWNAME")), NULL);
  }
  mr_talend_set (node, "if-exists", if_exists (choice), NULL);
  mr_talend_set (node, "if-none", g_str_equal (choice, "always") && !is_sftp (step) ? "pass" : NULL, NULL);
}

static MrNode *
add_looker (MrTalendStep *step, const char *component)
{
  MrNode *node = add_step (step, component);

  set_folder (step, node, "folder", FALSE);
  mr_talend_set (node, "file", remote_text (step, mr_talend_get (step, "FILENAME", "\"\"")), NULL);
  return node;
}

static void
translate_exist (MrTalendStep *step)
{
  add_looker (step, "ftp-exists");
}

static void
translate_properties (MrTalendStep *step)
{
  const char *const values[][2] = {
    { "abs_path", "path" },
    { "dirname", "folder" },
    { "basename", "name" },
    { "size", "size" },
    { "mtime", is_sftp (step) ? "modified == null ? null : Long.valueOf(modified.getTime() / 1000)"
                              : "modified == null ? null : Long.valueOf(modified.getTime())" },
    { "mtime_string", "modified == null ? null : modified.toString()" },
    { "md5", "checksum" },
  };
  MrNode *node = add_looker (step, "ftp-list");
  const MrTalendSchema *schema = mr_talend_schema (step);

  mr_talend_set (node, "if-missing", is_sftp (step) ? NULL : "null", NULL);
  mr_talend_set (node, "checksum", mr_talend_flag (step, "MD5", FALSE) ? "md5" : NULL, NULL);
  if (!mr_talend_output (step, "FLOW"))
    return;

  const char **chosen = mr_arena_array0 (step->import->arena, const char *, schema->count);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (mr_talend_column (schema, values[i][0]))
      chosen[mr_talend_column (schema, values[i][0]) - schema->columns] = values[i][1];
  mr_talend_route (step, "FLOW",
                   mr_talend_reshape (step, "row", step->id,
                                      (MrTalendRow){ step->id, &(MrTalendSchema){ 0 } }, schema, chosen));
}

/* tSCP */

static MrNode *
add_scp (MrTalendStep *step, const char *component, const char *attribute)
{
  MrNode *node = add_step (step, component);
  MrTalendTable files = mr_talend_table (step, "FILELIST");

  for (guint i = 0; i < files.count; i++)
    mr_talend_set (wish_node (node, i), attribute,
                   mr_talend_path_template (step, mr_talend_cell (files, i, "SOURCE")), NULL);
  return node;
}

static void
translate_scp_get (MrTalendStep *step)
{
  MrNode *node = add_scp (step, "ftp-get", "file");

  mr_talend_set_path (step, node, "to", "LOCALDIR");
  mr_talend_set (node, "if-exists", if_exists (mr_talend_get (step, "REPLACEOPTION", "overwrite")), NULL);
}

static void
translate_scp_put (MrTalendStep *step)
{
  MrNode *node = add_scp (step, "ftp-put", "file");

  set_folder (step, node, "to", FALSE);
  mr_talend_set (node, "if-exists", "replace", NULL);
}

static void
translate_scp_delete (MrTalendStep *step)
{
  mr_talend_set (add_scp (step, "ftp-delete", "file"), "if-none", "pass", NULL);
}

static void
translate_scp_rename (MrTalendStep *step)
{
  MrNode *node = add_step (step, "ftp-rename");

  mr_talend_set (node, "file", mr_talend_text (step, "FROMNAME", "\"\""), NULL);
  mr_talend_set (node, "name", mr_talend_text (step, "TONAME", "\"\""), NULL);
  mr_talend_set (node, "if-exists", "replace", NULL);
}

/* The first four keep stale values under an existing connection. */
#define FTP_BOXES                                                                                            \
  .ignores = "SFTP FTPS USE_ENCODING USE_PROXY CONFIG_CLIENT IGNORE_FAILURE_AT_QUIT REMOTE_VERIFICATION "    \
             "USE_STRICT_REPLY_PARSING"
#define SCP_LIMITS .limits = "servers without SFTP; STATUS"

const MrTalendTranslator mr_talend_ftp[] = {
  { "tFTPClose", translate_close, .becomes = "ftp-close" },
  { "tFTPConnection", translate_connection, .becomes = "ftp-connection", FTP_BOXES },
  { "tFTPDelete", translate_delete, .becomes = "ftp-delete", FTP_BOXES },
  { "tFTPFileExist", translate_exist, .becomes = "ftp-exists", FTP_BOXES },
  { "tFTPFileList", translate_list, .becomes = "ftp-list", FTP_BOXES },
  { "tFTPFileProperties", translate_properties, .becomes = "ftp-list map", FTP_BOXES },
  { "tFTPGet", translate_get, .becomes = "ftp-get", FTP_BOXES },
  { "tFTPPut", translate_put, .becomes = "ftp-put", FTP_BOXES },
  { "tFTPRename", translate_rename, .becomes = "ftp-rename", FTP_BOXES },
  { "tFTPTruncate", translate_truncate, .becomes = "ftp-truncate", FTP_BOXES },
  { "tSCPClose", translate_close, .becomes = "ftp-close" },
  { "tSCPConnection", translate_connection, .becomes = "ftp-connection", .limits = "servers without SFTP" },
  { "tSCPDelete", translate_scp_delete, .becomes = "ftp-delete", SCP_LIMITS },
  { "tSCPGet", translate_scp_get, .becomes = "ftp-get", SCP_LIMITS },
  { "tSCPPut", translate_scp_put, .becomes = "ftp-put", SCP_LIMITS },
  { "tSCPRename", translate_scp_rename, .becomes = "ftp-rename", SCP_LIMITS },
  { .kind = NULL },
};
