#include "formats/cobol/layout/codec.h"

#include "engine/data/convert.h"
#include "formats/cobol/layout/codings.h"
#include "formats/cobol/layout/picture.h"

enum { LOW_VALUE = 0x00, HIGH_VALUE = 0xFF, MOST_BYTES_SHOWN = 24 };

static const MrSpelling plain_spelling;

/* Padding */

static gboolean
is_all (const guint8 *bytes, gsize size, guint8 byte)
{
  return size == 0 || (bytes[0] == byte && memcmp (bytes, bytes + 1, size - 1) == 0);
}

static gboolean
is_spaces (const MrItem *item, const guint8 *bytes)
{
  guint unit = item->code_page->unit;

  return item->size >= unit && memcmp (bytes, item->code_page->pad, unit) == 0
         && memcmp (bytes, bytes + unit, item->size - unit) == 0;
}

static void
put_spaces (const MrCodePage *page, guint8 *bytes, gsize size)
{
  if (page->unit == 1)
    memset (bytes, page->space, size);
  else
    for (gsize i = 0; i < size; i++)
      bytes[i] = page->pad[i % page->unit];
}

static gboolean
was_never_set (const MrItem *item, const guint8 *bytes)
{
  return is_spaces (item, bytes) || is_all (bytes, item->size, LOW_VALUE)
         || is_all (bytes, item->size, HIGH_VALUE);
}

static gboolean
is_blank (const MrItem *item, const guint8 *unit)
{
  const MrCodePage *page = item->code_page;

  if (item->trims_controls && page->unit == 1)
    return page->to_ascii[*unit] <= ' ';
  return page->unit == 1 ? *unit == page->space || *unit == LOW_VALUE
                         : memcmp (unit, page->pad, page->unit) == 0 || is_all (unit, page->unit, LOW_VALUE);
}

/* Double-byte spaces stand before the last shift byte. */
static gboolean
is_shift (const MrCodePage *page, guint8 byte)
{
  return page->mixed && (byte == MR_SHIFT_OUT || byte == MR_SHIFT_IN);
}

MrText
mr_cell_trim (const MrItem *item, const guint8 *start)
{
  const MrCodePage *page = item->code_page;
  const guint8 *end = start + item->size;

  if (item->trim == MR_TRIM_RIGHT || item->trim == MR_TRIM_BOTH)
    while (end - start >= page->unit && (is_blank (item, end - page->unit) || is_shift (page, end[-1])))
      end -= page->unit;
  if (item->trim == MR_TRIM_LEFT || item->trim == MR_TRIM_BOTH)
    while (end - start >= page->unit && is_blank (item, start))
      start += page->unit;
  return (MrText){ (const char *) start, end - start };
}

/* Decoding */

static MrCellState
decode_text (const MrItem *item, const guint8 *bytes, MrArena *arena, MrValue *value)
{
  if (mr_code_page_decode (item->code_page, mr_cell_trim (item, bytes), arena, &value->text))
    return MR_CELL_GOOD;
  value->null = TRUE;
  return was_never_set (item, bytes) && item->never_set != MR_NEVER_SET_REJECT ? MR_CELL_NEVER_SET
                                                                               : MR_CELL_BAD;
}

static gboolean
may_be_loose (const MrItem *item, const guint8 *bytes)
{
  gboolean starts_blank = is_blank (item, bytes),
           ends_blank = is_blank (item, bytes + item->size - item->code_page->unit);

  return item->blanks == MR_BLANKS_IGNORE || (item->blanks == MR_BLANKS_LEADING && !ends_blank)
         || (item->blanks == MR_BLANKS_SIGN && !starts_blank && !ends_blank);
}

static gboolean
read_stored (const MrItem *item, const guint8 *bytes, MrStored *stored)
{
  switch (item->coding) {
  case MR_CODING_PACKED:
    return mr_packed_read (item, bytes, stored)
           && !(item->bad_packed == MR_BAD_PACKED_PLUS_SIGN && !item->signless && is_spaces (item, bytes));
  case MR_CODING_BINARY:
    *stored = mr_binary_read (item, bytes);
    return !(item->blank_binary && is_spaces (item, bytes));
  default:
    return (item->coding == MR_CODING_ZONED ? mr_zoned_read : mr_edited_read) (item, bytes, stored)
           || (may_be_loose (item, bytes) && mr_loose_read (item, bytes, stored));
  }
}

