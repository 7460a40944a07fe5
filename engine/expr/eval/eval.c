#include "engine/expr/eval/eval.h"

#include "engine/expr/eval/interpret.h"

enum { FEW_ARGUMENTS = 3, WORTH_RECLAIMING = 64 << 10 };

typedef struct {
  MrFrame *frame;
  MrArena *arena;
  guint32 length;
  const guint32 *only_row; /* if set, row 0 stands for this row of the frame, and there is no other */
  MrVector *locals;
  guint32 n_assignments;
} Eval;

/* A point in the evaluation to which the arena can go back, if nothing has been left behind since. */
typedef struct {
  MrArenaMark mark;
  guint64 n_traces;
} Checkpoint;

static MrVector eval (Eval *ev, const MrTree *tree, MrRows *rows);

static Checkpoint
checkpoint (const Eval *ev)
{
  return (Checkpoint){ mr_arena_mark (ev->arena), (guint64) ev->frame->faults->count + ev->frame->n_prints
                                                      + ev->frame->n_draws + ev->n_assignments };
}

static gboolean
rewind_to (Eval *ev, const Checkpoint *before)
{
  if (checkpoint (ev).n_traces != before->n_traces)
    return FALSE;
  mr_arena_rewind (ev->arena, before->mark);
  return TRUE;
}

/* Moves a column of numbers down over all that it took to compute, so that a sum of a thousand terms needs
 * the memory of a few. */
static void
reclaim (Eval *ev, const Checkpoint *before, MrColumn *column)
{
  MrStorage storage = mr_column_storage (column);
  gsize size = column->length * sizeof (gint64);

  if (column->nulls || (storage != MR_STORAGE_INT && storage != MR_STORAGE_REAL)
      || (ev->arena->current == before->mark.current
          && ev->arena->next - before->mark.next < WORTH_RECLAIMING))
    return;
  /* The arena frees no block that is large enough for this, so the old values are still there. */
  if (rewind_to (ev, before))
    column->data = memmove (mr_arena_alloc (ev->arena, size), column->data, size);
}

static void
fail_rows (Eval *ev, MrRows rows, const char *reason)
{
  MR_EACH_ROW (row, rows)
    mr_faults_add (ev->frame->faults, ev->arena, (MrFault){ .row = row, .reason = reason });
}

const char *
mr_eval_null_reason (const MrTree *whole, const MrTree *operand, MrArena *arena)
{
  const char *reason = mr_arena_printf (arena, "%s is null", mr_source_excerpt (operand->source, arena));

  return whole->source.size == operand->source.size
             ? reason
             : mr_arena_printf (arena, "%s: %s", mr_source_excerpt (whole->source, arena), reason);
}

/* Fails the rows in which `operand`, a part of `whole`, is null. */
static void
refuse_nulls (Eval *ev, const MrTree *whole, const MrTree *operand, const MrVector *value, MrRows *rows)
{
  MrRows present = mr_vector_present (value, *rows, ev->arena);

  if (present.count == rows->count)
    return;
  fail_rows (ev, mr_rows_except (*rows, present, ev->arena), mr_eval_null_reason (whole, operand, ev->arena));
  *rows = present;
}

/* A value for no rows. */
static MrVector
nothing (Eval *ev, const MrTree *tree)
{
  return mr_vector_of (mr_column_new (mr_kind_holder (tree->type.kind), ev->length, ev->arena));
}

/* Holds decimals to their limits, and lets what follows take the fast paths. */
static void
settle_decimals (MrCall *call)
{
  MR_EACH_CALL (call) {
    const MrDecimal *value = &call->result.decimals[call->row];

    if ((value->n_limbs || ABS ((gint64) value->scale) > MR_DECIMAL_LIMIT) && !mr_decimal_in_limits (*value))
      mr_call_fail (call, "the result is past the limit of %d digits for a decimal", MR_DECIMAL_LIMIT);
  }
  mr_column_try_narrow (&call->result, call->rows, call->arena);
}

void
mr_eval_call (MrCall *call)
{
  gboolean keeps_null = call->function->flags & MR_FUNCTION_KEEPS_NULL;

  if (keeps_null)
    call->rows = mr_vector_present (&call->args[0], call->rows, call->arena);
  call->function->run (call);
  if (call->result.wide) {
    call->rows = mr_vector_present (&(MrVector){ call->result, MR_EVERY_ROW }, call->rows, call->arena);
    settle_decimals (call);
  }
  if (keeps_null)
    call->result.nulls = call->args[0].column.nulls;
  if (keeps_null && call->result.nulls && !call->args[0].mask)
    call->result.nulls = memset (mr_arena_alloc (call->arena, call->result.length), call->result.nulls[0],
                                 call->result.length);
}

