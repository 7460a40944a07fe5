/* The tokens of JSON, strictly as RFC 8259 has them, read from padded text that is all in memory.
 *
 * A call that gives FALSE leaves `at` on the offending byte and says in `expected` what should be there. */
#pragma once

#include "engine/data/text.h"

enum { MR_JSON_MOST_DEPTH = 256 };
#define MR_JSON_TOO_DEEP "at most 256 levels of nesting"

typedef struct {
  const char *at, *end;
  MrArena *arena; /* for strings that hold escapes */
  const char *expected;
  guint depth; /* of the objects and arrays that are open */
} MrJsonScanner;

static inline MrJsonScanner
mr_json_scanner (MrText text, MrArena *arena)
{
  return (MrJsonScanner){ .at = text.data, .end = text.data + text.size, .arena = arena };
}

static inline gboolean
mr_json_is_space (guint8 byte)
{
  return byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n');
}

/* A zeroed struct without an array's padding, for what there may be one of for each row. */
static inline void *
mr_json_allocate (MrArena *arena, gsize size)
{
  char *start = mr_arena_bytes (arena, size + sizeof (void *));

  return memset (start + (-(guintptr) start & (sizeof (void *) - 1)), 0, size);
}

/* Whether the byte opens an object or an array. */
static inline gboolean
mr_json_opens (int byte)
{
  return (byte | 0x20) == '{';
}

/* Skips white space, and gives the next byte without taking it, or -1 at the end. */
static inline int
mr_json_peek (MrJsonScanner *scanner)
{
  for (; scanner->at < scanner->end; scanner->at++)
    if (!mr_json_is_space (*scanner->at))
      return (guint8) *scanner->at;
  return -1;
}

static inline gboolean
mr_json_is_blank (MrText text)
{
  return mr_json_peek (&(MrJsonScanner){ .at = text.data, .end = text.data + text.size }) < 0;
}

/* Takes the mark if it comes next. */
static inline gboolean
mr_json_accept (MrJsonScanner *scanner, char mark)
{
  if (mr_json_peek (scanner) != mark)
    return FALSE;
  scanner->at++;
  return TRUE;
}

static inline gboolean
mr_json_expect (MrJsonScanner *scanner, char mark, const char *expected)
{
  scanner->expected = expected;
  return mr_json_accept (scanner, mark);
}

/* Takes a key and its colon. */
gboolean mr_json_scan_key (MrJsonScanner *scanner, MrText *key);

/* Takes any value. Gives what a string holds, which is a view unless it has escapes, and any other value
 * as it is written. */
gboolean mr_json_scan_value (MrJsonScanner *scanner, MrText *text);

/* The same, for a value that is only to be checked. */
gboolean mr_json_skip_value (MrJsonScanner *scanner);

static inline gboolean
mr_json_expect_end (MrJsonScanner *scanner)
{
  scanner->expected = "nothing after the value";
  return mr_json_peek (scanner) < 0;
}

static inline gboolean
mr_json_skip_all (MrJsonScanner *scanner)
{
  return mr_json_skip_value (scanner) && mr_json_expect_end (scanner);
}

/* Where a loop over the members of an object or the entries of an array is. */
typedef struct {
  gboolean is_object;
  gboolean failed; /* the loop ended at something that is not JSON */
  gint64 index;
  MrText key;
} MrJsonCursor;

/* The scanner is on the opening brace or bracket. */
static inline MrJsonCursor
mr_json_enter (const MrJsonScanner *scanner)
{
  return (MrJsonCursor){ .is_object = *scanner->at == '{', .index = -1 };
}

/* Moves to the next value, which the caller takes. FALSE once it has taken the closing mark, or failed. */
gboolean mr_json_next (MrJsonScanner *scanner, MrJsonCursor *cursor);

/* An object or array that is known to be JSON, without its white space. */
MrText mr_json_compact (MrText text, MrArena *arena);

/* After a FALSE: `not JSON: expected a colon, but found "=1}"`. */
const char *mr_json_explain (const MrJsonScanner *scanner);
