/* The job setting that loads the context from a file or a table, which stands for a subjob before every
 * tPrejob. */
#include "jobs/talend/databases.h"
#include "jobs/talend/subjobs.h"

#define STEM "Implicit_Context_"

static gboolean
is_on (const MrNode *settings, const char *name)
{
  return strcmp (mr_talend_value (settings, name), "true") == 0;
}

/* The order of subjobs is that of the file, so it goes to the front. */
static MrNode *
add_node (MrNode *process, const MrNode *settings, const char *kind, const char *id)
{
  MrNode *node = mr_talend_add_node (process, settings->line, kind, id);

  g_ptr_array_insert (process->children, 0,
                      g_ptr_array_steal_index (process->children, process->children->len - 1));
  mr_talend_add_flow_column (node, "key", "String");
  mr_talend_add_flow_column (node, "value", "String");
  return node;
}

static void
add_reader (MrNode *process, const MrNode *settings)
{
  MrNode *node = add_node (process, settings, "tFileInputRegex", STEM "Regex");
  const char *separator = mr_talend_value (settings, "FIELDSEPARATOR"),
             *encoding = mr_talend_value (settings, "OVERRIDE_ENCODING_IN_EXTRA");
  g_autofree char *regex =
      g_strdup_printf ("\"^(.*?)\\\\Q\" + %s + \"\\\\E(.*)\\\\Z\"", *separator ? separator : "\";\"");
  g_autofree char *quoted = *encoding == '"' ? g_strdup (encoding) : g_strdup_printf ("\"%s\"", encoding);

  mr_talend_add_parameter (node, "FILENAME", mr_talend_value (settings, "IMPLICIT_TCONTEXTLOAD_FILE"));
  mr_talend_add_parameter (node, "REGEX", regex);
  if (is_on (settings, "OVERRIDE_ENCODING_FLAG") && *encoding)
    mr_talend_add_parameter (node, "ENCODING", quoted);
}

static void
add_query (MrNode *process, const MrNode *settings)
{
  MrNode *node = add_node (process, settings, "tDBInput", STEM "Database");

  mr_talend_copy_database (node, settings, "_IMPLICIT_CONTEXT", "Input");

  g_autofree char *query =
      mr_talend_context_query (node, mr_talend_value (settings, "DBTABLE_IMPLICIT_CONTEXT"),
                               mr_talend_value (settings, "QUERY_CONDITION_IMPLICIT_CONTEXT"));
  mr_talend_add_parameter (node, "QUERY", query);
}

static void
add_loader (MrNode *process, const MrNode *settings)
{
  static const char *const shared[] = { "LOAD_NEW_VARIABLE", "NOT_LOAD_OLD_VARIABLE", "PRINT_OPERATIONS",
                                        "DISABLE_ERROR",     "DISABLE_WARNINGS",      "DISABLE_INFO" };
  MrNode *node = add_node (process, settings, "tContextLoad", STEM "Context");

  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++)
    mr_talend_add_parameter (node, shared[i], mr_talend_value (settings, shared[i]));
}

void
mr_talend_expand_implicit_load (MrNode *process)
{
  const MrNode *settings = mr_talend_child (process, "parameters");

  if (!settings || !is_on (settings, "IMPLICIT_TCONTEXTLOAD"))
    return;

  gboolean reads_file = is_on (settings, "FROM_FILE_FLAG_IMPLICIT_CONTEXT");
  const char *reader = reads_file ? STEM "Regex" : STEM "Database";
  if (!reads_file && !is_on (settings, "FROM_DATABASE_FLAG_IMPLICIT_CONTEXT"))
    return;
  add_loader (process, settings);
  (reads_file ? add_reader : add_query) (process, settings);
  add_node (process, settings, "tPrejob", STEM "Start");
  mr_talend_add_connection (process, "COMPONENT_OK", MR_LINK_COMPONENT_OK, "Main", STEM "Start", reader);
  mr_talend_add_connection (process, "FLOW", MR_LINK_MAIN, "Main", reader, STEM "Context");
}
