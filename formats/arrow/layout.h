/* The Arrow arrays that the rows of a schema become.
 *
 * Names, nesting and types are those of a Parquet file that keeps to 38 digits. Only a decimal without a
 * scale differs: a stream cannot wait for its last value, so it has 18 places. A layout never changes, and
 * may be shared between threads. */
#pragma once

#include "formats/arrow/abi.h"
#include "formats/parquet/schema.h"

/* Of a schema, array or stream, unless it is released already or has been moved away. */
#define mr_arrow_release(thing) ((thing)->release ? (thing)->release (thing) : (void) 0)

typedef struct {
  const MrParquetNode *node;
  char *format;
  guint parent;
  guint end;   /* the number after its last descendant's, which is that of its next sibling */
  guint width; /* of a value or, for text and lists, an offset; 0 for a struct or boolean */
} MrArrowField;

typedef struct {
  MrArrowField *fields; /* each before its descendants. The first is the struct of the row */
  guint count;
  MrParquetSchema *tree;
  _Atomic guint refs;
} MrArrowLayout;

MrArrowLayout *mr_arrow_layout_new (const MrSchema *rows, GError **error);
MrArrowLayout *mr_arrow_layout_ref (const MrArrowLayout *layout);
void mr_arrow_layout_unref (MrArrowLayout *layout);

/* Whether they have the same Arrow schema. */
gboolean mr_arrow_layout_equal (const MrArrowLayout *a, const MrArrowLayout *b);

/* The result borrows nothing. */
void mr_arrow_layout_export (const MrArrowLayout *layout, struct ArrowSchema *schema);

static inline gboolean
mr_arrow_is_text (const MrArrowField *field)
{
  return mr_type_storage (field->node->type) == MR_STORAGE_TEXT;
}

static inline gboolean
mr_arrow_has_offsets (const MrArrowField *field)
{
  return mr_arrow_is_text (field) || field->node->type == MR_TYPE_LIST;
}

/* A loop in which `child` is the number of each child of field `number` in turn. */
#define MR_EACH_ARROW_CHILD(child, layout, number)                                                           \
  for (guint child = (number) + 1; (child) < (layout)->fields[number].end;                                   \
       (child) = (layout)->fields[child].end)
