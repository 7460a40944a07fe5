#include "engine/run/trace.h"

#include "engine/run/task.h"

enum { MOST_FIELDS = 8192 };

gboolean
mr_task_locate (MrTask *task, const MrStep *step, guint32 row, MrRecordPlace *place)
{
  const MrOrigin *origin = &task->origin;
  MrStep *source = mr_flow_source (task->flow), *current = task->step;
  guint32 record = mr_lineage_record (task->visits[step->rank].input.lineage, row);

  if (!origin->file)
    return FALSE;
  *place = (MrRecordPlace){ source->id,
                            origin->file,
                            !origin->lines    ? "record"
                            : task->line_name ? task->line_name
                                              : "line",
                            origin->lines ? origin->lines[record] : origin->first + record,
                            origin->offsets[record],
                            .bytes = origin->records[record] };
  task->step = source;
  if (source->component->locate)
    source->component->locate (source, task, record, place);
  task->step = current;
  return TRUE;
}

void
mr_place_add_field (MrRecordPlace *place, const char *name, gsize start, gsize size, MrArena *arena)
{
  if (start <= place->bytes.size && place->n_fields < MOST_FIELDS)
    mr_arena_append (arena, place->fields, place->n_fields,
                     ((MrFieldBytes){ name, start, MIN (size, place->bytes.size - start) }));
}

/* Columns */

static gboolean
is_name_byte (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '-' || (c & 0x80);
}

static gboolean
mentions (const char *code, const char *name)
{
  for (const char *at = code; *at; at += *at != '\0') {
    const char *start = at;

    while (is_name_byte (*at))
      at++;

    g_autofree char *word = g_strndup (start, at - start);
    if (mr_name_equal (word, name))
      return TRUE;
  }
  return FALSE;
}

/* The innermost members that the code names. Gives whether there were any. */
static gboolean
add_members (MrTrace *trace, const MrField *field, const char *path, const char *code)
{
  const MrSchema *members = field->type == MR_TYPE_LIST ? field->members->fields[0]->members : field->members;
  gboolean found = FALSE;

  for (guint i = 0; members && i < members->count; i++) {
    g_autofree char *inner = g_strconcat (path, ".", members->fields[i]->name, NULL);

    if (add_members (trace, members->fields[i], inner, code)) {
      found = TRUE;
    } else if (mentions (code, members->fields[i]->name)) {
      g_ptr_array_add (trace->fields, g_steal_pointer (&inner));
      found = TRUE;
    }
  }
  return found;
}

typedef struct {
  void *params;
  gboolean *input;
} Marker;

static gboolean
mark_column_param (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Marker *marker = data;
  int column = param->kind == MR_PARAM_COLUMN ? G_STRUCT_MEMBER (int, marker->params, offset) : MR_UNSET;

  if (column != MR_UNSET)
    marker->input[column] = TRUE;
  return TRUE;
}

/* Without the component's word, a column is its namesake in the input, or else is made of all that the
 * step's parameters and code read. */
static void
guess_reads (const MrStep *step, guint port, guint column, MrReads *reads)
{
  const MrField *field = mr_step_outlet (step, port)->schema->fields[column];
  gboolean is_passed = column < step->input->count && step->input->fields[column] == field;
  int namesake = is_passed ? (int) column : mr_schema_find (step->input, field->name);

  if (namesake >= 0)
    reads->input[namesake] = TRUE;
  if (port == mr_step_reject_port (step) || (namesake >= 0 && !step->variables))
    return;
  reads->is_computed = TRUE;
  mr_params_visit (step->component->params, mark_column_param, &(Marker){ step->params, reads->input });
  for (guint i = 0; i < step->exprs->len; i++)
    mr_expr_mark_used (step->exprs->pdata[i], 0, reads->input);
}

/* Takes the columns that `wanted` marks one step upstream. Gives those of the step's input. */
static gboolean *
step_back (const MrStep *step, guint port, const gboolean *wanted, MrReads *reads)
{
  const MrSchema *schema = mr_step_outlet (step, port)->schema;

  reads->input = g_new0 (gboolean, step->input->count + 1);
  for (guint column = 0; column < schema->count; column++)
    if (wanted[column] && step->component->trace && port != mr_step_reject_port (step))
      step->component->trace (step, port, column, reads);
    else if (wanted[column])
      guess_reads (step, port, column, reads);
  return g_steal_pointer (&reads->input);
}

static MrTrace
trace_output (const MrStep *step, guint port, guint column, const char *member)
{
  g_autoptr (GString) code = g_string_new (member);
  g_autofree gboolean *wanted = g_new0 (gboolean, mr_step_outlet (step, port)->schema->count);
  MrReads reads = { .code = code };

  wanted[column] = TRUE;
  for (; step->upstream; port = step->upstream_port, step = step->upstream) {
    g_autofree gboolean *later = wanted;

    wanted = step_back (step, port, later, &reads);
  }

  const MrSchema *schema = mr_step_outlet (step, port)->schema;
  MrTrace trace = { g_ptr_array_new_with_free_func (g_free), reads.is_computed, reads.lookup };
  for (guint i = 0; i < schema->count; i++)
    if (wanted[i] && !add_members (&trace, schema->fields[i], schema->fields[i]->name, code->str))
      g_ptr_array_add (trace.fields, g_strdup (schema->fields[i]->name));
  return trace;
}

MrTrace
mr_trace_input (const MrStep *step, guint column, const char *member)
{
  return trace_output (step->upstream, step->upstream_port, column, member);
}

MrTrace
mr_trace_fault (const MrStep *step, const char *column)
{
  int found = -1;

  for (guint port = 0; column && step->upstream && port < mr_step_reject_port (step); port++)
    if ((found = mr_schema_find (mr_step_outlet (step, port)->schema, column)) >= 0)
      return trace_output (step, port, found, NULL);
  if (column && step->upstream && (found = mr_schema_find (step->input, column)) >= 0)
    return mr_trace_input (step, found, NULL);

  MrTrace trace = { .fields = g_ptr_array_new_with_free_func (g_free) };
  if (column && !step->upstream)
    g_ptr_array_add (trace.fields, g_strdup (column));
  return trace;
}

void
mr_trace_clear (MrTrace *trace)
{
  g_clear_pointer (&trace->fields, g_ptr_array_unref);
}

const char *
mr_trace_gatherer (const MrStep *step)
{
  const MrStep *source = mr_flow_source (step->flow);

  return source->inlets->len ? source->id : NULL;
}
