#include "formats/amqp/writer.h"

static void
put_fixed (GString *out, guint code, guint64 bits, gsize size)
{
  guint64 big = GUINT64_TO_BE (bits);

  g_string_append_c (out, (char) code);
  g_string_append_len (out, (const char *) &big + sizeof big - size, (gssize) size);
}

static void
put_null (GString *out)
{
  g_string_append_c (out, MR_AMQP_NULL);
}

static void
put_raw (GString *out, MrText bytes)
{
  g_string_append_len (out, bytes.data, (gssize) bytes.size);
}

static void
put_bytes (GString *out, MrAmqpCode code, MrText bytes)
{
  if (bytes.size <= G_MAXUINT8)
    put_fixed (out, code, bytes.size, 1);
  else
    put_fixed (out, code + MR_AMQP_WIDE, bytes.size, 4);
  put_raw (out, bytes);
}

static void
put_atom (GString *out, const MrAmqpAtom *atom)
{
  if (atom->whole.size)
    put_raw (out, atom->whole);
  else
    put_null (out);
}

static void
put_value (GString *out, const MrValue *value)
{
  union {
    guint64 bits;
    float single;
    double real;
  } number = { 0 };

  if (value->null) {
    put_null (out);
    return;
  }
  switch (value->type) {
  case MR_TYPE_BOOLEAN:
    g_string_append_c (out, value->integer ? MR_AMQP_TRUE : MR_AMQP_FALSE);
    break;
  case MR_TYPE_BYTE:
    put_fixed (out, MR_AMQP_BYTE, (guint64) value->integer, 1);
    break;
  case MR_TYPE_SHORT:
    put_fixed (out, MR_AMQP_SHORT, (guint64) value->integer, 2);
    break;
  case MR_TYPE_INT:
    put_fixed (out, MR_AMQP_INT, (guint64) value->integer, 4);
    break;
  case MR_TYPE_LONG:
    put_fixed (out, MR_AMQP_LONG, (guint64) value->integer, 8);
    break;
  case MR_TYPE_FLOAT:
    number.single = (float) value->real;
    put_fixed (out, MR_AMQP_FLOAT, number.bits, 4);
    break;
  case MR_TYPE_DOUBLE:
    number.real = value->real;
    put_fixed (out, MR_AMQP_DOUBLE, number.bits, 8);
    break;
  default:
    put_bytes (out, value->type == MR_TYPE_BYTES ? MR_AMQP_BINARY : MR_AMQP_STRING, value->text);
  }
}

static void
put_descriptor (GString *out, MrAmqpSection section)
{
  g_string_append_c (out, MR_AMQP_DESCRIBED);
  put_fixed (out, MR_AMQP_SMALL_ULONG, section, 1);
}

/* A section that is a list or a map. Gives where its size and count go, for end(). */
static gsize
begin (GString *out, MrAmqpSection section, MrAmqpCode code)
{
  put_descriptor (out, section);
  put_fixed (out, code + MR_AMQP_WIDE, 0, 8);
  return out->len - 8;
}

static void
end (GString *out, gsize start, guint count)
{
  guint32 numbers[] = { GUINT32_TO_BE ((guint32) (out->len - start - 4)), GUINT32_TO_BE (count) };

  memcpy (out->str + start, numbers, sizeof numbers);
}

static guint
put_entries (GString *out, MrAmqpEntries entries)
{
  for (guint i = 0; i < entries.count; i++) {
    put_bytes (out, MR_AMQP_STRING, entries.entries[i].name);
    put_value (out, &entries.entries[i].value);
  }
  return 2 * entries.count;
}

static void
put_map (GString *out, MrAmqpSection section, MrAmqpEntries entries)
{
  gsize start = begin (out, section, MR_AMQP_MAP);

  end (out, start, put_entries (out, entries));
}

