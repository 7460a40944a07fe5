#include "formats/parquet/shred.h"

#include "formats/parquet/bytes.h"
#include "formats/parquet/leaf.h"
#include "formats/parquet/plain.h"

enum { HEAVIEST_ROW = 1 << 30 }; /* a page has a signed 32-bit size, and holds whole rows */

/* The slots on the way down to a node. */
typedef struct {
  guint32 count;
  const guint32 *at;     /* each one's row in the node's column, or MR_NO_ROW; NULL for its own number */
  gboolean has_gaps;     /* some may be MR_NO_ROW. Otherwise `definitions` is unset */
  const guint32 *owners; /* each one's number among the rows; NULL outside lists */
  const guint8 *repetitions, *definitions;
} Slots;

typedef struct {
  MrParquetRows *result;
  MrArena *arena;
  MrFaults *faults;
  guint64 *weights; /* by row, on top of `common_weight` */
  guint64 common_weight;
  const guint8 **uniform; /* by level: as many of it as there are rows, once a leaf needs them */
} Shredder;

static inline guint32
number_at (const guint32 *numbers, guint32 i)
{
  return numbers ? numbers[i] : i;
}

/* Follows a column's nulls, and for a struct the way to its members. The levels stay as they were. */
static Slots
enter (const Shredder *self, Slots slots, const MrColumn *column, guint level)
{
  const guint32 *places = column->type == MR_TYPE_STRUCT ? column->member_rows : NULL;
  const guint8 *nulls = column->nulls;

  if (!nulls && !places)
    return slots;

  guint32 *at = mr_arena_array (self->arena, guint32, slots.count);
  gboolean has_gaps = FALSE;
  /* Nulls are hard to foretell, so there is no branch on them. MR_NO_ROW reads the padding before an array.
   */
  for (guint32 i = 0; i < slots.count; i++) {
    gint32 row = (gint32) number_at (slots.at, i);
    guint32 missing = (row < 0) | (nulls ? nulls[row] & 1 : 0);

    at[i] = (places ? places[row] : (guint32) row) | -missing;
    has_gaps |= at[i] == MR_NO_ROW;
  }
  if (has_gaps && !slots.has_gaps)
    slots.definitions = memset (mr_arena_alloc (self->arena, slots.count), (int) level, slots.count);
  slots.at = at;
  slots.has_gaps |= has_gaps;
  return slots;
}

/* The same for a node, at which the slots that are not null gain a level. */
static Slots
enter_node (const Shredder *self, Slots slots, const MrColumn *column, const MrParquetNode *node)
{
  slots = enter (self, slots, column, node->defined - 1);
  if (slots.has_gaps) {
    guint8 *definitions = mr_arena_alloc (self->arena, slots.count);

    for (guint32 i = 0; i < slots.count; i++)
      definitions[i] = slots.definitions[i] + (slots.at[i] != MR_NO_ROW);
    slots.definitions = definitions;
  }
  return slots;
}

/* Leaves */

static const guint8 *
full_definitions (const Shredder *self, const MrParquetNode *leaf, guint32 count)
{
  if (!leaf->repeated && self->uniform[leaf->defined])
    return self->uniform[leaf->defined];

  const guint8 *levels = memset (mr_arena_alloc (self->arena, count), (int) leaf->defined, count);
  if (!leaf->repeated)
    self->uniform[leaf->defined] = levels;
  return levels;
}

/* Those of the slots that have a value. */
static Slots
close_gaps (const Shredder *self, Slots slots)
{
  if (!slots.has_gaps)
    return slots;

  guint32 *at = mr_arena_array (self->arena, guint32, slots.count),
          *owners = mr_arena_array (self->arena, guint32, slots.count), count = 0;
  for (guint32 i = 0; i < slots.count; i++) {
    at[count] = slots.at[i];
    owners[count] = number_at (slots.owners, i);
    count += slots.at[i] != MR_NO_ROW;
  }
  return (Slots){ .count = count, .at = at, .owners = owners };
}

static void
weigh_each (Shredder *self, Slots slots, guint weight)
{
  if (!slots.owners)
    self->common_weight += weight;
  for (guint32 i = 0; slots.owners && i < slots.count; i++)
    self->weights[slots.owners[i]] += weight;
}

