/* Decodes a column of bytes. The rows keep their other columns, and the decoded ones follow. */
#include "components/mainframe/column-params.h"
#include "components/mainframe/findings.h"
#include "formats/cobol/decode/reader.h"

enum { SHORT_IN_TEXT, SHORT_REJECT };

typedef struct {
  int field, short_rows;
  gboolean reject_values;
  char *record, *skip;
  MrLayoutParams layout;
  MrRecordParams records;
  MrColumnParams columns;

  const MrRules *rules;
  MrReader *reader;
  const MrFindings *findings;
  const MrSchema *decoded;
  guint n_kept, n_decoded;
} ExtractParams;

static const MrStream *
bind_stream (MrStep *step, ExtractParams *params, const MrLayout *layout, GError **error)
{
  MrRules *rules = mr_record_params_bind (step, &params->records, layout, 0, error);
  g_autoptr (GArray) changes = mr_field_changes_new ();
  MrStreamOptions options = { 0 };

  if (rules && params->record)
    options.type = mr_find_type (layout, params->record, error);
  if (!rules || (params->record && (!options.type || !mr_rules_name_type (rules, options.type, TRUE, error)))
      || !mr_rules_finish (rules, error)
      || !mr_column_params_apply (step, &params->columns, layout, params->records.names, changes, &options,
                                  error))
    return NULL;

  const MrFamilies *families = mr_record_params_families (step, &params->records, rules, FALSE, NULL, error);
  if (!families)
    return NULL;
  params->rules = rules;
  params->reader = mr_step_own (step, mr_reader_new (rules, families, options.any_surplus),
                                (GDestroyNotify) mr_reader_free);
  if (mr_reader_is_ordered (params->reader) || mr_rules_required (rules)) {
    mr_fail (error, MR_ERROR_INVALID,
             "`position` and `parent` are about whole files, so only file-input-ebcdic has them");
    return NULL;
  }
  return mr_reader_add_stream (params->reader, &options, error);
}

static gboolean
set_schema (MrStep *step, ExtractParams *params, const MrSchema *decoded, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  for (guint i = 0; i < input->count; i++)
    if (i != (guint) params->field)
      mr_schema_add (schema, mr_field_ref (input->fields[i]));
  mr_list_members (decoded, members);
  for (guint i = 0; i < members->len; i++) {
    const char *name = ((const MrField *) members->pdata[i])->name;

    if (mr_schema_find (schema, name) >= 0)
      return mr_fail (
          error, MR_ERROR_INVALID,
          "the rows have a column %s already. If it was read from these records, name it in `skip`", name);
  }
  params->n_kept = schema->count;
  params->decoded = decoded;
  params->n_decoded = decoded->count;
  for (guint i = 0; i < decoded->count; i++)
    mr_schema_add (schema, mr_field_ref (decoded->fields[i]));
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static gboolean
extract_bind (MrStep *step, GError **error)
{
  ExtractParams *params = mr_step_params (step);
  const MrField *bytes = mr_step_input (step)->fields[params->field];

  if (bytes->type != MR_TYPE_BYTES)
    return mr_fail (error, MR_ERROR_INVALID,
                    "field: %s is of type %s; give it type=\"bytes\" where it is read", bytes->name,
                    mr_type_name (bytes->type));

  const MrLayout *layout = mr_layout_params_bind (step, &params->layout, bytes, params->skip, error);
  const MrStream *stream = layout ? bind_stream (step, params, layout, error) : NULL;
  if (!stream)
    return FALSE;
  if (params->reject_values && params->columns.rows_of)
    return mr_fail (error, MR_ERROR_INVALID, "reject-values and rows-of do not go together");
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  params->findings = mr_findings_new (step, params->rules, NULL);
  mr_note_bytes_fields (&params->layout, bytes, mr_stream_schema (stream));
  return set_schema (step, params, mr_stream_schema (stream), error);
}

static guint
input_column (const ExtractParams *params, guint kept)
{
  return kept + (kept >= (guint) params->field);
}

static void
extract_need (MrStep *step)
{
  const ExtractParams *params = mr_step_params (step);

  mr_step_need (step, params->field);
  for (guint i = 0; i < params->n_kept; i++)
    if (mr_step_needed (step, 0)[i])
      mr_step_need (step, input_column (params, i));
}

/* The rows that have bytes; the others are bad. */
static MrRows
rows_with_bytes (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ExtractParams *params = mr_step_params (step);
  const MrColumn *bytes = &batch->columns[params->field];
  const char *name = mr_step_input (step)->fields[params->field]->name;
  MrArena *arena = mr_task_arena (task);

  if (!bytes->nulls)
    return batch->rows;
  MR_EACH_ROW (row, batch->rows)
    if (bytes->nulls[row])
      mr_faults_add (mr_task_faults (task), arena,
                     (MrFault){ row, 0, name, mr_arena_printf (arena, "%s is null", name) });
  return mr_rows_where (batch->rows, bytes->nulls, FALSE, arena);
}

/* The decoded columns with the input's rows, in which a bad row has its values up to the first bad one. */
static void
emit_in_place (MrStep *step, MrTask *task, const MrBatch *batch, const MrStreamRows *decoded,
               const guint32 *from)
{
  const ExtractParams *params = mr_step_params (step);
  const MrFaults *faults = mr_task_faults (task);
  MrArena *arena = mr_task_arena (task);
  MrColumn *columns = mr_arena_array (arena, MrColumn, params->n_kept + params->n_decoded);
  guint32 *places =
      memset (mr_arena_array (arena, guint32, batch->length), 0xFF, batch->length * sizeof *places);
  int *first_bad = mr_arena_array (arena, int, faults->count);

  for (guint32 i = 0; i < decoded->length; i++)
    places[from[i]] = i;
  for (guint32 i = 0; i < faults->count; i++)
    first_bad[i] = faults->items[i].column ? mr_schema_find (params->decoded, faults->items[i].column) : -1;
  for (guint i = 0; i < params->n_kept; i++)
    columns[i] = batch->columns[input_column (params, i)];
  for (guint column = 0; column < params->n_decoded; column++) {
    for (guint32 i = 0; i < faults->count; i++)
      if (first_bad[i] <= (int) column)
        places[faults->items[i].row] = MR_NO_ROW;
    columns[params->n_kept + column] =
        mr_column_take (&decoded->columns[column], places, batch->length, arena);
  }

  const guint32 *good =
      mr_rows_compose (from, mr_rows_index (decoded->rows, arena), decoded->rows.count, arena);
  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, { good, decoded->rows.count }, batch->lineage });
}

