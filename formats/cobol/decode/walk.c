#include "formats/cobol/decode/walk.h"

#include "engine/data/convert.h"
#include "engine/data/error.h"
#include "formats/cobol/layout/codec.h"

typedef struct {
  char *code;
  guint32 entries;
} Code;

/* What the walker knows of an item. */
typedef struct {
  GPtrArray *stops; /* of a group that holds what varies: those children, and the counts among the others */
  GArray *codes;    /* of Code, for a table whose count is given by one */
  guint counter;    /* from 1, for an item that a table depends on */
} Notes;

struct MrWalker {
  gboolean slide;
  Notes *notes; /* by item */
  guint n_notes;
  guint n_counters;
};

static void
find_counters (MrWalker *walker, const MrItem *item)
{
  if (item->depending_on && !walker->notes[item->depending_on->id].counter)
    walker->notes[item->depending_on->id].counter = ++walker->n_counters;
  for (guint i = 0; i < item->children->len; i++)
    find_counters (walker, item->children->pdata[i]);
}

/* A walk stops only where it must, so a wide record with one table costs one step. */
static void
find_stops (MrWalker *walker, const MrItem *item, GPtrArray *outer)
{
  Notes *notes = &walker->notes[item->id];

  for (guint i = 0; i < item->children->len && !notes->stops; i++)
    if (((const MrItem *) item->children->pdata[i])->varies)
      notes->stops = g_ptr_array_new ();
  for (guint i = 0; i < item->children->len; i++)
    find_stops (walker, item->children->pdata[i], notes->stops ? notes->stops : outer);
  if (outer && (item->varies || notes->counter))
    g_ptr_array_add (outer, (gpointer) item);
}

MrWalker *
mr_walker_new (const MrLayout *layout, gboolean slide)
{
  MrWalker *walker = g_new (MrWalker, 1);

  *walker = (MrWalker){ slide, g_new0 (Notes, layout->n_items), layout->n_items, 0 };
  for (guint i = 0; i < layout->records->len; i++)
    find_counters (walker, layout->records->pdata[i]);
  for (guint i = 0; i < layout->records->len; i++)
    find_stops (walker, layout->records->pdata[i], NULL);
  return walker;
}

void
mr_walker_free (MrWalker *walker)
{
  for (guint i = 0; i < walker->n_notes; i++) {
    g_clear_pointer (&walker->notes[i].stops, g_ptr_array_unref);
    g_clear_pointer (&walker->notes[i].codes, g_array_unref);
  }
  g_free (walker->notes);
  g_free (walker);
}

static void
code_clear (gpointer code)
{
  g_free (((Code *) code)->code);
}

gboolean
mr_walker_add_code (MrWalker *walker, const MrItem *table, const char *code, guint64 entries, GError **error)
{
  Notes *notes = &walker->notes[table->id];

  if (!table->depending_on)
    return mr_fail (error, MR_ERROR_INVALID, "%s is no table with DEPENDING ON", table->name);
  if (entries < table->least_entries || entries > table->most_entries)
    return mr_fail (error, MR_ERROR_INVALID, "%s has %u to %u entries, not %" G_GUINT64_FORMAT, table->name,
                    table->least_entries, table->most_entries, entries);
  if (!notes->codes) {
    notes->codes = g_array_new (FALSE, FALSE, sizeof (Code));
    g_array_set_clear_func (notes->codes, code_clear);
  }

  Code added = { g_strdup (code), (guint32) entries };
  g_array_append_val (notes->codes, added);
  return TRUE;
}

gboolean
mr_walker_lets_slide (const MrWalker *walker)
{
  return walker->slide;
}

gboolean
mr_walker_entries_vary (const MrWalker *walker, const MrItem *table)
{
  return walker->notes[table->id].stops != NULL;
}

