#include "formats/arrow/reader.h"

#include "formats/arrow/slots.h"

/* In the lists of one batch, which is of one row by the time that it has so many. */
enum { MOST_ENTRIES = 1 << 28 };

static MrColumn read_slots (MrArrowSlots slots);

/* Adds the array's own nulls to those that the slots have from their parents. */
static guint8 *
find_nulls (const MrArrowSlots *slots)
{
  const void *validity = slots->array->buffers[0];

  if (!validity || slots->array->null_count == 0)
    return slots->nulls;

  guint8 *nulls = mr_arena_alloc (slots->reader->arena, slots->count);
  for (guint32 i = 0; i < slots->count; i++)
    nulls[i] = mr_arrow_slot_is_null (slots, i) || !mr_arrow_bit (validity, mr_arrow_place (slots, i));
  return memchr (nulls, TRUE, slots->count) ? nulls : NULL;
}

static MrColumn
read_struct (const MrArrowSlots *slots)
{
  MrArena *arena = slots->reader->arena;
  const GPtrArray *types = slots->type->children;
  MrColumn column = { .type = MR_TYPE_STRUCT,
                      .length = slots->count,
                      .members = mr_arena_array (arena, MrColumn, types->len),
                      .n_members = types->len };

  for (guint i = 0; i < types->len; i++) {
    MrArrowSlots inner = *slots;

    inner.type = types->pdata[i];
    inner.array = slots->array->children[i];
    column.members[i] = read_slots (inner);
  }
  return column;
}

/* Slots in a list's child. */
typedef struct {
  gint64 first, count;
} Span;

static Span
span_at (const MrArrowType *type, const struct ArrowArray *array, gint64 place)
{
  if (type->kind == MR_ARROW_FIXED_LIST)
    return (Span){ place * type->width, type->width };

  gint64 first = mr_arrow_offset (array->buffers[1], type->width, place);
  return (Span){ first, type->kind == MR_ARROW_LIST_VIEW
                            ? mr_arrow_offset (array->buffers[2], type->width, place)
                            : mr_arrow_offset (array->buffers[1], type->width, place + 1) - first };
}

/* An empty one for a null, or for a list that is refused. */
static Span
entries_of (const MrArrowSlots *slots, guint32 i, guint32 before)
{
  Span span = mr_arrow_slot_is_null (slots, i)
                  ? (Span){ 0 }
                  : span_at (slots->type, slots->array, mr_arrow_place (slots, i));

  if (span.first < 0 || span.count < 0 || span.count > slots->array->children[0]->length - span.first)
    mr_arrow_refuse (slots, i, "the list lies outside its Arrow array");
  else if (span.count > MOST_ENTRIES - before)
    mr_arrow_refuse (slots, i, "the row has more than %d entries in it", MOST_ENTRIES);
  else
    return span;
  return (Span){ 0 };
}

static MrColumn
read_list (const MrArrowSlots *slots)
{
  MrArena *arena = slots->reader->arena;
  guint32 *offsets = mr_arena_array (arena, guint32, slots->count + 1), total = 0;
  gint64 *firsts = mr_arena_array (arena, gint64, slots->count);
  MrArrowSlots inner = { slots->reader, slots->type->children->pdata[0], .array = slots->array->children[0] };
  gboolean is_run = TRUE;

  for (guint32 i = 0; i < slots->count; i++) {
    Span span = entries_of (slots, i, total);

    inner.first = total ? inner.first : span.first;
    is_run &= span.count == 0 || span.first == inner.first + total;
    firsts[i] = span.first;
    offsets[i] = total;
    total += span.count;
  }
  inner.count = offsets[slots->count] = total;

  guint32 *owners = mr_arena_array (arena, guint32, total);
  gint64 *at = is_run ? NULL : mr_arena_array (arena, gint64, total);
  for (guint32 i = 0; i < slots->count; i++)
    for (guint32 entry = offsets[i]; entry < offsets[i + 1]; entry++) {
      owners[entry] = slots->owners ? slots->owners[i] : i;
      if (at)
        at[entry] = firsts[i] + entry - offsets[i];
    }
  inner.owners = owners;
  inner.at = at;

  MrColumn *entries = mr_arena_array (arena, MrColumn, 1);
  *entries = read_slots (inner);
  return (MrColumn){
    .type = MR_TYPE_LIST, .length = slots->count, .offsets = offsets, .members = entries, .n_members = 1
  };
}

