/* The components that write flat files, or print rows. */
#include "engine/io/compression.h"
#include "jobs/talend/translate.h"

void
mr_talend_set_separators (MrTalendStep *step)
{
  if (mr_talend_flag (step, "ADVANCED_SEPARATOR", FALSE) && mr_talend_input (step)) {
    MrNode *format = mr_talend_add_format (step);

    mr_talend_set (format, "decimal-separator", mr_talend_first_char (step, "DECIMAL_SEPARATOR", "\".\""),
                   NULL);
    mr_talend_set (format, "thousands-separator", mr_talend_first_char (step, "THOUSANDS_SEPARATOR", "\",\""),
                   "");
  }
}

void
mr_talend_set_plain_output (MrTalendStep *step, MrNode *node)
{
  mr_talend_set_path (step, node, "file", "FILENAME");

  const char *file = mr_node_get (node, "file");
  /* What is filled in may be any part of the extension, unless a period follows. */
  if (file
      && (strchr (strrchr (file, '.') ? strrchr (file, '.') : file, '}')
          || mr_compression_of_name (file) != MR_COMPRESSION_NONE))
    mr_talend_set (node, "compression", "none", NULL);
}

MrNode *
mr_talend_add_file_writer (MrTalendStep *step, const char *component)
{
  mr_talend_set_separators (step);

  MrNode *node = mr_talend_add_writer (step, component);
  mr_talend_set_plain_output (step, node);
  mr_talend_set_encoding (step, node, "ISO-8859-15");
  mr_talend_set (node, "bad-characters", mr_node_get (node, "encoding") ? "replace" : NULL, NULL);
  return node;
}

static void
set_file_habits (MrTalendStep *step, MrNode *node, const char *row_separator)
{
  gboolean appends = mr_talend_flag (step, "APPEND", FALSE);
  const char *fixed = row_separator ? mr_talend_text (step, row_separator, "\"\\n\"") : "\n";

  mr_talend_set (node, "append", appends ? "true" : NULL, NULL);
  if (strcmp (fixed, "\n") == 0)
    mr_talend_set (node, "line-end", appends ? "lf" : NULL, NULL);
  else if (strcmp (fixed, "\r\n") == 0)
    mr_talend_set (node, "line-end", "crlf", NULL);
  else
    mr_talend_set_separator (step, node, "row-separator", row_separator, NULL);
  if (mr_talend_flag (step, "FILE_EXIST_EXCEPTION", FALSE) && !appends)
    mr_talend_set (node, "if-exists", "fail", NULL);
  if (mr_talend_flag (step, "DELETE_EMPTYFILE", FALSE))
    mr_talend_set (node, "if-empty", "remove", NULL);
}

/* The number goes before the extension, with nothing between it and the name. */
void
mr_talend_set_split (MrTalendStep *step, MrNode *node)
{
  const char *file = mr_talend_attribute (node, "file"), *period = strrchr (file, '.');

  if (period && !strpbrk (period, "/\\}"))
    file = mr_talend_printf (step, "%.*s{part}%s", (int) (period - file), file, period);
  else if (strstr (file, "${"))
    file = mr_talend_printf (step, "${(%s).replaceFirst(\"([.][^./]*)?$\", \"{part}$1\")}",
                             mr_talend_get (step, "FILENAME", ""));
  else
    file = mr_talend_printf (step, "%s{part}", file);
  mr_talend_set (node, "file", file, NULL);
  mr_talend_set (node, "split-rows", mr_talend_text (step, "SPLIT_EVERY", "1000"), NULL);
  mr_talend_set (node, "first-part", "0", NULL);
}

/* The archive has the file's name, with another extension. */
static void
set_zip (MrTalendStep *step, MrNode *node)
{
  const char *java = mr_talend_expression (step, mr_talend_get (step, "FILENAME", "\"\""));

  if (!mr_talend_flag (step, "COMPRESS", FALSE) || !java || mr_node_get (node, "append")
      || mr_node_get (node, "split-rows"))
    return;
  mr_talend_set (node, "file",
                 mr_talend_printf (step, "${(%s).replaceFirst(\"([.][^./\\\\\\\\]*)?$\", \".zip\")}", java),
                 NULL);
  mr_talend_set (node, "zip-entry",
                 mr_talend_printf (step, "${(%s).replaceFirst(\".*[/\\\\\\\\]\", \"\")}", java), NULL);
}

