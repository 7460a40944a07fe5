/* A Talend job as its .item file has it: steps with their settings and schemas, and the links between them.
 * What is switched off is left out, and joblets are in place already. */
#pragma once

#include "engine/data/arena.h"
#include "engine/run/node.h"

#include <string.h>

typedef struct MrTalendStep MrTalendStep;
typedef struct MrTalendImport MrTalendImport;

typedef struct {
  const MrNode *element; /* for what only a few components read, such as sourceType */
  const char *name;
  const char *type; /* Java's, without id_: String, Integer, byte[] */
  gboolean nullable, key;
  int length, precision;          /* MR_UNSET if not given */
  const char *pattern, *fallback; /* Java source, or NULL */
} MrTalendColumn;

typedef struct {
  const MrNode *element; /* NULL for the empty schema of a step that has none */
  const char *name, *connector;
  MrTalendColumn *columns;
  guint count;
  GHashTable *places; /* of the first column of each name, from 1; or NULL. Copies of a schema share it. */
} MrTalendSchema;

void mr_talend_index_column (MrTalendSchema *schema, guint place, MrArena *arena);

/* The values of `lineStyle`. */
typedef enum {
  MR_LINK_MAIN = 0,
  MR_LINK_SUBJOB_OK = 1,
  MR_LINK_COMPONENT_OK = 3,
  MR_LINK_SUBJOB_ERROR = 4,
  MR_LINK_COMPONENT_ERROR = 5,
  MR_LINK_RUN_IF = 6,
  MR_LINK_ITERATE = 7,
  MR_LINK_LOOKUP = 8,
  MR_LINK_MERGE = 10,
  MR_LINK_SYNCHRONIZE = 12,
  MR_LINK_PARALLELIZE = 13,
} MrLinkStyle;

typedef struct {
  const MrNode *element;
  MrTalendStep *source, *target;
  MrLinkStyle style;
  const char *connector; /* FLOW, REJECT, FILTER and so on */
  const char *name;      /* what the target's code calls the row */
  const char *output;    /* what the source calls it; another name only past a joblet or an inactive step */
  const MrTalendSchema *schema;
  int merge_order;

  const char *from; /* once the source is translated: STEP or STEP.OUTPUT */
} MrTalendLink;

struct MrTalendStep {
  MrTalendImport *import;
  const MrNode *element;
  const char *id;   /* UNIQUE_NAME */
  const char *kind; /* componentName */
  GPtrArray *schemas;
  GPtrArray *inputs, *outputs; /* of MrTalendLink, of every style, in the order of the file */

  GHashTable *read; /* the names of the settings that its translator has asked for */
  MrNode *node;     /* the Millrace step that has its id */
  MrNode *format;   /* and the one before it, if it is a writer that needs one */
  const char *own_rows;
  MrTalendSchema computed; /* the columns that it reads whose defaults are no constants */
};

typedef struct {
  MrArena *arena;
  const MrNode *process; /* the root element */
  GPtrArray *steps, *links;
  MrTalendStep *settings; /* the job's own, as a step without an id */
} MrTalendItem;

/* Refers to `process`. */
MrTalendItem *mr_talend_item_new (const MrNode *process, MrTalendImport *import);
void mr_talend_item_free (MrTalendItem *item);

MrTalendStep *mr_talend_find_step (const MrTalendItem *item, const char *id);

static inline gboolean
mr_talend_carries_rows (const MrTalendLink *link)
{
  return link->style == MR_LINK_MAIN || link->style == MR_LINK_LOOKUP || link->style == MR_LINK_MERGE;
}

/* The first child of that name, or NULL. */
MrNode *mr_talend_child (const MrNode *element, const char *name);

/* The <elementParameter> of that name of a node or a connection, or NULL. */
MrNode *mr_talend_parameter (const MrNode *element, const char *name);

/* Its value, or "". */
const char *mr_talend_value (const MrNode *element, const char *name);

/* For adding to a job, before it is read, what Studio's settings stand for. */
MrNode *mr_talend_add_node (MrNode *process, guint line, const char *kind, const char *id);
void mr_talend_add_parameter (MrNode *element, const char *name, const char *value);
void mr_talend_add_connection (MrNode *process, const char *connector, MrLinkStyle style, const char *label,
                               const char *source, const char *target);

/* A column of the node's FLOW schema, which may be null. `type` is without its "id_". */
MrNode *mr_talend_add_flow_column (MrNode *node, const char *name, const char *type);

/* An attribute, or "". */
const char *mr_talend_attribute (const MrNode *element, const char *name);

/* Whether an attribute is "true". */
gboolean mr_talend_has (const MrNode *element, const char *name);

/* Loops over the children of that name. */
#define MR_EACH_CHILD(child, element, name_)                                                                 \
  for (guint child##_i = 0; child##_i < (element)->children->len; child##_i++)                               \
    for (const MrNode *child = (element)->children->pdata[child##_i]; child; child = NULL)                   \
      if (strcmp (child->name, (name_)) == 0)
