#include "components/xml/query-params.h"

typedef struct {
  const MrNode *node;
  char *prefix, *uri;
} Namespace;

const MrParam mr_xml_column_params[] = {
  { MR_INCLUDE (MrXmlColumn, cell, mr_cell_column_params) },
  { .name = "query",
    MR_TEXT (MrXmlColumn, query),
    .defaults_to_name = TRUE,
    .main = TRUE,
    .doc = "XPath from the loop's node, by default the column's name. Of several nodes, the first counts." },
  { .name = "markup",
    MR_CHOICE (MrXmlColumn, markup, MR_CHOICES ("false", "true", "document")),
    .fallback = "false",
    .doc = "Whether the value is the node as XML, in place of its text. A document starts with an XML "
           "declaration." },
  { .name = "missing",
    MR_TEXT (MrXmlColumn, missing),
    .doc = "The text to read where the query finds nothing, in place of the step's." },
  { .name = "must-match",
    MR_BOOLEAN (MrXmlColumn, must_match),
    .fallback = "false",
    .doc = "Whether a row is bad if the query finds nothing. An empty element is something." },
  { .name = NULL },
};

static const MrParam namespace_params[] = {
  { .name = "prefix", MR_TEXT (Namespace, prefix), .required = TRUE, .doc = "As the queries write it." },
  { .name = "uri", MR_TEXT (Namespace, uri), .required = TRUE, .doc = "The namespace's name." },
  { .name = NULL },
};

const MrParam mr_xml_query_params[] = {
  { .name = "missing",
    MR_TEXT (MrXmlQueries, missing),
    .early = TRUE,
    .doc = "The text to read where a query finds nothing. Without it, that is null." },
  { .name = "containers",
    MR_CHOICE (MrXmlQueries, options.nested, MR_CHOICES ("text", "empty")),
    .fallback = "text",
    .early = TRUE,
    .doc = "Whether an element that has text only in its children gives all that text, or is empty." },
  { .name = "ignore-namespaces",
    MR_BOOLEAN (MrXmlQueries, options.ignore_namespaces),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether names match whatever their prefixes and namespaces are." },
  { .name = "namespace",
    MR_ELEMENTS (MrXmlQueries, namespaces, Namespace, namespace_params),
    .early = TRUE,
    .doc = "Fixes what a prefix in the queries means. Without it, the document's declarations say." },
  { .name = NULL },
};

MrXmlPlan *
mr_xml_queries_bind (MrStep *step, const MrXmlQueries *queries, GError **error)
{
  g_autoptr (GHashTable) uris = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < queries->namespaces->len; i++) {
    const Namespace *namespace = queries->namespaces->pdata[i];

    if (!*namespace->prefix || !g_hash_table_insert (uris, namespace->prefix, namespace->uri)) {
      mr_step_blame (step, namespace->node);
      mr_fail (error, MR_ERROR_INVALID, "prefix: \"%s\" is %s", namespace->prefix,
               *namespace->prefix ? "declared twice" : "no prefix; a default namespace needs no declaration");
      return NULL;
    }
  }

  MrXmlPlan *plan = mr_xml_plan_new (&queries->options, uris, error);
  if (!plan)
    g_prefix_error (error, "root: ");
  return plan ? mr_step_own (step, plan, (GDestroyNotify) mr_xml_plan_free) : NULL;
}

static const char *
query_of (const MrXmlColumn *column)
{
  return column->query ? column->query : column->cell.declared.name;
}

gboolean
mr_xml_table_bind (MrStep *step, MrXmlPlan *plan, const MrXmlTable *table, const char *loop,
                   const MrNode *element, GError **error)
{
  if (!mr_xml_plan_add_output (plan, loop, error)) {
    g_prefix_error (error, "loop: ");
    return element && mr_step_blame (step, element);
  }
  for (guint i = 0; i < table->columns->len; i++) {
    const MrXmlColumn *column = table->columns->pdata[i];

    if (!mr_xml_plan_add_column (plan, query_of (column), column->markup, error)) {
      g_prefix_error (error, "the query of %s: ", column->cell.declared.name);
      return mr_step_blame (step, column->cell.node);
    }
  }
  return TRUE;
}

static const char *
missing_text (const MrXmlTable *table, const MrXmlColumn *column)
{
  return column->missing ? column->missing : table->queries->missing;
}

static int
inherit (int own, int shared)
{
  return MAX (own != MR_UNSET ? own : shared, 0);
}

