#include "formats/arrow/block.h"

#include "formats/arrow/kernels.h"

enum {
  /* A block is this many times as large as what the one before came to hold, so few rows take little memory.
   */
  GROWTH = 4,
  /* The room for bytes and entries, whose number varies, is larger by one part in so many. */
  MARGIN = 32,
  /* What aligning and rounding may add to the buffers of a field. */
  OVERHEAD = 4 * MR_ALIGN,
};

/* The buffers of one field, as offsets into the memory. */
typedef struct {
  MrArrowExtent room, used;
  gsize validity, values, bytes;
  gboolean has_nulls; /* until then, `validity` is not filled in */

  struct ArrowArray array;
  const void *addresses[3];
} Buffers;

struct MrArrowBlock {
  MrArrowLayout *layout;
  MrArrowMemory memory;
  struct ArrowArray **children; /* those of all the arrays, one run after another */
  _Atomic guint n_arrays;       /* that the consumer has yet to release */
  Buffers fields[];
};

/* Laying out */

static gsize
bitmap_size (gsize slots)
{
  return (slots / 64 + 2) * sizeof (guint64);
}

static gsize
carve (gsize *end, gsize size)
{
  gsize start = *end;

  *end += (size + MR_ALIGN - 1) & -(gsize) MR_ALIGN;
  return start;
}

/* Gives the size of all the buffers. */
static gsize
lay_out (MrArrowBlock *block)
{
  gsize end = 0;

  for (guint i = 0; i < block->layout->count; i++) {
    const MrArrowField *field = &block->layout->fields[i];
    Buffers *buffers = &block->fields[i];
    gsize slots = buffers->room.slots;

    buffers->validity = carve (&end, bitmap_size (slots));
    buffers->values =
        carve (&end, field->node->type == MR_TYPE_BOOLEAN ? bitmap_size (slots) : (slots + 1) * field->width);
    buffers->bytes = carve (&end, buffers->room.bytes);
  }
  return end;
}

/* Gives each field `times` what it has in `usual` and the part together, and the part's at least. */
static gsize
share_out (MrArrowBlock *block, const MrArrowPart *part, const MrArrowExtent *usual, double times)
{
  double more = times + times / MARGIN;

  for (guint i = 0; i < block->layout->count; i++) {
    const MrArrowSlice *slice = &part->slices[i];
    double slots = (double) (usual[i].slots + slice->count),
           bytes = (double) (usual[i].bytes + slice->bytes.size);

    slots *= block->layout->fields[i].node->repeated ? more : times;
    block->fields[i].room =
        (MrArrowExtent){ slice->count + (gsize) MIN (slots, G_MAXINT32 - slice->count),
                         slice->bytes.size + (gsize) MIN (bytes * more, G_MAXINT32 - slice->bytes.size) };
  }
  return lay_out (block);
}

static gsize
choose_size (MrArrowBlock *block, const MrArrowPart *part, const MrArrowExtent *usual)
{
  gsize least = share_out (block, part, usual, 0), spare = (gsize) block->layout->count * OVERHEAD;
  gsize size = share_out (block, part, usual, GROWTH);

  if (size <= MR_ARROW_BLOCK_SIZE)
    return size;

  double room = MAX ((double) MR_ARROW_BLOCK_SIZE - (double) (least + spare), 0);
  size = share_out (block, part, usual, GROWTH * room / (double) (size - least + spare));
  return MAX (size, MR_ARROW_BLOCK_SIZE);
}

static void *
address (const MrArrowBlock *block, gsize offset)
{
  return block->memory.data + offset;
}

MrArrowBlock *
mr_arrow_block_new (const MrArrowLayout *layout, const MrArrowPart *part, const MrArrowExtent *usual,
                    MrArrowPool *pool, GError **error)
{
  MrArrowBlock *block = g_malloc0 (sizeof *block + layout->count * sizeof *block->fields);

  block->layout = mr_arrow_layout_ref (layout);
  if (mr_arrow_pool_take (pool, choose_size (block, part, usual), &block->memory, error))
    return block;
  mr_arrow_block_free (block);
  return NULL;
}

void
mr_arrow_block_free (MrArrowBlock *block)
{
  mr_arrow_memory_clear (&block->memory);
  mr_arrow_layout_unref (block->layout);
  g_free (block->children);
  g_free (block);
}

MrArrowMemory *
mr_arrow_block_memory (MrArrowBlock *block)
{
  return &block->memory;
}

void
mr_arrow_block_measure (const MrArrowBlock *block, MrArrowExtent *extents)
{
  for (guint i = 0; i < block->layout->count; i++)
    extents[i] = block->fields[i].used;
}

/* Filling */

/* Into a bitmap that has ones from bit `at` on, and keeps them after these. */
static void
add_bits (guint64 *bitmap, gsize at, const guint64 *bits, guint32 count)
{
  guint shift = at % 64;
  guint64 carry = 0;

  bitmap += at / 64;
  for (guint32 i = 0; i < (shift + count + 63) / 64; i++) {
    bitmap[i] &= ~(~bits[i] << shift | carry);
    carry = shift ? ~bits[i] >> (64 - shift) : 0;
  }
}

