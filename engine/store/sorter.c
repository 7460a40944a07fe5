/* The region fills from both ends: records from the bottom, and their entries from the top. As many entries
 * again are kept free in between, for the sort. An adder takes its room under the lock and fills it outside,
 * so no memory belongs to a thread. */
#include "engine/store/sorter.h"

#include "engine/store/entry.h"
#include "engine/store/merge.h"
#include "engine/store/region.h"

#include <uv.h>

enum { LEAST_MEMORY = 8 << 10, MOST_BUFFER = 256 << 10, ENTRY_COST = 2 * sizeof (MrSortEntry) };

struct MrSorter {
  MrWorkspace *workspace;
  MrRegion region;
  gsize buffer_size; /* the region starts with the buffer for writing runs */
  gsize top;         /* where the entries end */

  uv_mutex_t lock;
  uv_cond_t idle;  /* `filling` has become 0 */
  gsize used;      /* where the records end */
  gsize held;      /* records in the region */
  guint64 count;   /* records in all */
  guint filling;   /* adders that have room and have not filled it yet */
  GError *failure; /* of a spill, after which records are missing */

  MrSpill *spill;
  GArray *runs;
  MrRunMerge *merge; /* once finished, if there are runs */
  gsize given;       /* records that were read from the region */
};

MrSorter *
mr_sorter_new (MrWorkspace *workspace, gsize memory, GError **error)
{
  MrRegion region;

  if (!mr_region_init (&region, CLAMP (memory, LEAST_MEMORY, 1ULL << MR_ENTRY_OFFSET_BITS), LEAST_MEMORY,
                       error))
    return NULL;

  MrSorter *sorter = g_new0 (MrSorter, 1);
  sorter->workspace = workspace;
  sorter->region = region;
  sorter->buffer_size = MIN (region.size / 8, MOST_BUFFER);
  sorter->top = region.size & ~(sizeof (MrSortEntry) - 1);
  sorter->used = sorter->buffer_size + MR_PAD;
  sorter->spill = mr_spill_new (workspace);
  sorter->runs = g_array_new (FALSE, FALSE, sizeof (MrSpilledRun));
  uv_mutex_init (&sorter->lock);
  uv_cond_init (&sorter->idle);
  return sorter;
}

void
mr_sorter_free (MrSorter *sorter)
{
  if (!sorter)
    return;
  mr_merge_free (sorter->merge);
  g_array_unref (sorter->runs);
  mr_spill_free (sorter->spill);
  mr_region_clear (&sorter->region);
  g_clear_error (&sorter->failure);
  uv_cond_destroy (&sorter->idle);
  uv_mutex_destroy (&sorter->lock);
  g_free (sorter);
}

static MrSortEntry *
held_entries (const MrSorter *sorter)
{
  return (MrSortEntry *) (void *) (sorter->region.data + sorter->top) - sorter->held;
}

static void
sort_held (const MrSorter *sorter)
{
  MrSortEntry *entries = held_entries (sorter);

  mr_entries_sort (sorter->region.data, entries, entries - sorter->held, sorter->held,
                   sorter->workspace->threads);
}

static gboolean
end_run (MrSorter *sorter, MrRunWriter *writer, GError **error)
{
  if (!mr_run_writer_flush (writer, error))
    return FALSE;
  g_array_append_val (sorter->runs, writer->run);
  return TRUE;
}

static gboolean
spill_held (MrSorter *sorter, GError **error)
{
  const char *base = sorter->region.data;
  const MrSortEntry *entries = held_entries (sorter);
  MrRunWriter writer = mr_run_writer (sorter->spill, sorter->region.data, sorter->buffer_size);

  sort_held (sorter);
  for (gsize i = 0; i < sorter->held; i++) {
    if (i + MR_ENTRY_LOOKAHEAD < sorter->held)
      mr_entry_prefetch (base, entries[i + MR_ENTRY_LOOKAHEAD]);
    if (!mr_run_writer_copy (&writer, mr_entry_record (base, entries[i]), error))
      return FALSE;
  }
  sorter->held = 0;
  sorter->used = sorter->buffer_size + MR_PAD;
  return end_run (sorter, &writer, error);
}

