/* Makes gzip and zstd, in blocks that do not depend on how the bytes come. For engine/io only. */
#pragma once

#include "engine/io/file-ops.h"
#include "engine/io/input.h"

typedef struct MrDeflater MrDeflater;

/* What it makes goes to `put`. */
MrDeflater *mr_deflater_new (MrCompression compression, MrBytesFunc put, void *data);
void mr_deflater_free (MrDeflater *self);

gboolean mr_deflater_write (MrDeflater *self, MrText bytes, GError **error);
gboolean mr_deflater_finish (MrDeflater *self, GError **error);
