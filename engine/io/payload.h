/* What is sent to a server: texts and files in turn. Add them all, and then read. Files are read as they are
 * due, and never held whole. */
#pragma once

#include "engine/io/cancel.h"

typedef struct MrPayload MrPayload;

typedef enum {
  MR_SEND_AS_IS,
  MR_SEND_AS_BASE64, /* in lines, as mail has them */
  MR_SEND_AS_LINES,  /* LF in place of CR LF, for a transfer as text, which puts a CR before each LF */
} MrSendAs;

MrPayload *mr_payload_new (const MrCancel *cancel);
void mr_payload_free (MrPayload *payload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPayload, mr_payload_free)

/* The text at its end, to append to until a file is added. */
GString *mr_payload_text (MrPayload *payload);

/* Fails if there is no such file. */
gboolean mr_payload_add_file (MrPayload *payload, const char *path, MrSendAs form, GError **error);

/* Appends bytes as MR_SEND_AS_BASE64 has them. */
void mr_append_base64_lines (GString *text, const void *bytes, gsize size);

/* Or -1, if that shows only at the end. */
gint64 mr_payload_size (const MrPayload *payload);

/* Gives the bytes read, 0 at the end, or -1. A file whose size has changed is an error. */
gssize mr_payload_read (MrPayload *payload, char *buffer, gsize size, GError **error);

gboolean mr_payload_rewind (MrPayload *payload, GError **error);
