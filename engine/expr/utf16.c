#include "engine/expr/utf16.h"

enum {
  FIRST_PAIRED = 0x10000,
  HIGH = 0xD800,
  LOW = 0xDC00,
  SURROGATE_SIZE = 3,
  FIRST_CAPACITY = 64,
  SHORT_RUN = 64
};

/* A walk over UTF-16 units. */
typedef struct {
  const char *at, *end;
  gunichar pending; /* the second unit of the character before `at`, or 0 */
} Units;

static Units
units_of (MrText text)
{
  return (Units){ text.data, text.data + text.size, 0 };
}

static gboolean
has_unit (const Units *units)
{
  return units->pending || units->at < units->end;
}

static inline gunichar
next_unit (Units *units)
{
  gunichar c = units->pending ? units->pending : mr_utf8_next (&units->at, units->end);

  units->pending = c < FIRST_PAIRED ? 0 : LOW + (c & 0x3FF);
  return c < FIRST_PAIRED ? c : HIGH + ((c - FIRST_PAIRED) >> 10);
}

static void
skip_units (Units *units, gsize count)
{
  enum { MOST_IN_A_CHUNK = sizeof (MrChunk) + 1 };

  while (count >= MOST_IN_A_CHUNK && !units->pending && units->end - units->at >= MOST_IN_A_CHUNK) {
    count -= mr_chunk_count_units (mr_chunk_load (units->at), mr_chunk_mask (sizeof (MrChunk)));
    for (units->at += sizeof (MrChunk); units->at < units->end && (*units->at & 0xC0) == 0x80;)
      units->at++;
  }
  for (; count && has_unit (units); count--)
    next_unit (units);
}

MrText
mr_utf16_slice (MrText text, gsize begin, gsize end, MrArena *arena)
{
  Units from = units_of (text);

  skip_units (&from, begin);

  Units to = from;
  skip_units (&to, end - begin);
  if (!from.pending && !to.pending)
    return (MrText){ from.at, to.at - from.at };

  MrBuilder builder = { .arena = arena };
  for (gsize i = begin; i < end && has_unit (&from); i++)
    mr_builder_add_char (&builder, next_unit (&from));
  return mr_builder_finish (&builder);
}

int
mr_utf16_compare (MrText a, MrText b)
{
  gsize same = 0, shorter = MIN (a.size, b.size);

  while (same < shorter && a.data[same] == b.data[same])
    same++;
  while (same > 0 && same < shorter && (a.data[same] & 0xC0) == 0x80)
    same--;

  Units x = units_of (a), y = units_of (b);
  x.at += same;
  y.at += same;
  while (has_unit (&x) && has_unit (&y)) {
    int difference = (int) next_unit (&x) - (int) next_unit (&y);
    if (difference)
      return difference;
  }
  return (int) mr_utf16_length (a) - (int) mr_utf16_length (b);
}

gint32
mr_utf16_hash (MrText text)
{
  Units units = units_of (text);
  guint32 hash = 0;

  /* Four at a time, since each step must wait for the multiplication before it. */
  for (const guint8 *at; units.end - units.at >= 4; units.at += 4) {
    at = (const guint8 *) units.at;
    if ((at[0] | at[1] | at[2] | at[3]) & 0x80)
      break;
    hash = 31 * 31 * 31 * 31 * hash + 31 * 31 * 31 * at[0] + 31 * 31 * at[1] + 31 * at[2] + at[3];
  }
  while (has_unit (&units))
    hash = 31 * hash + next_unit (&units);
  return (gint32) hash;
}

MrText
mr_utf16_split_pairs (MrText text, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, 2 * text.size), *out = start;

  for (Units units = units_of (text); has_unit (&units);)
    out += g_unichar_to_utf8 (next_unit (&units), out);
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

MrText
mr_utf16_join_pairs (MrText text, MrArena *arena)
{
  MrBuilder builder = { .arena = arena };

  for (Units units = units_of (text); has_unit (&units);)
    mr_builder_add_char (&builder, next_unit (&units));
  return mr_builder_finish (&builder);
}

static void
append (MrBuilder *builder, const char *bytes, gsize size)
{
  gsize needed = builder->size + size;

  builder->too_long |= needed > MR_MOST_TEXT;
  if (builder->too_long || size == 0)
    return;
  if (needed > builder->capacity) {
    builder->capacity = MAX (needed, MAX (2 * builder->capacity, FIRST_CAPACITY));

    char *room = mr_arena_bytes (builder->arena, builder->capacity);
    builder->data = builder->data ? memcpy (room, builder->data, builder->size) : room;
  }
  memcpy (builder->data + builder->size, bytes, size);
  builder->size = needed;
}

void
mr_builder_add (MrBuilder *builder, MrText text)
{
  if (text.size >= SURROGATE_SIZE && builder->size >= SURROGATE_SIZE && mr_is_surrogate (text.data, TRUE)
      && mr_is_surrogate (builder->data + builder->size - SURROGATE_SIZE, FALSE)) {
    char joined[6];

    builder->size -= SURROGATE_SIZE;
    gunichar high = g_utf8_get_char (builder->data + builder->size), low = g_utf8_get_char (text.data);
    append (builder, joined, g_unichar_to_utf8 (FIRST_PAIRED + ((high - HIGH) << 10) + (low - LOW), joined));
    text = (MrText){ text.data + SURROGATE_SIZE, text.size - SURROGATE_SIZE };
  }
  append (builder, text.data, text.size);
}

void
mr_builder_add_char (MrBuilder *builder, gunichar c)
{
  char bytes[6];

  if (c < 0x80 && builder->size < MIN (builder->capacity, MR_MOST_TEXT))
    builder->data[builder->size++] = (char) c;
  else
    mr_builder_add (builder, (MrText){ bytes, g_unichar_to_utf8 (c, bytes) });
}

void
mr_builder_repeat (MrBuilder *builder, MrText text, gint64 times)
{
  builder->too_long |= text.size && times > (gint64) (MR_MOST_TEXT / text.size);
  if (text.size == 1 && times > 1 && times <= SHORT_RUN) {
    char run[SHORT_RUN];

    append (builder, memset (run, *text.data, sizeof run), times);
    return;
  }
  /* The copies so far are doubled, unless one might join the one before it in a surrogate pair. */
  if (times > 1 && text.size && !(text.size >= SURROGATE_SIZE && mr_is_surrogate (text.data, TRUE))) {
    const gsize start = builder->size, whole = text.size * times;

    append (builder, text.data, text.size);
    for (gsize done; !builder->too_long && (done = builder->size - start) < whole;)
      append (builder, builder->data + start, MIN (done, whole - done));
    return;
  }
  for (; times > 0 && text.size && !builder->too_long; times--)
    mr_builder_add (builder, text);
}

MrText
mr_builder_finish (MrBuilder *builder)
{
  if (!builder->data)
    return mr_text_empty;
  if (builder->arena->next == builder->data + builder->capacity)
    mr_arena_keep (builder->arena, builder->data + builder->size);
  return (MrText){ builder->data, builder->size };
}