static gboolean
has_sign (const MrItem *item)
{
  return item->sign != MR_SIGN_NONE || (item->picture && strpbrk (item->picture, "+-CD"));
}

static gboolean
has_stray_minus (const MrItem *item, MrStored stored)
{
  return stored.negative && stored.magnitude && !has_sign (item);
}

/* FALSE past 38 digits, which only the widest binary items can hold. */
static gboolean
set_number (const MrItem *item, MrStored stored, MrValue *value)
{
  MrUint128 magnitude = stored.magnitude;

  if ((item->scale < 0 && __builtin_mul_overflow (magnitude, mr_powers_of_ten[-item->scale], &magnitude))
      || magnitude >= mr_powers_of_ten[MR_MOST_DIGITS])
    return FALSE;

  MrInt128 number = stored.negative ? -(MrInt128) magnitude : (MrInt128) magnitude;
  if (item->type == MR_TYPE_DECIMAL)
    value->decimal = mr_decimal_of (number, MAX (item->scale, 0));
  else if (item->type == MR_TYPE_LONG)
    value->integer = (gint64) number;
  else
    value->real = (double) number;
  return TRUE;
}

static MrCellState
decode_no_number (const MrItem *item, const guint8 *bytes, MrValue *value)
{
  if (!was_never_set (item, bytes) || item->never_set == MR_NEVER_SET_REJECT)
    return MR_CELL_BAD;
  set_number (item, (MrStored){ 0 }, value);
  value->null = item->never_set == MR_NEVER_SET_NULL;
  return MR_CELL_NEVER_SET;
}

static gboolean
is_passed_over (const MrItem *item, const guint8 *bytes)
{
  return item->coding == MR_CODING_PACKED
         && (item->bad_packed == MR_BAD_PACKED_NULL
             || (item->bad_packed == MR_BAD_PACKED_NULL_SIGN && !mr_packed_has_usual_sign (item, bytes)));
}

static MrCellState
decode_number (const MrItem *item, const guint8 *bytes, MrValue *value)
{
  MrStored stored;

  if (!read_stored (item, bytes, &stored)) {
    MrCellState state = decode_no_number (item, bytes, value);

    if (state != MR_CELL_BAD || !is_passed_over (item, bytes))
      return state;
    value->null = TRUE;
    return MR_CELL_PASSED_OVER;
  }
  if (has_stray_minus (item, stored)) {
    if (item->unsigned_minus == MR_MINUS_REJECT)
      return MR_CELL_BAD;
    value->null = item->unsigned_minus == MR_MINUS_NULL;
    stored.negative = item->unsigned_minus == MR_MINUS_KEEP;
  }
  return set_number (item, stored, value) ? MR_CELL_GOOD : MR_CELL_BAD;
}

static MrCellState
decode_float (const MrItem *item, const guint8 *bytes, MrValue *value)
{
  /* In IEEE's format, high-values are not a number. */
  if ((item->blank_binary && is_spaces (item, bytes))
      || (item->coding == MR_CODING_IEEE_FLOAT && is_all (bytes, item->size, HIGH_VALUE)))
    return decode_no_number (item, bytes, value);
  value->real = mr_float_read (item, bytes);
  return MR_CELL_GOOD;
}

MrCellState
mr_cell_decode (const MrItem *item, const guint8 *bytes, MrArena *arena, MrValue *value)
{
  *value = (MrValue){ .type = item->type };
  switch (item->coding) {
  case MR_CODING_TEXT:
    return decode_text (item, bytes, arena, value);
  case MR_CODING_BYTES:
    value->text = mr_text_copy ((MrText){ (const char *) bytes, item->size }, arena);
    return MR_CELL_GOOD;
  case MR_CODING_HEX_FLOAT:
  case MR_CODING_IEEE_FLOAT:
    return decode_float (item, bytes, value);
  default:
    return decode_number (item, bytes, value);
  }
}

gboolean
mr_cell_find_odd_ends (const MrItem *item, guint64 ends[4])
{
  gboolean packed = item->coding == MR_CODING_PACKED && !item->signless && mr_packed_is_strict (item);
  gboolean zoned =
      item->coding == MR_CODING_ZONED && item->overpunch == MR_OVERPUNCH_ANY && item->code_page->ebcdic;
  MrItem last = *item;

  last.size = 1;
  memset (ends, 0, 4 * sizeof *ends);
  for (guint byte = 0; (packed || zoned) && byte <= G_MAXUINT8; byte++)
    if (packed ? !mr_packed_has_usual_sign (&last, &(guint8){ byte })
               : g_ascii_islower (item->code_page->to_ascii[byte])
                     || (guint8) (item->code_page->to_ascii[byte] - '!') <= ')' - '!')
      ends[byte / 64] |= G_GUINT64_CONSTANT (1) << byte % 64;
  return packed || zoned;
}

