/* The components that write XML, and tWriteJSONField, which makes XML first. */
#include "jobs/talend/xml-tree.h"

/* A character that the encoding lacks becomes a reference, and never a question mark. */
static MrNode *
add_file (MrTalendStep *step)
{
  MrNode *node = mr_talend_add_file_writer (step, "file-output-xml");
  gboolean splits =
      mr_talend_flag (step, "SPLIT", FALSE) && !mr_talend_flag (step, "INPUT_IS_DOCUMENT", FALSE);

  g_ptr_array_remove (node->attributes, (gpointer) mr_node_attribute (node, "bad-characters"));
  if (splits)
    mr_talend_set_split (step, node);
  if (mr_talend_flag (step, "DELETE_EMPTYFILE", FALSE) || splits)
    mr_talend_set (node, "if-empty", "remove", NULL);
  return node;
}

/* tFileOutputXML */

static MrNode *
add_element (MrNode *parent, const char *name, const char *repeat)
{
  MrNode *node = mr_node_add (parent, "element");

  mr_talend_set (node, "name", name, NULL);
  mr_talend_set (node, "repeat", repeat, NULL);
  return node;
}

/* The rows of MAPPING are in the order of the columns. */
static const char *
label_of (MrTalendStep *step, MrTalendTable mapping, guint row)
{
  return row < mapping.count && g_str_equal (mr_talend_cell (mapping, row, "SCHEMA_COLUMN_NAME"), "false")
             ? mr_talend_template (step, mr_talend_cell (mapping, row, "LABEL"))
             : mr_talend_schema (step)->columns[row].name;
}

static gboolean
is_attribute (MrTalendTable mapping, guint row)
{
  return row < mapping.count && g_str_equal (mr_talend_cell (mapping, row, "AS_ATTRIBUTE"), "true");
}

/* Gives the innermost, and marks the columns that it takes. */
static MrNode *
add_groups (MrTalendStep *step, MrNode *parent, MrTalendTable groups, MrTalendTable mapping,
            gboolean *is_taken)
{
  const MrTalendSchema *schema = mr_talend_schema (step);

  for (guint i = 0; i < groups.count; i++) {
    const MrTalendColumn *column =
        mr_talend_needed_column (step, schema, mr_talend_cell (groups, i, "COLUMN"));

    if (!column)
      continue;
    is_taken[column - schema->columns] = TRUE;
    parent = add_element (parent, label_of (step, mapping, column - schema->columns), "group");

    MrNode *attribute = mr_node_add (parent, "attribute");
    mr_talend_set (attribute, "name", mr_talend_template (step, mr_talend_cell (groups, i, "LABEL")), NULL);
    mr_talend_set (attribute, "column", column->name, NULL);
  }
  return parent;
}

static void
add_flat_tree (MrTalendStep *step, MrNode *node, MrTalendTable roots, MrTalendTable groups,
               MrTalendTable mapping)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  gboolean *is_taken = mr_arena_array0 (step->import->arena, gboolean, schema->count), has_tags = FALSE;
  MrNode *parent = roots.count ? node : add_element (node, "root", NULL);

  for (guint i = 0; i < roots.count; i++)
    parent = add_element (parent, mr_talend_template (step, mr_talend_cell (roots, i, "TAG")), NULL);
  parent = add_element (add_groups (step, parent, groups, mapping, is_taken),
                        mr_talend_text (step, "ROW_TAG", "\"row\""), "row");
  for (guint i = 0; i < schema->count; i++) {
    if (is_taken[i])
      continue;

    MrNode *part = mr_node_add (parent, is_attribute (mapping, i) ? "attribute" : "element");
    mr_talend_set (part, "name", label_of (step, mapping, i), schema->columns[i].name);
    mr_talend_set (part, "column", schema->columns[i].name, NULL);
    if (!is_attribute (mapping, i) && mr_talend_is (&schema->columns[i], "Document"))
      mr_talend_set (part, "markup", "true", NULL);
    has_tags |= !is_attribute (mapping, i);
  }
  mr_talend_set (node, "null", has_tags ? "blank" : NULL, NULL);
  mr_talend_set (node, "null-attributes", "empty", NULL);
  mr_talend_set (node, "groups", groups.count ? "adjacent" : NULL, NULL);
}