/* Neighbouring parts share words of a bitmap, so bits are put in here, in order. */
static void
place_slice (const MrArrowBlock *block, Buffers *buffers, const MrArrowSlice *slice)
{
  gsize size = bitmap_size (buffers->room.slots);

  if (slice->validity) {
    if (!buffers->has_nulls)
      memset (address (block, buffers->validity), 0xFF, size);
    buffers->has_nulls = TRUE;
    add_bits (address (block, buffers->validity), buffers->used.slots, slice->validity, slice->count);
  }
  if (slice->bits) {
    if (buffers->used.slots == 0)
      memset (address (block, buffers->values), 0xFF, size);
    add_bits (address (block, buffers->values), buffers->used.slots, slice->bits, slice->count);
  }
  buffers->used.slots += slice->count;
  buffers->used.bytes += slice->bytes.size;
}

gboolean
mr_arrow_block_place (MrArrowBlock *block, MrArrowPart *part, MrArena *arena)
{
  guint count = block->layout->count;

  for (guint i = 0; i < count; i++) {
    const Buffers *buffers = &block->fields[i];

    if (buffers->used.slots + part->slices[i].count > buffers->room.slots
        || buffers->used.bytes + part->slices[i].bytes.size > buffers->room.bytes)
      return FALSE;
  }

  MrArrowExtent *starts = mr_arena_array (arena, MrArrowExtent, count);
  mr_arrow_block_measure (block, starts);
  for (guint i = 0; i < count; i++)
    place_slice (block, &block->fields[i], &part->slices[i]);
  part->block = block;
  part->starts = starts;
  return TRUE;
}

static void
write_slice (const MrArrowPart *part, guint number)
{
  const MrArrowKernels *kernels = mr_arrow_kernels ();
  const MrArrowField *field = &part->block->layout->fields[number];
  const Buffers *buffers = &part->block->fields[number];
  const MrArrowSlice *slice = &part->slices[number];
  MrArrowExtent start = part->starts[number];
  void *out = address (part->block, buffers->values + start.slots * field->width);

  if (mr_arrow_is_text (field)) {
    kernels->put_offsets (slice->ends, slice->count, start.bytes, (guint32 *) out + 1);
    memcpy (address (part->block, buffers->bytes + start.bytes), slice->bytes.data, slice->bytes.size);
  } else if (field->node->type == MR_TYPE_LIST) {
    kernels->put_offsets (slice->ends, slice->count, part->starts[number + 1].slots, (guint32 *) out + 1);
  } else if (field->node->type == MR_TYPE_FLOAT) {
    kernels->put_floats (slice->values, slice->nulls, slice->count, out);
  } else if (field->node->type != MR_TYPE_DECIMAL) {
    kernels->put_wholes (slice->values, slice->nulls, slice->count, field->width, out);
  } else if (slice->factor) {
    kernels->put_decimals (slice->values, slice->nulls, slice->count, slice->factor, out);
  } else {
    memcpy (out, slice->values, (gsize) slice->count * field->width);
  }
}

void
mr_arrow_part_write (const MrArrowPart *part)
{
  const MrArrowLayout *layout = part->block->layout;

  for (guint i = 0; i < layout->count; i++)
    if (layout->fields[i].width && part->slices[i].count)
      write_slice (part, i);
}

/* Exporting */

/* A consumer may move a child out and release it at any time, so each array holds the block for itself. */
static void
release_array (struct ArrowArray *array)
{
  MrArrowBlock *block = array->private_data;

  for (gint64 i = 0; i < array->n_children; i++)
    mr_arrow_release (array->children[i]);
  array->release = NULL;
  if (--block->n_arrays == 0)
    mr_arrow_block_free (block);
}

static gint64
count_zeros (const guint64 *bitmap, gsize count)
{
  gint64 zeros = __builtin_popcountll (~bitmap[count / 64] & ((G_GUINT64_CONSTANT (1) << count % 64) - 1));

  for (gsize i = 0; i < count / 64; i++)
    zeros += __builtin_popcountll (~bitmap[i]);
  return zeros;
}

static struct ArrowArray *
export_field (MrArrowBlock *block, guint number, gsize length, struct ArrowArray ***free_children)
{
  const MrArrowField *field = &block->layout->fields[number];
  Buffers *buffers = &block->fields[number];
  struct ArrowArray *array = &buffers->array;
  guint32 *offsets = address (block, buffers->values);

  *array = (struct ArrowArray){
    .length = (gint64) length,
    .null_count = buffers->has_nulls ? count_zeros (address (block, buffers->validity), length) : 0,
    .n_buffers = field->node->type == MR_TYPE_STRUCT ? 1 : 2 + mr_arrow_is_text (field),
    .buffers = buffers->addresses,
    .children = *free_children,
    .release = release_array,
    .private_data = block,
  };
  buffers->addresses[0] = array->null_count ? address (block, buffers->validity) : NULL;
  buffers->addresses[1] = offsets;
  buffers->addresses[2] = address (block, buffers->bytes);
  if (mr_arrow_has_offsets (field))
    offsets[0] = 0;
  *free_children += field->node->children->len;
  MR_EACH_ARROW_CHILD (child, block->layout, number)
    array->children[array->n_children++] = export_field (
        block, child, field->node->type == MR_TYPE_LIST ? offsets[length] : length, free_children);
  return array;
}

void
mr_arrow_block_export (MrArrowBlock *block, gsize rows, struct ArrowArray *array)
{
  struct ArrowArray **free_children = block->children = g_new (struct ArrowArray *, block->layout->count);

  block->n_arrays = block->layout->count;
  *array = *export_field (block, 0, rows, &free_children);
}
