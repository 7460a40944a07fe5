/* What the steps that write their input to a table have in common. Their parameters start with an
 * MrWriterParams, and their state with an MrWriter. */
#pragma once

#include "components/database/link.h"
#include "components/database/table-params.h"

enum { MR_INSERTED, MR_UPDATED, MR_DELETED, MR_N_WRITE_COUNTS };

typedef struct {
  /* With the session locked, once the table is there. */
  gboolean (*start) (MrStep *step, GError **error);
  /* In parallel, on the flattened input. Gives what `write` takes, or NULL if all rows are bad. */
  void *(*convert) (MrStep *step, MrTask *task, const MrBatch *batch, const MrColumn *columns);
  /* In order, within the subjob's unit. Sets the counts, and ends with mr_writer_emit(). */
  gboolean (*write) (MrStep *step, MrTask *task, const MrBatch *batch, void *converted, guint64 *counts,
                     GError **error);
} MrWriterKind;

typedef struct {
  MrLinkParams link;
  MrTableParams table;

  const MrWriterKind *kind;
  guint tallies[MR_N_WRITE_COUNTS];
} MrWriterParams;

extern const MrParam mr_writer_params[];

typedef struct {
  MrLink link;
  MrSqlLayout layout;
  gboolean has_started, cannot_start, has_failed;
  guint64 counts[MR_N_WRITE_COUNTS];
} MrWriter;

/* `left_out` is as for mr_table_params_bind(). */
gboolean mr_writer_bind (MrStep *step, const MrWriterKind *kind, const char *left_out, GError **error);

/* Passes those rows on. The others have their faults by now, or are filtered. */
void mr_writer_emit (MrStep *step, MrTask *task, const MrBatch *batch, MrRows rows);

gboolean mr_writer_open (MrStep *step, GError **error);
gboolean mr_writer_finish (MrStep *step, GError **error);
gboolean mr_writer_prepare (MrStep *step, GError **error);

/* The step's open starts with mr_writer_open(), and its close ends with mr_link_close(). */
#define MR_WRITER_CALLBACKS                                                                                  \
  .publishes =                                                                                               \
      MR_CHOICES ("Integer NB_LINE_INSERTED", "Integer NB_LINE_UPDATED", "Integer NB_LINE_DELETED"),         \
  .finish = mr_writer_finish, .prepare = mr_writer_prepare, .commit = mr_link_commit
