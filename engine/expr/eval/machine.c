/* Starts the tree interpreter for the rows of a frame, and turns what it gives into columns and faults. */
#include "engine/expr/eval/machine.h"
#include "engine/expr/puts.h"
#include "engine/expr/routine.h"

#include <sys/resource.h>

enum { MOST_STACK = 4 << 20, SMALL_STACK = 1 << 20 };

/* Half of a thread's stack, which libuv sizes as that of the process. */
static gsize
stack_allowance (void)
{
  static gsize known;
  gsize allowance = __atomic_load_n (&known, __ATOMIC_RELAXED);
  struct rlimit limit;

  if (allowance)
    return allowance;
  allowance = getrlimit (RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
                  ? MIN (limit.rlim_cur / 2, MOST_STACK)
                  : SMALL_STACK;
  __atomic_store_n (&known, allowance, __ATOMIC_RELAXED);
  return allowance;
}

static void
machine_start_in (MrMachine *m, MrArena *arena, MrFrame *outer, MrHost *host)
{
  *m = (MrMachine){ .outer = outer,
                    .arena = arena,
                    .host = host,
                    .stack_end = (const char *) __builtin_frame_address (0) - stack_allowance () };
  m->call = (MrCall){ .arena = m->arena, .frame = &m->frame, .faults = &m->faults };
}

static void
machine_start (MrMachine *m, MrFrame *outer, MrHost *host)
{
  machine_start_in (m, mr_arena_new (), outer, host);
}

static void
machine_end (MrMachine *m)
{
  mr_arena_free (m->arena);
  mr_arena_free (m->spare);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrMachine, machine_end)

static void
enter_row (MrMachine *m, guint32 row)
{
  m->row = row;
  m->printed = 0;
  m->frame = (MrFrame){ .env = m->outer->env,
                        .arena = m->arena,
                        .length = 1,
                        .faults = &m->faults,
                        .dice = m->outer->dice ? m->outer->dice + row : NULL };
}

static void
begin_row (MrMachine *m, guint32 row)
{
  mr_arena_reset (m->arena);
  enter_row (m, row);
}

static void
fail_row (MrMachine *m, MrFaults *faults)
{
  MrArena *arena = m->outer->arena;

  mr_faults_add (faults, arena,
                 (MrFault){ .row = m->row, .reason = mr_arena_printf (arena, "%s", m->leaving.reason) });
  if (m->frame.exit.wanted && !m->outer->exit.wanted) {
    m->outer->exit = m->frame.exit;
    m->outer->exit.row = m->row;
  }
}

static void
give (MrMachine *m, MrColumn *column, const MrValue *value)
{
  MrValue kept = mr_value_copy (value, m->outer->arena);

  mr_column_set (column, m->row, &kept, m->outer->arena);
}

gboolean
mr_machine_throw (MrMachine *m, const char *class_name, const char *reason)
{
  m->leaving = (MrLeaving){ MR_LEAVE_THROW, .thrown = { .class_name = class_name, .message = reason },
                            .reason = reason };
  return FALSE;
}

gboolean
mr_machine_stop (MrMachine *m, const char *reason)
{
  m->leaving = (MrLeaving){ MR_LEAVE_STOP, .reason = reason };
  return FALSE;
}

gboolean
mr_machine_pass_prints (MrMachine *m)
{
  MrPrint print = m->frame.prints[0];
  MrFrame *outer = m->outer;

  m->frame.n_prints = 0;
  if (m->host && m->host->print)
    return m->host->print (m->host, &print) || mr_machine_stop (m, "the console takes no more");
  m->printed += print.text.size + sizeof print;
  if (m->printed > MR_MOST_TEXT)
    return mr_machine_stop (
        m, mr_arena_printf (m->arena, "what one row prints is past the limit of %d MiB", MR_MOST_TEXT >> 20));
  print.row = m->row;
  print.text = mr_text_copy (print.text, outer->arena);
  mr_arena_append (outer->arena, outer->prints, outer->n_prints, print);
  return TRUE;
}

static void
run_initialisers (MrMachine *m, MrRoutine *routine)
{
  MrValue none;

  routine->initialising = TRUE;
  for (guint i = 0; i < routine->syntax.n_members && !routine->failure; i++) {
    MrMember *member = &routine->members[i];

    if (!mr_member_initialises (member) || !member->body.root || member->has_run)
      continue;
    member->has_run = TRUE;
    if (!mr_machine_invoke (m, member, mr_machine_slots (m, &member->body), &none))
      routine->failure =
          mr_arena_printf (routine->all->arena, "the fields of %s cannot be given their values: %s",
                           routine->syntax.name, m->leaving.reason);
  }
  routine->initialising = FALSE;
  __atomic_store_n (&routine->pending, routine->failure != NULL, __ATOMIC_RELEASE);
}

gboolean
mr_machine_initialise (MrMachine *m, MrRoutine *routine)
{
  if (!routine || !__atomic_load_n (&routine->pending, __ATOMIC_ACQUIRE))
    return TRUE;
  uv_mutex_lock (&routine->all->lock);
  if (!routine->initialising)
    run_initialisers (m, routine);

  const char *failure = routine->failure;
  uv_mutex_unlock (&routine->all->lock);
  return !failure || mr_machine_throw (m, "ExceptionInInitializerError", failure);
}

void
mr_invoke (MrCall *call)
{
  const MrMember *member = call->target;
  g_auto (MrMachine) m;

  machine_start (&m, call->frame, NULL);
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    MrValue value;

    begin_row (&m, call->row);

    MrSlot *slots = mr_machine_slots (&m, &member->body);
    for (guint i = 0; i < call->n_args; i++)
      slots[i].value = MR_VALUE (i);
    if (!mr_machine_invoke (&m, member, slots, &value))
      fail_row (&m, call->faults);
    else if (member->type.kind != MR_KIND_VOID)
      give (&m, &call->result, &value);
  }
}

