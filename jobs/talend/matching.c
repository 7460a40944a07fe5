/* The components that look through all of a lookup for each row, and others that add or turn columns. */
#include "jobs/talend/mapping.h"

static const MrTalendLink *
needed_lookup (MrTalendStep *step)
{
  for (guint i = 0; i < step->inputs->len; i++)
    if (((const MrTalendLink *) step->inputs->pdata[i])->style == MR_LINK_LOOKUP)
      return step->inputs->pdata[i];
  mr_talend_problem (step, "%s has no lookup", step->kind);
  return NULL;
}

/* Studio may write the row's name before it. */
static const MrTalendColumn *
lookup_column (MrTalendStep *step, const MrTalendLink *lookup, const char *setting)
{
  const char *name = mr_talend_get (step, setting, ""), *period = strrchr (name, '.');

  return lookup ? mr_talend_needed_column (step, lookup->schema, period ? period + 1 : name) : NULL;
}

static const MrTalendColumn *
main_column (MrTalendStep *step, const char *setting)
{
  const MrTalendLink *input = mr_talend_needed_input (step);

  return input ? mr_talend_needed_column (step, input->schema, mr_talend_get (step, setting, "")) : NULL;
}

/* A Java collection that holds a lookup. */
typedef struct {
  const char *type, *adding; /* such as `ArrayList<String>` and `add(input_row.name)` */
  const char *from;          /* the lookup's rows */
} Collection;

/* Adds the steps that fill the collection, and then one that runs `code` for each main row, in which the
 * collection is `all`. A map between them has the lookup read first. */
static void
search (MrTalendStep *step, Collection collection, const char *code)
{
  const MrTalendLink *input = mr_talend_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrNode *filler = mr_talend_add_helper (step, "java-flex", "lookup", collection.from);
  MrNode *map = mr_talend_add_helper (step, "map", "ready", input->from),
         *lookup = mr_node_add (map, "lookup");
  MrNode *node = mr_talend_add (step, "java-row");

  mr_node_add (filler, "start")->text =
      g_strdup_printf ("%s all = new %s();", collection.type, collection.type);
  mr_node_add (filler, "main")->text = g_strdup_printf ("all.%s; continue;", collection.adding);
  mr_node_add (filler, "end")->text = g_strdup_printf ("globalMap.put(\"%s_LOOKUP\", all);", step->id);
  mr_talend_set (lookup, "from", mr_node_get (filler, "id"), NULL);
  mr_talend_set (lookup, "match", "first", NULL);
  mr_talend_set (mr_node_add (map, "output"), "name", "out", NULL);
  mr_talend_set (node, "from", mr_node_get (map, "id"), NULL);
  node->text = g_strdup_printf ("\n    %s all = (%s) globalMap.get(\"%s_LOOKUP\");\n%s  ", collection.type,
                                collection.type, step->id, code);
  for (guint i = 0; i < schema->count; i++)
    mr_talend_set (mr_talend_declare (step, node, &schema->columns[i]), "type",
                   mr_talend_type (step, schema->columns[i].type), NULL);
}

/* By bisection, among the intervals in order. A null leaves its end open. */
static void
tIntervalMatch (MrTalendStep *step)
{
  const char *above = mr_talend_flag (step, "LOOKUP_MIN_BOUNDS", TRUE) ? ">=" : ">",
             *below = mr_talend_flag (step, "LOOKUP_MAX_BOUNDS", FALSE) ? "<=" : "<";
  const MrTalendLink *lookup = needed_lookup (step);
  const MrTalendColumn *key = main_column (step, "MAIN_COLUMN"),
                       *least = lookup_column (step, lookup, "LOOKUP_MIN"),
                       *most = lookup_column (step, lookup, "LOOKUP_MAX"),
                       *value = lookup_column (step, lookup, "LOOKUP_COLUMN"),
                       *result = mr_talend_needed_column (step, mr_talend_schema (step), "LOOKUP");

  if (!key || !least || !most || !value || !result)
    return;

  MrNode *sort = mr_talend_add_helper (step, "sort", "sorted", lookup->from);
  mr_talend_set (sort, "by",
                 least == most ? least->name : mr_talend_printf (step, "%s, %s", least->name, most->name),
                 NULL);
  mr_talend_set (sort, "text-order", mr_talend_is (key, "String") ? "utf-16" : NULL, NULL);
  search (
      step,
      (Collection){ "ArrayList<Object[]>",
                    mr_talend_printf (step, "add(new Object[] { input_row.%s, input_row.%s, input_row.%s })",
                                      least->name, most->name, value->name),
                    mr_node_get (sort, "id") },
      mr_talend_printf (step,
                        "    %s sought = input_row.%s;\n"
                        "    output_row.LOOKUP = %s;\n"
                        "    for (int first = 0, last = all.size() - 1; sought != null && first <= last;) {\n"
                        "      int middle = (first + last) / 2;\n"
                        "      Object[] interval = all.get(middle);\n"
                        "      if (interval[0] != null && !(sought %s (%s) interval[0])) last = middle - 1;\n"
                        "      else if (interval[1] == null ? interval[0] == null : !(sought %s (%s) "
                        "interval[1])) first = middle + 1;\n"
                        "      else { output_row.LOOKUP = (%s) interval[2]; break; }\n"
                        "    }\n",
                        key->type, key->name, mr_talend_blank (result), above, least->type, below, most->type,
                        value->type));
}

