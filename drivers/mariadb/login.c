/* From a URL to a session that behaves the same whatever the server's defaults are. */
#include "drivers/mariadb/mariadb.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>

enum { CONNECT_SECONDS = 30, CANCEL_SECONDS = 2 };

typedef enum { TLS_OFF, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFY_CA, TLS_VERIFY_FULL } Tls;

typedef struct {
  guint tls; /* a Tls */
  const char *ca, *certificate, *key, *socket;
  guint64 seconds;
  guint compresses, bulk, nulls_zero_dates;
} Options;

static gboolean
choose (const char *name, const char *value, const char *choices, guint *chosen, GError **error)
{
  g_auto (GStrv) words = g_strsplit (choices, ", ", -1);

  for (*chosen = 0; words[*chosen]; ++*chosen)
    if (g_ascii_strcasecmp (words[*chosen], value) == 0)
      return TRUE;
  g_set_error (error, MR_SQL_ERROR, MR_SQL_LOST, "the URL's option %s must be one of %s", name, choices);
  return FALSE;
}

static gboolean
read_option (Options *options, const char *name, const char *value, GError **error)
{
  const char **path = g_str_equal (name, "tls-ca")     ? &options->ca
                      : g_str_equal (name, "tls-cert") ? &options->certificate
                      : g_str_equal (name, "tls-key")  ? &options->key
                      : g_str_equal (name, "socket")   ? &options->socket
                                                       : NULL;
  if (path)
    return *path = value, TRUE;
  if (g_str_equal (name, "tls"))
    return choose (name, value, "off, preferred, required, verify-ca, verify-full", &options->tls, error);
  if (g_str_equal (name, "compress"))
    return choose (name, value, "false, true", &options->compresses, error);
  if (g_str_equal (name, "bulk"))
    return choose (name, value, "false, true", &options->bulk, error);
  if (g_str_equal (name, "zero-dates"))
    return choose (name, value, "keep, null", &options->nulls_zero_dates, error);
  if (g_str_equal (name, "connect-timeout"))
    return g_ascii_string_to_unsigned (value, 10, 1, 86400, &options->seconds, NULL)
           || mr_sql_fail (error, MR_SQL_LOST, "the URL's option connect-timeout must be 1 to 86400 seconds",
                           NULL);
  g_set_error (error, MR_SQL_ERROR, MR_SQL_LOST,
               "the URL has the unknown option %s. Known: tls, tls-ca, tls-cert, tls-key, socket, "
               "connect-timeout, compress, bulk, zero-dates",
               name);
  return FALSE;
}

static gboolean
read_options (const MrSqlLogin *login, Options *options, GError **error)
{
  *options = (Options){ .seconds = CONNECT_SECONDS, .bulk = TRUE };
  options->tls = mr_sql_option (login, "tls-ca")     ? TLS_VERIFY_FULL
                 : mr_sql_option (login, "tls-cert") ? TLS_REQUIRED
                                                     : TLS_PREFERRED;
  for (const char *const *option = login->options; option && *option; option += 2)
    if (!read_option (options, option[0], option[1], error))
      return FALSE;
  return options->tls != TLS_VERIFY_CA || options->ca
         || mr_sql_fail (error, MR_SQL_LOST, "tls=verify-ca needs the option tls-ca", NULL);
}

