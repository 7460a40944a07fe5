/* The bytes of keys. A null is one zero byte, or eight for a real. Otherwise:
 *
 *   whole     a byte for the sign and the size, and then only the significant bytes
 *   decimal   the whole number below it, then the fraction in pairs of digits, which say whether more follow;
 *             then its scale as a whole number, if that counts
 *   real      its bits, turned so that they ascend
 *   string    each byte plus 2, for which UTF-8 leaves room, and then a 1
 *   bytes     a 1, the bytes with 00 written as 00 FF, and then 00 00
 *   nested    a 1, a 1 and the members' key for each entry, and then a 0
 *
 * A descending part has every bit flipped. */
#include "engine/data/letters.h"
#include "engine/store/key-parts.h"
#include "engine/store/row-strings.h"

#include <math.h>

enum {
  WHOLE_ZERO = MR_KEY_WHOLE_ZERO,
  /* Past 64 bits, a whole number is its count of digits and those digits. */
  WHOLE_FAR_BELOW = WHOLE_ZERO - 10,
  WHOLE_FAR_ABOVE = WHOLE_ZERO + 9,
  NARROW_SCALE = 18, /* the largest whose power of ten has 64 bits */
  MOST_FIXED =
      9 + 9 + 2, /* bytes of a narrow decimal and its scale, which is the longest part of bounded size */
  TEXT_SHIFT = 2,
  TEXT_END = 1,
};

static inline char *
put_byte (char *to, guint byte)
{
  *to = (char) byte;
  return to + 1;
}

static inline char *
put_whole (char *to, gint64 value)
{
  guint64 sign = (guint64) (value >> 63), size = mr_significant_bytes ((guint64) value ^ sign);

  to[0] = (char) ((WHOLE_ZERO + size) ^ sign);
  mr_store_64 (to + 1, GUINT64_TO_BE ((guint64) value << (-size * 8 & 63)));
  return to + 1 + size;
}

static inline char *
put_narrow (char *to, gint64 unscaled, gint32 scale)
{
  gint64 one = (gint64) mr_powers_of_ten[scale], whole = unscaled / one, rest = unscaled % one;

  to = put_whole (to, whole - (rest < 0));

  guint64 fraction = (guint64) (rest < 0 ? rest + one : rest) * (scale % 2 ? 10 : 1);
  for (gint32 left = (scale - 1) & ~1; left > 0 && fraction; left -= 2) {
    guint64 unit = (guint64) mr_powers_of_ten[left], pair = fraction / unit;

    fraction %= unit;
    if (!fraction)
      return put_byte (to, (guint) pair * 2);
    to = put_byte (to, (guint) pair * 2 + 1);
  }
  return put_byte (to, (guint) fraction * 2);
}

static char *
put_far_whole (char *to, MrText text)
{
  gboolean negative = text.data[0] == '-';
  guint flip = negative ? 0xFF : 0, digits = (guint) text.size - (guint) negative;

  to = put_byte (to, negative ? WHOLE_FAR_BELOW : WHOLE_FAR_ABOVE);
  to = put_byte (put_byte (to, (digits >> 8) ^ flip), digits ^ flip);
  for (gsize i = (gsize) negative; i < text.size; i++)
    to = put_byte (to, (guint8) text.data[i] ^ flip);
  return to;
}

/* `text` is `0` or `0.` and digits. */
static char *
put_fraction (char *to, MrText text)
{
  while (text.size > 1 && text.data[text.size - 1] == '0')
    text.size--;
  if (text.size <= 2)
    return put_byte (to, 0);
  for (gsize i = 2; i < text.size; i += 2) {
    int pair = (text.data[i] - '0') * 10 + (i + 1 < text.size ? text.data[i + 1] - '0' : 0);

    to = put_byte (to, (guint) pair * 2 + (i + 2 < text.size));
  }
  return to;
}

static MrText
decimal_bytes (MrDecimal value, MrArena *arena)
{
  char *start, *to;

  if (!value.n_limbs && value.unscaled == (gint64) value.unscaled && value.scale >= 0
      && value.scale <= NARROW_SCALE) {
    start = mr_arena_bytes (arena, MOST_FIXED);
    to = put_narrow (start, (gint64) value.unscaled, value.scale);
    return (MrText){ start, (gsize) (to - start) };
  }

  MrDecimal below;
  gint64 whole;
  mr_decimal_round (value, 0, MR_ROUND_FLOOR, arena, &below);

  MrText fraction = mr_decimal_format (mr_decimal_add (value, mr_decimal_negate (below), arena), arena);
  MrText digits =
      mr_decimal_to_whole (below, arena, &whole) ? mr_text_empty : mr_decimal_format (below, arena);
  start = mr_arena_bytes (arena, MOST_FIXED + digits.size + fraction.size);
  to = put_fraction (digits.size ? put_far_whole (start, digits) : put_whole (start, whole), fraction);
  return (MrText){ start, (gsize) (to - start) };
}