static gboolean
is_uniform (const MrTree *tree, const MrVector *args)
{
  if (tree->each_row)
    return FALSE;
  for (guint i = 0; i < tree->n_parts; i++)
    if (args[i].mask)
      return FALSE;
  return TRUE;
}

/* Not inlined, to keep its variables out of the recursion. */
G_GNUC_NO_INLINE static MrVector
apply (Eval *ev, const MrTree *tree, const MrVector *args, MrRows *rows)
{
  for (guint i = 0; i < tree->n_parts; i++)
    if (args[i].column.nulls && !(tree->takes_null >> MIN (i, 31) & 1))
      refuse_nulls (ev, tree, tree->parts[i], &args[i], rows);

  gboolean uniform = is_uniform (tree, args);
  MrFaults own = { 0 }, *faults = ev->frame->faults;
  guint32 first = faults->count;
  MrCall call = { .function = tree->function,
                  .args = args,
                  .n_args = tree->n_parts,
                  .rows = uniform ? mr_rows_all (MIN (rows->count, 1)) : *rows,
                  .result = { .type = mr_kind_holder (tree->type.kind), .length = uniform ? 1 : ev->length },
                  .arena = ev->arena,
                  .frame = ev->frame,
                  .faults = uniform ? &own : faults,
                  .older_faults = uniform ? 0 : first,
                  .source = tree->source,
                  .kind = tree->type.kind,
                  .target = tree->target };

  if (rows->count == 0 && mr_type_storage (call.result.type) != MR_STORAGE_NESTED)
    return nothing (ev, tree);
  mr_eval_call (&call);
  if (own.count)
    fail_rows (ev, *rows, own.items[0].reason);
  *rows = mr_faults_spare (faults, first, *rows, ev->arena);
  return (MrVector){ call.result, uniform ? 0 : MR_EVERY_ROW };
}

static MrVector
eval_call (Eval *ev, const MrTree *tree, MrRows *rows)
{
  const Checkpoint before = checkpoint (ev);
  MrVector few[FEW_ARGUMENTS];
  MrVector *args = tree->n_parts <= FEW_ARGUMENTS ? few : mr_arena_array (ev->arena, MrVector, tree->n_parts);

  for (guint i = 0; i < tree->n_parts; i++)
    args[i] = eval (ev, tree->parts[i], rows);

  MrVector result = apply (ev, tree, args, rows);
  reclaim (ev, &before, &result.column);
  return result;
}

static MrVector
eval_flags (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrVector value = eval (ev, tree, rows);

  refuse_nulls (ev, tree, tree, &value, rows);
  return value;
}

/* One pass with no branch: each row is written to both sides, and kept on one. */
static MrSplit
split (const MrVector *value, MrRows rows, MrArena *arena)
{
  const MrRows none = mr_rows_all (0);

  if (rows.count == 0 || !value->mask)
    return rows.count && value->column.flags[0] ? (MrSplit){ rows, none } : (MrSplit){ none, rows };

  guint32 *yes = mr_arena_array (arena, guint32, rows.count),
          *no = mr_arena_array (arena, guint32, rows.count);
  const guint8 *flags = value->column.flags;
  gsize n_yes = 0;
  for (gsize i = 0; i < rows.count; i++) {
    guint32 row = mr_rows_at (rows, i);

    yes[n_yes] = no[i - n_yes] = row;
    n_yes += flags[row];
  }
  return (MrSplit){ n_yes == rows.count ? rows : (MrRows){ yes, n_yes },
                    n_yes == 0 ? rows : (MrRows){ no, rows.count - n_yes } };
}

/* Copies the flags of `rows` to `result`, and gives the rows whose flag is `undecided`. */
static MrRows
keep_undecided (const MrVector *value, MrRows rows, guint8 undecided, guint8 *result, guint32 *index)
{
  const guint8 *flags = value->column.flags;
  guint32 mask = value->mask;
  gsize count = 0;

  MR_EACH_ROW (row, rows) {
    guint8 flag = flags[row & mask];

    result[row] = flag;
    index[count] = row;
    count += flag == undecided;
  }
  return count == rows.count ? rows : (MrRows){ index, count };
}

