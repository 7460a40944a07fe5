/* tMap and tJoin. */
#include "jobs/talend/conversions.h"

typedef struct {
  MrTalendStep *step;
  const MrNode *data;
  MrTalendMapping mapping;
  gboolean dies, converts, same_scale;
  gboolean has_inner_join;
} Mapper;

static const MrTalendLink *
find_lookup (const MrTalendStep *step, const char *name)
{
  for (guint i = 0; i < step->inputs->len; i++) {
    const MrTalendLink *link = step->inputs->pdata[i];

    if (link->style == MR_LINK_LOOKUP && (!name || g_str_equal (link->name, name)))
      return link;
  }
  return NULL;
}

static const char *
filter_of (MrTalendStep *step, const MrNode *table)
{
  return table && mr_talend_has (table, "activateExpressionFilter")
             ? mr_talend_expression (step, mr_talend_attribute (table, "expressionFilter"))
             : NULL;
}

/* What a table assigns to a column, or NULL. Only a column that is named alone is ever converted. */
static const char *
value_of (const Mapper *mapper, const MrNode *table, const MrTalendColumn *column)
{
  const MrNode *entry =
      mr_talend_find_named (mapper->step->import, table, "mapperTableEntries", column->name);
  const char *java =
      entry ? mr_talend_expression (mapper->step, mr_talend_attribute (entry, "expression")) : NULL;
  const MrTalendColumn *source = mr_talend_mapping_source (&mapper->mapping, java, NULL);

  if (java && !source)
    return mr_talend_assigned (mapper->step, java, mr_talend_attribute (table, "name"), column);
  if (!mapper->converts || !source || mr_talend_is (source, column->type))
    return java;

  const char *converted = mr_talend_conversion (mapper->step, java, source, column, FALSE);
  return converted ? converted : java;
}

/* Whether the expressions of an element, and of all within it, read ROW.COLUMN. */
static gboolean
reads (const MrNode *element, const char *row, const char *column)
{
  const char *codes[] = { mr_talend_attribute (element, "expression"),
                          mr_talend_attribute (element, "expressionFilter") };

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    if (mr_talend_mentions (codes[i], row) && mr_talend_mentions (codes[i], column))
      return TRUE;
  for (guint i = 0; i < element->children->len; i++)
    if (reads (element->children->pdata[i], row, column))
      return TRUE;
  return FALSE;
}

/* Lookups */

static MrNode *
add_lookup (MrTalendMapping *mapping, const MrTalendLink *link, gboolean is_inner, const char *match)
{
  MrNode *lookup = mr_node_add (mapping->node, "lookup");

  mr_talend_set (lookup, "from", link->from, NULL);
  mr_talend_set (lookup, "as", link->name, NULL);
  mr_talend_set (lookup, "join", is_inner ? "inner" : NULL, NULL);
  mr_talend_set (lookup, "match", match, NULL);
  mr_talend_mapping_add_row (mapping, mr_talend_row_of (link));
  return lookup;
}

static void
add_key (MrNode *lookup, const MrTalendColumn *column, const char *value, gboolean same_scale)
{
  MrNode *key = mr_node_add (lookup, "key");

  mr_talend_set (key, "column", column->name, NULL);
  mr_talend_set (key, "value", value, NULL);
  if (same_scale && mr_talend_is (column, "BigDecimal"))
    mr_talend_set (key, "same-scale", "true", NULL);
  if (!mr_talend_is_primitive (column))
    mr_talend_set (lookup, "nulls-match", "true", NULL);
}

static void
add_default (MrNode *lookup, const MrTalendColumn *column)
{
  MrNode *node = mr_node_add (lookup, "default");

  mr_talend_set (node, "column", column->name, NULL);
  mr_talend_set (node, "value", mr_talend_blank_cell (column), NULL);
}

