/* Records without length words: fixed, content and text. */
#include "formats/cobol/framing/cutter.h"

enum {
  /* Empty lines at the end of a file are no records. This many bytes of them are looked past. */
  MOST_LEFTOVERS = 64,
  UNDECIDED = -1,
};

static gboolean
is_last_byte (MrLineEndBytes line_end, guint8 byte)
{
  return byte == line_end.last || byte == line_end.other_last;
}

/* Whether the file has nothing left but line ends and the mark with which DOS ends a file; or UNDECIDED. */
static int
only_leftovers (const MrStretch *from, MrLineEndBytes line_end)
{
  gsize size = mr_stretch_size (from);

  for (gsize i = 0; i < size; i++) {
    guint8 byte = from->at[i];

    if (i == MOST_LEFTOVERS
        || !(is_last_byte (line_end, byte) || byte == MR_CR || byte == MR_DOS_END_OF_FILE))
      return FALSE;
  }
  return from->last ? TRUE : UNDECIDED;
}

/* Takes the end of a file that is too short for another record, if an editor or a transfer put it there. */
static gboolean
pass_leftovers (const MrCutter *cutter, MrStretch *from)
{
  gboolean has_lines = cutter->framing.line_end != MR_LINE_END_NONE;

  if (!has_lines && cutter->guide->holds_binary)
    return FALSE;
  if (only_leftovers (from, mr_line_end_bytes (has_lines ? cutter->framing.line_end : MR_LINE_END_ANY))
      != TRUE)
    return FALSE;
  mr_stretch_skip (from, mr_stretch_size (from));
  return TRUE;
}

/* The size of the line end at the start of `from`, 0 if there is none, or UNDECIDED. */
static int
measure_line_end (const MrStretch *from, MrLineEndBytes line_end)
{
  gsize size = mr_stretch_size (from);
  gsize cr = size && line_end.cr != MR_CR_NEVER && from->at[0] == MR_CR;

  if (size == cr)
    return from->last ? 0 : UNDECIDED;
  return is_last_byte (line_end, from->at[cr]) && (cr || line_end.cr != MR_CR_ALWAYS) ? (int) cr + 1 : 0;
}

/* Takes a record of `length` bytes, all at hand, and the line end after it. FALSE if it cannot, or not yet.
 */
static gboolean
take_sized (MrCutter *cutter, MrStretch *from, MrCuts *cuts, gsize length, MrArena *arena)
{
  MrStretch rest = *from;

  mr_stretch_skip (&rest, length);
  if (cutter->framing.line_end != MR_LINE_END_NONE) {
    MrLineEndBytes line_end = mr_line_end_bytes (cutter->framing.line_end);
    int size = measure_line_end (&rest, line_end);
    int may_lack_one = size || line_end.cr == MR_CR_MAYBE ? TRUE : only_leftovers (&rest, line_end);

    if (size == UNDECIDED || may_lack_one == UNDECIDED)
      return FALSE;
    if (!may_lack_one) {
      mr_cutter_fail (cutter, &rest, arena,
                      "If lines differ in length, set record-format to text; if in their ends, set line-end "
                      "to any.",
                      "the record's %" G_GSIZE_FORMAT " bytes are followed by %02X, not by the line end %s",
                      length, (guint8) *rest.at, mr_line_end_names[cutter->framing.line_end]);
      return FALSE;
    }
    cutter->marks += size > 0;
    mr_stretch_skip (&rest, size);
  }
  mr_cuts_add (cuts, from, 0, length - cutter->framing.record_suffix);
  *from = rest;
  return TRUE;
}

/* Where a last line that is too short would fill the record with its own line end, how long that line is. */
static gsize
size_without_line_end (const MrCutter *cutter, const MrStretch *from)
{
  gsize size = mr_stretch_size (from);

  if (cutter->framing.line_end == MR_LINE_END_NONE || !cutter->marks)
    return size;

  MrLineEndBytes line_end = mr_line_end_bytes (cutter->framing.line_end);

  if (!is_last_byte (line_end, from->end[-1]))
    return size;
  return size - 1 - (size > 1 && line_end.cr != MR_CR_NEVER && from->end[-2] == MR_CR);
}

/* The bytes that end the file, which are at most those of one fixed record. */
static void
take_last_fixed (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena)
{
  gsize length = cutter->framing.record_length, wanted = mr_framing_fixed_size (&cutter->framing);

  if (mr_stretch_size (from) < length && pass_leftovers (cutter, from))
    return;

  gsize size = size_without_line_end (cutter, from);

  /* With only its suffix cut, the record would pass for whole. */
  if (size >= wanted && size < length) {
    mr_cutter_fail_cut_short (cutter, from, arena, size, length);
    return;
  }
  mr_cuts_add (cuts, from, 0, MIN (size, wanted));
  mr_stretch_skip (from, mr_stretch_size (from));
}

