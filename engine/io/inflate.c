#include "engine/io/inflate.h"

#include <zlib.h>
#include <zstd.h>

enum { GZIP_ONLY = 16 };

struct MrInflater {
  ZSTD_DCtx *zstd; /* NULL for gzip */
  z_stream gzip;
  gboolean complete; /* a member or frame has ended, and no other has begun */
};

MrInflater *
mr_inflater_new (MrCompression compression)
{
  MrInflater *inflater = g_new0 (MrInflater, 1);

  if (compression == MR_COMPRESSION_ZSTD ? !(inflater->zstd = ZSTD_createDCtx ())
                                         : inflateInit2 (&inflater->gzip, MAX_WBITS + GZIP_ONLY) != Z_OK)
    g_error ("out of memory");
  /* By itself it would refuse what `zstd --long=31` writes. */
  if (inflater->zstd)
    ZSTD_DCtx_setParameter (inflater->zstd, ZSTD_d_windowLogMax,
                            ZSTD_dParam_getBounds (ZSTD_d_windowLogMax).upperBound);
  return inflater;
}

void
mr_inflater_free (MrInflater *inflater)
{
  if (inflater->zstd)
    ZSTD_freeDCtx (inflater->zstd);
  else
    inflateEnd (&inflater->gzip);
  g_free (inflater);
}

static const char *
run_gzip (MrInflater *inflater, MrWindow *from, MrWindow *to)
{
  z_stream *stream = &inflater->gzip;

  if (inflater->complete) {
    /* Tapes and fixed-block transfers pad a file with zeros, which gzip itself passes over. */
    while (from->next < from->end && *from->next == 0)
      from->next++;
    if (from->next == from->end)
      return NULL;
    inflateReset (stream);
  }
  stream->next_in = from->next;
  stream->avail_in = MIN (from->end - from->next, G_MAXINT);
  stream->next_out = to->next;
  stream->avail_out = MIN (to->end - to->next, G_MAXINT);

  int status = inflate (stream, Z_NO_FLUSH);

  from->next = stream->next_in;
  to->next = stream->next_out;
  inflater->complete = status == Z_STREAM_END;
  if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
    return NULL;
  return stream->msg ? stream->msg : zError (status);
}

static const char *
run_zstd (MrInflater *inflater, MrWindow *from, MrWindow *to)
{
  ZSTD_inBuffer in = { from->next, from->end - from->next, 0 };
  ZSTD_outBuffer out = { to->next, to->end - to->next, 0 };

  if (inflater->complete && in.size == 0)
    return NULL;

  gsize status = ZSTD_decompressStream (inflater->zstd, &out, &in);

  from->next += in.pos;
  to->next += out.pos;
  inflater->complete = status == 0;
  return ZSTD_isError (status) ? ZSTD_getErrorName (status) : NULL;
}

const char *
mr_inflater_run (MrInflater *inflater, MrWindow *from, MrWindow *to)
{
  return inflater->zstd ? run_zstd (inflater, from, to) : run_gzip (inflater, from, to);
}

gboolean
mr_inflater_is_complete (const MrInflater *inflater)
{
  return inflater->complete;
}
