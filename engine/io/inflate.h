/* Undoes gzip and zstd, a piece at a time. For engine/io only. */
#pragma once

#include "engine/io/input.h"

typedef struct MrInflater MrInflater;

/* The part of a buffer that is still to be read, or to be filled. */
typedef struct {
  guint8 *next, *end;
} MrWindow;

MrInflater *mr_inflater_new (MrCompression compression);
void mr_inflater_free (MrInflater *inflater);

/* Moves `from` and `to` on as far as it can. Gives NULL, or what is wrong with the stream. */
const char *mr_inflater_run (MrInflater *inflater, MrWindow *from, MrWindow *to);

/* Whether the stream may end here. */
gboolean mr_inflater_is_complete (const MrInflater *inflater);
