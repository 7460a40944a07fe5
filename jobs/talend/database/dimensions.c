/* The components that keep a slowly changing dimension. */
#include "jobs/talend/database/database.h"

typedef struct {
  MrTalendStep *step;
  MrNode *node;
  const MrTalendSchema *input;
  GHashTable *used; /* the names of the input's columns that are stored */
} Dimension;

/* The name in the table of one of the schema's columns. */
static const char *
stored (const Dimension *d, const char *name)
{
  const MrTalendColumn *column = mr_talend_needed_column (d->step, mr_talend_schema (d->step), name);

  return column ? mr_talend_stored_name (d->step, column) : name;
}

static const char *
taken (const Dimension *d, const char *name)
{
  mr_talend_needed_column (d->step, d->input, name);
  g_hash_table_add (d->used, (char *) name);
  return stored (d, name);
}

static void
set_list (const Dimension *d, const char *attribute, const char *box, const char *setting)
{
  MrTalendTable table = mr_talend_table (d->step, setting);
  const char *list = NULL;

  if (box && !mr_talend_flag (d->step, box, FALSE))
    return;
  for (guint i = 0; i < table.count; i++) {
    const char *current = mr_talend_cell (table, i, "CURRENT_VALUE");

    mr_talend_append (d->step, &list, ", ",
                      *current ? mr_talend_printf (d->step, "%s:%s", taken (d, current),
                                                   stored (d, mr_talend_cell (table, i, "PREV_VALUE")))
                               : taken (d, mr_talend_cell (table, i, "NAME")));
  }
  mr_talend_set (d->node, attribute, list, NULL);
}

static void
set_column (const Dimension *d, const char *attribute, gboolean is_wanted, const char *setting)
{
  const char *name = mr_talend_get (d->step, setting, NULL);

  mr_talend_set (d->node, attribute, is_wanted && name ? stored (d, name) : NULL, NULL);
}

static gboolean
is_choice (MrTalendStep *step, const char *setting, const char *choice)
{
  return g_str_equal (mr_talend_get (step, setting, ""), choice);
}

static void
set_history (const Dimension *d)
{
  MrTalendStep *step = d->step;
  gboolean keeps = mr_talend_flag (step, "USE_L2", FALSE),
           only_current = mr_talend_flag (step, "ONLY_UPDATE_ACTIVE", FALSE);

  set_column (d, "start", keeps, "L2_STARTDATE_FIELD");
  set_column (d, "end", keeps, "L2_ENDDATE_FIELD");
  set_column (d, "version", mr_talend_flag (step, "USE_L2_VERSION", FALSE) && keeps, "L2_VERSION_FIELD");
  set_column (d, "active", mr_talend_flag (step, "USE_L2_ACTIVE", FALSE) && keeps, "L2_ACTIVE_FIELD");
  if (!keeps)
    return;
  mr_talend_set (d->node, "overwrite", only_current ? "current" : NULL, NULL);
  if (is_choice (step, "L2_STARTDATE_VALUE", "INPUT_FIELD"))
    mr_talend_set (d->node, "as-of", mr_talend_get (step, "L2_STARTDATE_INPUT_FIELD", ""), NULL);
  if (is_choice (step, "L2_ENDDATE_VALUE", "FIXED_VALUE"))
    mr_talend_set (d->node, "open-end",
                   mr_talend_printf (step, "%s-01-01T%s",
                                     mr_talend_text (step, "L2_ENDDATE_FIXED_VALUE", "\"2500\""),
                                     mr_talend_text (step, "L2_ENDDATE_TIME_DETAILS", "\"12:00:00\"")),
                   NULL);
}

/* The sequence is a name as it is, or Java. */
static const char *
next_in_sequence (MrTalendStep *step)
{
  const char *java = mr_talend_get (step, "SK_DB_SEQUENCE", "");
  const char *name =
      *java == '"' || g_str_has_prefix (java, "context.") ? mr_talend_template (step, java) : java;

  if (mr_talend_is_database (step, "postgresql vertica"))
    return mr_talend_printf (step, "nextval('%s')", name);
  return mr_talend_printf (step, mr_talend_is_database (step, "oracle") ? "%s.NEXTVAL" : "NEXT VALUE FOR %s",
                           name);
}

#define SURROGATE "surrogate_key_"

/* A routine's numbers go by way of a further column. */
static void
add_routine (MrTalendStep *step, MrTalendDbRows *rows)
{
  const MrTalendRow row = { mr_talend_input (step)->name, &rows->schema };
  MrTalendSchema wider = { 0 };

  for (guint i = 0; i < rows->schema.count; i++)
    mr_talend_extend (step, &wider, &rows->schema.columns[i], NULL, NULL);
  mr_talend_extend (step, &wider, &(MrTalendColumn){ .nullable = TRUE }, SURROGATE, "Long");

  const MrTalendColumn *key =
      mr_talend_column (mr_talend_schema (step), mr_talend_get (step, "SURROGATE_KEY", ""));
  const char **values = mr_talend_by_name (step, row, &wider);
  wider.columns[wider.count - 1].type = key ? key->type : "Long";
  values[wider.count - 1] = mr_talend_expression (step, mr_talend_get (step, "SK_ROUTINE", ""));
  rows->from = mr_talend_reshape (step, "keys", rows->from, row, &wider, values);
  rows->schema = wider;
}