/* Whether one of the item's siblings moves it. */
static gboolean
is_pushed (const MrWalker *walker, const MrItem *item)
{
  const GPtrArray *stops = walker->slide && item->parent ? walker->notes[item->parent->id].stops : NULL;

  for (guint i = 0; stops && i < stops->len; i++) {
    const MrItem *stop = stops->pdata[i];

    if (stop->varies && !mr_area_of (stop) && stop->offset < item->offset)
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_walker_moves (const MrWalker *walker, const MrItem *item)
{
  for (; item && !item->table; item = item->parent)
    if (is_pushed (walker, item))
      return TRUE;
  return FALSE;
}

gboolean
mr_walker_slides (const MrWalker *walker, const MrItem *item)
{
  if (!walker->slide || item->renames || (item->filler && !item->children->len))
    return FALSE;
  if (is_pushed (walker, item) || (item->most_entries > 1 && mr_walker_entries_vary (walker, item)))
    return TRUE;
  for (guint i = 0; i < item->children->len; i++)
    if (mr_walker_slides (walker, item->children->pdata[i]))
      return TRUE;
  return FALSE;
}

gint64
mr_walker_count (const MrWalker *walker, const MrItem *table, const guint8 *bytes, MrArena *arena)
{
  const GArray *codes = walker->notes[table->id].codes;
  gint64 count = -1;
  MrValue value;

  if (mr_cell_decode (table->depending_on, bytes, arena, &value) == MR_CELL_BAD)
    return -1;
  if (value.null)
    return 0;
  if (codes) {
    MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, arena);

    for (guint i = 0; i < codes->len && count < 0; i++)
      if (mr_text_equal (text, mr_text_of (g_array_index (codes, Code, i).code)))
        count = g_array_index (codes, Code, i).entries;
    return count;
  }
  if (value.type == MR_TYPE_LONG)
    return value.integer;
  if (value.type == MR_TYPE_DECIMAL)
    return mr_decimal_to_whole (value.decimal, arena, &count) ? count : -1;

  MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, arena);
  return mr_value_parse (MR_TYPE_LONG, text, &(MrSpelling){ 0 }, arena, &value) ? -1 : value.integer;
}

const char *
mr_explain_count (const MrItem *table, const guint8 *counter, MrArena *arena)
{
  const MrItem *item = table->depending_on;
  MrValue value;

  if (mr_cell_decode (item, counter, arena, &value) == MR_CELL_BAD)
    return mr_cell_explain (item, counter, arena);

  MrText text = value.null ? mr_text_of ("never set") : mr_value_format (&value, &(MrSpelling){ 0 }, arena);
  if (value.type == MR_TYPE_STRING)
    return mr_arena_printf (arena, "%s is %s, which --counts does not give as a number of entries of %s",
                            item->name, mr_text_show (text, arena), table->name);
  return mr_arena_printf (arena, "%s is %.*s, but %s has %u to %u entries", item->name, (int) text.size,
                          text.data, table->name, table->least_entries, table->most_entries);
}

typedef struct {
  const MrWalker *walker;
  MrText bytes;
  MrTrail *trail;
  MrArena *arena;
} Walk;

static inline guint32
open_span (Walk *walk, const MrItem *item)
{
  MrTrail *trail = walk->trail;

  /* The array can be full only at a power of two. */
  if (G_UNLIKELY ((trail->count & (trail->count - 1)) == 0))
    trail->spans = mr_arena_extend (walk->arena, trail->spans, trail->count, sizeof (MrItemSpan));
  trail->spans[trail->count] = (MrItemSpan){ .item = item };
  return trail->count++;
}

static void
close_span (Walk *walk, guint32 span, gint64 growth)
{
  walk->trail->spans[span].next = walk->trail->count;
  walk->trail->spans[span].growth = walk->walker->slide ? (gint32) growth : 0;
}

static inline gint64
recall_count (const Walk *walk, const MrItem *table, const guint8 *cell)
{
  MrCountMemo *memo = walk->trail->memo;
  guint32 size = table->depending_on->size;
  guint64 bytes;

  if (!memo || size > sizeof bytes)
    return mr_walker_count (walk->walker, table, cell, walk->arena);
  memcpy (&bytes, cell, sizeof bytes);
  bytes = GUINT64_FROM_BE (bytes) >> 8 * (sizeof bytes - size);

  gsize slot =
      ((bytes + table->id) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) >> 58) % G_N_ELEMENTS (memo->slots);
  if (memo->slots[slot].table != table || memo->slots[slot].bytes != bytes) {
    memo->slots[slot].table = table;
    memo->slots[slot].bytes = bytes;
    memo->slots[slot].count = mr_walker_count (walk->walker, table, cell, walk->arena);
  }
  return memo->slots[slot].count;
}

