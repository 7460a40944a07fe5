/* The components that test something and say how it came out, and those that rewrite a whole file. */
#include "jobs/talend/mapping.h"

/* Has the links take `from`, with these values by name. The pairs end in NULL. Other columns are copied from
 * `have`. */
static void
route_values (MrTalendStep *step, const char *from, const MrTalendSchema *have, const char *const *pairs)
{
  const MrTalendLink *link = mr_talend_output (step, "FLOW");
  const MrTalendRow row = { step->id, have };

  if (!link)
    return;

  const char **values = mr_talend_by_name (step, row, link->schema);
  for (; *pairs; pairs += 2) {
    const MrTalendColumn *column = mr_talend_column (link->schema, pairs[0]);

    if (column)
      values[column - link->schema->columns] = pairs[1];
  }
  mr_talend_route (step, "FLOW", mr_talend_reshape (step, "row", from, row, link->schema, values));
}

static const char *
java_of (MrTalendStep *step, const char *name)
{
  const char *java = mr_talend_expression (step, mr_talend_get (step, name, ""));

  return java ? java : "\"\"";
}

static const char *
global (MrTalendStep *step, const char *key)
{
  return mr_talend_printf (step, "globalMap.get(\"%s_%s\")", step->id, key);
}

/* Code that follows the step. Gives its id. */
static const char *
add_outcome (MrTalendStep *step, const char *code)
{
  MrNode *node = mr_talend_add_helper (step, "java", "outcome", step->id);

  node->text = g_strdup (code);
  return mr_node_get (node, "id");
}

static const char *
printing (MrTalendStep *step, const char *message)
{
  return mr_talend_flag (step, "PRINT", TRUE) ? mr_talend_printf (step, " System.out.println(%s);", message)
                                              : "";
}

#define WHO_AND_WHEN "moment", "new Date()", "job", "jobName", "component", mr_talend_quote (step, step->id)

/* tAssert */

static gboolean
is_heard (const MrTalendItem *item)
{
  for (guint i = 0; i < item->steps->len; i++)
    if (g_str_equal (((const MrTalendStep *) item->steps->pdata[i])->kind, "tAssertCatcher"))
      return TRUE;
  return FALSE;
}

/* Without a catcher, Talend does not even compile the condition. */
static void
tAssert (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_input (step);
  const char *condition = is_heard (step->import->item) ? java_of (step, "EXPRESSION") : "true";
  MrNode *node = mr_talend_add (step, "assert");

  mr_talend_set (node, "that", mr_talend_printf (step, "${(boolean) (%s)}", condition), NULL);
  mr_talend_set (node, "description", mr_talend_text (step, "DESCRIPTION", NULL), NULL);
  mr_talend_set (node, "if-false", "continue", NULL);
  mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
}

static void
tAssertCatcher (MrTalendStep *step)
{
  static const char *const texts[] = {
    "pid", "project", "job", "origin", "status", "substatus", "description"
  };
  const MrTalendColumn plain = { .nullable = TRUE };
  MrTalendSchema given = { 0 };

  mr_talend_set (mr_talend_add (step, "catch-assertions"), "failures",
                 mr_talend_flag (step, "CATCH_JAVA_EXCEPTION", TRUE) ? "true" : NULL, NULL);
  mr_talend_extend (step, &given, &plain, "moment", "Date");
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    mr_talend_extend (step, &given, &plain, texts[i], "String");
  route_values (step, step->id, &given, (const char *const[]){ "language", "\"java\"", NULL });
}

/* Files */

/* DIFFERENCE is true where there is none. */
static void
tFileCompare (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-compare");
  const char *same = mr_talend_printf (step, "(Boolean) %s", global (step, "SAME"));
  const char *message = mr_talend_printf (step, "%s ? %s : %s", same, java_of (step, "NO_DIFFER_MESSAGE"),
                                          java_of (step, "DIFFER_MESSAGE"));

  mr_talend_set_path (step, node, "file", "FILE");
  mr_talend_set_path (step, node, "with", "FILE_REF");
  if (g_str_equal (mr_talend_get (step, "COMPARISON_MODE", "TEXT_CMP"), "TEXT_CMP")) {
    mr_talend_set (node, "by", "lines", NULL);
    mr_talend_set_encoding (step, node, "ISO-8859-15");
  }

  const char *last = add_outcome (step, mr_talend_printf (step, "globalMap.put(\"%s_DIFFERENCE\", %s);%s",
                                                          step->id, same, printing (step, message)));
  route_values (step, last, &(MrTalendSchema){ 0 },
                (const char *const[]){ "file", java_of (step, "FILE"), "file_ref", java_of (step, "FILE_REF"),
                                       WHO_AND_WHEN, "differ", mr_talend_printf (step, "%s ? 0 : 1", same),
                                       "message", message, NULL });
}