/* The cell reader knows only spaces and tabs, and XML is full of line ends. */
static MrStrip
sides_to_strip (const MrXmlTable *table, guint i)
{
  const MrCellSyntax *own = &((const MrXmlColumn *) table->columns->pdata[i])->cell.style;
  MrType type = mr_cell_reader_field (table->readers[i])->type;
  gboolean strict = inherit (own->parsing, table->style->parsing) == MR_PARSE_STRICT;

  return strict && type != MR_TYPE_STRING && type != MR_TYPE_CHAR ? MR_STRIP_BOTH
                                                                  : inherit (own->trim, table->style->trim);
}

static inline MrText
strip (MrText text, MrStrip sides)
{
  while (sides & MR_STRIP_RIGHT && text.size && G_UNLIKELY (mr_xml_is_space (text.data[text.size - 1])))
    text.size--;
  while (sides & MR_STRIP_LEFT && text.size && G_UNLIKELY (mr_xml_is_space (*text.data)))
    text = (MrText){ text.data + 1, text.size - 1 };
  return text;
}

gboolean
mr_xml_table_is_empty (const MrXmlTable *table, const MrText *cells)
{
  for (guint i = 0; i < table->columns->len; i++)
    if (cells[i].data
            ? strip (cells[i], sides_to_strip (table, i)).size > 0
            : cells[i].size == MR_XML_CELL_MISSING && missing_text (table, table->columns->pdata[i]))
      return FALSE;
  return TRUE;
}

/* One column on its way from rows of cells. */
typedef struct {
  const MrXmlColumn *column;
  MrText missing;
  MrColumn texts;
  guint32 *nils, n_nils;
  MrArena *arena;
  MrFaults *faults;
} Gathering;

static void
put_absent (Gathering *self, guint32 row, gsize why)
{
  const char *name = self->column->cell.declared.name;

  self->texts.texts[row] = mr_text_empty;
  if (why == MR_XML_CELL_MISSING && self->missing.data)
    self->texts.texts[row] = self->missing;
  else
    mr_column_set_null (&self->texts, row, self->arena);
  if (why == MR_XML_CELL_NIL)
    mr_arena_append (self->arena, self->nils, self->n_nils, row);
  else if (self->column->must_match)
    mr_faults_add (self->faults, self->arena,
                   (MrFault){ .row = row,
                              .column = name,
                              .reason = mr_arena_printf (self->arena, "%s: there is no %s", name,
                                                         query_of (self->column)) });
}

static MrColumn
read_column (const MrXmlTable *table, guint i, MrText *const *cells, guint32 length, MrRows rows,
             MrArena *arena, MrFaults *faults)
{
  const char *missing = missing_text (table, table->columns->pdata[i]);
  Gathering gathering = { .column = table->columns->pdata[i],
                          .missing = missing ? mr_text_copy (mr_text_of (missing), arena) : (MrText){ 0 },
                          .texts = mr_column_new (MR_TYPE_STRING, length, arena),
                          .arena = arena,
                          .faults = faults };
  MrText *texts = gathering.texts.texts;
  MrStrip sides = sides_to_strip (table, i);

  MR_EACH_ROW (row, rows)
    if (G_LIKELY (cells[row] && cells[row][i].data))
      texts[row] = strip (cells[row][i], sides);
    else
      put_absent (&gathering, row, cells[row] ? cells[row][i].size : MR_XML_CELL_MISSING);

  MrColumn column = mr_cell_reader_read (table->readers[i], &gathering.texts, rows, arena, faults);
  /* Nil is said on purpose, so a default does not overrule it. */
  for (guint32 k = 0; k < gathering.n_nils && !mr_cell_reader_field (table->readers[i])->required; k++)
    mr_column_set_null (&column, gathering.nils[k], arena);
  return column;
}

MrRows
mr_xml_table_read (const MrXmlTable *table, MrText *const *cells, guint32 length, MrRows rows,
                   const gboolean *needed, MrColumn *columns, MrArena *arena, MrFaults *faults)
{
  guint32 first = faults->count;

  for (guint i = 0; i < table->columns->len; i++)
    if (needed[i] || mr_cell_reader_can_fail (table->readers[i])
        || ((const MrXmlColumn *) table->columns->pdata[i])->must_match)
      columns[i] = read_column (table, i, cells, length, rows, arena, faults);
  return mr_faults_spare (faults, first, rows, arena);
}
