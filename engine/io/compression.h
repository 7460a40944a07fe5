/* Writing a file compressed. */
#pragma once

#include "engine/io/input.h"
#include "engine/io/output.h"

/* What the end of a file's name promises: gzip, zstd or none. */
MrCompression mr_compression_of_name (const char *path);

/* Notes that one more step writes to a direct output. FALSE if it is compressed, since each step would begin
 * and end the compressed data anew. */
gboolean mr_output_share (MrOutput *output);

/* Before any write, with gzip, zstd or none. Not for an output that appends. It fails for one that is shared.
 */
gboolean mr_output_compress (MrOutput *output, MrCompression compression, GError **error);
