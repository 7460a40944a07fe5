/* One value in AMQP 1.0's encoding. The first byte says how long it is, so a list or a map is passed over
 * without being entered, and no nesting costs anything. */
#pragma once

#include "engine/data/text.h"

/* Where a type has a narrow and a wide form, the wide one is MR_AMQP_WIDE more. */
typedef enum {
  MR_AMQP_DESCRIBED = 0x00,
  MR_AMQP_NULL = 0x40,
  MR_AMQP_TRUE = 0x41,
  MR_AMQP_FALSE = 0x42,
  MR_AMQP_UINT_0 = 0x43,
  MR_AMQP_ULONG_0 = 0x44,
  MR_AMQP_LIST_0 = 0x45,
  MR_AMQP_UBYTE = 0x50,
  MR_AMQP_BYTE = 0x51,
  MR_AMQP_SMALL_UINT = 0x52,
  MR_AMQP_SMALL_ULONG = 0x53,
  MR_AMQP_SMALL_INT = 0x54,
  MR_AMQP_SMALL_LONG = 0x55,
  MR_AMQP_BOOLEAN = 0x56,
  MR_AMQP_USHORT = 0x60,
  MR_AMQP_SHORT = 0x61,
  MR_AMQP_UINT = 0x70,
  MR_AMQP_INT = 0x71,
  MR_AMQP_FLOAT = 0x72,
  MR_AMQP_CHAR = 0x73,
  MR_AMQP_DECIMAL_32 = 0x74,
  MR_AMQP_ULONG = 0x80,
  MR_AMQP_LONG = 0x81,
  MR_AMQP_DOUBLE = 0x82,
  MR_AMQP_TIMESTAMP = 0x83,
  MR_AMQP_DECIMAL_64 = 0x84,
  MR_AMQP_DECIMAL_128 = 0x94,
  MR_AMQP_UUID = 0x98,
  MR_AMQP_BINARY = 0xA0,
  MR_AMQP_STRING = 0xA1,
  MR_AMQP_SYMBOL = 0xA3,
  MR_AMQP_LIST = 0xC0,
  MR_AMQP_MAP = 0xC1,
} MrAmqpCode;

enum { MR_AMQP_WIDE = 0x10 };

/* All zeros is a value that is absent, which counts as null. */
typedef struct {
  MrAmqpCode code;  /* of the narrow form */
  MrText whole;     /* its encoding, any descriptor included */
  MrText payload;   /* of a list or a map: its items */
  MrText described; /* the encoding of its descriptor, or empty */
  guint32 count;    /* of those items, as the value claims */
} MrAmqpAtom;

/* Takes the first value off `rest`. FALSE if none is there whole. */
gboolean mr_amqp_atom_take (MrText *rest, MrAmqpAtom *atom);

/* Takes the next item off a list or a map. FALSE at its end, or with a count left if it is damaged. */
gboolean mr_amqp_atom_next (MrAmqpAtom *compound, MrAmqpAtom *item);

static inline gboolean
mr_amqp_atom_is_null (const MrAmqpAtom *atom)
{
  return atom->code == MR_AMQP_NULL || !atom->whole.size;
}

/* Binary, a string or a symbol. */
static inline gboolean
mr_amqp_atom_is_bytes (const MrAmqpAtom *atom)
{
  return atom->code >> 4 == MR_AMQP_BINARY >> 4;
}

static inline gboolean
mr_amqp_atom_is_compound (const MrAmqpAtom *atom)
{
  return atom->code >= MR_AMQP_LIST;
}

/* The bits of a value of at most eight bytes. */
guint64 mr_amqp_atom_bits (const MrAmqpAtom *atom);

/* In microseconds. FALSE if it is no timestamp, or one outside the years 1 to 9999. */
gboolean mr_amqp_atom_time (const MrAmqpAtom *atom, gint64 *micros);

/* Whether the bytes are UTF-8, as a string must be. */
gboolean mr_amqp_is_text (MrText bytes, MrArena *arena);

/* Padded UTF-8, or no `data` for a null. Numbers are as Java writes them and times are in UTC. Bytes that are
 * not UTF-8, and whatever else has no text, are in hexadecimal. */
MrText mr_amqp_atom_text (const MrAmqpAtom *atom, MrArena *arena);
