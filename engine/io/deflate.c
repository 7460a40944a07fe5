#include "engine/io/deflate.h"

#include "engine/io/flate.h"

#include <zstd.h>

enum { BLOCK = 256 << 10 };

struct MrDeflater {
  MrBytesFunc put;
  void *data;
  ZSTD_CCtx *zstd; /* NULL for gzip */
  guint64 total;   /* of the blocks so far */
  guint32 crc;
  gsize held;
  guint8 block[BLOCK];
  guint8 packed[];
};

MrDeflater *
mr_deflater_new (MrCompression compression, MrBytesFunc put, void *data)
{
  MrDeflater *self = g_malloc0 (sizeof *self + mr_flate_bound (BLOCK));

  self->put = put;
  self->data = data;
  if (compression == MR_COMPRESSION_ZSTD) {
    if (!(self->zstd = ZSTD_createCCtx ()))
      g_error ("out of memory");
    ZSTD_CCtx_setParameter (self->zstd, ZSTD_c_checksumFlag, TRUE);
  }
  return self;
}

void
mr_deflater_free (MrDeflater *self)
{
  ZSTD_freeCCtx (self->zstd);
  g_free (self);
}

static gboolean
put (const MrDeflater *self, const void *bytes, gsize size, GError **error)
{
  return self->put (self->data, (MrText){ bytes, size }, error);
}

static gboolean
pack_zstd (MrDeflater *self, gboolean is_last, GError **error)
{
  ZSTD_inBuffer from = { self->block, self->held, 0 };

  for (gsize left = 1; is_last ? left : from.pos < from.size;) {
    ZSTD_outBuffer to = { self->packed, mr_flate_bound (BLOCK), 0 };

    left = ZSTD_compressStream2 (self->zstd, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError (left))
      g_error ("zstd cannot compress: %s", ZSTD_getErrorName (left));
    if (!put (self, self->packed, to.pos, error))
      return FALSE;
  }
  return TRUE;
}

/* As RFC 1952 has it, with no name and no time. */
static gboolean
pack_gzip (MrDeflater *self, gboolean is_last, GError **error)
{
  static const guint8 header[] = { 0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3 }, last_block[] = { 3, 0 };
  const MrFlate *flate = mr_flate ();

  self->crc = flate->crc (self->crc, self->block, self->held);

  const guint32 trailer[] = { GUINT32_TO_LE (self->crc),
                              GUINT32_TO_LE ((guint32) (self->total + self->held)) };
  return (self->total || put (self, header, sizeof header, error))
         && (!self->held
             || put (self, self->packed, flate->deflate (self->block, self->held, self->packed), error))
         && (!is_last
             || (put (self, last_block, sizeof last_block, error)
                 && put (self, trailer, sizeof trailer, error)));
}

static gboolean
pack (MrDeflater *self, gboolean is_last, GError **error)
{
  const gboolean ok = self->zstd ? pack_zstd (self, is_last, error) : pack_gzip (self, is_last, error);

  self->total += self->held;
  self->held = 0;
  return ok;
}

gboolean
mr_deflater_write (MrDeflater *self, MrText bytes, GError **error)
{
  while (bytes.size) {
    const gsize size = MIN (bytes.size, BLOCK - self->held);

    memcpy (self->block + self->held, bytes.data, size);
    self->held += size;
    bytes = (MrText){ bytes.data + size, bytes.size - size };
    if (self->held == BLOCK && !pack (self, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_deflater_finish (MrDeflater *self, GError **error)
{
  return pack (self, TRUE, error);
}