/* A record that is larger than the region is a run by itself. */
static gboolean
spill_one (MrSorter *sorter, const MrRecord *record, GError **error)
{
  MrRunWriter writer = mr_run_writer (sorter->spill, sorter->region.data, sorter->buffer_size);

  return mr_run_writer_add (&writer, record, error) && end_run (sorter, &writer, error);
}

/* Room in the region for the first records of some that are being added. */
typedef struct {
  guint32 count;
  gsize bytes;
  char *data;
  MrSortEntry *entries;
} Room;

/* Shrinks the room that is wanted to what is free. Writing a record may overwrite what follows it. */
static Room
fit (const MrSorter *sorter, const MrRecord *records, Room wanted)
{
  gsize free = sorter->top - sorter->used - sorter->held * ENTRY_COST;
  Room room = { .bytes = MR_COPY_STEP };

  if (wanted.bytes + room.bytes + (gsize) wanted.count * ENTRY_COST <= free)
    return (Room){ .count = wanted.count, .bytes = wanted.bytes + room.bytes };
  for (gsize size; room.count < wanted.count; room.count++, room.bytes += size) {
    size = mr_record_size (&records[room.count]);
    if (room.bytes + size + (room.count + (gsize) 1) * ENTRY_COST > free)
      break;
  }
  return room;
}

/* With the lock held. A room without data is for one record that has been dealt with. */
static Room
take_room (MrSorter *sorter, const MrRecord *records, Room wanted)
{
  Room room = { 0 };

  while (!sorter->failure && !(room = fit (sorter, records, wanted)).count) {
    if (sorter->filling)
      uv_cond_wait (&sorter->idle, &sorter->lock);
    else if (sorter->held)
      spill_held (sorter, &sorter->failure);
    else if (spill_one (sorter, records, &sorter->failure))
      return (Room){ .count = 1, .bytes = MR_COPY_STEP + mr_record_size (records) };
  }
  if (sorter->failure)
    return (Room){ 0 };
  room.data = sorter->region.data + sorter->used;
  sorter->used += room.bytes;
  sorter->held += room.count;
  room.entries = held_entries (sorter);
  sorter->filling++;
  return room;
}

static void
fill_room (MrSorter *sorter, const MrRecord *records, Room room)
{
  const char *base = sorter->region.data;
  char *at = room.data;

  for (guint32 i = 0; i < room.count; i++)
    at = mr_record_write (at, &records[i]);
  /* Apart from the writing, because a read of bytes from several stores that are still under way stalls. */
  at = room.data;
  for (guint32 i = 0; i < room.count; i++) {
    gsize size = mr_record_size (&records[i]);

    room.entries[room.count - 1 - i] = mr_entry_of ((MrText){ at, size }, (gsize) (at - base));
    at += size;
  }
  uv_mutex_lock (&sorter->lock);
  if (--sorter->filling == 0)
    uv_cond_broadcast (&sorter->idle);
  uv_mutex_unlock (&sorter->lock);
}

/* Once there is a failure it never changes, so it may then be read without the lock. */
static gboolean
report_failure (const MrSorter *sorter, GError **error)
{
  g_propagate_error (error, g_error_copy (sorter->failure));
  return FALSE;
}

gboolean
mr_sorter_add (MrSorter *sorter, const MrRecord *records, guint32 count, GError **error)
{
  Room wanted = { .count = count };

  for (guint32 i = 0; i < count; i++)
    wanted.bytes += mr_record_size (&records[i]);
  while (wanted.count) {
    uv_mutex_lock (&sorter->lock);
    Room room = take_room (sorter, records, wanted);
    sorter->count += room.count;
    uv_mutex_unlock (&sorter->lock);

    if (!room.count)
      return report_failure (sorter, error);
    if (room.data)
      fill_room (sorter, records, room);
    records += room.count;
    wanted.count -= room.count;
    wanted.bytes -= room.bytes - MR_COPY_STEP;
  }
  return TRUE;
}

