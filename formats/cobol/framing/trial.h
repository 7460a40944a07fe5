/* One framing tried on the start of a file, and how much the outcome speaks for it. For detect.c. */
#pragma once

#include "formats/cobol/framing/cutter.h"

typedef struct {
  const char *file;
  MrStretch start; /* after the file's prefix */
  guint64 size;    /* of all the file's records together, or 0 if that is not known */
} MrSample;

/* Each wins over those before it. */
typedef enum {
  MR_UNFIT,
  MR_LAST_RESORT, /* lines of binary data, in which any line end may be a number */
  MR_PLAUSIBLE,
  MR_HAS_LINES,
  MR_HAS_WORDS,
} MrStanding;

typedef struct {
  const MrSample *sample;
  MrCutter cutter;
  MrCuts cuts;
  gboolean ends_file;
  gboolean cut_short;   /* the file is no whole number of fixed records */
  guint32 decoded, fit; /* of the first whole records */
  const char *reason;   /* why the first that does not fit does not */
  gboolean has_exact;   /* behind length words: one of those is just as long as its layout */
  MrStanding standing;
} MrTrial;

/* `framing` is settled. */
MrTrial mr_trial_run (const MrFraming *framing, const MrRecordGuide *guide, const MrSample *sample,
                      MrArena *arena);

/* The number, from 1, of the record that `reason` is about. */
guint32 mr_trial_first_misfit (const MrTrial *trial, MrArena *arena);

static inline gboolean
mr_trial_is_clean (const MrTrial *trial)
{
  return !trial->cutter.damage && !trial->cut_short && trial->fit == trial->decoded;
}

static inline gboolean
mr_trial_half_fits (const MrTrial *trial)
{
  return trial->fit * 2 >= trial->decoded;
}

static inline gboolean
mr_may_end_line (guint8 byte, gboolean ebcdic)
{
  return byte == 0x0A || byte == 0x0D || (ebcdic && (byte == 0x15 || byte == 0x25));
}
