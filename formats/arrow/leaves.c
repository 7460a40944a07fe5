/* Reads the arrays that have no children. */
#include "engine/data/calendar.h"
#include "engine/data/decimal-gmp.h"
#include "engine/data/utf8.h"
#include "formats/arrow/kernels.h"
#include "formats/arrow/slots.h"
#include "formats/text/scan-kernels.h"

#include <math.h>

enum { MICROSECONDS = 1000000, DAYS_IN_SHORT_YEAR = 365 };

/* On either side of 1970. It is a little within what the calendar takes. */
static const gint64 most_days = (gint64) (MR_MOST_YEAR - 1970) * DAYS_IN_SHORT_YEAR;

void
mr_arrow_refuse (const MrArrowSlots *slots, guint32 i, const char *format, ...)
{
  MrArena *arena = slots->reader->arena;
  const char *name = slots->type->field->name;
  va_list args;

  va_start (args, format);
  const char *reason = mr_arena_vprintf (arena, format, args);
  va_end (args);
  mr_faults_add (slots->reader->faults, arena,
                 (MrFault){ .row = slots->owners ? slots->owners[i] : i,
                            .column = name,
                            .reason = mr_arena_printf (arena, "%s: %s", name, reason) });
}

/* Numbers */

#define LOAD_EACH(Type, slots, out)                                                                          \
  do {                                                                                                       \
    const MrArrowSlots own = *(slots);                                                                       \
    const void *values = own.array->buffers[1];                                                              \
                                                                                                             \
    if (own.at || own.nulls)                                                                                 \
      for (guint32 i = 0; i < own.count; i++)                                                                \
        (out)[i] =                                                                                           \
            mr_arrow_slot_is_null (&own, i) ? 0 : MR_ARROW_LOAD (Type, values, mr_arrow_place (&own, i));    \
    else                                                                                                     \
      for (guint32 i = 0; i < own.count; i++)                                                                \
        (out)[i] = (typeof (*(out))) MR_ARROW_LOAD (Type, values, own.first + i);                            \
  } while (0)

gint64 *
mr_arrow_read_wholes (const MrArrowSlots *slots)
{
  gint64 *ints = mr_arena_array (slots->reader->arena, gint64, slots->count);
  guint width = slots->type->width;

  if (width == sizeof (gint64))
    LOAD_EACH (gint64, slots, ints);
  else if (width == sizeof (gint32))
    LOAD_EACH (gint32, slots, ints);
  else if (width == sizeof (gint16))
    LOAD_EACH (gint16, slots, ints);
  else
    LOAD_EACH (gint8, slots, ints);
  for (guint32 i = 0; slots->type->kind == MR_ARROW_UNSIGNED && i < slots->count; i++)
    ints[i] &= (gint64) (G_MAXUINT64 >> (64 - 8 * width));
  return ints;
}

static double
widen_half (guint16 half)
{
  int exponent = half >> 10 & 31, fraction = half & 1023;
  double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                    : ldexp (exponent ? fraction + 1024 : fraction, MAX (exponent, 1) - 25);

  return half >> 15 ? -magnitude : magnitude;
}

static void
read_reals (const MrArrowSlots *slots, double *reals)
{
  if (slots->type->width == sizeof (double)) {
    LOAD_EACH (double, slots, reals);
  } else if (slots->type->width == sizeof (float)) {
    LOAD_EACH (float, slots, reals);
  } else {
    const gint64 *halves = mr_arrow_read_wholes (slots);

    for (guint32 i = 0; i < slots->count; i++)
      reals[i] = widen_half ((guint16) halves[i]);
  }
}

/* Decimals */

/* From words in two's complement, the lowest first. */
static MrDecimal
decimal_of_words (const guint64 *words, guint count, gint32 scale, MrArena *arena)
{
  gboolean negative = (gint64) words[count - 1] < 0;
  guint64 flipped[4];
  g_auto (MrBig) big;

  for (guint i = 0; i < count; i++)
    flipped[i] = negative ? ~words[i] : words[i];
  mpz_init (&big);
  mpz_import (&big, count, -1, sizeof *flipped, 0, 0, flipped);
  if (negative)
    mpz_com (&big, &big);
  return mr_decimal_from_big (&big, scale, arena);
}

