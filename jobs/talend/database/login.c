/* Where a step connects to, and the components that open and end a shared connection. */
#include "formats/sql/jdbc.h"
#include "jobs/talend/database/database.h"
#include "jobs/talend/passwords.h"

/* The first of the settings that is not empty, as a parameter's value; or "". */
static const char *
first_of (MrTalendStep *step, const char *const *names)
{
  for (; *names; names++) {
    const char *java = mr_talend_get (step, *names, "null");
    const char *text = g_str_equal (java, "null") ? "" : mr_talend_path_template (step, java);

    if (*text)
      return g_strstrip ((char *) mr_talend_printf (step, "%s", text));
  }
  return "";
}

#define FIRST_OF(step, ...) first_of ((step), (const char *const[]){ __VA_ARGS__, NULL })

static gboolean
is_computed (const char *text)
{
  return strstr (text, "${") != NULL;
}

static const char *
escaped (MrTalendStep *step, const char *text)
{
  g_autofree char *safe = is_computed (text) ? NULL : g_uri_escape_string (text, "/", TRUE);

  return safe ? mr_talend_printf (step, "%s", safe) : text;
}

/* `mark` and `text`, or nothing for an empty text. */
static const char *
after (MrTalendStep *step, const char *mark, const char *text)
{
  return *text ? mr_talend_printf (step, "%s%s", mark, text) : "";
}

gboolean
mr_talend_is_database (const MrTalendStep *step, const char *schemes)
{
  const char *scheme = mr_talend_product (step)->scheme;

  return scheme && mr_talend_mentions (schemes, scheme);
}

typedef struct {
  const char *url, *service, *user, *host;
  char *zone; /* only a JDBC URL can name one */
} Target;

/* A URL that is known only as the job runs stays Java's, which the steps take too. */
static void
find_jdbc_target (MrTalendStep *step, const char *given, Target *target)
{
  g_autoptr (GError) error = NULL;
  const char *bare = mr_talend_without_password (step, given);

  target->url = mr_talend_printf (step, "%s%s", bare, after (step, ";user=", target->user));
  target->service = "jdbc";
  target->host = bare;
  if (!g_str_has_prefix (bare, "${") && (!g_str_has_prefix (bare, "jdbc:") || !bare[strlen ("jdbc:")])) {
    mr_talend_problem (step, "it has no JDBC URL");
    return;
  }
  if (g_str_has_prefix (bare, "${") || g_str_has_prefix (bare, "jdbc:${"))
    return;

  g_autofree char *url = mr_sql_from_jdbc (target->url, &target->zone, &error);
  if (!url) {
    mr_talend_problem (step, "%s", error->message);
    return;
  }

  const char *slashes = strstr (url, "://"), *at = strrchr (url, '@');
  const char *host = at ? at + 1 : slashes ? slashes + strlen ("://") : "";
  target->service = mr_talend_printf (step, "%.*s", (int) strcspn (url, ":"), url);
  target->host = mr_talend_printf (step, "%.*s", (int) strcspn (host, ":/?"), host);
  if (!is_computed (bare) && !target->zone)
    target->url = mr_talend_printf (step, "%s", url);
}

/* The host, and all that follows it but for the user's properties. */
static const char *
place_of (MrTalendStep *step, const char *host)
{
  const MrTalendProduct *product = mr_talend_product (step);
  const char *port = FIRST_OF (step, "PORT"),
             *database = escaped (step, FIRST_OF (step, "DBNAME", "DB", "DBFILE_FIREBIRD"));
  const char *backslash = is_computed (host) ? NULL : strchr (host, '\\'), *mark = "/", *options = "";

  if (mr_talend_is_database (step, "oracle")) {
    const char *type = mr_talend_get (step, "CONNECTION_TYPE", "ORACLE_SID");

    if (g_str_equal (type, "ORACLE_OCI"))
      return FIRST_OF (step, "LOCAL_SERVICE_NAME");
    mark = g_str_equal (type, "ORACLE_SID") ? "?sid=" : "/";
  } else if (mr_talend_is_database (step, "exasol")) {
    database = FIRST_OF (step, "DB_SCHEMA");
  } else if (mr_talend_is_database (step, "informix")) {
    options = after (step, "&server=", FIRST_OF (step, "DBSERVER"));
  } else if (mr_talend_is_database (step, "snowflake")) {
    options = mr_talend_printf (step, "%s%s%s", after (step, "&warehouse=", FIRST_OF (step, "WAREHOUSE")),
                                after (step, "&schema=", FIRST_OF (step, "SCHEMA_DB")),
                                after (step, "&role=", FIRST_OF (step, "ROLE")));
  } else if (backslash) {
    options = after (step, "&instance=", backslash + 1);
    host = mr_talend_printf (step, "%.*s", (int) (backslash - host), host);
  }
  return mr_talend_printf (step, "%s%s%s%s", host, product->port ? after (step, ":", port) : "",
                           after (step, mark, database), after (step, "?", options + (*options != '\0')));
}

