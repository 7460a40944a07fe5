/* Finds the inserts, deletes and edits that lead from one set of rows to another. Neither need be sorted. */
#include "components/changes/comparison.h"

#include <float.h>

typedef struct {
  MrComparison comparison;
  char *keep, *max_deletes;
  gboolean allow_empty, allow_rejects;
  gboolean kept[MR_N_CHANGES];
  guint64 most_deletes;
  double most_share;
  guint tallies[MR_N_CHANGES];
} CaptureParams;

typedef struct {
  MrComparing comparing;
  guint64 deletes;
  gboolean started;
} CaptureState;

enum { PORT_OUT };

static void
add_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  mr_comparison_keep (inlet, task, batch, mr_comparison_pack (inlet, task, batch));
}

static gboolean
read_kinds (CaptureParams *params, GError **error)
{
  g_auto (GStrv) names = g_strsplit (*params->keep ? params->keep : " ", ",", -1);

  for (char **name = names; *name; name++) {
    int change;

    if (!mr_choose (mr_change_names, g_strstrip (*name), &change, error)) {
      g_prefix_error (error, "keep: ");
      return FALSE;
    }
    params->kept[change] = TRUE;
  }
  return TRUE;
}

static gboolean
capture_bind (MrStep *step, GError **error)
{
  static const char *const tallies[] = { "unchanged", "inserted", "deleted", "edited" };
  CaptureParams *params = mr_step_params (step);
  const MrComparison *comparison = &params->comparison;

  if (!read_kinds (params, error)
      || !mr_read_limit ("max-deletes", params->max_deletes, &params->most_deletes, &params->most_share,
                         error)
      || !mr_comparison_bind (step, MR_UNSET, error))
    return FALSE;

  const MrSchema *compared = mr_alignment_schema (comparison->alignment);
  if (mr_schema_find (compared, comparison->code_name) >= 0)
    return mr_fail (error, MR_ERROR_INVALID,
                    "there is a column \"%s\" already; set code-column to another name",
                    comparison->code_name);

  g_autoptr (MrSchema) schema = mr_schema_new ();
  for (guint column = 0; column < compared->count; column++)
    mr_schema_add (schema, mr_field_ref (compared->fields[column]));
  mr_schema_add (schema, mr_change_codes_field (comparison->code_name, comparison->codes));
  mr_step_set_schema (step, PORT_OUT, schema);
  for (guint side = 0; side < MR_N_SIDES; side++)
    mr_step_add_stage (comparison->inlets[side], MR_STAGE_PARALLEL, add_rows);
  for (guint change = 0; change < MR_N_CHANGES; change++)
    params->tallies[change] = mr_step_add_tally (step, tallies[change]);
  return TRUE;
}

static gboolean
capture_open (MrStep *step, GError **error)
{
  return mr_comparison_open (step, TRUE, error);
}

/* A row that is missing means a delete, so what looks like a broken extract must not pass for one. */
static gboolean
check_after (const CaptureParams *params, GError **error)
{
  const MrStep *after = params->comparison.inlets[MR_SIDE_NEWER];
  guint64 rejected = mr_step_rejected_upstream (after);
  guint64 n_before = mr_step_rows_collected (params->comparison.inlets[MR_SIDE_BEFORE]);

  if (rejected && !params->allow_rejects)
    return mr_fail (error, MR_ERROR_DATA,
                    "%s lost %" G_GUINT64_FORMAT
                    " %s to a reject, which would be taken for deleted. Mend the "
                    "data, or set allow-rejects=\"true\".",
                    mr_step_from (after), rejected, rejected == 1 ? "row" : "rows");
  if (n_before && !mr_step_rows_collected (after) && !params->allow_empty)
    return mr_fail (
        error, MR_ERROR_DATA,
        "%s is empty, so every row of %s would be deleted. If that is right, set allow-empty=\"true\".",
        mr_step_from (after), mr_step_from (params->comparison.inlets[MR_SIDE_BEFORE]));
  return TRUE;
}

static guint64
deletes_allowed (const CaptureParams *params)
{
  double n_before = (double) mr_step_rows_collected (params->comparison.inlets[MR_SIDE_BEFORE]);

  return MIN (params->most_deletes, (guint64) (n_before * params->most_share * (1 + 4 * DBL_EPSILON)));
}

static gboolean
check_deletes (const CaptureParams *params, guint64 deletes, GError **error)
{
  const MrStep *before = params->comparison.inlets[MR_SIDE_BEFORE];

  return deletes <= deletes_allowed (params)
         || mr_fail (error, MR_ERROR_DATA,
                     "more than %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
                     " rows of %s would be deleted, which max-deletes=\"%s\" does not allow. Is %s complete?",
                     deletes_allowed (params), mr_step_rows_collected (before), mr_step_from (before),
                     params->max_deletes, mr_step_from (params->comparison.inlets[MR_SIDE_NEWER]));
}

static gboolean
judge (MrStep *step, const guint64 *tallies, GError **error)
{
  const CaptureParams *params = mr_step_params (step);

  return check_deletes (params, tallies[params->tallies[MR_CHANGE_DELETE]], error);
}

/* The batch ends before the delete that is one too many, and the next one fails. */
static gboolean
capture_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const CaptureParams *params = mr_step_params (step);
  CaptureState *state = mr_step_state (step);
  guint64 allowed = deletes_allowed (params);

  if (!state->started && !check_after (params, error))
    return FALSE;
  state->started = TRUE;
  if (state->deletes <= allowed) {
    if (!mr_comparison_frame (step, task, most, origin, error))
      return FALSE;

    const MrPair *pairs = *mr_task_slot (task);
    for (guint32 i = 0; i < origin->count; i++)
      if (!pairs[i].sides[MR_SIDE_NEWER] && ++state->deletes > allowed)
        origin->count = i;
  }
  return origin->count || check_deletes (params, state->deletes, error);
}

