/* The components that cut a column of text into rows or into columns. */
#include "engine/expr/library/regex.h"
#include "jobs/talend/conversions.h"
#include "jobs/talend/extraction.h"

/* The text that a regular expression matches, if it matches nothing else; otherwise NULL. */
static const char *
plain_text (MrTalendStep *step, const char *regex)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const char *c = regex; *c; c++)
    if (*c == '\\' && c[1] && (g_ascii_ispunct (c[1]) || c[1] == 't') && c[1] != '\\')
      g_string_append_c (text, *++c == 't' ? '\t' : *c);
    else if (strchr ("\\.[](){}*+?^$|", *c) || (g_ascii_iscntrl (*c) && *c != '\t'))
      return NULL;
    else
      g_string_append_c (text, *c);
  g_string_replace (text, "\t", "\\t", 0);
  return *regex && !strstr (text->str, "${") ? mr_talend_printf (step, "%s", text->str) : NULL;
}

static void
set_regex_separator (MrTalendStep *step, MrNode *node, const char *name, const char *fallback)
{
  const char *regex = mr_talend_text (step, name, fallback), *plain = plain_text (step, regex);

  mr_talend_set (node, plain ? "separator" : "separator-regex", plain ? plain : regex, plain ? "," : NULL);
}

/* tNormalize */

static void
set_item_separator (MrTalendStep *step, MrNode *node)
{
  if (!mr_talend_flag (step, "CSV_OPTION", FALSE)) {
    set_regex_separator (step, node, "ITEMSEPARATOR", "\",\"");
    return;
  }
  mr_talend_set_separator (step, node, "separator", "ITEMSEPARATOR", "\",\"");
  mr_talend_set (node, "quote", mr_talend_first_char (step, "TEXT_ENCLOSURE", "\"\\\"\""), "");
  if (g_str_equal (mr_talend_get (step, "ESCAPE_CHAR", ""), "ESCAPE_MODE_BACKSLASH"))
    mr_talend_set (node, "escape", "\\", NULL);
}

static void
tNormalize (MrTalendStep *step)
{
  const gboolean trims = mr_talend_flag (step, "TRIM", FALSE),
                 drops_repeats = mr_talend_flag (step, "DEDUPLICATE", FALSE);
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendColumn *field =
      mr_talend_needed_column (step, schema, mr_talend_get (step, "NORMALIZE_COLUMN", NULL));

  if (!input || !field)
    return;

  MrNode *node = mr_talend_add (step, "normalize");
  mr_talend_set (node, "field", field->name, NULL);
  set_item_separator (step, node);
  if (mr_talend_flag (step, "DISCARD_TRAILING_EMPTY_STR", FALSE)) {
    mr_talend_set (node, "drop-trailing", "true", NULL);
    mr_talend_set (node, "if-none", "keep-null", NULL);
  }
  mr_talend_count (step, node, "NB_LINE", "out");

  /* Java's trim() also takes line breaks and other control characters. */
  const MrTalendRow row = mr_talend_row_of (input);
  const char **values = mr_talend_by_name (step, row, schema), **item = &values[field - schema->columns];
  if (trims && *item)
    *item = mr_talend_unless_null (step, *item, field, mr_talend_printf (step, "%s.trim()", *item));

  const char *from = mr_talend_reshape (step, "items", step->id, row, schema, values);
  mr_talend_route (step, "FLOW",
                   drops_repeats ? mr_node_get (mr_talend_add_helper (step, "first-seen", "once", from), "id")
                                 : from);
}

/* The tExtract family */

static gboolean
begin_extraction (MrTalendExtraction *extraction, MrTalendStep *step, const char *component,
                  gboolean drops_nulls)
{
  if (!mr_talend_begin_extraction (extraction, step, component, drops_nulls, FALSE))
    return FALSE;
  mr_talend_set_cell_syntax (step, step->node);
  mr_talend_set (step->node, "parsing", extraction->checks_count ? "java" : NULL, NULL);
  mr_talend_set (step->node, "trim", mr_talend_flag (step, "TRIM", FALSE) ? "both" : NULL, NULL);
  return TRUE;
}

static gboolean
is_cut (const MrTalendExtraction *extraction, const MrTalendColumn *column)
{
  return !mr_talend_column (extraction->input->schema, column->name);
}

/* The default of a column of text counts for nothing here. */
static MrNode *
add_cut (MrTalendExtraction *extraction, const MrTalendColumn *column)
{
  const gboolean is_text = mr_talend_mentions ("String Object", column->type);

  mr_talend_extend (extraction->step, &extraction->given, column, NULL, NULL);
  return mr_talend_declare_read (extraction->step, extraction->step->node, column,
                                 is_text ? MR_EMPTY_IS_BLANK : MR_EMPTY_IS_CHECKED);
}

/* The step must cut something, even if the output has no place for it. */
static void
add_spare_cut (MrTalendExtraction *extraction, const char *attribute, const char *value)
{
  if (extraction->step->node->children->len == 0)
    mr_talend_set (add_cut (extraction, &(MrTalendColumn){ .name = "unused_field", .type = "String" }),
                   attribute, value, NULL);
}

