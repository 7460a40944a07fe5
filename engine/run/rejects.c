#include "engine/run/rejects.h"

#include "engine/data/utf8.h"

enum { REASON, STEP, COLUMN, FILE_NAME, RECORD, OFFSET, ORIGINAL, N_DETAILS };

static const struct {
  const char *name;
  MrType type;
} details[N_DETAILS] = {
  [REASON] = { "reason", MR_TYPE_STRING },    [STEP] = { "step", MR_TYPE_STRING },
  [COLUMN] = { "column", MR_TYPE_STRING },    [FILE_NAME] = { "file", MR_TYPE_STRING },
  [RECORD] = { "record", MR_TYPE_LONG },      [OFFSET] = { "offset", MR_TYPE_LONG },
  [ORIGINAL] = { "original", MR_TYPE_BYTES },
};

MrSchema *
mr_rejects_schema (const MrSchema *input, gboolean text_records)
{
  MrSchema *schema = mr_schema_new ();

  for (guint i = 0; i < input->count; i++)
    mr_schema_add (schema, mr_field_ref (input->fields[i]));
  for (guint i = 0; i < N_DETAILS; i++) {
    g_autoptr (GString) name = g_string_new (details[i].name);

    while (mr_schema_find (input, name->str) >= 0)
      g_string_prepend (name, "reject_");
    mr_schema_add (
        schema, mr_field_new (name->str, i == ORIGINAL && text_records ? MR_TYPE_STRING : details[i].type));
  }
  return schema;
}

gboolean
mr_rejects_read_limit (MrStep *step, GError **error)
{
  return mr_read_limit ("max-rejects", step->common.max_rejects, &step->most_rejects,
                        &step->most_reject_share, error);
}

static guint32
record_of (const MrTask *task, const MrStep *step, const MrFault *fault)
{
  return mr_lineage_record (task->visits[step->rank].input.lineage, fault->row);
}

const char *
mr_fault_message (const MrTask *task, const MrStep *step, const MrFault *fault)
{
  const MrOrigin *origin = &task->origin;
  const MrStep *source = mr_flow_source (task->flow);
  guint32 record = record_of (task, step, fault);

  /* Without a file, a row can be named only by its place among those that the source gave. */
  if (!origin->file && (!source->component->frame || task->visits->outputs->lineage))
    return fault->reason;
  if (!origin->file && source->inlets->len && source->run->options.assignment)
    return mr_arena_printf (task->arena, "a row of %s: %s", source->id, fault->reason);
  if (!origin->file)
    return mr_arena_printf (task->arena, "row %" G_GUINT64_FORMAT " of %s: %s", origin->first + record,
                            source->id, fault->reason);
  if (origin->lines)
    return mr_arena_printf (task->arena, "%s: %s %" G_GUINT64_FORMAT ": %s", origin->file,
                            task->line_name ? task->line_name : "line", origin->lines[record], fault->reason);
  if (step->upstream)
    return mr_arena_printf (task->arena, "%s: record %" G_GUINT64_FORMAT ": %s", origin->file,
                            origin->first + record, fault->reason);
  return mr_arena_printf (task->arena, "%s: record %" G_GUINT64_FORMAT ", byte %" G_GUINT64_FORMAT ": %s",
                          origin->file, origin->first + record, origin->offsets[record] + fault->byte,
                          fault->reason);
}

/* Names and reasons may quote any bytes, and a text column holds only UTF-8. */
static void
set_text (MrColumn *column, guint32 row, MrText text, MrArena *arena)
{
  if (!column->data)
    return;
  if (!text.data) {
    mr_column_set_null (column, row, arena);
  } else if (column->type == MR_TYPE_BYTES || (mr_is_utf8 (text) && !memchr (text.data, '\0', text.size))) {
    column->texts[row] = mr_text_copy (text, arena);
  } else {
    g_autofree char *valid = g_utf8_make_valid (text.data, (gssize) text.size);
    column->texts[row] = mr_text_copy (mr_text_of (valid), arena);
  }
}