static void
set_reloading (MrTalendStep *step, MrNode *lookup, const MrNode *table)
{
  const char *mode = mr_talend_attribute (table, "lookupMode"), *before = NULL;

  if (!g_str_has_suffix (mode, "RELOAD"))
    return;
  MR_EACH_CHILD (entry, table, "globalMapKeysValues") {
    const char *key = mr_talend_expression (step, mr_talend_attribute (entry, "name"));
    const char *value = mr_talend_expression (step, mr_talend_attribute (entry, "expression"));

    if (key)
      mr_talend_append (step, &before, " ",
                        mr_talend_printf (step, "globalMap.put(%s, %s);", key, value ? value : "null"));
  }
  mr_talend_set (lookup, "reload", g_str_equal (mode, "RELOAD") ? "always" : "new-keys", NULL);
  mr_talend_set (lookup, "before", before, NULL);
}

static gboolean
is_cross_join (const MrNode *table)
{
  return g_str_equal (mr_talend_attribute (table, "matchingMode"), "ALL_ROWS");
}

static void
translate_lookup (Mapper *mapper, const MrNode *table, const MrTalendLink *link)
{
  const char *mode = mr_talend_attribute (table, "matchingMode"), *filter = filter_of (mapper->step, table);
  const gboolean is_inner = mr_talend_has (table, "innerJoin");
  MrNode *lookup = add_lookup (&mapper->mapping, link, is_inner,
                               g_str_has_prefix (mode, "ALL_")     ? "all"
                               : g_str_equal (mode, "FIRST_MATCH") ? "first"
                                                                   : "last");

  lookup->line = table->line;
  mapper->has_inner_join |= is_inner;
  for (guint i = 0; i < link->schema->count && !is_cross_join (table); i++) {
    const char *value = value_of (mapper, table, &link->schema->columns[i]);

    if (value)
      add_key (lookup, &link->schema->columns[i], value, mapper->same_scale);
  }

  const gboolean has_keys = lookup->children->len > 0;
  mr_talend_set (lookup, "match", !*mode && !has_keys ? "all" : NULL, NULL);
  mr_talend_set (lookup, "accept", filter, NULL);
  mr_talend_set (lookup, "if-refused", filter && !has_keys && !is_inner ? "drop" : NULL, NULL);
  mr_talend_set (lookup, "on-error", mapper->dies ? NULL : "fail", NULL);
  set_reloading (mapper->step, lookup, table);
  for (guint i = 0; i < link->schema->count; i++) {
    const MrTalendColumn *column = &link->schema->columns[i];

    if (mr_talend_is_primitive (column) && reads (mapper->data, link->name, column->name))
      add_default (lookup, column);
  }
}

/* Talend joins a lookup on disk by sorting the main rows, and they stay in that order. */
static const char *
sort_for (Mapper *mapper, const MrNode *table, const MrTalendLink *link, const char *from)
{
  MrNode *sort = NULL;

  for (guint i = 0; i < link->schema->count; i++) {
    const char *value = value_of (mapper, table, &link->schema->columns[i]);

    if (value && !sort) {
      sort = mr_talend_add_helper (mapper->step, "sort", link->name, from);
      mr_talend_set (sort, "as", mapper->mapping.rows[0].name, NULL);
      mr_talend_set (sort, "text-order", "utf-16", NULL);
    }
    if (value)
      mr_talend_set (mr_node_add (sort, "key"), "value", value, NULL);
  }
  return sort ? mr_node_get (sort, "id") : from;
}

/* The steps before the map. The filter is one of its own, since an error in it is always fatal. */
static const char *
prepare_input (Mapper *mapper, const MrTalendLink *input)
{
  MrTalendStep *step = mapper->step;
  const char *from = input->from,
             *filter = filter_of (
                 step, mr_talend_find_named (step->import, mapper->data, "inputTables", input->name));

  if (filter) {
    MrNode *node = mr_talend_add_helper (step, "filter", "filter", from);

    mr_talend_set (node, "as", input->name, NULL);
    mr_talend_set (node, "condition", filter, NULL);
    from = mr_node_get (node, "id");
  }
  mapper->mapping = (MrTalendMapping){ .step = step };
  mr_talend_mapping_add_row (&mapper->mapping, mr_talend_row_of (input));
  MR_EACH_CHILD (table, mapper->data, "inputTables") {
    const MrTalendLink *link = find_lookup (step, mr_talend_attribute (table, "name"));

    if (link && mr_talend_has (table, "persistent") && !is_cross_join (table))
      from = sort_for (mapper, table, link, from);
  }
  return from;
}

