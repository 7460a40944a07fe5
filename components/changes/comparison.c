#include "components/changes/comparison.h"

const char *const mr_change_names[] = { "copy", "insert", "delete", "edit", NULL };

#define CODE_PARAM(name_, change, fallback_, doc_)                                                           \
  {                                                                                                          \
    .name = (name_), MR_INTEGER (MrComparison, codes[change], G_MININT32, G_MAXINT32),                       \
    .fallback = (fallback_), .early = TRUE, .doc = (doc_)                                                    \
  }

const MrParam mr_comparison_params[] = {
  { .name = "keys",
    MR_TEXT (MrComparison, key_list),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .choices = MR_CHOICES ("desc", "ignore-case"),
    .doc = "The columns that identify a row, with commas between them. Each may be followed by desc and by "
           "ignore-case. Without it, they are all that values does not list." },
  { .name = "values",
    MR_TEXT (MrComparison, value_list),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .choices = MR_CHOICES ("ignore-case"),
    .doc = "The columns that are compared. Each may be followed by ignore-case. Without it, they are all "
           "that keys does not list." },
  { .name = "code-column",
    MR_TEXT (MrComparison, code_name),
    .fallback = MR_USUAL_CODE_COLUMN,
    .early = TRUE,
    .doc = "The column that holds the code of each change." },
  CODE_PARAM ("copy-code", MR_CHANGE_COPY, "0", "The code of a row that is the same."),
  CODE_PARAM ("insert-code", MR_CHANGE_INSERT, "1", "The code of a row that is new."),
  CODE_PARAM ("delete-code", MR_CHANGE_DELETE, "2", "The code of a row that is gone."),
  CODE_PARAM ("edit-code", MR_CHANGE_EDIT, "3", "The code of a row whose values have changed."),
  { .name = NULL },
};

static gboolean
check_codes (const MrComparison *comparison, GError **error)
{
  for (guint a = 0; a < MR_N_CHANGES; a++)
    for (guint b = a + 1; b < MR_N_CHANGES; b++)
      if (comparison->codes[a] == comparison->codes[b])
        return mr_fail (error, MR_ERROR_INVALID, "%s-code and %s-code are the same", mr_change_names[a],
                        mr_change_names[b]);
  return TRUE;
}

static MrKeys *
own_keys (MrStep *step, MrKeys *keys)
{
  return mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);
}

static gboolean
parse_list (MrStep *step, const char *name, const char *list, const MrKeys **keys, GError **error)
{
  const MrComparison *comparison = mr_step_params (step);
  gboolean of_keys = keys == &comparison->keys;

  if (!list)
    return TRUE;

  /* With no values, only inserts and deletes are found. */
  *keys = own_keys (step, *list || of_keys ? mr_keys_parse (list, mr_alignment_schema (comparison->alignment),
                                                            of_keys, 0, error)
                                           : mr_keys_new ());
  if (!*keys)
    g_prefix_error (error, "%s: ", name);
  return *keys != NULL;
}

static const MrKeys *
all_but (MrStep *step, const MrSchema *schema, const MrKeys *listed)
{
  MrKeys *rest = own_keys (step, mr_keys_new ());

  mr_keys_add_rest (rest, schema, listed);
  return rest;
}

static gboolean
is_compared (const MrComparison *comparison, guint column)
{
  return mr_keys_have_column (comparison->keys, column) || mr_keys_have_column (comparison->values, column);
}

gboolean
mr_comparison_bind (MrStep *step, int code_column, GError **error)
{
  MrComparison *comparison = mr_step_params (step);
  MrAlignment *alignment = comparison->alignment = mr_alignment_new (step);

  if (!comparison->key_list && !comparison->value_list)
    return mr_fail (error, MR_ERROR_INVALID, "\"keys\" is missing: list the columns that identify a row");
  if (!check_codes (comparison, error)
      || !mr_alignment_add (alignment, comparison->inlets[MR_SIDE_NEWER], code_column, error)
      || !mr_alignment_add (alignment, comparison->inlets[MR_SIDE_BEFORE], MR_UNSET, error)
      || !parse_list (step, "keys", comparison->key_list, &comparison->keys, error)
      || !parse_list (step, "values", comparison->value_list, &comparison->values, error))
    return FALSE;

  const MrSchema *schema = mr_alignment_schema (alignment);
  if (!comparison->key_list)
    comparison->keys = all_but (step, schema, comparison->values);
  if (!comparison->value_list)
    comparison->values = all_but (step, schema, comparison->keys);
  if (mr_keys_count (comparison->keys) == 0)
    return mr_fail (error, MR_ERROR_INVALID, "values lists every column, so none is left to identify a row");
  for (guint column = 0; column < schema->count; column++)
    for (guint side = 0; side < MR_N_SIDES && is_compared (comparison, column); side++)
      if (!mr_alignment_require (alignment, side, column,
                                 "Rename it in a map, or list keys and values without it.", error))
        return FALSE;
  return TRUE;
}

