/* Open addressing with linear probing. A slot holds a short key itself, so finding one touches a single
 * cache line. The hash is seeded at random, which no result can show: numbers follow the order of arrival.
 * Keys that lie in the window (key-window.h) are there, and have no slot. */
#include "engine/store/key-table.h"

#include "engine/data/hash-seed.h"
#include "engine/store/key-window.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  MOST_SHORT = 11,
  MOST_MASKED = 48,
  LINE = 4, /* slots in a cache line */
  FIRST_SLOTS = 256,
  FIRST_SHELF = 4 << 10,
  CHUNK = 256, /* keys whose slots are fetched together */
};

#define LONG_KEY 0x80000000U
#define IN_WINDOW (LONG_KEY - 1)
#define MOST_SLOTS ((gsize) 1 << 31)

typedef struct {
  union {
    guint64 low;        /* a short key's first 8 bytes */
    const char *stored; /* a long key's size in 4 bytes, and then the key */
  };
  guint32 high; /* a short key's other 3 bytes and its size, or LONG_KEY and the hash */
  guint32 rank; /* 1 + the number; 0 if the slot is free */
} Slot;

/* A key as a slot would hold it, or else its place in the window, and IN_WINDOW. */
typedef struct {
  guint64 low;
  guint32 high;
  guint32 hash; /* of 31 bits */
} Probe;

struct MrKeyTable {
  MrRegion region;
  Slot *slots;
  gsize n_slots, memory;
  guint32 filled, room; /* slots: it must grow when they are equal */
  guint32 count;
  guint64 seed;
  MrKeyWindow window;

  /* Long keys are copied to shelves, which never move. */
  GArray *shelves; /* of MrRegion */
  char *next, *end;
  gsize shelved;
};

static void
clear_shelf (gpointer region)
{
  mr_region_clear (region);
}

MrKeyTable *
mr_key_table_new (gsize memory)
{
  MrKeyTable *table = g_new0 (MrKeyTable, 1);

  table->memory = memory;
  table->seed = mr_hash_seed ();
  table->shelves = g_array_new (FALSE, FALSE, sizeof (MrRegion));
  g_array_set_clear_func (table->shelves, clear_shelf);
  return table;
}

void
mr_key_table_free (MrKeyTable *table)
{
  if (!table)
    return;
  mr_region_clear (&table->region);
  mr_key_window_clear (&table->window);
  g_array_unref (table->shelves);
  g_free (table);
}

void
mr_key_table_limit (MrKeyTable *table, gsize memory)
{
  table->memory = memory;
}

guint32
mr_key_table_count (const MrKeyTable *table)
{
  return table->count;
}

gsize
mr_key_table_size (const MrKeyTable *table)
{
  return table->n_slots * sizeof (Slot) + table->shelved + mr_key_window_bytes (&table->window);
}

static gsize
spare_memory (const MrKeyTable *table)
{
  return table->memory - MIN (table->memory, mr_key_table_size (table));
}

static inline guint32
hash_short (guint64 seed, guint64 low, guint32 high)
{
  MrUint128 product = (MrUint128) (low ^ seed) * (XXH_PRIME64_2 + high);

  return (guint32) (((guint64) product ^ (guint64) (product >> 64)) * seed >> 33);
}

/* Read from the right place, this is a mask for the first bytes of a key. */
static const guint8 masks[2 * MOST_MASKED] = { [0 ... MOST_MASKED - 1] = 0xFF };

static inline const char *
mask_for (gsize size)
{
  return (const char *) masks + MOST_MASKED - size;
}

static inline Probe
short_probe (guint64 seed, MrText key)
{
  guint64 low = mr_load_64 (key.data) & mr_load_64 (mask_for (key.size));
  guint32 high =
      (guint32) ((mr_load_64 (key.data + 8) & mr_load_64 (mask_for (key.size) + 8)) | key.size << 24);

  return (Probe){ low, high, hash_short (seed, low, high) };
}

static inline Probe
long_probe (guint64 seed, MrText key)
{
  guint32 hash = (guint32) (XXH3_64bits_withSeed (key.data, key.size, seed) * seed >> 33);

  return (Probe){ 0, LONG_KEY | hash, hash };
}

/* The start of a line. A higher hash has a later home, so growing goes through both tables in order. */
static inline gsize
home_of (guint32 hash, gsize n_slots)
{
  return hash * n_slots >> 31 & -(gsize) LINE;
}

