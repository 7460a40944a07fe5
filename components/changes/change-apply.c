/* Applies the changes that change-capture found to the old rows, which gives the new ones. */
#include "components/changes/comparison.h"

typedef enum { MISMATCH_FAIL, MISMATCH_ACCEPT } Mismatch;

typedef struct {
  MrComparison comparison;
  gboolean check_deletes;
  Mismatch if_mismatch;
  MrChangeCodes codes;
  guint mismatches; /* a tally */
} ApplyParams;

enum { PORT_OUT };

/* What becomes of a key. */
typedef struct {
  MrSide side;          /* whose row is given; MR_N_SIDES for none */
  const char *mismatch; /* why the change does not fit the old rows, or NULL */
} Outcome;

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const ApplyParams *params = mr_step_params (inlet);

  if (inlet == params->comparison.inlets[MR_SIDE_BEFORE])
    return mr_comparison_pack (inlet, task, batch);

  MrArena *arena = mr_task_arena (task);
  MrRows rows = batch->rows;
  MrFaults faults = { 0 };
  const guint8 *by_row = mr_change_codes_read (&params->codes, batch, &rows, arena, &faults);
  if (faults.count) {
    mr_task_fail (task, faults.items[0].row, 0, faults.items[0].reason);
    return (MrPacked){ 0 };
  }

  MrPacked packed = mr_comparison_pack (inlet, task, batch);
  guint8 *changes = mr_arena_alloc (arena, rows.count);
  MR_EACH_ROW (row, rows)
    changes[row_i] = by_row[row];
  packed.tags = changes;
  return packed;
}

static void
add_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  mr_comparison_keep (inlet, task, batch, pack_rows (inlet, task, batch));
}

static gboolean
apply_bind (MrStep *step, GError **error)
{
  ApplyParams *params = mr_step_params (step);
  const MrComparison *comparison = &params->comparison;
  MrStep *changes = comparison->inlets[MR_SIDE_NEWER];
  int code_column = mr_schema_find (mr_step_input (changes), comparison->code_name);

  if (code_column < 0 || !mr_type_is_whole (mr_step_input (changes)->fields[code_column]->type))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s has no column \"%s\" of whole numbers. Declare it as an int, or set code-column.",
                    mr_step_from (changes), comparison->code_name);
  if (!mr_comparison_bind (step, code_column, error))
    return FALSE;

  const MrSchema *schema = mr_alignment_schema (comparison->alignment);
  for (guint column = 0; column < schema->count; column++)
    if (!mr_alignment_require (comparison->alignment, MR_SIDE_NEWER, column,
                               "An edit replaces the whole row, and would lose it.", error))
      return FALSE;
  params->codes = (MrChangeCodes){ .column = code_column, .name = comparison->code_name };
  memcpy (params->codes.codes, comparison->codes, sizeof comparison->codes);
  params->mismatches = mr_step_add_tally (step, "changes did not fit the old rows");
  mr_step_set_schema (step, PORT_OUT, schema);
  for (guint side = 0; side < MR_N_SIDES; side++)
    mr_step_add_stage (comparison->inlets[side], MR_STAGE_PARALLEL, add_rows);
  return TRUE;
}

static void
apply_need (MrStep *step)
{
  const ApplyParams *params = mr_step_params (step);

  mr_comparison_need (step);
  mr_step_need (params->comparison.inlets[MR_SIDE_NEWER], params->codes.column);
}

static gboolean
apply_open (MrStep *step, GError **error)
{
  return mr_comparison_open (step, FALSE, error);
}

static Outcome
decide (MrPair pair, gboolean values_differ)
{
  if (!pair.sides[MR_SIDE_NEWER])
    return (Outcome){ MR_SIDE_BEFORE, NULL };

  MrChange change = mr_comparison_change (pair.sides[MR_SIDE_NEWER]);
  if (!pair.sides[MR_SIDE_BEFORE])
    return (Outcome){ change == MR_CHANGE_DELETE ? MR_N_SIDES : MR_SIDE_NEWER,
                      change == MR_CHANGE_INSERT ? NULL : "has no such row" };
  switch (change) {
  case MR_CHANGE_COPY:
    return (Outcome){ MR_SIDE_BEFORE, NULL };
  case MR_CHANGE_INSERT:
    return (Outcome){ MR_SIDE_NEWER, "has that row already" };
  case MR_CHANGE_DELETE:
    return values_differ ? (Outcome){ MR_SIDE_BEFORE, "has other values in that row" }
                         : (Outcome){ MR_N_SIDES, NULL };
  default:
    return (Outcome){ MR_SIDE_NEWER, NULL };
  }
}

