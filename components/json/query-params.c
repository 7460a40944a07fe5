#include "components/json/query-params.h"

const MrParam mr_json_column_params[] = {
  { MR_INCLUDE (MrJsonColumn, cell, mr_cell_column_params) },
  { .name = "query",
    MR_TEXT (MrJsonColumn, query),
    .defaults_to_name = TRUE,
    .main = TRUE,
    .doc =
        "A JSONPath from the row, such as address.city or tags[0]; by default the key of the column's name, "
        "whatever its case and the marks between its words. "
        "@ is the row itself, ../ the object around it, and $ the document." },
  { .name = "key",
    MR_TEXT (MrJsonColumn, key),
    .defaults_to_name = TRUE,
    .doc = "Without a query: the key to look for in that way, if it is not the column's name." },
  { .name = "many",
    MR_CHOICE (MrJsonColumn, many, MR_CHOICES ("reject", "first", "array")),
    .fallback = "reject",
    .doc = "For a query with several matches: a bad row, or the first. Or always a JSON array of them all." },
  { .name = NULL },
};

const MrParam mr_json_query_params[] = {
  { .name = "loop",
    MR_TEXT (MrJsonQueries, loop_source),
    .early = TRUE,
    .main = TRUE,
    .doc = "A JSONPath whose matches are the rows, such as $.orders[*]." },
  { .name = "enter-arrays",
    MR_CHOICE (MrJsonQueries, arrays, MR_CHOICES ("never", "at-end", "anywhere")),
    .fallback = "at-end",
    .early = TRUE,
    .doc = "Where an array stands for its entries without [*]: where the loop names it last, or anywhere in "
           "the loop and the queries." },
  { .name = "other-rows",
    MR_CHOICE (MrJsonQueries, style.any_value, MR_CHOICES ("reject", "null")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "For a row that is no object, where each query starts with a key: a bad row, or nulls." },
  { .name = "fractions",
    MR_CHOICE (MrJsonQueries, style.as_doubles, MR_CHOICES ("exact", "double")),
    .fallback = "exact",
    .early = TRUE,
    .doc =
        "Whether a number such as 1.50 keeps its digits or, if it has up to 18 characters, is first made a "
        "double: 1.5." },
  { .name = "nested-text",
    MR_CHOICE (MrJsonQueries, style.nested, MR_CHOICES ("json", "java", "empty")),
    .fallback = "json",
    .early = TRUE,
    .doc = "Whether a string column has an object as JSON, as Java prints a map ({a=1, b=x}), or as empty "
           "text, which a null then is too." },
  { .name = NULL },
};

static MrJsonPath *
own_path (MrStep *step, const char *what, const char *source, MrJsonArrays arrays, GError **error)
{
  MrJsonPath *path = mr_json_path_new (source, arrays, error);

  if (!path)
    g_prefix_error (error, "%s: ", what);
  return path ? mr_step_own (step, path, (GDestroyNotify) mr_json_path_free) : NULL;
}

static gboolean
bind_column (MrStep *step, MrJsonQueries *queries, const MrJsonColumn *column, MrJsonPick *pick,
             GError **error)
{
  MrJsonLoop *loop = &queries->loop;
  g_autofree char *key =
      column->query ? NULL : mr_json_path_of_key (column->key ? column->key : column->cell.declared.name);
  MrJsonPath *path =
      own_path (step, "query", key ? key : column->query,
                queries->arrays == MR_JSON_ARRAYS_ANYWHERE ? queries->arrays : MR_JSON_ARRAYS_NEVER, error);

  if (!path)
    return FALSE;
  /* Without a loop each row is a document, in an array as in JSON Lines. */
  path->from_root = loop->aligns || (path->from_root && loop->path->n_steps);
  if (path->up && loop->path->n_steps == 0)
    return mr_fail (error, MR_ERROR_INVALID,
                    "query: without a `loop`, there is no object around a row for ../");
  if (path->tests_root && !path->from_root && loop->path->n_steps)
    return mr_fail (error, MR_ERROR_INVALID,
                    "query: a filter can refer to $ only in a query that starts there");
  pick->query = (MrJsonQuery){ path, column->many };
  pick->is_loose = !column->query;
  pick->outer = path->from_root || path->up ? (int) loop->n_outer : MR_UNSET;
  if (pick->outer != MR_UNSET)
    loop->outer[loop->n_outer++] = pick->query;
  return TRUE;
}

gboolean
mr_json_queries_bind (MrStep *step, MrJsonQueries *queries, const GPtrArray *columns,
                      const MrCellReader *const *readers, GError **error)
{
  MrJsonLoop *loop = &queries->loop;

  if (loop->aligns && queries->loop_source)
    return mr_fail (error, MR_ERROR_INVALID, "give either loop or align, but not both");
  loop->path =
      own_path (step, "loop", queries->loop_source ? queries->loop_source : "$", queries->arrays, error);
  if (!loop->path)
    return FALSE;
  if (loop->path->up || loop->path->measures)
    return mr_fail (error, MR_ERROR_INVALID, "loop: only a query can have ../ or length()");
  loop->outer = mr_step_own (step, g_new (MrJsonQuery, columns->len + 1), g_free);
  loop->n_outer = 0;
  queries->picks = mr_step_own (step, g_new (MrJsonPick, columns->len + 1), g_free);
  for (guint i = 0; i < columns->len; i++) {
    const MrJsonColumn *column = columns->pdata[i];

    queries->picks[i] = (MrJsonPick){ .field = mr_cell_reader_field (readers[i]), .reader = readers[i] };
    if (!bind_column (step, queries, column, &queries->picks[i], error))
      return mr_step_blame (step, column->cell.node);
  }
  queries->picker = mr_step_own (step, mr_json_picker_new (queries->picks, columns->len, queries->style),
                                 (GDestroyNotify) mr_json_picker_free);
  return TRUE;
}
