/* Writing a file compressed. */
#pragma once

#include "engine/io/input.h"
#include "engine/io/output.h"

/* What the end of a file's name promises: gzip, zstd or none. */
MrCompression mr_compression_of_name (const char *path);

/* Before any write, with gzip or zstd. Not for an output that appends. */
void mr_output_compress (MrOutput *output, MrCompression compression);
