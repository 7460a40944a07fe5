/* The components that hold Java. */
#include "engine/expr/code.h"
#include "jobs/talend/mapping.h"

/* NULL if it has nothing but comments. */
static const char *
code_of (MrTalendStep *step, const char *name)
{
  const char *code = mr_talend_get (step, name, "");

  return mr_code_is_empty (code) ? NULL : mr_talend_respell_names (step, code);
}

/* The code with its step's imports and those of libraries before it, on its first line so that the lines keep
 * their numbers. */
static const char *
with_imports (MrTalendStep *step, const char *code)
{
  const GPtrArray *steps = step->import->item->steps;

  for (guint i = 0; code && i < steps->len; i++) {
    MrTalendStep *other = steps->pdata[i];

    if (other != step && !g_str_equal (other->kind, "tLibraryLoad"))
      continue;

    g_autofree char *imports = mr_code_imports (mr_talend_get (other, "IMPORT", ""));
    code = *imports ? mr_talend_printf (step, "%s %s", imports, code) : code;
  }
  return code;
}

static void
set_text (MrNode *node, const char *code)
{
  GString *text = g_string_new (code);

  g_string_replace (text, "\r\n", "\n", 0);
  node->text = g_string_free (text, FALSE);
}

static void
add_part (MrNode *node, const char *name, const char *code)
{
  if (code)
    set_text (mr_node_add (node, name), code);
}

static gboolean
has_same_columns (const MrTalendSchema *a, const MrTalendSchema *b)
{
  for (guint i = 0; i < a->count && a->count == b->count; i++)
    if (strcmp (a->columns[i].name, b->columns[i].name) != 0
        || strcmp (a->columns[i].type, b->columns[i].type) != 0)
      return FALSE;
  return a->count == b->count;
}

/* Talend has one object for a link's row, so what the code does not assign stays as it was. */
static void
set_output (MrTalendStep *step, MrNode *node, gboolean copies, const char *code)
{
  const MrTalendLink *input = mr_talend_input (step), *output = mr_talend_output (step, "FLOW");

  if (!output)
    return;
  if (code && mr_talend_mentions (code, output->output))
    mr_talend_set (node, "output-as", output->output, NULL);
  if (input && copies && has_same_columns (input->schema, output->schema))
    return;
  mr_talend_set (node, "pass-on", input && !copies ? "false" : NULL, NULL);
  mr_talend_set (node, "keep-values", "true", NULL);
  for (guint i = 0; i < output->schema->count; i++) {
    const MrTalendColumn *column = &output->schema->columns[i];
    MrNode *declared = mr_talend_declare (step, node, column);

    mr_talend_set (declared, "type", mr_talend_type (step, column->type), input ? NULL : "string");
    mr_talend_set (declared, "required", mr_talend_is_primitive (column) ? "true" : NULL, NULL);
  }
}

/* Its code is a begin part: on a row link it runs once, before any row. */
static void
translate_java (MrTalendStep *step)
{
  const char *code = with_imports (step, code_of (step, "CODE"));

  if (!mr_talend_input (step) && !mr_talend_output (step, "FLOW")) {
    set_text (mr_talend_add (step, "java"), code ? code : ";");
    return;
  }

  MrNode *node = mr_talend_add (step, "java-flex");
  set_output (step, node, TRUE, code);
  add_part (node, "start", code);
  if (code && !mr_code_is_balanced (code))
    mr_talend_problem (step, "a block that another component closes is not supported");
}

static void
translate_java_row (MrTalendStep *step)
{
  const char *code = with_imports (step, code_of (step, "CODE"));
  MrNode *node = mr_talend_add (step, mr_talend_input (step) ? "java-row" : "java-flex");

  set_output (step, node, FALSE, code);
  if (!mr_talend_input (step))
    add_part (node, "main", code);
  else if (code)
    set_text (node, code);
}

/* Before version 4 the copying came after the code, and before 3.2 there was none. */
static gboolean
copies_first (MrTalendStep *step, const char *code)
{
  gboolean copies = mr_talend_flag (step, "DATA_AUTO_PROPAGATE", FALSE);
  gboolean last = mr_talend_flag (step, "Version_V3_2", FALSE),
           never = mr_talend_flag (step, "Version_V2_0", FALSE);
  const MrTalendLink *output = mr_talend_output (step, "FLOW");

  if (copies && last && code && output && mr_talend_mentions (code, output->output))
    mr_talend_problem (step, "copying the input after the main code, as Version_V3_2 does, is not supported");
  return copies && !never;
}

