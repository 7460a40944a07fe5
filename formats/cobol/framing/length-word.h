/* The few bytes before a variable record or a block that say how long it is.
 *
 * A word is named after the system that writes it, or spelled with a letter for each byte: B for those of a
 * big-endian length, L for a little-endian one, 0 for a zero and X for anything. IBM's is BB00. */
#pragma once

#include "formats/cobol/framing/framing.h"

enum {
  MR_LONGEST_WORD = 8,

  /* IBM. The third byte of a segment's word says which other segments its record has. */
  MR_IBM_WORD = 4,
  MR_IBM_LONGEST = 32760, /* record or plain block, with its word */
  MR_IBM_HIGH_BIT = 0x80, /* in the first byte: a block's length has 31 bits, or a segment is no segment */
  MR_SEGMENT_FOLLOWS = 1,
  MR_SEGMENT_PRECEDES = 2,

  /* Micro Focus. A word has 2 or 4 bytes, as the file's header says, and its first four bits are a kind. */
  MR_MF_HEADER = 128,
  MR_MF_DELETED = 2,
  MR_MF_SYSTEM = 3,
  MR_MF_DATA = 4,
};

typedef struct {
  guint size;
  guint position, width; /* of the length */
  gboolean little_endian;
  guint64 zeros;        /* the bits that must be clear when the word is read as a little-endian number */
  gint64 to_data;       /* added to the length, it gives the bytes that follow the word */
  gboolean ibm_shape;   /* BB00, which has room for long blocks and for segments */
  gboolean repeated;    /* it stands after the record too */
  gboolean micro_focus; /* the file starts with a header, and records are padded */
} MrLengthWord;

/* FALSE if framing->length_word is neither a name nor a spelling. */
gboolean mr_length_word_parse (const MrFraming *framing, MrLengthWord *word);

/* How many bytes follow the word at `bytes`, which is in padded memory. Negative if it is no such word. */
static inline gint64
mr_length_word_read (const MrLengthWord *word, const char *bytes, guint64 zeros)
{
  guint64 all;

  memcpy (&all, bytes, sizeof all);

  guint unused = 32 - 8 * word->width;
  guint32 length = (guint32) (all >> 8 * word->position) << unused;

  if (all & zeros)
    return -1;
  return (word->little_endian ? length >> unused : GUINT32_SWAP_LE_BE (length)) + word->to_data;
}

/* Writes the word for `size` bytes of data, and may overwrite MR_LONGEST_WORD bytes. */
static inline void
mr_length_word_write (const MrLengthWord *word, gsize size, char *bytes)
{
  guint32 length = (gint64) size - word->to_data;
  guint64 all = word->little_endian ? length : GUINT32_SWAP_LE_BE (length << (32 - 8 * word->width));

  all <<= 8 * word->position;
  memcpy (bytes, &all, sizeof all);
}

/* The most bytes of data that the word can stand before. */
gint64 mr_length_word_most (const MrLengthWord *word);

/* The bytes that a Micro Focus record takes with its word and its padding. */
static inline gsize
mr_micro_focus_span (gsize word_size, gsize size)
{
  return MAX ((word_size + size + 3) & ~(gsize) 3, 8);
}

/* Reads the MR_MF_HEADER bytes that start a file. Gives NULL, or why its records cannot be read. */
const char *mr_micro_focus_read_header (const char *header, guint *word_size);

/* Writes the header for records of these lengths, and gives the size of their words. */
guint mr_micro_focus_write_header (guint32 shortest, guint32 longest, char *header);
