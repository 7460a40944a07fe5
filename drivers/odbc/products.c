/* What differs between vendors: how a URL becomes a connection string, and their drivers' habits. */
#include "drivers/odbc/odbc.h"

#include <odbcinst.h>

static const MrOdbcProduct products[] = {
  { "PostgreSQL",
    { "SET TIME ZONE INTERVAL '@' HOUR TO MINUTE" },
    .counts_each = TRUE,
    .no_nul = TRUE,
    .invents_dates = TRUE,
    .needs_cursors = TRUE,
    .widens_inserts = TRUE,
    .guesses_decimals = TRUE },
  /* With NOCOUNT an update would not say whether it found a row. Without ANSI_WARNINGS text is cut to fit. */
  { "Microsoft SQL Server",
    { "SET NOCOUNT OFF; SET ANSI_WARNINGS ON; SET XACT_ABORT OFF; SET TEXTSIZE 2147483647" },
    .begin = "IF @@TRANCOUNT = 0 SELECT TOP 1 1 FROM sys.types",
    .refusals = { 2628, 2628, 8152, 8152, 50000, G_MAXINT32 } },
  { "Oracle",
    { "ALTER SESSION SET TIME_ZONE = '@'", "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' "
                                           "NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM'" },
    .refusals = { 1400, 1407, 2290, 2292, 12899, 12899, 20000, 20999 },
    .no_bigint = TRUE },
  { "Snowflake", .setup = { "ALTER SESSION SET TIMEZONE = 'UTC'" } },
  { "Vertica", .setup = { "SET TIME ZONE TO 'UTC'" } },
  { "MariaDB",
    { "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '@'" },
    .refusals = { 1264, 1265, 1364, 1366, 1644, 1644, 4025, 4025 },
    .no_arrays = TRUE,
    .widens_inserts = TRUE },
  { "MySQL",
    { "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '@'" },
    .refusals = { 1264, 1265, 1364, 1366, 1644, 1644, 3819, 3819 },
    .no_arrays = TRUE,
    .widens_inserts = TRUE },
  { "SQLite", { "PRAGMA foreign_keys = on" }, .refusals = { 19, 20 }, .no_arrays = TRUE, .narrow = TRUE },
  { "MDBTOOLS", .no_arrays = TRUE, .narrow = TRUE },
  { .name = "" },
};

const MrOdbcProduct *
mr_odbc_product (const char *name)
{
  const MrOdbcProduct *product = products;

  while (g_ascii_strncasecmp (name, product->name, strlen (product->name)) != 0)
    product++;
  return product;
}

/* A scheme has a row for each driver that serves it, the best first. In `keywords`, %h is the host, %p the
 * port, %d the path, %f the path of a file, and %NAME; an option. A keyword whose value lacks one is left
 * out, and of two with one name the first counts. */
typedef struct {
  const char *scheme, *driver; /* what the driver's name holds, in any case */
  int port;
  const char *keywords, *install;
} Source;

static const Source sources[] = {
  { "sqlserver", "for SQL Server", 1433,
    "Server=%h\\%instance;|Server=tcp:%h,%p|Database=%d|TrustServerCertificate=%trust-certificate;",
    "Microsoft's msodbcsql18, or Debian's tdsodbc" },
  { "sqlserver", "FreeTDS", 1433, "Server=%h\\%instance;|Server=%h|Port=%p|Database=%d", NULL },
  { "oracle", "Oracle", 1521,
    "DBQ=(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=%h)(PORT=%p))(CONNECT_DATA=(SID=%sid;)))|DBQ=%h:%p/"
    "%d|DBQ=%h",
    "Oracle Instant Client with its ODBC package" },
  { "db2", "DB2", 50000, "Hostname=%h|Port=%p|Protocol=TCPIP|Database=%d",
    "IBM Data Server Driver for ODBC and CLI, as libdb2o.so" },
  { "as400", "Access ODBC Driver", 0, "System=%h|DefaultLibraries=%d|UnicodeSQL=1",
    "IBM i Access ODBC Driver (ibm-iaccess)" },
  { "snowflake", "Snowflake", 443, "Server=%h|Port=%p|Database=%d", "Snowflake's snowflake-odbc" },
  { "vertica", "Vertica", 5433, "Servername=%h|Port=%p|Database=%d", "Vertica's client drivers" },
  { "teradata", "Teradata", 1025, "DBCName=%h|TDMSTPortNumber=%p|DefaultDatabase=%d|CharacterSet=UTF16",
    "Teradata's ODBC driver" },
  { "sybase", "Adaptive Server", 5000, "Server=%h|Port=%p|Database=%d",
    "SAP's driver for Adaptive Server Enterprise, or Debian's tdsodbc" },
  { "sybase", "FreeTDS", 5000, "Server=%h|Port=%p|Database=%d|TDS_Version=5.0", NULL },
  { "netezza", "Netezza", 5480, "Server=%h|Port=%p|Database=%d", "IBM's Netezza client" },
  { "informix", "Informix", 9088, "Host=%h|Service=%p|Protocol=onsoctcp|Database=%d|DelimIdent=y",
    "IBM Informix Client SDK" },
  { "firebird", "Firebird", 3050, "Dbname=%h/%p:%d|Charset=UTF8", "Firebird's ODBC driver" },
  { "exasol", "Exasol", 8563, "EXAHOST=%h:%p|EXASCHEMA=%d", "Exasol's ODBC driver" },
  { "hana", "HDBODBC", 30015, "ServerNode=%h:%p|DatabaseName=%d", "SAP HANA Client" },
  { "access", "MDB", 0, "DBQ=%f", "Debian's odbc-mdbtools, which can only read" },
};

