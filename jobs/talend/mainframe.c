/* The components that read and write EBCDIC. A record is described either by each column's DB Type and
 * original length, or by an xc2j file, whose values the columns take by position. */
#include "jobs/talend/conversions.h"
#include "jobs/talend/extraction.h"

/* What a column says about its bytes */

/* One of X, 9, 3, B, 1, 2 and T; anything else is a problem, and gives X. */
static char
code_of (MrTalendStep *step, const MrTalendColumn *column, const char *known)
{
  const char *code = mr_talend_attribute (column->element, "sourceType");

  if (strlen (code) == 1 && strchr (known, *code))
    return *code;
  mr_talend_problem (step, "column %s: the DB Type is \"%s\", and must be one of the characters %s",
                     column->name, code, known);
  return 'X';
}

static gint64
size_of (MrTalendStep *step, const MrTalendColumn *column)
{
  gint64 size = g_ascii_strtoll (mr_talend_attribute (column->element, "originalLength"), NULL, 10);

  if (size <= 0)
    mr_talend_problem (step, "column %s has no original length", column->name);
  return MAX (size, 1);
}

static gboolean
is_true_or_absent (const MrTalendColumn *column, const char *key)
{
  MR_EACH_CHILD (field, column->element, "additionalField")
    if (g_str_equal (mr_talend_attribute (field, "key"), key))
      return !*mr_talend_attribute (field, "value") || mr_talend_has (field, "value");
  return TRUE;
}

static MrNode *
add_item (MrTalendStep *step, const MrTalendColumn *column, const char *name, char code, gint64 size)
{
  MrNode *node = mr_node_add (step->node, "column");

  node->line = column->element->line;
  mr_talend_set (node, "name", name, NULL);
  mr_talend_set (node, "type-code", mr_talend_printf (step, "%c", code), NULL);
  mr_talend_set (node, "original-length", mr_talend_printf (step, "%" G_GINT64_FORMAT, size), NULL);
  if (strchr ("39", code) && column->precision > 0) {
    mr_talend_set (node, "precision", mr_talend_printf (step, "%d", column->precision), NULL);
    mr_talend_set (node, "implied-decimal", is_true_or_absent (column, "ImpliedDecimal") ? NULL : "false",
                   NULL);
  }
  if (g_str_equal (name, "FILLER"))
    mr_talend_set (step->node, "name-fillers", "true", NULL);
  return node;
}

static void
set_code_page (MrTalendStep *step, gboolean has_xc2j)
{
  if (has_xc2j) {
    mr_talend_set_path (step, step->node, "xc2j", "COPYBOOK");
    mr_talend_set (step->node, "name-fillers", "true", NULL);
  } else {
    mr_talend_set_encoding (step, step->node, "Cp037");
    /* That is the default of text files, but not here. */
    mr_talend_set (step->node, "encoding", mr_node_get (step->node, "encoding") ? NULL : "UTF-8", NULL);
  }
  mr_talend_set (step->node, "character-tables", "java", NULL);
}

static gboolean
uses_xc2j (MrTalendStep *step)
{
  return !mr_talend_flag (step, "NO_X2CJ_FILE", TRUE);
}

/* Reading by columns */

typedef struct {
  gboolean all;
  MrTalendTable chosen;
} Trimming;

/* Jobs from before the box was there trim. */
static Trimming
trimming_of (MrTalendStep *step)
{
  return (Trimming){ mr_talend_flag (step, "TRIMALL", TRUE), mr_talend_table (step, "TRIMSELECT") };
}

static gboolean
is_trimmed (Trimming trimming, const MrTalendColumn *column)
{
  return trimming.all || mr_talend_ticked (trimming.chosen, column->name, "TRIM");
}

static void
begin_decoding (MrTalendStep *step, Trimming trimming)
{
  set_code_page (step, FALSE);
  mr_talend_set (step->node, "trim", trimming.all ? "controls" : "none", NULL);
}

