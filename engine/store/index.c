#include "engine/store/index.h"

#include "engine/store/key-table.h"
#include "engine/store/region.h"
#include "engine/store/sorted-file.h"
#include "engine/store/sorter.h"

enum {
  SMALLEST_REGION = 64 << 10,
  FOUND_AT_ONCE = 1024,
  AHEAD = 16,
  SHORT_PAYLOAD = 48, /* with a short key before it, this lies within two cache lines */
  MOVED_AT_ONCE = 1024,
  RELEASED_AT_ONCE = 2 << 20,
  LINK = sizeof (guint64), /* before each record, if all are kept: where the key's next one is */
};

struct MrIndex {
  MrWorkspace *workspace;
  MrKeep keeps;
  gsize link; /* LINK or 0 */
  MrRepeat repeat;
  MrArena *repeat_arena;
  guint64 n_records, key_bytes, all_bytes;

  /* In memory. A place is an offset in `records`, plus 1. */
  MrKeyTable *table;
  MrRegion records, heads; /* the place of each key's first record; while adding, of its last */
  gsize used;

  /* Past that. */
  MrSorter *sorter;
  MrSortedFile *file;
};

MrIndex *
mr_index_new (MrWorkspace *workspace, MrKeep keeps, GError **error)
{
  MrIndex *index = g_new0 (MrIndex, 1);

  index->workspace = workspace;
  index->keeps = keeps;
  index->link = keeps == MR_KEEP_ALL ? LINK : 0;
  index->repeat_arena = mr_arena_new ();
  index->table = mr_key_table_new (workspace->memory);
  if (mr_region_init (&index->records, workspace->memory, SMALLEST_REGION, error)
      && mr_region_init (&index->heads, workspace->memory / 2, SMALLEST_REGION, error))
    return index;
  mr_index_free (index);
  return NULL;
}

void
mr_index_free (MrIndex *index)
{
  mr_arena_free (index->repeat_arena);
  g_clear_pointer (&index->table, mr_key_table_free);
  mr_region_clear (&index->records);
  mr_region_clear (&index->heads);
  g_clear_pointer (&index->sorter, mr_sorter_free);
  g_clear_pointer (&index->file, mr_sorted_file_free);
  g_free (index);
}

static guint64 *
heads_of (const MrIndex *index)
{
  return (guint64 *) index->heads.data;
}

static char *
entry_at (const MrIndex *index, guint64 place)
{
  return index->records.data + place - 1;
}

static void
note_repeat (MrIndex *index, guint64 first, const MrRecord *again)
{
  if (index->repeat.payload.data && index->repeat.again < again->sequence)
    return;
  mr_arena_reset (index->repeat_arena);
  index->repeat = (MrRepeat){ first, again->sequence, mr_text_copy (again->payload, index->repeat_arena) };
}

static void
keep (MrIndex *index, const MrRecord *record, guint64 *head)
{
  char *entry = index->records.data + index->used;

  if (*head && index->keeps == MR_KEEP_FIRST) {
    note_repeat (index, mr_record_read (entry_at (index, *head)).sequence, record);
    return;
  }
  mr_store_64 (entry, *head);
  *head = index->used + 1;
  index->used = mr_record_write (entry + index->link, record) - index->records.data;
}

/* Gives how many of the records it has room for. */
static guint32
add_in_memory (MrIndex *index, const MrRecord *records, guint32 count, gsize size, MrArena *arena)
{
  gsize heads_size = (mr_key_table_count (index->table) + (gsize) count) * sizeof (guint64);
  gsize records_size = index->used + size + count * index->link;

  if (heads_size > index->heads.size || records_size > index->records.size
      || heads_size + records_size + mr_key_table_size (index->table) > index->workspace->memory)
    return 0;

  MrText *keys = mr_arena_array (arena, MrText, count);
  guint32 *numbers = mr_arena_array (arena, guint32, count);
  for (guint32 i = 0; i < count; i++)
    keys[i] = records[i].key;
  mr_key_table_limit (index->table, index->workspace->memory - heads_size - records_size);
  count = mr_key_table_add (index->table, keys, count, numbers);
  for (guint32 i = 0; i < count; i++)
    keep (index, &records[i], &heads_of (index)[numbers[i]]);
  return count;
}

/* The sorter takes up memory only as fast as the records give theirs back. */
static gboolean
move_to_sorter (MrIndex *index, GError **error)
{
  MrRecord moved[MOVED_AT_ONCE];
  gsize at = 0, released = 0;

  g_clear_pointer (&index->table, mr_key_table_free);
  mr_region_clear (&index->heads);
  index->heads = (MrRegion){ 0 };
  if (!(index->sorter = mr_sorter_new (index->workspace, index->workspace->memory / 3 * 2, error)))
    return FALSE;
  while (at < index->used) {
    guint32 count = 0;

    for (; count < MOVED_AT_ONCE && at < index->used; count++) {
      moved[count] = mr_record_read (index->records.data + at + index->link);
      at += index->link + mr_record_size (&moved[count]);
    }
    if (!mr_sorter_add (index->sorter, moved, count, error))
      return FALSE;
    if (at - released >= RELEASED_AT_ONCE)
      mr_region_release (&index->records, 0, released = at);
  }
  mr_region_clear (&index->records);
  index->records = (MrRegion){ 0 };
  return TRUE;
}

