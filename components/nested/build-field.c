#include "components/nested/build-field.h"

#include "engine/expr/utf16.h"

const MrParam mr_build_field_params[] = {
  { .name = "field",
    MR_TEXT (MrBuildField, field),
    .holds = MR_HOLDS_NEW_COLUMN,
    .required = TRUE,
    .early = TRUE,
    .doc = "The string column to make. It takes the place of one of that name." },
  { .name = "by",
    MR_TEXT (MrBuildField, by),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "Where something repeats: the columns whose values each have their own document, with commas "
           "between them." },
  { MR_INCLUDE (MrBuildField, groups, mr_group_params) },
  { .name = NULL },
};

gboolean
mr_build_field_collects (const void *params)
{
  return mr_parts_repeat (((const MrBuildField *) params)->parts);
}

/* A document for each row */

static void
add_documents (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const MrBuildField *build = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  guint n_input = mr_step_input (step)->count;
  MrColumn *columns =
      memcpy (mr_arena_array (arena, MrColumn, n_input + 1), batch->columns, n_input * sizeof *columns);
  MrLines lines = mr_tree_writer_write (build->writer, batch, arena, mr_task_faults (task));

  columns[build->place] = mr_column_new (MR_TYPE_STRING, batch->length, arena);
  MR_EACH_ROW (row, lines.rows)
    columns[build->place].texts[row] = mr_lines_get (&lines, row_i, 1);
  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, lines.rows, batch->lineage });
}

/* A document for many rows */

static void
write_lines (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrBuildField *build = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  MrColumn *values = mr_arena_array (arena, MrColumn, build->place);
  MrGathered *rows = *mr_task_slot (task) = mr_arena_array (arena, MrGathered, batch->rows.count);
  MrLines lines = mr_tree_writer_write (build->writer, batch, arena, NULL);

  for (guint i = 0; i < build->place; i++)
    values[i] = mr_keys_values (build->keys, i, batch->columns, batch->rows, arena);

  const MrText *owners = mr_keys_encode (build->keys, batch->columns, batch->rows, arena);
  const MrText *packed = mr_pack (build->packer, values, batch->rows, arena);
  for (guint32 i = 0; i < batch->rows.count; i++)
    rows[i] = (MrGathered){ owners[i], packed[i], mr_lines_get (&lines, i, 1) };
}

static void
gather_lines (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrBuildFieldState *state = mr_step_state (inlet);
  GError *error = NULL;

  if (!mr_gatherer_add (state->gatherer, *mr_task_slot (task), batch->rows.count, &error))
    mr_task_fail_with (task, error);
}

typedef struct {
  MrText *packed, *texts;
} Documents;

/* Leaves the document in the state, from `row` to before the first that it cannot have. */
static gboolean
weave_document (MrBuildFieldState *state, const MrGathered **row, GError **error)
{
  GString *owner = g_string_append_len (g_string_truncate (state->owner, 0), (*row)->owner.data,
                                        (gssize) (*row)->owner.size);

  g_string_truncate (state->document, 0);
  do {
    mr_weaver_add (state->weaver, (*row)->line, state->document);
    mr_gatherer_drop (state->gatherer);
    if (state->document->len > MR_MOST_TEXT)
      return mr_fail (
          error, MR_ERROR_DATA,
          "a document is longer than the limit of %d MiB. Make more of them with `by`, or write a "
          "file",
          MR_MOST_TEXT >> 20);
    if (!mr_gatherer_peek (state->gatherer, row, error))
      return FALSE;
  } while (*row && mr_text_equal ((*row)->owner, (MrText){ owner->str, owner->len })
           && !mr_weaver_would_split (state->weaver, (*row)->line));
  mr_weaver_close (state->weaver, state->document);
  return TRUE;
}

gboolean
mr_build_field_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  MrBuildFieldState *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  Documents *documents = *mr_task_slot (task) = mr_arena_array (arena, Documents, 1);
  const MrGathered *row;

  *documents = (Documents){ mr_arena_array (arena, MrText, most), mr_arena_array (arena, MrText, most) };
  if (!mr_gatherer_peek (state->gatherer, &row, error))
    return FALSE;
  for (gsize size = 0; row && origin->count < most && size < MR_PIECE_BYTES; size += state->document->len) {
    documents->packed[origin->count] = mr_text_copy (row->extra, arena);
    if (!weave_document (state, &row, error))
      return FALSE;
    documents->texts[origin->count++] =
        mr_text_copy ((MrText){ state->document->str, state->document->len }, arena);
  }
  return TRUE;
}