static void
tExtractDelimitedFields (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendExtraction extraction;

  if (!begin_extraction (&extraction, step, "extract-delimited-fields",
                         mr_talend_flag (step, "IGNORE_SOURCE_NULL", TRUE)))
    return;
  set_regex_separator (step, step->node, "FIELDSEPARATOR", "\";\"");
  mr_talend_set (step->node, "quote", mr_node_get (step->node, "separator-regex") ? NULL : "", NULL);
  mr_talend_set (step->node, "short-rows", extraction.checks_count ? NULL : "empty", NULL);
  mr_talend_set (step->node, "long-rows", extraction.checks_count ? "reject-blank" : "ignore", NULL);
  for (guint i = 0; i < schema->count; i++)
    if (is_cut (&extraction, &schema->columns[i]))
      add_cut (&extraction, &schema->columns[i]);
  add_spare_cut (&extraction, "type", NULL);
  mr_talend_end_extraction (&extraction, TRUE, NULL);
}

/* A column beyond the widths stays unset. */
static void
place_by_pattern (MrTalendExtraction *extraction)
{
  MrTalendStep *step = extraction->step;
  const MrTalendSchema *schema = mr_talend_schema (step);
  g_auto (GStrv) widths =
      mr_talend_widths (step, mr_talend_get (step, "PATTERN", "\"5,4,5\""), schema->count);
  char **width = widths;

  for (guint i = 0; i < schema->count && *width; i++) {
    if (!is_cut (extraction, &schema->columns[i]))
      continue;

    MrNode *column = add_cut (extraction, &schema->columns[i]);
    mr_talend_set (column, "width", *width, "*");
    mr_talend_set (column, "padding", "", NULL);
    if (g_str_equal (*width++, "*"))
      break;
  }
}

static void
place_by_formats (MrTalendExtraction *extraction)
{
  MrTalendStep *step = extraction->step;
  MrTalendTable formats = mr_talend_table (step, "FORMATS");

  for (guint row = 0; row < formats.count; row++) {
    const MrTalendColumn *column =
        mr_talend_column (mr_talend_schema (step), mr_talend_cell (formats, row, "COLUMN"));
    const MrTalendColumn skipped = { .name = mr_talend_printf (step, "unused_field_%u", row + 1),
                                     .type = "String" };
    const char *align = mr_talend_cell (formats, row, "ALIGN");
    MrNode *node = add_cut (extraction, column && is_cut (extraction, column) ? column : &skipped);

    /* Here the number says which side loses its padding. */
    mr_talend_set_place (step, node, formats, row);
    mr_talend_set (node, "align", *align == '1' ? "right" : *align == '0' ? "center" : "left", NULL);
  }
}

static void
tExtractPositionalFields (MrTalendStep *step)
{
  MrTalendExtraction extraction;

  if (!begin_extraction (&extraction, step, "extract-positional-fields",
                         mr_talend_flag (step, "IGNORE_SOURCE_NULL", TRUE)))
    return;
  mr_talend_set (step->node, "short-rows", extraction.checks_count ? NULL : "null", NULL);
  mr_talend_set (step->node, "long-rows", "ignore", NULL);
  (mr_talend_flag (step, "ADVANCED_OPTION", FALSE) ? place_by_formats : place_by_pattern) (&extraction);
  add_spare_cut (&extraction, "type", NULL);
  mr_talend_end_extraction (&extraction, FALSE, NULL);
}

/* All that are wanted, if the expression is known only once the job starts. */
static guint
count_groups (const char *regex, gboolean *has_names)
{
  g_auto (GStrv) names = regex ? mr_regex_groups (regex, NULL) : NULL;

  *has_names = !names;
  for (char **name = names; name && *name; name++)
    *has_names |= **name != '\0';
  return names ? g_strv_length (names) : G_MAXUINT;
}

static void
tExtractRegexFields (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  const char *java = mr_talend_expression (step, mr_talend_get (step, "REGEX", "\"\""));
  MrTalendExtraction extraction;
  gboolean has_names;
  guint count = 0;

  if (!java || !begin_extraction (&extraction, step, "extract-regex-fields", TRUE))
    return;

  const guint n_groups = count_groups (mr_talend_constant (step, java), &has_names);
  mr_talend_set (step->node, "regex", mr_talend_template (step, java), NULL);
  mr_talend_set (step->node, "match", "all", NULL);
  mr_talend_set (step->node, "if-unmatched", extraction.has_rejects ? NULL : "drop", NULL);
  /* A field that does not match is never fatal. */
  mr_talend_set (step->node, "max-rejects", mr_node_get (step->node, "max-rejects") ? "100%" : NULL, NULL);
  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *column = &schema->columns[i];

    if (is_cut (&extraction, column) && ++count > n_groups)
      extraction.values[i] = mr_talend_is (column, "String") ? "\"\"" : column->fallback;
    else if (is_cut (&extraction, column))
      mr_talend_set (add_cut (&extraction, column), "group",
                     has_names ? mr_talend_printf (step, "%u", count) : NULL, NULL);
  }
  if (extraction.checks_count && n_groups != count && n_groups != G_MAXUINT)
    mr_talend_problem (step, "REGEX has %u groups for %u columns, so that Talend would reject every row",
                       n_groups, count);
  add_spare_cut (&extraction, "group", "0");
  mr_talend_end_extraction (
      &extraction, TRUE,
      mr_talend_printf (step, "row.%s + \" doesn't match regex:\" + %s", extraction.field->name, java));
}

const MrTalendTranslator mr_talend_extracts[] = {
  { "tNormalize", tNormalize, .becomes = "normalize first-seen" },
  { "tExtractDelimitedFields", tExtractDelimitedFields, .becomes = "extract-delimited-fields" },
  { "tExtractPositionalFields", tExtractPositionalFields, .becomes = "extract-positional-fields" },
  { "tExtractRegexFields", tExtractRegexFields, .becomes = "extract-regex-fields" },
  { .kind = NULL },
};