/* Variables */

static MrTalendSchema *
read_variables (MrTalendStep *step, const MrNode *table)
{
  MrTalendSchema *schema = mr_arena_array0 (step->import->arena, MrTalendSchema, 1);

  MR_EACH_CHILD (entry, table, "mapperTableEntries") {
    const char *type = mr_talend_attribute (entry, "type");

    mr_talend_extend (step, schema,
                      &(MrTalendColumn){ .element = entry, .nullable = mr_talend_has (entry, "nullable") },
                      mr_talend_attribute (entry, "name"),
                      g_str_has_prefix (type, "id_") ? type + strlen ("id_") : "String");
  }
  return schema;
}

static void
translate_variables (Mapper *mapper, const MrNode *table)
{
  const MrTalendSchema *schema = read_variables (mapper->step, table);

  mr_talend_mapping_add_row (&mapper->mapping, (MrTalendRow){ "Var", schema });
  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *column = &schema->columns[i];
    MrNode *variable = mr_talend_mapping_assign (&mapper->mapping, mapper->mapping.node, "variable", column,
                                                 value_of (mapper, table, column));

    for (guint reader = 0; reader <= i && mr_talend_is_primitive (column); reader++)
      if (reads (schema->columns[reader].element, "Var", column->name))
        mr_talend_set (variable, "initial", mr_talend_blank (column), NULL);
  }
}

/* Outputs */

static gboolean
catches_errors (const Mapper *mapper, const MrNode *table)
{
  return !mapper->dies && mr_talend_has (table, "isErrorRejectTable");
}

/* Normal tables are filled first, then those for the misses of inner joins, then the other rejects. */
static int
rank_of (const MrNode *table)
{
  return 2 * mr_talend_has (table, "reject") + mr_talend_has (table, "rejectInnerJoin");
}

/* A normal table without a filter leaves nothing to reject, even if no link leaves it. */
static gboolean
leaves_rejects (const Mapper *mapper)
{
  MR_EACH_CHILD (table, mapper->data, "outputTables")
    if (rank_of (table) == 0 && !mr_talend_has (table, "isErrorRejectTable")
        && !filter_of (mapper->step, table) && mr_talend_child (table, "mapperTableEntries"))
      return FALSE;
  return TRUE;
}

static void
choose_rows (const Mapper *mapper, MrNode *output, const MrNode *table)
{
  gboolean unfiltered = mr_talend_has (table, "reject") && leaves_rejects (mapper);
  gboolean unmatched = mr_talend_has (table, "rejectInnerJoin") && mapper->has_inner_join;
  const char *catches = unfiltered ? (unmatched ? "both" : "unfiltered") : unmatched ? "unmatched" : NULL;

  if (catches_errors (mapper, table)) {
    mr_talend_set (output, "catch", "failed", NULL);
    return;
  }
  mr_talend_set (output, "catch", catches, NULL);
  mr_talend_set (output, "filter", rank_of (table) && !catches ? "false" : filter_of (mapper->step, table),
                 NULL);
}

static MrTalendLink *
find_output (const MrTalendStep *step, const char *name)
{
  for (guint i = 0; i < step->outputs->len; i++) {
    MrTalendLink *link = step->outputs->pdata[i];

    if (mr_talend_carries_rows (link) && g_str_equal (link->output, name))
      return link;
  }
  return NULL;
}

