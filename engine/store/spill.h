/* A file for what does not fit in memory. It has no name, so nothing is left of it however the process ends,
 * and only its owner could read it. Every call fails once the workspace is cancelled. */
#pragma once

#include "engine/io/workspace.h"

typedef struct MrSpill MrSpill;

/* The file is made by the first write. */
MrSpill *mr_spill_new (MrWorkspace *workspace);
void mr_spill_free (MrSpill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSpill, mr_spill_free)

guint64 mr_spill_size (const MrSpill *spill);

/* Unbuffered, and by one thread at a time. */
gboolean mr_spill_append (MrSpill *spill, const void *data, gsize size, GError **error);

/* Exactly `size` bytes that were appended. By any number of threads at once. */
gboolean mr_spill_read (const MrSpill *spill, guint64 offset, void *buffer, gsize size, GError **error);

/* Frees the disk space of bytes that will not be read again, if the file system can. */
void mr_spill_discard (MrSpill *spill, guint64 offset, guint64 size);
