/* How the columns of one record type become its bytes: the decoder's shape, turned round.
 *
 * The columns are those that the decoder gives, except that each REDEFINES branch and each count of a table
 * is in a variant, so a row may leave it out. Make a plan, match the input to its `wanted` schema, and bind
 * it to the result. From then on it is immutable. */
#pragma once

#include "formats/cobol/decode/shape.h"
#include "formats/cobol/encode/putter.h"

typedef enum {
  MR_PART_VALUE,
  MR_PART_FILLER,
  MR_PART_SLACK,  /* what SYNC leaves unused */
  MR_PART_RUN,    /* its children, which use the columns at hand */
  MR_PART_STRUCT, /* its children, which use the members of its column */
  MR_PART_TABLE,  /* one child, an entry, for the entries of its `n_columns` lists */
  MR_PART_AREA,   /* its branches, of which a row may have any number */
} MrPartKind;

typedef struct MrPart MrPart;
struct MrPart {
  MrPartKind kind;
  const MrItem *item; /* of an area, its first */
  GPtrArray *children;
  guint column, n_columns; /* among the columns at hand */
  int read_column;         /* the same among the decoder's; -1 for a struct that it does not have */
  int counter;             /* the count that a value is, or that a table depends on; otherwise -1 */
  guint32 offset, size;    /* of slack */
  gboolean optional;       /* a branch that a row has unless its struct is null */
  gboolean ruled;          /* an area with rules */
  gboolean holds_ruled;    /* it is one, or has one in it */
  gboolean may_be_empty;   /* an area of which a good row may have no branch */
  gboolean gathered;       /* a table or area whose columns do not say which of its parts are in use */
  const char *pattern;     /* of a value that is declared to be a date */
  MrPutter *putter;
};

typedef struct {
  const MrWalker *walker;
  MrShape *shape;
  MrPart *root;
  MrSchema *wanted;
  GPtrArray *counters; /* of MrItem */
  GHashTable *forms;   /* for the putters */
} MrPlan;

/* `type` is an 01 level or a branch in no table. */
MrPlan *mr_plan_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options);
void mr_plan_free (MrPlan *plan);

/* `matched` starts with a field for each that is wanted; see match.h. */
gboolean mr_plan_bind (MrPlan *plan, MrField *const *matched, GTimeZone *zone, GError **error);

static inline const MrPart *
mr_part_child (const MrPart *part, guint index)
{
  return part->children->pdata[index];
}

/* Whether a row has a branch of an area. */
static inline gboolean
mr_part_is_present (const MrPart *branch, const MrColumn *columns, guint32 row)
{
  return !branch->optional || !mr_column_is_null (&columns[branch->column], row);
}
