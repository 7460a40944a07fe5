/* Flat files whose lines are of several kinds. A map gives each kind an output, whose lines are then cut. */
#include "jobs/talend/mapping.h"

#define LINE "whole_line"

static MrNode *
add_router (MrTalendStep *step, const char *file_setting, const char *kind)
{
  MrNode *lines = mr_talend_add (step, "file-input-lines"),
         *map = mr_talend_add_helper (step, "map", "kinds", step->id),
         *variable = mr_node_add (map, "variable");

  mr_talend_set_path (step, lines, "file", file_setting);
  mr_talend_set_decoding (step, lines);
  if (!g_str_equal (mr_talend_text (step, "ROWSEPARATOR", "\"\\n\""), "\n"))
    mr_talend_set_separator (step, lines, "row-separator", "ROWSEPARATOR", NULL);
  mr_talend_set_row_range (step, lines);
  mr_talend_set (lines, "skip-empty", "true", NULL);
  mr_talend_set (lines, "name", LINE, NULL);
  mr_talend_set (variable, "name", "kind", NULL);
  mr_talend_set (variable, "value", kind, NULL);
  return map;
}

static const char *
trimmed (MrTalendStep *step, const char *java)
{
  return mr_talend_flag (step, "TRIMALL", TRUE) ? mr_talend_printf (step, "%s.trim()", java) : java;
}

static const char *
is_kind (MrTalendStep *step, const char *java)
{
  return mr_talend_printf (step, "Var.kind.equals(%s)", java);
}

/* The step that cuts the lines of one kind, which are `line` by then. It has no columns yet. */
static MrNode *
add_cutter (MrTalendStep *step, MrNode *map, MrTalendLink *link, const char *component, const char *kind,
            const char *line)
{
  const char *name = mr_talend_printf (step, "%s_lines", link->output);
  MrNode *output = mr_node_add (map, "output"), *column = mr_node_add (output, "column");
  MrNode *cutter = mr_talend_add_helper (step, component, link->output,
                                         mr_talend_printf (step, "%s.%s", mr_node_get (map, "id"), name));

  mr_talend_set (output, "name", name, NULL);
  mr_talend_set (output, "filter", is_kind (step, kind), NULL);
  mr_talend_set (column, "name", LINE, NULL);
  mr_talend_set (column, "value", line, LINE);
  mr_talend_set (cutter, "field", LINE, NULL);
  mr_talend_set (cutter, "short-rows", "empty", NULL);
  mr_talend_set (cutter, "long-rows", "ignore", NULL);
  mr_talend_set (cutter, "trim", mr_talend_flag (step, "TRIMALL", TRUE) ? "both" : NULL, NULL);
  mr_talend_set_cell_syntax (step, cutter);
  mr_talend_set_tolerance (step, cutter, mr_talend_flag (step, "DIE_ON_ERROR", FALSE));
  link->from = mr_node_get (cutter, "id");
  return cutter;
}

/* Talend passes over lines of a kind that is not in the table. Here they are bad rows, which are dropped. */
static void
report_strangers (MrTalendStep *step, MrNode *map, MrTalendTable schemas, const char *kind_cell)
{
  g_autoptr (GString) filter = g_string_new (NULL);
  MrNode *output = mr_node_add (map, "output"), *column = mr_node_add (output, "column");
  MrNode *reporter =
      mr_talend_add_helper (step, "java-row", "unknown_kinds",
                            mr_talend_printf (step, "%s.unknown_kinds", mr_node_get (map, "id")));

  for (guint row = 0; row < schemas.count; row++)
    if (*mr_talend_cell (schemas, row, kind_cell))
      g_string_append_printf (filter, "%s!%s", filter->len ? " && " : "",
                              is_kind (step, mr_talend_cell (schemas, row, kind_cell)));
  mr_talend_set (output, "name", "unknown_kinds", NULL);
  mr_talend_set (output, "filter", filter->str, "");
  mr_talend_set (column, "name", "kind", NULL);
  mr_talend_set (reporter, "die-on-error", "false", NULL);
  reporter->text = g_strdup (
      "throw new IllegalArgumentException(\"no schema is for lines of the kind '\" + kind.trim() + \"'\");");
}

