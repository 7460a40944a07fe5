/* A job's context variables. Their values are text, and not Java. */
#include "jobs/talend/passwords.h"
#include "jobs/talend/secrets.h"

static const MrNode *
find_variable (MrTalendImport *import, const MrNode *set, const char *name)
{
  return mr_talend_find_named (import, set, "contextParameter", name);
}

static const char *
type_of (MrTalendStep *job, const MrNode *variable)
{
  static const char *const texts[] = {
    "", "id_Directory", "id_File", "id_Password", "id_Resource", "id_List Of Value", NULL
  };
  const char *type = mr_talend_attribute (variable, "type");

  return g_strv_contains (texts, type) ? "string" : mr_talend_type (job, type);
}

/* A child job may be the one that sends them. */
static gboolean
is_for_requests (MrTalendStep *job, const char *name, const char *value)
{
  return g_ascii_strncasecmp (value, "http", strlen ("http")) == 0
         || (strpbrk (value, "=:<") && mr_talend_feeds_request (job->import->item, name));
}

/* Studio takes the quotes off, and a date may bring its pattern. Sets the pattern on `node`. */
static const char *
value_of (MrTalendStep *job, const MrNode *variable, MrNode *node)
{
  const char *type = variable ? type_of (job, variable) : "";
  g_autoptr (GString) value = g_string_new (mr_talend_attribute (variable, "value"));

  if (value->len > 1 && *value->str == '"' && value->str[value->len - 1] == '"')
    g_string_erase (g_string_truncate (value, value->len - 1), 0, 1);
  if (strcmp (type, "string") == 0) {
    g_string_replace (value, "${", "$${", 0);
    if (is_for_requests (job, mr_talend_attribute (variable, "name"), value->str))
      return mr_talend_hide_in_context (job, mr_talend_attribute (variable, "name"), value->str);
    return mr_talend_without_password (job, mr_talend_printf (job, "%s", value->str));
  }

  char *text = g_strstrip ((char *) mr_talend_printf (job, "%s", value->str)),
       *semicolon = strchr (text, ';');
  if (strcmp (type, "timestamp") == 0 && semicolon) {
    *semicolon = '\0';
    mr_talend_set (node, "pattern", text, "yyyy-MM-dd HH:mm:ss");
    text = semicolon + 1;
  }
  if (strcmp (type, "boolean") == 0 && *text)
    return g_ascii_strcasecmp (text, "true") == 0 || strcmp (text, "1") == 0 ? "true" : "false";
  if (strcmp (type, "float") == 0 || strcmp (type, "double") == 0)
    return mr_talend_constant (job, text) ? mr_talend_constant (job, text) : text;
  return strcmp (text, "null") == 0 ? "" : text;
}

static const MrNode *
default_set (const MrNode *process)
{
  MR_EACH_CHILD (set, process, "context")
    if (strcmp (mr_talend_attribute (set, "name"), mr_talend_attribute (process, "defaultContext")) == 0)
      return set;
  return mr_talend_child (process, "context");
}

/* One set may have it as a password, and another as text. */
static gboolean
is_secret (MrTalendImport *import, const MrNode *variable)
{
  const MrTalendItem *item = import->item;

  MR_EACH_CHILD (set, item->process, "context")
    if (mr_talend_is_stored_secret (find_variable (import, set, mr_talend_attribute (variable, "name"))))
      return TRUE;
  return mr_talend_feeds_password (item, mr_talend_attribute (variable, "name"));
}

static void
add_variable (MrTalendImport *import, const MrNode *variable, const MrNode *usual, gboolean is_first)
{
  MrTalendStep *job = import->item->settings;
  const char *name = mr_talend_attribute (variable, "name"), *type = type_of (job, variable);
  MrNode *node = mr_node_add (import->job, "context");

  node->line = variable->line;
  mr_talend_set (node, "name", name, NULL);
  mr_talend_set (node, "type", type, "string");

  gboolean is_withheld = is_secret (import, variable);
  const char *value = is_withheld ? "" : value_of (job, variable, node);
  mr_talend_set (node, "default", value, strcmp (type, "string") == 0 ? NULL : "");
  MR_EACH_CHILD (set, import->item->process, "context") {
    const char *set_name = mr_talend_attribute (set, "name");
    const char *other = is_withheld ? "" : value_of (job, find_variable (import, set, name), node);

    /* A set is known by the values that are in it, so the first variable is in every one. */
    if (strcmp (other, value) == 0 && (!is_first || (set == usual && strcmp (set_name, "Default") == 0)))
      continue;

    MrNode *in = mr_node_add (node, "in");
    in->line = set->line;
    mr_talend_set (in, "set", set_name, NULL);
    mr_talend_set (in, "value", other, NULL);
  }
  if (is_withheld && *mr_talend_attribute (variable, "value")
      && (mr_talend_is_stored_secret (variable) || mr_talend_reads_context (import->item, name)))
    mr_talend_note (job, "the password in context.%s is not imported; give it with -c %s=...", name, name);
}

void
mr_talend_translate_contexts (MrTalendImport *import)
{
  const MrNode *usual = default_set (import->item->process);
  gboolean is_first = TRUE;

  if (!usual)
    return;
  MR_EACH_CHILD (variable, usual, "contextParameter")
    if (find_variable (import, usual, mr_talend_attribute (variable, "name")) == variable) {
      add_variable (import, variable, usual, is_first);
      is_first = FALSE;
    }
}