static MrColumn
read_dictionary (MrArrowSlots slots)
{
  MrArrowSlots indices = slots;

  indices.type = slots.type->children->pdata[0];
  slots.at = mr_arrow_read_wholes (&indices);
  slots.type = slots.type->children->pdata[1];
  slots.array = slots.array->dictionary;
  slots.nulls = mr_arena_alloc (slots.reader->arena, slots.count);
  for (guint32 i = 0; i < slots.count; i++) {
    slots.nulls[i] = mr_arrow_slot_is_null (&indices, i);
    if (!slots.nulls[i] && (guint64) slots.at[i] >= (guint64) slots.array->length) {
      mr_arrow_refuse (&slots, i, "the index %" G_GINT64_FORMAT " lies outside its dictionary", slots.at[i]);
      slots.nulls[i] = TRUE;
    }
  }
  slots.nulls = memchr (slots.nulls, TRUE, slots.count) ? slots.nulls : NULL;
  return read_slots (slots);
}

static void
add_offset (MrArrowSlots *slots)
{
  gint64 offset = slots->array->offset;
  gint64 *at = slots->at && offset ? mr_arena_array (slots->reader->arena, gint64, slots->count) : NULL;

  for (guint32 i = 0; at && i < slots->count; i++)
    at[i] = mr_arrow_slot_is_null (slots, i) ? 0 : slots->at[i] + offset;
  slots->at = at ? at : slots->at;
  slots->first += offset;
}

/* Here the slots still count from the array's offset. */
static MrColumn
read_slots (MrArrowSlots slots)
{
  const MrField *field = slots.type->field;

  if (slots.count == 0 || slots.type->kind == MR_ARROW_NULL)
    return mr_column_new_null (field, slots.count, slots.reader->arena);
  add_offset (&slots);
  slots.nulls = find_nulls (&slots);
  if (slots.type->kind == MR_ARROW_DICTIONARY)
    return read_dictionary (slots);

  MrColumn column = field->type == MR_TYPE_STRUCT ? read_struct (&slots)
                    : field->type == MR_TYPE_LIST ? read_list (&slots)
                                                  : mr_arrow_read_leaf (&slots);
  column.nulls = slots.nulls;
  return column;
}

MrColumn
mr_arrow_read (const MrArrowReader *reader, const MrArrowType *type, const struct ArrowArray *array,
               gint64 first, guint32 count)
{
  return read_slots ((MrArrowSlots){ reader, type, array, first, .count = count });
}

static gsize
weigh_lists (const MrArrowType *type, const struct ArrowArray *array, gint64 place, gint64 count)
{
  const struct ArrowArray *child = array->children[0];
  Span first = span_at (type, array, place), last = span_at (type, array, place + count - 1);
  gint64 entries = type->kind == MR_ARROW_LIST_VIEW ? 0 : last.first + last.count - first.first;

  for (gint64 i = 0; type->kind == MR_ARROW_LIST_VIEW && i < count; i++)
    entries += CLAMP (span_at (type, array, place + i).count, 0, MOST_ENTRIES);
  if (entries <= 0)
    return 0;
  if (type->kind == MR_ARROW_LIST_VIEW || first.first < 0 || entries > child->length - first.first)
    return entries * sizeof (MrText);
  return mr_arrow_weigh (type->children->pdata[0], child, first.first, entries);
}

gsize
mr_arrow_weigh (const MrArrowType *type, const struct ArrowArray *array, gint64 first, gint64 count)
{
  enum { SAMPLE = 64 };
  gint64 place = first + array->offset, sample;
  gsize weight = count * sizeof (gint64);

  switch (type->kind) {
  case MR_ARROW_TEXT:
    return weight + mr_arrow_offset (array->buffers[1], type->width, place + count)
           - mr_arrow_offset (array->buffers[1], type->width, place);
  case MR_ARROW_TEXT_VIEW:
    for (gint64 i = 0; i < count; i += SAMPLE)
      weight += MIN (count - i, SAMPLE) * MR_ARROW_LOAD (guint32, array->buffers[1], (place + i) * 4);
    return weight;
  case MR_ARROW_FIXED_TEXT:
    return weight + count * type->width;
  case MR_ARROW_DICTIONARY:
    sample = MIN (array->dictionary->length, SAMPLE);
    return sample ? mr_arrow_weigh (type->children->pdata[1], array->dictionary, 0, sample) / sample * count
                  : weight;
  case MR_ARROW_STRUCT:
    for (guint i = 0; i < type->children->len; i++)
      weight += mr_arrow_weigh (type->children->pdata[i], array->children[i], place, count);
    return weight;
  default:
    return weight + (type->field->type == MR_TYPE_LIST ? weigh_lists (type, array, place, count) : 0);
  }
}