static void
put_header (GString *out, gboolean durable, gint64 priority, gint64 time_to_live)
{
  gsize start = begin (out, MR_AMQP_HEADER, MR_AMQP_LIST);

  g_string_append_c (out, durable ? MR_AMQP_TRUE : MR_AMQP_FALSE);
  if (priority >= 0)
    put_fixed (out, MR_AMQP_UBYTE, (guint64) priority, 1);
  else
    put_null (out);
  if (time_to_live >= 0)
    put_fixed (out, MR_AMQP_UINT, (guint64) time_to_live, 4);
  else
    put_null (out);
  end (out, start, MR_AMQP_N_HEADERS);
}

static void
put_fields (GString *out, const MrAmqpDraft *draft)
{
  gsize start = begin (out, MR_AMQP_FIELDS, MR_AMQP_LIST);

  for (MrAmqpField field = 0; field <= MR_AMQP_GROUP; field++)
    if (field == MR_AMQP_CREATED)
      put_fixed (out, MR_AMQP_TIMESTAMP, (guint64) draft->created, 8);
    else if (!draft->fields[field].data)
      put_null (out);
    else
      put_bytes (out, field == MR_AMQP_CONTENT_TYPE ? MR_AMQP_SYMBOL : MR_AMQP_STRING, draft->fields[field]);
  end (out, start, MR_AMQP_GROUP + 1);
}

static void
put_body (GString *out, const MrValue *body)
{
  put_descriptor (out, body->type == MR_TYPE_BYTES && !body->null ? MR_AMQP_DATA : MR_AMQP_VALUE);
  put_value (out, body);
}

void
mr_amqp_write (GString *out, const MrAmqpDraft *draft)
{
  put_header (out, draft->durable, draft->priority, draft->time_to_live);
  put_fields (out, draft);
  if (draft->properties.count)
    put_map (out, MR_AMQP_PROPERTIES, draft->properties);
  if (draft->body)
    put_body (out, draft->body);
  else
    put_map (out, MR_AMQP_VALUE, draft->map);
}

/* A broker may refuse a message that names another user than its sender, or another address than its link. */
static void
copy_fields (GString *out, const MrAmqpMessage *message)
{
  gsize start = begin (out, MR_AMQP_FIELDS, MR_AMQP_LIST);

  for (MrAmqpField field = 0; field < MR_AMQP_N_FIELDS; field++)
    if (field == MR_AMQP_USER || field == MR_AMQP_TO || field == MR_AMQP_EXPIRES)
      put_null (out);
    else
      put_atom (out, &message->fields[field]);
  end (out, start, MR_AMQP_N_FIELDS);
}

static gboolean
has_name (MrAmqpEntries entries, MrText name)
{
  for (guint i = 0; i < entries.count; i++)
    if (mr_text_equal (entries.entries[i].name, name))
      return TRUE;
  return FALSE;
}

static void
copy_properties (GString *out, MrAmqpAtom properties, MrAmqpEntries further)
{
  gsize start = begin (out, MR_AMQP_PROPERTIES, MR_AMQP_MAP);
  guint count = 0;

  for (MrAmqpAtom name, value;
       mr_amqp_atom_next (&properties, &name) && mr_amqp_atom_next (&properties, &value);)
    if (!has_name (further, name.payload)) {
      put_atom (out, &name);
      put_atom (out, &value);
      count += 2;
    }
  end (out, start, count + put_entries (out, further));
}

void
mr_amqp_write_copy (GString *out, const MrAmqpMessage *message, MrAmqpEntries further)
{
  const MrAmqpAtom *priority = &message->header[MR_AMQP_PRIORITY];

  put_header (out, TRUE, priority->code == MR_AMQP_UBYTE ? (gint64) mr_amqp_atom_bits (priority) : -1, -1);
  if (!message->is_damaged)
    put_raw (out, message->annotations.whole);
  copy_fields (out, message);
  copy_properties (out, message->properties, further);
  if (message->is_damaged)
    put_body (out, &(MrValue){ .type = MR_TYPE_BYTES, .text = message->bytes });
  else if (message->body.size)
    put_raw (out, message->body);
  else
    put_body (out, &(MrValue){ .null = TRUE });
}