/* Gives each link that has a row in the table to `cut`. */
static void
cut_each (MrTalendStep *step, MrNode *map, const char *kind_cell,
          void (*cut) (MrTalendStep *, MrNode *, MrTalendLink *, MrTalendTable, guint))
{
  const MrTalendTable schemas = mr_talend_table (step, "SCHEMAS");

  for (guint i = 0; i < step->outputs->len; i++) {
    MrTalendLink *link = step->outputs->pdata[i];
    const guint row =
        MIN (mr_talend_find_row (schemas, "SCHEMA", link->output),
             link->schema && link->schema->name ? mr_talend_find_row (schemas, "SCHEMA", link->schema->name)
                                                : G_MAXUINT);

    if (mr_talend_carries_rows (link) && (row == schemas.count || !link->schema->count))
      mr_talend_problem (step, "the link %s is for no kind of line", link->output);
    else if (mr_talend_carries_rows (link))
      cut (step, map, link, schemas, row);
  }
  report_strangers (step, map, schemas, kind_cell);
}

/* A cell that may have quotes around it, without them. */
static const char *
bare_cell (MrTalendStep *step, MrTalendTable table, guint row, const char *name)
{
  const char *cell = mr_talend_cell (table, row, name),
             *text = *cell ? mr_talend_constant (step, cell) : NULL;

  return text ? text : cell;
}

/* Delimited */

static const char *
field_at (MrTalendStep *step, const char *index)
{
  const char *separator = mr_talend_get (step, "FIELDSEPARATOR", "\";\"");

  return trimmed (step,
                  mr_talend_printf (step, "(" LINE " + (%s).repeat(%s)).split(Pattern.quote(%s), -1)[%s]",
                                    separator, index, separator, index));
}

/* A variable for the key of the latest line of that kind, which is a field of it or else its number. */
static const char *
add_key (MrTalendStep *step, MrNode *map, MrTalendTable schemas, guint row)
{
  const char *index = bare_cell (step, schemas, row, "KEY_COLUMN_INDEX"),
             *name = mr_talend_printf (step, "key_%u", map->children->len);
  MrNode *variable = mr_node_add (map, "variable");

  mr_talend_set (variable, "name", name, NULL);
  mr_talend_set (variable, "type", *index ? "string" : "int", NULL);
  mr_talend_set (variable, "initial", *index ? "\"\"" : "0", NULL);
  mr_talend_set (
      variable, "value",
      mr_talend_printf (step, "%s ? %s : Var.%s", is_kind (step, mr_talend_cell (schemas, row, "RECORD")),
                        *index ? field_at (step, index) : mr_talend_printf (step, "Var.%s + 1", name), name),
      NULL);
  return name;
}

/* The last column of a line that has a parent is that one's key, which is put before the line to be cut with
 * it. */
static void
cut_delimited (MrTalendStep *step, MrNode *map, MrTalendLink *link, MrTalendTable schemas, guint row)
{
  const guint parent = mr_talend_find_row (schemas, "RECORD", mr_talend_cell (schemas, row, "PARENT_RECORD"));
  const gboolean has_parent = parent < schemas.count && parent != row;
  const char *line =
      has_parent ? mr_talend_printf (step, "Var.%s + (%s) + " LINE, add_key (step, map, schemas, parent),
                                     mr_talend_get (step, "FIELDSEPARATOR", "\";\""))
                 : LINE;
  MrNode *cutter =
      add_cutter (step, map, link, "extract-delimited-fields", mr_talend_cell (schemas, row, "RECORD"), line);
  MrTalendSchema cut = { 0 };

  mr_talend_set_separator (step, cutter, "separator", "FIELDSEPARATOR", "\";\"");
  mr_talend_set (cutter, "quote", "", NULL);
  for (guint i = 0, count = link->schema->count; i < count; i++)
    mr_talend_declare_read (
        step, cutter,
        mr_talend_extend (step, &cut, &link->schema->columns[(i + count - has_parent) % count], NULL, NULL),
        MR_EMPTY_IS_CHECKED);

  const MrTalendRow given = { "line", &cut };
  link->from = mr_talend_reshape (step, mr_talend_printf (step, "%s_in_order", link->output), link->from,
                                  given, link->schema, mr_talend_by_name (step, given, link->schema));
}