static void
describe (const MrTask *task, const MrStep *step, const MrFault *fault, MrColumn *columns, guint32 row)
{
  const MrOrigin *origin = &task->origin;
  guint32 record = record_of (task, step, fault);
  MrArena *arena = task->arena;

  set_text (&columns[REASON], row, mr_text_of (fault->reason), arena);
  set_text (&columns[STEP], row, mr_text_of (step->id), arena);
  set_text (&columns[COLUMN], row, fault->column ? mr_text_of (fault->column) : (MrText){ 0 }, arena);
  if (!origin->file) {
    for (guint i = FILE_NAME; i < N_DETAILS; i++)
      if (columns[i].data)
        mr_column_set_null (&columns[i], row, arena);
    return;
  }
  set_text (&columns[FILE_NAME], row, mr_text_of (origin->file), arena);
  columns[RECORD].ints[row] = (gint64) (origin->lines ? origin->lines[record] : origin->first + record);
  columns[OFFSET].ints[row] = (gint64) origin->offsets[record];
  set_text (&columns[ORIGINAL], row, origin->records[record], arena);
}

static void
emit_rejects (MrTask *task, const MrStep *step, const MrVisit *visit, const guint32 *rows)
{
  const MrOutlet *outlet = mr_step_outlet (step, mr_step_reject_port (step));
  guint n_input = outlet->schema->count - N_DETAILS;
  guint32 count = visit->faults.count;
  const MrColumn *values = step->rejects_have_values ? visit->outputs->columns : visit->input.columns;
  MrColumn *columns = mr_arena_array0 (task->arena, MrColumn, outlet->schema->count);

  for (guint i = 0; i < n_input; i++)
    if (outlet->needed[i])
      columns[i] = mr_column_take (&values[i], rows, count, task->arena);
  for (guint i = n_input; i < outlet->schema->count; i++)
    if (outlet->needed[i] || outlet->schema->fields[i]->type == MR_TYPE_LONG)
      columns[i] = mr_column_new (outlet->schema->fields[i]->type, count, task->arena);
  for (guint32 i = 0; i < count; i++)
    describe (task, step, &visit->faults.items[i], columns + n_input, i);
  mr_task_emit (task, mr_step_reject_port (step),
                mr_batch_derive (&visit->input, columns, rows, count, task->arena));
}

typedef struct {
  guint32 record;
  const MrStep *step;
  const MrFault *fault;
} Rejected;

static int
compare_records (gconstpointer a, gconstpointer b, gpointer unused)
{
  guint32 x = ((const Rejected *) a)->record, y = ((const Rejected *) b)->record;

  return (x > y) - (x < y);
}

/* Makes the source's rejects anew, with those of the step after it. */
static void
emit_at_source (MrTask *task)
{
  const MrStep *source = mr_flow_source (task->flow);
  Rejected *all = NULL;
  guint32 count = 0;

  for (guint rank = 0; rank <= task->step->rank; rank++) {
    const MrStep *step = task->flow->steps->pdata[rank];
    const MrFaults *faults = &task->visits[rank].faults;

    for (guint32 i = 0; i < faults->count; i++)
      mr_arena_append (task->arena, all, count,
                       ((Rejected){ record_of (task, step, &faults->items[i]), step, &faults->items[i] }));
  }
  g_qsort_with_data (all, (int) count, sizeof *all, compare_records, NULL);

  const MrSchema *schema = mr_step_outlet (source, mr_step_reject_port (source))->schema;
  MrColumn *columns = mr_arena_array (task->arena, MrColumn, schema->count);
  guint32 *records = mr_arena_array (task->arena, guint32, count);
  for (guint i = 0; i < schema->count; i++)
    columns[i] = mr_column_new (schema->fields[i]->type, count, task->arena);
  for (guint32 i = 0; i < count; i++) {
    records[i] = all[i].record;
    describe (task, all[i].step, all[i].fault, columns, i);
  }
  task->visits->outputs[mr_step_reject_port (source)] =
      mr_batch_derive (&task->visits->input, columns, records, count, task->arena);
}

