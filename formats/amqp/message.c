#include "formats/amqp/message.h"

/* 0 if it is none. */
static MrAmqpSection
section_of (const MrAmqpAtom *atom)
{
  static const char *const symbols[] = {
    "amqp:header:list",
    "amqp:delivery-annotations:map",
    "amqp:message-annotations:map",
    "amqp:properties:list",
    "amqp:application-properties:map",
    "amqp:data:binary",
    "amqp:amqp-sequence:list",
    "amqp:amqp-value:*",
    "amqp:footer:map",
  };
  MrText described = atom->described;
  MrAmqpAtom descriptor;

  if (!mr_amqp_atom_take (&described, &descriptor))
    return 0;
  for (MrAmqpSection section = MR_AMQP_HEADER; section <= MR_AMQP_FOOTER; section++)
    if (descriptor.code == MR_AMQP_SYMBOL
            ? mr_text_equal (descriptor.payload, mr_text_of (symbols[section - MR_AMQP_HEADER]))
            : mr_amqp_atom_bits (&descriptor) == section)
      return section;
  return 0;
}

/* Keeps the first `most` items. */
static gboolean
read_items (MrAmqpAtom compound, MrAmqpCode code, MrAmqpAtom *items, guint most)
{
  guint count = 0;

  if (compound.code != code)
    return compound.code == MR_AMQP_NULL;
  for (MrAmqpAtom item; mr_amqp_atom_next (&compound, &item); count++)
    if (count < most)
      items[count] = item;
  return compound.count == 0 && (code != MR_AMQP_MAP || count % 2 == 0);
}

static gboolean
read_section (MrAmqpMessage *message, const MrAmqpAtom *atom)
{
  MrAmqpSection section = section_of (atom);

  switch (section) {
  case MR_AMQP_HEADER:
    return read_items (*atom, MR_AMQP_LIST, message->header, MR_AMQP_N_HEADERS);
  case MR_AMQP_FIELDS:
    return read_items (*atom, MR_AMQP_LIST, message->fields, MR_AMQP_N_FIELDS);
  case MR_AMQP_ANNOTATIONS:
  case MR_AMQP_PROPERTIES:
    *(section == MR_AMQP_PROPERTIES ? &message->properties : &message->annotations) = *atom;
    return read_items (*atom, MR_AMQP_MAP, NULL, 0);
  case MR_AMQP_DATA:
  case MR_AMQP_SEQUENCE:
  case MR_AMQP_VALUE:
    if (!message->body.size)
      message->body.data = atom->whole.data;
    else if (message->body.data + message->body.size != atom->whole.data || section == MR_AMQP_VALUE)
      return FALSE;
    message->body.size += atom->whole.size;
    return TRUE;
  default:
    return section != 0;
  }
}

void
mr_amqp_message_read (MrText bytes, MrAmqpMessage *message)
{
  *message = (MrAmqpMessage){ .bytes = bytes };
  for (MrAmqpAtom atom; bytes.size && !message->is_damaged;)
    message->is_damaged = !mr_amqp_atom_take (&bytes, &atom) || !read_section (message, &atom);
}

MrText
mr_amqp_id_text (const MrAmqpAtom *id, MrArena *arena)
{
  return id->code == MR_AMQP_BINARY ? mr_text_hex (id->payload, arena) : mr_amqp_atom_text (id, arena);
}

MrText
mr_amqp_id_key (const MrAmqpAtom *id, MrArena *arena)
{
  gboolean is_bytes = mr_amqp_atom_is_bytes (id) || id->code == MR_AMQP_UUID;
  MrText value = is_bytes ? id->payload : mr_amqp_atom_text (id, arena);
  char *key = mr_arena_bytes (arena, 1 + value.size);

  if (!value.size)
    return mr_text_empty;
  key[0] = (char) (is_bytes ? id->code : MR_AMQP_ULONG);
  memcpy (key + 1, value.data, value.size);
  return (MrText){ key, 1 + value.size };
}

static const char *
describe (const MrAmqpAtom *body)
{
  return body->code == MR_AMQP_MAP         ? "its body is a map"
         : mr_amqp_atom_is_compound (body) ? "its body is a list"
                                           : "its body is a single value";
}

const char *
mr_amqp_body_bytes (const MrAmqpMessage *message, MrArena *arena, MrText *bytes)
{
  MrText rest = message->body;
  char *joined = mr_arena_bytes (arena, rest.size);

  *bytes = (MrText){ 0 };
  for (MrAmqpAtom part; mr_amqp_atom_take (&rest, &part);) {
    if (mr_amqp_atom_is_compound (&part))
      return describe (&part);
    if (!mr_amqp_atom_is_bytes (&part)) {
      *bytes = mr_amqp_atom_text (&part, arena);
      return rest.size || part.whole.data != message->body.data ? "its body has parts of several kinds"
                                                                : NULL;
    }
    memcpy (joined + bytes->size, part.payload.data, part.payload.size);
    *bytes = (MrText){ joined, bytes->size + part.payload.size };
  }
  return NULL;
}

const char *
mr_amqp_body_map (const MrAmqpMessage *message, MrAmqpAtom *map)
{
  MrText rest = message->body;

  *map = (MrAmqpAtom){ 0 };
  if (!mr_amqp_atom_take (&rest, map) || (!rest.size && read_items (*map, MR_AMQP_MAP, NULL, 0)))
    return NULL;
  return map->code == MR_AMQP_MAP ? "its body is a damaged map" : describe (map);
}
