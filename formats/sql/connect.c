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

const MrSqlDriver *
mr_sql_driver_for (const MrAddress *address, GError **error)
{
  const char *known[G_N_ELEMENTS (schemes) + 1] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (schemes); i++) {
    known[i] = schemes[i].scheme;
    if (strcmp (address->scheme, known[i]) == 0)
      return mr_driver_load (schemes[i].need, error);
  }

  g_autofree char *hint = strcmp (address->scheme, "jdbc") == 0 ? g_strdup (" Leave it out.")
                                                                : mr_suggest (address->scheme, known);
  mr_fail (error, MR_ERROR_INVALID, "url: \"%s:\" is no kind of database.%s", address->scheme, hint);
  return NULL;
}
