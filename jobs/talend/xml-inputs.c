/* The components that read XML. */
#include "formats/xml/xpath.h"
#include "jobs/talend/conversions.h"
#include "jobs/talend/extraction.h"

/* What a column without a query gets: no node has that position. */
#define NOTHING "*[0]"

static gboolean
has_mode (MrTalendStep *step, const char *mode)
{
  return g_str_equal (mr_talend_get (step, "GENERATION_MODE", "Dom4j"), mode);
}

/* Talend's IGNORE_DTD is about an external DTD, which is never read here. */
static void
set_habits (MrTalendStep *step, MrNode *node)
{
  mr_talend_set (node, "containers", has_mode (step, "Dom4j") ? "empty" : NULL, NULL);
  mr_talend_set (node, "ignore-namespaces",
                 mr_talend_flag (step, "IGNORE_NS", FALSE) && has_mode (step, "Dom4j") ? "true" : NULL, NULL);
  mr_talend_set_cell_syntax (step, node);
}

/* The job's encoding beats the document's own, so UTF-8 must be named too. */
static void
force_encoding (MrTalendStep *step, MrNode *node)
{
  mr_talend_set (node, "encoding", "UTF-8", NULL);
  mr_talend_set_decoding (step, node);
}

/* An empty element is empty text, whatever the column's default. */
static MrNode *
add_column (MrTalendStep *step, MrNode *parent, const MrTalendColumn *column, const char *query)
{
  gboolean is_text = mr_talend_is (column, "String");
  MrNode *node =
      mr_talend_declare_read (step, parent, column, is_text ? MR_EMPTY_IS_BLANK : MR_EMPTY_IS_DEFAULT);

  mr_talend_set (node, "query", query, column->name);
  /* So that nil gives its default too. */
  mr_talend_set (node, "required", mr_talend_is_primitive (column) ? "true" : NULL, NULL);
  return node;
}

static void
default_if_missing (MrTalendStep *step, MrNode *node, const MrTalendColumn *column)
{
  if (mr_talend_is (column, "String") && column->fallback && !g_str_equal (column->fallback, "null"))
    mr_talend_set (node, "missing", mr_talend_template (step, column->fallback), NULL);
}

/* tFileInputXML and tExtractXMLField */

/* Java spells a whole double with a fraction. */
static const char *
spell_as_double (MrTalendStep *step, const char *query)
{
  const MrXPath *xpath = mr_xpath_parse (query, step->import->arena, NULL);

  if (!xpath || xpath->type != MR_GIVES_NUMBER)
    return query;
  return mr_talend_printf (step, "concat(%s, substring('.0', 1, 2 * ((%s) mod 1 = 0)))", query, query);
}

/* The row of MAPPING for the schema's column of that number, or `count` if there is none. */
static guint
find_mapping (MrTalendTable mapping, const MrTalendSchema *schema, guint column)
{
  guint row = 0;

  while (row < mapping.count
         && !g_str_equal (mr_talend_cell (mapping, row, "SCHEMA_COLUMN"), schema->columns[column].name))
    row++;
  return row < mapping.count ? row : MIN (column, mapping.count);
}

/* NULL if the column has none. */
static const char *
query_at (MrTalendStep *step, MrTalendTable mapping, guint row)
{
  const char *java = row < mapping.count ? mr_talend_cell (mapping, row, "QUERY") : "";
  const char *query = *java ? mr_talend_template (step, java) : "";

  return query && *query ? query : NULL;
}

static void
add_mapped_column (MrTalendStep *step, const MrTalendColumn *column, MrTalendTable mapping, guint row)
{
  const char *query = query_at (step, mapping, row);
  gboolean gives_node =
      query && has_mode (step, "Dom4j") && g_str_equal (mr_talend_cell (mapping, row, "NODECHECK"), "true");

  if (query && !has_mode (step, "SAX")
      && (mr_talend_is (column, "String") || mr_talend_is (column, "BigDecimal")))
    query = spell_as_double (step, query);

  MrNode *node = add_column (step, step->node, column, query ? query : NOTHING);
  if (gives_node)
    mr_talend_set (node, "markup", mr_talend_is (column, "Document") ? "document" : "true", NULL);
  else
    default_if_missing (step, node, column);
}

