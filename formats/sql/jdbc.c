#include "formats/sql/jdbc.h"

#include "engine/data/error.h"

#include <string.h>

/* How a URL goes on after `jdbc:`, and our scheme for it. */
static const char *const starts[][2] = {
  { "postgresql://", "postgresql" },
  { "edb://", "postgresql" },
  { "pivotal:greenplum://", "postgresql" },
  { "redshift://", "redshift" },
  { "paraccel://", "redshift" },
  { "mysql://", "mysql" },
  { "mysql:aurora://", "mysql" },
  { "mariadb://", "mariadb" },
  { "singlestore://", "mysql" },
  { "sqlserver://", "sqlserver" },
  { "jtds:sqlserver://", "sqlserver" },
  { "microsoft:sqlserver://", "sqlserver" },
  { "oracle://", "oracle" },
  { "oracle:thin:", "oracle" },
  { "oracle:oci:", "oracle" },
  { "oracle:oci8:", "oracle" },
  { "db2://", "db2" },
  { "as400://", "as400" },
  { "snowflake://", "snowflake" },
  { "vertica://", "vertica" },
  { "teradata://", "teradata" },
  { "sybase://", "sybase" },
  { "sybase:Tds:", "sybase" },
  { "jtds:sybase://", "sybase" },
  { "netezza://", "netezza" },
  { "informix://", "informix" },
  { "informix-sqli://", "informix" },
  { "firebird://", "firebird" },
  { "firebirdsql://", "firebird" },
  { "firebirdsql:", "firebird" },
  { "exasol://", "exasol" },
  { "exa:", "exasol" },
  { "hana://", "hana" },
  { "sap://", "hana" },
  { "odbc://", "odbc" },
  { "odbc:", "odbc" },
  { "sqlite:file:", "sqlite" },
  { "sqlite:", "sqlite" },
  { "ucanaccess://", "access" },
};

#define POSTGRESQL " postgresql redshift "
#define MYSQL " mysql mariadb "

/* What a property becomes, where @ stands for its value. One with a value counts only for that value, and the
 * first that fits counts. With no option it is refused. All others only tune Java's driver, or are unknown to
 * it, and are passed over as it would. */
static const struct {
  const char *schemes, *property, *option;
} rules[] = {
  { POSTGRESQL, "sslmode", "sslmode=@" },
  { POSTGRESQL, "ssl=true", "sslmode=verify-full" },
  { POSTGRESQL, "sslrootcert", "sslrootcert=@" },
  { POSTGRESQL, "sslcert", "sslcert=@" },
  { POSTGRESQL, "sslkey", "sslkey=@" },
  { POSTGRESQL, "currentSchema", "options=-csearch_path%3D@" },
  { POSTGRESQL, "options", "options=@" },
  { POSTGRESQL, "ApplicationName", "application_name=@" },
  { POSTGRESQL, "readOnly=true", "options=-cdefault_transaction_read_only%3Don" },
  { MYSQL, "sslMode=DISABLED", "tls=off" },
  { MYSQL, "sslMode=REQUIRED", "tls=required" },
  { MYSQL, "sslMode=VERIFY_CA", "tls=verify-ca" },
  { MYSQL, "sslMode=VERIFY_IDENTITY", "tls=verify-full" },
  { MYSQL, "verifyServerCertificate=true", "tls=verify-ca" },
  { MYSQL, "requireSSL=true", "tls=required" },
  { MYSQL, "useSSL=true", "tls=required" },
  { MYSQL, "useSSL=false", "tls=off" },
  { MYSQL, "useCompression=true", "compress=true" },
  { MYSQL, "zeroDateTimeBehavior=convertToNull", "zero-dates=null" },
  { MYSQL, "zeroDateTimeBehavior=CONVERT_TO_NULL", "zero-dates=null" },
  { MYSQL, "sessionVariables", NULL },
  { " sqlserver ", "instance", "instance=@" },
  { " sqlserver ", "instanceName", "instance=@" },
  { " sqlserver ", "encrypt=false", "encrypt=no" },
  { " sqlserver ", "trustServerCertificate=true", "trust-certificate=yes" },
  { " sqlserver ", "integratedSecurity=true", "Trusted_Connection=yes" },
  { " sqlserver ", "domain", "Trusted_Connection=yes" },
  { " sqlserver ", "authentication", "Authentication=@" },
  { " oracle ", "sid", "sid=@" },
  { " db2 ", "currentSchema", "CurrentSchema=@" },
  { " db2 ", "sslConnection=true", "Security=SSL" },
  { " as400 ", "libraries", "DefaultLibraries=@" },
  { " as400 ", "naming=system", "Naming=1" },
  { " as400 ", "secure=true", "SSL=1" },
  { " snowflake ", "warehouse", "warehouse=@" },
  { " snowflake ", "schema", "schema=@" },
  { " snowflake ", "role", "role=@" },
  { " snowflake ", "authenticator", "authenticator=@" },
  { " informix ", "INFORMIXSERVER", "server=@" },
  { " informix ", "server", "server=@" },
};

