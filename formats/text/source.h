/* Records of text from files, pipes and compressed files, in any encoding.
 *
 * mr_text_source_next() does what must be done in order: it reads, and finds where records end.
 * mr_text_chunk_decode() does the rest, on any thread. A record is a line unless a cutter says otherwise.
 * Lines end in LF or CR LF, or in CR where a file's first line does. A byte order mark is dropped, and says
 * what the encoding is. */
#pragma once

#include "engine/io/file-walk.h"
#include "formats/text/chunk.h"

typedef struct MrTextSource MrTextSource;

typedef struct {
  char *file;           /* a path, a pattern or "-" */
  const MrFence *fence; /* or NULL */
  const MrShare *share; /* or NULL */
  int compression;
  char *encoding;      /* NULL for UTF-8 */
  int replaces;        /* whether bytes that are no character become U+FFFD, where they would be a fault */
  char *row_separator; /* NULL for line ends; empty if a file is one record */
  int if_missing;      /* for the caller, who may then set: */
  gboolean is_absent;  /* the file is taken for one without records, and not opened */
  gint64 skip, footer; /* lines at the start of each file, and records at its end */
  gint64 limit;        /* of records in all files, or MR_UNSET */
  gint64 longest;      /* the most bytes in a record, or 0 for the usual */
  gboolean is_longest_fixed; /* the step has no max-record-size */
} MrTextOptions;

/* Where the whole records at the start of some text end. */
typedef struct {
  guint32 *ends; /* the offset after each, and after its line end; padded */
  guint32 count, most;
  gboolean span_lines; /* some of the records may hold line ends */
} MrTextCuts;

/* What a format knows of its records. All zero means lines, of which the blank ones count too. */
typedef struct {
  /* At the start of each file, after `skip`. It may peek and drop lines. */
  gboolean (*begin) (void *data, MrTextSource *source, GError **error);
  /* Adds to `cuts`. The text is padded, and is UTF-8 but for what `needs_utf8` allows. */
  void (*cut) (void *data, MrText text, MrTextCuts *cuts);
  /* Whether a record does not count for `footer` and `limit`. */
  gboolean (*is_blank) (void *data, MrText record);
  /* After `begin`: adds whatever those two go by, for an index. */
  void (*describe) (void *data, GString *framing);
  void *data;
  gboolean needs_utf8; /* else it looks only for ASCII, and may be given text in a single-byte encoding */
  gboolean unended;    /* records have no line ends, and what is left of a file is its last record */
  char quote;          /* a line end between two of these is no end, or 0 */
} MrTextCutter;

/* Whether iconv has the encoding. */
gboolean mr_text_options_check (const MrTextOptions *options, GError **error);

/* Opens the first file, if its share has one, and begins it. Copies what it needs of its arguments. `cutter`
 * may be NULL. */
MrTextSource *mr_text_source_open (const MrTextOptions *options, const MrTextCutter *cutter,
                                   const MrCancel *cancel, GError **error);
void mr_text_source_close (MrTextSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTextSource, mr_text_source_close)

/* The next records, at most `most`; a count of 0 at the end. The origin is complete once the chunk is
 * decoded, and numbers records by their lines. */
MrTextChunk *mr_text_source_next (MrTextSource *source, guint32 most, MrArena *arena, MrOrigin *origin,
                                  GError **error);

/* Bytes as stored: those read, and the total or 0. */
void mr_text_source_progress (const MrTextSource *source, guint64 *done, guint64 *total);

/* For a cutter's `begin` */

const char *mr_text_source_name (const MrTextSource *source);
const char *mr_text_source_encoding (const MrTextSource *source);

/* The number of the next line, from 1. */
guint64 mr_text_source_line (const MrTextSource *source);

/* What ends this file's lines. For LF, any CRs before it belong to the line end too. */
MrText mr_text_source_line_end (const MrTextSource *source);

/* The next `count` lines in UTF-8 with their ends, which stay unread. They are fewer at the end of the file,
 * and where they would be longer than a record may be. */
gboolean mr_text_source_peek (MrTextSource *source, guint count, MrArena *arena, MrText *text,
                              GError **error);

gboolean mr_text_source_drop (MrTextSource *source, guint64 count, GError **error);