static const char *
host_of (MrTalendStep *step)
{
  const char *host = FIRST_OF (step, "HOST", "SERVER");

  if (mr_talend_is_database (step, "snowflake"))
    return mr_talend_printf (step, "%s%s", FIRST_OF (step, "ACCOUNT", "HOST"),
                             mr_talend_flag (step, "USE_CUSTOM_REGION", FALSE)
                                 ? after (step, ".", FIRST_OF (step, "CUSTOM_REGION"))
                                 : after (step, ".", FIRST_OF (step, "REGION")));
  return *host ? host : "localhost";
}

static void
find_server_target (MrTalendStep *step, Target *target)
{
  const char *properties = mr_talend_without_password (step, FIRST_OF (step, "PROPERTIES"));
  gboolean is_source = mr_talend_is_database (step, "odbc");
  g_autoptr (GError) error = NULL;

  target->host = is_source ? FIRST_OF (step, "ODBCNAME", "DBNAME") : host_of (step);
  target->url = mr_talend_printf (step, "%s://%s%s%s", target->service, escaped (step, target->user),
                                  *target->user ? "@" : "",
                                  is_source ? escaped (step, target->host) : place_of (step, target->host));
  if (!*target->host)
    mr_talend_problem (step, "it names no database");
  if (mr_talend_flag (step, "ACTIVE_DIR_AUTH", FALSE))
    properties = mr_talend_printf (step, "%s;authentication=ActiveDirectoryPassword", properties);

  g_autofree char *options = is_computed (properties)
                                 ? NULL
                                 : mr_sql_jdbc_options (target->service, properties, &target->zone, &error);
  if (error)
    mr_talend_problem (step, "%s", error->message);
  else if (!options || target->zone)
    target->url = mr_talend_printf (step, "jdbc:%s;%s", target->url, properties);
  else
    target->url = mr_talend_printf (step, "%s%s", target->url,
                                    after (step, strchr (target->url, '?') ? "&" : "?", options));
  if (strstr (properties, "createDatabaseIfNotExist=true"))
    mr_talend_note (step, "its database must exist: it is not made");
}

/* ODBC's name of a source may be a whole connection string. */
static const char *
connection_string_of (MrTalendStep *step)
{
  const char *text = mr_talend_is_database (step, "odbc") ? FIRST_OF (step, "ODBCNAME", "DBNAME") : "";

  return strchr (text, '=') ? text : NULL;
}

static const char *
jdbc_url_of (MrTalendStep *step)
{
  const char *type =
      mr_talend_is_database (step, "oracle") ? mr_talend_get (step, "CONNECTION_TYPE", "") : "";

  if (!mr_talend_product (step)->scheme)
    return FIRST_OF (step, "URL");
  if (g_str_equal (type, "ORACLE_RAC"))
    return FIRST_OF (step, "RAC_URL");
  if (g_str_equal (type, "ORACLE_WALLET")
      || g_str_equal (mr_talend_get (step, "JDBC_URL_TYPE", ""), "CUSTOM"))
    return FIRST_OF (step, "JDBC_URL");
  return NULL;
}

static void
set_login (MrTalendStep *step, MrNode *node)
{
  Target target = { .service = mr_talend_product (step)->scheme, .user = FIRST_OF (step, "USER") };
  const char *string = connection_string_of (step), *jdbc_url = jdbc_url_of (step),
             *method = mr_talend_get (step, "AUTHENTICATION", "BASIC");

  if (mr_talend_is_database (step, "sqlite") || mr_talend_is_database (step, "access")) {
    const char *file =
        FIRST_OF (step, "DBFILE", mr_talend_is_database (step, "sqlite") ? "DBFILE_SQLITE" : "DBFILE_ACCESS");

    file = *file ? file : FIRST_OF (step, "DBNAME");
    if (!*file)
      mr_talend_problem (step, "it names no database");
    mr_talend_set (node, "url", mr_talend_printf (step, "%s:%s", target.service, file), NULL);
    return;
  }
  if (string)
    target.url = mr_talend_printf (step, "odbc:%s%s", mr_talend_without_password (step, string),
                                   after (step, ";Uid=", target.user));
  else if (jdbc_url)
    find_jdbc_target (step, jdbc_url, &target);
  else
    find_server_target (step, &target);
  if (!g_str_equal (method, "BASIC"))
    mr_talend_problem (step, "logging in by %s is not supported", method);
  mr_talend_set (node, "url", target.url, NULL);
  g_free (target.zone);
  mr_talend_set_password (step, node, "PASS", target.service, target.user, target.host);
  if (mr_talend_hides_password (step, string ? string : jdbc_url ? jdbc_url : FIRST_OF (step, "PROPERTIES")))
    mr_talend_expect_password (step, node, target.service, target.user, target.host);
}

/* The step that opens the connection which this one names; NULL if the job has none. */
static MrTalendStep *
opener_of (MrTalendStep *step)
{
  const MrTalendProduct *product = mr_talend_product (step);
  const char *id = mr_talend_get (step, "CONNECTION", "");

  if (g_str_equal (step->kind, "tCreateTable") && !*id) {
    g_auto (GStrv) aliases = g_strsplit (product->aliases, " ", -1);

    for (char **alias = aliases; *alias && !*id; alias++)
      id = mr_talend_get (step, mr_talend_printf (step, "CONNECTION_%s", *alias), "");
  }

  MrTalendStep *opener = mr_talend_find_step (step->import->item, id);
  return opener && g_str_equal (mr_talend_generic_kind (opener->kind, step->import->arena), "tDBConnection")
             ? opener
             : NULL;
}