static void
set_tls (MYSQL *mysql, const Options *options, gboolean is_local)
{
  my_bool uses = options->tls > TLS_PREFERRED || (options->tls == TLS_PREFERRED && !is_local);
  my_bool verifies = options->tls == TLS_VERIFY_FULL;

  if (uses)
    mysql_ssl_set (mysql, options->key, options->certificate, options->ca, NULL, NULL);
  mysql_optionsv (mysql, MYSQL_OPT_SSL_ENFORCE, &uses);
  mysql_optionsv (mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  /* The other methods send the password itself to whoever asks. */
  if (!verifies && !is_local)
    mysql_optionsv (mysql, MARIADB_OPT_RESTRICTED_AUTH,
                    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec,"
                    "auth_gssapi_client");
}

static void
tune_socket (MYSQL *mysql, gboolean is_local)
{
  int socket = (int) mysql_get_socket (mysql), idle = 60, between = 10;

  /* Else TLS would wait in the kernel, and not in the hook. */
  fcntl (socket, F_SETFL, fcntl (socket, F_GETFL) | O_NONBLOCK);
  fcntl (socket, F_SETFD, FD_CLOEXEC);
  if (!is_local) {
    setsockopt (socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle, sizeof idle);
    setsockopt (socket, IPPROTO_TCP, TCP_KEEPINTVL, &between, sizeof between);
  }
}

static gboolean
log_in (MrMaria *db, const Options *options, GError **error)
{
  const MrAddress *address = db->login->address;
  g_autofree char *database = g_uri_unescape_string (address->path + (address->path[0] == '/'), NULL);
  gboolean is_local = options->socket || !address->host || !*address->host;
  guint protocol = is_local ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP, seconds = options->seconds, off = 0;

  if (!database)
    return mr_sql_fail (error, MR_SQL_LOST, "in the name of the database, write % as %25", NULL);
  mr_maria_attend (db);
  db->deadline = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;
  mysql_optionsv (db->mysql, MARIADB_OPT_IO_WAIT, mr_maria_wait);
  mysql_optionsv (db->mysql, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_optionsv (db->mysql, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_optionsv (db->mysql, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_optionsv (db->mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv (db->mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "millrace");
  if (options->compresses)
    mysql_optionsv (db->mysql, MYSQL_OPT_COMPRESS, NULL);
  set_tls (db->mysql, options, is_local);

  if (!mysql_real_connect (db->mysql, is_local ? NULL : address->host, address->user, address->password,
                           *database ? database : NULL, address->port, options->socket,
                           CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS | CLIENT_MULTI_RESULTS)) {
    db->is_lost = TRUE;
    if (db->stop || g_get_monotonic_time () < db->deadline)
      return mr_maria_fail (db, NULL, error);
    g_set_error (error, MR_SQL_ERROR, MR_SQL_LOST, "the server did not answer within %u s", seconds);
    return FALSE;
  }
  tune_socket (db->mysql, is_local);
  return options->tls < TLS_REQUIRED || mysql_get_ssl_cipher (db->mysql)
         || mr_sql_fail (error, MR_SQL_LOST, "the URL asks for TLS, which the server does not offer", NULL);
}

/* The server's modes, but for those that change values or the meaning of a string. A combination such as
 * ORACLE is listed along with its parts. */
static char *
strict_modes (const char *given)
{
  static const char *const dropped[] = {
    "", "NO_BACKSLASH_ESCAPES", "EMPTY_STRING_IS_NULL", "ALLOW_INVALID_DATES", "NO_TABLE_OPTIONS", NULL
  };
  g_auto (GStrv) modes = g_strsplit (given, ",", -1);
  GString *kept = g_string_new ("STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION");

  for (char **mode = modes; *mode; mode++)
    if (!g_strv_contains (dropped, *mode))
      g_string_append_printf (kept, ",%s", *mode);
  return g_string_free (kept, FALSE);
}

/* The time-outs are a week, since a job may be slow to take a query's rows or to bring the next ones. */
static gboolean
set_session (MrMaria *db, GError **error)
{
  g_autoptr (MYSQL_RES) answer = mr_maria_ask (db, "SELECT @@max_allowed_packet, @@sql_mode", error);
  MYSQL_ROW row = answer ? mysql_fetch_row (answer) : NULL;

  if (!answer)
    return FALSE;
  if (!row || !row[0] || !row[1])
    return mr_sql_fail (error, MR_SQL_LOST, "the server does not tell its settings", NULL);
  db->packet_size = g_ascii_strtoull (row[0], NULL, 10);

  g_autofree char *modes = strict_modes (row[1]);
  g_autofree char *sql = g_strdup_printf (
      "SET NAMES utf8mb4, sql_mode = '%s', time_zone = '+00:00', sql_notes = 1, completion_type = 0, "
      "sql_select_limit = 18446744073709551615, net_write_timeout = 604800, wait_timeout = 604800",
      modes);
  return mr_maria_say (db, sql, error);
}

static gpointer
start_library (G_GNUC_UNUSED gpointer data)
{
  struct sigaction usual;

  /* It would have the whole process ignore that signal. */
  sigaction (SIGPIPE, NULL, &usual);
  mysql_library_init (0, NULL, NULL);
  sigaction (SIGPIPE, &usual, NULL);
  return NULL;
}

static MrMaria *
maria_new (const MrSqlLogin *login)
{
  static GOnce once = G_ONCE_INIT;
  MrMaria *db = g_new0 (MrMaria, 1);

  g_once (&once, start_library, NULL);
  db->login = login;
  if (!(db->mysql = mysql_init (NULL)))
    g_error ("there is no memory for a connection");
  return db;
}

void *
mr_maria_connect (const MrSqlLogin *login, GError **error)
{
  MrMaria *db = maria_new (login);
  unsigned long abilities = 0;
  Options options;

  if (!read_options (login, &options, error) || !log_in (db, &options, error) || !set_session (db, error))
    return mr_maria_disconnect (db), NULL;
  mariadb_get_infov (db->mysql, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &abilities);
  db->deadline = 0;
  db->id = mysql_thread_id (db->mysql);
  db->is_mariadb = mariadb_connection (db->mysql) != 0;
  db->binds_arrays = options.bulk && db->is_mariadb && abilities & MARIADB_CLIENT_STMT_BULK_OPERATIONS >> 32;
  db->is_compressed = options.compresses != 0;
  db->nulls_zero_dates = options.nulls_zero_dates != 0;
  return db;
}

void
mr_maria_disconnect (void *connection)
{
  MrMaria *db = connection;

  mr_maria_attend (db);
  mysql_close (db->mysql);
  mr_maria_attend (NULL);
  g_clear_error (&db->stop);
  g_free (db);
}

static gboolean
always (G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
  return TRUE;
}

void
mr_maria_cancel (MrMaria *db)
{
  MrSqlLogin login = *db->login;
  g_autofree char *sql = g_strdup_printf ("KILL QUERY %lu", db->id);
  Options options;

  if (!db->id || !read_options (&login, &options, NULL))
    return;
  login.goes_on = always;
  options.seconds = CANCEL_SECONDS;

  MrMaria *second = maria_new (&login);
  if (log_in (second, &options, NULL))
    mr_maria_say (second, sql, NULL);
  mr_maria_disconnect (second);
  mr_maria_attend (db);
}