/* Adds a column to the step and to `given`. Gives its value in a row of those, or NULL if that is itself. */
static const char *
add_decoded (MrTalendStep *step, const MrTalendColumn *column, Trimming trimming, MrTalendSchema *given)
{
  static const char *const java_types[] = {
    ['X'] = "String", ['9'] = "BigDecimal", ['3'] = "BigDecimal", ['B'] = "BigDecimal",
    ['1'] = "Float",  ['2'] = "Double",     ['T'] = "byte[]"
  };
  char code = code_of (step, column, "X93B12T");
  MrNode *node = add_item (step, column, column->name, code, size_of (step, column));
  const char *fallback =
      code == '3' ? mr_talend_expression (step, column->fallback ? column->fallback : "") : NULL;

  mr_talend_extend (step, given, column, NULL, java_types[(guint8) code]);
  if (strchr ("93B", code)
      && (!mr_node_get (node, "precision") || (code == '3' && mr_node_get (node, "implied-decimal"))))
    mr_talend_set (node, "type", "decimal", NULL);
  if (code == 'X' && !trimming.all && is_trimmed (trimming, column))
    mr_talend_set (node, "trim", "controls", NULL);
  if (code == '9') {
    mr_talend_set (node, "never-set", "reject", NULL);
    mr_talend_set (step->node, "blanks", "sign", NULL);
    mr_talend_set (step->node, "overpunch", "any", NULL);
  }
  if (code == '3')
    mr_talend_set (step->node, "bad-packed", "null-sign", NULL);
  if (!fallback || g_str_equal (fallback, "\"\""))
    return NULL;

  const char *constant = mr_talend_constant (step, fallback);
  mr_talend_set (node, "bad-packed", "null", NULL);
  return mr_talend_printf (step, "row.%s == null ? new BigDecimal(%s) : row.%s", column->name,
                           constant ? mr_talend_quote (step, constant)
                                    : mr_talend_printf (step, "\"\" + %s", fallback),
                           column->name);
}

static MrTalendLink *
row_link (const GPtrArray *links, guint number)
{
  for (guint i = 0; i < links->len; i++)
    if (mr_talend_carries_rows (links->pdata[i]) && number-- == 0)
      return links->pdata[i];
  return NULL;
}

static void
read_by_columns (MrTalendStep *step, Trimming trimming)
{
  MrTalendLink *link = row_link (step->outputs, 0);
  const MrTalendSchema *schema = link ? link->schema : mr_talend_schema (step);
  const char **values = mr_arena_array (step->import->arena, const char *, schema->count);
  MrTalendSchema given = { 0 };

  if (row_link (step->outputs, 1))
    mr_talend_problem (step, "without an xc2j file, only one output gets rows");
  mr_talend_set (step->node, "record-format", "fixed", NULL);
  mr_talend_set (step->node, "line-end", "none", NULL);
  begin_decoding (step, trimming);
  for (guint i = 0; i < schema->count; i++) {
    const char *value = add_decoded (step, &schema->columns[i], trimming, &given);

    values[i] = value ? value : mr_talend_printf (step, "row.%s", schema->columns[i].name);
  }
  if (link)
    link->from =
        mr_talend_reshape (step, "columns", step->id, (MrTalendRow){ "row", &given }, schema, values);
}

/* Reading by an xc2j file */

/* The CODE of the row of SCHEMAS that names a link's schema, or NULL. */
static const char *
code_for (MrTalendTable schemas, const MrTalendLink *link)
{
  const MrNode *metadata = link->schema->element;
  const char *label = metadata ? mr_node_get (metadata, "label") : NULL;

  for (guint row = 0; row < schemas.count; row++) {
    const char *name = mr_talend_cell (schemas, row, "SCHEMA");

    if (g_strcmp0 (name, label) == 0 || (!label && g_str_equal (name, link->schema->name)))
      return mr_talend_cell (schemas, row, "CODE");
  }
  return NULL;
}

static void
add_coded_output (MrTalendStep *step, MrTalendLink *link, const char *code)
{
  MrNode *output = mr_node_add (step->node, "output");
  MrNode *names = mr_talend_add_helper (step, "by-position", link->output,
                                        mr_talend_printf (step, "%s.%s", step->id, link->output));

  mr_talend_set (output, "name", link->output, NULL);
  mr_talend_set (output, "code", code, NULL);
  for (guint i = 0; i < link->schema->count; i++)
    mr_talend_declare (step, names, &link->schema->columns[i]);
  link->from = mr_node_get (names, "id");
}

static void
read_by_xc2j (MrTalendStep *step)
{
  static const char *const habits[][2] = { { "trim", "none" },
                                           { "blanks", "leading" },
                                           { "overpunch", "any" },
                                           { "bad-packed", "plus-sign" },
                                           { "unsigned-minus", "keep" } };
  MrTalendTable schemas = mr_talend_table (step, "SCHEMAS");
  MrTalendLink *link;

  set_code_page (step, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (habits); i++)
    mr_talend_set (step->node, habits[i][0], habits[i][1], NULL);
  for (guint i = 0; (link = row_link (step->outputs, i)); i++) {
    const char *code = code_for (schemas, link);

    if (code)
      add_coded_output (step, link, code);
    else
      mr_talend_problem (
          step, "no row of SCHEMAS names the schema of %s, so that Talend would give it no rows", link->name);
  }
  mr_talend_count (step, step->node, "NB_LINE", "in");
}

