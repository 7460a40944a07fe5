/* What a name in code has turned out to mean, for an MrCodeWatcher. It is valid only during the call. */
#pragma once

#include "engine/data/schema.h"
#include "engine/data/text.h"

typedef enum {
  MR_MENTION_COLUMN,
  MR_MENTION_CONTEXT,
  MR_MENTION_KEY, /* of globalMap, as a literal */
} MrMentionKind;

typedef struct {
  MrMentionKind kind;
  const char *source; /* the texts below are parts of it */
  MrText whole;
  MrText owner; /* the name of the row or `context` that it starts with; empty for a bare name */
  MrText word;  /* the name itself; empty in row["name"] and row.getName() */

  const char *name; /* as it is declared */
  /* Of a column: */
  const char *row;
  const MrField *field;
  const MrField *column; /* the field, or the outermost group that has it */
} MrMention;