static MrDecimal
decimal_at (const MrArrowSlots *slots, gint64 place)
{
  const MrArrowType *type = slots->type;
  const char *bytes = (const char *) slots->array->buffers[1] + place * type->width;
  guint64 words[4];

  if (type->kind == MR_ARROW_UNSIGNED)
    return mr_decimal_of (MR_ARROW_LOAD (guint64, bytes, 0), 0);
  if (type->width <= sizeof (gint64))
    return mr_decimal_of (mr_arrow_offset (bytes, type->width, 0), type->scale);
  /* The lowest value of 128 bits has no negation, and is no valid decimal either. */
  if (type->width == sizeof (MrInt128) && MR_ARROW_LOAD (gint64, bytes, 1) != G_MININT64)
    return mr_decimal_of (MR_ARROW_LOAD (MrInt128, bytes, 0), type->scale);
  return decimal_of_words (memcpy (words, bytes, type->width), type->width / sizeof *words, type->scale,
                           slots->reader->arena);
}

/* The low 64 bits of each value, or NULL unless they are all of it. */
static gint64 *
read_narrow (const MrArrowSlots *given)
{
  const MrArrowSlots slots = *given;
  const void *values = slots.array->buffers[1];
  gint64 words = slots.type->width / sizeof (gint64), lost = 0;
  gint64 *ints =
      words > 1 ? mr_arena_array (slots.reader->arena, gint64, slots.count) : mr_arrow_read_wholes (given);

  for (guint32 i = 0; words > 1 && i < slots.count; i++) {
    ints[i] = 0;
    if (mr_arrow_slot_is_null (&slots, i))
      continue;

    gint64 place = mr_arrow_place (&slots, i) * words, low = ints[i] = MR_ARROW_LOAD (gint64, values, place);
    lost |= MR_ARROW_LOAD (gint64, values, place + 1) ^ low >> 63;
    if (words > 2)
      lost |= (MR_ARROW_LOAD (gint64, values, place + 2) ^ low >> 63)
              | (MR_ARROW_LOAD (gint64, values, place + 3) ^ low >> 63);
  }
  for (guint32 i = 0; slots.type->kind == MR_ARROW_UNSIGNED && i < slots.count; i++)
    lost |= ints[i] < 0;
  return lost ? NULL : ints;
}

/* Later steps rely on a field's length, and not every producer holds its values to the precision. */
static MrColumn
read_decimals (const MrArrowSlots *slots)
{
  enum { NARROW_DIGITS = 18 };
  const MrField *field = slots->type->field;
  MrArena *arena = slots->reader->arena;
  MrColumn column = { .type = MR_TYPE_DECIMAL, .length = slots->count, .scale = field->scale };
  gint64 *ints = slots->type->scale == field->scale ? read_narrow (slots) : NULL;

  if (ints
      && mr_arrow_kernels ()->are_within (
          ints, NULL, slots->count,
          field->length > NARROW_DIGITS ? G_MAXINT64 : (guint64) mr_powers_of_ten[field->length] - 1)) {
    column.ints = ints;
    return column;
  }
  column.wide = TRUE;
  column.decimals = mr_arena_array (arena, MrDecimal, slots->count);
  for (guint32 i = 0; i < slots->count; i++) {
    MrDecimal *value = &column.decimals[i];

    *value = mr_arrow_slot_is_null (slots, i) ? mr_decimal_of (0, 0)
                                              : decimal_at (slots, mr_arrow_place (slots, i));
    if (value->scale != field->scale)
      mr_decimal_rescale (*value, field->scale, arena, value);
    if (mr_decimal_precision (*value) > field->length)
      mr_arrow_refuse (slots, i, "%s has more than the %d digits of its Arrow type",
                       mr_text_show (mr_decimal_format (*value, arena), arena), field->length);
  }
  return column;
}

/* Dates and timestamps */

