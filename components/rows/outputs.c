#include "components/rows/outputs.h"

static gboolean
keeps_input (const MrMapOutput *output)
{
  return output->keep_columns || output->columns->len == 0;
}

/* A column with the name of one that is kept takes its place. */
static void
lay_out (MrMapOutput *output, const MrSchema *input, const MrSchema *own)
{
  for (guint i = 0; keeps_input (output) && i < input->count; i++) {
    int twin = mr_schema_find (own, input->fields[i]->name);

    mr_schema_add (output->schema, mr_field_ref (twin < 0 ? input->fields[i] : own->fields[twin]));
  }
  for (guint i = 0; i < own->count; i++) {
    int place = keeps_input (output) ? mr_schema_find (input, own->fields[i]->name) : -1;

    output->places[i] = place < 0 ? output->schema->count : (guint) place;
    if (place < 0)
      mr_schema_add (output->schema, mr_field_ref (own->fields[i]));
  }
}

gboolean
mr_map_output_bind (MrStep *map, const MrScope *scope, MrMapOutput *output, GError **error)
{
  g_autoptr (MrSchema) own = mr_schema_new ();

  if (!output->name == !output->into) {
    mr_fail (error, MR_ERROR_INVALID, "<output> needs \"name\", or else into=\"NAME\" of another");
    return mr_step_blame (map, output->node);
  }
  if (!mr_computed_bind_all (map, scope, output->columns, own, error))
    return FALSE;
  output->schema = mr_step_own (map, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  output->places = mr_step_own (map, g_new (guint, own->count), g_free);
  lay_out (output, mr_step_input (map), own);
  if (!output->filter_source)
    return TRUE;

  MrExpr *filter = mr_expr_compile_as (scope, output->filter_source, MR_TYPE_BOOLEAN, error);
  if (!filter) {
    g_prefix_error (error, "filter: ");
    return mr_step_blame (map, output->node);
  }
  output->filter = mr_step_adopt (map, filter);
  return TRUE;
}

/* Leaves `shared` only the limits that hold for `other` too. */
static gboolean
share_field (MrField *shared, const MrField *other, GError **error)
{
  if (shared->members || other->members)
    return mr_fail (error, MR_ERROR_INVALID, "into: %s is a group or a table, which outputs cannot share",
                    other->name);
  if (shared->type != other->type || !mr_name_equal (shared->name, other->name))
    return mr_fail (error, MR_ERROR_INVALID, "into: %s (%s) stands where that output has %s (%s)",
                    other->name, mr_type_name (other->type), shared->name, mr_type_name (shared->type));
  if (shared->scale != other->scale)
    shared->scale = shared->length = MR_UNSET;
  if (shared->length != other->length)
    shared->length = MR_UNSET;
  shared->required &= other->required;
  return TRUE;
}

static gboolean
share_schema (MrSchema *shared, const MrSchema *other, GError **error)
{
  if (shared->count != other->count)
    return mr_fail (error, MR_ERROR_INVALID, "into: that output has %u columns, and this one %u",
                    shared->count, other->count);
  for (guint i = 0; i < shared->count; i++) {
    g_autoptr (MrField) own = shared->fields[i];

    shared->fields[i] = mr_field_copy (own, own->name);
    if (!share_field (shared->fields[i], other->fields[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
join_port (const GPtrArray *outputs, MrMapOutput *output, GError **error)
{
  for (guint i = 0; i < outputs->len; i++) {
    MrMapOutput *named = outputs->pdata[i];

    if (named->name && mr_name_equal (named->name, output->into)) {
      output->port = named->port;
      named->n_sharing++;
      return share_schema (named->schema, output->schema, error);
    }
  }
  return mr_fail (error, MR_ERROR_INVALID, "into: no output is named \"%s\"", output->into);
}

gboolean
mr_map_outputs_add_ports (MrStep *map, const GPtrArray *outputs, GError **error)
{
  for (guint i = 0; i < outputs->len; i++) {
    MrMapOutput *output = outputs->pdata[i];
    int port = output->name ? mr_step_add_output (map, output->name, output->schema, error) : 0;

    if (port < 0)
      return mr_step_blame (map, output->node);
    output->port = (guint) port;
    output->n_sharing = output->name != NULL;
  }
  for (guint i = 0; i < outputs->len; i++) {
    MrMapOutput *output = outputs->pdata[i];

    if (output->into && !join_port (outputs, output, error))
      return mr_step_blame (map, output->node);
    if (output->catches == MR_CATCH_FAILED)
      mr_step_catch_bad_rows (map, output->port);
  }
  return TRUE;
}

void
mr_map_output_need (MrStep *map, const MrMapOutput *output)
{
  if (keeps_input (output))
    mr_step_need_for (map, output->port);
}

void
mr_map_output_mark_used (const MrMapOutput *output, guint slot, gboolean *used)
{
  if (output->filter)
    mr_expr_mark_used (output->filter, slot, used);
  for (guint i = 0; i < output->columns->len; i++)
    mr_expr_mark_used (((const MrComputed *) output->columns->pdata[i])->expr, slot, used);
}

MrBatch
mr_map_output_fill (const MrStep *map, const MrMapOutput *output, MrFrame *frame, const MrBatch *input,
                    MrRows rows)
{
  const guint count = output->columns->len;
  MrBatch batch = mr_batch_select (input, rows);

  if (output->filter)
    batch.rows = mr_expr_test (output->filter, frame, rows).yes;
  if (count == 0)
    return batch;

  MrColumn *own = mr_arena_array0 (frame->arena, MrColumn, count);
  batch.rows = mr_compute (output->columns, frame, batch.rows, own);
  batch.columns = own;
  if (output->keep_columns) {
    MrColumn *all = mr_arena_array (frame->arena, MrColumn, output->schema->count);

    batch.columns = memcpy (all, input->columns, mr_step_input (map)->count * sizeof *all);
    for (guint i = 0; i < count; i++)
      all[output->places[i]] = own[i];
  }
  return batch;
}

/* The rows that one output gives to a shared port, and where each goes among all of the port's. */
typedef struct {
  const MrBatch *batch;
  guint32 *places;
} Share;

/* Gives the input row of each of the port's rows. */
static guint32 *
place_rows (Share *shares, guint n_shares, guint32 n_inputs, guint32 total, MrArena *arena)
{
  guint32 *next = mr_arena_array0 (arena, guint32, n_inputs + 1);
  guint32 *parents = mr_arena_array (arena, guint32, total);

  for (guint i = 0; i < n_shares; i++)
    MR_EACH_ROW (row, shares[i].batch->rows)
      next[row + 1]++;
  for (guint32 row = 0; row < n_inputs; row++)
    next[row + 1] += next[row];
  for (guint i = 0; i < n_shares; i++) {
    shares[i].places = mr_arena_array (arena, guint32, shares[i].batch->rows.count);
    MR_EACH_ROW (row, shares[i].batch->rows)
      parents[shares[i].places[row_i] = next[row]++] = row;
  }
  return parents;
}

static MrColumn
merge_column (const Share *shares, guint n_shares, guint number, guint32 total, MrArena *arena)
{
  const MrColumn *first = &shares[0].batch->columns[number];
  MrColumn merged = mr_column_new (first->type, total, arena);

  merged.scale = first->scale;
  for (guint i = 0; i < n_shares; i++)
    MR_EACH_ROW (row, shares[i].batch->rows) {
      MrValue value = mr_column_get (&shares[i].batch->columns[number], row);

      mr_column_set (&merged, shares[i].places[row_i], &value, arena);
    }
  return merged;
}

static MrBatch
merge_port (const MrStep *map, const GPtrArray *outputs, const MrMapOutput *named, const MrBatch *input,
            const MrBatch *batches, MrArena *arena)
{
  Share *shares = mr_arena_array (arena, Share, named->n_sharing);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, named->schema->count);
  guint32 n_shares = 0, total = 0;

  for (guint i = 0; i < outputs->len; i++)
    if (((const MrMapOutput *) outputs->pdata[i])->port == named->port && batches[i].rows.count) {
      shares[n_shares++].batch = &batches[i];
      total += batches[i].rows.count;
    }
  if (n_shares <= 1)
    return n_shares ? *shares[0].batch : (MrBatch){ 0 };

  const guint32 *parents = place_rows (shares, n_shares, input->length, total, arena);
  for (guint i = 0; i < named->schema->count; i++)
    if (mr_step_needed (map, named->port)[i])
      columns[i] = merge_column (shares, n_shares, i, total, arena);
  return mr_batch_derive (input, columns, parents, total, arena);
}

void
mr_map_outputs_emit (const MrStep *map, MrTask *task, const GPtrArray *outputs, const MrBatch *input,
                     const MrBatch *batches)
{
  for (guint i = 0; i < outputs->len; i++) {
    const MrMapOutput *output = outputs->pdata[i];

    if (output->n_sharing == 1)
      mr_task_emit (task, output->port, batches[i]);
    else if (output->n_sharing)
      mr_task_emit (task, output->port,
                    merge_port (map, outputs, output, input, batches, mr_task_arena (task)));
  }
}

static const MrParam column_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .defaults_to_name = TRUE,
    .main = TRUE,
    .doc = "An expression. Without one, the input column or variable of the same name." },
  { .name = NULL },
};

const MrParam mr_map_output_params[] = {
  { .name = "name",
    MR_TEXT (MrMapOutput, name),
    .main = TRUE,
    .doc = "Other steps take it as from=\"MAP.NAME\"." },
  { .name = "into",
    MR_TEXT (MrMapOutput, into),
    .doc = "In place of a name: that of another output with the same columns, which these rows join. Each "
           "input row gives its rows in the order of the outputs." },
  { .name = "filter",
    MR_SOURCE (MrMapOutput, filter_source),
    .main = TRUE,
    .doc = "The output gets the rows for which this is true." },
  { .name = "catch",
    MR_CHOICE (MrMapOutput, catches, MR_CHOICES ("unfiltered", "unmatched", "both", "failed")),
    .doc = "Makes it an output for the rows that no ordinary one took, that an inner lookup had no match "
           "for, for both, or for which an expression failed. The last also has Error.reason." },
  { .name = "keep-columns",
    MR_BOOLEAN (MrMapOutput, keep_columns),
    .fallback = "false",
    .doc = "Whether the input's columns come first. A <column> with the name of one takes its place." },
  { .name = "column",
    MR_ELEMENTS (MrMapOutput, columns, MrComputed, column_params),
    .main = TRUE,
    .doc = "A column of the output. Without any, the input row is passed on." },
  { .name = NULL },
};