static void
translate_delimited (MrTalendStep *step)
{
  MrNode *node = mr_talend_add_file_writer (step, "file-output-delimited");
  gboolean is_csv = mr_talend_flag (step, "CSV_OPTION", FALSE),
           has_header = mr_talend_flag (step, "INCLUDEHEADER", FALSE);
  gboolean follows_system = mr_talend_flag (step, "OS_LINE_SEPARATOR_AS_ROW_SEPARATOR", TRUE)
                            && strspn (mr_talend_text (step, "CSVROWSEPARATOR", "\"\\n\""), "\r\n");
  const char *quote = is_csv ? mr_talend_first_char (step, "TEXT_ENCLOSURE", "\"\\\"\"") : "";

  mr_talend_set_separator (step, node, "separator", "FIELDSEPARATOR", "\";\"");
  mr_talend_set (node, "quote", *quote ? "all-values" : "never", NULL);
  if (*quote) {
    mr_talend_set (node, "quote-char", quote, "\"");
    mr_talend_set (node, "escape", mr_talend_first_char (step, "ESCAPE_CHAR", "\"\\\"\""), quote);
  }
  mr_talend_set (node, "header", has_header ? NULL : "false", NULL);
  set_file_habits (step, node, !is_csv ? "ROWSEPARATOR" : follows_system ? NULL : "CSVROWSEPARATOR");
  mr_talend_set (node, "check-header", has_header && mr_node_get (node, "append") ? "false" : NULL, NULL);
  if (mr_talend_flag (step, "SPLIT", FALSE))
    mr_talend_set_split (step, node);
  set_zip (step, node);
}

static void
translate_positional (MrTalendStep *step)
{
  MrNode *node = mr_talend_add_file_writer (step, "file-output-positional");
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable formats = mr_talend_table (step, "FORMATS");

  set_file_habits (step, node, "ROWSEPARATOR");
  set_zip (step, node);
  mr_talend_set (node, "header", mr_talend_flag (step, "INCLUDEHEADER", FALSE) ? "true" : NULL, NULL);
  if (mr_talend_flag (step, "USE_BYTE", FALSE)
      && !g_str_has_prefix (mr_talend_attribute (node, "encoding"), "ISO-8859"))
    mr_talend_set (node, "unit", "bytes", NULL);
  for (guint i = 0; i < MIN (schema->count, formats.count); i++) {
    MrNode *column = mr_node_add (node, "column");
    const char *keep = mr_talend_cell (formats, i, "KEEP");

    keep += *keep == '\'';
    mr_talend_set (column, "name", schema->columns[i].name, NULL);
    mr_talend_set_place (step, column, formats, i);
    mr_talend_set (column, "too-wide",
                   *keep == 'A'   ? "keep-all"
                   : *keep == 'R' ? "keep-end"
                   : *keep == 'M' ? "keep-middle"
                                  : "keep-start",
                   NULL);
    if (strcmp (mr_talend_attribute (column, "padding"), "0") == 0)
      mr_talend_set (column, "null", "0", NULL);
  }
}

/* Talend writes the file anew for each row. */
static void
translate_raw (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrNode *node = mr_talend_add (step, "file-output-raw");

  mr_talend_pass_on (step);
  mr_talend_set_path (step, node, "file", "FILENAME");
  mr_talend_set (node, "field", schema->count ? schema->columns->name : NULL, NULL);
  mr_talend_set_encoding (step, node, "ISO-8859-15");
  mr_talend_set (node, "bad-characters", mr_node_get (node, "encoding") ? "replace" : NULL, NULL);
  mr_talend_set (node, "keep", "last", NULL);
}

static void
translate_properties (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-output-properties");

  mr_talend_pass_on (step);
  mr_talend_set_plain_output (step, node);
  mr_talend_set (node, "append", mr_talend_flag (step, "APPEND", FALSE) ? "true" : NULL, NULL);
  if (g_str_equal (mr_talend_get (step, "FILE_FORMAT", ""), "INI_FORMAT"))
    mr_talend_problem (step, "writing INI files is not supported");
}

