/* Records are written a tile at a time, into bytes that start as spaces, and within a tile an item at a time.
 * A table is written entry after entry, each for the records that have it; so nothing is ever wider than the
 * tile, and what a table leaves unused simply moves the rest of its record up. */
#include "formats/cobol/encode/record.h"

#include "formats/cobol/encode/match.h"
#include "formats/cobol/encode/overlay.h"
#include "formats/cobol/layout/codec.h"

enum { TILE_BYTES = 256 << 10 };

/* An item that tables depend on, in one record. It comes before them. */
typedef struct {
  guint8 *cell;
  gboolean unset;
} Count;

typedef struct {
  const MrPlan *plan;
  MrArena *arena;
  MrFaults *faults;
  gboolean slides;
  MrClaims *claims; /* set while the values of a shared area are gone through again, to collect them */
  guint8 *starts[MR_PUT_TILE];
  gint64 shifts[MR_PUT_TILE]; /* how far the tables so far have moved what follows; never positive */
  Count *counts;              /* by counter, then by slot */
} Tile;

static void write_part (Tile *tile, const MrPart *part, const MrColumn *columns, MrPlaces *places);

static void G_GNUC_PRINTF (4, 5)
    refuse (Tile *tile, guint32 slot, const MrItem *item, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  mr_faults_add (
      tile->faults, tile->arena,
      (MrFault){ .row = slot, .column = item->name, .reason = mr_arena_vprintf (tile->arena, format, args) });
  va_end (args);
}

/* Places */

static void
places_start (MrPlaces *places, gsize entry_offset)
{
  places->count = 0;
  places->entry_offset = entry_offset;
}

static inline void
places_add (MrPlaces *places, guint32 slot, guint32 row)
{
  places->slots[places->count] = slot;
  places->rows[places->count++] = row;
}

static void
places_locate (const Tile *tile, MrPlaces *places)
{
  guint32 gaps = 0;

  for (guint32 i = 0; i < places->count; i++) {
    guint32 slot = places->slots[i];

    places->bases[i] = tile->starts[slot] + (tile->shifts[slot] + (gint64) places->entry_offset);
    gaps |= places->rows[i] - places->rows[0] - i;
  }
  places->consecutive = gaps == 0;
}

/* Counts */

static Count *
count_of (const Tile *tile, const MrPart *part, guint32 slot)
{
  return &tile->counts[part->counter * MR_PUT_TILE + slot];
}

static void
settle_count (Tile *tile, Count *count, guint32 slot, const MrItem *table, guint32 entries)
{
  const MrItem *counter = table->depending_on;
  const char *reason = NULL;

  if (count->unset)
    reason = mr_cell_encode (counter, &(MrValue){ .type = MR_TYPE_LONG, .integer = entries }, count->cell,
                             tile->arena);
  count->unset = FALSE;
  if (reason) {
    refuse (tile, slot, counter, "%s", reason);
    return;
  }

  gint64 said = mr_walker_count (tile->plan->walker, table, count->cell, tile->arena);
  if (said < 0)
    refuse (tile, slot, counter, "%s", mr_explain_count (table, count->cell, tile->arena));
  else if (said != entries)
    refuse (tile, slot, counter, "%s says that %s has %" G_GINT64_FORMAT " entries, but it has %u",
            counter->name, table->name, said, entries);
}

/* A null is left for its table to fill in. */
static void
write_count (Tile *tile, const MrPart *part, const MrColumn *column, const MrPlaces *places)
{
  MrPlaces given;

  places_start (&given, places->entry_offset);
  for (guint32 i = 0; i < places->count; i++) {
    Count *count = count_of (tile, part, places->slots[i]);

    count->cell = places->bases[i] + part->item->offset;
    count->unset = !tile->claims && !mr_count_filled (column, places->rows[i]);
    if (!count->unset)
      places_add (&given, places->slots[i], places->rows[i]);
  }
  places_locate (tile, &given);
  if (given.count && !tile->claims)
    mr_putter_write (part->putter, column, &given, tile->arena, tile->faults);
}

/* Values, runs and structs */