static inline char *
put_real (char *to, double value)
{
  guint64 bits = G_MAXINT64;

  if (value == 0)
    bits = 0;
  else if (!isnan (value))
    memcpy (&bits, &value, sizeof bits);
  mr_store_64 (to, GUINT64_TO_BE (bits ^ ((guint64) ((gint64) bits >> 63) | 1ULL << 63)));
  return to + sizeof bits;
}

static inline char *
put_string (char *to, MrText text)
{
  typedef guint8 Bytes __attribute__ ((vector_size (16)));

  for (gsize at = 0; at < text.size; at += sizeof (Bytes)) {
    Bytes bytes;

    memcpy (&bytes, text.data + at, sizeof bytes);
    bytes += TEXT_SHIFT;
    memcpy (to + at, &bytes, sizeof bytes);
  }
  return put_byte (to + text.size, TEXT_END);
}

static MrText
folded_bytes (MrText text, MrArena *arena)
{
  /* A letter of two bytes can have a lower case of three. */
  char *start = mr_arena_reserve (arena, 2 * text.size + 1), *to = start;

  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at)) {
    if ((guint8) *at < 0x80)
      *to++ = (char) (*at >= 'A' && *at <= 'Z' ? *at | 0x20 : *at);
    else
      to += g_unichar_to_utf8 (mr_char_fold (g_utf8_get_char (at)), to);
  }
  to = put_string (start, (MrText){ start, (gsize) (to - start) });
  mr_arena_keep (arena, to);
  return (MrText){ start, (gsize) (to - start) };
}

static MrText
escaped_bytes (MrText bytes, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, 2 * bytes.size + 3), *to = put_byte (start, 1);

  for (gsize i = 0; i < bytes.size; i++) {
    *to++ = bytes.data[i];
    if (!bytes.data[i])
      to = put_byte (to, 0xFF);
  }
  to = put_byte (put_byte (to, 0), 0);
  mr_arena_keep (arena, to);
  return (MrText){ start, (gsize) (to - start) };
}

static MrText
nested_bytes (const MrText *entries, guint32 count, MrArena *arena)
{
  gsize size = 2 + count;

  for (guint32 i = 0; i < count; i++)
    size += entries[i].size;

  char *start = mr_arena_reserve (arena, size), *to = put_byte (start, 1);
  for (guint32 i = 0; i < count; i++)
    to = mr_copy_over (put_byte (to, 1), entries[i]);
  mr_arena_keep (arena, put_byte (to, 0));
  return (MrText){ start, size };
}

/* Whether a part's size is only known once its bytes are made. */
static gboolean
is_made_apart (const MrKeyPart *part, const MrColumn *column)
{
  if (column->type == MR_TYPE_DECIMAL)
    return column->wide || column->scale < 0 || column->scale > NARROW_SCALE;
  return part->members || column->type == MR_TYPE_BYTES
         || (column->type == MR_TYPE_STRING && part->flags & MR_KEY_IGNORE_CASE);
}

static const MrText *
make_apart (const MrKeyPart *part, MrStringCells cells, MrArena *arena)
{
  const MrColumn *column = cells.column;
  MrText *made = mr_arena_array (arena, MrText, cells.count);
  MrText null = mr_text_copy ((MrText){ "", 1 }, arena);
  MrInnerRows inner = part->members ? mr_cells_descend (cells, arena) : (MrInnerRows){ 0 };
  const MrText *entries =
      part->members ? mr_keys_encode (part->members, column->members, inner.rows, arena) : NULL;

  for (guint32 i = 0; i < cells.count; i++) {
    guint32 row = cells.rows[i];

    if (mr_column_is_null (column, row)) {
      made[i] = null;
    } else if (entries) {
      made[i] = nested_bytes (entries, inner.counts[i], arena);
      entries += inner.counts[i];
    } else if (column->type == MR_TYPE_DECIMAL) {
      made[i] = decimal_bytes (mr_column_decimal (column, row), arena);
    } else {
      made[i] = (column->type == MR_TYPE_BYTES ? escaped_bytes : folded_bytes) (column->texts[row], arena);
    }
  }
  return made;
}

/* Appends to each key what `PUT` writes at `to` for `row`, or `null_size` zeros. */
#define APPEND_EACH(null_size, PUT)                                                                          \
  for (guint32 i = 0; i < cells.count; i++) {                                                                \
    guint32 row = cells.rows[i];                                                                             \
    char *to = mr_string_end (&keys[i]);                                                                     \
                                                                                                             \
    if (mr_column_is_null (&column, row))                                                                    \
      mr_string_end_at (&keys[i], (char *) memset (to, 0, (null_size)) + (null_size));                       \
    else                                                                                                     \
      mr_string_end_at (&keys[i], (PUT));                                                                    \
  }

