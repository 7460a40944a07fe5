#include "engine/run/cluster/snapshot.h"

#include "engine/expr/collections/text-map.h"
#include "engine/expr/variables.h"
#include "engine/run/cluster/wire.h"
#include "engine/store/pack.h"

typedef enum { CONTEXT, TYPED_CONTEXT, GLOBAL, PROPERTY, VARIABLE, ROW_VARIABLE } Kind;

enum { TREE, NAMES, PATH_MAPS, BATCH_ROWS, LOG_LEVEL, VALUES };
enum { NAME, FILE_NAME, LINE, TEXT, TEXT_LINE, ATTRIBUTES, CHILDREN };

static GVariant *
write_node (const MrNode *node)
{
  GVariantBuilder attributes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ayayuu)"));
  GVariantBuilder children = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("av"));

  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];

    g_variant_builder_add (&attributes, "(@ay@ayuu)", mr_wire_string (attribute->name),
                           mr_wire_string (attribute->value), attribute->line, attribute->from_command_line);
  }
  for (guint i = 0; i < node->children->len; i++)
    g_variant_builder_add (&children, "v", write_node (node->children->pdata[i]));
  return g_variant_new ("(@ay@ayu@ayua(ayayuu)av)", mr_wire_string (node->name), mr_wire_string (node->file),
                        node->line, mr_wire_string (node->text), node->text_line, &attributes, &children);
}

static MrNode *
read_node (GVariant *parent, gsize child)
{
  g_autoptr (GVariant) written = NULL;

  g_variant_get_child (parent, child, "v", &written);

  g_autoptr (GVariant) attributes = g_variant_get_child_value (written, ATTRIBUTES);
  g_autoptr (GVariant) children = g_variant_get_child_value (written, CHILDREN);
  const char *file = mr_wire_get_string (written, FILE_NAME);
  MrNode *node = mr_node_new (mr_wire_get_string (written, NAME));

  node->file = file ? g_ref_string_new_intern (file) : NULL;
  node->line = mr_wire_get_number (written, LINE);
  node->text = g_strdup (mr_wire_get_string (written, TEXT));
  node->text_line = mr_wire_get_number (written, TEXT_LINE);
  for (gsize i = 0; i < g_variant_n_children (attributes); i++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (attributes, i);
    MrAttribute *attribute = mr_node_set (node, mr_wire_get_string (entry, 0), mr_wire_get_string (entry, 1));

    attribute->line = mr_wire_get_number (entry, 2);
    attribute->from_command_line = mr_wire_get_number (entry, 3) != 0;
  }
  for (gsize i = 0; i < g_variant_n_children (children); i++)
    g_ptr_array_add (node->children, read_node (children, i));
  return node;
}

typedef void (*Visitor) (Kind kind, guint step, const char *name, const MrValue *value, gpointer data);

static void
visit_variables (const MrVariables *variables, Kind kind, guint step, Visitor visit, gpointer data)
{
  for (guint i = 0; variables && i < variables->all->len; i++) {
    const MrVariable *variable = variables->all->pdata[i];

    visit (kind, step, variable->name, &variable->value, data);
  }
}

/* A key that is not text has the whole of globalMap for its value, and so counts as an object. */
static void
visit_values (const MrRun *run, Visitor visit, gpointer data)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree const char **contexts = mr_env_context_names (run->env),
                        **properties = mr_env_property_names (run->env);
  const MrValue globals = { MR_TYPE_OBJECT, .object = mr_env_globals (run->env) }, *pairs = NULL;
  guint n_pairs;

  for (const char **name = contexts; *name; name++)
    visit (g_hash_table_contains (run->typed_contexts, *name) ? TYPED_CONTEXT : CONTEXT, 0, *name,
           mr_env_context (run->env, *name), data);
  for (const char **name = properties; *name; name++)
    visit (PROPERTY, 0, *name, mr_env_property (run->env, *name), data);
  mr_map_list_pairs (globals, arena, &pairs, &n_pairs);
  for (guint i = 0; i < n_pairs; i++, pairs += 2)
    if (pairs->type == MR_TYPE_STRING && !pairs->null)
      visit (GLOBAL, 0, mr_text_to_string (pairs->text, arena), &pairs[1], data);
    else
      visit (GLOBAL, 0, "globalMap", &globals, data);
  for (guint i = 0; i < run->steps->len; i++) {
    const MrStep *step = run->steps->pdata[i];

    visit_variables (step->variables, VARIABLE, i, visit, data);
    visit_variables (step->row_variables, ROW_VARIABLE, i, visit, data);
  }
}

static gboolean
is_object (const MrValue *value)
{
  return value->type == MR_TYPE_OBJECT && !value->null;
}

/* Of one column that holds any value. */
static MrPacker *
packer_new (void)
{
  g_autoptr (MrSchema) schema = mr_schema_new ();

  mr_schema_add (schema, mr_field_new ("value", MR_TYPE_OBJECT));
  return mr_packer_new (schema, NULL);
}

typedef struct {
  GVariantBuilder values;
  const MrPacker *packer;
  MrArena *arena;
} Writer;