static void
refuse_beyond (const MrArrowSlots *slots, gint64 *ints, gint64 most)
{
  if (mr_arrow_kernels ()->are_within (ints, NULL, slots->count, most))
    return;
  for (guint32 i = 0; i < slots->count; i++)
    if (ints[i] < -most || ints[i] > most) {
      mr_arrow_refuse (slots, i, "it is too far from 1970 to be a %s",
                       mr_type_name (slots->type->field->type));
      ints[i] = 0;
    }
}

static inline void
divide_exactly (const MrArrowSlots *slots, gint64 *ints, gint64 divisor, const char *complaint)
{
  for (guint32 i = 0; i < slots->count; i++) {
    if (ints[i] % divisor)
      mr_arrow_refuse (slots, i, "%s", complaint);
    ints[i] /= divisor;
  }
}

static gint64 *
read_dates (const MrArrowSlots *slots)
{
  gint64 *days = mr_arrow_read_wholes (slots);

  if (slots->type->ticks > 1)
    divide_exactly (slots, days, slots->type->ticks,
                    "the date has a time of day; cast the column to a timestamp");
  refuse_beyond (slots, days, most_days);
  return days;
}

static gint64 *
read_timestamps (const MrArrowSlots *slots)
{
  gint64 *times = mr_arrow_read_wholes (slots), ticks = MIN (slots->type->ticks, MICROSECONDS);
  gint64 factor = MICROSECONDS / ticks;
  GTimeZone *zone = slots->type->is_local ? slots->reader->zone : NULL;

  if (slots->type->ticks > MICROSECONDS)
    divide_exactly (slots, times, 1000,
                    "the timestamp has nanoseconds, and a job keeps microseconds; round the column first");
  refuse_beyond (slots, times, most_days * MR_SECONDS_PER_DAY * ticks);
  for (guint32 i = 0; factor > 1 && i < slots->count; i++)
    times[i] *= factor;
  for (guint32 i = 0; zone && i < slots->count; i++)
    times[i] -=
        (gint64) mr_zone_offset_of_clock (zone, mr_floor_divide (times[i], MICROSECONDS)) * MICROSECONDS;
  return times;
}

/* Text */

enum { VIEW_SIZE = 16, MOST_INLINE = 12 };

/* Which texts are inline is hard to foretell, so there is no branch on it. */
static inline MrText
view_at (const void **buffers, gint64 place)
{
  const char *view = (const char *) buffers[1] + place * VIEW_SIZE;
  gsize size = MR_ARROW_LOAD (guint32, view, 0);
  guintptr apart = -(guintptr) (size > MOST_INLINE);
  const char *bases[] = { view + sizeof (guint32), buffers[2 + (MR_ARROW_LOAD (guint32, view, 2) & apart)] };

  return (MrText){ bases[apart & 1] + (MR_ARROW_LOAD (guint32, view, 3) & apart), size };
}

/* It is not padded. An empty one may have no buffer to point into. */
static inline MrText
text_at (const void **buffers, MrArrowKind kind, guint width, gint64 place)
{
  if (kind == MR_ARROW_TEXT_VIEW)
    return view_at (buffers, place);
  if (kind == MR_ARROW_FIXED_TEXT)
    return width ? (MrText){ (const char *) buffers[1] + place * width, width } : mr_text_empty;

  gint64 start = mr_arrow_offset (buffers[1], width, place),
         end = mr_arrow_offset (buffers[1], width, place + 1);
  return end > start ? (MrText){ (const char *) buffers[2] + start, end - start } : mr_text_empty;
}

/* Each of these sets `texts`, and gives them all together. */
static inline MrText
copy_each (const MrArrowSlots *given, MrArrowKind kind, MrText *texts)
{
  const MrArrowSlots slots = *given;
  const void **buffers = slots.array->buffers;
  guint width = slots.type->width;
  gsize total = 0;

  for (guint32 i = 0; i < slots.count; i++) {
    MrText text = mr_arrow_slot_is_null (&slots, i)
                      ? mr_text_empty
                      : text_at (buffers, kind, width, mr_arrow_place (&slots, i));

    __builtin_prefetch (text.data);
    texts[i] = text;
    total += text.size;
  }

  char *start = mr_arena_alloc (slots.reader->arena, total), *out = start;
  for (guint32 i = 0; i < slots.count; i++) {
    MrText text = texts[i];

    if (kind == MR_ARROW_TEXT_VIEW && text.size <= 2 * (gsize) MOST_INLINE) {
      gsize tail = MAX (text.size, MOST_INLINE) - MOST_INLINE;

      memcpy (out, text.data, MOST_INLINE);
      memcpy (out + tail, text.data + tail, MOST_INLINE);
    } else {
      memcpy (out, text.data, text.size);
    }
    texts[i].data = out;
    out += text.size;
  }
  return (MrText){ start, total };
}