static void
shred_leaf (Shredder *self, const MrParquetNode *leaf, const MrColumn *column, Slots slots)
{
  Slots filled = close_gaps (self, slots);
  MrParquetValues values = {
    .leaf = leaf, .column = column, .rows = { filled.at, filled.count }, .arena = self->arena
  };
  guint64 *weights = self->weights;

  self->result->shreds[leaf->number] =
      (MrParquetShred){ slots.count, filled.count, slots.repetitions,
                        slots.has_gaps ? slots.definitions : full_definitions (self, leaf, slots.count),
                        mr_parquet_plain (&values) };
  weigh_each (self, slots, leaf->repeated ? 2 : 1);
  weigh_each (self, filled, values.sizes ? MR_PARQUET_LENGTH : leaf->width);
  for (guint32 i = 0; values.sizes && i < filled.count; i++)
    weights[number_at (filled.owners, i)] += values.sizes[i];
  for (guint32 i = 0; i < values.faults.count; i++) {
    MrFault fault = values.faults.items[i];

    fault.row = mr_rows_at (self->result->rows, number_at (filled.owners, fault.row));
    mr_faults_add (self->faults, self->arena, fault);
  }
}

/* Structs and lists */

static void shred_node (Shredder *self, const MrParquetNode *node, const MrColumn *column, Slots slots);

/* The columns of a struct's members, and the slots in them. */
typedef struct {
  const MrColumn *members;
  Slots slots;
} Holder;

/* A leaf of several variants, as a column with a row for each slot. */
static MrColumn
merge (const Shredder *self, const MrParquetNode *leaf, const Holder *holders)
{
  MrColumn merged = { 0 };

  for (guint i = 0; i < leaf->sources->len; i++) {
    MrParquetSource source = g_array_index (leaf->sources, MrParquetSource, i);
    const MrColumn *column = &holders[source.holder].members[source.member];
    Slots slots = holders[source.holder].slots;

    mr_parquet_merge (&merged, column, (MrRows){ slots.at, slots.count }, self->arena);
  }
  return merged;
}

static void
shred_struct (Shredder *self, const MrParquetNode *node, const MrColumn *members, Slots slots)
{
  Holder *holders = mr_arena_array (self->arena, Holder, node->splices->len + 1);

  holders[0] = (Holder){ members, slots };
  for (guint i = 0; i < node->splices->len; i++) {
    MrParquetSource source = g_array_index (node->splices, MrParquetSource, i);
    const MrColumn *column = &holders[source.holder].members[source.member];

    holders[i + 1] =
        (Holder){ column->members, enter (self, holders[source.holder].slots, column, node->defined) };
  }
  for (guint i = 0; i < node->children->len; i++) {
    const MrParquetNode *child = node->children->pdata[i];
    MrParquetSource source = g_array_index (child->sources, MrParquetSource, 0);

    if (child->sources->len == 1) {
      shred_node (self, child, &holders[source.holder].members[source.member], holders[source.holder].slots);
    } else {
      MrColumn merged = merge (self, child, holders);
      Slots own = slots;

      own.at = mr_rows_index (mr_rows_all (slots.count), self->arena);
      shred_leaf (self, child, &merged, enter_node (self, own, &merged, child));
    }
  }
}

static inline guint32
count_entries (const MrColumn *list, guint32 row)
{
  return row == MR_NO_ROW ? 0 : list->offsets[row + 1] - list->offsets[row];
}

/* Gives each entry a slot. A list that is null or empty keeps the one that it has. */
static Slots
unroll (const Shredder *self, const MrParquetNode *node, const MrColumn *list, Slots outer)
{
  guint32 count = 0;

  for (guint32 i = 0; i < outer.count; i++)
    count += MAX (count_entries (list, number_at (outer.at, i)), 1);

  guint32 *at = mr_arena_array (self->arena, guint32, count),
          *owners = mr_arena_array (self->arena, guint32, count);
  guint8 *repetitions = memset (mr_arena_alloc (self->arena, count), (int) node->repeated + 1, count);
  guint8 *definitions = memset (mr_arena_alloc (self->arena, count), (int) node->defined + 1, count);
  gboolean has_gaps = FALSE;
  for (guint32 i = 0, slot = 0; i < outer.count; i++) {
    guint32 row = number_at (outer.at, i), entries = count_entries (list, row),
            owner = number_at (outer.owners, i);

    repetitions[slot] = outer.repetitions ? outer.repetitions[i] : 0;
    if (entries == 0) {
      has_gaps = TRUE;
      definitions[slot] = outer.has_gaps ? outer.definitions[i] : node->defined;
      owners[slot] = owner;
      at[slot++] = MR_NO_ROW;
    }
    for (guint32 entry = 0; entry < entries; entry++) {
      owners[slot] = owner;
      at[slot++] = list->offsets[row] + entry;
    }
  }
  return (Slots){ count, at, has_gaps, owners, repetitions, definitions };
}