/* Some components can only use a shared connection, and have no box for it. */
static gboolean
shares (MrTalendStep *step)
{
  return mr_talend_flag (step, "USE_EXISTING_CONNECTION",
                         mr_talend_parameter (step->element, "CONNECTION")
                             && !mr_talend_parameter (step->element, "USER")
                             && !mr_talend_parameter (step->element, "DBNAME"));
}

void
mr_talend_set_database (MrTalendStep *step, MrNode *node)
{
  const MrTalendStep *opener = opener_of (step);

  if (!shares (step))
    set_login (step, node);
  else if (opener)
    mr_talend_set (node, "connection", opener->id, NULL);
  else
    mr_talend_problem (step, "the connection that it uses is not in the job, or is switched off");
  /* Those of its own login keep what they last had. */
  if (shares (step))
    for (const char *const *box =
             (const char *const[]){ "ACTIVE_DIR_AUTH", "USE_CUSTOM_REGION", "USE_SSL", NULL };
         *box; box++)
      mr_talend_flag (step, *box, FALSE);
  mr_talend_set (node, "conversion", "lenient", NULL);
}

const char *
mr_talend_database_schema (MrTalendStep *step)
{
  MrTalendStep *opener = shares (step) ? opener_of (step) : NULL;

  if (mr_talend_flag (step, "USE_ALTERNATE_SCHEMA", FALSE) && opener)
    return FIRST_OF (step, "ALTERNATE_SCHEMA");
  return mr_talend_product (step)->has_schemas
             ? FIRST_OF (opener ? opener : step, "SCHEMA_DB", "DB_SCHEMA", "TABLESCHEMA")
             : "";
}

const char *
mr_talend_table_name (MrTalendStep *step, const char *setting)
{
  const char *schema = mr_talend_database_schema (step), *table = FIRST_OF (step, setting);
  gboolean has_own_schema = mr_talend_flag (step, "TABLE_WITH_SCHEMA", FALSE);

  if (!*table) {
    mr_talend_problem (step, "it names no table");
    return NULL;
  }
  if (mr_talend_product (step)->quotes_tables && !has_own_schema && !is_computed (table)
      && strchr (table, '.') && !strchr (table, '"'))
    table = mr_talend_printf (step, "\"%s\"", table);
  return *schema && !has_own_schema ? mr_talend_printf (step, "%s.%s", schema, table) : table;
}

/* Shared connections */

static void
translate_connection (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "database-connection");
  gboolean commits_itself = mr_talend_flag (step, "AUTO_COMMIT", mr_talend_is_database (step, "snowflake"));

  set_login (step, node);
  /* JDBC's own default is to commit. */
  if (!mr_talend_flag (step, "IS_USE_AUTO_COMMIT", TRUE) || !mr_talend_flag (step, "USE_TRANSACTION", TRUE)
      || commits_itself)
    mr_talend_set (node, "auto-commit", "true", NULL);
  else
    mr_talend_set (node, "uncommitted", mr_talend_is_database (step, "oracle") ? "commit" : "discard", NULL);
  if (mr_talend_flag (step, "USE_SHARED_CONNECTION", FALSE))
    mr_talend_set (node, "share", mr_talend_text (step, "SHARED_CONNECTION_NAME", NULL), "");
}

/* Without its connection it does nothing. */
static void
translate_ending (MrTalendStep *step)
{
  const MrTalendStep *opener = opener_of (step);
  gboolean only_closes = g_str_has_suffix (step->kind, "Close"),
           closes = mr_talend_flag (step, "CLOSE", TRUE);
  MrNode *node = mr_talend_add (step, !opener                                   ? "java"
                                      : only_closes                             ? "database-close"
                                      : g_str_has_suffix (step->kind, "Commit") ? "database-commit"
                                                                                : "database-rollback");
  const MrTalendLink *input = mr_talend_input (step);

  if (opener)
    mr_talend_set (node, "connection", opener->id, NULL);
  else
    node->text = g_strdup (";");
  mr_talend_set (node, "close", opener && closes && !only_closes ? "true" : NULL, NULL);
  mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
}

const MrTalendTranslator mr_talend_db_connections[] = {
  { "tDBConnection", translate_connection, .becomes = "database-connection",
    .limits = "Java's key stores, and TNS files", .ignores = MR_TALEND_DB_BOXES },
  { "tDBCommit", translate_ending, .becomes = "database-commit", .ignores = "USE_EXISTING_CONNECTION" },
  { "tDBRollback", translate_ending, .becomes = "database-rollback", .ignores = "USE_EXISTING_CONNECTION" },
  { "tDBClose", translate_ending, .becomes = "database-close", .ignores = "USE_EXISTING_CONNECTION" },
  { .kind = NULL },
};
