/* A step's settings, and the attributes that are made of them. */
#include "jobs/talend/translate.h"

const char *
mr_talend_printf (MrTalendStep *step, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  const char *text = mr_arena_vprintf (step->import->arena, format, args);
  va_end (args);
  return text;
}

static const char *
stripped (MrTalendStep *step, const char *text)
{
  return g_strstrip ((char *) mr_talend_printf (step, "%s", text));
}

const char *
mr_talend_get (MrTalendStep *step, const char *name, const char *fallback)
{
  const char *value = stripped (step, mr_talend_value (step->element, name));

  g_hash_table_add (step->read, g_strdup (name));
  return *value ? value : fallback;
}

gboolean
mr_talend_flag (MrTalendStep *step, const char *name, gboolean fallback)
{
  return strcmp (mr_talend_get (step, name, fallback ? "true" : "false"), "true") == 0;
}

const char *
mr_talend_text (MrTalendStep *step, const char *name, const char *fallback)
{
  const char *java = mr_talend_get (step, name, fallback);

  return java ? mr_talend_template (step, java) : NULL;
}

const char *
mr_talend_first_char (MrTalendStep *step, const char *name, const char *fallback)
{
  const char *text = mr_talend_text (step, name, fallback);

  return strstr (text, "${") || !*text
             ? text
             : mr_talend_printf (step, "%.*s", (int) (g_utf8_next_char (text) - text), text);
}

const char *
mr_talend_fixed (MrTalendStep *step, const char *name, const char *fallback)
{
  const char *java = mr_talend_get (step, name, fallback);
  const char *value = java ? mr_talend_constant (step, java) : NULL;

  if (value || !java)
    return value;
  mr_talend_problem (step, "%s must be a constant, and is %s", name, java);
  return "";
}

MrTalendTable
mr_talend_table (MrTalendStep *step, const char *name)
{
  const MrNode *element = mr_talend_parameter (step->element, name);
  MrTalendTable table = { 0 };

  if (!element)
    return table;
  table.indexes =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  g_ptr_array_add (step->import->tables, table.indexes);
  MR_EACH_CHILD (cell, element, "elementValue") {
    const char *key = mr_talend_attribute (cell, "elementRef");

    if (table.count == 0 || g_hash_table_contains (table.rows[table.count - 1], key)) {
      mr_arena_append (step->import->arena, table.rows, table.count,
                       g_hash_table_new (g_str_hash, g_str_equal));
      g_ptr_array_add (step->import->tables, table.rows[table.count - 1]);
    }
    g_hash_table_insert (table.rows[table.count - 1], (char *) key,
                         (char *) stripped (step, mr_talend_attribute (cell, "value")));
  }
  return table;
}

const char *
mr_talend_cell (MrTalendTable table, guint row, const char *name)
{
  const char *value = g_hash_table_lookup (table.rows[row], name);

  return value ? value : "";
}

guint
mr_talend_find_row (MrTalendTable table, const char *cell, const char *value)
{
  if (table.count == 0)
    return 0;

  GHashTable *index = g_hash_table_lookup (table.indexes, cell);
  gpointer found;

  if (!index) {
    index = g_hash_table_new (g_str_hash, g_str_equal);
    g_hash_table_insert (table.indexes, g_strdup (cell), index);
    for (guint row = table.count; row-- > 0;)
      g_hash_table_insert (index, (char *) mr_talend_cell (table, row, cell), GUINT_TO_POINTER (row));
  }
  return g_hash_table_lookup_extended (index, value, NULL, &found) ? GPOINTER_TO_UINT (found) : table.count;
}

gboolean
mr_talend_ticked (MrTalendTable table, const char *column, const char *name)
{
  guint row = mr_talend_find_row (table, "SCHEMA_COLUMN", column);

  return row < table.count && strcmp (mr_talend_cell (table, row, name), "true") == 0;
}

static GHashTable *
new_name_table (MrTalendImport *import)
{
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

  g_ptr_array_add (import->tables, table);
  return table;
}