/* Keywords for drivers of such a name, unless the URL has them. Without them, results are read whole, errors
 * end transactions, values change, an update that changes nothing seems to have found no row, or a log of
 * every statement and value is left in /tmp. */
static const struct {
  const char *driver, *keywords;
} habits[] = {
#define PSQLODBC "UseDeclareFetch=0|Protocol=7.4-0|BoolsAsChar=0|LFConversion=0|BatchSize=1000|CommLog=0"
  { "PostgreSQL", PSQLODBC },
  { "psqlodbc", PSQLODBC },
  { "Maria", "Option=70254594|Charset=utf8mb4" }, /* the bits for those of MySQL */
  { "MySQL", "FOUND_ROWS=1|NO_CACHE=1|FORWARD_CURSOR=1|MULTI_STATEMENTS=1|Charset=utf8mb4" },
  { "FreeTDS", "ClientCharset=UTF-8" },
  { "SQLite", "BigInt=1|StepAPI=1" },
};

typedef struct {
  const MrSqlLogin *login;
  GString *text;
  GHashTable *values; /* by keyword, in lower case */
  GStrvBuilder *secrets;
} Builder;

static gboolean
has_part (const char *name, const char *part)
{
  return name && strcasestr (name, part);
}

static const char *
value_of (const Builder *builder, const char *keyword)
{
  g_autofree char *key = g_ascii_strdown (keyword, -1);

  return g_hash_table_lookup (builder->values, key);
}

/* Where a semicolon or a brace is missing, a password is a part of the value before it. */
static void
note_secrets (const Builder *builder, const char *keyword, const char *value)
{
  static const char *const words[] = { "pwd", "pass", "token", "secret" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    const char *word = strcasestr (value, words[i]), *equals = word ? strchr (word, '=') : NULL;
    g_autofree char *within = equals ? g_strstrip (g_strndup (equals + 1, strcspn (equals + 1, ";"))) : NULL;

    if (*value && has_part (keyword, words[i]))
      g_strv_builder_add (builder->secrets, value);
    else if (within && *within)
      g_strv_builder_add (builder->secrets, within);
  }
}

static void
append (Builder *builder, const char *keyword, const char *value, gboolean in_braces)
{
  if (value_of (builder, keyword))
    return;
  g_hash_table_insert (builder->values, g_ascii_strdown (keyword, -1), g_strdup (value));
  note_secrets (builder, keyword, value);

  g_autoptr (GString) written = g_string_new (value);
  if (in_braces)
    g_string_replace (written, "}", "}}", 0);
  g_string_append_printf (builder->text, in_braces ? "%s={%s};" : "%s=%s;", keyword, written->str);
}

/* Not every driver knows braces, so they are only used where they are needed. */
static void
add (Builder *builder, const char *keyword, const char *value)
{
  if (value)
    append (builder, keyword, value,
            strpbrk (value, ";{}") || *value == ' ' || g_str_has_suffix (value, " ")
                || (g_str_equal (keyword, "PWD") && strpbrk (value, "%+=")));
}

static gboolean
add_written (Builder *builder, const char *text, GError **error)
{
  while (*(text += strspn (text, "; \t\r\n"))) {
    gsize length = strcspn (text, "=;");
    g_autofree char *keyword = g_strchomp (g_strndup (text, length));
    g_autoptr (GString) value = g_string_new (NULL);

    if (text[length] != '=')
      return mr_sql_fail (error, MR_SQL_LOST,
                          "a connection string is of the form KEYWORD=VALUE;KEYWORD={VALUE WITH ;}", NULL);
    text += length + 1;
    text += strspn (text, " ");

    gboolean in_braces = *text == '{';
    for (text += in_braces; *text && (in_braces ? *text != '}' || *++text == '}' : *text != ';'); text++)
      g_string_append_c (value, *text);
    append (builder, keyword, value->str, in_braces);
  }
  return TRUE;
}

/* What the placeholder at `*at` stands for, or NULL. Moves to its last character. */
static char *
fill_in (const MrSqlLogin *login, const Source *source, const char **at)
{
  const MrAddress *address = login->address;
  gsize length = strspn (++*at, G_CSET_a_2_z "-");

  if ((*at)[length] == ';') {
    g_autofree char *name = g_strndup (*at, length);

    *at += length;
    return g_strdup (mr_sql_option (login, name));
  }
  if (**at == 'p')
    return g_strdup_printf ("%d", address->port ? address->port : source->port);
  if (**at == 'f')
    return g_strdup (address->path);
  if (**at == 'd')
    return address->path[0] && address->path[1] ? g_uri_unescape_string (address->path + 1, NULL) : NULL;
  if (g_str_equal (source->scheme, "snowflake") && !has_part (address->host, ".snowflakecomputing."))
    return g_strconcat (address->host, ".snowflakecomputing.com", NULL);
  return g_strdup (address->host);
}

