#include "formats/arrow/part.h"

#include "engine/data/convert.h"
#include "formats/arrow/kernels.h"
#include "formats/parquet/leaf.h"

typedef struct {
  const MrArrowLayout *layout;
  MrArrowSlice *slices;
  MrRows rows;
  MrArena *arena;
  MrFaults *faults;
  guint overfull; /* a field with more bytes or entries than offsets can count, or 0 */
} Slicer;

/* The columns of a struct's members, and each slot's row in them. Here rows may be MR_NO_ROW. */
typedef struct {
  const MrColumn *members;
  MrRows rows;
} Holder;

static guint32
list_slot_of (const MrArrowSlice *list, guint32 entry)
{
  guint32 low = 0, high = list->count;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (list->ends[middle] <= entry)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
refuse (const Slicer *self, guint number, guint32 slot, const char *reason)
{
  const MrArrowField *fields = self->layout->fields;
  const char *name = mr_parquet_node_name (fields[number].node);

  while ((number = fields[number].parent))
    if (fields[number].node->type == MR_TYPE_LIST)
      slot = list_slot_of (&self->slices[number], slot);
  mr_faults_add (self->faults, self->arena,
                 (MrFault){ .row = mr_rows_at (self->rows, slot),
                            .column = name,
                            .reason = mr_arena_printf (self->arena, "%s: %s", name, reason) });
}

static const guint64 *
clear_bits (const guint8 *flags, guint32 count, MrArena *arena)
{
  guint64 *bits = mr_arena_array (arena, guint64, count / 64 + 2);

  mr_arrow_kernels ()->pack_zeros (flags, count, bits);
  return bits;
}

static void
set_nulls (const Slicer *self, MrArrowSlice *slice, const guint8 *nulls)
{
  if (nulls && memchr (nulls, TRUE, slice->count)) {
    slice->nulls = nulls;
    slice->validity = clear_bits (nulls, slice->count, self->arena);
  }
}

static inline gboolean
is_null (const MrArrowSlice *slice, guint32 slot)
{
  return slice->nulls && slice->nulls[slot];
}

/* Leaves, from a column that has a row for each slot */

static void
slice_booleans (const Slicer *self, MrArrowSlice *slice, const MrColumn *column)
{
  guint8 *off = mr_arena_alloc (self->arena, slice->count);

  for (guint32 i = 0; i < slice->count; i++)
    off[i] = is_null (slice, i) | !column->flags[i];
  slice->bits = clear_bits (off, slice->count, self->arena);
}

/* Whether the column's 64-bit integers fit the leaf once they are multiplied by a power of ten. */
static gboolean
scales_up (const MrArrowSlice *slice, const MrParquetNode *leaf, const MrColumn *column)
{
  enum { INT64_DIGITS = 19 };
  gint32 zeros = leaf->scale - column->scale, digits = leaf->precision - zeros;

  return !column->wide && zeros >= 0 && digits >= 0
         && (digits >= INT64_DIGITS
             || mr_arrow_kernels ()->are_within (column->ints, slice->nulls, slice->count,
                                                 (guint64) mr_powers_of_ten[digits] - 1));
}

static void
slice_decimals (const Slicer *self, guint number, const MrColumn *column)
{
  const MrParquetNode *leaf = self->layout->fields[number].node;
  MrArrowSlice *slice = &self->slices[number];

  if (scales_up (slice, leaf, column)) {
    slice->factor = (MrInt128) mr_powers_of_ten[leaf->scale - column->scale];
    return;
  }

  MrInt128 *values = mr_arena_array (self->arena, MrInt128, slice->count);
  for (guint32 i = 0; i < slice->count; i++) {
    MrDecimal value = is_null (slice, i) ? mr_decimal_of (0, leaf->scale) : mr_column_decimal (column, i);
    const char *reason = mr_parquet_fit_decimal (leaf, &value, self->arena);

    if (reason)
      refuse (self, number, i, reason);
    values[i] = value.unscaled;
  }
  slice->values = values;
}

/* What Arrow has no type for, as text. */
static MrColumn
spell (const MrColumn *column, guint32 count, MrArena *arena)
{
  MrColumn spelled = mr_column_new (MR_TYPE_STRING, count, arena);

  for (guint32 i = 0; i < count; i++) {
    MrValue value = mr_column_get (column, i);

    if (value.null)
      mr_column_set_null (&spelled, i, arena);
    else
      spelled.texts[i] = mr_text_copy (mr_value_format (&value, &(MrSpelling){ 0 }, arena), arena);
  }
  return spelled;
}

static const MrText *
empty_nulls (const MrArrowSlice *slice, const MrText *texts, MrArena *arena)
{
  MrText *defined = mr_arena_array (arena, MrText, slice->count);

  for (guint32 i = 0; i < slice->count; i++)
    defined[i] = *(slice->nulls[i] ? &mr_text_empty : &texts[i]);
  return defined;
}

static void
slice_texts (Slicer *self, guint number, const MrColumn *column)
{
  MrArrowSlice *slice = &self->slices[number];
  const MrText *texts = slice->nulls ? empty_nulls (slice, column->texts, self->arena) : column->texts;
  guint32 *ends = mr_arena_array (self->arena, guint32, slice->count);

  slice->ends = ends;
  slice->bytes = mr_arrow_kernels ()->measure_texts (texts, slice->count, ends);
  if (slice->bytes.size > G_MAXINT32) {
    self->overfull = number;
    return;
  }
  if (!slice->bytes.data)
    slice->bytes.data = mr_arrow_kernels ()->join_texts (texts, slice->count,
                                                         mr_arena_alloc (self->arena, slice->bytes.size));
  if (column->type == MR_TYPE_BYTES || !mr_parquet_vet_text (slice->bytes))
    return;
  for (guint32 i = 0; i < slice->count; i++) {
    const char *reason = mr_parquet_vet_text (texts[i]);

    if (reason)
      refuse (self, number, i, reason);
  }
}

static void
slice_leaf (Slicer *self, guint number, MrColumn column)
{
  const MrArrowField *field = &self->layout->fields[number];
  MrArrowSlice *slice = &self->slices[number];

  if (mr_arrow_is_text (field) && mr_column_storage (&column) != MR_STORAGE_TEXT)
    column = spell (&column, slice->count, self->arena);
  set_nulls (self, slice, column.nulls);
  slice->values = column.data;
  if (mr_arrow_is_text (field))
    slice_texts (self, number, &column);
  else if (column.type == MR_TYPE_DECIMAL)
    slice_decimals (self, number, &column);
  else if (column.type == MR_TYPE_BOOLEAN)
    slice_booleans (self, slice, &column);
}

/* Structs and lists */

static void slice_field (Slicer *self, guint number, const MrColumn *column, MrRows rows);

static const guint8 *
find_nulls (const MrColumn *column, MrRows rows, MrArena *arena)
{
  if (!rows.index)
    return column->nulls;

  guint8 *nulls = mr_arena_alloc (arena, rows.count);
  for (guint32 i = 0; i < rows.count; i++)
    nulls[i] = rows.index[i] == MR_NO_ROW || mr_column_is_null (column, rows.index[i]);
  return nulls;
}

static Holder
enter (const MrColumn *column, MrRows rows, MrArena *arena)
{
  if (!column->nulls && !column->member_rows)
    return (Holder){ column->members, rows };
  return (Holder){ column->members,
                   { mr_column_descend (column, 0, rows.index, mr_rows_all (rows.count), rows.count, arena),
                     rows.count } };
}

/* A leaf of several variants. */
static MrColumn
merge (const MrParquetNode *leaf, const Holder *holders, MrArena *arena)
{
  MrColumn merged = { 0 };

  for (guint i = 0; i < leaf->sources->len; i++) {
    MrParquetSource source = g_array_index (leaf->sources, MrParquetSource, i);

    mr_parquet_merge (&merged, &holders[source.holder].members[source.member], holders[source.holder].rows,
                      arena);
  }
  return merged;
}

static void
slice_members (Slicer *self, guint number, Holder own)
{
  const GArray *splices = self->layout->fields[number].node->splices;
  Holder *holders = mr_arena_array (self->arena, Holder, splices->len + 1);

  holders[0] = own;
  for (guint i = 0; i < splices->len; i++) {
    MrParquetSource source = g_array_index (splices, MrParquetSource, i);
    Holder outer = holders[source.holder];

    holders[i + 1] = enter (&outer.members[source.member], outer.rows, self->arena);
  }
  MR_EACH_ARROW_CHILD (child, self->layout, number) {
    const MrParquetNode *node = self->layout->fields[child].node;
    MrParquetSource source = g_array_index (node->sources, MrParquetSource, 0);

    if (node->sources->len == 1) {
      slice_field (self, child, &holders[source.holder].members[source.member], holders[source.holder].rows);
    } else {
      MrColumn merged = merge (node, holders, self->arena);
      slice_field (self, child, &merged, mr_rows_all (own.rows.count));
    }
  }
}

static void
slice_entries (Slicer *self, guint number, const MrColumn *list, MrRows rows)
{
  MrArrowSlice *slice = &self->slices[number];
  guint32 *ends = mr_arena_array (self->arena, guint32, rows.count);
  gboolean in_place = TRUE;
  gsize total = 0;

  for (guint32 i = 0; i < rows.count; i++) {
    if (!is_null (slice, i)) {
      const guint32 *offsets = list->offsets + mr_rows_at (rows, i);

      in_place &= offsets[0] == total;
      total += offsets[1] - offsets[0];
    }
    ends[i] = total;
  }
  slice->ends = ends;
  if (total > G_MAXINT32) {
    self->overfull = number;
    return;
  }

  guint32 *entries = in_place ? NULL : mr_arena_array (self->arena, guint32, total);
  for (guint32 i = 0, slot = 0; entries && i < rows.count; i++)
    for (guint32 start = slot; slot < ends[i]; slot++)
      entries[slot] = list->offsets[mr_rows_at (rows, i)] + slot - start;
  slice_field (self, number + 1, &list->members[0], (MrRows){ entries, total });
}

static void
slice_field (Slicer *self, guint number, const MrColumn *column, MrRows rows)
{
  MrType type = self->layout->fields[number].node->type;

  self->slices[number].count = rows.count;
  if (rows.count == 0)
    return;
  if (mr_type_storage (type) != MR_STORAGE_NESTED) {
    slice_leaf (self, number,
                rows.index ? mr_column_take (column, rows.index, rows.count, self->arena) : *column);
    return;
  }
  set_nulls (self, &self->slices[number], find_nulls (column, rows, self->arena));
  if (type == MR_TYPE_LIST)
    slice_entries (self, number, column, rows);
  else
    slice_members (self, number, enter (column, rows, self->arena));
}

/* Puts the parts of `rows` before `later`. */
static MrArrowPart *
make_parts (Slicer self, const MrColumn *columns, MrRows rows, MrArrowPart *later)
{
  if (rows.count == 0)
    return later;
  self.rows = rows;
  self.overfull = 0;
  self.slices = mr_arena_array0 (self.arena, MrArrowSlice, self.layout->count);
  self.slices->count = rows.count;
  slice_members (&self, 0, (Holder){ columns, rows });
  if (self.overfull && rows.count > 1) {
    const guint32 *index = mr_rows_index (rows, self.arena);
    guint32 half = rows.count / 2;

    later = make_parts (self, columns, (MrRows){ index + half, rows.count - half }, later);
    return make_parts (self, columns, (MrRows){ index, half }, later);
  }
  if (self.overfull)
    refuse (&self, self.overfull, 0, "it has 2 GiB or more in one row, which is the limit for Arrow");

  MrArrowPart *part = mr_arena_array (self.arena, MrArrowPart, 1);
  *part = (MrArrowPart){ .slices = self.slices, .next = later };
  return part;
}

MrArrowPart *
mr_arrow_parts_new (const MrArrowLayout *layout, const MrBatch *batch, MrArena *arena, MrFaults *faults,
                    MrRows *rows)
{
  Slicer self = { .layout = layout, .arena = arena, .faults = faults };
  guint32 known = faults->count;
  MrArrowPart *first = make_parts (self, batch->columns, batch->rows, NULL);

  /* A bad row has values in the other fields too. */
  *rows = mr_faults_spare (faults, known, batch->rows, arena);
  return faults->count > known ? make_parts (self, batch->columns, *rows, NULL) : first;
}
