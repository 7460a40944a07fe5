/* Java's view of text, as UTF-16 units, over the UTF-8 that columns hold.
 *
 * A character past U+FFFF is two units. Cutting between them leaves lone surrogates of three bytes each, and
 * putting those side by side makes the character again, so equal strings always have equal bytes. All text
 * given to these functions is padded. */
#pragma once

#include "engine/data/text.h"

/* The most bytes in a string that an expression makes. */
enum { MR_MOST_TEXT = 64 << 20 };

/* As much text as every processor handles in one step. */
typedef guint8 MrChunk __attribute__ ((vector_size (16)));

static inline MrChunk
mr_chunk_load (const void *from)
{
  MrChunk chunk;

  memcpy (&chunk, from, sizeof chunk);
  return chunk;
}

/* All ones in the first `size` bytes. */
static inline MrChunk
mr_chunk_mask (gsize size)
{
  static const guint64 halves[4] = { G_MAXUINT64, G_MAXUINT64, 0, 0 };

  return mr_chunk_load ((const char *) halves + sizeof (MrChunk) - MIN (size, sizeof (MrChunk)));
}

/* The two halves, ORed. */
static inline guint64
mr_chunk_fold (MrChunk chunk)
{
  typedef guint64 Halves __attribute__ ((vector_size (16)));

  return ((Halves) chunk)[0] | ((Halves) chunk)[1];
}

static inline gboolean
mr_chunk_is_ascii (MrChunk chunk)
{
  return (mr_chunk_fold (chunk) & 0x8080808080808080) == 0;
}

static inline gboolean
mr_text_is_ascii (MrText text)
{
  MrChunk seen = { 0 };

  for (; text.size > sizeof seen; text.data += sizeof seen, text.size -= sizeof seen)
    seen |= mr_chunk_load (text.data);
  return mr_chunk_is_ascii (seen | (mr_chunk_load (text.data) & mr_chunk_mask (text.size)));
}

/* The place of the first byte that is not 0, or the size of a chunk. */
static inline gsize
mr_chunk_first (MrChunk chunk)
{
  guint64 halves[2];

  memcpy (halves, &chunk, sizeof halves);

  gsize high = halves[1] ? 8 + (gsize) __builtin_ctzll (GUINT64_FROM_LE (halves[1])) / 8 : sizeof chunk;
  return halves[0] ? (gsize) __builtin_ctzll (GUINT64_FROM_LE (halves[0])) / 8 : high;
}

/* As memmem(), which takes longer to start than a short text takes to search. `wanted` need not be padded. */
static inline const char *
mr_text_find (const char *at, const char *end, MrText wanted)
{
  if (G_UNLIKELY (wanted.size == 0 || wanted.size > 2 * sizeof (MrChunk)))
    return memmem (at, end - at, wanted.data, wanted.size);

  const gsize last = wanted.size - 1;
  while (at + last < end) {
    gsize place = mr_chunk_first ((MrChunk) ((mr_chunk_load (at) == (guint8) wanted.data[0])
                                             & (mr_chunk_load (at + last) == (guint8) wanted.data[last])));

    at += place;
    if (place == sizeof (MrChunk))
      continue;
    if (at + last < end && (last < 2 || memcmp (at, wanted.data, last) == 0))
      return at;
    at++;
  }
  return NULL;
}

/* The units of the characters that start in those bytes which `mask` has. */
static inline gsize
mr_chunk_count_units (MrChunk chunk, MrChunk mask)
{
  typedef guint64 Halves __attribute__ ((vector_size (16)));
  const Halves counts = (Halves) ((MrChunk) (-((chunk & 0xC0) != 0x80) - (chunk >= 0xF0)) & mask);

  /* The product adds up the bytes in its highest one. */
  return (counts[0] + counts[1]) * 0x0101010101010101 >> 56;
}

static inline gsize
mr_utf16_length (MrText text)
{
  gsize length = 0;

  if (mr_text_is_ascii (text))
    return text.size;
  for (gsize at = 0; at < text.size; at += sizeof (MrChunk))
    length += mr_chunk_count_units (mr_chunk_load (text.data + at), mr_chunk_mask (text.size - at));
  return length;
}

/* The character or lone surrogate at `*at`, which moves on. */
static inline gunichar
mr_utf8_next (const char **at, const char *end)
{
  gunichar c = (guint8) * (*at)++;

  if (c < 0xC0)
    return c;

  guint more = 1 + (c >= 0xE0) + (c >= 0xF0);
  for (c &= 0x3F >> more; more && *at < end; more--)
    c = c << 6 | (*(*at)++ & 0x3F);
  return c;
}

/* The units from `begin` to before `end`, which are in range. */
MrText mr_utf16_slice (MrText text, gsize begin, gsize end, MrArena *arena);

/* As String.compareTo(). */
int mr_utf16_compare (MrText a, MrText b);

/* As String.hashCode(). */
gint32 mr_utf16_hash (MrText text);

/* The text with every character past U+FFFF as two lone surrogates, so that a search can find one of them. */
MrText mr_utf16_split_pairs (MrText text, MrArena *arena);
MrText mr_utf16_join_pairs (MrText text, MrArena *arena);

/* Whether three bytes are the second (`low`) or the first surrogate of a pair. */
static inline gboolean
mr_is_surrogate (const char *bytes, gboolean low)
{
  return (guint8) bytes[0] == 0xED && ((guint8) bytes[1] & 0xF0) == (low ? 0xB0 : 0xA0);
}

/* Text of unknown length, made piece by piece. Start with all zeros but `arena`, which may be used for other
 * things meanwhile. */
typedef struct {
  MrArena *arena;
  char *data;
  gsize size, capacity;
  gboolean too_long; /* it passed MR_MOST_TEXT, and is incomplete */
} MrBuilder;

void mr_builder_add (MrBuilder *builder, MrText text);
void mr_builder_add_char (MrBuilder *builder, gunichar c);
void mr_builder_repeat (MrBuilder *builder, MrText text, gint64 times);
MrText mr_builder_finish (MrBuilder *builder);