static void
write_value (Kind kind, guint step, const char *name, const MrValue *value, gpointer data)
{
  Writer *self = data;
  MrColumn column = mr_column_new (MR_TYPE_OBJECT, 1, self->arena);
  MrValue copy =
      is_object (value) ? (MrValue){ MR_TYPE_OBJECT, .null = TRUE } : mr_value_copy (value, self->arena);

  mr_column_set (&column, 0, &copy, self->arena);
  g_variant_builder_add (&self->values, "(uu@ayu@ay)", kind, step, mr_wire_string (name), value->type,
                         mr_wire_bytes (*mr_pack (self->packer, &column, mr_rows_all (1), self->arena)));
}

static GVariant *
write_strings (const char *const *strings, gsize count)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aay"));

  for (gsize i = 0; i < count; i++)
    g_variant_builder_add_value (&list, mr_wire_string (strings[i]));
  return g_variant_builder_end (&list);
}

GVariant *
mr_snapshot_take (const MrRun *run)
{
  const MrRunOptions *options = &run->options;
  const MrIdentity *identity = &run->identity;
  const char *const names[] = { options->context_set, identity->pid, identity->father_pid, identity->root_pid,
                                identity->father_node };
  g_autoptr (MrPacker) packer = packer_new ();
  g_autoptr (MrArena) arena = mr_arena_new ();
  Writer writer = { G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uuayuay)")), packer, arena };

  visit_values (run, write_value, &writer);
  return g_variant_new ("(v@aay@aayuua(uuayuay))", write_node (run->job),
                        write_strings (names, G_N_ELEMENTS (names)),
                        write_strings (options->path_maps,
                                       options->path_maps ? g_strv_length ((char **) options->path_maps) : 0),
                        options->batch_rows, options->log_level, &writer.values);
}

static void
note_object (Kind kind, guint step, const char *name, const MrValue *value, gpointer data)
{
  char **gap = data;

  if (!*gap && is_object (value))
    *gap = g_strdup_printf ("the Java object in \"%s\"", name);
}

char *
mr_snapshot_find_gap (const MrRun *run)
{
  const char *field = run->writes_state ? mr_routines_find_changed_field (mr_env_routines (run->env)) : NULL;
  char *gap = field ? g_strdup_printf ("the static field \"%s\"", field) : NULL;

  visit_values (run, note_object, &gap);
  return gap;
}

/* It ends in NULL. */
static const char **
read_strings (GVariant *snapshot, gsize child, MrArena *arena)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (snapshot, child);
  const char **strings = mr_arena_array0 (arena, const char *, g_variant_n_children (list) + 1);

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    strings[i] = mr_wire_get_string (list, i);
  return strings;
}

MrNode *
mr_snapshot_open (GVariant *snapshot, MrRunOptions *options, MrArena *arena)
{
  const char **names = read_strings (snapshot, NAMES, arena);
  const char **const members[] = { &options->context_set, &options->pid, &options->father_pid,
                                   &options->root_pid, &options->father_node };

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    *members[i] = names[i];
  options->path_maps = read_strings (snapshot, PATH_MAPS, arena);
  options->batch_rows = mr_wire_get_number (snapshot, BATCH_ROWS);
  options->log_level = (MrLogLevel) mr_wire_get_number (snapshot, LOG_LEVEL);
  return read_node (snapshot, TREE);
}

static void
set_variable (const MrRun *run, Kind kind, guint number, const char *name, const MrValue *value)
{
  const MrStep *step = number < run->steps->len ? run->steps->pdata[number] : NULL;
  MrVariables *variables = !step ? NULL : kind == VARIABLE ? step->variables : step->row_variables;
  MrVariable *variable = variables ? mr_variables_find (variables, name) : NULL;

  if (variable)
    mr_variable_set (variable, value);
}

static void
set_values (GVariant *snapshot, MrRun *run, Kind first, Kind last)
{
  g_autoptr (GVariant) values = g_variant_get_child_value (snapshot, VALUES);
  g_autoptr (MrPacker) packer = packer_new ();
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (gsize i = 0; i < g_variant_n_children (values); i++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (values, i);
    const Kind kind = (Kind) mr_wire_get_number (entry, 0);
    const char *name = mr_wire_get_string (entry, 2);

    if (kind < first || kind > last)
      continue;

    const MrText packed = mr_text_copy (mr_wire_get_bytes (entry, 4), arena);
    MrValue value = mr_column_get (mr_unpack (packer, &packed, 1, arena), 0);
    value.type = (MrType) mr_wire_get_number (entry, 3);
    if (kind == TYPED_CONTEXT)
      g_hash_table_add (run->typed_contexts, (char *) name);
    if (kind <= TYPED_CONTEXT)
      mr_env_set_context (run->env, name, &value);
    else if (kind == GLOBAL)
      mr_env_put (run->env, name, &value);
    else if (kind == PROPERTY)
      mr_env_set_property (run->env, name, &value);
    else
      set_variable (run, kind, mr_wire_get_number (entry, 1), name, &value);
  }
}

void
mr_snapshot_set_contexts (GVariant *snapshot, MrRun *run)
{
  set_values (snapshot, run, CONTEXT, TYPED_CONTEXT);
}

void
mr_snapshot_set_rest (GVariant *snapshot, MrRun *run)
{
  set_values (snapshot, run, GLOBAL, ROW_VARIABLE);
}
