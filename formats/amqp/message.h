/* The sections of an AMQP 1.0 message, as views of its bytes.
 *
 * Proton has a reader too, but it keeps only the last of several data sections, and a message that is set
 * aside must keep its body byte for byte. */
#pragma once

#include "formats/amqp/atom.h"

/* Their descriptors. */
typedef enum {
  MR_AMQP_HEADER = 0x70,
  MR_AMQP_DELIVERY_ANNOTATIONS,
  MR_AMQP_ANNOTATIONS,
  MR_AMQP_FIELDS, /* the standard calls these "properties", and those of JMS "application properties" */
  MR_AMQP_PROPERTIES,
  MR_AMQP_DATA,
  MR_AMQP_SEQUENCE,
  MR_AMQP_VALUE,
  MR_AMQP_FOOTER,
} MrAmqpSection;

enum { MR_AMQP_DURABLE, MR_AMQP_PRIORITY, MR_AMQP_TIME_TO_LIVE, MR_AMQP_N_HEADERS };

typedef enum {
  MR_AMQP_ID,
  MR_AMQP_USER,
  MR_AMQP_TO,
  MR_AMQP_SUBJECT,
  MR_AMQP_REPLY_TO,
  MR_AMQP_CORRELATION_ID,
  MR_AMQP_CONTENT_TYPE,
  MR_AMQP_CONTENT_ENCODING,
  MR_AMQP_EXPIRES,
  MR_AMQP_CREATED,
  MR_AMQP_GROUP,
  MR_AMQP_GROUP_SEQUENCE,
  MR_AMQP_REPLY_TO_GROUP,
  MR_AMQP_N_FIELDS
} MrAmqpField;

typedef struct {
  MrText bytes;
  gboolean is_damaged; /* what comes before the damage has been read */
  MrAmqpAtom header[MR_AMQP_N_HEADERS], fields[MR_AMQP_N_FIELDS];
  MrAmqpAtom annotations, properties; /* maps */
  MrText body;                        /* all its sections */
} MrAmqpMessage;

void mr_amqp_message_read (MrText bytes, MrAmqpMessage *message);

/* An id or a correlation id as mr_amqp_atom_text() gives it, except that a binary one is always hexadecimal.
 */
MrText mr_amqp_id_text (const MrAmqpAtom *id, MrArena *arena);

/* Bytes that are the same for two ids only if they have one type and one value, however wide their encodings
 * are. Empty for a null or empty id. */
MrText mr_amqp_id_key (const MrAmqpAtom *id, MrArena *arena);

/* Each gives NULL, or why the body is not of that kind. A message without a body gives a null. */

/* Padded. Text gives its UTF-8, and any other single value its text. */
const char *mr_amqp_body_bytes (const MrAmqpMessage *message, MrArena *arena, MrText *bytes);
const char *mr_amqp_body_map (const MrAmqpMessage *message, MrAmqpAtom *map);