static void
set_flat (MrTalendStep *step, MrNode *node, gboolean has_groups)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable roots = mr_talend_table (step, "ROOT_TAGS"), mapping = mr_talend_table (step, "MAPPING");
  MrTalendTable groups = has_groups ? mr_talend_table (step, "GROUP_BY") : (MrTalendTable){ 0 };
  gboolean is_plain = roots.count <= 1 && groups.count == 0;

  mr_talend_set (node, "indent", "0", NULL);
  mr_talend_set (node, "escape-quotes", "true", NULL);
  mr_talend_set (node, "keep-cdata", "true", NULL);
  for (guint i = 0; i < schema->count; i++)
    is_plain &= !is_attribute (mapping, i)
                && g_str_equal (label_of (step, mapping, i), schema->columns[i].name)
                && !mr_talend_is (&schema->columns[i], "Document");
  if (!is_plain) {
    add_flat_tree (step, node, roots, groups, mapping);
    return;
  }
  mr_talend_set (node, "root",
                 roots.count ? mr_talend_template (step, mr_talend_cell (roots, 0, "TAG")) : "root", NULL);
  mr_talend_set (node, "row", mr_talend_text (step, "ROW_TAG", "\"row\""), "row");
  mr_talend_set (node, "null", "blank", NULL);
}

/* Whether the step makes a Document of each row that it gives to the link. */
static gboolean
builds_for_each_row (const MrTalendLink *link)
{
  MrTalendStep *step = link->source;
  const char *id = mr_talend_printf (step, "%s_%s", step->id, link->output);

  MR_EACH_CHILD (builder, step->import->job, "build-xml-field")
    if (g_str_equal (mr_talend_attribute (builder, "id"), id))
      return !mr_node_get (builder, "groups");
  return g_str_equal (step->kind, "tWriteXMLField") && step->node && !mr_node_get (step->node, "by");
}

/* The reader of a table of rows, each of which comes to the step as a Document of its own; or NULL. */
static const MrTalendStep *
reader_of_documents (MrTalendStep *step)
{
  static const char keepers[] =
      "tConvertType tFilterColumns tJavaRow tLogRow tMap tReplace tReplicate tSortRow";
  const MrTalendLink *link = mr_talend_input (step);
  gboolean is_built = FALSE;

  for (guint left = step->import->item->steps->len; link && left; left--) {
    MrTalendStep *source = link->source;

    if (mr_talend_mentions ("tFileInputDelimited tFileInputExcel tFileInputPositional", source->kind))
      return is_built && !g_str_equal (mr_talend_text (source, "LIMIT", "\"\""), "1") ? source : NULL;
    if (source->node && g_str_equal (source->node->name, "database-input"))
      return is_built
                     && !g_regex_match_simple ("\\b(where|limit|top|count)\\b", source->node->text,
                                               G_REGEX_CASELESS | G_REGEX_RAW, 0)
                 ? source
                 : NULL;
    if (builds_for_each_row (link))
      is_built = TRUE;
    else if (!mr_talend_mentions (keepers, source->kind))
      return NULL;
    link = mr_talend_input (source);
  }
  return NULL;
}

static void
tFileOutputXML (MrTalendStep *step)
{
  MrNode *node = add_file (step);
  gboolean trims = mr_talend_flag (step, "TRIM", FALSE),
           has_groups = mr_talend_flag (step, "USE_DYNAMIC_GROUPING", FALSE);

  if (!mr_talend_flag (step, "INPUT_IS_DOCUMENT", FALSE)) {
    set_flat (step, node, has_groups);
    return;
  }

  const MrTalendStep *reader = reader_of_documents (step);
  if (reader)
    mr_talend_problem (
        step,
        "it gets a Document for each row of %s, but an XML file holds only one. Gather the rows, as "
        "tXMLMap's \"All in one\" does, or limit the input to 1",
        reader->id);
  mr_talend_set (node, "document", mr_talend_get (step, "DOCUMENT_COL", ""), NULL);
  mr_talend_set (node, "white-space", trims ? "collapse" : NULL, NULL);
  mr_talend_set (node, "if-empty", "remove", NULL);
}

/* The components with a tree */

/* Gives whether the text is written by hand, and not by dom4j. */
static gboolean
set_manner (MrTalendStep *step, MrNode *node, gboolean expands)
{
  gboolean by_hand = g_str_equal (mr_talend_get (step, "GENERATION_MODE", "Dom4j"), "Null");

  if (!mr_talend_flag (step, "CREATE_EMPTY_ELEMENT", TRUE))
    mr_talend_set (node, "empty-elements", "omit", NULL);
  else
    mr_talend_set (node, "null", by_hand || expands ? "blank" : "empty", NULL);
  mr_talend_set (node, "escape-quotes", by_hand ? "true" : NULL, NULL);
  mr_talend_set (node, "keep-cdata", "true", NULL);
  if (mr_talend_table (step, "GROUP").count)
    mr_talend_set (node, "groups", "adjacent", NULL);
  return by_hand;
}

