/* A connection to an AMQP 1.0 broker, by the driver for Qpid Proton. It carries messages as the bytes that
 * formats/amqp reads and writes, over one link at a time.
 *
 * Connect; attach; then either receive and accept, or put and exchange; close. One call at a time, from any
 * thread. Between calls the driver keeps the heartbeats going. After an error the connection can only be
 * closed, except that one from `attach` leaves it ready for another. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/cancel.h"

#define MR_AMQP_ERROR (g_quark_from_static_string ("mr-amqp-error"))

/* A wait that was cancelled fails with MR_ERROR instead. */
typedef enum {
  MR_AMQP_LOST,      /* the broker is out of reach, or the connection broke: trying again may help */
  MR_AMQP_NOT_FOUND, /* there is no such host or address */
  MR_AMQP_MISMATCH,  /* the address exists, and is not as the link describes it */
  MR_AMQP_REFUSED,
} MrAmqpError;

typedef struct {
  const char *host;
  int port;
  gboolean tls;
  const char *ca_file;                     /* NULL for the system's authorities */
  const char *certificate_file, *key_file; /* the client's, or NULL */
  const char *user, *password;             /* both, or neither */
  gboolean clear_password;                 /* it may go to another machine without TLS */
  const char *virtual_host;
  gint64 timeout; /* milliseconds for which the broker may be silent */
  __typeof__ (mr_cancel_wait_for) *wait;
} MrAmqpSettings;

typedef struct {
  const char *address;
  gboolean sends, topic;
  gboolean durable; /* asks that what the address names outlast a restart of the broker */

  /* For receiving */
  const char *selector; /* or NULL */
  guint prefetch;       /* the most messages held at once; 0 for a link that only tests the address */
  gsize largest;        /* of a longer message only so many bytes are kept */
} MrAmqpLink;

typedef struct {
  MrText bytes; /* not padded; `data` is NULL if no message came */
  guint64 size; /* of the whole message */
} MrAmqpDelivery;

typedef struct {
  /* The settings must last as long as the connection. */
  void *(*connect) (const MrAmqpSettings *settings, const MrCancel *cancel, GError **error);
  /* What the broker calls itself, or "". */
  const char *(*product) (void *connection);
  gboolean (*attach) (void *connection, const MrAmqpLink *link, const MrCancel *cancel, GError **error);

  /* Waits at most `millis` for a message, and gives the oldest that is not accepted. It lasts until then. */
  gboolean (*receive) (void *connection, gint64 millis, const MrCancel *cancel, MrAmqpDelivery *delivery,
                       GError **error);
  /* If the connection has been lost meanwhile, the next `receive` says so. */
  void (*accept) (void *connection);

  /* Copies a message, to be sent. */
  void (*put) (void *connection, MrText message);
  /* Sends, and waits at most `millis` for the oldest message to be confirmed. Gives how many of the oldest
   * have been since the last call, also with an error. */
  gboolean (*exchange) (void *connection, gint64 millis, guint *confirmed, GError **error);

  /* Gives back the messages that were not accepted, and waits briefly for the broker to have heard all. */
  void (*close) (void *connection);
} MrAmqpDriver;
