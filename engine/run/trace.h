/* The way back from a value to the bytes that it was read from: which record its row came from, and which of
 * that record's fields its column did. For showing, not for speed. */
#pragma once

#include "engine/run/component.h"

typedef struct {
  const char *name; /* with those of the groups around it, and periods between */
  guint32 start, size;
} MrFieldBytes;

/* It lives as long as the batch. */
struct MrRecordPlace {
  const char *source, *file;
  const char *unit; /* what `number` counts: "record", "line" or the like */
  guint64 number, offset;
  MrText bytes;

  /* What a source's `locate` adds. */
  const char *encoding;  /* NULL for UTF-8 */
  gboolean is_converted; /* the bytes are UTF-8, and the file's are not */
  MrFieldBytes *fields;  /* one that repeats is there for each time */
  guint32 n_fields;
};

/* For a row of the step's input, while the task lasts. FALSE if it has not come straight from a file. */
gboolean mr_task_locate (MrTask *task, const MrStep *step, guint32 row, MrRecordPlace *place);

/* For `locate`. */
void mr_place_add_field (MrRecordPlace *place, const char *name, gsize start, gsize size, MrArena *arena);

/* What a component's `trace` says of one column. */
struct MrReads {
  gboolean *input;    /* for each of the input's columns */
  GString *code;      /* the expressions that read those, which tell the members of a group apart */
  const char *lookup; /* the name of another row that they read, or NULL */
  gboolean is_computed;
};

typedef struct {
  GPtrArray *fields;    /* of names, as in MrFieldBytes */
  gboolean is_computed; /* it is made of them, and not one of them */
  const char *lookup;   /* a lookup that it also comes from, or NULL */
} MrTrace;

/* A column of the step's input. `member` is NULL, or the path to a member of it. */
MrTrace mr_trace_input (const MrStep *step, guint column, const char *member);

/* The column that a fault of the step's names, which may be NULL. */
MrTrace mr_trace_fault (const MrStep *step, const char *column);

void mr_trace_clear (MrTrace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrTrace, mr_trace_clear)

/* The id of the step that has gathered this one's rows, as a sort does, and so has lost the way; or NULL. */
const char *mr_trace_gatherer (const MrStep *step);
