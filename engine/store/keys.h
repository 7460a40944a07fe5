/* Some columns of a row as one byte string that memcmp() orders as the values are ordered.
 *
 * Two keys are equal exactly when their values are: null equals null, 1.5 equals 1.50, -0.0 equals 0.0, and
 * NaN equals NaN and follows every number. Null comes first, and text is in code point order. No key is the
 * start of another. A key cannot be read back: pack the columns too (pack.h).
 *
 * A part is a column, or a member of a group, which is named `CITY` or `HOME.CITY` and whose column is the
 * group. Make the keys in bind, by parsing or adding, and match those of two inputs. Encode on any thread. */
#pragma once

#include "engine/data/column.h"

typedef struct MrKeys MrKeys;

typedef enum {
  MR_KEY_DESCENDING = 1 << 0, /* which puts null last */
  MR_KEY_IGNORE_CASE = 1 << 1,
  MR_KEY_SAME_SCALE = 1 << 2, /* 1.5 comes before 1.50, and is not equal to it */
  MR_KEY_UTF16 = 1 << 3,      /* text is in the order of its UTF-16 units */
} MrKeyFlags;

/* With no parts, which makes every key empty. */
MrKeys *mr_keys_new (void);
void mr_keys_free (MrKeys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrKeys, mr_keys_free)

/* Adds a part: column number `column`, which `field` describes. An object is refused. */
gboolean mr_keys_add (MrKeys *keys, guint column, const MrField *field, MrKeyFlags flags, GError **error);

/* Adds the column or member of that name. */
gboolean mr_keys_add_named (MrKeys *keys, const char *name, const MrSchema *schema, MrKeyFlags flags,
                            GError **error);

/* Reads names with commas between them. Each may be followed by `ignore-case` or `same-scale`, and if
 * `ordering` by `asc` or `desc`: "total desc, customer". Every part also gets `flags`. */
MrKeys *mr_keys_parse (const char *list, const MrSchema *schema, gboolean ordering, MrKeyFlags flags,
                       GError **error);

/* The parts in column number `column`. */
MrKeys *mr_keys_of_column (const MrKeys *keys, guint column);

/* Makes the keys of two inputs, which have as many parts, comparable with each other: an int then equals a
 * long or a decimal of the same value. Fails for a pair such as text and a number. */
gboolean mr_keys_match (MrKeys *a, MrKeys *b, GError **error);

guint mr_keys_count (const MrKeys *keys);
guint mr_keys_column (const MrKeys *keys, guint part);
const MrField *mr_keys_field (const MrKeys *keys, guint part);
gboolean mr_keys_have_column (const MrKeys *keys, guint column);

/* The values of a part. Only `rows` are defined. */
MrColumn mr_keys_values (const MrKeys *keys, guint part, const MrColumn *columns, MrRows rows,
                         MrArena *arena);

/* Adds a part for each column of the schema that `listed` lacks, or for a group of which it has some
 * members, for each of the others. The schema holds no objects. */
void mr_keys_add_rest (MrKeys *keys, const MrSchema *schema, const MrKeys *listed);

/* The keys of `rows`, one after the other from [0]. They are padded. */
MrText *mr_keys_encode (const MrKeys *keys, const MrColumn *columns, MrRows rows, MrArena *arena);

/* `id = 7, name = "Ann"` for a message. */
const char *mr_keys_show (const MrKeys *keys, const MrColumn *columns, guint32 row, MrArena *arena);

enum { MR_KEY_WHOLE_ZERO = 0x80 }; /* the first byte of a whole number is this plus how many follow */

/* The number from 1 to under 2^56 whose key has this size and these first 8 bytes, or 0 if there is none. */
static inline guint64
mr_key_as_number (guint64 word, gsize size)
{
  guint64 bytes = GUINT64_FROM_BE (word);
  gboolean is_one = (size - 2 < 7) & ((bytes >> 48) - ((MR_KEY_WHOLE_ZERO + size - 1) << 8) - 1 < G_MAXUINT8);

  return bytes << 8 >> (72 - 8 * size) % 64 & -(guint64) is_one;
}

static inline int
mr_key_compare (MrText a, MrText b)
{
  return memcmp (a.data, b.data, MIN (a.size, b.size));
}