static MrVector
eval_logical (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrColumn result = mr_column_new (MR_TYPE_BOOLEAN, ev->length, ev->arena);
  guint32 first = ev->frame->faults->count, *index = mr_arena_array (ev->arena, guint32, rows->count);
  MrRows open = *rows;

  for (guint i = 0; i < tree->n_parts && open.count; i++) {
    const Checkpoint before = checkpoint (ev);
    MrVector value = eval_flags (ev, tree->parts[i], &open);

    open = keep_undecided (&value, open, tree->kind == MR_TREE_AND, result.flags, index);
    rewind_to (ev, &before);
  }
  *rows = mr_faults_spare (ev->frame->faults, first, *rows, ev->arena);
  return mr_vector_of (result);
}

/* With no `merge`, the branches are statements. Nested choices all write to the one column. */
static void
eval_into (Eval *ev, const MrTree *tree, MrRows rows, MrMerge *merge)
{
  for (; rows.count && tree->kind == MR_TREE_CHOICE; tree = tree->parts[2]) {
    MrVector condition = eval_flags (ev, tree->parts[0], &rows);
    MrSplit sides = split (&condition, rows, ev->arena);

    eval_into (ev, tree->parts[1], sides.yes, merge);
    rows = sides.no;
  }
  if (rows.count == 0)
    return;

  MrVector value = eval (ev, tree, &rows);
  if (merge)
    mr_merge_add (merge, &value, rows, ev->arena);
}

static MrVector
eval_choice (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrMerge merge = mr_merge_new (mr_kind_holder (tree->type.kind), ev->length, ev->arena);
  guint32 first = ev->frame->faults->count;

  eval_into (ev, tree, *rows, tree->type.kind == MR_KIND_VOID ? NULL : &merge);
  *rows = mr_faults_spare (ev->frame->faults, first, *rows, ev->arena);
  return mr_vector_of (merge.column);
}

static MrVector
eval_assignment (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrVector value = eval (ev, tree->parts[0], rows), *local = &ev->locals[tree->index];

  ev->n_assignments++;
  if (tree->kind == MR_TREE_SET || rows->count == ev->length) {
    *local = value;
    return value;
  }

  /* The old values may be a column of the batch, or in use further out, so they are not changed. */
  MrMerge merge = mr_merge_new (value.column.type, ev->length, ev->arena);
  mr_merge_add (&merge, local, mr_rows_all (ev->length), ev->arena);
  mr_merge_add (&merge, &value, *rows, ev->arena);
  *local = mr_vector_of (merge.column);
  return value;
}

static MrVector
eval_block (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrVector value = { 0 };

  for (guint i = 0; i < tree->n_parts; i++)
    value = eval (ev, tree->parts[i], rows);
  return value;
}

static MrVector
eval_column (Eval *ev, const MrTree *tree)
{
  MrColumn column = ev->frame->slots[tree->slot][tree->index];

  if (ev->only_row && mr_column_storage (&column) == MR_STORAGE_NESTED) {
    column = mr_column_take (&column, ev->only_row, 1, ev->arena);
  } else if (ev->only_row && column.data) {
    column.nulls = mr_column_is_null (&column, *ev->only_row) ? column.nulls + *ev->only_row : NULL;
    column.data = (char *) column.data + *ev->only_row * mr_column_value_size (&column);
    column.length = 1;
  }
  return mr_vector_of (column);
}

static MrVector
eval_member (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrVector parent = eval (ev, tree->parts[0], rows);

  return mr_vector_of (mr_column_member (&parent.column, tree->index, *rows, ev->arena));
}

static MrVector
eval (Eval *ev, const MrTree *tree, MrRows *rows)
{
  switch (tree->kind) {
  case MR_TREE_CONSTANT:
    return tree->constant;
  case MR_TREE_COLUMN:
    return eval_column (ev, tree);
  case MR_TREE_MEMBER:
    return eval_member (ev, tree, rows);
  case MR_TREE_LOCAL:
    return ev->locals[tree->index];
  case MR_TREE_CALL:
    return eval_call (ev, tree, rows);
  case MR_TREE_AND:
  case MR_TREE_OR:
    return eval_logical (ev, tree, rows);
  case MR_TREE_CHOICE:
    return eval_choice (ev, tree, rows);
  case MR_TREE_SET:
  case MR_TREE_UPDATE:
    return eval_assignment (ev, tree, rows);
  default:
    return eval_block (ev, tree, rows);
  }
}

static Eval
start (MrFrame *frame, guint n_locals)
{
  return (Eval){ .frame = frame,
                 .arena = frame->arena,
                 .length = frame->length,
                 .locals = mr_arena_array (frame->arena, MrVector, n_locals) };
}

const char *
mr_eval_constant (const MrTree *tree, const MrEnv *env, MrArena *arena, MrValue *value)
{
  MrFaults faults = { 0 };
  MrFrame frame = { .env = (MrEnv *) env, .arena = arena, .length = 1, .faults = &faults };
  MrRows rows = mr_rows_all (1);
  Eval ev = start (&frame, 0);
  MrVector result = eval (&ev, tree, &rows);

  if (faults.count)
    return faults.items[0].reason;
  *value = mr_column_get (&result.column, 0);
  return NULL;
}