static void
translate_java_flex (MrTalendStep *step)
{
  const char *start = code_of (step, "CODE_START"), *middle = code_of (step, "CODE_MAIN"),
             *end = code_of (step, "CODE_END");
  MrNode *node = mr_talend_add (step, "java-flex");
  const char *first = with_imports (step, start ? start : "");

  set_output (step, node, copies_first (step, middle),
              mr_talend_printf (step, "%s %s", first, middle ? middle : ""));
  add_part (node, "start", *first ? first : NULL);
  add_part (node, "main", middle);
  add_part (node, "end", end);
  /* There it would lie around the loop of the source, or overlap with it. */
  if (mr_talend_input (step) && !(mr_code_is_balanced (first) && mr_code_is_balanced (middle ? middle : "")))
    mr_talend_problem (step, "with an input, a block that a later part closes is not supported");
}

/* Each column has an array, the latest row first, which later steps find by its name or in globalMap. */
static void
translate_memorize (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const char *id = step->id, *count = mr_talend_expression (step, mr_talend_get (step, "ROW_COUNT", "1"));
  MrTalendTable chosen = mr_talend_table (step, "SPECIFY_COLS");

  if (!input)
    return;

  g_autoptr (GString) start = g_string_new (NULL), each = g_string_new (NULL);
  g_string_printf (start, "int iRows_%s = %s;\nglobalMap.put(\"%s_NB_LINE_ROWS\", iRows_%s);", id,
                   count ? count : "1", id, id);
  for (guint i = 0; i < input->schema->count; i++) {
    const MrTalendColumn *column = &input->schema->columns[i];
    const char *array = mr_talend_printf (step, "%s_%s", column->name, id);
    const char *type = mr_talend_is (column, "Document") ? "String" : column->type;
    int stem = (int) strcspn (type, "[");

    g_string_append_printf (start, "\n%s[] %s = new %.*s[iRows_%s]%s;\nglobalMap.put(\"%s_%s\", %s);", type,
                            array, stem, type, id, type + stem, id, column->name, array);
    if (i < chosen.count && g_str_equal (mr_talend_cell (chosen, i, "MEMORIZE_IT"), "true"))
      g_string_append_printf (each, "System.arraycopy(%s, 0, %s, 1, iRows_%s - 1);\n%s[0] = %s.%s;\n", array,
                              array, id, array, input->name, column->name);
  }

  MrNode *node = mr_talend_add (step, "java-flex");
  add_part (node, "start", start->str);
  add_part (node, "main", each->len ? g_strchomp (each->str) : NULL);
  mr_talend_route_by_name (step, "FLOW", id, input->schema);
}

/* Code that uses a class which Millrace lacks is refused by itself. */
static void
translate_library (MrTalendStep *step)
{
  mr_talend_add (step, "branch");
}

static void
translate_set_env (MrTalendStep *step)
{
  const MrTalendTable table = mr_talend_table (step, "PARAMS");
  g_autoptr (GString) code = g_string_new (table.count ? NULL : ";");

  for (guint i = 0; i < table.count; i++) {
    const char *name = mr_talend_cell (table, i, "NAME");

    g_string_append_printf (code, "%sSystem.setProperty(%s, ", i ? "\n" : "", name);
    if (g_str_equal (mr_talend_cell (table, i, "APPEND"), "true"))
      g_string_append_printf (
          code, "(System.getProperty(%s) == null ? \"\" : System.getProperty(%s) + \":\") + ", name, name);
    g_string_append_printf (code, "%s);", mr_talend_cell (table, i, "VALUE"));
  }
  set_text (mr_talend_add (step, "java"), mr_talend_respell_names (step, code->str));
}

const MrTalendTranslator mr_talend_code[] = {
  { "tLibraryLoad", translate_library, .becomes = "branch",
    .limits = "the library's classes, but for those that Millrace has" },
  { "tSetEnv", translate_set_env, .becomes = "java" },
  { "tJava", translate_java, .becomes = "java java-flex", .limits = "Java outside the subset" },
  { "tJavaRow", translate_java_row, .becomes = "java-row", .limits = "Java outside the subset" },
  { "tJavaFlex", translate_java_flex, .becomes = "java-flex",
    .limits =
        "Java outside the subset; a catch around the steps that follow; with an input, a block that the main "
        "part opens, or one around a flow that forks, merges or is iterated",
    .ignores = "Version_V4.0" },
  { "tMemorizeRows", translate_memorize, .becomes = "java-flex" },
  { .kind = NULL },
};
