/* Rows as delimited lines in UTF-8. Nested rows are flattened. */
#pragma once

#include "engine/io/output.h"
#include "formats/text/line-writer.h"

typedef enum { MR_QUOTE_NEEDED, MR_QUOTE_ALWAYS, MR_QUOTE_NEVER } MrQuoting;

typedef struct {
  const char *separator, *line_end;
  MrQuoting quoting;
  const char *line_start; /* or NULL */
  GTimeZone *zone;
} MrDelimitedStyle;

typedef struct MrDelimitedWriter MrDelimitedWriter;

MrDelimitedWriter *mr_delimited_writer_new (const MrSchema *schema, const MrDelimitedStyle *style,
                                            GError **error);
void mr_delimited_writer_free (MrDelimitedWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDelimitedWriter, mr_delimited_writer_free)

/* The line of names. */
gboolean mr_delimited_writer_put_header (const MrDelimitedWriter *writer, MrOutput *output, GError **error);

MrLines mr_delimited_writer_write (const MrDelimitedWriter *writer, const MrBatch *batch, MrArena *arena);