/* One row of a long frame is computed as a frame of one, or a batch given row by row would take memory by
 * the square of its length. The result is a scalar. */
static MrVector
eval_one_row (Eval *ev, const MrTree *tree, MrRows *rows)
{
  MrFrame *frame = ev->frame;
  guint32 row = mr_rows_at (*rows, 0), n_faults = frame->faults->count, n_prints = frame->n_prints,
          n_draws = frame->n_draws;
  MrRows only = mr_rows_all (1);
  Eval one = { .frame = frame, .arena = ev->arena, .length = 1, .only_row = &row, .locals = ev->locals };
  MrDice *dice = frame->dice;
  gboolean was_ending = frame->exit.wanted;

  frame->dice = dice ? dice + row : NULL;
  MrVector value = eval (&one, tree, &only);
  frame->dice = dice;
  for (; n_faults < frame->faults->count; n_faults++)
    frame->faults->items[n_faults].row = row;
  for (; n_prints < frame->n_prints; n_prints++)
    frame->prints[n_prints].row = row;
  for (; n_draws < frame->n_draws; n_draws++)
    frame->draws[n_draws].rows.index = memcpy (mr_arena_array (ev->arena, guint32, 1), &row, sizeof row);
  if (frame->exit.wanted && !was_ending)
    frame->exit.row = row;
  rows->count = only.count;
  value.mask = 0;
  return value;
}

static gboolean
takes_one_row (const Eval *ev, const MrExpr *expr, MrRows rows)
{
  return rows.count == 1 && ev->length > 1 && !expr->field;
}

static MrVector
eval_root (Eval *ev, const MrExpr *expr, MrRows *rows)
{
  MrColumn result = { 0 };

  if (!expr->by_row)
    return (takes_one_row (ev, expr, *rows) ? eval_one_row : eval) (ev, expr->root, rows);
  mr_interpret (expr, ev->frame, rows, expr->root->type.kind == MR_KIND_VOID ? NULL : &result, NULL, NULL);
  return mr_vector_of (result);
}

static MrColumn
column_of (MrVector value, const MrFrame *frame, MrRows rows)
{
  if (value.mask)
    return value.column;

  MrMerge merge = mr_merge_new (value.column.type, frame->length, frame->arena);
  mr_merge_add (&merge, &value, rows, frame->arena);
  return merge.column;
}

MrColumn
mr_expr_eval (const MrExpr *expr, MrFrame *frame, MrRows *rows)
{
  Eval ev = start (frame, expr->n_locals);
  MrVector value = eval_root (&ev, expr, rows);

  return expr->root->type.kind == MR_KIND_VOID ? (MrColumn){ 0 } : column_of (value, frame, *rows);
}

gboolean
mr_expr_eval_row (const MrExpr *expr, MrFrame *frame, guint32 row, MrValue *value)
{
  if (!expr->by_row && !(expr->effects & ~MR_EXPR_READS_STATE))
    return mr_interpret_row (expr, frame, row, value);

  Eval ev = start (frame, expr->n_locals);
  MrRows rows = { &row, 1 };
  MrVector result = eval_root (&ev, expr, &rows);

  if (rows.count)
    *value = mr_column_get (&result.column, row & result.mask);
  return rows.count > 0;
}

MrRows
mr_code_run (const MrExpr *code, MrFrame *frame, MrRows *rows, MrColumn *outputs, MrHost *host)
{
  if (code->by_row || host || (code->only_puts && frame->runs_ahead))
    return mr_interpret (code, frame, rows, NULL, outputs, host);

  Eval ev = start (frame, code->n_locals);
  guint32 mask = takes_one_row (&ev, code, *rows) ? 0 : MR_EVERY_ROW;
  eval_root (&ev, code, rows);
  for (guint i = 0; i < code->n_outputs; i++) {
    MrVector value = ev.locals[code->outputs[i].local];

    value.mask &= mask;
    outputs[code->outputs[i].column] = column_of (value, frame, *rows);
  }
  return mr_rows_all (0);
}

MrSplit
mr_expr_test (const MrExpr *expr, MrFrame *frame, MrRows rows)
{
  Eval ev = start (frame, expr->n_locals);
  MrVector value = eval_root (&ev, expr, &rows);

  refuse_nulls (&ev, expr->root, expr->root, &value, &rows);
  return split (&value, rows, frame->arena);
}
