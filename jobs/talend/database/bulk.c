/* The components that load a table by way of a file. Millrace's own way into a table is the bulk one. */
#include "jobs/talend/database/database.h"

/* How the files of MySQL and PostgreSQL are quoted; those of SQL Server are not. FALSE for any other. */
static gboolean
is_known (MrTalendStep *step)
{
  gboolean is_csv = g_str_equal (mr_talend_get (step, "FILETYPE", "CSVFILE"), "CSVFILE");
  gboolean known = mr_talend_is_database (step, "mysql")
                   || (mr_talend_is_database (step, "postgresql") && is_csv)
                   || mr_talend_is_database (step, "sqlserver");

  if (!known)
    mr_talend_problem (step, "%s: its kind of file is not supported", step->kind);
  return known;
}

static const char *
null_text (MrTalendStep *step)
{
  return mr_talend_is_database (step, "mysql") ? "\\N" : mr_talend_text (step, "NULLSTRING", "\"\"");
}

/* In PostgreSQL's file, text that equals the word for a null is written as one. */
static const char *
blank_nulls (MrTalendStep *step, const char *from, const MrTalendSchema *schema)
{
  const MrTalendRow row = { "row", schema };
  const char **values = mr_talend_by_name (step, row, schema);

  for (guint i = 0; i < schema->count && mr_talend_is_database (step, "postgresql"); i++)
    if (mr_talend_is (&schema->columns[i], "String"))
      values[i] = mr_talend_printf (step, "(%s).equals(%s) ? null : %s",
                                    mr_talend_get (step, "NULLSTRING", "\"\""), values[i], values[i]);
  return mr_talend_reshape (step, "nulls", from, row, schema, values);
}

static void
add_load (MrTalendStep *step, const char *from)
{
  MrNode *node = mr_talend_add_table_writer (step, from);

  /* As LOAD DATA LOCAL does. */
  if (mr_talend_is_database (step, "mysql") && !mr_node_get (node, "action")
      && !mr_node_get (node, "on-duplicate"))
    mr_talend_set (node, "on-duplicate", "skip", NULL);
}

static void
translate_both (MrTalendStep *step)
{
  if (!mr_talend_needed_input (step))
    return;

  MrTalendDbRows rows = mr_talend_db_rows (step, TRUE);
  add_load (step, blank_nulls (step, rows.from, &rows.schema));
  mr_talend_route_by_name (step, "FLOW", step->id, &rows.schema);
  mr_talend_note (step, "its rows go straight to the table, and no file is written on the way");
}

/* Every value is quoted, but for PostgreSQL's nulls. */
static void
translate_file (MrTalendStep *step)
{
  if (!is_known (step))
    return;

  MrNode *node = mr_talend_add_file_writer (step, "file-output-delimited");
  gboolean is_quoted = !mr_talend_is_database (step, "sqlserver");
  const char *quote = mr_talend_first_char (step, "TEXT_ENCLOSURE", "\"\\\"\"");

  mr_talend_set_separator (step, node, "separator", "FIELDSEPARATOR", "\";\"");
  mr_talend_set (node, "append", mr_talend_flag (step, "APPEND", FALSE) ? "true" : NULL, NULL);
  mr_talend_set (node, "header", mr_talend_flag (step, "INCLUDEHEADER", FALSE) ? NULL : "false", NULL);
  mr_talend_set (node, "quote", is_quoted ? "always" : "never", NULL);
  if (!g_str_equal (mr_talend_text (step, "ROWSEPARATOR", "\"\\n\""), "\n"))
    mr_talend_set_separator (step, node, "row-separator", "ROWSEPARATOR", NULL);
  if (is_quoted) {
    mr_talend_set (node, "quote-char", quote, "\"");
    mr_talend_set (node, "escape", mr_talend_first_char (step, "ESCAPE_CHAR", "\"\\\\\""), quote);
  }
  mr_talend_set (node, "null", null_text (step), "");
}

static void
translate_load (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  gboolean is_quoted = mr_talend_is_database (step, "mysql") || mr_talend_is_database (step, "postgresql");

  if (!is_known (step))
    return;

  MrNode *file = mr_talend_add_helper (step, "file-input-delimited", "file", NULL);
  const char *quote = is_quoted ? mr_talend_first_char (step, "ENCLOSED_BY", "\"\\\"\"") : "";
  mr_talend_set_path (step, file, "file",
                      mr_talend_get (step, "FILENAME", NULL) ? "FILENAME" : "REMOTE_FILENAME");
  mr_talend_set_encoding (step, file, "ISO-8859-15");
  mr_talend_set_separator (step, file, "separator", "FIELDS_TERMINATED_BY", "\";\"");
  mr_talend_set (file, "quote", quote, "\"");
  mr_talend_set (file, "escape", is_quoted ? mr_talend_first_char (step, "ESCAPED_BY", "\"\\\\\"") : quote,
                 quote);
  mr_talend_set (file, "header", "false", NULL);
  mr_talend_set (file, "skip", mr_talend_flag (step, "HEADER", FALSE) ? "1" : NULL, NULL);
  if (!is_quoted && !g_str_equal (mr_talend_text (step, "FIRST_ROW", "1"), "1"))
    mr_talend_set (
        file, "skip",
        mr_talend_printf (step, "${Integer.parseInt(\"\" + %s) - 1}", mr_talend_get (step, "FIRST_ROW", "")),
        NULL);
  mr_talend_set (file, "null", null_text (step), "");
  mr_talend_set (file, "empty", *null_text (step) ? NULL : "null", NULL);
  for (guint i = 0; i < schema->count; i++)
    mr_talend_declare (step, file, &schema->columns[i]);
  add_load (step, mr_node_get (file, "id"));
}

const MrTalendTranslator mr_talend_db_bulk[] = {
  { "tDBOutputBulkExec", translate_both, .becomes = "database-output", .limits = "appending to the file",
    .ignores = MR_TALEND_DB_BOXES
    "CREATE FLUSHONROW CHECK_DISK_SPACE RECORDS_CONTAIN_NULL_VALUE STANDARD_CONFORMING_STRING "
    "INCLUDEHEADER HEADER ROS SET_NLS_TERRITORY USE_DATE_PATTERN USE_FIELDS_ENCLOSURE DELETE_LOCALFILE "
    "COMPRESS" },
  { "tDBOutputBulk", translate_file, .becomes = "file-output-delimited", .limits = "as for tDBBulkExec",
    .ignores = "CREATE FLUSHONROW CHECK_DISK_SPACE RECORDS_CONTAIN_NULL_VALUE" },
  { "tDBBulkExec", translate_load, .becomes = "file-input-delimited database-output",
    .limits = "files other than MySQL's, SQL Server's, and PostgreSQL's CSV",
    .ignores = MR_TALEND_DB_BOXES "RECORDS_CONTAIN_NULL_VALUE STANDARD_CONFORMING_STRING" },
  { .kind = NULL },
};