static void
tReplaceList (MrTalendStep *step)
{
  const MrTalendLink *lookup = needed_lookup (step), *input = mr_talend_needed_input (step);
  const MrTalendColumn *sought = lookup_column (step, lookup, "LOOKUP_SEARCH_COLUMN"),
                       *with = lookup_column (step, lookup, "LOOKUP_REPLACEMENT_COLUMN");
  const MrTalendTable options = mr_talend_table (step, "COLUMN_OPTIONS");
  const MrTalendSchema *schema = mr_talend_schema (step);
  g_autoptr (GString) code = g_string_new (NULL);

  if (!input || !sought || !with)
    return;
  for (guint c = 0; c < schema->count; c++) {
    const MrTalendColumn *column = &schema->columns[c];

    if (!mr_talend_ticked (options, column->name, "REPLACE"))
      continue;
    if (!mr_talend_is (column, "String") || !mr_talend_is (sought, "String")
        || !mr_talend_is (with, "String"))
      mr_talend_problem (step, "tReplaceList can replace only text, and in text");
    g_string_append_printf (code,
                            "    output_row.%s = String.valueOf(input_row.%s);\n"
                            "    for (String sought : all.keySet())\n"
                            "      output_row.%s = output_row.%s.replaceAll(%ssought, all.get(sought));\n",
                            column->name, column->name, column->name, column->name,
                            mr_talend_ticked (options, column->name, "CASE_INSENSITIVE") ? "\"(?i)\" + "
                                                                                         : "");
  }
  search (step,
          (Collection){ "HashMap<String, String>",
                        mr_talend_printf (step, "put(input_row.%s, input_row.%s)", sought->name, with->name),
                        lookup->from },
          code->str);
}

static const char *
take_match (MrTalendStep *step, gboolean nearest_only, const MrTalendColumn *distance)
{
  const char *separator = mr_talend_get (step, "ITEMSEPARATOR", "\",\"");

  if (nearest_only)
    return mr_talend_printf (step,
                             "      if (nearest >= 0 && distance >= nearest) continue;\n"
                             "      output_row.VALUE = %sdistance;\n"
                             "      output_row.MATCHING = each;\n",
                             mr_talend_is (distance, "String") ? "\"\" + " : "");
  return mr_talend_printf (
      step,
      "      output_row.VALUE = (nearest < 0 ? \"\" : output_row.VALUE + %s) + distance;\n"
      "      output_row.MATCHING = (nearest < 0 ? \"\" : output_row.MATCHING + %s) + each;\n",
      separator, separator);
}