/* The properties in a text, by their names in lower case. */
static GHashTable *
read_properties (const char *scheme, const char *text)
{
  GHashTable *properties = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_auto (GStrv) pairs = g_strsplit_set (text, g_str_equal (scheme, "teradata") ? ",;" : "?&;", -1);

  for (char **pair = pairs; *pair; pair++) {
    char *equals = strchr (*pair, '=');

    if (equals) {
      char *plain =
          strstr (POSTGRESQL MYSQL "snowflake", scheme) ? g_uri_unescape_string (equals + 1, NULL) : NULL;

      g_hash_table_insert (properties, g_strstrip (g_ascii_strdown (*pair, equals - *pair)),
                           plain ? plain : g_strdup (equals + 1));
    }
  }
  return properties;
}

/* The value of the first of those properties that is not empty, or NULL. */
static const char *
find (GHashTable *properties, const char *const *names)
{
  for (; *names; names++) {
    const char *value = g_hash_table_lookup (properties, *names);

    if (value && *value)
      return value;
  }
  return NULL;
}

#define FIND(properties, ...) find ((properties), (const char *const[]){ __VA_ARGS__, NULL })

static char *
options_of (const char *scheme, GHashTable *properties, char **zone, GError **error)
{
  g_autoptr (GString) options = g_string_new (NULL);
  g_autofree char *word = g_strdup_printf (" %s ", scheme);

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++) {
    const char *wanted = strchr (rules[i].property, '='), *option = rules[i].option;
    g_autofree char *name = g_ascii_strdown (rules[i].property, (gssize) strcspn (rules[i].property, "="));
    const char *value = FIND (properties, name);

    if (!strstr (rules[i].schemes, word) || !value || (wanted && g_ascii_strcasecmp (value, wanted + 1) != 0))
      continue;
    if (!option) {
      g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "the JDBC property %s is not supported",
                   rules[i].property);
      return NULL;
    }

    g_autofree char *start = g_strdup_printf ("&%.*s=", (int) strcspn (option, "="), option);
    if (strstr (options->str, start))
      continue;
    g_string_append_printf (options, "&%.*s", (int) strcspn (option, "@"), option);
    if (strchr (option, '@'))
      g_string_append_uri_escaped (options, value, "/", TRUE);
  }
  *zone = strstr (MYSQL, word) ? g_strdup (FIND (properties, "servertimezone", "connectiontimezone")) : NULL;
  return g_strdup (options->str + (options->len > 0));
}

char *
mr_sql_jdbc_options (const char *scheme, const char *properties, char **zone, GError **error)
{
  g_autoptr (GHashTable) table = read_properties (scheme, properties);

  return options_of (scheme, table, zone, error);
}

static char *
rewritten (const char *pattern, const char *text, const char *with)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);

  return g_regex_replace (regex, text, -1, 0, with, 0, NULL);
}