static void
extract_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ExtractParams *params = mr_step_params (step);
  const gboolean *needed = mr_step_needed (step, 0);
  MrArena *arena = mr_task_arena (task);
  MrRows rows = rows_with_bytes (step, task, batch);
  const guint32 *index = mr_rows_index (rows, arena);
  MrOrigin records = { .count = rows.count,
                       .records =
                           mr_column_take (&batch->columns[params->field], index, rows.count, arena).texts };
  MrReading *reading = mr_reading_new (params->rules, &records, NULL, FALSE, arena);
  MrStreamRows decoded;

  if (params->short_rows == SHORT_REJECT)
    reading->pass->ending = MR_ENDS_NOWHERE;
  mr_reader_sort (params->reader, reading);

  MrRows left =
      mr_reader_decode (params->reader, reading, &(const gboolean *){ needed + params->n_kept }, &decoded);
  mr_task_filter (task, (MrRows){ mr_rows_compose (index, left.index, left.count, arena), left.count });
  mr_findings_report (params->findings, task, reading, rows);

  const guint32 *from = mr_rows_compose (index, decoded.records, decoded.length, arena);
  if (params->reject_values) {
    emit_in_place (step, task, batch, &decoded, from);
    return;
  }

  MrColumn *columns = mr_arena_array0 (arena, MrColumn, params->n_kept + params->n_decoded);
  for (guint i = 0; i < params->n_kept; i++)
    if (needed[i])
      columns[i] = mr_column_take (&batch->columns[input_column (params, i)], from, decoded.length, arena);
  memcpy (columns + params->n_kept, decoded.columns, params->n_decoded * sizeof *columns);

  MrBatch derived = mr_batch_derive (batch, columns, from, decoded.length, arena);
  mr_task_emit (task, 0, mr_batch_select (&derived, decoded.rows));
}

static const MrParam extract_params[] = {
  { .name = "field",
    MR_COLUMN (ExtractParams, field),
    .required = TRUE,
    .doc = "The column of bytes. Its code page and dialect are the defaults here." },
  { .name = "record",
    MR_TEXT (ExtractParams, record),
    .main = TRUE,
    .early = TRUE,
    .doc = "The 01 level or REDEFINES branch that the bytes are, if the copybook has several." },
  { .name = "skip",
    MR_TEXT (ExtractParams, skip),
    .main = TRUE,
    .early = TRUE,
    .doc = "Items that were read already and take no bytes, with commas between." },
  { .name = "short-rows",
    MR_CHOICE (ExtractParams, short_rows, MR_CHOICES ("in-text", "reject")),
    .fallback = "in-text",
    .doc = "Whether the bytes may end inside or before text, as a variable record may." },
  { .name = "reject-values",
    MR_BOOLEAN (ExtractParams, reject_values),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether a reject has the output's columns in place of the input's, null from the first bad one "
           "on." },
  { MR_INCLUDE (ExtractParams, layout, mr_layout_params), .early = TRUE },
  { MR_INCLUDE (ExtractParams, records, mr_record_params), .early = TRUE },
  { MR_INCLUDE (ExtractParams, columns, mr_column_params), .early = TRUE },
  { .name = NULL },
};

const MrComponent mr_extract_ebcdic_fields = {
  .name = "extract-ebcdic-fields",
  .summary = "Decode a column of bytes, as a COBOL copybook describes them.",
  .family = "mainframe",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The other columns, and then the decoded ones." }),
  .params_size = sizeof (ExtractParams),
  .params = extract_params,
  .bind = extract_bind,
  .need = extract_need,
  .push = extract_push,
};
