#include "engine/data/column.h"

gsize
mr_column_value_size (const MrColumn *column)
{
  static const guint8 sizes[] = {
    [MR_STORAGE_FLAG] = sizeof (guint8),    [MR_STORAGE_INT] = sizeof (gint64),
    [MR_STORAGE_REAL] = sizeof (double),    [MR_STORAGE_TEXT] = sizeof (MrText),
    [MR_STORAGE_NESTED] = sizeof (guint32), [MR_STORAGE_DECIMAL] = sizeof (MrDecimal),
    [MR_STORAGE_OBJECT] = sizeof (MrValue),
  };

  return sizes[mr_column_storage (column)];
}

MrColumn
mr_column_new (MrType type, guint32 length, MrArena *arena)
{
  MrColumn column = { .type = type, .length = length };

  column.data = mr_arena_alloc (arena, mr_column_value_size (&column) * length);
  return column;
}

MrColumn
mr_column_new_null (const MrField *field, guint32 length, MrArena *arena)
{
  MrColumn column = { .type = field->type, .length = length, .scale = MAX (field->scale, 0) };

  column.data = mr_arena_alloc0 (arena, mr_column_value_size (&column) * (length + 1));
  column.nulls = memset (mr_arena_alloc (arena, length), TRUE, length);
  if (field->members) {
    column.n_members = field->members->count;
    column.members = mr_arena_array (arena, MrColumn, column.n_members);
    for (guint i = 0; i < column.n_members; i++)
      column.members[i] = mr_column_new_null (field->members->fields[i], 0, arena);
  }
  return column;
}

void
mr_column_set_null (MrColumn *column, guint32 row, MrArena *arena)
{
  if (!column->nulls)
    column->nulls = mr_arena_alloc0 (arena, column->length);
  column->nulls[row] = TRUE;
}

void
mr_column_widen (MrColumn *column, MrArena *arena)
{
  if (column->wide)
    return;

  MrDecimal *decimals = mr_arena_array (arena, MrDecimal, column->length);
  for (guint32 row = 0; row < column->length; row++)
    decimals[row] = mr_decimal_of (column->ints[row], column->scale);
  column->decimals = decimals;
  column->wide = TRUE;
}

MrValue
mr_column_get (const MrColumn *column, guint32 row)
{
  MrType type = column->type;

  /* Each is built where it is returned. Filling in one value and copying that stalls on every part of it. */
  if (mr_column_is_null (column, row))
    return (MrValue){ .type = type, .null = TRUE };
  switch (mr_type_storage (type)) {
  case MR_STORAGE_FLAG:
    return (MrValue){ .type = type, .integer = column->flags[row] };
  case MR_STORAGE_INT:
    return (MrValue){ .type = type, .integer = column->ints[row] };
  case MR_STORAGE_REAL:
    return (MrValue){ .type = type, .real = column->reals[row] };
  case MR_STORAGE_TEXT:
    return (MrValue){ .type = type, .text = column->texts[row] };
  case MR_STORAGE_DECIMAL:
    if (column->wide)
      return (MrValue){ .type = type, .decimal = column->decimals[row] };
    return (MrValue){ .type = type, .decimal = { .unscaled = column->ints[row], .scale = column->scale } };
  case MR_STORAGE_OBJECT:
    return column->objects[row];
  case MR_STORAGE_NESTED:
    break;
  }
  g_assert_not_reached ();
}

static void
set_decimal (MrColumn *column, guint32 row, MrDecimal value, MrArena *arena)
{
  if (!column->wide && !value.n_limbs && value.scale == column->scale
      && value.unscaled == (gint64) value.unscaled) {
    column->ints[row] = (gint64) value.unscaled;
    return;
  }
  mr_column_widen (column, arena);
  column->decimals[row] = value;
}

void
mr_column_set (MrColumn *column, guint32 row, const MrValue *value, MrArena *arena)
{
  if (value->null) {
    mr_column_set_null (column, row, arena);
    return;
  }
  if (column->nulls)
    column->nulls[row] = FALSE;
  switch (mr_type_storage (column->type)) {
  case MR_STORAGE_FLAG:
    column->flags[row] = value->integer != 0;
    break;
  case MR_STORAGE_INT:
    column->ints[row] = value->integer;
    break;
  case MR_STORAGE_REAL:
    column->reals[row] = value->real;
    break;
  case MR_STORAGE_TEXT:
    column->texts[row] = value->text;
    break;
  case MR_STORAGE_DECIMAL:
    set_decimal (column, row, value->decimal, arena);
    break;
  case MR_STORAGE_OBJECT:
    column->objects[row] = *value;
    break;
  case MR_STORAGE_NESTED:
    g_assert_not_reached ();
  }
}

/* Which rows are missing is hard to foretell, so the loops that take values have no branch on it. MR_NO_ROW
 * reads the element before the first, which padding makes readable even in an empty column. */
static inline gssize
place_of (guint32 row)
{
  return (gssize) (guint32) (row + 1) - 1;
}