static void
add_keywords (Builder *builder, const Source *source, const char *keywords)
{
  g_auto (GStrv) pairs = g_strsplit (keywords, "|", -1);

  for (char **pair = pairs; *pair; pair++) {
    g_auto (GStrv) sides = g_strsplit (*pair, "=", 2);
    g_autoptr (GString) value = g_string_new (NULL);
    gboolean is_whole = TRUE;

    for (const char *at = sides[1]; *at && is_whole; at++) {
      g_autofree char *part =
          source && *at == '%' ? fill_in (builder->login, source, &at) : g_strndup (at, 1);

      is_whole = part != NULL;
      g_string_append (value, is_whole ? part : "");
    }
    /* An instance has a port of its own, which the server's browser tells. */
    if (is_whole && !(g_str_equal (sides[0], "Port") && mr_sql_option (builder->login, "instance")))
      add (builder, sides[0], value->str);
  }
}

/* Of several versions, the one whose name sorts last. */
static char *
find_driver (const char *part)
{
  char names[8192] = "";
  const char *best = NULL;

  SQLGetPrivateProfileString (NULL, NULL, "", names, sizeof names - 2, "odbcinst.ini");
  for (const char *name = names; *name; name += strlen (name) + 1)
    if (has_part (name, part) && (!best || strverscmp (name, best) > 0))
      best = name;
  return g_strdup (best);
}

static const Source *
choose_source (Builder *builder, GError **error)
{
  const char *scheme = builder->login->address->scheme, *named = mr_sql_option (builder->login, "driver");
  const Source *first = NULL;

  for (const Source *source = sources; source < sources + G_N_ELEMENTS (sources); source++) {
    if (!g_str_equal (source->scheme, scheme))
      continue;

    g_autofree char *found = named ? NULL : find_driver (source->driver);
    first = first ? first : source;
    if (found || has_part (named, source->driver))
      return add (builder, "Driver", found ? found : named), source;
  }
  if (named && first)
    return add (builder, "Driver", named), first;
  g_set_error (error, MR_SQL_ERROR, MR_SQL_LOST,
               "odbcinst.ini lists no ODBC driver for %s. Install %s, or name one with ?driver=NAME", scheme,
               first ? first->install : "one");
  return NULL;
}

static gboolean
add_options (Builder *builder, const Source *source, GError **error)
{
  for (const char *const *option = builder->login->options; option && *option; option += 2) {
    g_autofree char *placeholder = g_strdup_printf ("%%%s;", option[0]);

    if (!*option[0] || strpbrk (option[0], ";={}"))
      return mr_sql_fail (error, MR_SQL_LOST, "the name of an option of the URL is no ODBC keyword", NULL);
    if (!source || !has_part (source->keywords, placeholder))
      add (builder, option[0], option[1]);
  }
  return TRUE;
}

static void
add_habits (Builder *builder)
{
  const char *driver = value_of (builder, "Driver"), *dsn = value_of (builder, "DSN");
  char listed[1024] = "";

  if (!driver && dsn)
    SQLGetPrivateProfileString (dsn, "Driver", "", listed, sizeof listed, "odbc.ini");
  for (gsize i = 0; i < G_N_ELEMENTS (habits); i++)
    if (has_part (driver ? driver : listed, habits[i].driver))
      add_keywords (builder, NULL, habits[i].keywords);
}

static gboolean
build (Builder *builder, GError **error)
{
  const MrAddress *address = builder->login->address;
  const Source *source = NULL;

  if (!g_str_equal (address->scheme, "odbc")) {
    if (!address->host && !g_str_equal (address->scheme, "access"))
      return mr_sql_fail (error, MR_SQL_LOST, "the URL has no //HOST", NULL);
    if (!(source = choose_source (builder, error)))
      return FALSE;
  } else
    add (builder, "DSN", address->host);
  /* The step's login counts before one in the string. */
  add (builder, "UID", address->user);
  add (builder, "PWD", address->password);
  if ((!source && !address->host && !add_written (builder, address->path, error))
      || !add_options (builder, source, error))
    return FALSE;
  if (source)
    add_keywords (builder, source, source->keywords);
  add_habits (builder);
  return TRUE;
}

char *
mr_odbc_connection_string (const MrSqlLogin *login, GStrv *secrets, GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  Builder builder = { login, g_string_new (NULL), values, found };
  gboolean is_built = build (&builder, error);

  g_auto (GStrv) passwords = g_strv_builder_end (found);
  const char *user = value_of (&builder, "UID");

  /* A server names the user whom it refuses. */
  for (char **password = passwords; *password; password++)
    g_strv_builder_add_many (found, has_part (user, *password) ? user : "", *password, NULL);
  *secrets = g_strv_builder_end (found);
  return g_string_free (builder.text, !is_built);
}