static void
tFileInputXML (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable mapping = mr_talend_table (step, "MAPPING");
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE);
  MrNode *node = mr_talend_add (step, "file-input-msxml");

  mr_talend_set_path (step, node, "file", "FILENAME");
  force_encoding (step, node);
  mr_talend_set (node, "loop", mr_talend_text (step, "LOOP_QUERY", "\"/\""), NULL);
  mr_talend_set_limit (step, node);
  mr_talend_set (node, "if-missing", dies ? NULL : "warn", NULL);
  mr_talend_set (node, "if-malformed", dies ? NULL : "warn", NULL);
  mr_talend_set (node, "if-no-match", "empty", NULL);
  set_habits (step, node);
  if (mr_talend_flag (step, "USE_SEPARATOR", FALSE) && has_mode (step, "Xerces"))
    mr_talend_problem (step,
                       "USE_SEPARATOR, which joins the texts of an element's children, is not supported");
  for (guint i = 0; i < schema->count; i++)
    add_mapped_column (step, &schema->columns[i], mapping, find_mapping (mapping, schema, i));
  if (schema->count == 0)
    mr_talend_set (mr_node_add (node, "column"), "name", "unused", NULL);
  mr_talend_set_tolerance (step, node, dies);
  mr_talend_count (step, node, "NB_LINE", "out+rejected");
  mr_talend_set (node, "reject-values", mr_talend_output (step, "REJECT") ? "true" : NULL, NULL);
  mr_talend_route_rejects (step, mr_talend_printf (step, "%s.reject", step->id), schema, NULL, NULL);
}

static void
add_extracted (MrTalendExtraction *extraction)
{
  MrTalendStep *step = extraction->step;
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable mapping = mr_talend_table (step, "MAPPING");

  for (guint i = 0; i < schema->count; i++) {
    guint row = find_mapping (mapping, schema, i);

    if (query_at (step, mapping, row))
      add_mapped_column (step, mr_talend_extract_column (extraction, i), mapping, row);
  }
  if (step->node->children->len == 0)
    add_column (step, step->node,
                mr_talend_extend (step, &extraction->given, &(MrTalendColumn){ .nullable = TRUE },
                                  "unused_match", "String"),
                ".");
}

/* LIMIT counts the nodes of all the input's rows together. */
static void
limit_extracted (const MrTalendExtraction *extraction)
{
  MrTalendStep *step = extraction->step;
  const char *limit = mr_talend_fixed (step, "LIMIT", "-1");
  const MrTalendLink *link = mr_talend_output (step, "FLOW");

  if (g_str_equal (limit, "-1") || !*limit)
    return;
  if (extraction->has_rejects)
    mr_talend_problem (step, "LIMIT together with a REJECT link is not supported");
  if (!link)
    return;

  MrNode *sample = mr_talend_add_helper (step, "sample", "limit", link->from);
  mr_talend_set (sample, "rows", mr_talend_printf (step, "1..%s", limit), NULL);
  mr_talend_set (sample, "odd-ranges", g_ascii_strtoll (limit, NULL, 10) < 1 ? "skip" : NULL, NULL);
  mr_talend_route (step, "FLOW", mr_node_get (sample, "id"));
}

static void
tExtractXMLField (MrTalendStep *step)
{
  const char *base =
      mr_talend_flag (step, "USE_ITEMS", FALSE) ? mr_talend_text (step, "LOOP_QUERY_BASE", "\"\"") : "";

  MrTalendExtraction extraction;

  if (!mr_talend_begin_extraction (&extraction, step, "extract-xml-fields", FALSE, FALSE))
    return;
  mr_talend_set (step->node, "loop",
                 mr_talend_printf (step, "%s%s", base, mr_talend_text (step, "LOOP_QUERY", "\"/\"")), NULL);
  mr_talend_set (step->node, "if-none", "drop", NULL);

  set_habits (step, step->node);
  add_extracted (&extraction);
  extraction.rejects_have_values = TRUE;
  mr_talend_end_extraction (&extraction, FALSE, NULL);
  limit_extracted (&extraction);
}

/* tFileInputMSXML */

/* Java strings with commas between them. A name may lack its quotes. */
static GPtrArray *
split_queries (MrTalendStep *step, const char *list)
{
  GPtrArray *queries = g_ptr_array_new ();
  gboolean quoted = FALSE;

  for (const char *start = list, *at = list; *list; at++) {
    if (*at == '\\' && at[1])
      at++;
    else if (*at == '"')
      quoted = !quoted;
    if (*at && (*at != ',' || quoted))
      continue;

    char *java = g_strstrip (mr_arena_printf (step->import->arena, "%.*s", (int) (at - start), start));
    g_ptr_array_add (queries, (char *) (strpbrk (java, "\".") ? mr_talend_template (step, java) : java));
    if (!*at)
      break;
    start = at + 1;
  }
  return queries;
}

/* In order, Dom4j compares the path with the name of each child. */
static const char *
child_named (MrTalendStep *step, const char *loop)
{
  const char *name = loop + (*loop == '/');

  if (strstr (loop, "${") || (*name && *name != '.' && !strpbrk (name, "/[]*@|() ")))
    return loop;
  mr_talend_note (step,
                  "the loop path \"%s\" is not one name, so as in Talend it matches nothing unless "
                  "IGNORE_ORDER is ticked",
                  loop);
  return NOTHING;
}

/* SAX gives no row where no query finds anything. */
static const char *
with_any (MrTalendStep *step, const char *loop, const GPtrArray *queries)
{
  const char *any = NULL;

  for (guint i = 0; i < queries->len; i++)
    mr_talend_append (step, &any, " or ", queries->pdata[i]);
  return any ? mr_talend_printf (step, "%s[%s]", loop, any) : loop;
}

