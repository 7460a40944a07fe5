/* Cuts a file into records. It knows nothing of what is in them, and asks an MrRecordGuide where it must. */
#pragma once

#include "engine/io/input.h"
#include "formats/cobol/framing/framing.h"
#include "formats/cobol/framing/guide.h"

typedef struct MrFramer MrFramer;

/* Works out the format if none is given, from the start of the input. The arguments outlive the framer. */
MrFramer *mr_framer_new (MrInput *input, const MrFraming *framing, const MrRecordGuide *guide,
                         GError **error);
void mr_framer_free (MrFramer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFramer, mr_framer_free)

/* With what was worked out filled in, and settled. It suits the records that were given last. */
const MrFraming *mr_framer_framing (const MrFramer *framer);

/* FALSE while the records are fixed only so far, and may yet turn out to vary. */
gboolean mr_framer_is_decided (const MrFramer *framer);

/* The next records, at most `most` unless a family needs more, in padded memory of `arena`; a count of 0 at
 * the end. `*ends_file` says whether the file's last record is among them. A fixed record that the end of the
 * file cuts short is given as it is, with less than mr_framing_fixed_size(). Damaged framing is an error once
 * the records before it were given. */
gboolean mr_framer_next (MrFramer *framer, guint32 most, MrArena *arena, MrOrigin *records,
                         gboolean *ends_file, GError **error);

/* After a failure: where the framing is broken. FALSE if the failure is of another kind. */
gboolean mr_framer_failed_at (const MrFramer *framer, guint64 *offset);

/* For g_free(): text that is the same for two framers that cut a file alike, given the same measures. */
char *mr_framer_describe (const MrFramer *framer);

/* The bytes of each length word, once records were given; 0 if the format has none. */
guint mr_framer_word_size (const MrFramer *framer);

/* A place between two records. */
typedef struct {
  guint64 records, offset; /* how many records and bytes come before it */
  guint64 block_left;
  int format; /* MR_UNSET if that was not decided yet */
  guint64 marks;
} MrFramerMark;

/* Where the framer is, which is a little after the records that it gave last. FALSE near the end. */
gboolean mr_framer_mark (const MrFramer *framer, MrFramerMark *mark);

/* Goes on from a mark that lies after its own, and that a framer with the same arguments has made. */
gboolean mr_framer_jump (MrFramer *framer, const MrFramerMark *mark, GError **error);

/* Once records were given: goes on from just before `offset`, or the end of the file, if arithmetic alone
 * tells where the records are. Otherwise it stays. */
gboolean mr_framer_leap (MrFramer *framer, guint64 offset, GError **error);
