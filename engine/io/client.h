/* Carries out transfers one after another, and keeps their connections for the next. It keeps the time, heeds
 * a stop, and puts failures into words. One thread uses a client at a time. */
#pragma once

#include "engine/io/address.h"
#include "engine/io/file-ops.h"
#include "engine/io/payload.h"
#include "engine/io/transfer.h"

#define MR_USUAL_CONNECT_SECONDS 30
#define MR_USUAL_SILENT_SECONDS 60

typedef struct MrClient MrClient;

/* Where a transfer's bytes come from and go to. Any member may be NULL. */
typedef struct {
  MrPayload *payload;
  MrBytesFunc take;
  void *data;
  const MrCancel *cancel;
} MrTransferEnds;

/* NULL if it is missing. Nothing else is needed for a client, so this is what `check` asks. */
const MrTransferDriver *mr_transfer_driver (GError **error);

/* It connects only once it is used. */
MrClient *mr_client_new (void);
void mr_client_free (MrClient *client);

/* Closes its connections. It may be used again. */
void mr_client_hang_up (MrClient *client);

/* An error does not say which server it is about. */
gboolean mr_client_run (MrClient *client, const MrTransfer *transfer, MrTransferEnds ends, GError **error);

/* The same in steps, for a reader that takes bytes at its own pace: begin, and advance until it has `ended`.
 */
gboolean mr_client_begin (MrClient *client, const MrTransfer *transfer, MrTransferEnds ends, GError **error);
gboolean mr_client_advance (MrClient *client, gboolean *ended, GError **error);

/* Of the latest transfer. */
const MrTransferOutcome *mr_client_outcome (const MrClient *client);

/* Fails unless the host is a plain one, and the log-in would stay on one line of a command. */
gboolean mr_client_check_address (const MrAddress *address, GError **error);

/* Whether the text has a line break or another control character than the tab. */
gboolean mr_has_controls (const char *text);

/* For g_free(): the first line of what a server said, fit for a message. */
char *mr_show_reply (const char *reply);
