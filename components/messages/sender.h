/* Sends messages in order without waiting for each, and keeps every one until the broker has confirmed it.
 * After a lost connection those are sent again, so the broker may get some twice.
 *
 * Open, add any number, flush; and again, with the same connection if the settings allow. A cancellation ends
 * only a wait in which nothing gets through. */
#pragma once

#include "components/messages/broker.h"

typedef struct MrSender MrSender;

MrSender *mr_sender_new (MrStep *step);
void mr_sender_free (MrSender *sender);

/* Forgets what was not flushed, and waits for a link to `address`. */
gboolean mr_sender_open (MrSender *sender, const MrBrokerParams *params, const char *address,
                         gboolean durable, const MrCancel *cancel, GError **error);

gboolean mr_sender_add (MrSender *sender, MrText message, GError **error);

/* Waits until all are confirmed. With none, it waits for a link that is not known to be lost. */
gboolean mr_sender_flush (MrSender *sender, GError **error);

/* Since open. */
guint64 mr_sender_confirmed (const MrSender *sender);
