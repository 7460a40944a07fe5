/* Makes a connection from a URL, and sets the session up. */
#include "drivers/errand.h"
#include "drivers/postgresql/link.h"

typedef struct {
  GPtrArray *keywords, *values;
  PGconn *conn;
} Attempt;

static void
set (Attempt *attempt, const char *keyword, const char *value)
{
  if (!value)
    return;
  g_ptr_array_add (attempt->keywords, g_strdup (keyword));
  g_ptr_array_add (attempt->values, g_strdup (value));
}

/* Of two values for a keyword libpq takes the last, and for one without any it looks in the environment. */
static Attempt *
attempt_new (const MrSqlLogin *login)
{
  const MrAddress *address = login->address;
  const char *path = address->path + (address->path[0] == '/');
  g_autofree char *database = g_uri_unescape_string (path, NULL);
  g_autofree char *port = address->port ? g_strdup_printf ("%d", address->port) : NULL;
  Attempt *attempt = g_new0 (Attempt, 1);

  attempt->keywords = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  attempt->values = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  set (attempt, "fallback_application_name", "millrace");
  set (attempt, "connect_timeout", g_getenv ("PGCONNECT_TIMEOUT") ? NULL : "30");
  set (attempt, "keepalives_idle", "60");
  set (attempt, "keepalives_interval", "10");
  set (attempt, "keepalives_count", "6");
  set (attempt, "host", address->host);
  set (attempt, "port", !port && g_str_equal (address->scheme, "redshift") ? "5439" : port);
  set (attempt, "dbname", database ? database : path);
  for (const char *const *option = login->options; option && *option; option += 2)
    /* libpq knows JDBC's ssl=true only in a URL. */
    if (g_str_equal (option[0], "ssl") && g_str_equal (option[1], "true"))
      set (attempt, "sslmode", "require");
    else
      set (attempt, option[0], option[1]);
  set (attempt, "user", address->user);
  set (attempt, "password", address->password);
  set (attempt, "client_encoding", "UTF8");
  return attempt;
}

static void
attempt_free (void *data)
{
  Attempt *attempt = data;

  PQfinish (attempt->conn);
  g_ptr_array_unref (attempt->keywords);
  g_ptr_array_unref (attempt->values);
  g_free (attempt);
}

/* Only the call that blocks heeds the time-out, and so goes on to the next of several hosts. */
static void
attempt_run (void *data)
{
  Attempt *attempt = data;

  attempt->conn = PQconnectdbParams ((const char *const *) attempt->keywords->pdata,
                                     (const char *const *) attempt->values->pdata, FALSE);
}

static PGconn *
log_in (const MrSqlLogin *login, GError **error)
{
  Attempt *attempt = attempt_new (login);
  g_autoptr (MrErrand) errand = mr_errand_start (attempt_run, attempt_free, attempt);

  while (!mr_errand_wait (errand, 50))
    if (!login->goes_on (login->data, error))
      return NULL;
  if (PQstatus (attempt->conn) != CONNECTION_OK || PQsetnonblocking (attempt->conn, TRUE) != 0)
    return mr_pg_lost (PQerrorMessage (attempt->conn), error), NULL;
  return g_steal_pointer (&attempt->conn);
}

/* By statements, since poolers refuse such settings in the first packet. */
static gboolean
set_up_session (MrPgLink *link, GError **error)
{
  const char *zone = link->login->time_zone;
  g_autoptr (GString) sql = g_string_new ("SET DateStyle = ISO");

  g_string_append_printf (sql, "; SET extra_float_digits = %d", PQserverVersion (link->conn) < 90000 ? 2 : 3);
  if (g_strcmp0 (PQparameterStatus (link->conn, "standard_conforming_strings"), "off") == 0)
    g_string_append (sql, "; SET standard_conforming_strings = on");
  if (zone) {
    char *quoted = PQescapeLiteral (link->conn, zone, strlen (zone));

    /* As a name, +01:00 would be west of Greenwich. */
    g_string_append_printf (sql, "; SET TIME ZONE %s%s", strchr ("+-", zone[0]) ? "INTERVAL " : "", quoted);
    PQfreemem (quoted);
  }

  g_autoptr (PGresult) result = mr_pg_ask (link, sql->str, NULL, error);
  return result != NULL;
}

static void
ignore_notice (void *data, const PGresult *notice)
{
}

void *
mr_pg_connect (const MrSqlLogin *login, GError **error)
{
  PGconn *conn = log_in (login, error);

  if (!conn)
    return NULL;

  MrPgLink *link = g_new (MrPgLink, 1);
  gboolean genuine = PQserverVersion (conn) >= 100000 && !PQparameterStatus (conn, "crdb_version");
  *link = (MrPgLink){ .conn = conn, .login = login, .genuine = genuine };
  PQsetNoticeReceiver (conn, ignore_notice, NULL);
  if (!set_up_session (link, error))
    g_clear_pointer (&link, mr_pg_disconnect);
  return link;
}

void
mr_pg_disconnect (void *connection)
{
  MrPgLink *link = connection;

  PQfinish (link->conn);
  g_free (link);
}
