#include "formats/json/slots.h"

enum { FIRST_CAPACITY = 16, NARROW_DIGITS = 18 };

/* So many digits always fit. */
static guint8
safe_digits (MrType type)
{
  return type == MR_TYPE_BYTE ? 2 : type == MR_TYPE_SHORT ? 4 : type == MR_TYPE_INT ? 9 : NARROW_DIGITS;
}

/* Lets the kernel take the decimals that fit the column as it now is. */
static void
offer_decimals (MrJsonSlot *slot)
{
  gint32 scale = slot->column.scale;

  slot->takes = MR_JSON_TAKES_NONE;
  if (slot->column.wide || scale < 0 || scale >= NARROW_DIGITS)
    return;
  slot->takes = scale ? MR_JSON_TAKES_FRACTION : MR_JSON_TAKES_WHOLE;
  slot->most_digits = NARROW_DIGITS - scale;
  slot->least_fraction = slot->shape->field->scale == MR_UNSET ? scale : 0;
}

static gboolean
has_own_rows (const MrField *field)
{
  return field->type == MR_TYPE_LIST || (field->type == MR_TYPE_STRUCT && field->variant);
}

/* Moves a slot to arrays of `capacity` rows, keeping the first `kept`. */
static void
resize (MrJsonSlot *slot, guint32 kept, guint32 capacity, MrArena *arena)
{
  MrColumn *column = &slot->column;
  guint8 *states = memset (mr_arena_alloc (arena, capacity), MR_JSON_ABSENT, capacity);

  slot->states = kept ? memcpy (states, slot->states, kept) : states;
  column->length = capacity;
  if (column->type == MR_TYPE_STRUCT && !has_own_rows (slot->shape->field))
    return;

  gsize size = mr_column_value_size (column);
  void *data = mr_arena_alloc (arena, size * (capacity + 1));
  column->data = kept ? memcpy (data, column->data, size * (kept + 1)) : data;
}

static void
slot_init (MrJsonSlot *slot, const MrJsonShape *shape, MrJsonTable *table, MrArena *arena)
{
  const MrField *field = shape->field;

  *slot = (MrJsonSlot){ .next.after = shape,
                        .table = table,
                        .mandatory = !field->variant,
                        .column = { .type = field->type, .scale = MAX (field->scale, 0) },
                        .shape = shape,
                        .next_in_table = table->first };
  table->first = slot;
  resize (slot, 0, table->capacity, arena);
  if (field->type == MR_TYPE_STRING)
    slot->takes = MR_JSON_TAKES_TEXT;
  else if (field->type == MR_TYPE_DECIMAL)
    offer_decimals (slot);
  else if (mr_type_is_whole (field->type)) {
    slot->takes = MR_JSON_TAKES_WHOLE;
    slot->most_digits = safe_digits (field->type);
  }
}

static MrJsonTable *
table_new (guint32 capacity, MrArena *arena)
{
  MrJsonTable *table = mr_arena_array (arena, MrJsonTable, 1);

  *table = (MrJsonTable){ .capacity = capacity };
  return table;
}

MrJsonSlot *
mr_json_slots_new (const MrJsonShape *shape, guint32 n_rows, MrArena *arena)
{
  MrJsonSlot *row = mr_arena_array (arena, MrJsonSlot, 1);

  slot_init (row, shape, table_new (n_rows, arena), arena);
  return row;
}

void
mr_json_table_add_row (MrJsonTable *table, MrArena *arena)
{
  if (table->count == table->capacity) {
    table->capacity *= 4;
    for (MrJsonSlot *slot = table->first; slot; slot = slot->next_in_table)
      resize (slot, table->count, table->capacity, arena);
  }
  table->count++;
}

void
mr_json_slot_open (MrJsonSlot *slot, MrArena *arena)
{
  const MrJsonShape *shape = slot->shape;
  guint32 row = slot->table->count - 1;

  if (!slot->members) {
    slot->inner = has_own_rows (shape->field) ? table_new (FIRST_CAPACITY, arena) : slot->table;
    slot->members = mr_arena_array (arena, MrJsonSlot, shape->n_members);
    for (guint i = 0; i < shape->n_members; i++)
      slot_init (&slot->members[i], &shape->members[i], slot->inner, arena);
  }
  slot->states[row] = MR_JSON_VALUE;
  if (slot->inner == slot->table)
    return;
  /* The row where the members or the entries start. */
  slot->column.offsets[row] = slot->inner->count;
  if (slot->column.type == MR_TYPE_STRUCT)
    mr_json_table_add_row (slot->inner, arena);
}

void
mr_json_slot_set (MrJsonSlot *slot, const MrValue *value, MrArena *arena)
{
  MrColumn *column = &slot->column;
  guint32 row = slot->table->count - 1;
  gboolean decimal = column->type == MR_TYPE_DECIMAL;

  /* Without a declared scale, the first value's is the best guess at the others'. */
  if (decimal && slot->shape->field->scale == MR_UNSET && !column->wide
      && !memchr (slot->states, MR_JSON_VALUE, column->length))
    column->scale = value->decimal.scale;
  mr_column_set (column, row, value, arena);
  slot->states[row] = MR_JSON_VALUE;
  if (decimal)
    offer_decimals (slot);
}

void
mr_json_slot_forget (MrJsonSlot *slot)
{
  guint8 *state = mr_json_slot_state (slot);

  if (*state == MR_JSON_VALUE && slot->members) {
    gboolean own_rows = slot->inner != slot->table;
    guint32 kept = own_rows ? slot->column.offsets[slot->table->count - 1] : slot->inner->count - 1;

    for (guint32 count = slot->inner->count; count > kept; count--) {
      for (guint i = 0; i < slot->shape->n_members; i++)
        mr_json_slot_forget (&slot->members[i]);
      slot->inner->count -= own_rows;
    }
  }
  *state = MR_JSON_ABSENT;
}

/* A row without a value has no entry, so its entries start where those of the next row do. */
static void
close_offsets (MrJsonSlot *list)
{
  guint32 *offsets = list->column.offsets, row = list->table->count;

  offsets[row] = list->members ? list->inner->count : 0;
  while (row-- > 0)
    if (list->states[row] != MR_JSON_VALUE)
      offsets[row] = offsets[row + 1];
}

MrColumn
mr_json_slot_finish (MrJsonSlot *slot, MrArena *arena)
{
  const MrJsonShape *shape = slot->shape;
  MrColumn column = slot->column;
  guint8 *states = slot->states;

  column.length = slot->table->count;
  if (column.type == MR_TYPE_LIST)
    close_offsets (slot);
  /* Each state equals the next, and the first is a value. */
  if (column.length && (*states != MR_JSON_VALUE || memcmp (states, states + 1, column.length - 1) != 0)) {
    for (guint32 row = 0; row < column.length; row++)
      states[row] = states[row] != MR_JSON_VALUE;
    column.nulls = states;
  }

  column.n_members = shape->n_members;
  if (column.type == MR_TYPE_STRUCT && !slot->members && !column.member_rows)
    column.member_rows = mr_arena_array0 (arena, guint32, column.length);
  column.members = slot->members ? mr_arena_array (arena, MrColumn, column.n_members) : shape->no_members;
  for (guint i = 0; slot->members && i < column.n_members; i++)
    column.members[i] = mr_json_slot_finish (&slot->members[i], arena);
  return column;
}
