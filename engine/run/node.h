/* A job as it is written: a tree of named elements with text attributes, whatever file it came from.
 * Readers and `millrace decode` build one; a run gives it meaning. */
#pragma once

#include <glib.h>

typedef struct {
  char *name, *value;
  guint line;
  gboolean from_command_line; /* so a relative path in it starts from the working folder */
} MrAttribute;

typedef struct {
  char *name;
  char *file; /* a GRefString; NULL for a job built in memory */
  guint line;
  GPtrArray *attributes; /* of MrAttribute, as written */
  GPtrArray *children;   /* of MrNode */
  char *text;            /* NULL if there is none but white space */
  guint text_line;
} MrNode;

MrNode *mr_node_new (const char *name);
void mr_node_free (MrNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrNode, mr_node_free)

MrNode *mr_node_copy (const MrNode *node);

/* A new last child. */
MrNode *mr_node_add (MrNode *parent, const char *name);

/* Adds or replaces an attribute. */
MrAttribute *mr_node_set (MrNode *node, const char *name, const char *value);

/* The same for text that is to be taken as it is: `${` in it is escaped. */
MrAttribute *mr_node_set_literal (MrNode *node, const char *name, const char *value);

const MrAttribute *mr_node_attribute (const MrNode *node, const char *name);
const char *mr_node_get (const MrNode *node, const char *name);