static void
tFileInputMSDelimited (MrTalendStep *step)
{
  const MrTalendTable schemas = mr_talend_table (step, "SCHEMAS");

  for (guint row = 0; row < schemas.count; row++)
    if (*bare_cell (step, schemas, row, "CARDINALITY"))
      mr_talend_problem (step, "checking a cardinality is not supported");
  cut_each (step, add_router (step, "FILENAME", field_at (step, mr_talend_fixed (step, "COLUMNINDEX", "0"))),
            "RECORD", cut_delimited);
}

/* Positional */

static void
cut_positional (MrTalendStep *step, MrNode *map, MrTalendLink *link, MrTalendTable schemas, guint row)
{
  MrNode *cutter = add_cutter (step, map, link, "extract-positional-fields",
                               mr_talend_cell (schemas, row, "HEADER"), LINE);
  g_auto (GStrv) widths =
      mr_talend_widths (step, mr_talend_cell (schemas, row, "PATTERN"), link->schema->count);

  if (*mr_talend_cell (schemas, row, "PARENT_ROW")
      || g_str_equal (mr_talend_cell (schemas, row, "CHECK_ROW_SIZE"), "true"))
    mr_talend_problem (step, "parent rows and checking a row's size are not supported");
  if (g_strv_length (widths) != link->schema->count)
    mr_talend_problem (step, "the PATTERN of %s has not a width for each column", link->output);
  for (guint i = 0; i < link->schema->count && widths[i]; i++) {
    MrNode *column = mr_talend_declare_read (step, cutter, &link->schema->columns[i], MR_EMPTY_IS_CHECKED);

    mr_talend_set (column, "width", widths[i], "*");
    mr_talend_set (column, "padding", "", NULL);
  }
}

static void
tFileInputMSPositional (MrTalendStep *step)
{
  g_auto (GStrv) place = g_strsplit (mr_talend_fixed (step, "HEADER_RECORD_POSITION", "\"0-3\""), "-", -1);

  if (g_strv_length (place) != 2) {
    mr_talend_problem (step, "HEADER_RECORD_POSITION must be a start and an end, such as 0-3");
    return;
  }

  const char *header = trimmed (step, mr_talend_printf (step, LINE ".substring(%s, %s)", place[0], place[1]));
  cut_each (step,
            add_router (step, "FILE_NAME",
                        mr_talend_printf (step, LINE ".length() < %s ? \"\\n\" : %s", place[1], header)),
            "HEADER", cut_positional);
}

const MrTalendTranslator mr_talend_multi_schema[] = {
  { "tFileInputMSDelimited", tFileInputMSDelimited,
    .becomes = "file-input-lines map extract-delimited-fields java-row",
    .limits = "CSV options, several separators, cardinalities", .ignores = "DIE_ON_ERROR CHECK_DATE" },
  { "tFileInputMSPositional", tFileInputMSPositional,
    .becomes = "file-input-lines map extract-positional-fields java-row",
    .limits = "parent rows, rejects, checks of sizes and headers",
    .ignores = "DIE_ON_ERROR CHECK_DATE PROCESS_LONG_ROW" },
  { .kind = NULL },
};
