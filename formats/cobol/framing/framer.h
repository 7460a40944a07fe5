/* Cuts a file into records. It knows nothing of what is in them, and asks an MrRecordGuide where it must. */
#pragma once

#include "engine/data/batch.h"
#include "engine/io/input.h"
#include "formats/cobol/framing/framing.h"
#include "formats/cobol/layout/codepage.h"

/* What the layout knows about records. Each record given to a callback starts with its prefix. */
typedef struct {
  const MrCodePage *code_page;
  guint32 shortest, longest; /* of the layouts, without the prefix */
  gboolean holds_binary;     /* an item is packed, binary, a float or raw bytes, so any byte may be data */

  /* The length, prefix included, that the record at the start of `bytes` gives itself through its type, its
   * counts or a length field. More than bytes.size means "call again with that many". 0 means that it cannot
   * be told, and sets `*reason`. */
  gsize (*measure) (gpointer data, MrText bytes, MrArena *arena, const char **reason);

  /* How many of the records decode, for working out the format. `*reason` is why the first other does not. */
  guint32 (*count_fitting) (gpointer data, const MrOrigin *records, gboolean ends_file, MrArena *arena,
                            const char **reason);

  /* Optional: how many of the records may go into one batch without parting a family. 0 asks for more. */
  guint32 (*count_whole) (gpointer data, const MrOrigin *records, MrArena *arena);

  gpointer data;
} MrRecordGuide;

typedef struct MrFramer MrFramer;

/* Works out the format if none is given, from the start of the input. The arguments outlive the framer. */
MrFramer *mr_framer_new (MrInput *input, const MrFraming *framing, const MrRecordGuide *guide,
                         GError **error);
void mr_framer_free (MrFramer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFramer, mr_framer_free)

/* With what was worked out filled in, and settled. */
const MrFraming *mr_framer_framing (const MrFramer *framer);

/* The next records, at most `most` unless a family needs more, in padded memory of `arena`; a count of 0 at
 * the end. `*ends_file` says whether the file's last record is among them. A fixed record that the end of the
 * file cuts short is given as it is, with less than mr_framing_fixed_size(). Damaged framing is an error once
 * the records before it were given. */
gboolean mr_framer_next (MrFramer *framer, guint32 most, MrArena *arena, MrOrigin *records,
                         gboolean *ends_file, GError **error);