static gboolean
is_ready (MrCall *call, const MrVariable *variable)
{
  if (!variable->routine || !__atomic_load_n (&variable->routine->pending, __ATOMIC_ACQUIRE))
    return TRUE;

  g_auto (MrMachine) m;
  machine_start (&m, call->frame, NULL);
  begin_row (&m, call->row);
  return mr_machine_initialise (&m, variable->routine) || mr_call_fail (call, "%s", m.leaving.reason);
}

void
mr_read_variable (MrCall *call)
{
  const MrVariable *variable = call->target;
  MrValue value =
      is_ready (call, variable) ? mr_value_copy (&variable->value, call->arena) : (MrValue){ .null = TRUE };

  call->result = mr_vector_scalar (call->result.type, &value, call->arena).column;
}

void
mr_write_variable (MrCall *call)
{
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    MrValue value = MR_VALUE (0);

    if (is_ready (call, call->target))
      mr_variable_set (call->target, &value);
    mr_column_set (&call->result, call->row, &value, call->arena);
  }
}

void
mr_show_variable (MrCall *call)
{
  MrVariable *variable = call->target;

  mr_call_allocate (call);
  if (variable->owner->borrowed)
    MR_EACH_CALL (call) {
      MrValue value = MR_VALUE (0);

      mr_variable_set (variable, &value);
    }
}

void
mr_keep_last (MrCall *call)
{
  MrVariable *variable = call->target;
  MrValue last = mr_value_copy (&variable->value, call->arena);

  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    if (MR_FLAG (1))
      last = MR_VALUE (0);
    mr_column_set (&call->result, call->row, &last, call->arena);
  }
  mr_variable_set (variable, &last);
}

static void
narrow (MrColumn *column, MrRows rows, MrArena *arena)
{
  if (column->wide)
    mr_column_try_narrow (column, mr_column_present (column, rows, arena), arena);
}

/* Runs the program for the current row. Gives whether the row is left out. */
static gboolean
run_row (MrMachine *m, const MrExpr *expr, MrColumn *result, MrColumn *outputs)
{
  MrValue value;

  m->expr = expr;
  m->slots = mr_machine_slots (m, expr);
  if (!mr_machine_run (m, expr->root, &value)) {
    if (m->leaving.how != MR_LEAVE_JUMP)
      fail_row (m, m->outer->faults);
    if (m->leaving.how != MR_LEAVE_JUMP || m->leaving.target == MR_TARGET_SKIP)
      return m->leaving.how == MR_LEAVE_JUMP;
  }
  if (result)
    give (m, result, &value);
  for (guint i = 0; outputs && i < expr->n_outputs; i++)
    give (m, &outputs[expr->outputs[i].column], &m->slots[expr->outputs[i].local].value);
  return FALSE;
}

gboolean
mr_interpret_row (const MrExpr *expr, MrFrame *frame, guint32 row, MrValue *value)
{
  MrMachine m;

  machine_start_in (&m, frame->arena, frame, NULL);
  enter_row (&m, row);
  m.expr = expr;
  m.slots = mr_machine_slots (&m, expr);

  const gboolean ended = mr_machine_run (&m, expr->root, value);
  if (!ended)
    fail_row (&m, frame->faults);
  mr_arena_free (m.spare);
  return ended;
}

MrRows
mr_interpret (const MrExpr *expr, MrFrame *frame, MrRows *rows, MrColumn *result, MrColumn *outputs,
              MrHost *host)
{
  guint32 *skipped = mr_arena_array (frame->arena, guint32, rows->count), n_skipped = 0,
          first = frame->faults->count;
  g_auto (MrMachine) m;

  machine_start (&m, frame, host);
  if (result)
    *result = mr_column_new (mr_kind_holder (expr->root->type.kind), frame->length, frame->arena);
  for (guint i = 0; outputs && i < expr->n_outputs; i++)
    outputs[expr->outputs[i].column] = mr_column_new (expr->outputs[i].type, frame->length, frame->arena);

  const gboolean puts_ahead = expr->only_puts && frame->runs_ahead && rows->count;
  if (puts_ahead)
    mr_puts_begin (frame, *rows);
  MR_EACH_ROW (row, *rows) {
    begin_row (&m, row);
    if (run_row (&m, expr, result, outputs))
      skipped[n_skipped++] = row;
    if (puts_ahead)
      mr_puts_end_row (frame);
  }
  if (puts_ahead)
    mr_puts_end (frame);
  *rows = mr_faults_spare (frame->faults, first, *rows, frame->arena);
  if (n_skipped)
    *rows = mr_rows_except (*rows, (MrRows){ skipped, n_skipped }, frame->arena);
  if (result)
    narrow (result, *rows, frame->arena);
  for (guint i = 0; outputs && i < expr->n_outputs; i++)
    narrow (&outputs[expr->outputs[i].column], *rows, frame->arena);
  return (MrRows){ skipped, n_skipped };
}
