#include "designer/answers/shown-rows.h"

#include "designer/answers/places.h"
#include "engine/data/convert.h"
#include "formats/json/writer.h"

enum { MOST_ROWS = 1000, MOST_WEIGHT = 2 << 20, LONGEST_CELL = 1000, LONGEST_WHOLE_CELL = 4 << 20 };

struct MrShownRows {
  gint64 only_row, n_rows;
  GTimeZone *zone;
  GString *rows, *records; /* the entries of JSON lists */
  GString *nested;
  MrPlaces *places;
};

MrShownRows *
mr_shown_rows_new (gint64 only_row)
{
  const MrShownRows shown = { only_row, .rows = g_string_new (NULL), .records = g_string_new (NULL),
                              .nested = g_string_new (NULL), .places = mr_places_new () };

  return g_memdup2 (&shown, sizeof shown);
}

void
mr_shown_rows_free (MrShownRows *self)
{
  g_string_free (self->rows, TRUE);
  g_string_free (self->records, TRUE);
  g_string_free (self->nested, TRUE);
  mr_places_free (self->places);
  g_free (self);
}

/* Cells */

static GString *
separate (GString *json)
{
  return json->len && !strchr ("[{:", json->str[json->len - 1]) ? g_string_append_c (json, ',') : json;
}

static void
append_quoted (GString *json, MrText text, MrArena *arena)
{
  MrText escaped = mr_json_escape (mr_text_copy (text, arena), FALSE, arena);

  g_string_append_c (g_string_append_len (g_string_append_c (json, '"'), escaped.data, (gssize) escaped.size),
                     '"');
}

/* `row` is MR_NO_ROW under a group that is null. */
static gboolean
is_null (const MrColumn *column, guint32 row)
{
  return row == MR_NO_ROW || mr_column_is_null (column, row)
         || (column->type == MR_TYPE_OBJECT && mr_column_get (column, row).null);
}

static guint32
row_in_members (const MrColumn *column, guint32 row)
{
  return is_null (column, row) ? MR_NO_ROW : column->member_rows ? column->member_rows[row] : row;
}

static MrText
spell (const MrShownRows *self, const MrColumn *column, guint32 row, MrArena *arena)
{
  MrValue value = mr_column_get (column, row);

  return mr_value_format (&value, &(MrSpelling){ .zone = self->zone }, arena);
}

static void
append_nested (MrShownRows *self, const MrField *field, const MrColumn *column, guint32 row, MrArena *arena)
{
  GString *json = separate (self->nested);

  if (is_null (column, row)) {
    g_string_append (json, "null");
  } else if (field->type == MR_TYPE_LIST) {
    g_string_append_c (json, '[');
    for (guint32 entry = column->offsets[row]; entry < column->offsets[row + 1]; entry++)
      append_nested (self, field->members->fields[0], column->members, entry, arena);
    g_string_append_c (json, ']');
  } else if (field->type == MR_TYPE_STRUCT) {
    g_string_append_c (json, '{');
    for (guint i = 0; i < field->members->count; i++) {
      mr_json_append_string (separate (json), field->members->fields[i]->name);
      g_string_append_c (json, ':');
      append_nested (self, field->members->fields[i], &column->members[i], row_in_members (column, row),
                     arena);
    }
    g_string_append_c (json, '}');
  } else if (mr_type_is_number (field->type) || field->type == MR_TYPE_BOOLEAN) {
    MrText text = spell (self, column, row, arena);

    g_string_append_len (json, text.data, (gssize) text.size);
  } else {
    append_quoted (json, spell (self, column, row, arena), arena);
  }
}

static void
append_text (MrShownRows *self, MrText text, MrArena *arena)
{
  gsize size = self->only_row < 0 ? LONGEST_CELL : LONGEST_WHOLE_CELL;

  if (text.size <= size) {
    append_quoted (separate (self->rows), text, arena);
    return;
  }
  while (size && (text.data[size] & 0xC0) == 0x80)
    size--;
  g_string_append_printf (separate (self->rows), "{\"size\":%zu,\"start\":", text.size);
  append_quoted (self->rows, (MrText){ text.data, size }, arena);
  g_string_append_c (self->rows, '}');
}

