#include "formats/sql/connect.h"

#include "engine/data/error.h"
#include "engine/io/driver.h"

const char *const mr_sql_file_schemes[] = { "sqlite", "access", "jdbc:sqlite", NULL };

static const MrDriverNeed sqlite = { "sqlite", "SQLite", "libsqlite3-dev", sizeof (MrSqlDriver) },
                          postgresql = { "postgresql", "PostgreSQL", "libpq-dev", sizeof (MrSqlDriver) },
                          mariadb = { "mariadb", "MariaDB or MySQL", "libmariadb-dev", sizeof (MrSqlDriver) },
                          odbc = { "odbc", "ODBC", "unixodbc-dev", sizeof (MrSqlDriver) };

static const struct {
  const char *scheme;
  const MrDriverNeed *need;
} schemes[] = {
  { "sqlite", &sqlite },
  { "postgresql", &postgresql },
  { "postgres", &postgresql },
  { "redshift", &postgresql },
  { "sqlserver", &odbc },
  { "oracle", &odbc },
  { "db2", &odbc },
  { "as400", &odbc },
  { "snowflake", &odbc },
  { "vertica", &odbc },
  { "teradata", &odbc },
  { "sybase", &odbc },
  { "netezza", &odbc },
  { "informix", &odbc },
  { "firebird", &odbc },
  { "exasol", &odbc },
  { "hana", &odbc },
  { "access", &odbc },
  { "mariadb", &mariadb },
  { "mysql", &mariadb },
  { "odbc", &odbc },
};

static gboolean
names_password (const char *text)
{
  return text && strchr (text, '=')
         && g_regex_match_simple ("(password|pwd)(\\s|%20)*=", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* In a part that our messages or the server's would show. The ODBC driver looks after a connection string. */
static gboolean
has_stray_password (const MrAddress *address)
{
  if (g_strv_contains (mr_sql_file_schemes, address->scheme)
      || (!address->host && g_str_equal (address->scheme, "odbc")))
    return FALSE;

  g_auto (GStrv) options = mr_address_options (address, NULL);
  for (char **option = options; option && *option; option += 2)
    if (!strcasestr (option[0], "password") && names_password (option[1]))
      return TRUE;
  return strchr (address->path, '@') || names_password (address->path) || names_password (address->host)
         || names_password (address->user);
}

static const MrSqlDriver *
load_for (const MrAddress *address, const MrDriverNeed *need, GError **error)
{
  if (!has_stray_password (address))
    return mr_driver_load (need, error);
  mr_fail (
      error, MR_ERROR_INVALID,
      "url: a password seems out of place. Write %s://USER:PASSWORD@HOST:PORT/NAME?OPTION=VALUE, with / in a "
      "password as %%2F and @ in a name as %%40",
      address->scheme);
  return NULL;
}

const MrSqlDriver *
mr_sql_driver_for (const MrAddress *address, GError **error)
{
  const char *known[G_N_ELEMENTS (schemes) + 1] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (schemes); i++) {
    known[i] = schemes[i].scheme;
    if (strcmp (address->scheme, known[i]) == 0)
      return load_for (address, schemes[i].need, error);
  }

  g_autofree char *hint = strcmp (address->scheme, "jdbc") == 0 ? g_strdup (" Leave it out.")
                                                                : mr_suggest (address->scheme, known);
  mr_fail (error, MR_ERROR_INVALID, "url: \"%s:\" is no kind of database.%s", address->scheme, hint);
  return NULL;
}
