/* The components that read flat files. */
#include "engine/expr/library/regex.h"
#include "jobs/talend/mapping.h"

static void
set_file (MrTalendStep *step, MrNode *node, gboolean dies)
{
  mr_talend_set_path (step, node, "file", "FILENAME");
  mr_talend_set (node, "if-missing", dies ? NULL : "warn", NULL);
  mr_talend_set (node, "compression", mr_talend_flag (step, "UNCOMPRESS", FALSE) ? "zip" : NULL, NULL);
}

/* Java replaces what is no character, and in most single-byte encodings there is no such thing. */
void
mr_talend_set_decoding (MrTalendStep *step, MrNode *node)
{
  mr_talend_set_encoding (step, node, "ISO-8859-15");

  const char *encoding = mr_talend_attribute (node, "encoding");
  if (strcmp (encoding, "ISO-8859-15") != 0 && strcmp (encoding, "ISO-8859-1") != 0)
    mr_talend_set (node, "bad-bytes", "replace", NULL);
}

void
mr_talend_set_limit (MrTalendStep *step, MrNode *node)
{
  const char *limit = mr_talend_text (step, "LIMIT", NULL);

  if (limit && strstr (limit, "${"))
    limit = mr_talend_printf (step, "${(%s) < 0 ? Integer.MAX_VALUE : %s}",
                              mr_talend_get (step, "LIMIT", NULL), mr_talend_get (step, "LIMIT", NULL));
  mr_talend_set (node, "limit", limit && *limit == '-' ? NULL : limit, NULL);
}

void
mr_talend_set_row_range (MrTalendStep *step, MrNode *node)
{
  mr_talend_set (node, "skip", mr_talend_text (step, "HEADER", NULL), "0");
  mr_talend_set (node, "footer", mr_talend_text (step, "FOOTER", NULL), "0");
  mr_talend_set_limit (step, node);
}

/* "\n" stands for any line end. */
static void
set_row_separator (MrTalendStep *step, MrNode *node, const char *name, gboolean any_line_end)
{
  const char *java = mr_talend_get (step, name, "\"\\n\""), *fixed = mr_talend_constant (step, java);

  if (!fixed || (strcmp (fixed, "\n") != 0 && !(any_line_end && (*fixed == '\r' || *fixed == '\n'))))
    mr_talend_set_separator (step, node, "row-separator", name, NULL);
}

static const char *
empty_rows (MrTalendStep *step)
{
  return mr_talend_flag (step, "REMOVE_EMPTY_ROW", TRUE) ? "skip-lines" : "keep-lines";
}

gboolean
mr_talend_declare_trimmed (MrTalendStep *step, MrNode *node, MrTalendEmpty empty, gboolean trims_by_default)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable trims = mr_talend_table (step, "TRIMSELECT");
  gboolean trims_all = mr_talend_flag (step, "TRIMALL", trims_by_default);

  mr_talend_set (node, "trim", trims_all ? "both" : NULL, NULL);
  for (guint i = 0; i < schema->count; i++) {
    MrNode *column = mr_talend_declare_read (step, node, &schema->columns[i], empty);

    if (!trims_all && mr_talend_ticked (trims, schema->columns[i].name, "TRIM"))
      mr_talend_set (column, "trim", "both", NULL);
  }
  return trims_all;
}

/* Talend counts bad rows too, and gives a reject the values that were good. */
static void
end_reader (MrTalendStep *step, MrNode *node, gboolean dies)
{
  const char *skip = mr_talend_attribute (node, "skip");
  const MrTalendSchema *schema = mr_talend_schema (step);

  mr_talend_set_tolerance (step, node, dies);
  mr_talend_count (step, node, "NB_LINE", "out+rejected");
  if (!mr_talend_output (step, "REJECT"))
    return;
  mr_talend_set (node, "reject-values", "true", NULL);
  mr_talend_route_rejects (step, mr_talend_printf (step, "%s.reject", step->id), schema,
                           mr_talend_printf (step,
                                             "%sreason + \" - Line: \" + (%srecord - %" G_GINT64_FORMAT ")",
                                             mr_talend_column (schema, "reason") ? "reject_" : "",
                                             mr_talend_column (schema, "record") ? "reject_" : "",
                                             1 + g_ascii_strtoll (skip, NULL, 10)),
                           NULL);
}

