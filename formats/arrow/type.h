/* The type of a column of a stream that another library has made, and the field that holds all its values. */
#pragma once

#include "engine/data/arena.h"
#include "engine/data/schema.h"
#include "formats/arrow/abi.h"

typedef enum {
  MR_ARROW_NULL,
  MR_ARROW_BOOLEAN,
  MR_ARROW_SIGNED,
  MR_ARROW_UNSIGNED,
  MR_ARROW_REAL,
  MR_ARROW_DECIMAL,
  MR_ARROW_DATE,
  MR_ARROW_TIMESTAMP,
  MR_ARROW_TEXT, /* and binary, as the next two */
  MR_ARROW_TEXT_VIEW,
  MR_ARROW_FIXED_TEXT,
  MR_ARROW_LIST, /* a map is a list of structs */
  MR_ARROW_LIST_VIEW,
  MR_ARROW_FIXED_LIST,
  MR_ARROW_STRUCT,
  MR_ARROW_DICTIONARY,
} MrArrowKind;

typedef struct MrArrowType MrArrowType;
struct MrArrowType {
  MrArrowKind kind;
  MrField *field;
  guint width;         /* of a value or offset in bytes; of a fixed list in entries */
  gint32 scale;        /* of a decimal, which may be negative here */
  gint64 ticks;        /* of a date in a day, and of a timestamp in a second */
  gboolean is_local;   /* a timestamp without a zone */
  GPtrArray *children; /* of a dictionary, the types of its indices and its values */
};

/* An error names the column. */
MrArrowType *mr_arrow_type_new (const struct ArrowSchema *schema, const char *name, GError **error);
void mr_arrow_type_free (MrArrowType *type);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrArrowType, mr_arrow_type_free)

/* The names of a struct's children, made distinct as a header's are. They end in NULL. */
const char **mr_arrow_names (const struct ArrowSchema *schema, MrArena *arena);

/* Whether the array has the buffers and children of the type, and `length` slots at least. What is in its
 * buffers is the producer's to get right, as the interface gives no sizes. */
gboolean mr_arrow_type_describes (const MrArrowType *type, const struct ArrowArray *array, gint64 length);
