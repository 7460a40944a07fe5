#include "formats/amqp/atom.h"

#include "engine/data/convert.h"
#include "formats/text/chunk.h"

static gboolean
take_bytes (MrText *rest, gsize size, MrText *taken)
{
  if (size > rest->size)
    return FALSE;
  *taken = (MrText){ rest->data, size };
  *rest = (MrText){ rest->data + size, rest->size - size };
  return TRUE;
}

static MrUint128
big_endian (MrText bytes)
{
  MrUint128 number = 0;

  for (gsize i = 0; i < bytes.size; i++)
    number = number << 8 | (guint8) bytes.data[i];
  return number;
}

static gboolean
take_number (MrText *rest, gsize size, guint32 *number)
{
  MrText bytes;

  if (!take_bytes (rest, size, &bytes))
    return FALSE;
  *number = (guint32) big_endian (bytes);
  return TRUE;
}

/* One without a descriptor. */
static gboolean
take_plain (MrText *rest, MrAmqpAtom *atom)
{
  guint32 code, size;

  if (!take_number (rest, 1, &code) || code < MR_AMQP_NULL)
    return FALSE;
  atom->code = code == MR_AMQP_LIST_0 ? MR_AMQP_LIST : code;
  if (code < MR_AMQP_BINARY)
    return take_bytes (rest, 1U << ((code >> 4) - 4) >> 1, &atom->payload);

  gsize width = code & MR_AMQP_WIDE ? 4 : 1;
  atom->code = code & ~(guint) MR_AMQP_WIDE;
  return take_number (rest, width, &size) && take_bytes (rest, size, &atom->payload)
         && (!mr_amqp_atom_is_compound (atom) || take_number (&atom->payload, width, &atom->count));
}

gboolean
mr_amqp_atom_take (MrText *rest, MrAmqpAtom *atom)
{
  const char *start = rest->data;
  MrText mark, described = { 0 };

  while (rest->size && rest->data[0] == MR_AMQP_DESCRIBED && take_bytes (rest, 1, &mark)) {
    const char *descriptor = rest->data;

    if (!take_plain (rest, &(MrAmqpAtom){ 0 }))
      return FALSE;
    if (!described.size)
      described = (MrText){ descriptor, (gsize) (rest->data - descriptor) };
  }
  *atom = (MrAmqpAtom){ .described = described };
  if (!take_plain (rest, atom))
    return FALSE;
  atom->whole = (MrText){ start, (gsize) (rest->data - start) };
  return TRUE;
}

gboolean
mr_amqp_atom_next (MrAmqpAtom *compound, MrAmqpAtom *item)
{
  if (!compound->count || !mr_amqp_atom_take (&compound->payload, item))
    return FALSE;
  compound->count--;
  return TRUE;
}

guint64
mr_amqp_atom_bits (const MrAmqpAtom *atom)
{
  return atom->code == MR_AMQP_TRUE ? 1 : (guint64) big_endian (atom->payload);
}

static gint64
signed_number (const MrAmqpAtom *atom)
{
  guint64 bits = mr_amqp_atom_bits (atom);
  gsize size = atom->payload.size;

  return size == 1 ? (gint8) bits : size == 2 ? (gint16) bits : size == 4 ? (gint32) bits : (gint64) bits;
}

gboolean
mr_amqp_atom_time (const MrAmqpAtom *atom, gint64 *micros)
{
  const gint64 year_1 = -62135596800000, year_10000 = 253402300800000;
  gint64 millis = atom->code == MR_AMQP_TIMESTAMP ? signed_number (atom) : year_10000;

  if (millis < year_1 || millis >= year_10000)
    return FALSE;
  *micros = millis * 1000;
  return TRUE;
}

/* IEEE 754 with a binary significand. FALSE for an infinity or NaN. */
static gboolean
decimal_of (MrText bytes, MrDecimal *decimal)
{
  guint bits = bytes.size == 4 ? 32 : bytes.size == 8 ? 64 : 128, exponent_bits = bits / 16 + 6;
  int bias = bits == 32 ? 101 : bits == 64 ? 398 : 6176;
  MrUint128 all = big_endian (bytes), one = 1;
  guint lead = (guint) (all >> (bits - 5)) & 0xF;
  /* After two ones the exponent comes two bits later, and the significand starts with an unwritten 100. */
  gboolean is_large = lead >= 0xC;
  guint width = bits - 1 - exponent_bits - (is_large ? 2 : 0);
  MrInt128 digits = (MrInt128) ((all & ((one << width) - 1)) | (is_large ? one << (width + 2) : 0));
  int exponent = (int) (all >> width) & ((1 << exponent_bits) - 1);

  *decimal = mr_decimal_of (all >> (bits - 1) ? -digits : digits, bias - exponent);
  return lead != 0xF;
}