static void
translate_delimited (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-input-delimited");
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE),
           is_csv = mr_talend_flag (step, "CSV_OPTION", FALSE);
  gboolean checks_count = mr_talend_flag (step, "CHECK_FIELDS_NUM", FALSE);

  set_file (step, node, dies);
  mr_talend_set_decoding (step, node);
  if (is_csv) {
    const char *separator = mr_talend_first_char (step, "FIELDSEPARATOR", "\";\"");

    mr_talend_set (node, "separator", *separator == '\t' ? "\\t" : separator, NULL);
    mr_talend_set (node, "quote", mr_talend_first_char (step, "TEXT_ENCLOSURE", "'\"'"), "\"");
    if (strcmp (mr_talend_text (step, "ESCAPE_CHAR", "\"\""), "\\") == 0)
      mr_talend_set (node, "escape", "\\", NULL);
  } else {
    mr_talend_set_separator (step, node, "separator", "FIELDSEPARATOR", "\";\"");
    mr_talend_set (node, "quote", "", NULL);
  }
  /* Without a separator a row is one cell. This one is no character. */
  if (!*mr_node_get (node, "separator"))
    mr_talend_set (node, "separator", "${\"\\uFFFF\"}", NULL);
  set_row_separator (step, node, is_csv ? "CSVROWSEPARATOR" : "ROWSEPARATOR", is_csv);
  mr_talend_set (node, "header", "false", NULL);
  mr_talend_set_row_range (step, node);
  mr_talend_set (node, "empty-rows", empty_rows (step), NULL);
  mr_talend_set (node, "short-rows", checks_count ? NULL : is_csv ? "null" : "empty", NULL);
  mr_talend_set (node, "long-rows", checks_count ? NULL : "cut", NULL);
  mr_talend_set_cell_syntax (step, node);
  mr_talend_set (node, "parsing", checks_count ? "java" : NULL, NULL);
  mr_talend_declare_trimmed (step, node, MR_EMPTY_IS_CHECKED, FALSE);
  if (node->children->len == 0)
    mr_talend_set (mr_node_add (node, "column"), "name", "line", NULL);
  end_reader (step, node, dies);
}

GStrv
mr_talend_widths (MrTalendStep *step, const char *java, guint count)
{
  static const char beyond_any_line[] = "16777216";
  const char *fixed = mr_talend_constant (step, java);
  GStrv widths = fixed ? g_strsplit (fixed, ",", -1) : g_new0 (char *, count + 1);

  for (guint i = 0; fixed && widths[i]; i++)
    g_strstrip (widths[i]);
  for (guint i = 0; !fixed && i < count; i++)
    widths[i] =
        g_strdup_printf ("${(%s).split(\",\")[%u].trim().replace(\"*\", \"%s\")}", java, i, beyond_any_line);
  return widths;
}

static void
place_by_pattern (MrTalendStep *step, MrNode *node, gboolean trims_all)
{
  g_auto (GStrv) widths =
      mr_talend_widths (step, mr_talend_get (step, "PATTERN", "\"5,4,5\""), node->children->len);

  if (g_strv_length (widths) < node->children->len)
    mr_talend_problem (step, "PATTERN has fewer widths than the schema has columns");
  for (guint i = 0; i < node->children->len && widths[i]; i++) {
    MrNode *column = node->children->pdata[i];

    mr_talend_set (column, "width", widths[i], "*");
    mr_talend_set (column, "align", mr_node_get (column, "type") ? "left" : NULL, NULL);
    if (!trims_all && !mr_node_get (column, "trim"))
      mr_talend_set (column, mr_node_get (column, "type") ? "trim" : "padding",
                     mr_node_get (column, "type") ? "both" : "", NULL);
  }
}

static const char *
sum_of_widths (MrTalendStep *step, const MrNode *node)
{
  gint64 sum = 0;

  MR_EACH_CHILD (column, node, "column") {
    const char *width = mr_talend_attribute (column, "width");

    if (strstr (width, "${"))
      mr_talend_problem (step, "without a row separator, the widths must be constants");
    sum += CLAMP (g_ascii_strtoll (width, NULL, 10), 0, G_MAXINT32);
  }
  return mr_talend_printf (step, "%" G_GINT64_FORMAT, sum);
}

static void
translate_positional (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-input-positional");
  MrTalendTable formats = mr_talend_table (step, "FORMATS");
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE);

  set_file (step, node, dies);
  mr_talend_set_decoding (step, node);
  if (mr_talend_flag (step, "USE_BYTE", FALSE)
      && !g_str_has_prefix (mr_talend_attribute (node, "encoding"), "ISO-8859"))
    mr_talend_set (node, "unit", "bytes", NULL);
  mr_talend_set_row_range (step, node);
  mr_talend_set (node, "empty-rows", empty_rows (step), NULL);
  mr_talend_set (node, "short-rows", "empty", NULL);
  mr_talend_set (node, "long-rows", "ignore", NULL);
  mr_talend_set_cell_syntax (step, node);

  gboolean trims_all = mr_talend_declare_trimmed (step, node, MR_EMPTY_IS_BLANK, TRUE);
  if (!mr_talend_flag (step, "ADVANCED_OPTION", FALSE))
    place_by_pattern (step, node, trims_all);
  else
    for (guint i = 0; i < MIN (node->children->len, formats.count); i++)
      mr_talend_set_place (step, node->children->pdata[i], formats, i);
  if (*mr_talend_text (step, "ROWSEPARATOR", "\"\\n\""))
    set_row_separator (step, node, "ROWSEPARATOR", FALSE);
  else
    mr_talend_set (node, "record-length", sum_of_widths (step, node), NULL);
  end_reader (step, node, dies);
}