static void
tFuzzyMatch (MrTalendStep *step)
{
  const char *folding = mr_talend_flag (step, "CASE_SENSITIVE", TRUE) ? "" : ".toLowerCase()";
  const gboolean nearest_only = mr_talend_flag (step, "GET_UNIQUE", FALSE);
  const MrTalendLink *lookup = needed_lookup (step);
  const MrTalendColumn *key = main_column (step, "MATCH"),
                       *known = lookup_column (step, lookup, "LOOKUP_COLUMN"),
                       *distance = mr_talend_needed_column (step, mr_talend_schema (step), "VALUE");

  if (!g_str_equal (mr_talend_get (step, "MATCHING_TYPE", ""), "matchLevenshteinDistance"))
    mr_talend_problem (step, "matching by sound is not supported");
  if (!key || !known || !distance)
    return;
  search (step,
          (Collection){ "ArrayList<String>", mr_talend_printf (step, "add(\"\" + input_row.%s)", known->name),
                        lookup->from },
          mr_talend_printf (step,
                            "    String sought = (\"\" + input_row.%s)%s;\n"
                            "    int nearest = -1;\n"
                            "    output_row.VALUE = %s;\n"
                            "    for (String each : all) {\n"
                            "      int distance = StringUtils.getLevenshteinDistance(sought, each%s);\n"
                            "      if (distance < (%s) || distance > (%s)) continue;\n"
                            "%s      nearest = distance;\n"
                            "    }\n",
                            key->name, folding,
                            distance->fallback ? distance->fallback : mr_talend_blank (distance), folding,
                            mr_talend_get (step, "MIN", "0"), mr_talend_get (step, "MAX", "0"),
                            take_match (step, nearest_only, distance)));
}

/* The sum goes in the last column. */
static void
tAddCRCRow (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendTable used = mr_talend_table (step, "IMPLICATION");
  const char *text = "\"\"";

  if (!input || !schema->count)
    return;

  const char **values = mr_talend_by_name (step, mr_talend_row_of (input), schema);
  for (guint i = 0; i + 1 < schema->count; i++)
    if (values[i] && g_str_equal (i < used.count ? mr_talend_cell (used, i, "USE_IN_CRC") : "", "true"))
      mr_talend_append (step, &text, " + ",
                        mr_talend_is (&schema->columns[i], "BigDecimal") ? mr_talend_printf (
                            step, "(%s == null ? null : %s.stripTrailingZeros())", values[i], values[i])
                                                                         : values[i]);
  values[schema->count - 1] =
      mr_talend_printf (step, "Crc.%s((%s).getBytes())", mr_talend_get (step, "CRC_TYPE", "crc32"), text);

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  mr_talend_mapping_output (&mapping, "out", schema, values);
}

static gboolean
is_row_key (MrTalendTable keys, const char *name)
{
  for (guint i = 0; i < keys.count; i++)
    if (g_str_equal (mr_talend_cell (keys, i, "COLUMN"), name))
      return TRUE;
  return FALSE;
}

/* A row for each column that is no key. */
static void
tUnpivotRow (MrTalendStep *step)
{
  const gboolean keeps_empty = mr_talend_flag (step, "INCLUDE_EMPTY_VALUES", TRUE);
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendColumn *name = mr_talend_needed_column (step, schema, "pivot_key"),
                       *value = mr_talend_needed_column (step, schema, "pivot_value");
  const MrTalendTable keys = mr_talend_table (step, "ROW_KEYS");

  if (!input || !name || !value)
    return;

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  const char **values = mr_talend_by_name (step, mapping.rows[0], schema);
  for (guint i = 0; i < schema->count; i++)
    values[i] = is_row_key (keys, schema->columns[i].name) ? values[i] : NULL;
  for (guint c = 0; c < input->schema->count; c++) {
    const MrTalendColumn *column = &input->schema->columns[c];

    if (is_row_key (keys, column->name))
      continue;

    const gboolean is_first = !mr_talend_child (mapping.node, "output");
    const char *text = mr_talend_printf (step, "StringUtils.valueOf(%s.%s)", input->name, column->name);
    values[name - schema->columns] = mr_talend_quote (step, column->name);
    values[value - schema->columns] = text;

    MrNode *output = mr_talend_mapping_output (&mapping, is_first ? "out" : NULL, schema, values);
    mr_talend_set (output, "into", is_first ? NULL : "out", NULL);
    mr_talend_set (output, "filter",
                   keeps_empty ? NULL : mr_talend_printf (step, "StringUtils.trimToNull(%s) != null", text),
                   NULL);
  }
}

const MrTalendTranslator mr_talend_matching[] = {
  { "tAddCRCRow", tAddCRCRow, .becomes = "map" },
  { "tFuzzyMatch", tFuzzyMatch, .becomes = "java-flex map java-row", .limits = "Metaphone" },
  { "tIntervalMatch", tIntervalMatch, .becomes = "sort java-flex map java-row" },
  { "tReplaceList", tReplaceList, .becomes = "java-flex map java-row",
    .limits = "columns that are not text" },
  { "tUnpivotRow", tUnpivotRow, .becomes = "map" },
  { .kind = NULL },
};
