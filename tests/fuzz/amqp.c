/* The bytes of a message, put to all the uses that message-input has for them. */
#include "formats/amqp/writer.h"
#include "tests/fuzz/target.h"

static void
spell_items (MrAmqpAtom compound, MrArena *arena)
{
  for (MrAmqpAtom item; mr_amqp_atom_next (&compound, &item);)
    mr_amqp_atom_text (&item, arena);
}

gboolean
fuzz_amqp (MrText input)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) copy = g_string_new (NULL);
  const MrAmqpEntry why = { mr_text_of ("k"), { .type = MR_TYPE_INT, .integer = 1 } };
  MrAmqpMessage message;
  MrAmqpAtom map;
  MrText body;
  gint64 created;

  mr_amqp_message_read (input, &message);
  for (guint i = 0; i < MR_AMQP_N_FIELDS; i++)
    mr_amqp_atom_text (&message.fields[i], arena);
  mr_amqp_id_text (&message.fields[MR_AMQP_ID], arena);
  mr_amqp_id_key (&message.fields[MR_AMQP_ID], arena);
  mr_amqp_atom_time (&message.fields[MR_AMQP_CREATED], &created);
  spell_items (message.properties, arena);
  mr_amqp_body_bytes (&message, arena, &body);
  if (!mr_amqp_body_map (&message, &map))
    spell_items (map, arena);
  mr_amqp_write_copy (copy, &message, (MrAmqpEntries){ &why, 1 });
  return !message.is_damaged;
}