static void
set_lines (MrTalendStep *step, MrNode *node, const char *name, gboolean dies)
{
  set_file (step, node, dies);
  mr_talend_set_decoding (step, node);
  set_row_separator (step, node, "ROWSEPARATOR", FALSE);
  mr_talend_set_row_range (step, node);
  mr_talend_set (node, "skip-empty", mr_talend_flag (step, "REMOVE_EMPTY_ROW", TRUE) ? "true" : NULL, NULL);
  mr_talend_set (node, "name", name, "line");
}

static const char *
only_column (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);

  if (schema->count > 1)
    mr_talend_problem (step, "%s fills one column, and its schema has %u", step->kind, schema->count);
  return schema->count ? schema->columns->name : NULL;
}

static void
translate_full_row (MrTalendStep *step)
{
  set_lines (step, mr_talend_add (step, "file-input-lines"), only_column (step),
             mr_talend_flag (step, "DIE_ON_ERROR", FALSE));
}

/* A column beyond the last group is empty. */
static const char *
regex_for (MrTalendStep *step, guint n_columns)
{
  const char *regex = mr_talend_text (step, "REGEX", "\"\"");
  g_auto (GStrv) groups = strstr (regex, "${") ? NULL : mr_regex_groups (regex, NULL);

  for (guint n = groups ? g_strv_length (groups) : n_columns; n < n_columns; n++)
    regex = mr_talend_printf (step, "(?:%s)()", regex);
  return regex;
}

static void
translate_regex (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrNode *lines = mr_talend_add_helper (step, "file-input-lines", "lines", NULL);
  MrNode *node = mr_talend_add (step, "extract-regex-fields");

  set_lines (step, lines, "whole line", TRUE);
  mr_talend_set (node, "from", mr_node_get (lines, "id"), NULL);
  mr_talend_set (node, "field", "whole line", NULL);
  mr_talend_set (node, "regex", regex_for (step, schema->count), NULL);
  mr_talend_set (node, "match", "first", NULL);
  mr_talend_set_cell_syntax (step, node);
  mr_talend_set_tolerance (step, node, mr_talend_flag (step, "DIE_ON_ERROR", FALSE));
  for (guint i = 0; i < schema->count; i++)
    mr_talend_declare_read (step, node, &schema->columns[i], MR_EMPTY_IS_DEFAULT);
}

static void
translate_raw (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-input-raw");

  set_file (step, node, mr_talend_flag (step, "DIE_ON_ERROR", FALSE));
  mr_talend_set (node, "name", only_column (step), "content");
  if (mr_talend_flag (step, "AS_BYTEARRAY", FALSE))
    mr_talend_set (node, "type", "bytes", NULL);
  else
    mr_talend_set_encoding (step, node, "ISO-8859-15");
}

static void
translate_properties (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-input-properties");
  const char *mode = mr_talend_get (step, "RETRIVE_MODE", "RETRIVE_BY_SECTION");

  set_file (step, node, TRUE);
  if (strcmp (mr_talend_get (step, "FILE_FORMAT", ""), "INI_FORMAT") != 0) {
    mr_talend_set (node, "encoding", "ISO-8859-1", NULL);
    return;
  }
  mr_talend_set (node, "format", "ini", NULL);
  mr_talend_set_encoding (step, node, "ISO-8859-15");
  if (strcmp (mode, "RETRIVE_BY_SECTION") == 0)
    mr_talend_set (node, "section", mr_talend_text (step, "SECTION_NAME", "\"section\""), NULL);

  const char *from = step->id;
  if (strcmp (mode, "RETRIVE_SECTIONS") == 0) {
    MrNode *unique = mr_talend_add_helper (step, "unique", "sections", from);

    mr_talend_set (unique, "by", "section", NULL);
    from = mr_node_get (unique, "id");
  }
  mr_talend_route (step, "FLOW", mr_talend_pick_columns (step, from));
}

const MrTalendTranslator mr_talend_flat_inputs[] = {
  { "tFileInputDelimited", translate_delimited, .becomes = "file-input-delimited",
    .limits = "random rows, decoding of hexadecimal and octal numbers",
    .ignores = "SPLITRECORD USE_HEADER_AS_IS" },
  { "tFileInputPositional", translate_positional, .becomes = "file-input-positional",
    .ignores = "PROCESS_LONG_ROW" },
  { "tFileInputFullRow", translate_full_row, .becomes = "file-input-lines", .limits = "random rows" },
  { "tFileInputRegex", translate_regex, .becomes = "file-input-lines extract-regex-fields",
    .ignores = "IGNORE_ERROR_MESSAGE" },
  { "tFileInputRaw", translate_raw, .becomes = "file-input-raw", .limits = "streams",
    .ignores = "AS_STRING" },
  { "tFileInputProperties", translate_properties, .becomes = "file-input-properties" },
  { .kind = NULL },
};