/* Where the table is made here, its column does not number itself. */
static void
describe_surrogate (const Dimension *d, MrNode *column, gboolean makes_table)
{
  MrTalendStep *step = d->step;
  const char *source = is_choice (step, "SK_CREATION", "ROUTINE") ? SURROGATE
                       : is_choice (step, "SK_CREATION", "INPUT_FIELD")
                           ? mr_talend_get (step, "SK_INPUT_FIELD", "")
                           : NULL;
  gboolean has_sequence = is_choice (step, "SK_CREATION", "DB_SEQUENCE");

  mr_talend_set (d->node, "surrogate-key", mr_node_get (column, "name"), NULL);
  mr_talend_set (column, "of", source, NULL);
  mr_talend_set (column, "sql", has_sequence ? next_in_sequence (step) : NULL, NULL);
  if (source)
    mr_talend_set (d->node, "surrogate-from", "input", NULL);
  else if (has_sequence || (!is_choice (step, "SK_CREATION", "TABLE_MAX") && !makes_table))
    mr_talend_set (d->node, "surrogate-from", "database", NULL);
}

static void
add_columns (const Dimension *d, gboolean makes_table)
{
  MrTalendStep *step = d->step;
  const MrTalendSchema *schema = mr_talend_schema (step);
  const char *left_out = NULL;

  for (guint c = 0; c < schema->count; c++) {
    const MrTalendColumn *column = &schema->columns[c];
    MrNode *node = mr_node_add (d->node, "column");
    gboolean is_surrogate = is_choice (step, "SURROGATE_KEY", column->name);
    gboolean is_key =
        is_surrogate || mr_talend_mentions (mr_talend_attribute (d->node, "keys"), stored (d, column->name));

    mr_talend_set (node, "name", stored (d, column->name), NULL);
    if (is_surrogate)
      describe_surrogate (d, node, makes_table);
    else if (g_hash_table_contains (d->used, column->name))
      mr_talend_set (node, "of", column->name, mr_node_get (node, "name"));
    else if (makes_table)
      mr_talend_set (node, "write", "never", NULL);
    mr_talend_set (node, "definition", makes_table ? mr_talend_definition (step, column, is_key) : NULL,
                   NULL);
    /* One that also gives the surrogate key would otherwise go only there. */
    if (node->attributes->len == 1
        && !(is_choice (step, "SK_CREATION", "INPUT_FIELD")
             && is_choice (step, "SK_INPUT_FIELD", column->name)
             && g_hash_table_contains (d->used, column->name)))
      g_ptr_array_remove (d->node->children, node);
  }
  for (guint i = 0; i < d->input->count; i++)
    if (!g_hash_table_contains (d->used, d->input->columns[i].name))
      mr_talend_append (step, &left_out, ", ", d->input->columns[i].name);
  mr_talend_set (d->node, "leave-out", left_out, NULL);
}

static void
translate_scd (MrTalendStep *step)
{
  if (!mr_talend_needed_input (step))
    return;

  MrTalendDbRows rows = mr_talend_db_rows (step, FALSE);
  if (is_choice (step, "SK_CREATION", "ROUTINE"))
    add_routine (step, &rows);

  g_autoptr (GHashTable) used = g_hash_table_new (g_str_hash, g_str_equal);
  const Dimension d = { step, mr_talend_add (step, "database-scd"), &rows.schema, used };
  mr_talend_set (d.node, "from", rows.from, NULL);
  mr_talend_set_database (step, d.node);
  mr_talend_set (d.node, "table", mr_talend_table_name (step, "TABLE"), NULL);

  gboolean makes_table = mr_talend_set_table_action (step, d.node);
  set_list (&d, "keys", NULL, "SOURCE_KEYS");
  mr_talend_set (d.node, "null-keys", "match", NULL);
  set_list (&d, "type-0", "USE_L0", "L0_FIELDS");
  set_list (&d, "type-1", "USE_L1", "L1_FIELDS");
  set_list (&d, "type-2", "USE_L2", "L2_FIELDS");
  set_list (&d, "type-3", "USE_L3", "L3_FIELDS");
  set_history (&d);
  add_columns (&d, makes_table);
  mr_talend_count (step, d.node, "NB_LINE_REJECTED", "rejected");
  mr_talend_route_db_rows (step, &rows);
}

const MrTalendTranslator mr_talend_db_dimensions[] = {
  { "tDBSCD", translate_scd, .becomes = "database-scd",
    .ignores = MR_TALEND_DB_BOXES "USE_SAVE_MEM_MODE SOURCE_KEY_INC_NULL DEBUG" },
  { .kind = NULL },
};