static const char *
make_prolog (MrTalendStep *step, gboolean by_hand, gboolean is_compact)
{
  gboolean has_dtd = mr_talend_flag (step, "DTD_VALID", TRUE),
           has_style = mr_talend_flag (step, "XSL_VALID", FALSE);
  const char *end = is_compact ? (by_hand ? "\n" : "") : "\n\n";

  if (!mr_talend_flag (step, "FILE_VALID", FALSE) || !(has_dtd || has_style))
    return is_compact ? NULL : "\n";
  if (has_dtd)
    return mr_talend_printf (step, "<!DOCTYPE %s SYSTEM \"%s\">%s",
                             mr_talend_text (step, "DTD_NAME", "\"Root\""),
                             mr_talend_text (step, "DTD_SYSTEMID", "\"\""), end);
  return mr_talend_printf (step, "<?xml-stylesheet href=\"%s\" type=\"%s\"?>%s",
                           mr_talend_text (step, "XSL_HREF", "\"\""),
                           mr_talend_text (step, "XSL_TYPE", "\"text/xsl\""), end);
}

static void
tAdvancedFileOutputXML (MrTalendStep *step)
{
  MrTalendLink *input = mr_talend_input (step);
  const char *from = input ? input->from : NULL;

  /* The defaults are for the file alone, and not for the rows that go on. */
  if (input)
    input->from = mr_talend_fill_defaults (step, input, mr_talend_schema (step));

  MrNode *node = add_file (step);
  if (input) {
    input->from = from;
    mr_talend_pass_on (step);
  }

  gboolean is_compact = mr_talend_flag (step, "PRETTY_COMPACT", FALSE),
           by_hand = set_manner (step, node, FALSE);
  mr_talend_set (node, "prolog", make_prolog (step, by_hand, is_compact), NULL);
  mr_talend_set (node, is_compact ? "line-breaks" : "last-line-end", is_compact || by_hand ? "false" : NULL,
                 NULL);
  mr_talend_set (node, "white-space", mr_talend_flag (step, "TRIM", FALSE) && !by_hand ? "collapse" : NULL,
                 NULL);
  mr_talend_set (node, "null-attributes",
                 mr_talend_flag (step, "ADD_EMPTY_ATTRIBUTE", FALSE) ? "empty" : NULL, NULL);
  mr_talend_set (node, "outer-values", "first", NULL);
  mr_talend_add_tree (
      step, node,
      &(MrTalendTreeStyle){ mr_talend_schema (step), .repeats = TRUE,
                            .keeps_bare_attributes = mr_talend_flag (step, "ADD_UNMAPPED_ATTRIBUTE", FALSE),
                            .embeds_documents = mr_talend_flag (step, "ADD_DOCUMENT_AS_NODE", FALSE) });
}

/* tWriteXMLField and tWriteJSONField */

#define BUILT "built_text"

/* Adds the step that makes the column BUILT: of each row, or of each run of rows that agree in GROUPBYS.
 * `given` is what of its columns the output may take. NULL after a problem. */
static MrNode *
add_builder (MrTalendStep *step, gboolean marks_types, MrTalendSchema *given)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrTalendTable groups = mr_talend_table (step, "GROUPBYS");
  const char *by = NULL;

  if (!input)
    return NULL;
  for (guint i = 0; i < groups.count; i++) {
    const MrTalendColumn *column =
        mr_talend_needed_column (step, input->schema, mr_talend_cell (groups, i, "INPUT_COLUMN"));

    if (column && !mr_talend_column (given, column->name))
      mr_talend_append (step, &by, ", ", mr_talend_extend (step, given, column, NULL, NULL)->name);
  }
  for (guint i = 0; !by && i < input->schema->count; i++)
    mr_talend_extend (step, given, &input->schema->columns[i], NULL, NULL);
  mr_talend_extend (step, given, &(MrTalendColumn){ .nullable = TRUE }, BUILT, "String");

  const char *from = mr_talend_spell_values (step, mr_talend_fill_defaults (step, input, input->schema),
                                             input->schema, input->schema);
  MrNode *node = mr_talend_add (step, "build-xml-field");
  mr_talend_set (node, "from", from, NULL);
  mr_talend_set (node, "field", BUILT, NULL);
  mr_talend_set (node, "by", by, NULL);
  mr_talend_set (node, "groups", by ? "adjacent" : NULL, NULL);
  mr_talend_set (node, "outer-values", by ? "first" : NULL, NULL);
  mr_talend_count (step, node, "NB_LINE", "out");
  mr_talend_add_tree (
      step, node, &(MrTalendTreeStyle){ input->schema, .repeats = by != NULL, .marks_types = marks_types });
  return node;
}

