/* The columns that a record gives, and the items that they come from.
 *
 * Each node of a shape gives a run of columns. Most give one; FILLER gives none, and a FILLER group or a
 * REDEFINES area gives those of its children, side by side. No two members of one object share a name. */
#pragma once

#include "formats/cobol/decode/rules.h"

typedef enum { MR_NAMES_COBOL, MR_NAMES_SNAKE } MrNames;

/* In the order of MrNames, ending in NULL. */
extern const char *const mr_names_names[];

/* An item's name as a column has it. */
char *mr_column_name (const char *name, MrNames names);

/* A column that is to be other than the copybook makes it. */
typedef struct {
  const MrItem *item;
  MrField *field; /* `bytes` gives the item's bytes; a group gives its text, converted if need be. NULL leaves
                     the item out */
  gboolean beside; /* it comes after the item's usual column, under the field's name */
} MrFieldChange;

typedef struct {
  MrNames names;
  gboolean keep_fillers;
  const char *raw_suffix; /* if set, each value is followed by its bytes under this longer name */
  const GArray *changes;  /* of MrFieldChange, or NULL */
} MrShapeOptions;

typedef enum {
  MR_SHAPE_VALUE,
  MR_SHAPE_RUN,      /* the columns of its children, as they are */
  MR_SHAPE_STRUCT,   /* the same, as one struct */
  MR_SHAPE_TABLE,    /* a list for each column of its one child, which is an entry */
  MR_SHAPE_BRANCHES, /* an area without rules: the columns of every branch */
  MR_SHAPE_CHOICE,   /* an area with rules: a variant for each branch. Each child is a struct */
} MrShapeKind;

typedef struct {
  MrShapeKind kind;
  const MrItem *item; /* of an area, its first. Of a value, maybe a view of the layout's item */
  guint place;        /* the number of the item among its siblings */
  gboolean opens;     /* its children are those of the item, and not the item over again */
  gboolean converts;  /* a value whose field is not what the item holds */
  MrSchema *fields;
  GPtrArray *children;
  MrItem *view;
} MrShape;

/* The shape of the records that are `type`, an 01 level or a branch in no table. It is a run. */
MrShape *mr_shape_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options);
void mr_shape_free (MrShape *shape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrShape, mr_shape_free)

/* The item that holds the cells of `field`: `item` itself, or else `*view`, which the caller frees. */
const MrItem *mr_item_read_as (const MrItem *item, const MrField *field, MrItem **view);

/* Adds the fields that are members of one object: those of the schema, with spliced ones opened. */
void mr_list_members (const MrSchema *schema, GPtrArray *members);