/* Dom4j reads a missing node as empty text, which is no number. SAX has a null, which it fails to trim. */
static void
set_if_missing (MrTalendStep *step, MrNode *node, const MrTalendColumn *column, gboolean trims)
{
  if (has_mode (step, "SAX") ? trims : mr_talend_is_number (column) || mr_talend_is (column, "Character"))
    mr_talend_set (node, "must-match", "true", NULL);
  else if (has_mode (step, "SAX"))
    default_if_missing (step, node, column);
  else if (mr_talend_is (column, "Boolean"))
    mr_talend_set (node, "missing", "false", NULL);
}

static void
add_output (MrTalendStep *step, MrTalendLink *link, MrTalendTable schemas, guint row)
{
  const char *name = g_str_equal (link->output, "reject") ? "rejects_" : link->output;
  const char *loop = mr_talend_template (step, mr_talend_cell (schemas, row, "LOOP_PATH"));
  g_autoptr (GPtrArray) queries = split_queries (step, mr_talend_cell (schemas, row, "MAPPING"));
  gboolean keeps_empty = g_str_equal (mr_talend_cell (schemas, row, "CREATE_EMPTY_ROW"), "true");
  gboolean trims = mr_node_get (step->node, "trim") != NULL;
  MrNode *output = mr_node_add (step->node, "output");

  if (has_mode (step, "SAX") && keeps_empty)
    loop = with_any (step, loop, queries);
  else if (!has_mode (step, "SAX") && !mr_node_get (step->node, "order"))
    loop = child_named (step, loop);
  mr_talend_set (output, "name", name, NULL);
  mr_talend_set (output, "loop", loop, name);
  mr_talend_set (output, "create-empty-rows", keeps_empty ? NULL : "false", NULL);
  for (guint i = 0; i < link->schema->count; i++) {
    const MrTalendColumn *column = &link->schema->columns[i];
    gboolean is_mapped = i < queries->len && *(const char *) queries->pdata[i];
    MrNode *node = add_column (step, output, column, is_mapped ? queries->pdata[i] : NOTHING);

    if (is_mapped)
      set_if_missing (step, node, column, trims);
    if (is_mapped && !has_mode (step, "SAX") && !mr_node_get (node, "missing"))
      mr_talend_set (node, "missing", "", NULL);
  }
  link->from = mr_talend_printf (step, "%s.%s", step->id, name);
}

static void
add_outputs (MrTalendStep *step)
{
  MrTalendTable schemas = mr_talend_table (step, "SCHEMAS");

  /* Studio's sorting of the links turns their order round. */
  for (guint i = step->outputs->len; i-- > 0;) {
    MrTalendLink *link = step->outputs->pdata[i];
    guint row = 0;

    while (row < schemas.count && !g_str_equal (mr_talend_cell (schemas, row, "SCHEMA"), link->output))
      row++;
    if (mr_talend_carries_rows (link) && row < schemas.count)
      add_output (step, link, schemas, row);
    else if (mr_talend_carries_rows (link))
      mr_talend_problem (step, "SCHEMAS has no row for the link %s", link->output);
  }
}

static void
tFileInputMSXML (MrTalendStep *step)
{
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE), is_sax = has_mode (step, "SAX");
  MrNode *node = mr_talend_add (step, "file-input-msxml");

  mr_talend_set_path (step, node, "file", "FILENAME");
  if (is_sax)
    force_encoding (step, node);
  mr_talend_set (node, "root", mr_talend_text (step, "ROOT_LOOP_QUERY", "\"/\""), "/");
  mr_talend_set (node, "order", mr_talend_flag (step, "IGNORE_ORDER", FALSE) && !is_sax ? "output" : NULL,
                 NULL);
  mr_talend_set (node, "trim", mr_talend_flag (step, "TRIMALL", TRUE) ? "both" : NULL, NULL);
  mr_talend_set (node, "if-no-match", "empty", NULL);
  set_habits (step, node);
  add_outputs (step);
  if (node->children->len == 0) {
    mr_talend_set (node, "loop", ".", NULL);
    mr_talend_set (mr_node_add (node, "column"), "name", "unused", NULL);
  }
  mr_talend_set_tolerance (step, node, dies);
  mr_talend_count (step, node, "NB_LINE", "in");
}

const MrTalendTranslator mr_talend_xml_inputs[] = {
  { "tFileInputMSXML", tFileInputMSXML, .becomes = "file-input-msxml",
    .limits = "queries that read globalMap", .ignores = "IGNORE_DTD" },
  { "tFileInputXML", tFileInputXML, .becomes = "file-input-msxml",
    .limits = "USE_SEPARATOR; queries that read globalMap", .ignores = "IGNORE_DTD" },
  { "tExtractXMLField", tExtractXMLField, .becomes = "extract-xml-fields",
    .limits = "LIMIT with a REJECT link; USE_XML_FIELD; queries that read globalMap" },
  { .kind = NULL },
};
