#include "engine/expr/objects/cell.h"

#include "engine/expr/objects/blocks.h"

/* The bytes that a value needs outside its cell. */
static gsize
size_apart (const MrValue *value)
{
  const MrDecimal *decimal = &value->decimal;

  if (value->null)
    return 0;
  if (mr_type_storage (value->type) == MR_STORAGE_TEXT)
    return value->text.size ? value->text.size + sizeof (MrChunk) : 0;
  if (value->type != MR_TYPE_DECIMAL
      || (!decimal->n_limbs && decimal->unscaled == (gint64) decimal->unscaled
          && decimal->scale == (guint8) decimal->scale))
    return 0;
  return sizeof *decimal + ABS (decimal->n_limbs) * sizeof (guint64);
}

static void
fill_decimal (MrCell *cell, MrDecimal decimal)
{
  if (!cell->size) {
    cell->integer = (gint64) decimal.unscaled;
    cell->scale = (guint8) decimal.scale;
    return;
  }

  MrDecimal *kept = cell->data;
  *kept = decimal;
  if (decimal.n_limbs)
    kept->limbs = memcpy (kept + 1, decimal.limbs, cell->size - sizeof *kept);
}

gboolean
mr_cell_set (MrCall *call, MrObject *owner, MrCell *cell, MrValue value)
{
  gsize size = size_apart (&value);
  MrCell made = { .type = value.type, .present = !value.null, .size = size };

  if (size != cell->size && !mr_object_charge (call, owner, (gssize) size - cell->size))
    return FALSE;
  if (size)
    made.data = mr_block_new (size);
  if (value.null)
    made.type = 0;
  else if (value.type == MR_TYPE_OBJECT)
    made.object = mr_object_ref (value.object);
  else if (value.type == MR_TYPE_DECIMAL)
    fill_decimal (&made, value.decimal);
  else if (size)
    memcpy (made.data, value.text.data, value.text.size);
  else
    made.integer = value.integer;
  mr_cell_clear (cell);
  *cell = made;
  return TRUE;
}

void
mr_cell_clear (MrCell *cell)
{
  if (cell->size)
    mr_block_free (cell->data, cell->size);
  else if (cell->type == MR_TYPE_OBJECT)
    mr_object_unref (cell->object);
  *cell = (MrCell){ 0 };
}

MrValue
mr_cell_peek (const MrCell *cell)
{
  if (!cell->present)
    return (MrValue){ .type = MR_TYPE_OBJECT, .null = TRUE };
  switch (mr_type_storage (cell->type)) {
  case MR_STORAGE_TEXT:
    return (MrValue){ .type = cell->type,
                      .text = cell->size ? (MrText){ cell->data, cell->size - sizeof (MrChunk) }
                                         : mr_text_empty };
  case MR_STORAGE_DECIMAL:
    return (MrValue){ .type = cell->type,
                      .decimal = cell->size ? *(MrDecimal *) cell->data
                                            : mr_decimal_of (cell->integer, cell->scale) };
  case MR_STORAGE_OBJECT:
    return mr_object_value (cell->object);
  default:
    return (MrValue){ .type = cell->type, .integer = cell->integer };
  }
}