const MrNode *
mr_talend_find_named (MrTalendImport *import, const MrNode *parent, const char *element, const char *name)
{
  char key[128];

  if (!import->named)
    import->named = new_name_table (import);
  g_snprintf (key, sizeof key, "%p %s", (const void *) parent, element);

  GHashTable *children = g_hash_table_lookup (import->named, key);
  if (!children) {
    children = new_name_table (import);
    g_hash_table_insert (import->named, mr_arena_printf (import->arena, "%s", key), children);
    MR_EACH_CHILD (child, parent, element)
      if (!g_hash_table_contains (children, mr_talend_attribute (child, "name")))
        g_hash_table_insert (children, (char *) mr_talend_attribute (child, "name"), (gpointer) child);
  }
  return g_hash_table_lookup (children, name);
}

void
mr_talend_set (MrNode *node, const char *attribute, const char *value, const char *usual)
{
  if (value && g_strcmp0 (value, usual) != 0)
    mr_node_set (node, attribute, value)->line = node->line;
}

static gboolean
handles_errors (const MrTalendItem *item)
{
  for (guint i = 0; i < item->links->len; i++) {
    MrLinkStyle style = ((const MrTalendLink *) item->links->pdata[i])->style;

    if (style == MR_LINK_SUBJOB_ERROR || style == MR_LINK_COMPONENT_ERROR)
      return TRUE;
  }
  return FALSE;
}

void
mr_talend_set_path (MrTalendStep *step, MrNode *node, const char *attribute, const char *name)
{
  const char *java = mr_talend_get (step, name, NULL);
  const char *path = java ? mr_talend_path_template (step, java) : NULL;

  if (!path)
    mr_talend_problem (step, "%s is not set", name);
  /* As an expression, an empty path fails only when its step opens, where an error link can take over. */
  else if (!*path && handles_errors (step->import->item))
    path = "${\"\"}";
  mr_talend_set (node, attribute, path, NULL);
}

void
mr_talend_set_separator (MrTalendStep *step, MrNode *node, const char *attribute, const char *name,
                         const char *fallback)
{
  g_autoptr (GString) text = g_string_new (mr_talend_text (step, name, fallback));

  if (!strstr (text->str, "${")) {
    g_string_replace (text, "\t", "\\t", 0);
    g_string_replace (text, "\n", "\\n", 0);
    g_string_replace (text, "\r", "\\r", 0);
  }
  mr_talend_set (node, attribute, text->str, NULL);
}

/* Java has names for some encodings that iconv lacks. */
static const char *
iconv_name (const char *name)
{
  static const char *const names[][2] = {
    { "UTF8", "UTF-8" },           { "UTF-8", "UTF-8" },          { "MS932", "CP932" },
    { "UnicodeLittle", "UTF-16" }, { "UnicodeBig", "UTF-16" },    { "x-MacRoman", "MACINTOSH" },
    { "MacRoman", "MACINTOSH" },   { "ISO8859_1", "ISO-8859-1" }, { "ISO8859_15", "ISO-8859-15" },
    { "MS950", "CP950" },          { "x-windows-874", "CP874" },  { "MS949", "CP949" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_ascii_strcasecmp (name, names[i][0]) == 0)
      return names[i][1];
  return name;
}

const char *
mr_talend_encoding (MrTalendStep *step, const char *setting, const char *fallback)
{
  const char *name = mr_talend_text (step, setting, NULL);

  return iconv_name (name && *name ? name : fallback);
}

void
mr_talend_set_encoding (MrTalendStep *step, MrNode *node, const char *fallback)
{
  mr_talend_set (node, "encoding", mr_talend_encoding (step, "ENCODING", fallback), "UTF-8");
}

void
mr_talend_set_tolerance (MrTalendStep *step, MrNode *node, gboolean dies)
{
  gboolean is_caught = mr_talend_output (step, "REJECT") != NULL;

  if (!dies && !is_caught)
    mr_talend_set (node, "die-on-error", "false", NULL);
  if (dies ? is_caught : !mr_node_get (node, "from"))
    mr_talend_set (node, "max-rejects", dies ? "0" : "100%", NULL);
}