static void
give_documents (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const MrBuildField *build = mr_step_params (step);
  const Documents *documents = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  MrColumn *columns = memcpy (mr_arena_array (arena, MrColumn, build->place + 1),
                              mr_unpack (build->packer, documents->packed, batch->length, arena),
                              build->place * sizeof *columns);

  columns[build->place] =
      (MrColumn){ .type = MR_TYPE_STRING, .length = batch->length, .texts = documents->texts };
  MR_EACH_ROW (row, batch->rows) {
    MrFault fault = { .row = row };

    if (mr_tree_find_refusal (documents->texts[row], arena, &fault))
      mr_faults_add (faults, arena, fault);
  }
  mr_task_emit (task, 0,
                (MrBatch){ columns, batch->length, mr_faults_spare (faults, 0, batch->rows, arena), NULL });
}

/* The step */

static gboolean
bind_collecting (MrStep *step, MrBuildField *build, MrSchema *output, GError **error)
{
  MrKeys *keys =
      build->by ? mr_keys_parse (build->by, mr_step_input (step), FALSE, 0, error) : mr_keys_new ();

  if (!keys) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  build->keys = mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);

  g_autoptr (MrSchema) values = mr_schema_new ();
  for (guint i = 0; i < mr_keys_count (keys); i++)
    mr_schema_add (output, mr_field_ref (mr_schema_add (values, mr_field_ref (mr_keys_field (keys, i)))));
  if (mr_schema_find (output, build->field) >= 0)
    return mr_fail (error, MR_ERROR_INVALID, "field: %s is among the columns of `by`", build->field);
  build->packer = mr_step_own (step, mr_packer_new (values, NULL), (GDestroyNotify) mr_packer_free);
  build->place = output->count;
  build->nesting.gathers |= build->by && !build->groups.adjacent;
  mr_schema_add (output, mr_field_new (build->field, MR_TYPE_STRING));
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, write_lines);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, gather_lines);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, give_documents);
  return TRUE;
}

static gboolean
bind_streaming (MrStep *step, MrBuildField *build, MrSchema *output, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  int namesake = mr_schema_find (input, build->field);

  build->place = namesake < 0 ? input->count : (guint) namesake;
  for (guint i = 0; i < MAX (input->count, build->place + 1); i++)
    mr_schema_add (output, i == build->place ? mr_field_new (build->field, MR_TYPE_STRING)
                                             : mr_field_ref (input->fields[i]));
  mr_step_add_stage (step, MR_STAGE_PARALLEL, add_documents);
  return !build->by
         || mr_fail (error, MR_ERROR_INVALID, "by: the rows of a group need something with repeat=\"row\"");
}

gboolean
mr_build_field_bind (MrStep *step, const MrOutline *outline, MrTreeWriter *writer, const char *joiner,
                     GError **error)
{
  MrBuildField *build = mr_step_params (step);
  g_autoptr (MrSchema) output = mr_schema_new ();

  build->outline = outline;
  build->writer = mr_step_own (step, writer, (GDestroyNotify) mr_tree_writer_free);
  build->nesting = mr_outline_nesting (outline, &build->groups, TRUE);
  build->nesting.joiner = joiner;
  if (!(mr_step_inlet (step) ? bind_collecting : bind_streaming) (step, build, output, error))
    return FALSE;
  mr_step_set_schema (step, 0, output);
  return TRUE;
}

void
mr_build_field_need (MrStep *step)
{
  const MrBuildField *build = mr_step_params (step);

  mr_outline_need (step, build->outline);
  for (guint i = 0; build->keys && i < mr_keys_count (build->keys); i++)
    mr_step_need (step, mr_keys_column (build->keys, i));
  for (guint i = 0; !build->keys && i < mr_step_input (step)->count; i++)
    if (i != build->place && mr_step_needed (step, 0)[i])
      mr_step_need (step, i);
}

gboolean
mr_build_field_open (MrStep *step, GError **error)
{
  const MrBuildField *build = mr_step_params (step);
  MrBuildFieldState *state = mr_step_state (step);

  if (!mr_step_inlet (step))
    return TRUE;
  state->gatherer = mr_gatherer_new (&build->nesting, mr_step_workspace (mr_step_inlet (step)), error);
  if (!state->gatherer)
    return FALSE;
  state->weaver = mr_weaver_new (&build->nesting);
  state->owner = g_string_new (NULL);
  state->document = g_string_new (NULL);
  return TRUE;
}

gboolean
mr_build_field_collected (MrStep *inlet, GError **error)
{
  const MrBuildFieldState *state = mr_step_state (inlet);

  return mr_gatherer_finish (state->gatherer, error);
}

void
mr_build_field_close (MrStep *step)
{
  MrBuildFieldState *state = mr_step_state (step);

  if (!state->gatherer)
    return;
  mr_gatherer_free (state->gatherer);
  mr_weaver_free (state->weaver);
  g_string_free (state->owner, TRUE);
  g_string_free (state->document, TRUE);
}
