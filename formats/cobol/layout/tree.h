/* The steps that finish each record, once draft.c has hung the entries under one another. It calls them in
 * the order below. */
#pragma once

#include "engine/data/error.h"
#include "formats/cobol/layout/draft.h"

/* What is known of an item until the layout is finished. */
typedef struct {
  MrEntry entry;
  MrEntries conditions;
  MrLayoutOptions options;
  MrTreatment treatment;
  guint32 alignment; /* the largest of any SYNC item in it, or 1 */
} MrSketch;

typedef struct {
  MrDraft *draft;
  MrSketch *sketches;    /* by the id of their item */
  GHashTable *constants; /* the MrCobolLiteral of each 78 level, by its name in upper case */
  MrArena *scratch;
  gsize test_text; /* the size of all conditions so far */
} MrItemTree;

/* Works out codings, sizes and offsets. */
gboolean mr_tree_place (MrItemTree *tree, MrItem *record, GError **error);

/* Finds what DEPENDING ON and RENAMES name. */
gboolean mr_tree_link (MrItemTree *tree, MrItem *record, GError **error);

/* Turns the 88 levels at and under an item into tests. One that cannot be is listed as lost. */
void mr_tree_add_conditions (MrItemTree *tree, MrItem *item);

static inline MrSketch *
mr_tree_sketch (const MrItemTree *tree, const MrItem *item)
{
  return &tree->sketches[item->id];
}

/* The value of the 78 level of that name, or NULL. */
const MrCobolLiteral *mr_tree_constant (const MrItemTree *tree, const char *name);

/* Gives FALSE, with an error that says where the item is and names it. */
#define mr_item_fail(item, error, format, ...)                                                               \
  mr_fail (error, MR_ERROR_INVALID, "%s: %s " format, (item)->where, (item)->name, ##__VA_ARGS__)
