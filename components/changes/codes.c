#include "components/changes/codes.h"

#include "engine/data/error.h"

#define NOTE "change-codes"

MrField *
mr_change_codes_field (const char *name, const gint64 codes[MR_N_CHANGES])
{
  MrField *field = mr_field_new (name, MR_TYPE_INT);
  g_autofree char *list =
      g_strdup_printf ("%d %d %d %d", (int) codes[0], (int) codes[1], (int) codes[2], (int) codes[3]);

  mr_field_set_note (field, NOTE, list);
  return field;
}

gboolean
mr_change_codes_find (MrChangeCodes *codes, const MrSchema *schema, GError **error)
{
  int column = mr_schema_find (schema, MR_USUAL_CODE_COLUMN);

  for (guint i = 0; i < schema->count; i++)
    column = mr_field_note (schema->fields[i], NOTE) ? (int) i : column;
  if (column < 0 || !mr_type_is_whole (schema->fields[column]->type))
    return mr_fail (error, MR_ERROR_INVALID,
                    "the input has no column \"" MR_USUAL_CODE_COLUMN
                    "\" of whole numbers. Take the rows from "
                    "change-capture, or declare it as an int");

  char *list = (char *) mr_field_note (schema->fields[column], NOTE);
  codes->column = column;
  codes->name = schema->fields[column]->name;
  for (guint change = 0; change < MR_N_CHANGES; change++)
    codes->codes[change] = list ? g_ascii_strtoll (list, &list, 10) : change;
  return TRUE;
}

const guint8 *
mr_change_codes_read (const MrChangeCodes *self, const MrBatch *batch, MrRows *rows, MrArena *arena,
                      MrFaults *faults)
{
  const MrColumn *column = &batch->columns[self->column];
  const gint64 *codes = self->codes;
  guint8 *changes = mr_arena_alloc (arena, batch->length);
  guint32 first = faults->count;

  MR_EACH_ROW (row, *rows) {
    guint8 change = mr_column_is_null (column, row) ? MR_N_CHANGES : 0;

    while (change < MR_N_CHANGES && codes[change] != column->ints[row])
      change++;
    changes[row] = change;
    if (change < MR_N_CHANGES)
      continue;

    const char *reason =
        mr_arena_printf (arena, "%s is none of the codes %d (copy), %d (insert), %d (delete) and %d (edit)",
                         self->name, (int) codes[0], (int) codes[1], (int) codes[2], (int) codes[3]);
    mr_faults_add (faults, arena, (MrFault){ .row = row, .column = self->name, .reason = reason });
  }
  *rows = mr_faults_spare (faults, first, *rows, arena);
  return changes;
}