static guint8 *
take_nulls (const MrColumn *column, const guint32 *rows, guint32 count, MrArena *arena)
{
  typedef guint32 Rows __attribute__ ((vector_size (64)));
  typedef guint8 Flags __attribute__ ((vector_size (16)));
  guint8 *nulls = mr_arena_alloc (arena, count);
  const guint8 *from = column->nulls;
  guint32 i = 0;

  for (; !from && i + sizeof (Flags) <= count; i += sizeof (Flags)) {
    Rows some;

    memcpy (&some, rows + i, sizeof some);
    Flags missing = __builtin_convertvector((some & ~(some + 1)) >> 31, Flags);
    memcpy (nulls + i, &missing, sizeof missing);
  }
  for (; i < count; i++)
    nulls[i] = (rows[i] == MR_NO_ROW) | (from ? from[place_of (rows[i])] & 1 : 0);
  return memchr (nulls, TRUE, count) ? nulls : NULL;
}

static inline void
take_values (char *to, const char *from, gsize size, const guint32 *rows, guint32 count)
{
  for (guint32 i = 0; i < count; i++)
    memcpy (to + i * size, from + place_of (rows[i]) * (gssize) size, size);
}

static void
take_entries (MrColumn *taken, const MrColumn *list, const guint32 *rows, MrArena *arena)
{
  guint32 *offsets = taken->offsets, total = 0;

  for (guint32 i = 0; i < taken->length; i++) {
    offsets[i] = total;
    if (!mr_column_is_null (taken, i))
      total += list->offsets[rows[i] + 1] - list->offsets[rows[i]];
  }
  offsets[taken->length] = total;

  guint32 *entries = mr_arena_array (arena, guint32, total);
  for (guint32 i = 0; i < taken->length; i++)
    for (guint32 at = offsets[i]; at < offsets[i + 1]; at++)
      entries[at] = list->offsets[rows[i]] + at - offsets[i];
  taken->members = mr_arena_array (arena, MrColumn, 1);
  taken->members[0] = mr_column_take (&list->members[0], entries, total, arena);
}

MrColumn
mr_column_take (const MrColumn *column, const guint32 *rows, guint32 count, MrArena *arena)
{
  MrColumn taken = *column;
  gsize size = mr_column_value_size (column);

  if (!column->data && column->type != MR_TYPE_STRUCT)
    return taken;
  taken.length = count;
  taken.nulls = take_nulls (column, rows, count, arena);
  taken.data = mr_arena_alloc (arena, size * (count + 1));
  /* The common sizes are spelled out, so that each gets a loop of plain moves. */
  if (column->type == MR_TYPE_LIST)
    take_entries (&taken, column, rows, arena);
  else if (!column->data)
    memcpy (taken.member_rows, rows, size * count);
  else if (size == sizeof (gint64))
    take_values (taken.data, column->data, sizeof (gint64), rows, count);
  else if (size == sizeof (MrText))
    take_values (taken.data, column->data, sizeof (MrText), rows, count);
  else
    take_values (taken.data, column->data, size, rows, count);
  return taken;
}

const guint32 *
mr_column_descend (const MrColumn *column, guint32 entry, const guint32 *from, MrRows rows, guint32 length,
                   MrArena *arena)
{
  guint32 *inner = memset (mr_arena_array (arena, guint32, length), 0xFF, sizeof (guint32) * length);

  const guint32 *places = column->offsets;
  const guint8 *nulls = column->nulls;
  gboolean is_list = column->type == MR_TYPE_LIST && places;

  MR_EACH_ROW (row, rows) {
    gssize at = place_of (from ? from[row] : row);
    guint32 missing = (at < 0) | (nulls ? nulls[at] & 1 : 0), place = places ? places[at] : (guint32) at;

    if (is_list) {
      missing |= entry >= places[at + 1] - place;
      place += entry;
    }
    inner[row] = place | -missing;
  }
  return inner;
}

MrColumn
mr_column_member (const MrColumn *column, guint member, MrRows rows, MrArena *arena)
{
  if (!column->nulls && !column->member_rows)
    return column->members[member];
  return mr_column_take (&column->members[member],
                         mr_column_descend (column, 0, NULL, rows, column->length, arena), column->length,
                         arena);
}

MrColumn
mr_column_entry (const MrColumn *column, guint32 entry, MrRows rows, MrArena *arena)
{
  return mr_column_take (&column->members[0],
                         mr_column_descend (column, entry, NULL, rows, column->length, arena), column->length,
                         arena);
}

static gsize
weigh_value (const MrColumn *column, guint32 row)
{
  gsize bytes = sizeof (gint64);

  if (mr_column_is_null (column, row))
    return bytes;
  if (column->type == MR_TYPE_LIST) {
    for (guint32 entry = column->offsets[row]; entry < column->offsets[row + 1]; entry++)
      bytes += weigh_value (column->members, entry);
  } else if (column->type == MR_TYPE_STRUCT) {
    for (guint i = 0; i < column->n_members; i++)
      bytes += weigh_value (&column->members[i], column->member_rows ? column->member_rows[row] : row);
  } else if (column->data) {
    MrValue value = mr_column_get (column, row);
    bytes += !value.null && mr_type_storage (value.type) == MR_STORAGE_TEXT ? value.text.size : 0;
  }
  return bytes;
}

void
mr_column_weigh (const MrColumn *column, MrRows rows, gsize *bytes)
{
  MrStorage storage = mr_column_storage (column);
  const MrText *texts = storage == MR_STORAGE_TEXT ? column->texts : NULL;

  if (storage == MR_STORAGE_NESTED || storage == MR_STORAGE_OBJECT)
    MR_EACH_ROW (row, rows)
      bytes[row] += weigh_value (column, row);
  else
    MR_EACH_ROW (row, rows)
      bytes[row] += sizeof (gint64) + (texts && !mr_column_is_null (column, row) ? texts[row].size : 0);
}
