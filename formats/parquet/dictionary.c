/* A sparse table with linear probing. A value is hashed and compared with its length, as it lies in the page.
 * Its first bytes are loaded whole and masked, since a branch on the length of text is seldom foretold. */
#include "formats/parquet/dictionary.h"

#include "engine/data/decimal.h"
#include "engine/data/hash-seed.h"
#include "formats/parquet/bytes.h"
#include "formats/parquet/hybrid.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define SPECIALISED static inline __attribute__ ((always_inline))

enum {
  MOST_ENTRIES = G_MAXUINT16,
  MOST_BYTES = 1 << 20,
  SLOTS_PER_ENTRY = 4,
  HEAD_WORDS = 4,
  HEAD = HEAD_WORDS * sizeof (guint64),
  /* So many values, drawn evenly from the most that it can hold, repeat about twice that often. */
  SAMPLE = 4096,
  LEAST_REPEATS = SAMPLE * SAMPLE / (4 * MOST_ENTRIES),
};

struct MrParquetDictionary {
  guint width;
  guint64 seed; /* keeps data from being made to collide, and shows in no result */
  guint32 count;
  GString *values;
  guint32 *starts; /* by number: where it is in `values` */
  guint bits;      /* of the number of slots */
  guint16 *slots;  /* 0, or one more than a number */
  GString *indexes;
};

MrParquetDictionary *
mr_parquet_dictionary_new (void)
{
  MrParquetDictionary dictionary = { .seed = mr_hash_seed (),
                                     .values = g_string_new (NULL),
                                     .starts = g_new (guint32, MOST_ENTRIES),
                                     .slots = g_new (guint16, (gsize) (MOST_ENTRIES + 1) * SLOTS_PER_ENTRY),
                                     .indexes = g_string_new (NULL) };

  return g_memdup2 (&dictionary, sizeof dictionary);
}

void
mr_parquet_dictionary_free (MrParquetDictionary *dictionary)
{
  g_string_free (dictionary->values, TRUE);
  g_free (dictionary->starts);
  g_free (dictionary->slots);
  g_string_free (dictionary->indexes, TRUE);
  g_free (dictionary);
}

void
mr_parquet_dictionary_begin (MrParquetDictionary *dictionary, guint width, guint64 count)
{
  dictionary->width = width;
  dictionary->count = 0;
  dictionary->values->len = 0;
  dictionary->bits = g_bit_storage (MIN (count, MOST_ENTRIES) * SLOTS_PER_ENTRY);
  memset (dictionary->slots, 0, sizeof *dictionary->slots << dictionary->bits);
}

SPECIALISED guint64
word_at (const void *bytes, guint i)
{
  guint64 word;

  memcpy (&word, (const char *) bytes + i * sizeof word, sizeof word);
  return word;
}

SPECIALISED guint64
mix (guint64 a, guint64 b)
{
  MrUint128 product = (MrUint128) a * b;

  return (guint64) product ^ (guint64) (product >> 64);
}

/* A value, and the `n_words` words at its start without what follows it. */
typedef struct {
  MrText bytes;
  guint n_words;
  guint64 masks[HEAD_WORDS], words[HEAD_WORDS];
} Key;

/* It fills a key in place, since the compiler would copy one through memory. */
SPECIALISED void
load_key (Key *key, const char *at, guint width, guint n_words)
{
  static const guint64 window[2 * HEAD_WORDS] = { G_MAXUINT64, G_MAXUINT64, G_MAXUINT64, G_MAXUINT64 };
  gsize size = mr_parquet_value_end (mr_parquet_value_at (at, width)) - at;
  const char *masks = (const char *) window + HEAD - MIN (size, HEAD);

  key->bytes = (MrText){ at, size };
  key->n_words = n_words;
#pragma GCC unroll 4
  for (guint i = 0; i < HEAD_WORDS; i++) {
    key->masks[i] = i < n_words ? word_at (masks, i) : 0;
    key->words[i] = word_at (at, i) & key->masks[i];
  }
}

SPECIALISED gboolean
is_long (const Key *key)
{
  return key->n_words == HEAD_WORDS && key->bytes.size > HEAD;
}

SPECIALISED guint64
hash_of (const Key *key, guint64 seed)
{
  if (is_long (key))
    return XXH3_64bits_withSeed (key->bytes.data, key->bytes.size, seed) * seed;

  guint64 hash = mix (key->words[0] ^ seed, key->words[1] ^ XXH_PRIME64_2);
  if (key->n_words == HEAD_WORDS)
    hash += mix (key->words[2] ^ ~seed, key->words[3] ^ XXH_PRIME64_3);
  return hash * seed;
}