static void
write_value (Tile *tile, const MrPart *part, const MrColumn *column, const MrPlaces *places)
{
  mr_putter_check_dates (part->putter, column, places, tile->arena, tile->faults);
  if (part->counter >= 0)
    write_count (tile, part, column, places);
  else if (!tile->claims)
    mr_putter_write (part->putter, column, places, tile->arena, tile->faults);
  for (guint32 i = 0; tile->claims && i < places->count; i++) {
    MrValue value = mr_putter_value (part->putter, column, places->rows[i], tile->arena);
    mr_claims_add (tile->claims, part->item, &value, places->bases[i] + part->item->offset, tile->arena);
  }
}

/* Characters are spaces, and anything else is low-values. */
static void
write_unused (Tile *tile, const MrPart *part, const MrPlaces *places)
{
  const MrItem *item = part->item;
  gboolean characters =
      item->coding == MR_CODING_TEXT || item->coding == MR_CODING_ZONED || item->coding == MR_CODING_EDITED;

  if (tile->claims || (characters && item->code_page == tile->plan->root->item->code_page))
    return;
  for (guint32 i = 0; i < places->count; i++)
    if (part->kind == MR_PART_SLACK)
      memset (places->bases[i] + part->offset, 0, part->size);
    else if (!characters)
      memset (places->bases[i] + item->offset, 0, item->size);
    else
      mr_cell_encode (item, &(MrValue){ .null = TRUE }, places->bases[i] + item->offset, tile->arena);
}

static void
write_run (Tile *tile, const MrPart *run, const MrColumn *columns, MrPlaces *places)
{
  for (guint i = 0; i < run->children->len; i++) {
    const MrPart *child = mr_part_child (run, i);

    write_part (tile, child, columns, places);
    if (tile->slides && child->item->varies)
      places_locate (tile, places);
  }
}

static void
write_struct (Tile *tile, const MrPart *part, const MrColumn *column, MrPlaces *places)
{
  MrPlaces inner;

  if (!column->nulls && !column->member_rows) {
    write_run (tile, part, column->members, places);
    return;
  }
  places_start (&inner, places->entry_offset);
  for (guint32 i = 0; i < places->count; i++) {
    guint32 row = places->rows[i];

    if (!mr_column_is_null (column, row))
      places_add (&inner, places->slots[i], column->member_rows ? column->member_rows[row] : row);
    else if (!part->optional)
      refuse (tile, places->slots[i], part->item,
              "%s is a group, so it cannot be null. Give each of its items", part->item->name);
  }
  places_locate (tile, &inner);
  if (inner.count)
    write_run (tile, part, column->members, &inner);
}

/* Tables */

static guint32
list_length (const MrColumn *list, guint32 row)
{
  return mr_column_is_null (list, row) ? 0 : list->offsets[row + 1] - list->offsets[row];
}

/* Where the lists do not say: as many as the count does, but never so few that a value is lost. */
static guint32
gathered_entries (Tile *tile, const MrPart *table, const MrColumn *lists, guint32 slot, guint32 row)
{
  const MrItem *item = table->item;
  const Count *count = item->depending_on ? count_of (tile, table, slot) : NULL;
  gint64 entries = item->least_entries;

  if (count && !count->unset) {
    gint64 said = mr_walker_count (tile->plan->walker, item, count->cell, tile->arena);
    entries = CLAMP (said, entries, item->most_entries);
  }
  for (guint i = 0; i < table->n_columns; i++)
    for (guint32 last = item->most_entries; last > entries; last--)
      if (mr_count_filled (lists[i].members, lists[i].offsets[row] + last - 1))
        entries = last;
  return (guint32) entries;
}

/* None if they are a fault. */
static guint32
given_entries (Tile *tile, const MrPart *table, const MrColumn *lists, guint32 slot, guint32 row)
{
  const MrItem *item = table->item;
  guint32 entries = list_length (lists, row);

  for (guint i = 1; i < table->n_columns; i++)
    if (list_length (&lists[i], row) != entries) {
      refuse (tile, slot, item, "the items of the table at %s have different numbers of entries",
              item->where);
      return 0;
    }
  if (entries >= item->least_entries && entries <= item->most_entries)
    return entries;
  if (item->least_entries == item->most_entries)
    refuse (tile, slot, item, "%s has %u entries, but must have %u", item->name, entries, item->most_entries);
  else
    refuse (tile, slot, item, "%s has %u entries, but must have %u to %u", item->name, entries,
            item->least_entries, item->most_entries);
  return 0;
}