static void
tFileInputEBCDIC (MrTalendStep *step)
{
  Trimming trimming = trimming_of (step);

  mr_talend_set_path (step, mr_talend_add (step, "file-input-ebcdic"), "file", "FILENAME");
  if (uses_xc2j (step))
    read_by_xc2j (step);
  else
    read_by_columns (step, trimming);
}

/* tExtractEBCDICFields */

static void
trim_copies (MrTalendStep *step, MrTalendLink *input, Trimming trimming)
{
  const MrTalendRow row = mr_talend_row_of (input);
  const char **values = mr_talend_by_name (step, row, input->schema);

  for (guint i = 0; i < input->schema->count; i++) {
    const MrTalendColumn *column = &input->schema->columns[i];

    if (mr_talend_is (column, "String") && mr_talend_column (mr_talend_schema (step), column->name)
        && is_trimmed (trimming, column))
      values[i] =
          mr_talend_unless_null (step, values[i], column, mr_talend_printf (step, "%s.trim()", values[i]));
  }
  input->from = mr_talend_reshape (step, "trimmed", input->from, row, input->schema, values);
}

static void
tExtractEBCDICFields (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  Trimming trimming = trimming_of (step);
  MrTalendExtraction extraction;

  if (mr_talend_input (step))
    trim_copies (step, mr_talend_input (step), trimming);
  if (!mr_talend_begin_extraction (&extraction, step, "extract-ebcdic-fields", TRUE, TRUE))
    return;
  begin_decoding (step, trimming);
  mr_talend_set (step->node, "short-rows", "reject", NULL);
  mr_talend_set (step->node, "surplus", "ignore", NULL);
  for (guint i = 0; i < schema->count; i++)
    if (!mr_talend_column (extraction.input->schema, schema->columns[i].name))
      extraction.values[i] = add_decoded (step, &schema->columns[i], trimming, &extraction.given);
  mr_talend_end_extraction (&extraction, FALSE, NULL);
}

/* tFileOutputEBCDIC */

/* The writer's own column for one that comes in: that of its name, or else the first that is left. */
static const MrTalendColumn *
claim (GPtrArray *left, const char *name)
{
  for (guint i = 0; i < left->len; i++)
    if (g_str_equal (((const MrTalendColumn *) left->pdata[i])->name, name))
      return g_ptr_array_steal_index (left, i);
  return left->len ? g_ptr_array_steal_index (left, 0) : NULL;
}

/* Of MrTalendColumn: those of the writer, in the order in which a link's values are written by them. */
static GPtrArray *
written_columns (MrTalendStep *step, const MrTalendLink *link)
{
  const MrTalendSchema *own = mr_talend_schema (step);
  g_autoptr (GPtrArray) left = g_ptr_array_new ();
  GPtrArray *columns = g_ptr_array_new ();

  for (guint i = 0; i < own->count; i++)
    g_ptr_array_add (left, &own->columns[i]);
  for (guint i = 0; i < link->schema->count && left->len; i++)
    g_ptr_array_add (columns, (gpointer) claim (left, link->schema->columns[i].name));
  return columns;
}

/* Text and zoned numbers are as long as the column, and not as its original length. */
static void
add_encoded (MrTalendStep *step, const MrTalendColumn *column)
{
  char code = code_of (step, column, "X93BT");
  gint64 size = size_of (step, column);
  MrNode *node = add_item (step, column, column->name, code,
                           strchr ("X9", code) && column->length > 0 ? column->length : size);

  if (code == '3' && mr_node_get (node, "implied-decimal"))
    g_ptr_array_remove (node->attributes, (gpointer) mr_node_attribute (node, "implied-decimal"));
  if (strchr ("39", code))
    mr_talend_set (node, "signed", is_true_or_absent (column, "Signed") ? NULL : "false", NULL);
  if (code == 'B')
    mr_talend_set (node, "more-places", "down", NULL);
}

static void
write_by_columns (MrTalendStep *step, const GPtrArray *links)
{
  g_autoptr (GPtrArray) columns = written_columns (step, links->pdata[0]);

  for (guint i = 0; i < columns->len; i++)
    add_encoded (step, columns->pdata[i]);
  for (guint i = 1; i < links->len; i++) {
    g_autoptr (GPtrArray) others = written_columns (step, links->pdata[i]);

    if (others->len != columns->len
        || (columns->len && memcmp (others->pdata, columns->pdata, columns->len * sizeof (gpointer)) != 0))
      mr_talend_problem (step,
                         "without an xc2j file, all inputs must give the same columns in the same order");
  }
}