/* Brings what follows the start into the form [USER[:PASSWORD]@]HOST[:PORT][/DATABASE][;PROPERTIES]. */
static char *
regular_form (const char *start, const char *rest)
{
  static const char *const habits[][3] = {
    { "oracle:", "^([^/@;]+)/([^;]*)@", "\\1:\\2@" },
    { "oracle:", "@//", "@" },
    { "oracle:",
      "@\\s*\\(.*?HOST\\s*=\\s*([^)\\s]+).*?PORT\\s*=\\s*(\\d+).*?SERVICE_NAME\\s*=\\s*([^)\\s]+)[^;]*",
      "@\\1:\\2/\\3" },
    { "oracle:", "@\\s*\\(.*?HOST\\s*=\\s*([^)\\s]+).*?PORT\\s*=\\s*(\\d+).*?SID\\s*=\\s*([^)\\s]+)[^;]*",
      "@\\1:\\2:\\3" },
    { "oracle:", "(@[^:/;]+:[^:/;]+):", "\\1;sid=" },
    { "sqlserver:", "^([^;]*@)?([^\\\\;]+)\\\\([^:;/]+)([^;]*)", "\\1\\2\\4;instance=\\3" },
    { "firebirdsql:", "^([^/:;]+)/(\\d+):", "\\1:\\2/" },
    { "snowflake:", "\\.snowflakecomputing\\.com(:443)?", "" },
    { "", "^([^?;=]*?)[:/](\\w+=)", "\\1;\\2" },
  };
  char *text = g_strstrip (g_strdup (rest));

  for (gsize i = 0; i < G_N_ELEMENTS (habits); i++)
    if (strstr (start, habits[i][0])) {
      g_autofree char *before = text;

      text = rewritten (habits[i][1], before, habits[i][2]);
    }
  return text;
}

static void
append_login (GString *url, const char *given, GHashTable *properties)
{
  const char *user = FIND (properties, "user", "username", "uid"),
             *colon = given ? strchr (given, ':') : NULL, *password = FIND (properties, "password", "pwd");
  gsize start = url->len;

  if (given && *given && *given != ':')
    g_string_append_len (url, given, (gssize) strcspn (given, ":"));
  else if (user)
    g_string_append_uri_escaped (url, user, "${}", TRUE);
  if (colon)
    g_string_append (url, colon);
  else if (password)
    g_string_append_uri_escaped (g_string_append_c (url, ':'), password, NULL, TRUE);
  if (url->len > start)
    g_string_append_c (url, '@');
}

static char *
server_url (const char *scheme, char *place, char **zone, GError **error)
{
  gsize end = strcspn (place, "?;");
  g_autoptr (GHashTable) properties = read_properties (scheme, place + end);
  g_autofree char *options = options_of (scheme, properties, zone, error);
  g_autoptr (GString) url = g_string_new (scheme);

  if (!options)
    return NULL;
  place[end] = '\0';

  char *at = strrchr (place, '@');
  if (at)
    *at = '\0';
  append_login (g_string_append (url, "://"), at ? place : NULL, properties);

  const char *host = at ? at + 1 : place, *slash = strchr (host, '/'),
             *database = FIND (properties, "databasename", "database", "db");
  g_string_append_len (url, host, (gssize) strcspn (host, "/"));
  if (slash && slash[1])
    g_string_append (url, slash);
  else if (database)
    g_string_append_uri_escaped (g_string_append_c (url, '/'), database, NULL, TRUE);
  if (*options)
    g_string_append_printf (url, "?%s", options);
  return g_strdup (url->str);
}

char *
mr_sql_from_jdbc (const char *url, char **zone, GError **error)
{
  const char *text = url + strlen ("jdbc:");

  *zone = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++) {
    const char *scheme = starts[i][1], *rest = text + strlen (starts[i][0]);

    if (g_ascii_strncasecmp (text, starts[i][0], strlen (starts[i][0])) != 0)
      continue;
    if (g_str_equal (scheme, "sqlite") || g_str_equal (scheme, "access"))
      return g_strdup_printf ("%s:%.*s", scheme, (int) strcspn (rest, "?;"), rest);

    g_autofree char *place = regular_form (starts[i][0], rest);
    return server_url (scheme, place, zone, error);
  }
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "JDBC URLs that start with jdbc:%.*s are not supported",
               (int) strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS), text);
  return NULL;
}