/* The output has `text` in the column that the setting names, the columns of GROUPBYS that say so, and
 * nothing else. */
static void
route_built (MrTalendStep *step, const char *setting, const char *from, const MrTalendSchema *given,
             const char *text)
{
  const MrTalendLink *output = mr_talend_output (step, "FLOW");
  const MrTalendSchema *schema = output ? output->schema : NULL;
  const MrTalendColumn *field =
      schema ? mr_talend_needed_column (step, schema, mr_talend_get (step, setting, NULL)) : NULL;
  MrTalendTable groups = mr_talend_table (step, "GROUPBYS");

  if (!field)
    return;

  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);
  for (guint i = 0; i < groups.count; i++) {
    const MrTalendColumn *column = mr_talend_column (schema, mr_talend_cell (groups, i, "OUTPUT_COLUMN"));

    if (column)
      values[column - schema->columns] =
          mr_talend_printf (step, "row.%s", mr_talend_cell (groups, i, "INPUT_COLUMN"));
  }
  values[field - schema->columns] = text;
  mr_talend_route (step, "FLOW",
                   mr_talend_reshape (step, "field", from, (MrTalendRow){ "row", given }, schema, values));
}

static void
tWriteXMLField (MrTalendStep *step)
{
  const MrTalendColumn *field =
      mr_talend_column (mr_talend_schema (step), mr_talend_get (step, "XMLFIELD", ""));
  gboolean has_header = !mr_talend_flag (step, "REMOVE_HEADER", FALSE),
           expands = mr_talend_flag (step, "EXPAND_EMPTY_ELM", FALSE);
  const char *encoding = mr_talend_get (step, "ENCODING", "\"ISO-8859-15\""),
             *fixed = mr_talend_constant (step, encoding);
  MrTalendSchema given = { 0 };
  MrNode *node = add_builder (step, FALSE, &given);

  if (!node)
    return;
  set_manner (step, node, expands);
  mr_talend_set (node, "line-breaks", "true", NULL);

  /* A Document is parsed and printed again, which loses the line breaks around its root. */
  gboolean is_document = field && mr_talend_is (field, "Document");
  const char *name = !has_header ? "UTF-8"
                     : fixed     ? fixed
                                 : mr_talend_printf (step, "\" + %s + \"", encoding);
  const char *header =
      has_header || is_document
          ? mr_talend_printf (step, "<?xml version=\\\"1.0\\\" encoding=\\\"%s\\\"?>\\n", name)
          : "";
  route_built (step, "XMLFIELD", step->id, &given,
               mr_talend_printf (step,
                                 is_document ? "\"%s\" + row." BUILT : "\"%s\\n\" + row." BUILT " + \"\\n\"",
                                 header));
}

static void
tWriteJSONField (MrTalendStep *step)
{
  gboolean drops_root = mr_talend_flag (step, "REMOVE_ROOT", FALSE),
           has_empty_strings = mr_talend_flag (step, "ALLOW_EMPTY_STRINGS", FALSE);
  MrTalendSchema given = { 0 };
  MrNode *node = add_builder (step, !mr_talend_flag (step, "QUOTE_ALL_VALUES", TRUE), &given);

  if (!node)
    return;
  mr_talend_set (node, "null", "empty", NULL);
  mr_talend_set (node, "keep-cdata", "true", NULL);

  MrNode *convert = mr_talend_add_helper (step, "xml-to-json", "json", step->id);
  mr_talend_set (convert, "field", BUILT, NULL);
  mr_talend_set (convert, "convention", "json-lib", NULL);
  mr_talend_set (convert, "root", drops_root ? "drop" : NULL, NULL);
  mr_talend_set (convert, "empty", has_empty_strings ? "string" : "array", NULL);
  route_built (step, "JSONFIELD", mr_node_get (convert, "id"), &given, "row." BUILT);
}

const MrTalendTranslator mr_talend_xml_outputs[] = {
  { "tFileOutputXML", tFileOutputXML, .becomes = "file-output-xml", .ignores = "CREATE FLUSHONROW" },
  { "tAdvancedFileOutputXML", tAdvancedFileOutputXML, .becomes = "file-output-xml",
    .limits = "streams, appending, writing an XSD", .ignores = "CREATE" },
  { "tWriteXMLField", tWriteXMLField, .becomes = "build-xml-field",
    .limits = "writing an XSD, number separators", .ignores = "CREATE" },
  { "tWriteJSONField", tWriteJSONField, .becomes = "build-xml-field xml-to-json",
    .ignores = "COMPACT_FORMAT QUOTE_NULL_VALUES" },
  { .kind = NULL },
};
