/* Cuts a file into records. It knows nothing of what is in them, and asks an MrRecordGuide where it must. */
#pragma once

#include "engine/data/batch.h"
#include "engine/io/input.h"
#include "formats/cobol/layout/codepage.h"

typedef enum {
  MR_FORMAT_FIXED,
  MR_FORMAT_RDW,
  MR_FORMAT_BLOCKED,
  MR_FORMAT_SPANNED,
  MR_FORMAT_TEXT,
  MR_FORMAT_CONTENT,
} MrRecordFormat;

/* In the order of MrRecordFormat, ending in NULL. */
extern const char *const mr_record_format_names[];

/* How records lie in a file. A number that is not given is MR_UNSET. */
typedef struct {
  int format; /* an MrRecordFormat, or MR_UNSET to work it out */
  gint64 record_length;
  gint64 record_prefix; /* bytes before each record's layout; they stay part of the record */
} MrFraming;

/* What the layout knows about records. Each record given to a callback starts with its prefix. */
typedef struct {
  const MrCodePage *code_page;
  guint32 shortest, longest; /* of the layouts, without the prefix */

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

/* With what was worked out filled in. */
const MrFraming *mr_framer_framing (const MrFramer *framer);

/* The next records, at most `most` unless a family needs more, in padded memory of `arena`; a count of 0 at
 * the end. `*ends_file` says whether the file's last record is among them. A fixed record that the end of the
 * file cuts short is given as it is. Damaged framing is an error once the records before it were given. */
gboolean mr_framer_next (MrFramer *framer, guint32 most, MrArena *arena, MrOrigin *records,
                         gboolean *ends_file, GError **error);