/* FALSE if it is none that the engine has. */
static gboolean
value_of (const MrAmqpAtom *atom, MrValue *value)
{
  union {
    guint64 bits;
    float single;
    double real;
  } number = { mr_amqp_atom_is_bytes (atom) || mr_amqp_atom_is_compound (atom) ? 0
                                                                               : mr_amqp_atom_bits (atom) };

  switch (atom->code) {
  case MR_AMQP_TRUE:
  case MR_AMQP_FALSE:
  case MR_AMQP_BOOLEAN:
    *value = (MrValue){ .type = MR_TYPE_BOOLEAN, .integer = number.bits != 0 };
    return TRUE;
  case MR_AMQP_UINT_0:
  case MR_AMQP_ULONG_0:
  case MR_AMQP_UBYTE:
  case MR_AMQP_SMALL_UINT:
  case MR_AMQP_SMALL_ULONG:
  case MR_AMQP_USHORT:
  case MR_AMQP_UINT:
  case MR_AMQP_ULONG:
    *value = (MrValue){ .type = MR_TYPE_DECIMAL, .decimal = mr_decimal_of (number.bits, 0) };
    return TRUE;
  case MR_AMQP_BYTE:
  case MR_AMQP_SMALL_INT:
  case MR_AMQP_SMALL_LONG:
  case MR_AMQP_SHORT:
  case MR_AMQP_INT:
  case MR_AMQP_LONG:
    *value = (MrValue){ .type = MR_TYPE_LONG, .integer = signed_number (atom) };
    return TRUE;
  case MR_AMQP_FLOAT:
    *value = (MrValue){ .type = MR_TYPE_FLOAT, .real = number.single };
    return TRUE;
  case MR_AMQP_DOUBLE:
    *value = (MrValue){ .type = MR_TYPE_DOUBLE, .real = number.real };
    return TRUE;
  case MR_AMQP_TIMESTAMP:
    *value = (MrValue){ .type = MR_TYPE_TIMESTAMP };
    return mr_amqp_atom_time (atom, &value->integer);
  case MR_AMQP_DECIMAL_32:
  case MR_AMQP_DECIMAL_64:
  case MR_AMQP_DECIMAL_128:
    *value = (MrValue){ .type = MR_TYPE_DECIMAL };
    return decimal_of (atom->payload, &value->decimal);
  default:
    return FALSE;
  }
}

static MrText
uuid_text (MrText bytes, MrArena *arena)
{
  MrUint128 bits = big_endian (bytes);

  return mr_text_of (mr_arena_printf (arena, "%08x-%04x-%04x-%04x-%012" G_GINT64_MODIFIER "x",
                                      (guint32) (bits >> 96), (guint16) (bits >> 80), (guint16) (bits >> 64),
                                      (guint16) (bits >> 48), (guint64) bits & 0xFFFFFFFFFFFF));
}

gboolean
mr_amqp_is_text (MrText bytes, MrArena *arena)
{
  return !mr_text_check_utf8 (bytes, "UTF-8", arena);
}

MrText
mr_amqp_atom_text (const MrAmqpAtom *atom, MrArena *arena)
{
  MrValue value;
  char letter[6];

  if (mr_amqp_atom_is_null (atom))
    return (MrText){ 0 };
  if (value_of (atom, &value))
    return mr_value_format (&value, &(MrSpelling){ 0 }, arena);
  if (atom->code == MR_AMQP_UUID)
    return uuid_text (atom->payload, arena);
  if (atom->code == MR_AMQP_CHAR && g_unichar_validate ((gunichar) mr_amqp_atom_bits (atom)))
    return mr_text_copy (
        (MrText){ letter, (gsize) g_unichar_to_utf8 ((gunichar) mr_amqp_atom_bits (atom), letter) }, arena);

  MrText bytes = mr_text_copy (atom->payload, arena);
  return mr_amqp_atom_is_bytes (atom) && mr_amqp_is_text (bytes, arena) ? bytes : mr_text_hex (bytes, arena);
}