static guint32
count_entries (Tile *tile, const MrPart *table, const MrColumn *lists, guint32 slot, guint32 row)
{
  const MrItem *item = table->item;
  guint32 entries = (table->gathered ? gathered_entries : given_entries) (tile, table, lists, slot, row);

  if (item->depending_on && !tile->claims)
    settle_count (tile, count_of (tile, table, slot), slot, item, entries);
  return entries;
}

/* The entries of several lists need not be at the same rows, so they are copied to where they are. */
static const MrColumn *
align_entries (Tile *tile, const MrPart *table, const MrColumn *lists, guint32 entry, MrPlaces *places)
{
  MrColumn *columns = mr_arena_array (tile->arena, MrColumn, table->n_columns);
  guint32 rows[MR_PUT_TILE];

  for (guint k = 0; k < table->n_columns; k++) {
    for (guint32 i = 0; i < places->count; i++)
      rows[i] = lists[k].offsets[places->rows[i]] + entry;
    columns[k] = mr_column_take (lists[k].members, rows, places->count, tile->arena);
  }
  for (guint32 i = 0; i < places->count; i++)
    places->rows[i] = i;
  return columns;
}

static void
write_table (Tile *tile, const MrPart *table, const MrColumn *lists, const MrPlaces *places)
{
  const MrItem *item = table->item;
  guint32 entries[MR_PUT_TILE], longest = 0;
  MrPlaces inner;

  for (guint32 i = 0; i < places->count; i++) {
    entries[i] = count_entries (tile, table, lists, places->slots[i], places->rows[i]);
    longest = MAX (longest, entries[i]);
  }
  for (guint32 entry = 0; entry < longest; entry++) {
    MrArenaMark mark = mr_arena_mark (tile->arena);
    guint32 n_faults = tile->faults->count;

    places_start (&inner, places->entry_offset + (gsize) entry * item->size);
    for (guint32 i = 0; i < places->count; i++) {
      places_add (&inner, places->slots[i],
                  table->n_columns == 1 ? lists->offsets[places->rows[i]] + entry : places->rows[i]);
      inner.count -= entry >= entries[i];
    }

    const MrColumn *columns =
        table->n_columns == 1 ? lists->members : align_entries (tile, table, lists, entry, &inner);
    places_locate (tile, &inner);
    write_part (tile, mr_part_child (table, 0), columns, &inner);
    if (tile->faults->count == n_faults && !tile->claims)
      mr_arena_rewind (tile->arena, mark);
  }
  for (guint32 i = 0; tile->slides && item->depending_on && i < places->count; i++)
    tile->shifts[places->slots[i]] -= (gint64) (item->most_entries - entries[i]) * item->size;
}

/* Areas */

/* An area keeps its size, whatever the tables in it leave unused. */
static void
write_branches (Tile *tile, const MrPart *area, const MrColumn *columns, MrPlaces *places)
{
  for (guint k = 0; k < area->children->len; k++) {
    const MrPart *branch = mr_part_child (area, k);
    gint64 shifts[MR_PUT_TILE];

    if (!tile->slides || !branch->item->varies) {
      write_part (tile, branch, columns, places);
      continue;
    }
    memcpy (shifts, tile->shifts, sizeof shifts);
    write_part (tile, branch, columns, places);
    memcpy (tile->shifts, shifts, sizeof shifts);
    places_locate (tile, places);
  }
}

static void
reconcile (Tile *tile, const MrPart *area, const MrColumn *columns, const MrPlaces *places, guint32 i)
{
  MrArenaMark mark = mr_arena_mark (tile->arena);
  guint32 n_faults = tile->faults->count;
  MrClaims claims = { 0 };
  MrPlaces one;

  places_start (&one, places->entry_offset);
  places_add (&one, places->slots[i], places->rows[i]);
  places_locate (tile, &one);
  tile->claims = &claims;
  write_branches (tile, area, columns, &one);
  tile->claims = NULL;

  MrFault fault = mr_claims_settle (&claims, tile->arena);
  fault.row = places->slots[i];
  if (fault.reason)
    mr_faults_add (tile->faults, tile->arena, fault);
  if (tile->faults->count == n_faults)
    mr_arena_rewind (tile->arena, mark);
}

