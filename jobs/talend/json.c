/* The components that read and write JSON. */
#include "engine/data/java-map.h"
#include "engine/expr/utf16.h"
#include "jobs/talend/extraction.h"
#include "jobs/talend/json-paths.h"
#include "jobs/talend/network.h"
#include "jobs/talend/xml-tree.h"

typedef enum { BY_JSONPATH, BY_XPATH, WITHOUT_LOOP } Mode;

typedef struct {
  MrTalendStep *step;
  MrNode *node;
  Mode mode;
  MrTalendTable mapping;
  gboolean loop_is_root;
} Reading;

static const char *
template_of (MrTalendStep *step, const char *java)
{
  return *java ? mr_talend_template (step, java) : "";
}

static void
set_jsonpath_loop (const Reading *reading)
{
  MrTalendStep *step = reading->step;
  const char *loop =
      mr_talend_json_path (step, template_of (step, mr_talend_get (step, "JSON_LOOP_QUERY", "")), FALSE);
  gboolean is_list = mr_talend_json_path_is_list (loop), splits = mr_talend_flag (step, "SPLIT_LIST", TRUE);

  mr_talend_set (reading->node, "loop", *loop ? loop : "$", NULL);
  if (is_list && !splits)
    mr_talend_problem (step, "a loop with several matches is supported only with SPLIT_LIST");
  if (!splits || (is_list && !g_str_has_suffix (loop, "[*]")))
    mr_talend_set (reading->node, "enter-arrays", "never", NULL);
  mr_talend_set (reading->node, "nested-text", "java", NULL);
}

/* `tables` names the mapping of each mode. */
static Reading
begin_reading (MrTalendStep *step, MrNode *node, Mode mode, const char *const *tables)
{
  Reading reading = { step, node, mode, mr_talend_table (step, tables[mode]),
                      mr_talend_flag (step, "USE_LOOP_AS_ROOT", TRUE) };

  if (mode == BY_JSONPATH) {
    set_jsonpath_loop (&reading);
  } else if (mode == BY_XPATH) {
    const char *loop =
        mr_talend_json_xpath (step, template_of (step, mr_talend_get (step, "LOOP_QUERY", "")));

    mr_talend_set (node, "loop", g_str_equal (loop, "@") ? "$" : loop, NULL);
    mr_talend_set (node, "enter-arrays", "anywhere", NULL);
    mr_talend_set (node, "nested-text", "empty", NULL);
  } else {
    mr_talend_set (node, "align", "true", NULL);
  }
  mr_talend_set (node, "fractions", mode == BY_XPATH ? NULL : "double", NULL);
  mr_talend_set (node, "other-rows", mode == WITHOUT_LOOP ? NULL : "null", NULL);
  mr_talend_set_cell_syntax (step, node);
  return reading;
}

/* NULL if it has none. */
static const char *
query_of (const Reading *reading, const MrTalendColumn *column)
{
  for (guint i = 0; i < reading->mapping.count; i++)
    if (g_str_equal (mr_talend_cell (reading->mapping, i, "SCHEMA_COLUMN"), column->name)
        && *mr_talend_cell (reading->mapping, i, "QUERY"))
      return mr_talend_template (reading->step, mr_talend_cell (reading->mapping, i, "QUERY"));
  return NULL;
}

static void
add_column (const Reading *reading, const MrTalendColumn *column, const char *name, const char *query)
{
  MrTalendStep *step = reading->step;
  MrNode *node = mr_talend_declare_read (step, reading->node, column, MR_EMPTY_IS_DEFAULT);

  mr_talend_set (node, "name", name, NULL);
  if (reading->mode == BY_XPATH) {
    query = mr_talend_json_xpath (step, query);
    mr_talend_set (node, "many", "first", NULL);
    if (mr_talend_ticked (reading->mapping, column->name, "NODECHECK")
        || mr_talend_ticked (reading->mapping, column->name, "ISARRAY"))
      mr_talend_problem (step,
                         "%s: getting nodes or arrays by XPath is not supported; read by JsonPath instead",
                         column->name);
  } else {
    query = mr_talend_json_path (step, query, reading->mode == BY_JSONPATH && reading->loop_is_root);
    mr_talend_set (node, "many",
                   reading->mode == BY_JSONPATH && mr_talend_json_path_is_list (query) ? "array" : NULL,
                   NULL);
  }
  /* Without a query, a key in another case would do. */
  mr_talend_set (node, "query", query, NULL);
}

/* tFileInputJSON */

