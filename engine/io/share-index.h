/* What one framing pass has found out about a set of files, and its form as bytes. For file-walk.c only.
 *
 * The bytes are a line that has the version, little-endian numbers of 64 bits, and a checksum. */
#pragma once

#include "engine/io/file-walk.h"

typedef struct {
  guint64 name, size, modified; /* a hash of its last part, which is the same wherever it is mounted */
  guint64 framing;              /* a hash too */
  guint64 count_before;
} MrIndexedFile;

typedef struct {
  guint64 n_shares, n_files;
  MrIndexedFile *files;
  MrFrameMark *marks; /* for each share: a place in its first file, before its start; or zero */
} MrShareIndex;

MrShareIndex *mr_share_index_new (guint64 n_shares, guint64 n_files);
void mr_share_index_free (MrShareIndex *index);

guint64 mr_share_index_hash (const void *data, gsize size);

GBytes *mr_share_index_write (const MrShareIndex *index);
MrShareIndex *mr_share_index_read (GBytes *bytes, GError **error);
