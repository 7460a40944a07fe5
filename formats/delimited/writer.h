/* Rows as delimited lines in UTF-8. Nested rows are flattened. */
#pragma once

#include "formats/text/line-writer.h"

typedef enum { MR_QUOTE_NEEDED, MR_QUOTE_ALWAYS, MR_QUOTE_NEVER } MrQuoting;

typedef struct {
  const char *separator, *line_end;
  MrQuoting quoting;
  const char *line_start; /* or NULL */
  GTimeZone *zone;
  char quote;                         /* 0 for the usual one */
  char escape;                        /* before a quote in place of a second one, or 0 */
  gboolean quotes_nulls, bare_header; /* both only with MR_QUOTE_ALWAYS */
  const char *null_text;              /* or NULL for nothing */
} MrDelimitedStyle;

typedef struct MrDelimitedWriter MrDelimitedWriter;

MrDelimitedWriter *mr_delimited_writer_new (const MrSchema *schema, const MrDelimitedStyle *style,
                                            GError **error);
void mr_delimited_writer_free (MrDelimitedWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDelimitedWriter, mr_delimited_writer_free)

/* The line of names. */
MrText mr_delimited_writer_header (const MrDelimitedWriter *writer);

/* Whether a file that starts so has those names in its first line, however they are quoted. */
gboolean mr_delimited_writer_check_header (const MrDelimitedWriter *writer, MrText start, GError **error);

MrLines mr_delimited_writer_write (const MrDelimitedWriter *writer, const MrBatch *batch, MrArena *arena);