/* The first table of a link gives the output its name, and the others join it. */
static void
add_output (const Mapper *mapper, MrTalendLink *link, const MrNode *table, const char *const *values)
{
  MrTalendStep *step = mapper->step;
  const char *name = g_str_equal (link->output, "reject") ? "rejects_" : link->output;
  MrNode *output =
      mr_talend_mapping_output (&mapper->mapping, link->from ? NULL : name, link->schema, values);

  mr_talend_set (output, "into", link->from ? name : NULL, NULL);
  link->from = mr_talend_printf (step, "%s.%s", step->id, name);
  choose_rows (mapper, output, table);
}

static void
translate_output (const Mapper *mapper, const MrNode *table)
{
  const char *joined = mr_talend_attribute (table, "isJoinTableOf");
  MrTalendLink *link = find_output (mapper->step, *joined ? joined : mr_talend_attribute (table, "name"));

  if (!link)
    return;

  const char **values = mr_arena_array (mapper->step->import->arena, const char *, link->schema->count);
  for (guint i = 0; i < link->schema->count; i++) {
    const MrTalendColumn *column = &link->schema->columns[i];
    gboolean is_reason = mr_talend_mentions ("errorMessage errorStackTrace", column->name);

    values[i] =
        is_reason && catches_errors (mapper, table) ? "Error.reason" : value_of (mapper, table, column);
  }
  add_output (mapper, link, table, values);
}

static void
translate_outputs (const Mapper *mapper)
{
  MrTalendStep *step = mapper->step;

  for (int rank = 0; rank < 4; rank++)
    MR_EACH_CHILD (table, mapper->data, "outputTables")
      if (rank_of (table) == rank)
        translate_output (mapper, table);
  for (guint i = 0; i < step->outputs->len; i++) {
    const MrTalendLink *link = step->outputs->pdata[i];

    if (mr_talend_carries_rows (link) && !link->from)
      mr_talend_problem (step, "it has no output table for the link %s", link->output);
  }
  if (!mr_talend_child (mapper->mapping.node, "output"))
    mr_talend_set (mr_node_add (mapper->mapping.node, "output"), "name", "out", NULL);
}

void
mr_talend_translate_tables (MrTalendStep *step, const MrNode *data, gboolean dies)
{
  Mapper mapper = { .step = step,
                    .data = data,
                    .dies = dies,
                    .converts = mr_talend_flag (step, "ENABLE_AUTO_CONVERT_TYPE", FALSE),
                    .same_scale = !mr_talend_flag (step, "CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL", FALSE) };
  const MrTalendLink *input = mr_talend_needed_input (step);

  /* The tables of an earlier step may have been freed, and these have their addresses. */
  step->import->named = NULL;
  if (!mapper.data)
    mr_talend_problem (
        step, "its tables are in the binary form of old versions; save the job in Studio 5 or later");
  if (!input || !mapper.data)
    return;

  const char *from = prepare_input (&mapper, input);
  mapper.mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  mr_talend_set (step->node, "from", from, NULL);
  mr_talend_set (step->node, "die-on-error", mapper.dies ? NULL : "false", NULL);
  MR_EACH_CHILD (table, mapper.data, "inputTables") {
    const MrTalendLink *link = find_lookup (step, mr_talend_attribute (table, "name"));

    if (link)
      translate_lookup (&mapper, table, link);
  }
  MR_EACH_CHILD (table, mapper.data, "varTables")
    translate_variables (&mapper, table);
  translate_outputs (&mapper);
}

static void
tMap (MrTalendStep *step)
{
  if (!g_str_equal (mr_talend_get (step, "LEVENSHTEIN", "0"), "0")
      || !g_str_equal (mr_talend_get (step, "JACCARD", "0"), "0"))
    mr_talend_problem (step, "fuzzy matching, by LEVENSHTEIN or JACCARD, is not supported");
  mr_talend_translate_tables (step, mr_talend_child (step->element, "nodeData"),
                              mr_talend_flag (step, "DIE_ON_ERROR", TRUE));
}

