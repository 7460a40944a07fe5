/* The text being compiled, and the first thing found wrong with it.
 *
 * The parser and the checker do not unwind after an error. They note it here and go on with placeholders, and
 * whatever else they then complain of is dropped. */
#pragma once

#include "engine/data/text.h"

enum {
  MR_SOURCE_MOST_BYTES = 1 << 20,
  /* Of the syntax tree, in which each operator of a sum is a level. It bounds all recursion. */
  MR_SOURCE_MOST_DEPTH = 2500,
};

/* A piece of a source that was written on its own, so that positions count from its start. */
typedef struct {
  const char *name;
  gsize start;
} MrSourcePart;

/* A place in a source, and how many lines, and characters of its own line, stand before it. */
typedef struct {
  const char *at;
  guint lines;
  gsize characters;
} MrSourcePlace;

typedef struct {
  const char *text;
  GError *error;
  const MrSourcePart *parts; /* NULL, or ending in one with no name */
  gboolean repaired;         /* U+FFFD stands for bytes that were not UTF-8, which only comments may hold */
  gboolean is_hole;          /* it is the expression of a `${...}` */
  MrSourcePlace counted;     /* one that is known, if any, so that many errors in a long text cost little */
} MrSource;

/* `at` is not before `from`. */
MrSourcePlace mr_source_count (MrSourcePlace from, const char *at);

/* `at` points into the text, and becomes `column 7: ` or `line 2, column 7: `. */
void mr_source_fail (MrSource *source, const char *at, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* A piece of source for a message: on one line, and cut short if long. */
const char *mr_source_excerpt (MrText span, MrArena *arena);
