/* How records lie in a file: the description that reading and writing share. */
#pragma once

#include "engine/data/schema.h"
#include "engine/data/text.h"

enum { MR_LONGEST_RECORD = 16 << 20 };

typedef enum {
  MR_FORMAT_FIXED,
  MR_FORMAT_RDW,
  MR_FORMAT_BLOCKED,
  MR_FORMAT_SPANNED,
  MR_FORMAT_TEXT,
  MR_FORMAT_CONTENT,
} MrRecordFormat;

typedef enum {
  MR_LINE_END_AUTO,
  MR_LINE_END_NONE,
  MR_LINE_END_LF,
  MR_LINE_END_CRLF,
  MR_LINE_END_CR,
  MR_LINE_END_ANY, /* CR LF or LF, or after a record of known length neither */
  MR_LINE_END_EBCDIC_NL,
  MR_LINE_END_EBCDIC_LF,
  MR_LINE_END_EBCDIC_CRLF,
  MR_LINE_END_EBCDIC_ANY,
} MrLineEnd;

/* What the number in a length word counts. */
typedef enum { MR_COUNTS_AUTO, MR_COUNTS_ALL, MR_COUNTS_DATA } MrLengthCounts;

/* Each in the order of its enum, ending in NULL. */
extern const char *const mr_record_format_names[];
extern const char *const mr_line_end_names[];
extern const char *const mr_length_counts_names[];

typedef struct {
  int format;           /* an MrRecordFormat, or MR_UNSET to work it out */
  gint64 record_length; /* of a fixed record, prefix and suffix included, or MR_UNSET for the layout's */
  gint64 record_prefix; /* bytes before each record's layout; they stay part of the record */

  /* From here on, zero is the default. */
  gint64 record_suffix;            /* bytes at the end of each record, which the framer takes off */
  gint64 file_prefix, file_suffix; /* bytes around all the records */
  int line_end;                    /* an MrLineEnd */
  const char *length_word;         /* see length-word.h */
  int length_counts;               /* an MrLengthCounts */
  gint64 length_adjustment;        /* added to the number in a length word */
  gboolean keeps_word; /* for reading: the layout describes the word, so it stays part of the record */
  gint64 block_size;   /* for writing */
} MrFraming;

/* Refuses values that contradict each other. */
gboolean mr_framing_check (const MrFraming *framing, GError **error);

/* A copy in which what is left open has its default, for layouts of up to `longest` bytes. */
MrFraming mr_framing_settle (const MrFraming *framing, guint32 longest, gboolean ebcdic);

static inline gboolean
mr_format_has_length_words (int format)
{
  return format == MR_FORMAT_RDW || format == MR_FORMAT_BLOCKED || format == MR_FORMAT_SPANNED;
}

/* The size of each whole record that the framer gives under settled fixed framing. */
static inline gsize
mr_framing_fixed_size (const MrFraming *framing)
{
  return framing->record_length - framing->record_suffix;
}

enum { MR_CR = 0x0D, MR_DOS_END_OF_FILE = 0x1A };

/* A line end is one of two last bytes, which may be the same, with or without a CR before it. */
typedef struct {
  guint8 last, other_last;
  enum { MR_CR_NEVER, MR_CR_ALWAYS, MR_CR_MAYBE } cr;
} MrLineEndBytes;

/* Not for "auto" or "none". */
MrLineEndBytes mr_line_end_bytes (MrLineEnd line_end);