static void
write_area (Tile *tile, const MrPart *area, const MrColumn *columns, MrPlaces *places)
{
  write_branches (tile, area, columns, places);
  for (guint32 i = 0; !tile->claims && i < places->count; i++) {
    guint present = 0;

    for (guint k = 0; k < area->children->len; k++)
      present += mr_part_is_present (mr_part_child (area, k), columns, places->rows[i]);
    if (present > 1 && area->ruled && !area->gathered)
      refuse (tile, places->slots[i], area->item,
              "the rules say that one branch of %s applies, but the row has %u", area->item->name, present);
    else if (present > 1)
      reconcile (tile, area, columns, places, i);
    else if (present == 0 && !area->may_be_empty)
      refuse (tile, places->slots[i], area->item, "neither %s nor anything that redefines it is given",
              area->item->name);
  }
}

/* `places` is not empty. Its bases are out of date afterwards if the part slides. */
static void
write_part (Tile *tile, const MrPart *part, const MrColumn *columns, MrPlaces *places)
{
  if (part->kind == MR_PART_VALUE)
    write_value (tile, part, &columns[part->column], places);
  else if (part->kind == MR_PART_RUN)
    write_run (tile, part, columns, places);
  else if (part->kind == MR_PART_STRUCT)
    write_struct (tile, part, &columns[part->column], places);
  else if (part->kind == MR_PART_TABLE)
    write_table (tile, part, part->n_columns ? &columns[part->column] : NULL, places);
  else if (part->kind == MR_PART_AREA)
    write_area (tile, part, columns, places);
  else
    write_unused (tile, part, places);
}

/* Records */

static void
write_tile (Tile *tile, const MrColumn *columns, const guint32 *rows, guint32 count, guint8 *first,
            gsize stride)
{
  const GPtrArray *counters = tile->plan->counters;
  MrPlaces places;

  places_start (&places, 0);
  for (guint32 slot = 0; slot < count; slot++) {
    tile->starts[slot] = first + slot * stride;
    tile->shifts[slot] = 0;
    places_add (&places, slot, rows[slot]);
  }
  for (guint k = 0; k < counters->len; k++)
    for (guint32 slot = 0; slot < count; slot++)
      tile->counts[k * MR_PUT_TILE + slot] =
          (Count){ .cell = tile->starts[slot] + ((const MrItem *) counters->pdata[k])->offset };
  places_locate (tile, &places);
  write_part (tile, tile->plan->root, columns, &places);
}

void
mr_records_write (const MrPlan *plan, const MrColumn *columns, const guint32 *rows, guint32 count,
                  guint32 prefix, MrArena *arena, MrText *records, MrFaults *faults)
{
  const MrItem *record = plan->root->item;
  const guint8 space = record->code_page->space;
  gsize stride = (gsize) prefix + record->size;
  guint32 step = CLAMP (TILE_BYTES / stride, 1, MR_PUT_TILE);
  Tile tile = { plan, arena, faults, .slides = record->varies && mr_walker_lets_slide (plan->walker),
                .counts = mr_arena_array (arena, Count, plan->counters->len * MR_PUT_TILE) };

  /* Records that slide are written at their full size in one tile's room, and copied out at their own. */
  gsize room = stride * (tile.slides ? MIN (step, count) : count);
  guint8 *bytes = mr_arena_alloc (arena, room);
  if (tile.slides)
    memset (bytes, space, room);

  for (guint32 first = 0; first < count; first += step) {
    guint32 n = MIN (step, count - first), n_faults = faults->count;
    guint8 *start = tile.slides ? bytes : memset (bytes + first * stride, space, n * stride);

    write_tile (&tile, columns, rows + first, n, start + prefix, stride);
    for (guint32 i = n_faults; i < faults->count; i++)
      faults->items[i].row += first;
    for (guint32 slot = 0; slot < n; slot++, start += stride) {
      MrText written = { (const char *) start, stride + tile.shifts[slot] };

      records[first + slot] = tile.slides ? mr_text_copy (written, arena) : written;
      if (tile.slides)
        memset (start, space, written.size);
    }
  }
}
