/* Rows as JSON objects without white space.
 *
 * Structs nest and lists are arrays. A variant that does not apply is left out. Numbers keep all their scale
 * digits; NaN and the infinities, which JSON lacks, are strings, as are dates and hexadecimal bytes. */
#pragma once

#include "formats/text/line-writer.h"

typedef struct MrJsonWriter MrJsonWriter;

/* Each object stands between `before` and `after`. */
MrJsonWriter *mr_json_writer_new (const MrSchema *schema, GTimeZone *zone, const char *before,
                                  const char *after);
void mr_json_writer_free (MrJsonWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrJsonWriter, mr_json_writer_free)

MrLines mr_json_writer_write (const MrJsonWriter *writer, const MrBatch *batch, MrArena *arena);

/* A quoted string, or `null` for NULL. Bytes that are not UTF-8 become U+FFFD. */
void mr_json_append_string (GString *json, const char *string);
