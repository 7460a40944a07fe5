/* Writes AMQP 1.0 messages, as JMS clients expect them. Each call appends to `out`. */
#pragma once

#include "engine/data/value.h"
#include "formats/amqp/message.h"

/* The name is UTF-8. */
typedef struct {
  MrText name;
  MrValue value;
} MrAmqpEntry;

typedef struct {
  const MrAmqpEntry *entries;
  guint count;
} MrAmqpEntries;

/* Values keep their types where JMS has them; the others must have been made text. */
typedef struct {
  gboolean durable;
  gint64 priority, time_to_live;   /* or negative */
  MrText fields[MR_AMQP_N_FIELDS]; /* those of text; one without `data` is left out */
  gint64 created;                  /* milliseconds */
  MrAmqpEntries properties;
  const MrValue *body; /* text or bytes; or NULL for: */
  MrAmqpEntries map;
} MrAmqpDraft;

void mr_amqp_write (GString *out, const MrAmqpDraft *draft);

/* A copy to be kept elsewhere: durable, never expiring, and with further properties, which replace any of
 * their names. The body of a damaged message's copy is all its bytes. */
void mr_amqp_write_copy (GString *out, const MrAmqpMessage *message, MrAmqpEntries further);
