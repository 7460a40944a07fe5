/* A step's link to one address of a broker, which is made again whenever it is lost.
 *
 * Call mr_broker_reach() until the link is ready, and then use the driver. When that fails, tell
 * mr_broker_lose(), and unless it gives up, reach again. */
#pragma once

#include "components/common/login.h"
#include "engine/io/amqp.h"
#include "engine/run/component.h"

typedef struct {
  char *url, *address, *virtual_host;
  gboolean topic;
  MrLogin login;
  char *ca_file, *certificate_file, *key_file;
  gboolean clear_password;
  gint64 timeout, reconnect_time;
} MrBrokerParams;

extern const MrParam mr_broker_params[];

/* In bind: refuses what can be seen to be wrong without a connection. */
gboolean mr_broker_check (MrStep *step, const MrBrokerParams *params, GError **error);

typedef struct MrBroker MrBroker;

/* Connects to nothing yet. A link that has worked is made again for `patience` milliseconds, unless the job
 * says for how long. The link's texts are copied. */
MrBroker *mr_broker_new (MrStep *step, const MrBrokerParams *params, const MrAmqpLink *link, gint64 patience,
                         GError **error);
void mr_broker_free (MrBroker *broker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBroker, mr_broker_free)

/* Takes over the connection of an earlier one, if it has the same settings; and frees that. */
void mr_broker_succeed (MrBroker *broker, MrBroker *earlier);

/* Gives back the messages that are held, and has the next link made with these. */
void mr_broker_set_limits (MrBroker *broker, guint prefetch, gsize largest);

/* Where its messages' ids are unique: the address and its virtual host, however the machine is named. */
const char *mr_broker_origin (const MrBroker *broker);

typedef enum {
  MR_BROKER_READY,
  MR_BROKER_ATTACHED, /* it has just become ready */
  MR_BROKER_NO_QUEUE, /* the queue will be made by its first sender */
  MR_BROKER_AWAY,
  MR_BROKER_FAILED, /* with an error */
} MrBrokerState;

/* Waits at most `millis` for the next attempt to be due. The attempt itself may take the `timeout`. */
MrBrokerState mr_broker_reach (MrBroker *broker, gint64 millis, const MrCancel *cancel, GError **error);

/* Until the next mr_broker_lose() or mr_broker_reach(). */
const MrAmqpDriver *mr_broker_driver (const MrBroker *broker);
void *mr_broker_connection (const MrBroker *broker);

/* Takes over the driver's error. Gives TRUE, after a warning, if the link is to be made again. */
gboolean mr_broker_lose (MrBroker *broker, GError *cause, GError **error);

/* Says that a message has got through, which ends an outage. */
void mr_broker_note_progress (MrBroker *broker);