static void
append_cells (MrShownRows *self, const MrField *field, const MrColumn *column, guint32 row, MrArena *arena)
{
  if (field->type == MR_TYPE_STRUCT) {
    guint32 inner = row == MR_NO_ROW ? row : row_in_members (column, row);

    for (guint i = 0; i < field->members->count; i++)
      append_cells (self, field->members->fields[i], inner == MR_NO_ROW ? NULL : &column->members[i], inner,
                    arena);
  } else if (is_null (column, row)) {
    g_string_append (separate (self->rows), "null");
  } else if (field->type == MR_TYPE_LIST) {
    g_string_truncate (self->nested, 0);
    append_nested (self, field, column, row, arena);
    append_text (self, (MrText){ self->nested->str, self->nested->len }, arena);
  } else {
    append_text (self, spell (self, column, row, arena), arena);
  }
}

static void
append_row (MrShownRows *self, const MrStep *tap, MrTask *task, const MrBatch *batch, guint32 row)
{
  const MrSchema *schema = mr_step_input (tap);

  g_string_append_c (separate (self->rows), '[');
  for (guint i = 0; i < schema->count; i++)
    append_cells (self, schema->fields[i], &batch->columns[i], row, mr_task_arena (task));
  g_string_append_c (self->rows, ']');
  g_string_append_printf (separate (self->records), "%d", mr_places_add (self->places, task, tap, row));
}

static gboolean
is_full (const MrShownRows *self)
{
  return self->only_row >= 0
             ? self->n_rows > self->only_row
             : self->n_rows == MOST_ROWS || self->rows->len + mr_places_weight (self->places) > MOST_WEIGHT;
}

gboolean
mr_shown_rows_take (const MrStep *tap, MrTask *task, const MrBatch *batch, gpointer shown)
{
  MrShownRows *self = shown;

  self->zone = mr_env_settings (mr_step_env (tap))->zone;
  for (guint32 i = 0; i < batch->rows.count && !is_full (self); i++, self->n_rows++)
    if (self->only_row < 0 || self->n_rows == self->only_row)
      append_row (self, tap, task, batch, mr_rows_at (batch->rows, i));
  return !is_full (self);
}

/* Columns */

/* `path` has the names of the groups around the field, each with a period after it. */
static void
say_columns (MrAnswer *answer, const MrStep *tap, guint column, const MrField *field, const char *path)
{
  if (field->type == MR_TYPE_STRUCT) {
    g_autofree char *inner = g_strconcat (path, field->name, ".", NULL);

    for (guint i = 0; i < field->members->count; i++)
      say_columns (answer, tap, column, field->members->fields[i], inner);
    return;
  }

  g_autofree char *member = *path ? g_strconcat (path, field->name, NULL) : NULL;
  g_auto (MrTrace) trace = mr_trace_input (tap, column, member ? strchr (member, '.') + 1 : NULL);
  mr_say_object (answer, NULL);
  mr_say_text (answer, "name", field->name);
  mr_say_text (answer, "group", path);
  mr_say_text (answer, "type", mr_type_name (field->type));
  if (field->length != MR_UNSET)
    mr_say_number (answer, "length", field->length);
  if (field->scale != MR_UNSET)
    mr_say_number (answer, "scale", field->scale);
  mr_say_trace (answer, &trace);
  mr_say_end (answer);
}

static void
say_entries (MrAnswer *answer, const char *key, const GString *entries)
{
  mr_say_list (answer, key);
  mr_say_json (answer, NULL, (MrText){ entries->str, entries->len });
  mr_say_end (answer);
}

void
mr_say_rows (MrAnswer *answer, MrShownRows *self, const MrStep *tap)
{
  const MrSchema *schema = tap ? mr_step_input (tap) : NULL;

  mr_say_list (answer, "columns");
  for (guint i = 0; schema && i < schema->count; i++)
    say_columns (answer, tap, i, schema->fields[i], "");
  mr_say_end (answer);
  say_entries (answer, "rows", self->rows);
  say_entries (answer, "records", self->records);
  mr_say_places (answer, "places", self->places);
  if (tap)
    mr_say_loss (answer, tap);
}