gboolean
mr_sorter_add_rows (MrSorter *sorter, const MrText *keys, const MrText *payloads, guint32 count,
                    guint64 first, MrArena *arena, GError **error)
{
  MrRecord *records = mr_arena_array (arena, MrRecord, count);

  for (guint32 i = 0; i < count; i++)
    records[i] = (MrRecord){ keys[i], first + i, payloads[i] };
  return mr_sorter_add (sorter, records, count, error);
}

gboolean
mr_sorter_finish (MrSorter *sorter, GError **error)
{
  if (sorter->failure)
    return report_failure (sorter, error);
  if (!sorter->runs->len) {
    sort_held (sorter);
    mr_region_release (&sorter->region, sorter->used,
                       sorter->top - sorter->held * sizeof (MrSortEntry) - sorter->used);
    return TRUE;
  }
  if (sorter->held && !spill_held (sorter, error))
    return FALSE;

  gsize memory = sorter->region.size;
  mr_region_clear (&sorter->region);
  sorter->merge = mr_merge_new (sorter->spill, sorter->runs, memory, error);
  return sorter->merge != NULL;
}

guint64
mr_sorter_count (const MrSorter *sorter)
{
  return sorter->count;
}

MrSlice
mr_sorter_held (const MrSorter *sorter)
{
  if (sorter->merge || sorter->held > G_MAXUINT32)
    return (MrSlice){ 0 };
  return (MrSlice){ sorter->region.data, held_entries (sorter), (guint32) sorter->held };
}

static gboolean
read_merged (MrRunMerge *merge, guint32 most, MrArena *arena, MrSlice *slice, GError **error)
{
  MrSortEntry *entries = mr_arena_array (arena, MrSortEntry, most);
  gsize room = MAX (MR_READ_BYTES, mr_merge_record (merge).size), used = 0;
  char *base = mr_arena_reserve (arena, room);
  guint32 count = 0;

  for (MrText record;
       count < most && (record = mr_merge_record (merge)).size && record.size <= room - used;) {
    entries[count++] = mr_entry_of (record, used);
    mr_copy_over (base + used, record);
    used += record.size;
    if (!mr_merge_advance (merge, error))
      return FALSE;
  }
  mr_arena_keep (arena, base + used);
  *slice = (MrSlice){ base, entries, count };
  return TRUE;
}

gboolean
mr_sorter_read (MrSorter *sorter, guint32 most, MrArena *arena, MrSlice *slice, GError **error)
{
  if (sorter->merge)
    return read_merged (sorter->merge, most, arena, slice, error);

  const MrSortEntry *entries = held_entries (sorter) + sorter->given;
  guint32 count = 0, limit = (guint32) MIN (most, sorter->held - sorter->given);
  for (gsize bytes = 0; count < limit && bytes < MR_READ_BYTES; count++)
    bytes += mr_entry_record (sorter->region.data, entries[count]).size;
  sorter->given += count;
  *slice = (MrSlice){ sorter->region.data, entries, count };
  return TRUE;
}

static inline MrRecord
read_ahead (MrSlice slice, guint32 i)
{
  if (i + MR_ENTRY_LOOKAHEAD < slice.count)
    mr_entry_prefetch (slice.base, slice.entries[i + MR_ENTRY_LOOKAHEAD]);
  return mr_record_read (mr_entry_start (slice.base, slice.entries[i]));
}

MrRecord *
mr_slice_records (MrSlice slice, MrArena *arena)
{
  MrRecord *records = mr_arena_array (arena, MrRecord, slice.count);

  for (guint32 i = 0; i < slice.count; i++)
    records[i] = read_ahead (slice, i);
  return records;
}

enum { LONGEST_GATHERED = 1024 };

MrText *
mr_slice_payloads (MrSlice slice, MrArena *arena)
{
  MrText *payloads = mr_arena_array (arena, MrText, slice.count);

  /* They will be gone through several times, which is faster if they lie together. */
  for (guint32 i = 0; i < slice.count; i++) {
    const MrText payload = payloads[i] = read_ahead (slice, i).payload;

    if (payload.size <= LONGEST_GATHERED)
      mr_copy_over ((char *) (payloads[i].data = mr_arena_bytes (arena, payload.size)), payload);
  }
  return payloads;
}
