/* Data description entries as they are written, before anything is worked out. All of an entry lives in an
 * arena. */
#pragma once

#include "formats/cobol/layout/options.h"
#include "formats/cobol/layout/replacing.h"
#include "formats/cobol/layout/usage.h"

enum {
  MR_LEVEL_COPY = 0,
  MR_LEVEL_RECORD = 1,
  MR_LEVEL_DEEPEST = 49,
  MR_LEVEL_RENAMES = 66,
  MR_LEVEL_ALONE = 77,
  MR_LEVEL_CONSTANT = 78,
  MR_LEVEL_CONDITION = 88,
};

/* A literal, a number or a figurative constant. */
typedef struct {
  MrToken token;
  gboolean all; /* repeated to fill the item */
} MrCobolLiteral;

typedef struct {
  MrCobolLiteral from, to; /* `to` is MR_TOKEN_END without THRU */
} MrValueRange;

/* Text that is not given is NULL. */
struct MrEntry {
  guint level;
  const char *name; /* NULL for FILLER; for COPY, what to copy */
  guint line;
  const char *where;

  const char *picture;
  const MrUsage *usage;
  MrSign sign;
  gboolean synchronized, justified, blank_when_zero;
  guint32 size; /* in bytes where that is stated, else 0 */

  const char *redefines;
  const char *least, *most; /* OCCURS: numbers, or names of constants */
  const char *depending_on; /* `COUNT OF HEAD` */
  const char *renames, *renames_through;
  MrValueRange *values;
  gsize n_values;

  const char *library; /* COPY ... OF */
  MrReplacement *replacements;
  gsize n_replacements;

  /* What only inline columns and xc2j files have. */
  const MrLayoutOptions *options;
  const char *distinguishing_value;
  gboolean raw;         /* bytes of the size that its picture has */
  gboolean hexadecimal; /* bytes that are given as text */
};

typedef struct {
  MrEntry *entries;
  gsize count;
} MrEntries;

/* Checks the syntax only. On failure `*line` is the line at fault, which the error does not give. */
gboolean mr_entries_parse (const MrTokens *tokens, MrArena *arena, MrEntries *entries, guint *line,
                           GError **error);

/* Adds to `entry` what a picture and the clauses after it say: `S9(5)V99 COMP-3`, or just `COMP-1`. */
gboolean mr_entry_parse_picture (MrEntry *entry, const char *text, MrArena *arena, GError **error);

/* The character that SPACES, ZEROS or QUOTES stands for, 0 for LOW-VALUES, 0xFF for HIGH-VALUES, or -1. */
int mr_token_figurative (const MrToken *token);
