/* Orders rows by some of their columns. Rows with equal keys keep their order. */
#include "components/rows/computed.h"
#include "engine/run/exchange.h"
#include "engine/store/pack.h"
#include "engine/store/sorter.h"

typedef struct {
  const MrNode *node;
  char *source;
  int descending;

  const MrExpr *value;
} SortKey;

typedef struct {
  char *by;
  GPtrArray *computed; /* of SortKey */
  int in_utf16;

  const MrKeys *keys; /* over the input's columns, or over the computed ones */
} SortParams;

typedef struct {
  MrPacker *packer;
  MrSorter *sorter;
} SortState;

enum { PORT_OUT };

/* The columns that the keys are over. Takes the rows that fail out of `*rows`. */
static const MrColumn *
key_columns (const SortParams *params, MrTask *task, const MrBatch *batch, MrRows *rows)
{
  MrColumn *columns = mr_arena_array (mr_task_arena (task), MrColumn, params->computed->len);

  for (guint i = 0; i < params->computed->len; i++)
    columns[i] =
        mr_expr_eval (((const SortKey *) params->computed->pdata[i])->value, mr_task_frame (task), rows);
  return params->by ? batch->columns : columns;
}

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const SortParams *params = mr_step_params (inlet);
  const SortState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);
  MrRows good = batch->rows;
  const MrColumn *columns = key_columns (params, task, batch, &good);

  if (good.count == 0)
    return (MrPacked){ .rows = good };
  return (MrPacked){ good, mr_keys_encode (params->keys, columns, good, arena),
                     .payloads = mr_pack (state->packer, batch->columns, good, arena) };
}

static void
add_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const SortParams *params = mr_step_params (inlet);
  const SortState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);
  MrArenaMark mark = mr_arena_mark (arena);
  MrPacked packed = pack_rows (inlet, task, batch);
  GError *error = NULL;
  gboolean added = packed.rows.count == 0
                   || mr_sorter_add_rows (state->sorter, packed.keys, packed.payloads, packed.rows.count,
                                          mr_task_rows_before (task), arena, &error);

  /* Expressions leave their faults and prints in the arena. */
  if (params->by)
    mr_arena_rewind (arena, mark);
  if (!added)
    mr_task_fail_with (task, error);
}

static gboolean
add_records (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const SortState *state = mr_step_state (inlet);

  return mr_sorter_add (state->sorter, records, count, error);
}

static gboolean
bind_key (MrStep *inlet, SortKey *key, MrKeys *keys, MrKeyFlags flags, GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (inlet);

  key->value = mr_computed_key (inlet, scope, key->source, keys,
                                flags | (key->descending ? MR_KEY_DESCENDING : 0), error);
  return key->value != NULL;
}

static gboolean
sort_bind (MrStep *step, GError **error)
{
  SortParams *params = mr_step_params (step);
  MrKeyFlags flags = params->in_utf16 ? MR_KEY_UTF16 : 0;

  if (!params->by == !params->computed->len)
    return mr_fail (error, MR_ERROR_INVALID,
                    "<sort> needs \"by\", or else a <key> for each expression to sort by");

  MrKeys *keys =
      params->by ? mr_keys_parse (params->by, mr_step_input (step), TRUE, flags, error) : mr_keys_new ();
  if (!keys) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  params->keys = mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);
  for (guint i = 0; i < params->computed->len; i++)
    if (!bind_key (mr_step_inlet (step), params->computed->pdata[i], keys, flags, error))
      return mr_step_blame (step, ((const SortKey *) params->computed->pdata[i])->node);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, add_rows);
  return TRUE;
}

static void
sort_need (MrStep *step)
{
  const SortParams *params = mr_step_params (step);

  mr_step_need_for (step, PORT_OUT);
  for (guint part = 0; params->by && part < mr_keys_count (params->keys); part++)
    mr_step_need (step, mr_keys_column (params->keys, part));
}

static gboolean
sort_open (MrStep *step, GError **error)
{
  SortState *state = mr_step_state (step);
  MrWorkspace *workspace = mr_step_workspace (mr_step_inlet (step));

  state->packer = mr_packer_new (mr_step_input (step), mr_step_needed (step, PORT_OUT));
  state->sorter = mr_sorter_new (workspace, workspace->memory, error);
  return state->sorter != NULL;
}

static gboolean
sort_collected (MrStep *inlet, GError **error)
{
  const SortState *state = mr_step_state (inlet);

  return mr_sorter_finish (state->sorter, error);
}

static gboolean
sort_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const SortState *state = mr_step_state (step);
  MrSlice *slice = *mr_task_slot (task) = mr_arena_array (mr_task_arena (task), MrSlice, 1);

  if (!mr_sorter_read (state->sorter, most, mr_task_arena (task), slice, error))
    return FALSE;
  origin->count = slice->count;
  return TRUE;
}

static void
sort_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const SortState *state = mr_step_state (step);
  const MrSlice *slice = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrBatch out = *batch;

  out.columns = mr_unpack (state->packer, mr_slice_payloads (*slice, arena), slice->count, arena);
  mr_task_emit (task, PORT_OUT, out);
}

static void
sort_close (MrStep *step)
{
  SortState *state = mr_step_state (step);

  mr_sorter_free (state->sorter);
  mr_packer_free (state->packer);
}

static const MrParam key_params[] = {
  { .name = "value", MR_SOURCE (SortKey, source), .required = TRUE, .doc = "An expression over the row." },
  { .name = "order",
    MR_CHOICE (SortKey, descending, MR_CHOICES ("asc", "desc")),
    .fallback = "asc",
    .main = TRUE,
    .doc = "Whether the values ascend or descend." },
  { .name = NULL },
};

static const MrParam sort_params[] = {
  { .name = "by",
    MR_TEXT (SortParams, by),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .choices = MR_CHOICES ("desc", "ignore-case"),
    .doc = "Columns with commas between them. Each may be followed by desc and by ignore-case." },
  { .name = "text-order",
    MR_CHOICE (SortParams, in_utf16, MR_CHOICES ("code-point", "utf-16")),
    .fallback = "code-point",
    .early = TRUE,
    .doc = "By UTF-16 units, as in Java, characters past U+FFFF come before those from U+E000 on." },
  { .name = "key",
    MR_ELEMENTS (SortParams, computed, SortKey, key_params),
    .early = TRUE,
    .doc = "In place of `by`: a value to sort by." },
  { .name = NULL },
};

const MrComponent mr_sort = {
  .name = "sort",
  .summary = "Order rows by some of their columns.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows in order. Those with equal keys keep theirs." }),
  .params_size = sizeof (SortParams),
  .params = sort_params,
  .state_size = sizeof (SortState),
  .bind = sort_bind,
  .need = sort_need,
  .open = sort_open,
  .collected = sort_collected,
  .frame = sort_frame,
  .push = sort_push,
  .close = sort_close,
  .exchange = &(const MrExchange){ MR_BY_RANGE, .n_tags = 1, .pack = pack_rows, .add = add_records },
};