void
mr_comparison_need (MrStep *step)
{
  MrComparison *comparison = mr_step_params (step);
  const MrSchema *schema = mr_alignment_schema (comparison->alignment);
  g_autofree gboolean *needed = g_new (gboolean, schema->count);

  for (guint column = 0; column < schema->count; column++)
    needed[column] = mr_step_needed (step, 0)[column] || is_compared (comparison, column);
  mr_alignment_need (comparison->alignment, needed);
  comparison->packer = mr_step_own (step, mr_packer_new (schema, needed), (GDestroyNotify) mr_packer_free);
}

gboolean
mr_comparison_open (MrStep *step, gboolean share, GError **error)
{
  const MrComparison *comparison = mr_step_params (step);
  MrComparing *state = mr_step_state (step);
  MrWorkspace *workspaces[] = { mr_step_workspace (comparison->inlets[0]),
                                mr_step_workspace (comparison->inlets[1]) };

  state->pairing = mr_pairing_new (workspaces, share, error);
  return state->pairing != NULL;
}

static MrSide
side_of (const MrStep *inlet)
{
  const MrComparison *comparison = mr_step_params (inlet);

  return inlet == comparison->inlets[MR_SIDE_BEFORE] ? MR_SIDE_BEFORE : MR_SIDE_NEWER;
}

MrPacked
mr_comparison_pack (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrComparison *comparison = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  const MrColumn *columns = mr_alignment_columns (comparison->alignment, side_of (inlet), batch, arena);

  return (MrPacked){ batch->rows, mr_keys_encode (comparison->keys, columns, batch->rows, arena),
                     .payloads = mr_pack (comparison->packer, columns, batch->rows, arena) };
}

gboolean
mr_comparison_add (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const MrComparing *state = mr_step_state (inlet);

  return mr_pairing_add (state->pairing, side_of (inlet), records, count, error);
}

void
mr_comparison_keep (MrStep *inlet, MrTask *task, const MrBatch *batch, MrPacked packed)
{
  MrRecord *records = mr_task_records (task, batch, packed, MR_N_CHANGES);
  GError *error = NULL;

  if (packed.rows.count
      && !mr_comparison_add (inlet, records, packed.rows.count, mr_task_arena (task), &error))
    mr_task_fail_with (task, error);
}

MrChange
mr_comparison_change (const char *record)
{
  return (MrChange) (mr_record_read (record).sequence % MR_N_CHANGES);
}

guint64
mr_comparison_row_number (const MrRecord *record)
{
  return record->sequence / MR_N_CHANGES + 1;
}

gboolean
mr_comparison_collected (MrStep *inlet, GError **error)
{
  const MrComparing *state = mr_step_state (inlet);

  return mr_pairing_finish (state->pairing, side_of (inlet), error);
}

const char *
mr_comparison_show_key (const MrComparison *comparison, MrText payload, MrArena *arena)
{
  return mr_keys_show (comparison->keys, mr_unpack (comparison->packer, &payload, 1, arena), 0, arena);
}

gboolean
mr_comparison_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const MrComparison *comparison = mr_step_params (step);
  MrComparing *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);

  *mr_task_slot (task) = mr_pairing_read (state->pairing, most, arena, &origin->count, error);
  if (!*mr_task_slot (task))
    return FALSE;

  const MrTwins *twins = origin->count ? NULL : mr_pairing_twins (state->pairing);
  return !twins
         || mr_fail (error, MR_ERROR_DATA,
                     "rows %" G_GUINT64_FORMAT " and %" G_GUINT64_FORMAT " of %s have the same key, %s. "
                     "Add a column to keys, or drop duplicates with unique.",
                     mr_comparison_row_number (&twins->first), mr_comparison_row_number (&twins->second),
                     mr_step_from (comparison->inlets[twins->side]),
                     mr_comparison_show_key (comparison, twins->first.payload, arena));
}

const guint8 *
mr_comparison_differ (const MrComparison *comparison, MrText *const payloads[MR_N_SIDES], MrRows rows,
                      guint32 length, MrArena *arena)
{
  guint8 *differ = mr_arena_alloc0 (arena, length);
  guint32 *doubtful = mr_arena_array (arena, guint32, rows.count), count = 0;
  const MrText *values[MR_N_SIDES];

  /* The same bytes are the same values, and most rows do not change. */
  MR_EACH_ROW (row, rows)
    if (!mr_text_equal (payloads[0][row], payloads[1][row]))
      doubtful[count++] = row;
  for (guint side = 0; side < MR_N_SIDES; side++) {
    MrText *packed = mr_arena_array (arena, MrText, count);

    for (guint32 i = 0; i < count; i++)
      packed[i] = payloads[side][doubtful[i]];
    values[side] = mr_keys_encode (comparison->values, mr_unpack (comparison->packer, packed, count, arena),
                                   mr_rows_all (count), arena);
  }
  for (guint32 i = 0; i < count; i++)
    differ[doubtful[i]] = !mr_text_equal (values[0][i], values[1][i]);
  return differ;
}

void
mr_comparison_close (MrStep *step)
{
  MrComparing *state = mr_step_state (step);

  mr_pairing_free (state->pairing);
}
