/* A file that is read at any place, as archives and workbooks are. A pipe is first read into memory. */
#pragma once

#include "engine/io/fence.h"

typedef struct MrSeekable MrSeekable;

/* "-" is standard input. Once `cancel`, which may be NULL, is set, every read fails. */
MrSeekable *mr_seekable_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error);
void mr_seekable_close (MrSeekable *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSeekable, mr_seekable_close)

/* What messages call it. */
const char *mr_seekable_name (const MrSeekable *file);
guint64 mr_seekable_size (const MrSeekable *file);

/* Exactly `size` bytes. To ask for any past the end is an error that calls the file cut short. */
gboolean mr_seekable_read (const MrSeekable *file, guint64 offset, void *buffer, gsize size, GError **error);

/* Whether its path still leads to it, and nothing has written to it since it was opened. */
gboolean mr_seekable_is_current (const MrSeekable *file);
