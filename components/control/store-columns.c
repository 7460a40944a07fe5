/* Gives stored rows the columns that their reader declares. A value of another type goes by way of its text.
 */
#include "components/control/store-private.h"
#include "engine/data/convert.h"

static const MrParam column_params[] = {
  { MR_INCLUDE (MrStoreColumn, declared, mr_declared_params) },
  { .name = "of",
    MR_TEXT (MrStoreColumn, of),
    .defaults_to_name = TRUE,
    .doc = "The stored column, if it has another name." },
  { .name = NULL },
};

const MrParam mr_store_reading_params[] = {
  { .name = "column",
    MR_ELEMENTS (MrStoreReading, columns, MrStoreColumn, column_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "A column of the rows. A stored value of another type is converted by way of its text." },
  { .name = "schema-of",
    MR_SCHEMA (MrStoreReading, model),
    .doc = "STEP or STEP.OUTPUT, whose columns come before any that are declared." },
  { .name = "match",
    MR_CHOICE (MrStoreReading, by_position, MR_CHOICES ("name", "position")),
    .fallback = "name",
    .early = TRUE,
    .doc = "How a column is found in the stored rows. By position, one that they lack is null." },
  { .name = NULL },
};

gboolean
mr_store_reading_bind (MrStep *step, MrStoreReading *reading, GError **error)
{
  if (!reading->model && reading->columns->len == 0 && !reading->by_position)
    return TRUE;

  MrSchema *schema = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  for (guint i = 0; reading->model && i < reading->model->count; i++)
    mr_schema_add (schema, mr_field_ref (reading->model->fields[i]));
  for (guint i = 0; i < reading->columns->len; i++) {
    const MrStoreColumn *column = reading->columns->pdata[i];
    MrField *field =
        mr_schema_find (schema, column->declared.name) < 0
                || mr_fail (error, MR_ERROR_INVALID, "the name %s is used twice", column->declared.name)
            ? mr_declared_field (&column->declared, NULL, error)
            : NULL;

    if (!field)
      return mr_step_blame (step, column->node);
    mr_schema_add (schema, field);
  }
  reading->schema = schema;
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static gboolean
is_alike (const MrField *a, const MrField *b)
{
  if (a->type != b->type || (a->members && a->members->count != b->members->count))
    return FALSE;
  for (guint i = 0; a->members && i < a->members->count; i++)
    if (!is_alike (a->members->fields[i], b->members->fields[i]))
      return FALSE;
  return TRUE;
}

typedef struct {
  const MrField *from, *to;
  MrSpelling written, read;
  gboolean by_text; /* even where the type stays */
} Conversion;

/* Gives NULL, or why not. */
static const char *
convert_value (const Conversion *conversion, MrValue *value, MrArena *arena)
{
  MrType type = conversion->to->type;

  if (value->null || type == MR_TYPE_OBJECT || (value->type == type && !conversion->by_text))
    return NULL;

  MrText text = mr_value_format (value, &conversion->written, arena);
  value->null = text.size == 0 && type != MR_TYPE_STRING;
  return value->null ? NULL : mr_value_parse (type, text, &conversion->read, arena, value);
}

static MrColumn
convert (Conversion conversion, const MrColumn *column, MrRows rows, MrFrame *frame)
{
  GTimeZone *zone = mr_env_settings (frame->env)->zone;
  MrColumn result = mr_column_new (conversion.to->type, column->length, frame->arena);

  conversion.written = mr_spelling_of (conversion.from, zone);
  conversion.read = mr_spelling_of (conversion.to, zone);
  MR_EACH_ROW (row, rows) {
    MrValue value = mr_column_get (column, row);
    const char *reason = convert_value (&conversion, &value, frame->arena);

    if (reason || value.null)
      mr_column_set_null (&result, row, frame->arena);
    else
      mr_column_set (&result, row, &value, frame->arena);
    if (reason)
      mr_faults_add (
          frame->faults, frame->arena,
          (MrFault){ .row = row,
                     .column = conversion.to->name,
                     .reason = mr_arena_printf (frame->arena, "%s: %s", conversion.to->name, reason) });
  }
  mr_spelling_clear (&conversion.written);
  mr_spelling_clear (&conversion.read);
  return result;
}

static gboolean
take_column (const MrStoreShape *shape, const MrColumn *stored, int number, const MrField *to, MrFrame *frame,
             MrColumn *result, GError **error)
{
  const MrField *from = shape->schema->fields[number];
  gboolean by_text = shape->as_text && from->pattern;

  if (is_alike (from, to) && !by_text)
    *result = stored[number];
  else if (from->members || to->members)
    return mr_fail (error, MR_ERROR_DATA, "the stored column %s does not have the members that are declared",
                    from->name);
  else
    *result = convert ((Conversion){ from, to, .by_text = by_text }, &stored[number],
                       mr_rows_all (frame->length), frame);
  return TRUE;
}

static const char *
stored_name (const MrStoreReading *reading, guint number)
{
  const guint first_declared = reading->schema->count - reading->columns->len;
  const MrStoreColumn *column =
      number < first_declared ? NULL : reading->columns->pdata[number - first_declared];

  return column && column->of ? column->of : reading->schema->fields[number]->name;
}

static gboolean
take_columns (const MrStoredRows *stored, const MrStoreReading *reading, MrFrame *frame, MrColumn *columns,
              GError **error)
{
  const MrSchema *written = stored->shape->schema;
  const MrColumn *unpacked = mr_unpack (stored->shape->packer, stored->packed, stored->count, frame->arena);

  for (guint i = 0; i < reading->schema->count; i++) {
    const MrField *field = reading->schema->fields[i];
    const char *name = stored_name (reading, i);
    int number = reading->by_position ? (int) i : mr_schema_find (written, name);

    if (number < 0) {
      g_autofree char *hint = mr_schema_suggest (written, name);
      return mr_fail (error, MR_ERROR_DATA, "the stored rows have no column \"%s\".%s", name, hint);
    }
    if (number >= (int) written->count)
      columns[i] = mr_column_new_null (field, stored->count, frame->arena);
    else if (!take_column (stored->shape, unpacked, number, field, frame, &columns[i], error))
      return FALSE;
  }
  return TRUE;
}

void
mr_stored_rows_emit (const MrStoredRows *stored, const MrStoreReading *reading, MrTask *task,
                     const MrBatch *batch)
{
  MrFrame *frame = mr_task_frame (task);
  MrColumn *columns = mr_arena_array (frame->arena, MrColumn, reading->schema->count);
  guint first_declared = reading->schema->count - reading->columns->len;
  MrBatch out = *batch;
  GError *error = NULL;

  if (!take_columns (stored, reading, frame, columns, &error)) {
    mr_task_fail_with (task, error);
    return;
  }
  out.columns = columns;
  out.rows = mr_faults_spare (frame->faults, 0, out.rows, frame->arena);
  for (guint i = first_declared; i < reading->schema->count; i++)
    out.rows = mr_column_fit (&columns[i], out.rows, reading->schema->fields[i], frame->arena, frame->faults);
  mr_task_emit (task, 0, out);
}
