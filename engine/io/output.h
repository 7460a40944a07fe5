/* Writes a file so that it appears whole or not at all.
 *
 * Open, write, prepare, commit, close. Until the commit the bytes are in a file without a name, in the
 * target's folder, so closing early or being killed leaves the old file and no litter. A symbolic link is
 * followed, and the old file's mode and owner are kept. Pipes and devices are written directly.
 * One thread uses an output at a time. */
#pragma once

#include "engine/io/append.h"

typedef struct MrOutput MrOutput;

/* Makes missing folders. `cancel`, which may be NULL, ends any wait for a pipe. */
MrOutput *mr_output_open (const char *path, const MrCancel *cancel, GError **error);

/* Makes an output that is not direct add to its file instead of replacing it; see append.h. The joint is
 * tried now, so that a file which does not fit shows early. A later call replaces it. */
gboolean mr_output_append (MrOutput *output, MrJoint joint, GError **error);

/* Filled in before the prepare, it has the output written once for its key. The output frees the folder. */
MrOnce *mr_output_once (MrOutput *output);

/* Before any write: makes the file a ZIP that holds the bytes under the name `entry`. */
gboolean mr_output_zip (MrOutput *output, const char *entry, GError **error);

/* Takes from a staged file the rights that `mode` lacks, if the file system has any. */
void mr_output_limit_mode (MrOutput *output, guint mode);

/* Writes directly to a descriptor that stays open afterwards. */
MrOutput *mr_output_wrap (int fd, const char *name, const MrCancel *cancel);

/* Drops whatever was not flushed or committed. */
void mr_output_close (MrOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrOutput, mr_output_close)

/* Small writes are gathered. After one failure, everything but closing fails the same way. */
gboolean mr_output_write (MrOutput *output, const void *data, gsize size, GError **error);

/* Work that makes later writes faster. It alone may be called while another thread writes. */
void mr_output_make_room (MrOutput *output);

/* Sends gathered bytes on if someone may be waiting for them, that is, if the output is direct. */
gboolean mr_output_flush (MrOutput *output, GError **error);

/* Forgets gathered bytes. */
void mr_output_discard (MrOutput *output);

/* Makes the bytes durable. A full disk shows here at the latest. */
gboolean mr_output_prepare (MrOutput *output, GError **error);

/* Gives the file its name, durably. */
gboolean mr_output_commit (MrOutput *output, GError **error);

/* Whether both would end up in the same file, pipe or terminal. */
gboolean mr_output_same (const MrOutput *a, const MrOutput *b);

gboolean mr_output_is_direct (const MrOutput *output);
gboolean mr_output_appends (const MrOutput *output);

/* The absolute path that it will be published at, or NULL if it is direct. */
const char *mr_output_target (const MrOutput *output);

/* The order in which to prepare and commit several. Appends come last, since they can be taken back, and by
 * path, so that two runs never wait for each other's locks. */
int mr_output_compare (const MrOutput *a, const MrOutput *b);

/* Whether both append to one file under two names, so that the second would wait for the first for ever. */
gboolean mr_output_share_lock (const MrOutput *a, const MrOutput *b);