static MrRows
deletes_to_check (const ApplyParams *params, const MrPair *pairs, guint32 length, MrArena *arena)
{
  guint32 *rows = mr_arena_array (arena, guint32, length), count = 0;

  for (guint32 row = 0; row < length && params->check_deletes; row++)
    if (pairs[row].sides[MR_SIDE_BEFORE] && pairs[row].sides[MR_SIDE_NEWER]
        && mr_comparison_change (pairs[row].sides[MR_SIDE_NEWER]) == MR_CHANGE_DELETE)
      rows[count++] = row;
  return (MrRows){ rows, count };
}

static const char *
explain (const MrComparison *comparison, const char *stored, const char *mismatch, MrArena *arena)
{
  MrRecord record = mr_record_read (stored);

  return mr_arena_printf (
      arena,
      "row %" G_GUINT64_FORMAT " of %s is the %s of %s, but %s %s. Were the changes captured from "
      "other rows, or applied already? If that does no harm, set if-mismatch=\"accept\".",
      mr_comparison_row_number (&record), mr_step_from (comparison->inlets[MR_SIDE_NEWER]),
      mr_change_names[mr_comparison_change (stored)],
      mr_comparison_show_key (comparison, record.payload, arena),
      mr_step_from (comparison->inlets[MR_SIDE_BEFORE]), mismatch);
}

static void
apply_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ApplyParams *params = mr_step_params (step);
  const MrComparison *comparison = &params->comparison;
  const MrPair *pairs = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrText *payloads[MR_N_SIDES], *packed = mr_arena_array (arena, MrText, batch->length);
  guint32 *kept = mr_arena_array (arena, guint32, batch->length), count = 0, mismatches = 0;
  MrRows done = batch->rows;

  mr_pairs_payloads (pairs, batch->rows, batch->length, arena, payloads);

  MrRows deletes = deletes_to_check (params, pairs, batch->length, arena);
  const guint8 *differ = mr_comparison_differ (comparison, payloads, deletes, batch->length, arena);
  MR_EACH_ROW (row, batch->rows) {
    Outcome outcome = decide (pairs[row], differ[row]);

    if (outcome.mismatch && params->if_mismatch == MISMATCH_FAIL) {
      mr_task_fail (task, row, 0,
                    explain (comparison, pairs[row].sides[MR_SIDE_NEWER], outcome.mismatch, arena));
      done.count = row_i;
      break;
    }
    mismatches += outcome.mismatch != NULL;
    if (outcome.side != MR_N_SIDES) {
      packed[count] = payloads[outcome.side][row];
      kept[count++] = row;
    }
  }
  mr_task_emit (
      task, PORT_OUT,
      mr_batch_derive (batch, mr_unpack (comparison->packer, packed, count, arena), kept, count, arena));
  mr_task_filter (task, mr_rows_except (done, (MrRows){ kept, count }, arena));
  mr_task_tally (task, params->mismatches, mismatches);
}

static const MrParam apply_params[] = {
  { .name = "before",
    MR_INLET (ApplyParams, comparison.inlets[MR_SIDE_BEFORE]),
    .required = TRUE,
    .doc = "The step that gives the old rows." },
  { .name = "changes",
    MR_INLET (ApplyParams, comparison.inlets[MR_SIDE_NEWER]),
    .required = TRUE,
    .doc = "The step that gives the changes, each with its code." },
  { MR_INCLUDE (ApplyParams, comparison, mr_comparison_params) },
  { .name = "check-deletes",
    MR_BOOLEAN (ApplyParams, check_deletes),
    .fallback = "true",
    .doc = "Whether a delete must have the values of the old row, and not only its key." },
  { .name = "if-mismatch",
    MR_CHOICE (ApplyParams, if_mismatch, MR_CHOICES ("fail", "accept")),
    .fallback = "fail",
    .doc =
        "What to do with a change that does not fit the old rows. With accept, it is counted; the row of an "
        "insert, edit or copy is given, and a delete does nothing." },
  { .name = NULL },
};

const MrComponent mr_change_apply = {
  .name = "change-apply",
  .summary = "Apply captured changes to the old rows, which gives the new ones.",
  .family = "rows",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The new rows, in the order of their keys." }),
  .params_size = sizeof (ApplyParams),
  .params = apply_params,
  .state_size = sizeof (MrComparing),
  .bind = apply_bind,
  .need = apply_need,
  .open = apply_open,
  .collected = mr_comparison_collected,
  .frame = mr_comparison_frame,
  .push = apply_push,
  .close = mr_comparison_close,
  .exchange = &(const MrExchange){ MR_COMPARISON_EXCHANGE, .pack = pack_rows },
};