static const char *
fault_of (const MrItem *item, const guint8 *bytes, MrArena *arena)
{
  MrStored stored;

  if (was_never_set (item, bytes) && item->never_set == MR_NEVER_SET_REJECT)
    return "which means that it was never set";
  if (item->coding == MR_CODING_TEXT)
    return mr_arena_printf (arena, "which is not text in %s", item->code_page->name);
  if (read_stored (item, bytes, &stored))
    return has_stray_minus (item, stored)
               ? "which is negative, though the picture has no S (see `unsigned-minus`)"
               : mr_arena_printf (arena, "which has more than %d digits", MR_MOST_DIGITS);
  if (item->coding == MR_CODING_PACKED) {
    MrItem wider = *item;

    wider.digits++;
    return mr_packed_read (&wider, bytes, &stored) ? "which has a digit more than the picture"
                                                   : "which is not packed decimal";
  }
  const char *hint =
      mr_loose_read (item, bytes, &stored) ? ". To read it as it stands, set `blanks` to ignore" : "";
  return mr_arena_printf (arena, "which is not %s%s",
                          item->coding == MR_CODING_ZONED ? "zoned decimal" : "a number of that picture",
                          hint);
}

const char *
mr_cell_explain (const MrItem *item, const guint8 *bytes, MrArena *arena)
{
  return mr_arena_printf (
      arena, "%s (%s) holds %s, %s", item->name, item->description,
      mr_text_show_bytes ((MrText){ (const char *) bytes, item->size }, MOST_BYTES_SHOWN, arena),
      fault_of (item, bytes, arena));
}

/* Encoding. Each function gives NULL, or why the value does not fit. */

static const char *
put_padded (const MrItem *item, MrText content, guint8 *bytes, MrArena *arena)
{
  if (content.size > item->size)
    return mr_arena_printf (arena, "it takes %" G_GSIZE_FORMAT " bytes, and there are %u", content.size,
                            item->size);

  gsize spare = item->size - content.size;
  memcpy (mr_cell_pads_left (item) ? bytes + spare : bytes, content.data, content.size);
  if (item->coding == MR_CODING_BYTES)
    memset (bytes + content.size, LOW_VALUE, spare);
  else
    put_spaces (item->code_page, mr_cell_pads_left (item) ? bytes : bytes + content.size, spare);
  return NULL;
}

static const char *
encode_text (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  MrText text = mr_type_storage (value->type) == MR_STORAGE_TEXT
                    ? value->text
                    : mr_value_format (value, &plain_spelling, arena);
  MrText content = text;

  if (value->type != MR_TYPE_BYTES && !mr_code_page_encode (item->code_page, text, arena, &content))
    return mr_code_page_explain (item->code_page, text, arena);
  return put_padded (item, content, bytes, arena);
}

static const char *
encode_bytes (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  MrValue raw = *value;

  if (value->type != MR_TYPE_BYTES
      && (value->type != MR_TYPE_STRING
          || mr_value_parse (MR_TYPE_BYTES, value->text, &plain_spelling, arena, &raw)))
    return "it is not bytes in hexadecimal";
  return put_padded (item, raw.text, bytes, arena);
}

/* A float stands for the shortest decimal that reads back as it, so 0.1 is 0.1. */
static gboolean
as_decimal (const MrValue *value, MrArena *arena, MrDecimal *decimal)
{
  if (mr_type_is_whole (value->type))
    *decimal = mr_decimal_of (value->integer, 0);
  else if (value->type == MR_TYPE_DECIMAL)
    *decimal = value->decimal;
  else
    return (value->type == MR_TYPE_STRING || mr_type_is_number (value->type))
           && mr_decimal_parse (mr_value_format (value, &plain_spelling, arena), arena, decimal);
  return TRUE;
}

static gboolean
fits (const MrItem *item, MrStored stored)
{
  if (item->coding != MR_CODING_BINARY)
    return stored.magnitude < mr_powers_of_ten[item->digits];

  guint bits = 8 * item->size - (item->sign != MR_SIGN_NONE);
  return stored.magnitude < mr_powers_of_ten[MR_MOST_DIGITS + MIN (item->scale, 0)]
         && (bits == 128 || (stored.magnitude - stored.negative) >> bits == 0);
}

