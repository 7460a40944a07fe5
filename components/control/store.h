/* A job's named stores of rows, which outlast subjobs: in memory while that lasts, and else in a spill file.
 *
 * Any steps may add rows to a store, each with its own columns. A reader gives them in the columns that it
 * declares, in the order in which they came. Writers and readers keep the rows that they have alive, even
 * past the end of the job that made them. */
#pragma once

#include "engine/run/declared.h"
#include "engine/run/run.h"

#define MR_USUAL_STORE "result"

typedef struct MrStores MrStores;
typedef struct MrStoreWriter MrStoreWriter;
typedef struct MrStoreReader MrStoreReader;

/* In bind. */
MrStores *mr_stores_of_step (MrStep *step);

/* NULL if the job has no step that uses one. */
MrStores *mr_stores_of_run (const MrRun *run);

gboolean mr_stores_have (const MrStores *stores, const char *name);
void mr_stores_remove (MrStores *stores, const char *name);

typedef struct {
  const MrSchema *schema; /* the same one each time that a step writes */
  gboolean replaces;      /* the rows take the place of the old ones at the finish */
  gboolean as_text;       /* dates keep only what their pattern shows */
} MrStoreWriting;

MrStoreWriter *mr_store_writer_new (MrStores *stores, const char *name, MrStoreWriting writing);
void mr_store_writer_free (MrStoreWriter *writer);

/* On any thread. */
MrText *mr_store_writer_pack (const MrStoreWriter *writer, const MrBatch *batch, MrArena *arena);

gboolean mr_store_writer_add (MrStoreWriter *writer, const MrText *packed, guint32 count, GError **error);
void mr_store_writer_finish (MrStoreWriter *writer);

/* The parameters of a step that reads a store. */
typedef struct {
  const MrNode *node;
  MrDeclared declared;
  char *of;
} MrStoreColumn;

typedef struct {
  GPtrArray *columns; /* of MrStoreColumn */
  const MrSchema *model;
  int by_position;

  const MrSchema *schema; /* NULL if neither says what it is */
} MrStoreReading;

extern const MrParam mr_store_reading_params[];

gboolean mr_store_reading_bind (MrStep *step, MrStoreReading *reading, GError **error);

/* For the rows that the store has now. `stores` may be NULL. */
MrStoreReader *mr_store_reader_new (MrStores *stores, const char *name);
void mr_store_reader_free (MrStoreReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrStoreReader, mr_store_reader_free)

typedef struct MrStoredRows MrStoredRows;

/* The next rows: at most `most`, and none at the end. They live in the arena. NULL after an error. */
MrStoredRows *mr_store_reader_next (MrStoreReader *reader, guint32 most, MrArena *arena, guint32 *count,
                                    GError **error);

/* On any thread: gives them the reading's columns, and emits those that fit on the main output. They are the
 * rows of `batch`, which is the task's input or piece. */
void mr_stored_rows_emit (const MrStoredRows *stored, const MrStoreReading *reading, MrTask *task,
                          const MrBatch *batch);