gboolean
mr_index_add (MrIndex *index, const MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  gsize size = 0;

  for (guint32 i = 0; i < count; i++) {
    size += mr_record_size (&records[i]);
    index->key_bytes += records[i].key.size;
  }
  index->n_records += count;
  index->all_bytes += size + count;

  guint32 kept = index->table ? add_in_memory (index, records, count, size, arena) : 0;
  if (kept == count)
    return TRUE;
  return (index->sorter || move_to_sorter (index, error))
         && mr_sorter_add (index->sorter, records + kept, count - kept, error);
}

/* Each key's records were linked from last to first. */
static void
reverse_links (MrIndex *index)
{
  for (guint32 key = 0; key < mr_key_table_count (index->table); key++) {
    guint64 *head = &heads_of (index)[key], later = 0;

    while (*head) {
      guint64 earlier = mr_load_64 (entry_at (index, *head));

      mr_store_64 (entry_at (index, *head), later);
      later = *head;
      *head = earlier;
    }
    *head = later;
  }
}

static gboolean
write_file (MrIndex *index, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) key = NULL;
  guint64 first = 0;
  MrSlice slice;

  for (; mr_sorter_read (index->sorter, MOVED_AT_ONCE, arena, &slice, error); mr_arena_reset (arena)) {
    const MrRecord *records = mr_slice_records (slice, arena);

    if (slice.count == 0)
      return mr_sorted_file_finish (index->file, error);
    for (const MrRecord *record = records; record < records + slice.count; record++) {
      gboolean continues = key && mr_text_equal (record->key, (MrText){ key->str, key->len });

      if (!continues) {
        key = g_string_append_len (key ? g_string_truncate (key, 0) : g_string_new (NULL), record->key.data,
                                   (gssize) record->key.size);
        first = record->sequence;
      }
      if (continues && index->keeps == MR_KEEP_LAST)
        mr_sorted_file_take_back (index->file);
      if (continues && index->keeps == MR_KEEP_FIRST)
        note_repeat (index, first, record);
      else if (!mr_sorted_file_append (index->file, record, continues && index->link, error))
        return FALSE;
    }
  }
  return FALSE;
}

gboolean
mr_index_finish (MrIndex *index, GError **error)
{
  if (index->table && index->link)
    reverse_links (index);
  if (index->table)
    return TRUE;

  index->file = mr_sorted_file_new (index->workspace, index->workspace->memory / 3, index->n_records,
                                    index->key_bytes, index->all_bytes);
  gboolean ok = mr_sorter_finish (index->sorter, error) && write_file (index, error);
  g_clear_pointer (&index->sorter, mr_sorter_free);
  return ok;
}

const MrRepeat *
mr_index_repeat (const MrIndex *index)
{
  return &index->repeat;
}

static inline MrMatch
match_at (const MrIndex *index, guint64 place)
{
  const char *entry = entry_at (index, place);

  return (MrMatch){ mr_record_read (entry + index->link).payload, index->link ? mr_load_64 (entry) : 0 };
}

/* Each step from key to payload is asked for some keys ahead, so that many reads of memory are under way. */
static void
find_chunk (const MrIndex *index, const MrText *keys, guint32 count, MrMatch *matches, MrArena *arena)
{
  guint32 numbers[FOUND_AT_ONCE], hits[FOUND_AT_ONCE], n_hits = 0;
  const guint64 *heads = heads_of (index);

  mr_key_table_find (index->table, keys, count, numbers);
  for (guint32 i = 0; i < count; i++) {
    matches[i] = (MrMatch){ 0 };
    hits[n_hits] = i;
    n_hits += numbers[i] != MR_NO_ROW;
  }
  for (guint32 k = -2 * AHEAD; k != n_hits; k++) {
    if (k + 2 * AHEAD < n_hits)
      __builtin_prefetch (&heads[numbers[hits[k + 2 * AHEAD]]]);
    if (k + AHEAD < n_hits) {
      const char *entry = entry_at (index, heads[numbers[hits[k + AHEAD]]]);

      __builtin_prefetch (entry);
      __builtin_prefetch (entry + MR_ALIGN - 1);
    }
    if (k >= n_hits)
      continue;

    MrMatch match = match_at (index, heads[numbers[hits[k]]]);
    /* The payloads will be gone through several times, which is faster if they lie together. */
    if (match.payload.size <= SHORT_PAYLOAD)
      match.payload.data =
          memcpy (mr_arena_bytes (arena, match.payload.size), match.payload.data, SHORT_PAYLOAD);
    matches[hits[k]] = match;
  }
}

gboolean
mr_index_find (const MrIndex *index, const MrText *keys, guint32 count, MrMatch *matches, MrArena *arena,
               GError **error)
{
  if (index->file)
    return mr_sorted_file_find (index->file, keys, count, matches, arena, error);
  for (guint32 first = 0; first < count; first += FOUND_AT_ONCE)
    find_chunk (index, keys + first, MIN (count - first, FOUND_AT_ONCE), matches + first, arena);
  return TRUE;
}

guint32
mr_index_advance (const MrIndex *index, guint64 next, guint32 most, gsize most_bytes, MrMatch *matches,
                  MrArena *arena, GError **error)
{
  guint32 count = 0;

  if (index->file)
    return mr_sorted_file_advance (index->file, next, most, most_bytes, matches, arena, error);
  for (gsize bytes = 0; count == 0 || (next && count < most && bytes < most_bytes); count++) {
    matches[count] = match_at (index, next);
    bytes += matches[count].payload.size;
    next = matches[count].next;
  }
  return count;
}
