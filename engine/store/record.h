/* What the sorter and the tape hold, and how it is laid out in memory and in spill files: the sizes of key
 * and payload, the key, the sequence number and the payload. The sequence number is written so that
 * memcmp() over key and number together gives the order of two records.
 *
 * All memory that is read or written here must be padded. */
#pragma once

#include "engine/data/text.h"
#include "engine/data/words.h"

typedef struct {
  MrText key;
  guint64 sequence; /* below 2^56 */
  MrText payload;
} MrRecord;

enum {
  MR_RECORD_LONG = 255,       /* in place of the two one-byte sizes: two of 8 bytes follow */
  MR_RECORD_MOST_HEAD = 17,   /* bytes before the key */
  MR_RECORD_MOST_SEQUENCE = 8 /* bytes between key and payload */
};

/* The bytes that are left of a number without its leading zeros. They are counted from the other end, since
 * what every x86 has for counting from the top is slow on AMD's. */
static inline guint
mr_significant_bytes (guint64 number)
{
  return number ? 8 - (guint) __builtin_ctzll (GUINT64_SWAP_LE_BE (number)) / 8 : 0;
}

static inline gboolean
mr_record_is_short (const MrRecord *record)
{
  return record->key.size < MR_RECORD_LONG && record->payload.size <= G_MAXUINT8;
}

static inline gsize
mr_record_size (const MrRecord *record)
{
  return (mr_record_is_short (record) ? 2 : MR_RECORD_MOST_HEAD) + record->key.size + 1
         + mr_significant_bytes (record->sequence) + record->payload.size;
}

/* Each writes a part of a record and gives its end. The second may overwrite 7 bytes past that. */
static inline char *
mr_record_write_head (char *to, const MrRecord *record)
{
  if (G_LIKELY (mr_record_is_short (record))) {
    to[0] = (char) record->key.size;
    to[1] = (char) record->payload.size;
    return to + 2;
  }
  to[0] = (char) MR_RECORD_LONG;
  mr_store_64 (to + 1, record->key.size);
  mr_store_64 (to + 9, record->payload.size);
  return to + MR_RECORD_MOST_HEAD;
}

static inline char *
mr_record_write_sequence (char *to, guint64 sequence)
{
  guint64 size = mr_significant_bytes (sequence);

  mr_store_64 (to, GUINT64_TO_BE (size << 56 | sequence << (56 - 8 * size)));
  return to + 1 + size;
}

enum {
  MR_COPY_STEP = 32,
  MR_READ_BYTES = 256 << 10, /* one read of records ends once it has this many */
};

/* Not by one memcpy(), since the padding that is read may be where the copy goes. */
static inline void
mr_copy_step (char *to, const char *from)
{
  guint8 low __attribute__ ((vector_size (MR_COPY_STEP / 2))),
      high __attribute__ ((vector_size (MR_COPY_STEP / 2)));

  memcpy (&low, from, sizeof low);
  memcpy (&high, from + sizeof low, sizeof high);
  memcpy (to, &low, sizeof low);
  memcpy (to + sizeof low, &high, sizeof high);
}

/* Copies padded text and gives the end of the copy. It may overwrite MR_COPY_STEP bytes past that. */
static inline char *
mr_copy_over (char *to, MrText text)
{
  mr_copy_step (to, text.data);
  if (text.size > 4 * MR_COPY_STEP) {
    memcpy (to, text.data, text.size);
  } else if (text.size > MR_COPY_STEP) {
    /* Steps that overlap, since a branch on how many are needed could not be foretold. */
    gsize last = text.size - MR_COPY_STEP;

    mr_copy_step (to + MIN (MR_COPY_STEP, last), text.data + MIN (MR_COPY_STEP, last));
    mr_copy_step (to + MIN (2 * MR_COPY_STEP, last), text.data + MIN (2 * MR_COPY_STEP, last));
    mr_copy_step (to + last, text.data + last);
  }
  return to + text.size;
}

/* Gives the end of the record, and may overwrite MR_COPY_STEP bytes past it. */
static inline char *
mr_record_write (char *to, const MrRecord *record)
{
  to = mr_copy_over (mr_record_write_head (to, record), record->key);
  return mr_copy_over (mr_record_write_sequence (to, record->sequence), record->payload);
}

/* Needs only the record's head. */
static inline MrText
mr_record_key (const char *from)
{
  if (G_LIKELY ((guint8) from[0] != MR_RECORD_LONG))
    return (MrText){ from + 2, (guint8) from[0] };
  return (MrText){ from + MR_RECORD_MOST_HEAD, mr_load_64 (from + 1) };
}

static inline gsize
mr_record_payload_size (const char *from)
{
  return G_LIKELY ((guint8) from[0] != MR_RECORD_LONG) ? (guint8) from[1] : mr_load_64 (from + 9);
}

/* The key and the sequence number: the bytes that order a record. */
static inline MrText
mr_record_rank (const char *from)
{
  MrText key = mr_record_key (from);

  return (MrText){ key.data, key.size + 1 + (guint8) key.data[key.size] };
}

static inline gsize
mr_record_stored_size (const char *from)
{
  MrText rank = mr_record_rank (from);

  return (gsize) (rank.data - from) + rank.size + mr_record_payload_size (from);
}

static inline MrRecord
mr_record_read (const char *from)
{
  MrText key = mr_record_key (from);
  guint64 word = GUINT64_FROM_BE (mr_load_64 (key.data + key.size)), size = word >> 56;

  return (MrRecord){ key,
                     (word & G_MAXUINT64 >> 8) >> (56 - 8 * size),
                     { key.data + key.size + 1 + size, mr_record_payload_size (from) } };
}

static inline MrText *
mr_records_keys (const MrRecord *records, guint32 count, MrArena *arena)
{
  MrText *keys = mr_arena_array (arena, MrText, count);

  for (guint32 i = 0; i < count; i++)
    keys[i] = records[i].key;
  return keys;
}

static inline MrText *
mr_records_payloads (const MrRecord *records, guint32 count, MrArena *arena)
{
  MrText *payloads = mr_arena_array (arena, MrText, count);

  for (guint32 i = 0; i < count; i++)
    payloads[i] = records[i].payload;
  return payloads;
}
