/* Reads a file, a pipe, standard input or a URL of HTTP from start to end, decompressing on the way. */
#pragma once

#include "engine/io/fence.h"

typedef struct MrInput MrInput;

typedef enum {
  MR_COMPRESSION_AUTO,
  MR_COMPRESSION_NONE,
  MR_COMPRESSION_GZIP,
  MR_COMPRESSION_ZSTD,
  MR_COMPRESSION_ZIP, /* never worked out, since workbooks look the same */
} MrCompression;

/* In the order of MrCompression, ending in NULL. */
extern const char *const mr_compression_names[];

/* "-" is standard input. `cancel`, which may be NULL, ends any wait for a pipe. */
MrInput *mr_input_open (const char *path, MrCompression compression, const MrCancel *cancel, GError **error);

/* The same through a fence, which may be NULL. Reading a fresh file fails at its end if it has changed. */
MrInput *mr_input_open_in (const MrFence *fence, const char *path, MrCompression compression,
                           const MrCancel *cancel, GError **error);

void mr_input_close (MrInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrInput, mr_input_close)

/* Whether nothing has that name. A broken link, or a folder that may not be searched, is something. */
gboolean mr_input_is_missing (const char *path);

/* Whether it can be read only once, as standard input or a pipe; and whether it is that or a URL. */
gboolean mr_input_is_pipe (const char *path);
gboolean mr_input_is_stream (const char *path);

/* What messages call a path. It lasts at least as long as the path. */
const char *mr_input_show (const char *path);

/* The same for an input. */
const char *mr_input_name (const MrInput *input);

/* Gives the bytes read, 0 at the end, or -1. It is short only at the end, before a failure, or when a pipe
 * has no more yet. */
gssize mr_input_read (MrInput *input, void *buffer, gsize size, GError **error);

/* Passes over bytes, or over all that is left if that is less. A plain file is not read
 * for this. */
gboolean mr_input_skip (MrInput *input, guint64 size, GError **error);

/* A ZIP file that holds several is an error, but for a reader that says that it takes them one by one. At
 * each end, that one asks to go on, and is told whether there was another. */
void mr_input_take_members (MrInput *input);
gboolean mr_input_go_on (MrInput *input);

/* Whether a read is sure not to wait for a pipe's writer. */
gboolean mr_input_is_ready (const MrInput *input);

/* It may read the first bytes to tell. A failure of that shows at the next read. */
gboolean mr_input_is_compressed (MrInput *input);

/* After the first read: the bytes that all reads will give together, or 0 if that cannot be known. */
guint64 mr_input_length (const MrInput *input);

/* Bytes of the file as stored, for progress: those read so far, and all (0 if unknown). */
guint64 mr_input_position (const MrInput *input);
guint64 mr_input_size (const MrInput *input);

/* The whole of a small file, such as a job or a copybook. One of more than `limit` bytes is refused. */
GString *mr_input_slurp (const char *path, gsize limit, GError **error);
GString *mr_input_slurp_in (const MrFence *fence, const char *path, gsize limit, const MrCancel *cancel,
                            GError **error);

/* The files that match a pattern with `*`, `?` or `[`, by name; the path itself if it exists or is no
 * pattern. No match is an error. A folder with a `_SUCCESS` file, as Spark leaves it, is its `part-*` files.
 * Several lines are a path or pattern each. */
GStrv mr_input_expand (const char *pattern, GError **error);