static inline gboolean
holds_long_key (const Slot *slot, MrText key)
{
  typedef guint64 Words __attribute__ ((vector_size (16), aligned (1), may_alias));
  const char *bytes = slot->stored + sizeof (guint32);
  Words differences = { 0 };
  guint32 size;

  memcpy (&size, slot->stored, sizeof size);
  if (size != key.size || size > MOST_MASKED)
    return mr_text_equal ((MrText){ bytes, size }, key);
  for (gsize at = 0; at < MOST_MASKED; at += sizeof (Words))
    differences |= (*(const Words *) (bytes + at) ^ *(const Words *) (key.data + at))
                   & *(const Words *) (mask_for (size) + at);
  return !(differences[0] | differences[1]);
}

/* Which slot of a line is the first to pass a test, or else the last. It has no branch to mispredict. */
#define FIRST_IN_LINE(line, member, wanted)                                                                  \
  ((line)                                                                                                    \
   + __builtin_ctz (((line)[0].member == (wanted)) | ((line)[1].member == (wanted)) << 1                     \
                    | ((line)[2].member == (wanted)) << 2 | 8))

/* The slot that has the key, or else the free one where it belongs. */
static inline Slot *
locate (Slot *slots, gsize n_slots, Probe probe, const MrText *key)
{
  for (gsize at = home_of (probe.hash, n_slots);; at = at + LINE < n_slots ? at + LINE : 0) {
    Slot *line = &slots[at];
    guint alike = 0;

    /* A line at a time, since how full it is cannot be predicted. */
#pragma GCC unroll 4
    for (guint i = 0; i < LINE; i++)
      alike |= ((line[i].high == probe.high) & (line[i].rank != 0)
                & ((probe.high >= LONG_KEY) | (line[i].low == probe.low)))
               << i;
    for (; alike; alike &= alike - 1)
      if (probe.high < LONG_KEY || holds_long_key (&line[__builtin_ctz (alike)], *key))
        return &line[__builtin_ctz (alike)];
    if (!line[LINE - 1].rank)
      return FIRST_IN_LINE (line, rank, 0);
  }
}

/* The keys of a chunk that `which` lists are all of one kind. Each of these numbers those that are in their
 * home line, as nearly all are, and gives MR_NO_ROW to the others. */
G_ALWAYS_INLINE static inline void
glance_short (const MrKeyTable *table, const MrText *keys, MrRows which, Probe *restrict probes,
              guint32 *restrict numbers)
{
  const Slot *slots = table->slots;
  const gsize n_slots = table->n_slots;
  const guint64 seed = table->seed;

  for (guint32 k = 0; k < which.count; k++) {
    guint32 i = mr_rows_at (which, k);

    probes[i] = short_probe (seed, keys[i]);
    __builtin_prefetch (&slots[home_of (probes[i].hash, n_slots)]);
  }
  for (guint32 k = 0; k < which.count; k++) {
    const guint32 i = mr_rows_at (which, k);
    const Probe probe = probes[i];
    const Slot *line = &slots[home_of (probe.hash, n_slots)], *slot = FIRST_IN_LINE (line, low, probe.low);

    numbers[i] = (slot->rank & -(guint32) (((slot->low ^ probe.low) | (slot->high ^ probe.high)) == 0)) - 1;
  }
}

static void
glance_long (const MrKeyTable *table, const MrText *keys, MrRows which, Probe *restrict probes,
             guint32 *restrict numbers)
{
  const Slot *found[CHUNK];

  for (guint32 k = 0; k < which.count; k++) {
    guint32 i = which.index[k];

    probes[i] = long_probe (table->seed, keys[i]);
    found[k] = &table->slots[home_of (probes[i].hash, table->n_slots)];
    __builtin_prefetch (found[k]);
  }
  for (guint32 k = 0; k < which.count; k++) {
    guint32 i = which.index[k];

    found[k] = FIRST_IN_LINE (found[k], high, probes[i].high);
    if (found[k]->high == probes[i].high) {
      __builtin_prefetch (found[k]->stored);
      __builtin_prefetch (found[k]->stored + MOST_MASKED + sizeof (guint32) - 1);
    } else {
      __builtin_prefetch (found[k] + 1);
      found[k] = NULL;
    }
  }
  for (guint32 k = 0; k < which.count; k++) {
    guint32 i = which.index[k];

    numbers[i] = found[k] && holds_long_key (found[k], keys[i]) ? found[k]->rank - 1 : MR_NO_ROW;
  }
}