static inline MrText
copy_run (const MrArrowSlots *slots, guint width, MrText *texts)
{
  const char *offsets = (const char *) slots->array->buffers[1] + slots->first * width;
  guint32 count = slots->count;
  gint64 base = mr_arrow_offset (offsets, width, 0), size = mr_arrow_offset (offsets, width, count) - base;
  char *copy = mr_arena_alloc (slots->reader->arena, size);

  if (size)
    memcpy (copy, (const char *) slots->array->buffers[2] + base, size);
  for (gint64 i = 0, start = base, end; i < count; i++, start = end) {
    end = mr_arrow_offset (offsets, width, i + 1);
    texts[i] = (MrText){ copy + (start - base), end - start };
  }
  return (MrText){ copy, size };
}

static void
check_utf8 (const MrArrowSlots *slots, MrText *texts, MrText all)
{
  const MrScanKernels *kernels = MR_KERNELS (mr_scan_kernels);

  if (kernels->is_ascii (all))
    return;

  /* If the whole is good, a text is bad only where it starts within a character. */
  gboolean doubtful = !mr_is_utf8 (all);
  for (guint32 i = 0; i < slots->count; i++)
    doubtful |= (texts[i].size != 0) & ((*texts[i].data & 0xC0) == 0x80);
  for (guint32 i = 0; doubtful && i < slots->count; i++)
    if (!mr_arrow_slot_is_null (slots, i) && !mr_is_utf8 (texts[i])) {
      mr_arrow_refuse (slots, i, "%s is not UTF-8", mr_text_show_bytes (texts[i], 16, slots->reader->arena));
      texts[i] = mr_text_empty;
    }
}

/* The arguments are spelled out, so that each case gets loops of its own. */
static __attribute__ ((flatten)) MrText
copy_texts (const MrArrowSlots *slots, MrText *texts)
{
  MrArrowKind kind = slots->type->kind;

  if (kind == MR_ARROW_TEXT_VIEW)
    return copy_each (slots, MR_ARROW_TEXT_VIEW, texts);
  if (kind != MR_ARROW_TEXT || slots->at)
    return copy_each (slots, kind, texts);
  return slots->type->width == sizeof (gint32) ? copy_run (slots, sizeof (gint32), texts)
                                               : copy_run (slots, sizeof (gint64), texts);
}

MrColumn
mr_arrow_read_leaf (const MrArrowSlots *slots)
{
  MrType type = slots->type->field->type;

  if (type == MR_TYPE_DECIMAL)
    return read_decimals (slots);
  if (mr_type_storage (type) == MR_STORAGE_INT)
    return (MrColumn){ .type = type,
                       .length = slots->count,
                       .ints = type == MR_TYPE_DATE        ? read_dates (slots)
                               : type == MR_TYPE_TIMESTAMP ? read_timestamps (slots)
                                                           : mr_arrow_read_wholes (slots) };

  MrColumn column = mr_column_new (type, slots->count, slots->reader->arena);
  if (type == MR_TYPE_BOOLEAN)
    for (guint32 i = 0; i < slots->count; i++)
      column.flags[i] = !mr_arrow_slot_is_null (slots, i)
                        && mr_arrow_bit (slots->array->buffers[1], mr_arrow_place (slots, i));
  else if (mr_type_storage (type) == MR_STORAGE_REAL)
    read_reals (slots, column.reals);
  else if (type == MR_TYPE_BYTES)
    copy_texts (slots, column.texts);
  else
    check_utf8 (slots, column.texts, copy_texts (slots, column.texts));
  return column;
}