static void
report_dropped (MrTask *task, const MrStep *step, const MrVisit *visit)
{
  MrPrint *warnings = mr_arena_array (task->arena, MrPrint, visit->faults.count);

  for (guint32 i = 0; i < visit->faults.count; i++) {
    const MrFault *fault = &visit->faults.items[i];
    const char *message = mr_arena_printf (task->arena, "%s: %s%s", step->id,
                                           step->upstream || step->component->frame ? "dropped a row: " : "",
                                           mr_fault_message (task, step, fault));

    warnings[i] =
        (MrPrint){ fault->row, TRUE, mr_text_of (mr_log_line (MR_LOG_WARNING, message, task->arena)) };
  }
  mr_task_print (task, warnings, visit->faults.count);
}

void
mr_rejects_route (MrTask *task)
{
  MrStep *step = task->step;
  MrVisit *visit = &task->visits[step->rank];

  if (visit->faults.count == 0)
    return;
  mr_faults_settle (&visit->faults);

  guint32 *rows = mr_arena_array (task->arena, guint32, visit->faults.count);
  for (guint32 i = 0; i < visit->faults.count; i++)
    rows[i] = visit->faults.items[i].row;
  visit->rejected = (MrRows){ rows, visit->faults.count };

  const MrStep *holder = step->common.reject_at_source ? mr_flow_source (task->flow) : step;
  gboolean taken = mr_step_connected (holder, mr_step_reject_port (holder));
  if (taken && holder == step)
    emit_rejects (task, step, visit, rows);
  else if (taken)
    emit_at_source (task);
  else if (step->common.die_on_error)
    mr_task_fail_at (task, step, visit->faults.items[0]);
  else if (step->run->options.log_level >= MR_LOG_WARNING && !step->is_echo)
    report_dropped (task, step, visit);
}

void
mr_rejects_enforce_count (MrTask *task, MrStep *step)
{
  const MrFaults *faults = &task->visits[step->rank].faults;
  guint64 allowed = step->most_rejects - step->counts.rejected;

  if (faults->count <= allowed || mr_step_is_inlet (step))
    return;

  MrFault fault = faults->items[allowed];
  fault.reason = mr_arena_printf (task->arena, "%s (one bad row more than max-rejects=\"%s\" allows)",
                                  fault.reason, step->common.max_rejects);
  mr_task_fail_at (task, step, fault);
}

static gboolean
fail_too_many (const MrStep *step, GError **error)
{
  return mr_fail (error, MR_ERROR_DATA,
                  "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                  " rows are bad, more than max-rejects=\"%s\" allows. The last: %s",
                  step->counts.rejected, step->counts.rows_in, step->common.max_rejects, step->error_message);
}

gboolean
mr_rejects_check_count (const MrStep *step, GError **error)
{
  return step->counts.rejected <= step->most_rejects || fail_too_many (step, error);
}

gboolean
mr_rejects_check_share (const MrStep *step, GError **error)
{
  const MrCounts *counts = &step->counts;

  /* A cluster's driver has the sums of all the tasks. */
  if (counts->rejected == 0 || g_strcmp0 (step->common.max_rejects, "100%") == 0
      || step->run->options.assignment)
    return TRUE;

  gboolean all_are_bad = (mr_step_is_reader (step) && counts->lines == 0)
                         || (step->common.reject_at_source && counts->rejected == counts->rows_in);
  /* The good ones may be in the other shares. */
  if (all_are_bad && step->share.count > 1)
    mr_run_log (step->run, MR_LOG_WARNING, "%s: no record of this share is good", step->id);
  else if (all_are_bad)
    return mr_fail (error, MR_ERROR_DATA,
                    "no record is good, and %" G_GUINT64_FORMAT " are bad. The last: %s", counts->rejected,
                    step->error_message);
  return (double) counts->rejected / (double) counts->rows_in
             <= step->most_reject_share * (1 + 4 * DBL_EPSILON)
         || fail_too_many (step, error);
}
