/* Open addressing with linear probing. A slot holds a short key itself, so finding one touches a single
 * cache line. The hash is seeded at random, which no result can show: numbers follow the order of arrival. */
#include "engine/store/key-table.h"

#include "engine/store/record.h"
#include "engine/store/region.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  MOST_SHORT = 11,
  FIRST_SLOTS = 256,
  FIRST_SHELF = 4 << 10,
  CHUNK = 128, /* keys whose slots are fetched together */
};

#define LONG_KEY 0x80000000U
#define MOST_SLOTS ((gsize) 1 << 31)

typedef struct {
  union {
    guint64 low;        /* a short key's first 8 bytes */
    const char *stored; /* a long key's size in 4 bytes, and then the key */
  };
  guint32 high; /* a short key's other 3 bytes and its size, or LONG_KEY and the hash */
  guint32 rank; /* 1 + the number; 0 if the slot is free */
} Slot;

/* A key as a slot would hold it. */
typedef struct {
  guint64 low;
  guint32 high;
  guint32 hash; /* of 31 bits */
} Probe;

struct MrKeyTable {
  MrRegion region;
  Slot *slots;
  gsize n_slots, memory;
  guint32 count, room; /* it must grow when they are equal */
  guint64 seed;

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
  table->seed = (guint64) g_random_int () << 32 | g_random_int ();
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
  return table->n_slots * sizeof (Slot) + table->shelved;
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

  return (guint32) (((guint64) product ^ (guint64) (product >> 64)) * XXH_PRIME64_1 >> 33);
}

static guint32
hash_long (guint64 seed, MrText key)
{
  return (guint32) (XXH3_64bits_withSeed (key.data, key.size, seed) >> 33);
}

static inline Probe
probe_of (guint64 seed, MrText key)
{
  /* Read from the right place, this is a mask for the first bytes of a key. */
  static const guint8 window[MOST_SHORT + 16] = { 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255 };

  if (key.size > MOST_SHORT) {
    guint32 hash = hash_long (seed, key);

    return (Probe){ 0, LONG_KEY | hash, hash };
  }

  const char *mask = (const char *) window + MOST_SHORT - key.size;
  guint64 low = mr_load_64 (key.data) & mr_load_64 (mask);
  guint32 high = (guint32) ((mr_load_64 (key.data + 8) & mr_load_64 (mask + 8)) | key.size << 24);
  return (Probe){ low, high, hash_short (seed, low, high) };
}

/* A higher hash has a later home, so growing reads and writes both tables from start to end. */
static inline gsize
home_of (guint32 hash, gsize n_slots)
{
  return hash * n_slots >> 31;
}

static void
prepare (const MrKeyTable *table, const MrText *keys, guint32 count, Probe *restrict probes)
{
  guint32 marks = 0;

  for (guint32 i = 0; i < count; i++) {
    probes[i] = probe_of (table->seed, keys[i]);
    marks |= probes[i].high;
    __builtin_prefetch (&table->slots[home_of (probes[i].hash, table->n_slots)]);
  }
  if (!(marks & LONG_KEY))
    return;
  for (guint32 i = 0; i < count; i++) {
    const Slot *slot = &table->slots[home_of (probes[i].hash, table->n_slots)];

    if (slot->high & LONG_KEY)
      __builtin_prefetch (slot->stored);
  }
}

static inline MrText
stored_key (const Slot *slot)
{
  guint32 size;

  memcpy (&size, slot->stored, sizeof size);
  return (MrText){ slot->stored + sizeof size, size };
}

/* The slot that has the key, or else the free one where it belongs. */
static inline Slot *
locate (Slot *slots, gsize n_slots, Probe probe, const MrText *key)
{
  for (gsize at = home_of (probe.hash, n_slots);; at = at + 1 < n_slots ? at + 1 : 0) {
    Slot *slot = &slots[at];

    if (slot->high == probe.high
        && (probe.high & LONG_KEY ? mr_text_equal (stored_key (slot), *key) : slot->low == probe.low))
      return slot;
    if (!slot->rank)
      return slot;
  }
}

static void
move_slots (const MrKeyTable *table, Slot *slots, gsize n_slots)
{
  for (gsize i = 0; i < table->n_slots; i++) {
    Slot slot = table->slots[i];

    if (!slot.rank)
      continue;

    guint32 hash =
        slot.high & LONG_KEY ? slot.high - LONG_KEY : hash_short (table->seed, slot.low, slot.high);
    gsize at = home_of (hash, n_slots);
    while (slots[at].rank)
      at = at + 1 < n_slots ? at + 1 : 0;
    slots[at] = slot;
  }
}

/* Makes room for more keys: by doubling, by a smaller step, or at last by filling the slots more tightly. */
static gboolean
grow (MrKeyTable *table)
{
  /* Slots are of no use without memory for their long keys. */
  gsize useful =
      table->memory / (sizeof (Slot) + (table->count ? table->shelved / table->count : sizeof (Slot)));
  gsize wanted = MIN (CLAMP (2 * table->n_slots, FIRST_SLOTS, MOST_SLOTS), useful);
  gsize n_slots = MIN (wanted, spare_memory (table) / sizeof (Slot)), size = n_slots * sizeof (Slot);
  MrRegion region;

  if (n_slots > table->n_slots + table->n_slots / 4 && mr_region_init (&region, size, size, NULL)) {
    move_slots (table, (Slot *) region.data, n_slots);
    mr_region_clear (&table->region);
    table->region = region;
    table->slots = (Slot *) region.data;
    table->n_slots = n_slots;
    table->room = (guint32) (n_slots * 7 / 10);
  } else {
    table->room = (guint32) (table->n_slots * 8 / 10);
  }
  return table->count < table->room;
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

  if (table->count == table->room) {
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
  *slot = filled;
  return slot;
}

guint32
mr_key_table_add (MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers)
{
  Probe probes[CHUNK];

  if (!table->slots && !grow (table))
    return 0;
  for (guint32 start = 0; start < count; start += CHUNK) {
    guint32 length = MIN (CHUNK, count - start);

    prepare (table, keys + start, length, probes);
    for (guint32 i = 0; i < length; i++) {
      Slot *slot = locate (table->slots, table->n_slots, probes[i], &keys[start + i]);

      if (!slot->rank) {
        slot = insert (table, slot, probes[i], &keys[start + i]);
        if (!slot)
          return start + i;
      }
      numbers[start + i] = slot->rank - 1;
    }
  }
  return count;
}

void
mr_key_table_find (const MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers)
{
  Probe probes[CHUNK];

  G_STATIC_ASSERT (MR_NO_ROW == (guint32) -1);
  if (!table->slots) {
    memset (numbers, 0xFF, count * sizeof *numbers);
    return;
  }
  for (guint32 start = 0; start < count; start += CHUNK) {
    guint32 length = MIN (CHUNK, count - start);

    prepare (table, keys + start, length, probes);
    for (guint32 i = 0; i < length; i++)
      numbers[start + i] = locate (table->slots, table->n_slots, probes[i], &keys[start + i])->rank - 1;
  }
}