/* tJoin */

/* Studio writes a lookup's column with the row's name before it. */
static const MrTalendColumn *
lookup_column (MrTalendStep *step, const MrTalendLink *link, MrTalendTable table, guint row)
{
  const char *name = mr_talend_cell (table, row, "LOOKUP_COLUMN"), *period = strrchr (name, '.');

  return mr_talend_needed_column (step, link->schema, period ? period + 1 : name);
}

/* The main row's columns go by place, but for those that the lookup fills. Without a `lookup` they stay
 * unset. */
static const char **
joined_values (MrTalendStep *step, const MrTalendSchema *schema, MrTalendTable taken, MrNode *lookup)
{
  const MrTalendSchema *own = mr_talend_schema (step);
  const MrTalendLink *side = find_lookup (step, NULL);
  const char **values = mr_talend_by_place (step, mr_talend_row_of (mr_talend_input (step)), schema);

  for (guint i = own->count; i < schema->count; i++)
    values[i] = NULL;
  for (guint row = 0; row < taken.count && side; row++) {
    const MrTalendColumn *to = mr_talend_column (schema, mr_talend_cell (taken, row, "OUTPUT_COLUMN"));
    const MrTalendColumn *from = to && lookup ? lookup_column (step, side, taken, row) : NULL;

    if (to)
      values[to - schema->columns] = from ? mr_talend_printf (step, "%s.%s", side->name, from->name) : NULL;
    if (from && mr_talend_is_primitive (to))
      add_default (lookup, from);
  }
  return values;
}

static MrNode *
add_joined_lookup (MrTalendMapping *mapping, const MrTalendLink *side, gboolean is_inner)
{
  MrTalendStep *step = mapping->step;
  MrTalendTable keys = mr_talend_table (step, "JOIN_KEY");
  MrNode *lookup = add_lookup (mapping, side, is_inner, "last");

  for (guint row = 0; row < keys.count; row++) {
    const MrTalendColumn *column = lookup_column (step, side, keys, row);

    if (column)
      add_key (
          lookup, column,
          mr_talend_printf (step, "%s.%s", mapping->rows[0].name, mr_talend_cell (keys, row, "INPUT_COLUMN")),
          TRUE);
  }
  return lookup;
}

static void
tJoin (MrTalendStep *step)
{
  const MrTalendLink *side = find_lookup (step, NULL), *rejects = mr_talend_output (step, "REJECT");
  const gboolean is_inner = mr_talend_flag (step, "USE_INNER_JOIN", FALSE) && side;
  const MrTalendTable taken = mr_talend_flag (step, "USE_LOOKUP_COLS", FALSE)
                                  ? mr_talend_table (step, "LOOKUP_COLS")
                                  : (MrTalendTable){ 0 };
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);

  if (!input)
    return;

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  MrNode *lookup = side ? add_joined_lookup (&mapping, side, is_inner) : NULL;
  mr_talend_mapping_output (&mapping, "out", schema, joined_values (step, schema, taken, lookup));
  mr_talend_route (step, "FLOW", mr_talend_printf (step, "%s.out", step->id));
  if (!rejects)
    return;

  MrNode *output = mr_talend_mapping_output (&mapping, "unmatched", rejects->schema,
                                             joined_values (step, rejects->schema, taken, NULL));
  mr_talend_set (output, is_inner ? "catch" : "filter", is_inner ? "unmatched" : "false", NULL);
  mr_talend_route (step, "REJECT", mr_talend_printf (step, "%s.unmatched", step->id));
}

const MrTalendTranslator mr_talend_map[] = {
  { "tMap", tMap, .becomes = "map filter sort",
    .limits = "Vars in the ErrorReject table; a lookup on disk whose keys read another lookup; keys of type "
              "Object",
    .ignores = "LKUP_PARALLELIZE" },
  { "tJoin", tJoin, .becomes = "map" },
  { .kind = NULL },
};