static void
count_entries (Walk *walk, const MrItem *table, MrItemSpan *span)
{
  const MrItem *counter = table->depending_on;

  if (!counter) {
    span->entries = table->most_entries;
    return;
  }
  span->counter = walk->trail->counters[walk->walker->notes[counter->id].counter - 1];
  if ((gsize) span->counter + counter->size > walk->bytes.size) {
    span->state = MR_COUNT_CUT;
    return;
  }

  gint64 count = recall_count (walk, table, (const guint8 *) walk->bytes.data + span->counter);
  if (count < table->least_entries || count > table->most_entries)
    span->state = MR_COUNT_BAD;
  else
    span->entries = (guint32) count;
}

static guint32 walk_table (Walk *walk, const MrItem *table, gint64 shift);

/* A group that is no table, or one entry. `shift` is how far it is from its written offset. */
static guint32
walk_group (Walk *walk, const MrItem *group, gint64 shift)
{
  const GPtrArray *stops = walk->walker->notes[group->id].stops;
  guint32 span = open_span (walk, group);
  gint64 growth = 0;

  for (guint i = 0; i < stops->len; i++) {
    const MrItem *stop = stops->pdata[i];

    if (stop->varies) {
      guint32 inner = (stop->table ? walk_table : walk_group) (walk, stop, shift + growth);
      growth += mr_span_shift (&walk->trail->spans[inner], stop);
    } else {
      walk->trail->counters[walk->walker->notes[stop->id].counter - 1] = stop->offset + shift + growth;
    }
  }
  close_span (walk, span, growth);
  return span;
}

static guint32
walk_table (Walk *walk, const MrItem *table, gint64 shift)
{
  guint32 span = open_span (walk, table);
  gint64 size = 0;

  count_entries (walk, table, &walk->trail->spans[span]);

  guint32 entries = walk->trail->spans[span].entries;
  if (mr_walker_entries_vary (walk->walker, table))
    for (guint32 i = 0; i < entries; i++) {
      guint32 entry = walk_group (walk, table, shift + size);
      size += (gint64) table->size + walk->trail->spans[entry].growth;
    }
  else
    size = (gint64) entries * table->size;
  close_span (walk, span, size - (gint64) table->most_entries * table->size);
  return span;
}

guint32
mr_walk (const MrWalker *walker, const MrItem *record, MrText bytes, MrTrail *trail, MrArena *arena)
{
  if (!trail->counters)
    trail->counters = mr_arena_array (arena, guint32, walker->n_counters);
  return walk_group (&(Walk){ walker, bytes, trail, arena }, record, 0);
}

guint32
mr_walker_locate (const MrWalker *walker, const MrItem *item, const MrTrail *trail, guint32 *span)
{
  if (!item->parent)
    return 0;

  const GPtrArray *stops = walker->notes[item->parent->id].stops;
  guint32 offset = mr_walker_locate (walker, item->parent, trail, span) + item->offset - item->parent->offset;
  if (!stops)
    return offset;
  ++*span;
  for (guint i = 0; i < stops->len && stops->pdata[i] != item; i++) {
    const MrItem *stop = stops->pdata[i];

    if (stop->varies && (stop->offset < item->offset || (item->varies && stop->offset == item->offset))) {
      offset += mr_span_shift (&trail->spans[*span], stop);
      *span = trail->spans[*span].next;
    }
  }
  return offset;
}

gsize
mr_walker_end (const MrWalker *walker, const MrItem *item, MrText bytes, MrArena *arena)
{
  const MrItem *record = mr_record_of (item);
  gsize size = (gsize) item->size * item->most_entries;

  if (!record->varies)
    return item->offset + size;

  MrArenaMark mark = mr_arena_mark (arena);
  MrTrail trail = { 0 };
  guint32 span = mr_walk (walker, record, bytes, &trail, arena);
  gsize end = mr_walker_locate (walker, item, &trail, &span) + size;

  end += item->varies ? trail.spans[span].growth : 0;
  mr_arena_rewind (arena, mark);
  return end;
}