static void
shred_node (Shredder *self, const MrParquetNode *node, const MrColumn *column, Slots slots)
{
  slots = enter_node (self, slots, column, node);
  if (node->type == MR_TYPE_STRUCT)
    shred_struct (self, node, column->members, slots);
  else if (node->type == MR_TYPE_LIST)
    shred_node (self, node->children->pdata[0], &column->members[0], unroll (self, node, column, slots));
  else
    shred_leaf (self, node, column, slots);
}

static void
shred_rows (MrParquetRows *result, const MrColumn *columns, MrArena *arena, MrFaults *faults)
{
  MrRows rows = result->rows;
  Shredder self = { result, arena,
                    faults, mr_arena_array0 (arena, guint64, rows.count),
                    0,      mr_arena_array0 (arena, const guint8 *, G_MAXUINT8 + 1) };
  guint64 total = 0;

  shred_struct (&self, result->schema->root, columns, (Slots){ .count = rows.count, .at = rows.index });
  for (guint32 i = 0; i < rows.count; i++) {
    guint64 weight = self.weights[i] + self.common_weight;

    if (weight > HEAVIEST_ROW)
      mr_faults_add (faults, arena,
                     (MrFault){ .row = mr_rows_at (rows, i),
                                .reason = "the row has more than 1 GiB, which is the limit for Parquet" });
    self.weights[i] = total += weight;
  }
  result->weights = self.weights;
}

MrParquetRows *
mr_parquet_shred (const MrParquetSchema *schema, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  MrParquetRows *result = mr_arena_array (arena, MrParquetRows, 1);
  guint32 known = faults->count;

  *result = (MrParquetRows){ .schema = schema,
                             .rows = batch->rows,
                             .shreds = mr_arena_array (arena, MrParquetShred, schema->leaves->len) };
  shred_rows (result, batch->columns, arena, faults);
  /* A bad row has values in the other leaves too. */
  if (faults->count > known) {
    result->rows = mr_faults_spare (faults, known, batch->rows, arena);
    shred_rows (result, batch->columns, arena, faults);
  }
  return result;
}

/* The part of a shred that holds its first `count` rows, which are not all. */
static MrParquetShred
find_head (const MrParquetShred *shred, const MrParquetNode *leaf, guint32 count)
{
  MrParquetShred head = *shred;
  guint width = mr_parquet_held_width (leaf);

  head.n_slots = head.n_values = count;
  for (guint32 slot = 0, started = 0; shred->repetitions && started <= count; slot++) {
    started += shred->repetitions[slot] == 0;
    head.n_slots = head.n_values = slot;
  }
  for (guint32 slot = 0; shred->n_values < shred->n_slots && slot < head.n_slots; slot++)
    head.n_values -= shred->definitions[slot] != leaf->defined;

  const char *end = head.values.data + (gsize) head.n_values * width;
  for (guint32 i = 0; !width && i < head.n_values; i++)
    end = mr_parquet_value_end (mr_parquet_value_at (end, 0));
  head.values.size = end - head.values.data;
  return head;
}

MrParquetShred
mr_parquet_rows_take (MrParquetRows *rows, guint leaf, guint32 end)
{
  MrParquetShred *rest = &rows->shreds[leaf];

  if (end == rows->rows.count)
    return *rest;

  MrParquetShred head = find_head (rest, rows->schema->leaves->pdata[leaf], end - rows->taken);
  *rest = (MrParquetShred){ rest->n_slots - head.n_slots,
                            rest->n_values - head.n_values,
                            head.repetitions ? head.repetitions + head.n_slots : NULL,
                            head.definitions + head.n_slots,
                            { head.values.data + head.values.size, rest->values.size - head.values.size } };
  return head;
}
