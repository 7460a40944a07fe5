/* What the two halves of a text source share: source-file.c opens each file and reads its first lines, and
 * source.c cuts the records. */
#pragma once

#include "formats/text/source.h"

enum { FIRST_READ = 16 << 10 };

struct MrTextSource {
  MrTextOptions options; /* its strings are copies */
  MrTextCutter cutter;
  const MrCancel *cancel;
  MrFileWalk *walk;
  guint64 left;         /* of `limit` */
  guint64 bytes_before; /* in earlier files */
  gsize record_size;    /* the last batch's average, or 0 */

  /* The current file. */
  MrInput *input;
  MrDecoding *decoding;
  const char *name;
  MrFileRange range;
  MrText line_end;
  GString *held; /* read, but from `given` on not yet given out */
  gsize given;
  guint64 offset, line; /* of the next record */
  gboolean ended;
  GError *failure; /* held back until the records before it are taken */
};

static inline MrText
held_text (const MrTextSource *self)
{
  return (MrText){ self->held->str + self->given, self->held->len - self->given };
}

/* Leaves no input after the last. */
gboolean mr_text_file_open_next (MrTextSource *self, GError **error);
void mr_text_file_close (MrTextSource *self);

/* The text of the input, or of the next of the files that it holds. */
gboolean mr_text_file_begin (MrTextSource *self, GError **error);

/* A failure ends the file, and waits for the check. */
gsize mr_text_file_read (MrTextSource *self, char *buffer, gsize size);
gboolean mr_text_file_check (const MrTextSource *self, GError **error);

gboolean mr_text_file_fail_too_long (const MrTextSource *self, MrText start, GError **error);

/* The records that have gone towards `limit`. */
guint64 mr_text_source_counted (const MrTextSource *self);
void mr_text_source_set_counted (MrTextSource *self, guint64 count);
