/* The questions that framing asks about records, which whoever has the layout answers. */
#pragma once

#include "engine/data/batch.h"
#include "formats/cobol/framing/framing.h"
#include "formats/text/codepage.h"

/* What the layout knows about records. Each record given to a callback starts with its prefix. */
typedef struct {
  const MrCodePage *code_page;
  guint32 shortest, longest; /* of the layouts, without the prefix */
  gboolean holds_binary;     /* an item is packed, binary, a float or raw bytes, so any byte may be data */

  /* The length, prefix included, that the record at the start of `bytes` gives itself through its type, its
   * counts or a length field. More than bytes.size means "call again with that many". 0 means that it cannot
   * be told, and sets `*reason`. The flags say whether it is the file's first record, and whether the file
   * ends where `bytes` do. */
  gsize (*measure) (gpointer data, MrText bytes, gboolean starts_file, gboolean ends_file, MrArena *arena,
                    const char **reason);

  /* How many of the records decode, for working out the format. `*reason` is why the first other does not. */
  guint32 (*count_fitting) (gpointer data, const MrOrigin *records, const MrFraming *framing,
                            gboolean ends_file, MrArena *arena, const char **reason);

  /* Optional: how many of the records may go into one batch without parting a family. 0 asks for more. */
  guint32 (*count_whole) (gpointer data, const MrOrigin *records, const MrFraming *framing, MrArena *arena);

  gpointer data;
} MrRecordGuide;