/* Gives the keys that lie outside the window. */
static MrRows
glance_window (const MrKeyWindow window, const MrText *keys, guint32 count, Probe *restrict probes,
               guint32 *restrict numbers, guint32 *restrict outside)
{
  guint32 n_outside = 0;

  for (guint32 i = 0; i < count; i++) {
    guint64 place = mr_key_window_place (&window, mr_key_as_number (mr_load_64 (keys[i].data), keys[i].size));

    probes[i] = (Probe){ .low = place, .high = IN_WINDOW };
    __builtin_prefetch (&window.ranks[place]);
  }
  for (guint32 i = 0; i < count; i++) {
    numbers[i] = window.ranks[probes[i].low] - 1;
    outside[n_outside] = i;
    n_outside += probes[i].low == window.size;
  }
  return (MrRows){ outside, n_outside };
}

/* Numbers the keys that a glance finds, and lists the others in `rest`. Gives how many those are. */
static guint32
find_most (const MrKeyTable *table, const MrText *keys, guint32 count, Probe *restrict probes,
           guint32 *restrict numbers, guint32 *restrict rest)
{
  guint32 shorts[CHUNK], longs[CHUNK], n_short = 0, n_rest = 0;
  MrRows hashed = mr_rows_all (count);

  if (table->window.size)
    hashed = glance_window (table->window, keys, count, probes, numbers, rest);
  else
    while (n_short < count && keys[n_short].size <= MOST_SHORT)
      n_short++;
  if (n_short == count) {
    glance_short (table, keys, mr_rows_all (count), probes, numbers);
  } else {
    n_short = 0;
    MR_EACH_ROW (i, hashed) {
      shorts[n_short] = longs[i_i - n_short] = i;
      n_short += keys[i].size <= MOST_SHORT;
    }
    glance_short (table, keys, (MrRows){ shorts, n_short }, probes, numbers);
    glance_long (table, keys, (MrRows){ longs, hashed.count - n_short }, probes, numbers);
  }
  for (guint32 i = 0; i < count; i++) {
    rest[n_rest] = i;
    n_rest += numbers[i] == MR_NO_ROW;
  }
  /* Those whose home line is full go on in the next. */
  for (guint32 k = 0; k < n_rest; k++) {
    const Slot *line = &table->slots[home_of (probes[rest[k]].hash, table->n_slots)];
    __builtin_prefetch (line + LINE * (line[LINE - 1].rank != 0));
  }
  return n_rest;
}

static inline guint64
number_in (Slot slot)
{
  return mr_key_as_number (slot.low, slot.high >> 24);
}

/* Moves the keys to so many new slots, or to the window if it has a place for them. */
static void
move_slots (MrKeyTable *table, MrRegion region, gsize n_slots)
{
  Slot *slots = (Slot *) region.data;

  for (gsize i = 0; i < table->n_slots; i++) {
    Slot slot = table->slots[i];

    if (!slot.rank)
      continue;
    if (table->window.size && mr_key_window_take (&table->window, number_in (slot), slot.rank)) {
      table->filled--;
      continue;
    }

    guint32 hash =
        slot.high & LONG_KEY ? slot.high - LONG_KEY : hash_short (table->seed, slot.low, slot.high);
    gsize at = home_of (hash, n_slots);
    while (slots[at + LINE - 1].rank)
      at = at + LINE < n_slots ? at + LINE : 0;
    *FIRST_IN_LINE (&slots[at], rank, 0) = slot;
  }
  mr_region_clear (&table->region);
  table->region = region;
  table->slots = slots;
  table->n_slots = n_slots;
  table->room = (guint32) (n_slots * 7 / 10);
}

/* Only between chunks, since it outdates probes. */
static void
widen_window (MrKeyTable *table)
{
  gsize n_slots =
      MAX (FIRST_SLOTS, 2 * (gsize) (table->filled - table->window.strays) + LINE) & -(gsize) LINE;
  gsize size = n_slots * sizeof (Slot), spare = spare_memory (table);
  MrRegion region;

  if (size > spare || !mr_key_window_is_due (&table->window, spare - size) || n_slots > MOST_SLOTS
      || !mr_region_init_dense (&region, size))
    return;
  if (mr_key_window_widen (&table->window))
    move_slots (table, region, n_slots);
  else
    mr_region_clear (&region);
}