static void
tFileInputJSON (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  const char *by =
      mr_talend_get (step, "READ_BY", mr_talend_flag (step, "READBYXPATH", FALSE) ? "XPATH" : "");
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE);
  MrNode *node = mr_talend_add (step, "file-input-json");

  if (mr_talend_flag (step, "USEURL", FALSE))
    mr_talend_set (node, "file", mr_talend_template (step, mr_talend_url (step, "URLPATH")), NULL);
  else
    mr_talend_set_path (step, node, "file", "FILENAME");
  mr_talend_set_encoding (step, node, "UTF-8");
  mr_talend_set (node, "if-missing", dies ? NULL : "warn", NULL);

  Reading reading = begin_reading (step, node,
                                   g_str_equal (by, "JSONPATH") ? BY_JSONPATH
                                   : g_str_equal (by, "XPATH")  ? BY_XPATH
                                                                : WITHOUT_LOOP,
                                   (const char *const[]){ "MAPPING_JSONPATH", "MAPPINGXPATH", "MAPPING" });
  mr_talend_set (node, "if-no-match", "note", NULL);
  for (guint c = 0; c < schema->count; c++) {
    const MrTalendColumn *column = &schema->columns[c];
    const char *query = query_of (&reading, column);

    add_column (&reading, column, column->name, query && *query ? query : column->name);
  }
  mr_talend_set_tolerance (step, node, dies);
  mr_talend_count (step, node, "NB_LINE", "out+rejected");
  mr_talend_set (node, "reject-values", mr_talend_output (step, "REJECT") ? "true" : NULL, NULL);
  mr_talend_route_rejects (step, mr_talend_printf (step, "%s.reject", step->id), schema, NULL, NULL);
}

/* tExtractJSONFields */

/* A column without a query is copied from the input. */
static void
add_extracted (const Reading *reading, MrTalendExtraction *extraction)
{
  MrTalendStep *step = reading->step;
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendSchema *given = &extraction->given;

  for (guint i = 0; i < schema->count; i++) {
    const char *query = query_of (reading, &schema->columns[i]);

    if (query && *query)
      add_column (reading, &schema->columns[i], mr_talend_extract_column (extraction, i)->name, query);
  }
  if (reading->node->children->len == 0)
    add_column (
        reading,
        mr_talend_extend (step, given, &(MrTalendColumn){ .nullable = TRUE }, "unused_match", "String"),
        "unused_match", reading->mode == BY_XPATH ? "." : "@");
}

static void
tExtractJSONFields (MrTalendStep *step)
{
  Mode mode = g_str_equal (mr_talend_get (step, "READ_BY", ""), "JSONPATH") ? BY_JSONPATH : BY_XPATH;
  MrTalendExtraction extraction;

  if (!mr_talend_begin_extraction (&extraction, step, "extract-json-fields", FALSE, FALSE))
    return;

  Reading reading =
      begin_reading (step, step->node, mode, (const char *const[]){ "MAPPING_4_JSONPATH", "MAPPING" });
  mr_talend_set (step->node, "if-none", mode == BY_JSONPATH ? "reject-missing" : "drop", NULL);
  add_extracted (&reading, &extraction);
  extraction.rejects_have_values = TRUE;
  mr_talend_end_extraction (&extraction, TRUE, NULL);
}

/* tFileOutputJSON */

/* Talend puts a row's values in a HashMap. */
static void
add_members (MrTalendStep *step, MrNode *parent)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrArena *arena = step->import->arena;
  gint32 *hashes = mr_arena_array (arena, gint32, schema->count);
  guint32 *order = mr_arena_array (arena, guint32, schema->count);

  for (guint i = 0; i < schema->count; i++)
    hashes[i] = mr_utf16_hash (mr_text_copy (mr_text_of (schema->columns[i].name), arena));
  mr_java_map_order (hashes, schema->count, order);
  for (guint i = 0; i < schema->count; i++)
    mr_talend_set (mr_node_add (parent, "member"), "column", schema->columns[order[i]].name, NULL);
}

static void
tFileOutputJSON (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_input (step);
  gboolean is_array = mr_talend_flag (step, "GENERATE_JSON_ARRAY", FALSE);
  const char *from =
      input ? mr_talend_spell_values (step, input->from, input->schema, mr_talend_schema (step)) : NULL;
  MrNode *node =
      input ? mr_talend_add (step, "file-output-json") : mr_talend_add_writer (step, "file-output-json");

  if (input)
    mr_talend_pass_on (step);
  mr_talend_set (node, "from", from, NULL);
  mr_talend_set_plain_output (step, node);
  mr_talend_set (node, "format", is_array ? "array" : "document", NULL);
  mr_talend_set (node, "line-breaks", "false", NULL);
  mr_talend_set (node, "escape-slashes", "true", NULL);
  if (!is_array) {
    node = mr_node_add (node, "member");
    mr_talend_set (node, "name", mr_talend_text (step, "DATABLOCKNAME", "\"data\""), NULL);
    mr_talend_set (node, "repeat", "row", NULL);
  }
  add_members (step, node);
}

#define XPATH_LIMITS "by XPath: functions, axes, getting nodes and arrays"

const MrTalendTranslator mr_talend_json[] = {
  { "tFileInputJSON", tFileInputJSON, .becomes = "file-input-json", .limits = XPATH_LIMITS,
    .ignores = "USE_NASHORN" },
  { "tExtractJSONFields", tExtractJSONFields, .becomes = "extract-json-fields", .limits = XPATH_LIMITS,
    .ignores = "SPLIT_LIST" },
  { "tFileOutputJSON", tFileOutputJSON, .becomes = "file-output-json", .ignores = "CREATE" },
  { .kind = NULL },
};