static gboolean
takes_minus (const MrItem *item)
{
  return has_sign (item)
         || (item->unsigned_minus == MR_MINUS_KEEP
             && (item->coding == MR_CODING_ZONED || (item->coding == MR_CODING_PACKED && !item->signless)));
}

static const char *
encode_number (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  static void (*const writers[]) (const MrItem *, MrStored, guint8 *) = {
    [MR_CODING_ZONED] = mr_zoned_write,
    [MR_CODING_PACKED] = mr_packed_write,
    [MR_CODING_BINARY] = mr_binary_write,
    [MR_CODING_EDITED] = mr_edited_write,
  };
  static const MrRounding roundings[] = { [MR_PLACES_REJECT] = MR_ROUND_UNNECESSARY,
                                          [MR_PLACES_FLOOR] = MR_ROUND_FLOOR,
                                          [MR_PLACES_DOWN] = MR_ROUND_DOWN };
  MrDecimal decimal;

  if (!as_decimal (value, arena, &decimal))
    return "it is not a number";
  if (!mr_decimal_round (decimal, item->scale, roundings[item->more_places], arena, &decimal))
    return item->scale < 0 ? "its last digits would be lost" : "it has too many decimal places";

  gboolean negative = decimal.unscaled < 0;
  MrStored stored = { negative ? -(MrUint128) decimal.unscaled : (MrUint128) decimal.unscaled, negative };
  if (mr_decimal_sign (decimal) < 0 && !takes_minus (item))
    return "it is negative, and the picture has no sign";
  if (decimal.n_limbs || !fits (item, stored))
    return "it has too many digits";
  stored.negative |= mr_cell_writes_minus_zero (item) && !stored.magnitude;
  writers[item->coding](item, stored, bytes);
  return NULL;
}

static const char *
encode_float (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  MrValue real = *value;

  if (mr_type_storage (value->type) != MR_STORAGE_REAL
      && ((value->type != MR_TYPE_STRING && !mr_type_is_number (value->type))
          || mr_value_parse (MR_TYPE_DOUBLE, mr_value_format (value, &plain_spelling, arena), &plain_spelling,
                             arena, &real)))
    return "it is not a number";
  return mr_float_write (item, real.real, bytes) ? NULL : "it is out of range";
}

static const char *encode (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena);

/* A number gets the first filling that reads back as never set. */
static const char *
encode_null (const MrItem *item, guint8 *bytes, MrArena *arena)
{
  static const guint8 fillings[] = { LOW_VALUE, HIGH_VALUE };
  MrValue back;

  put_spaces (item->code_page, bytes, item->size);
  if (item->filler || !mr_type_is_number (item->type))
    return NULL;
  if (item->never_set == MR_NEVER_SET_ZERO)
    return encode (item, &(MrValue){ .type = MR_TYPE_LONG }, bytes, arena);
  for (gsize i = 0; mr_cell_decode (item, bytes, arena, &back) != MR_CELL_NEVER_SET; i++) {
    if (i == G_N_ELEMENTS (fillings))
      return "it must have a value. To write 0 instead, set `never-set` to zero";
    memset (bytes, fillings[i], item->size);
  }
  return NULL;
}

static const char *
encode (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  if (value->null)
    return encode_null (item, bytes, arena);
  switch (item->coding) {
  case MR_CODING_TEXT:
    return encode_text (item, value, bytes, arena);
  case MR_CODING_BYTES:
    return encode_bytes (item, value, bytes, arena);
  case MR_CODING_HEX_FLOAT:
  case MR_CODING_IEEE_FLOAT:
    return encode_float (item, value, bytes, arena);
  default:
    return encode_number (item, value, bytes, arena);
  }
}

const char *
mr_cell_encode (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena)
{
  const char *why = encode (item, value, bytes, arena);

  if (!why)
    return NULL;

  MrText text = value->null ? mr_text_of ("null") : mr_value_format (value, &plain_spelling, arena);
  const char *shown = value->null || (mr_type_is_number (value->type) && text.size <= MR_LONGEST_EDITED)
                          ? mr_arena_printf (arena, "%.*s", (int) text.size, text.data)
                          : mr_text_show (text, arena);
  return mr_arena_printf (arena, "%s (%s) cannot hold %s: %s", item->name, item->description, shown, why);
}
