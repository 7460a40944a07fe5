/* Holds rows to declared columns. Good rows pass unchanged; a bad one has the fault of its first bad column.
 */
#include "components/rows/recast.h"
#include "engine/expr/library/regex.h"
#include "engine/store/keys.h"
#include "formats/delimited/split.h"

#include <stdlib.h>

typedef struct {
  MrRecast recast;
  char *matches, *allowed;

  const MrKeys *keys;
  MrText *allowed_keys; /* in order */
  gsize n_allowed;
} Check;

typedef struct {
  MrCellSyntax style;
  GPtrArray *checks;
} CheckParams;

static int
compare_keys (const void *a, const void *b)
{
  return mr_key_compare (*(const MrText *) a, *(const MrText *) b);
}

/* Values are compared as keys, so that 1.5 is 1.50. */
static gboolean
bind_allowed (MrStep *step, Check *check, GError **error)
{
  static const MrDialect commas = { .separator = { ",", 1 }, .quote = '"' };
  MrArena *arena = mr_step_own (step, mr_arena_new (), (GDestroyNotify) mr_arena_free);
  MrKeys *keys = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  const MrField *field = check->recast.field;
  g_autoptr (MrCellReader) reader = mr_cell_reader_new (field, &(MrCellSyntax){ .trim = MR_STRIP_BOTH },
                                                        check->recast.spelling.zone, error);
  MrText list = mr_text_copy (mr_text_of (check->allowed), arena);
  MrSplitting split = mr_delimited_split (&commas, list, NULL, 0, arena);
  MrFaults faults = { 0 };

  if (!reader || !mr_keys_add (keys, 0, field, 0, error))
    return FALSE;
  if (split.flaw)
    return mr_fail (error, MR_ERROR_INVALID, "%s", mr_split_explain (&split, arena));

  MrColumn texts = mr_column_new (MR_TYPE_STRING, split.count, arena);
  mr_delimited_split (&commas, list, texts.texts, split.count, arena);

  MrColumn values = mr_cell_reader_read (reader, &texts, mr_rows_all (split.count), arena, &faults);
  if (faults.count)
    return mr_fail (error, MR_ERROR_INVALID, "%s", faults.items[0].reason);
  check->keys = keys;
  check->n_allowed = split.count;
  check->allowed_keys = mr_keys_encode (keys, &values, mr_rows_all (split.count), arena);
  qsort (check->allowed_keys, split.count, sizeof (MrText), compare_keys);
  return TRUE;
}

static gboolean
bind_check (MrStep *step, Check *check, GError **error)
{
  g_auto (GStrv) groups = check->matches ? mr_regex_groups (check->matches, error) : NULL;

  if (check->matches && !groups)
    g_prefix_error (error, "matches: ");
  else if (check->allowed && !bind_allowed (step, check, error))
    g_prefix_error (error, "allowed: ");
  else
    return TRUE;
  return mr_step_blame (step, check->recast.cell.node);
}

static gboolean
check_bind (MrStep *step, GError **error)
{
  const CheckParams *params = mr_step_params (step);
  gboolean good = mr_recasts_bind (step, params->checks, &params->style, error);

  for (guint i = 0; good && i < params->checks->len; i++)
    good = bind_check (step, params->checks->pdata[i], error);
  return good;
}

static gboolean
can_fail (const Check *check)
{
  return check->matches || check->allowed || mr_recast_can_fail (&check->recast);
}

static void
check_need (MrStep *step)
{
  const CheckParams *params = mr_step_params (step);

  mr_step_need_for (step, 0);
  for (guint i = 0; i < params->checks->len; i++) {
    const Check *check = params->checks->pdata[i];

    if (can_fail (check))
      mr_step_need (step, check->recast.column);
  }
}

static void
check_allowed (const Check *check, const MrColumn *values, MrRows rows, MrFrame *frame)
{
  const MrText *key = mr_keys_encode (check->keys, values, rows, frame->arena);
  const char *name = check->recast.field->name;

  MR_EACH_ROW (row, rows) {
    if (bsearch (key++, check->allowed_keys, check->n_allowed, sizeof *key, compare_keys))
      continue;

    MrValue value = mr_column_get (values, row);
    MrText text = mr_value_format (&value, &check->recast.spelling, frame->arena);
    mr_faults_add (frame->faults, frame->arena,
                   (MrFault){ row, 0, name,
                              mr_arena_printf (frame->arena, "%s: %s is not one of %s", name,
                                               mr_text_show (text, frame->arena),
                                               mr_text_show (mr_text_of (check->allowed), frame->arena)) });
  }
}

static void
check_column (const Check *check, const MrColumn *column, MrRows rows, MrFrame *frame)
{
  MrColumn values = mr_recast_apply (&check->recast, column, frame, &rows);

  rows = mr_column_present (&values, rows, frame->arena);
  if (check->matches && rows.count) {
    MrCapture capture = { .name = check->recast.field->name, .pattern = check->matches, .whole = TRUE };
    MrColumn texts =
        values.type == MR_TYPE_STRING ? values : mr_recast_spell (&check->recast, column, rows, frame->arena);

    mr_regex_refuse (&capture, &texts, mr_regex_capture (&capture, &texts, rows, frame, NULL), frame);
  }
  if (check->allowed && rows.count)
    check_allowed (check, &values, rows, frame);
}

static void
check_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const CheckParams *params = mr_step_params (step);
  MrFrame *frame = mr_task_frame (task);
  MrRows rows = batch->rows;

  for (guint i = 0; i < params->checks->len && rows.count; i++) {
    const Check *check = params->checks->pdata[i];
    guint32 known = frame->faults->count;

    if (can_fail (check))
      check_column (check, &batch->columns[check->recast.column], rows, frame);
    rows = mr_faults_spare (frame->faults, known, rows, frame->arena);
  }
  mr_task_emit (task, 0, mr_batch_select (batch, rows));
}

static const MrParam column_params[] = {
  { MR_INCLUDE (Check, recast.cell.declared, mr_declared_params) },
  { .name = "matches",
    MR_TEXT (Check, matches),
    .doc = "A regular expression that all of the value's text must match, unless it is null." },
  { .name = "allowed",
    MR_TEXT (Check, allowed),
    .doc = "The values that it may have besides null, with commas between. One that holds a comma is in "
           "double quotes." },
  { MR_INCLUDE (Check, recast.cell.style, mr_cell_style_params) },
  { .name = NULL },
};

static const MrParam check_params[] = {
  { MR_INCLUDE (CheckParams, style, mr_cell_style_params) },
  { .name = "column",
    MR_ELEMENTS (CheckParams, checks, Check, column_params),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .early = TRUE,
    .doc = "A column of the input, and what it must be. A value has a type if convert could give it that "
           "type." },
  { .name = NULL },
};

const MrComponent mr_check_schema = {
  .name = "check-schema",
  .summary = "Reject rows that do not fit declared types, limits, patterns or lists of values.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The good rows, unchanged." }),
  .params_size = sizeof (CheckParams),
  .params = check_params,
  .bind = check_bind,
  .need = check_need,
  .push = check_push,
};