void
mr_cut_fixed (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena)
{
  gsize length = cutter->framing.record_length, size = mr_framing_fixed_size (&cutter->framing);

  if (cutter->framing.line_end == MR_LINE_END_NONE) {
    guint32 count = MIN (mr_stretch_size (from) / length, cuts->room - cuts->count);
    MrStretch start = *from;
    MrCuts added = *cuts;

    for (guint32 i = 0; i < count; i++)
      mr_cuts_add (&added, &start, i * length, size);
    *cuts = added;
    mr_stretch_skip (from, count * length);
  }
  while (cuts->count < cuts->room && mr_stretch_size (from) > length)
    if (!take_sized (cutter, from, cuts, length, arena))
      return;
  if (cuts->count < cuts->room && from->last && from->at < from->end)
    take_last_fixed (cutter, from, cuts, arena);
}

void
mr_cut_content (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena)
{
  const MrRecordGuide *guide = cutter->guide;

  while (cuts->count < cuts->room && from->at < from->end) {
    gsize size = mr_stretch_size (from);
    const char *reason = NULL;
    gsize measured = guide->measure (guide->data, (MrText){ from->at, size }, !cutter->measured, from->last,
                                     arena, &reason);
    gsize length = measured + cutter->framing.record_suffix;

    if (measured && length <= MIN (size, MR_LONGEST_RECORD)) {
      if (take_sized (cutter, from, cuts, length, arena)) {
        cutter->measured = TRUE;
        continue;
      }
    } else if (!from->last && size <= MOST_LEFTOVERS) {
      /* These few bytes may yet turn out to be leftovers. */
    } else if (pass_leftovers (cutter, from)) {
      /* They were. */
    } else if (!measured) {
      mr_cutter_fail (cutter, from, arena, "Without its length, no later record can be found.", "%s", reason);
    } else if (length > MR_LONGEST_RECORD) {
      mr_cutter_fail_too_long (cutter, from, arena, "the length that the record gives itself");
    } else if (from->last) {
      mr_cutter_fail_cut_short (cutter, from, arena, size, length);
    }
    return;
  }
}

/* A search for either of two bytes. Each find is kept until it is passed, so that no byte is looked at twice.
 */
typedef struct {
  MrLineEndBytes line_end;
  const char *last, *other_last; /* where each is next, or the end; NULL before the first search */
} LineSearch;

static const char *
find_byte (const char **found, guint8 byte, const char *at, const char *end)
{
  if (!*found || *found < at) {
    const char *next = memchr (at, byte, end - at);

    *found = next ? next : end;
  }
  return *found;
}

/* The last byte of the next line end, or the end of `from`. */
static const char *
find_line_end (LineSearch *search, const MrStretch *from)
{
  MrLineEndBytes line_end = search->line_end;

  for (const char *at = from->at;; at++) {
    const char *first = find_byte (&search->last, line_end.last, at, from->end);

    if (line_end.other_last != line_end.last) {
      const char *other = find_byte (&search->other_last, line_end.other_last, at, from->end);

      first = MIN (first, other);
    }
    at = first;
    if (at == from->end || line_end.cr != MR_CR_ALWAYS || (at > from->at && at[-1] == MR_CR))
      return at;
  }
}

void
mr_cut_text (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena)
{
  LineSearch search = { .line_end = mr_line_end_bytes (cutter->framing.line_end) };

  while (cuts->count < cuts->room) {
    int leftovers = only_leftovers (from, search.line_end);

    if (leftovers) {
      mr_stretch_skip (from, leftovers == TRUE ? mr_stretch_size (from) : 0);
      return;
    }

    const char *stop = find_line_end (&search, from);
    gboolean ended = stop < from->end;
    gsize size = stop - from->at;

    size -= !ended && stop[-1] == MR_DOS_END_OF_FILE;
    size -= size && search.line_end.cr != MR_CR_NEVER && from->at[size - 1] == MR_CR;
    if (size > MR_LONGEST_RECORD) {
      mr_cutter_fail_too_long (cutter, from, arena, "the line");
      return;
    }
    if (!ended && !from->last)
      return;
    mr_cuts_add (cuts, from, 0, size);
    mr_stretch_skip (from, stop - from->at + ended);
    cutter->marks += ended;
  }
}
