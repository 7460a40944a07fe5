/* The databases that a job's own settings name, for its logs and for its context. */
#include "jobs/talend/database/database.h"

static const char *
value_of (const MrNode *settings, const char *name, const char *suffix)
{
  g_autofree char *key = g_strconcat (name, suffix, NULL);

  return mr_talend_value (settings, key);
}

void
mr_talend_copy_database (MrNode *node, const MrNode *settings, const char *suffix, const char *role)
{
  static const char *const names[] = { "URL",  "HOST", "PORT",       "DBNAME",    "DBFILE",
                                       "USER", "PASS", "PROPERTIES", "SCHEMA_DB", "LOCAL_SERVICE_NAME" };
  const char *type = value_of (settings, "DB_TYPE", suffix);
  const char *end = strstr (type, role), *variant = end ? end + strlen (role) : "";
  g_autofree char *kind = end ? g_strndup (type, variant - type) : g_strconcat ("t", type, role, NULL);

  mr_node_set (node, "componentName", kind);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    mr_talend_add_parameter (node, names[i], value_of (settings, names[i], suffix));
  mr_talend_add_parameter (node, "DBSERVER", value_of (settings, "DATASOURCE", suffix));
  mr_talend_add_parameter (node, "CONNECTION_TYPE",
                           g_str_has_prefix (variant, "_serv") ? "ORACLE_SERVICE_NAME"
                           : g_str_equal (variant, "_oci")     ? "ORACLE_OCI"
                                                               : "ORACLE_SID");
}

/* Its columns have the names of keywords. */
char *
mr_talend_context_query (const MrNode *node, const char *table, const char *condition)
{
  const char *kind = mr_talend_attribute (node, "componentName"),
             *schema = mr_talend_value (node, "SCHEMA_DB");
  gboolean is_mysql = strstr (kind, "Mysql") != NULL, has_condition = strlen (condition) > strlen ("\"\"");
  GString *java = g_string_new (is_mysql                  ? "\"SELECT `key`, `value` FROM \""
                                : strstr (kind, "Oracle") ? "\"SELECT key, value FROM \""
                                                          : "\"SELECT \\\"key\\\", \\\"value\\\" FROM \"");

  if (!is_mysql && strlen (schema) > strlen ("\"\""))
    g_string_append_printf (
        java, *schema == '"' ? " + %1$s + \".\"" : " + (%1$s.isEmpty() ? \"\" : %1$s + \".\")", schema);
  g_string_append_printf (java, strstr (kind, "Postgres") ? " + \"\\\"\" + %s + \"\\\"\"" : " + %s", table);
  if (has_condition)
    g_string_append_printf (java, " + \" WHERE \" + %s", condition);
  return g_string_free (java, FALSE);
}