SPECIALISED gboolean
matches (const Key *key, const char *entry)
{
  guint64 differences = 0;

#pragma GCC unroll 4
  for (guint i = 0; i < key->n_words; i++)
    differences |= (word_at (entry, i) & key->masks[i]) ^ key->words[i];
  return !differences
         && (!is_long (key) || memcmp (entry + HEAD, key->bytes.data + HEAD, key->bytes.size - HEAD) == 0);
}

static gboolean
insert (MrParquetDictionary *dictionary, gsize slot, MrText bytes)
{
  GString *values = dictionary->values;

  if (dictionary->count == MOST_ENTRIES || values->len + bytes.size > MOST_BYTES)
    return FALSE;
  dictionary->starts[dictionary->count] = (guint32) values->len;
  dictionary->slots[slot] = (guint16) ++dictionary->count;
  mr_buffer_keep (values, mempcpy (mr_buffer_reserve (values, bytes.size), bytes.data, bytes.size));
  return TRUE;
}

/* Gives where the values end, or NULL if the dictionary is full. */
SPECIALISED const char *
look_up_as (MrParquetDictionary *dictionary, const char *at, gsize count, guint16 *indexes, guint width,
            guint n_words)
{
  const guint16 *slots = dictionary->slots;
  const guint32 *starts = dictionary->starts;
  const char *entries = dictionary->values->str;
  guint64 seed = dictionary->seed;
  guint shift = 64 - dictionary->bits;
  gsize last_slot = G_MAXUINT64 >> shift;

  for (gsize i = 0; i < count; i++) {
    Key key;

    load_key (&key, at, width, n_words);

    gsize slot = hash_of (&key, seed) >> shift;

    while (
        slots[slot]
        && !matches (&key, entries + (width ? (gsize) (slots[slot] - 1) * width : starts[slots[slot] - 1])))
      slot = (slot + 1) & last_slot;
    if (G_UNLIKELY (!slots[slot])) {
      if (!insert (dictionary, slot, key.bytes))
        return NULL;
      entries = dictionary->values->str;
    }
    indexes[i] = slots[slot] - 1;
    at += key.bytes.size;
  }
  return at;
}

static const char *
look_up (MrParquetDictionary *dictionary, const char *at, gsize count, guint16 *indexes)
{
  switch (dictionary->width) {
  case 0:
    return look_up_as (dictionary, at, count, indexes, 0, HEAD_WORDS);
  case sizeof (gint32):
    return look_up_as (dictionary, at, count, indexes, sizeof (gint32), 1);
  case sizeof (gint64):
    return look_up_as (dictionary, at, count, indexes, sizeof (gint64), 1);
  case sizeof (MrInt128):
    return look_up_as (dictionary, at, count, indexes, sizeof (MrInt128), 2);
  default:
    return look_up_as (dictionary, at, count, indexes, dictionary->width, HEAD_WORDS);
  }
}

/* A first page shows whether the dictionary is worth having. */
static gboolean
add_first (MrParquetDictionary *dictionary, MrText values, gsize count, guint16 *indexes)
{
  gsize sampled = MIN (count, SAMPLE);
  const char *rest = look_up (dictionary, values.data, sampled, indexes);

  return rest && dictionary->count <= SAMPLE - LEAST_REPEATS
         && look_up (dictionary, rest, count - sampled, indexes + sampled)
         && dictionary->values->len + count * mr_parquet_bit_width (dictionary->count - 1) / 8 < values.size;
}

const guint16 *
mr_parquet_dictionary_add (MrParquetDictionary *dictionary, MrText values, gsize count)
{
  guint16 *indexes = (guint16 *) mr_buffer_reserve (dictionary->indexes, count * sizeof *indexes);
  guint32 had = dictionary->count;
  gsize had_bytes = dictionary->values->len;

  if (had ? look_up (dictionary, values.data, count, indexes) != NULL
          : add_first (dictionary, values, count, indexes))
    return indexes;
  dictionary->count = had;
  dictionary->values->len = had_bytes;
  return NULL;
}

guint32
mr_parquet_dictionary_count (const MrParquetDictionary *dictionary)
{
  return dictionary->count;
}

MrText
mr_parquet_dictionary_values (const MrParquetDictionary *dictionary)
{
  return mr_buffer_text (dictionary->values);
}
