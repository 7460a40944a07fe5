/* What the start of an XML or JSON file holds at each path, from which a reader proposes its loop and
 * columns. */
#pragma once

#include "engine/run/proposal.h"
#include "formats/text/cell-reader.h"

typedef struct MrSampleNode MrSampleNode;
struct MrSampleNode {
  char *name;
  MrSampleNode *parent;
  GPtrArray *children;
  GHashTable *by_name;
  GArray *values;      /* of MrText, which is borrowed and padded */
  guint count;         /* of its occurrences */
  gboolean repeats;    /* within one occurrence of its parent */
  guint32 last_parent; /* for whoever fills it in */
};

/* The root stands for a document. */
MrSampleNode *mr_sample_tree_new (void);
void mr_sample_tree_free (MrSampleNode *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSampleNode, mr_sample_tree_free)

/* Makes the child if it is new. */
MrSampleNode *mr_sample_child (MrSampleNode *parent, MrText name);
void mr_sample_add_value (MrSampleNode *node, MrText value);

/* How a format spells paths. */
typedef struct {
  /* Appends the step to a node, in a loop or in a query. */
  void (*append) (GString *path, const MrSampleNode *node, gboolean in_loop);
  const char *root; /* the loop whose rows are the documents, and the start of any other */
  const char *self; /* the query for the row itself */
  gboolean has_rows_at_root;
  gboolean has_lists; /* a query for something that repeats gives it all, as text */
} MrPathSpelling;

/* `loop` is the step's own, or NULL. */
gboolean mr_sample_tree_propose (const MrSampleNode *root, const MrPathSpelling *spelling, const char *loop,
                                 const MrCellSyntax *style, MrProposal *proposal, GError **error);