/* The pairs that must be opened. One whose sides are one record is a copy. */
static MrRows
of_interest (const CaptureParams *params, const MrPair *pairs, guint32 length, MrArena *arena)
{
  guint32 *rows = mr_arena_array (arena, guint32, length), count = 0;

  for (guint32 row = 0; row < length; row++) {
    rows[count] = row;
    count += pairs[row].sides[0] != pairs[row].sides[1] || params->kept[MR_CHANGE_COPY];
  }
  return (MrRows){ rows, count };
}

/* The MrChange of each of the rows, by row number. */
static const guint8 *
classify (const MrComparison *comparison, MrText *const payloads[MR_N_SIDES], MrRows rows, guint32 length,
          MrArena *arena)
{
  guint8 *changes = mr_arena_alloc (arena, length);
  guint32 *both = mr_arena_array (arena, guint32, rows.count), count = 0;

  MR_EACH_ROW (row, rows) {
    changes[row] = payloads[MR_SIDE_NEWER][row].data ? MR_CHANGE_INSERT : MR_CHANGE_DELETE;
    if (payloads[MR_SIDE_NEWER][row].data && payloads[MR_SIDE_BEFORE][row].data)
      both[count++] = row;
  }

  const guint8 *differ = mr_comparison_differ (comparison, payloads, (MrRows){ both, count }, length, arena);
  for (guint32 i = 0; i < count; i++)
    changes[both[i]] = differ[both[i]] ? MR_CHANGE_EDIT : MR_CHANGE_COPY;
  return changes;
}

static void
capture_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const CaptureParams *params = mr_step_params (step);
  const MrComparison *comparison = &params->comparison;
  MrArena *arena = mr_task_arena (task);
  MrRows rows = of_interest (params, *mr_task_slot (task), batch->length, arena);
  MrText *payloads[MR_N_SIDES];

  mr_pairs_payloads (*mr_task_slot (task), rows, batch->length, arena, payloads);

  const guint8 *changes = classify (comparison, payloads, rows, batch->length, arena);
  guint32 *kept = mr_arena_array (arena, guint32, batch->length), count = 0;
  guint32 found[MR_N_CHANGES] = { [MR_CHANGE_COPY] = batch->length - rows.count };
  MrText *packed = mr_arena_array (arena, MrText, batch->length);
  MrColumn codes = mr_column_new (MR_TYPE_INT, batch->length, arena);
  MR_EACH_ROW (row, rows) {
    found[changes[row]]++;
    if (!params->kept[changes[row]])
      continue;
    packed[count] = payloads[changes[row] == MR_CHANGE_DELETE ? MR_SIDE_BEFORE : MR_SIDE_NEWER][row];
    codes.ints[count] = comparison->codes[changes[row]];
    kept[count++] = row;
  }
  codes.length = count;

  guint n_compared = mr_alignment_schema (comparison->alignment)->count;
  MrColumn *columns = mr_arena_array (arena, MrColumn, n_compared + 1);
  memcpy (columns, mr_unpack (comparison->packer, packed, count, arena), n_compared * sizeof *columns);
  columns[n_compared] = codes;
  mr_task_emit (task, PORT_OUT, mr_batch_derive (batch, columns, kept, count, arena));
  mr_task_filter (task, mr_rows_except (batch->rows, (MrRows){ kept, count }, arena));
  for (guint change = 0; change < MR_N_CHANGES; change++)
    mr_task_tally (task, params->tallies[change], found[change]);
}

static const MrParam capture_params[] = {
  { .name = "before",
    MR_INLET (CaptureParams, comparison.inlets[MR_SIDE_BEFORE]),
    .required = TRUE,
    .doc = "The step that gives the old rows." },
  { .name = "after",
    MR_INLET (CaptureParams, comparison.inlets[MR_SIDE_NEWER]),
    .required = TRUE,
    .doc = "The step that gives the new rows." },
  { MR_INCLUDE (CaptureParams, comparison, mr_comparison_params) },
  { .name = "keep",
    MR_TEXT (CaptureParams, keep),
    .fallback = "insert, delete, edit",
    .early = TRUE,
    .doc = "Which of copy, insert, delete and edit to give, with commas between them." },
  { .name = "max-deletes",
    MR_TEXT (CaptureParams, max_deletes),
    .early = TRUE,
    .main = TRUE,
    .doc = "Fails if more rows than this are gone: a number, or a share of before such as 5%." },
  { .name = "allow-empty",
    MR_BOOLEAN (CaptureParams, allow_empty),
    .fallback = "false",
    .doc = "Whether after may be empty where before is not, which deletes every row." },
  { .name = "allow-rejects",
    MR_BOOLEAN (CaptureParams, allow_rejects),
    .fallback = "false",
    .doc = "Whether after may have lost rows to a reject, which then count as deleted." },
  { .name = NULL },
};

const MrComponent mr_change_capture = {
  .name = "change-capture",
  .summary = "Find the inserts, deletes and edits between two sets of rows.",
  .family = "rows",
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "The changed rows in the order of their keys, each with its code." }),
  .params_size = sizeof (CaptureParams),
  .params = capture_params,
  .state_size = sizeof (CaptureState),
  .bind = capture_bind,
  .need = mr_comparison_need,
  .open = capture_open,
  .collected = mr_comparison_collected,
  .frame = capture_frame,
  .push = capture_push,
  .close = mr_comparison_close,
  .exchange = &(const MrExchange){ MR_COMPARISON_EXCHANGE, .pack = mr_comparison_pack, .judge = judge },
};