/* A label is pasted into a string literal as it is. */
static const char *
label_of (MrTalendStep *step)
{
  const char *label = mr_talend_get (step, "LABEL", "__UNIQUE_NAME__");

  if (strcmp (label, "__UNIQUE_NAME__") == 0)
    return step->id;
  return mr_talend_template (step, mr_talend_quote (step, label));
}

static void
set_basic_mode (MrTalendStep *step, MrNode *node)
{
  MrTalendTable lengths = mr_talend_table (step, "LENGTHS");
  g_autoptr (GString) widths = g_string_new (NULL);

  mr_talend_set (node, "separator", mr_talend_text (step, "FIELDSEPARATOR", NULL), "|");
  if (mr_talend_flag (step, "PRINT_HEADER", FALSE)) {
    mr_talend_set (node, "header", "true", NULL);
    mr_talend_set (node, "header-separator", "\t", NULL);
  }
  mr_talend_set (node, "print-name", mr_talend_flag (step, "PRINT_UNIQUE_NAME", FALSE) ? "true" : NULL, NULL);
  mr_talend_set (node, "print-columns", mr_talend_flag (step, "PRINT_COLNAMES", FALSE) ? "true" : NULL, NULL);
  for (guint i = 0; i < lengths.count && mr_talend_flag (step, "USE_FIXED_LENGTH", FALSE); i++)
    g_string_append_printf (widths, "%s%s", i ? "," : "",
                            mr_talend_template (step, mr_talend_cell (lengths, i, "LENGTH")));
  mr_talend_set (node, "widths", widths->str, "");
}

static void
translate_log_row (MrTalendStep *step)
{
  MrNode *node = mr_talend_add_writer (step, "log-row");
  const MrTalendSchema *schema = mr_talend_schema (step);

  if (mr_talend_flag (step, "TABLE_PRINT", FALSE)) {
    mr_talend_set (node, "mode", "table", NULL);
    mr_talend_set (node, "title", label_of (step), step->id);
    mr_talend_set (node, "fit-nulls", "false", NULL);
  } else if (mr_talend_flag (step, "VERTICAL", FALSE)) {
    mr_talend_set (node, "mode", "vertical", NULL);
    if (mr_talend_flag (step, "PRINT_UNIQUE_LABEL", FALSE))
      mr_talend_set (node, "title", mr_talend_printf (step, "%s--%s", step->id, label_of (step)), NULL);
    else if (mr_talend_flag (step, "PRINT_LABEL", FALSE))
      mr_talend_set (node, "title", label_of (step), step->id);
  } else {
    set_basic_mode (step, node);
  }
  for (guint i = 0; i < schema->count; i++)
    if (strcmp (schema->columns[i].type, "Float") == 0 || strcmp (schema->columns[i].type, "Double") == 0)
      mr_talend_set (node, "exponents", "false", NULL);
}

#define BUFFERING "CREATE FLUSHONROW ROW_MODE"

const MrTalendTranslator mr_talend_flat_outputs[] = {
  { "tFileOutputDelimited", translate_delimited, .becomes = "file-output-delimited", .limits = "streams",
    .ignores = BUFFERING },
  { "tFileOutputPositional", translate_positional, .becomes = "file-output-positional", .limits = "streams",
    .ignores = BUFFERING },
  { "tFileOutputRaw", translate_raw, .becomes = "file-output-raw", .ignores = "DIE_ON_ERROR" },
  { "tLogRow", translate_log_row, .becomes = "log-row",
    .ignores = "BASIC_MODE TABLE_PRINT VERTICAL PRINT_UNIQUE PRINT_LABEL PRINT_UNIQUE_LABEL PRINT_HEADER "
               "PRINT_UNIQUE_NAME PRINT_COLNAMES USE_FIXED_LENGTH PRINT_CONTENT_WITH_LOG4J" },
  { "tFileOutputProperties", translate_properties, .becomes = "file-output-properties",
    .limits = "INI files" },
  { .kind = NULL },
};
