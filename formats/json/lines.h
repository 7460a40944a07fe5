/* Cuts a JSON Lines file at its line ends, which no JSON value can hold. */
#pragma once

#include "engine/data/batch.h"
#include "engine/io/input.h"

enum { MR_JSON_LONGEST_LINE = 64 << 20 };

typedef struct MrJsonLines MrJsonLines;

/* The input outlives the result. */
MrJsonLines *mr_json_lines_new (MrInput *input);
void mr_json_lines_free (MrJsonLines *lines);

/* The next lines, at most `most`, as mr_json_reader_read() wants them; a count of 0 at the end. Blank lines
 * are among them, so that a record's number is that of its line. A byte order mark is not.
 * A file that starts as one array or one indented document is an error. */
gboolean mr_json_lines_next (MrJsonLines *lines, guint32 most, MrArena *arena, MrOrigin *origin,
                             GError **error);

gboolean mr_json_line_is_blank (MrText line);