/* Makes room for more keys: by doubling, by a smaller step, or at last by filling the slots more tightly. */
static gboolean
grow (MrKeyTable *table)
{
  /* Slots are of no use without memory for their long keys. */
  gsize useful =
      table->memory / (sizeof (Slot) + (table->filled ? table->shelved / table->filled : sizeof (Slot)));
  gsize wanted = MIN (CLAMP (2 * table->n_slots, FIRST_SLOTS, MOST_SLOTS), useful);
  gsize n_slots = MIN (wanted, spare_memory (table) / sizeof (Slot)) & -(gsize) LINE,
        size = n_slots * sizeof (Slot);
  MrRegion region;

  if (n_slots > table->n_slots + table->n_slots / 4 && mr_region_init_dense (&region, size))
    move_slots (table, region, n_slots);
  else
    table->room = (guint32) (table->n_slots * 8 / 10);
  return table->filled < table->room;
}

static const char *
shelve (MrKeyTable *table, MrText key)
{
  guint32 size = (guint32) key.size;
  gsize needed = sizeof size + key.size;

  if (size != key.size || needed > spare_memory (table))
    return NULL;
  if ((gsize) (table->end - table->next) < needed) {
    MrRegion shelf;

    if (!mr_region_init (&shelf, MAX (FIRST_SHELF, 4 * (table->shelved + needed)), needed, NULL))
      return NULL;
    g_array_append_val (table->shelves, shelf);
    table->next = shelf.data;
    table->end = shelf.data + shelf.size;
  }

  char *stored = table->next;
  memcpy (stored, &size, sizeof size);
  memcpy (stored + sizeof size, key.data, key.size);
  table->next += needed;
  table->shelved += needed;
  return stored;
}

/* Fills the free slot, or another if the table must grow first. NULL if it is full. */
static Slot *
insert (MrKeyTable *table, Slot *slot, Probe probe, const MrText *key)
{
  Slot filled = { .low = probe.low, .high = probe.high, .rank = table->count + 1 };

  if (table->filled == table->room) {
    if (!grow (table))
      return NULL;
    slot = locate (table->slots, table->n_slots, probe, key);
  }
  if (probe.high & LONG_KEY) {
    filled.stored = shelve (table, *key);
    if (!filled.stored)
      return NULL;
  }
  table->count++;
  table->filled++;
  mr_key_window_note_stray (&table->window, number_in (filled));
  *slot = filled;
  return slot;
}

guint32
mr_key_table_add (MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers)
{
  Probe probes[CHUNK];
  guint32 rest[CHUNK];

  if (!table->n_slots && !grow (table))
    return 0;
  for (guint32 start = 0; start < count; start += CHUNK) {
    widen_window (table);

    guint32 n_rest =
        find_most (table, keys + start, MIN (CHUNK, count - start), probes, numbers + start, rest);
    for (guint32 k = 0; k < n_rest; k++) {
      guint32 i = start + rest[k];

      if (probes[rest[k]].high == IN_WINDOW) {
        guint32 *rank = &table->window.ranks[probes[rest[k]].low];

        if (!*rank) {
          *rank = ++table->count;
          table->window.held++;
        }
        numbers[i] = *rank - 1;
        continue;
      }

      Slot *slot = locate (table->slots, table->n_slots, probes[rest[k]], &keys[i]);
      if (!slot->rank) {
        slot = insert (table, slot, probes[rest[k]], &keys[i]);
        if (!slot)
          return i;
      }
      numbers[i] = slot->rank - 1;
    }
  }
  return count;
}

void
mr_key_table_find (const MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers)
{
  Probe probes[CHUNK];
  guint32 rest[CHUNK];

  G_STATIC_ASSERT (MR_NO_ROW == (guint32) -1);
  if (!table->n_slots) {
    memset (numbers, 0xFF, count * sizeof *numbers);
    return;
  }
  for (guint32 start = 0; start < count; start += CHUNK) {
    guint32 n_rest =
        find_most (table, keys + start, MIN (CHUNK, count - start), probes, numbers + start, rest);

    for (guint32 k = 0; k < n_rest; k++) {
      guint32 i = start + rest[k];

      if (probes[rest[k]].high != IN_WINDOW)
        numbers[i] = locate (table->slots, table->n_slots, probes[rest[k]], &keys[i])->rank - 1;
    }
  }
}
