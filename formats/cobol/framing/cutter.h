/* Finds the records in bytes that are at hand, under settled framing. It does no reading: the framer feeds it
 * a file piece by piece, and detection feeds it a sample. */
#pragma once

#include "formats/cobol/framing/guide.h"
#include "formats/cobol/framing/length-word.h"

/* Bytes in padded memory. */
typedef struct {
  const char *at, *end;
  guint64 offset; /* of `at` in the file */
  gboolean last;  /* the file ends at `end` */
} MrStretch;

typedef struct {
  MrText *records;
  guint64 *offsets;
  guint32 count, room;
} MrCuts;

typedef struct {
  MrFraming framing;
  const MrRecordGuide *guide;
  MrLengthWord word;
  gboolean started;   /* it is past any header or byte order mark */
  gboolean measured;  /* it is past the first record of the format `content` */
  guint64 block_left; /* bytes of the current block that are still to come */

  /* Evidence for the format. */
  guint64 marks;   /* line ends, and length words whose number is not zero */
  gboolean joined; /* a record had several segments */

  /* Once the framing is broken: what was found, where, and what to try. */
  const char *damage, *advice;
  guint64 damage_offset;
  gboolean ends_early; /* the damage is only that the file stops */
  gsize wanted;        /* then the bytes of its last record, or 0 if it stops before they are known */
} MrCutter;

MrCutter mr_cutter_new (const MrFraming *framing, const MrRecordGuide *guide);

/* Readies a new cutter for a place after the file's first record. In a file of blocks, set `block_left` too.
 */
static inline void
mr_cutter_resume (MrCutter *cutter)
{
  cutter->started = cutter->measured = TRUE;
}

/* Adds records to `cuts` and moves `from` past them, until `cuts` is full, the next record is not all there,
 * or there is damage. The arena gets joined records and the words about damage. */
void mr_cutter_run (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);

/* The rest is for the cutters of the formats. */

void mr_cut_fixed (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);
void mr_cut_content (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);
void mr_cut_text (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);
void mr_cut_rdw (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);
void mr_cut_micro_focus (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);
void mr_cut_blocks (MrCutter *cutter, MrStretch *from, MrCuts *cuts, MrArena *arena);

/* Notes damage at the start of `where`. */
void mr_cutter_fail (MrCutter *cutter, const MrStretch *where, MrArena *arena, const char *advice,
                     const char *format, ...) G_GNUC_PRINTF (5, 6);

/* Notes that the record at the start of `where` is past the limit. */
void mr_cutter_fail_too_long (MrCutter *cutter, const MrStretch *where, MrArena *arena, const char *what);

/* Notes that the file ends inside the framing, as `what` says. */
void mr_cutter_fail_early_end (MrCutter *cutter, const MrStretch *where, MrArena *arena, const char *what);

/* Notes that the file ends with only `has` of the bytes that the record at the start of `where` needs. */
void mr_cutter_fail_cut_short (MrCutter *cutter, const MrStretch *where, MrArena *arena, gsize has,
                               gsize needs);

static inline gsize
mr_stretch_size (const MrStretch *stretch)
{
  return stretch->end - stretch->at;
}

static inline void
mr_stretch_skip (MrStretch *stretch, gsize size)
{
  stretch->at += size;
  stretch->offset += size;
}

/* Adds the `size` bytes that lie `start` bytes into `from`. */
static inline void
mr_cuts_add (MrCuts *cuts, const MrStretch *from, gsize start, gsize size)
{
  cuts->records[cuts->count] = (MrText){ from->at + start, size };
  cuts->offsets[cuts->count++] = from->offset + start;
}