static void
tChangeFileEncoding (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "file-recode");

  mr_talend_set_path (step, node, "file", "INFILE_NAME");
  mr_talend_set_path (step, node, "to", "OUTFILE_NAME");
  if (mr_talend_flag (step, "USE_INENCODING", FALSE))
    mr_talend_set (node, "encoding", mr_talend_encoding (step, "INENCODING", "ISO-8859-15"), NULL);
  mr_talend_set (node, "to-encoding", mr_talend_encoding (step, "ENCODING", "ISO-8859-15"), NULL);
  mr_talend_set (node, "bad-characters", "replace", NULL);
}

/* XML */

static void
tXSLT (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "xml-transform");
  const MrTalendTable params = mr_talend_table (step, "PARAMS");

  mr_talend_set_path (step, node, "file", "XML_FILE");
  mr_talend_set_path (step, node, "stylesheet", "XSLT_FILE");
  mr_talend_set_path (step, node, "to", "OUTPUT_FILE");
  for (guint i = 0; i < params.count; i++) {
    MrNode *param = mr_node_add (node, "param");

    mr_talend_set (param, "name", mr_talend_template (step, mr_talend_cell (params, i, "NAME")), NULL);
    mr_talend_set (param, "value", mr_talend_template (step, mr_talend_cell (params, i, "VALUE")), NULL);
  }
  mr_talend_note (step, "its stylesheet must be XSLT 1.0");
}

static void
validate_file (MrTalendStep *step, MrNode *node)
{
  const char *valid = mr_talend_printf (step, "(Boolean) %s", global (step, "VALID"));
  const char *message = mr_talend_printf (step, "%s ? %s : %s", valid, java_of (step, "VALID_MESSAGE"),
                                          java_of (step, "INVALID_MESSAGE"));
  const char *number = mr_talend_printf (step, "%s ? 1 : 0", valid), *print = printing (step, message);

  mr_talend_set_path (step, node, "file", "XMLFILE");
  mr_talend_set_path (step, node, "xsd", "XSDFILE");
  mr_talend_set (node, "if-invalid", *print ? "warn" : "continue", NULL);

  const char *last =
      add_outcome (step, mr_talend_printf (step,
                                           "globalMap.put(\"%s_DIFFERENCE\", \"\" + (%s));\n"
                                           "globalMap.put(\"%s_XSD_ERROR_MESSAGE\", \"\" + %s);%s",
                                           step->id, number, step->id, global (step, "REASON"), print));
  route_values (step, last, &(MrTalendSchema){ 0 },
                (const char *const[]){ "xsdfile", java_of (step, "XSDFILE"), "xmlfile",
                                       java_of (step, "XMLFILE"), WHO_AND_WHEN, "validate", number, "message",
                                       message, NULL });
}

static void
validate_rows (MrTalendStep *step, MrNode *node, const MrTalendLink *input)
{
  const MrTalendTable table = mr_talend_table (step, "MANUALTABLE");

  if (table.count != 1) {
    mr_talend_problem (step, "tXSDValidator can check one column, and not %u", table.count);
    return;
  }
  mr_talend_set (node, "text",
                 mr_talend_printf (step, "${%s.%s}", input->name, mr_talend_cell (table, 0, "INPUT_COLUMN")),
                 NULL);
  mr_talend_set (node, "xsd", mr_talend_path_template (step, mr_talend_cell (table, 0, "XSD_FILE")), NULL);
  mr_talend_set_tolerance (step, node, FALSE);
  mr_talend_route_by_name (step, "FLOW", step->id, input->schema);
}

static void
tXSDValidator (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "xml-validate");

  if (!g_str_equal (mr_talend_get (step, "MODE", "FILE_MODE"), "FLOW_MODE"))
    validate_file (step, node);
  else if (mr_talend_needed_input (step))
    validate_rows (step, node, mr_talend_input (step));
}

const MrTalendTranslator mr_talend_checks[] = {
  { "tAssert", tAssert, .becomes = "assert" },
  { "tAssertCatcher", tAssertCatcher, .becomes = "catch-assertions",
    .ignores = "CATCH_TASSERT GET_ORIGINAL_EXCEPTION" },
  { "tChangeFileEncoding", tChangeFileEncoding, .becomes = "file-recode", .ignores = "CREATE" },
  { "tFileCompare", tFileCompare, .becomes = "file-compare java" },
  { "tXSDValidator", tXSDValidator, .becomes = "xml-validate java",
    .limits = "streams; several columns of a row", .ignores = "PRINT" },
  { "tXSLT", tXSLT, .becomes = "xml-transform", .limits = "XSLT 2.0 and later" },
  { .kind = NULL },
};