static void
append_ints (const MrKeyPart *part, MrStringCells cells, MrText *keys)
{
  const MrColumn column = *cells.column;

  if (column.type == MR_TYPE_DECIMAL)
    APPEND_EACH (1, put_narrow (to, column.ints[row], column.scale))
  else if (part->as_decimal)
    APPEND_EACH (1, put_narrow (to, column.ints[row], 0))
  else if (column.type == MR_TYPE_CHAR && part->flags & MR_KEY_IGNORE_CASE)
    APPEND_EACH (1, put_whole (to, mr_char_fold ((gunichar) column.ints[row])))
  else
    APPEND_EACH (1, put_whole (to, column.ints[row]))
}

/* UTF-16 has U+E000 to U+FFFF after the surrogate pairs, so their first bytes move past those of pairs. */
static char *
put_utf16_ordered (char *to, MrText text)
{
  enum { FIRST_MOVED = 0xEE + TEXT_SHIFT, DISTANCE = 0xF5 - 0xEE };
  char *end = put_string (to, text);
  guint64 high = 0;

  for (gsize at = 0; at < text.size; at += sizeof high)
    high |= mr_load_64 (text.data + at);
  for (; high & 0x8080808080808080 && to < end; to++)
    if (((guint8) *to & ~1) == FIRST_MOVED)
      *to = (char) (*to + DISTANCE);
  return end;
}

static void
append_values (const MrKeyPart *part, MrStringCells cells, const MrText *made, MrText *keys)
{
  const MrColumn column = *cells.column;

  if (made)
    for (guint32 i = 0; i < cells.count; i++)
      mr_string_end_at (&keys[i], mr_copy_over (mr_string_end (&keys[i]), made[i]));
  else if (column.type == MR_TYPE_STRING && part->flags & MR_KEY_UTF16)
    APPEND_EACH (1, put_utf16_ordered (to, column.texts[row]))
  else if (column.type == MR_TYPE_STRING)
    APPEND_EACH (1, put_string (to, column.texts[row]))
  else if (column.type == MR_TYPE_BOOLEAN)
    APPEND_EACH (1, put_byte (to, 1U + column.flags[row]))
  else if (mr_column_storage (&column) == MR_STORAGE_REAL)
    APPEND_EACH (sizeof (double), put_real (to, column.reals[row]))
  else
    append_ints (part, cells, keys);
}

static void
append_part (const MrKeyPart *part, MrStringCells cells, const MrText *made, MrText *keys)
{
  const MrColumn column = *cells.column;

  append_values (part, cells, made, keys);
  if (part->flags & MR_KEY_SAME_SCALE && (column.type == MR_TYPE_DECIMAL || part->as_decimal))
    APPEND_EACH (1,
                 put_whole (to, column.type == MR_TYPE_DECIMAL ? mr_column_decimal (&column, row).scale : 0))
}

static void
append_descending (const MrKeyPart *part, MrStringCells cells, const MrText *made, MrText *keys,
                   MrArena *arena)
{
  char **starts = mr_arena_array (arena, char *, cells.count);

  for (guint32 i = 0; i < cells.count; i++)
    starts[i] = mr_string_end (&keys[i]);
  append_part (part, cells, made, keys);
  for (guint32 i = 0; i < cells.count; i++)
    for (char *at = starts[i], *end = mr_string_end (&keys[i]); at < end; at += sizeof (guint64))
      mr_store_64 (at, ~mr_load_64 (at));
}

MrText *
mr_keys_encode (const MrKeys *keys, const MrColumn *columns, MrRows rows, MrArena *arena)
{
  MrText *strings = mr_strings_new (rows.count, arena);
  const MrText **made = mr_arena_array0 (arena, const MrText *, keys->count);
  MrColumn *values = mr_arena_array (arena, MrColumn, keys->count);
  MrStringCells cells = { .rows = mr_rows_index (rows, arena), .count = rows.count };

  for (guint p = 0; p < keys->count; p++) {
    values[p] = mr_key_part_column (&keys->parts[p], columns, rows, arena);
    cells.column = &values[p];
    if (is_made_apart (&keys->parts[p], cells.column)) {
      made[p] = make_apart (&keys->parts[p], cells, arena);
      for (guint32 i = 0; i < rows.count; i++)
        strings[i].size += made[p][i].size;
    } else if (cells.column->type == MR_TYPE_STRING) {
      mr_strings_allow_text (strings, cells);
    }
  }
  mr_strings_place (strings, rows.count, (gsize) keys->count * MOST_FIXED, arena);
  for (guint p = 0; p < keys->count; p++) {
    cells.column = &values[p];
    if (keys->parts[p].flags & MR_KEY_DESCENDING)
      append_descending (&keys->parts[p], cells, made[p], strings, arena);
    else
      append_part (&keys->parts[p], cells, made[p], strings);
  }
  return strings;
}
