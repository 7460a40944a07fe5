/* The socket under an AMQP connection, with TLS if the settings ask for it.
 *
 * Proton's own TLS is not used: it knows no certificate for an IP address, takes the common name even where
 * the alternative names differ, and trusts the system's authorities beside a CA file. */
#pragma once

#include "engine/io/amqp.h"

typedef struct MrWire MrWire;

#define mr_amqp_fail(error, code, ...)                                                                       \
  (g_set_error ((error), MR_AMQP_ERROR, (code), __VA_ARGS__), mr_false ())

MrWire *mr_wire_open (const MrAmqpSettings *settings, const MrCancel *cancel, GError **error);
void mr_wire_close (MrWire *wire);

/* Neither waits. Each gives the bytes moved, which may be 0, or -1 with `error`. */
gssize mr_wire_read (MrWire *wire, void *buffer, gsize size, GError **error);
gssize mr_wire_write (MrWire *wire, const void *data, gsize size, GError **error);

/* Waits until it is worth reading again, or repeating a write that gave 0; at most `millis`. */
gboolean mr_wire_wait (MrWire *wire, gint64 millis, const MrCancel *cancel, GError **error);