/* Whether all the links that have a column at that place agree on its type. */
static gboolean
agree_at (const GPtrArray *links, guint place, const MrTalendColumn *column)
{
  for (guint i = 0; i < links->len; i++) {
    const MrTalendSchema *schema = ((const MrTalendLink *) links->pdata[i])->schema;

    if (place < schema->count && !mr_talend_is (&schema->columns[place], column->type))
      return FALSE;
  }
  return TRUE;
}

/* A link's rows in columns that are named by their place. Text, which the writer takes for any item,
 * stands where the links differ. */
static const char *
line_up (MrTalendStep *step, const GPtrArray *links, const MrTalendLink *link)
{
  MrNode *convert = NULL;
  const char *from = link->from;

  for (guint i = 0; i < link->schema->count; i++) {
    const MrTalendColumn *column = &link->schema->columns[i];

    if (agree_at (links, i, column) || mr_talend_is (column, "String"))
      continue;
    if (!convert)
      from = mr_node_get (convert = mr_talend_add_helper (
                              step, "convert", mr_talend_printf (step, "%s_text", link->name), from),
                          "id");

    MrNode *node = mr_node_add (convert, "column");
    mr_talend_set (node, "name", column->name, NULL);
    mr_talend_set (node, "type", "string", NULL);
  }

  MrNode *map = mr_talend_add_helper (step, "map", link->name, from), *output = mr_node_add (map, "output");
  mr_talend_set (map, "as", link->name, NULL);
  mr_talend_set (output, "name", "out", NULL);
  for (guint i = 0; i < link->schema->count; i++) {
    MrNode *node = mr_node_add (output, "column");

    mr_talend_set (node, "name", mr_talend_printf (step, "value_%u", i + 1), NULL);
    mr_talend_set (node, "value", mr_talend_printf (step, "%s.%s", link->name, link->schema->columns[i].name),
                   NULL);
  }
  return mr_node_get (map, "id");
}

static const char *
merge (MrTalendStep *step, const GPtrArray *links)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();

  for (guint i = 0; i < links->len; i++)
    g_ptr_array_add (sources, (char *) line_up (step, links, links->pdata[i]));

  MrNode *unite = mr_talend_add_helper (step, "unite", "merged", sources->pdata[0]);
  mr_talend_set (unite, "fill-missing", "true", NULL);
  for (guint i = 1; i < sources->len; i++)
    mr_talend_set (mr_node_add (unite, "input"), "from", sources->pdata[i], NULL);
  return mr_node_get (unite, "id");
}

static int
by_merge_order (gconstpointer a, gconstpointer b)
{
  return (*(MrTalendLink *const *) a)->merge_order - (*(MrTalendLink *const *) b)->merge_order;
}

static void
tFileOutputEBCDIC (MrTalendStep *step)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  gboolean has_xc2j = uses_xc2j (step);

  for (MrTalendLink *link; (link = row_link (step->inputs, links->len));)
    g_ptr_array_add (links, link);
  g_ptr_array_sort (links, by_merge_order);
  if (links->len == 0) {
    mr_talend_problem (step, "%s has no input", step->kind);
    return;
  }

  const char *from = links->len > 1 ? merge (step, links) : ((const MrTalendLink *) links->pdata[0])->from;
  MrNode *node = mr_talend_add (step, "file-output-ebcdic");
  mr_talend_set (node, "from", from, NULL);
  mr_talend_set_plain_output (step, node);
  set_code_page (step, has_xc2j);
  mr_talend_set (node, "by-position", "true", NULL);
  mr_talend_set (node, "more-places", "floor", NULL);
  if (has_xc2j) {
    mr_talend_set (node, "record-format", "content", NULL);
    mr_talend_set (node, "zero-sign", "minus", NULL);
  } else {
    write_by_columns (step, links);
  }
}

const MrTalendTranslator mr_talend_mainframe[] = {
  { "tFileInputEBCDIC", tFileInputEBCDIC, .becomes = "file-input-ebcdic by-position" },
  { "tExtractEBCDICFields", tExtractEBCDICFields, .becomes = "extract-ebcdic-fields" },
  { "tFileOutputEBCDIC", tFileOutputEBCDIC, .becomes = "file-output-ebcdic", .ignores = "CREATE",
    .limits = "in an xc2j file, a field after a DependingOn table" },
  { .kind = NULL },
};
