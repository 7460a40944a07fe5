#include "engine/data/value.h"

static MrText
borrowed (const MrValue *value)
{
  if (!value->null && mr_type_storage (value->type) == MR_STORAGE_TEXT)
    return value->text;
  if (!value->null && value->type == MR_TYPE_DECIMAL && value->decimal.n_limbs)
    return (MrText){ (const char *) value->decimal.limbs, ABS (value->decimal.n_limbs) * sizeof (guint64) };
  return mr_text_empty;
}

/* The value, with what it borrows moved to `room`. */
static MrValue
moved (const MrValue *value, void *room)
{
  MrValue copy = *value;
  MrText bytes = borrowed (value);

  memcpy (room, bytes.data, bytes.size);
  if (mr_type_storage (value->type) == MR_STORAGE_TEXT)
    copy.text.data = room;
  else if (bytes.size)
    copy.decimal.limbs = room;
  return copy;
}

MrValue
mr_value_copy (const MrValue *value, MrArena *arena)
{
  gsize size = borrowed (value).size;
  gboolean has_limbs = size && value->type == MR_TYPE_DECIMAL;

  return moved (value, has_limbs ? mr_arena_alloc (arena, size) : mr_arena_bytes (arena, size));
}

MrValue *
mr_value_dup (const MrValue *value)
{
  MrValue *copy = g_malloc (sizeof *copy + MR_PAD + borrowed (value).size + MR_PAD);

  *copy = moved (value, (char *) (copy + 1) + MR_PAD);
  return copy;
}
