/* Records that follow each other in a spill file, through buffers that the caller provides. Those must have
 * MR_PAD bytes to spare at their ends. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/spill.h"

typedef struct {
  guint64 offset, size;
  gsize largest; /* of its records */
} MrSpilledRun;

typedef struct {
  MrSpill *spill;
  char *buffer;
  gsize capacity, used;
  MrSpilledRun run; /* whole after a flush */
} MrRunWriter;

/* Starts a run at the end of the file. */
MrRunWriter mr_run_writer (MrSpill *spill, char *buffer, gsize capacity);

/* The record may be larger than the buffer. */
gboolean mr_run_writer_add (MrRunWriter *writer, const MrRecord *record, GError **error);

/* The same for a record that is laid out already. */
gboolean mr_run_writer_copy (MrRunWriter *writer, MrText record, GError **error);

gboolean mr_run_writer_flush (MrRunWriter *writer, GError **error);

typedef struct {
  const MrSpill *spill;
  guint64 offset, left; /* of what is not in the buffer yet */
  char *buffer;
  gsize capacity;
  const char *end; /* of what is in the buffer */
  MrText record;   /* the current one, as it is laid out; empty before the first and after the last */
} MrRunReader;

/* The smallest buffer that a run can be read through. */
gsize mr_run_reader_least (MrSpilledRun run);

MrRunReader mr_run_reader (const MrSpill *spill, MrSpilledRun run, char *buffer, gsize capacity);

/* Reads a run that never left its writer's buffer. Its records stay where they are. */
MrRunReader mr_run_reader_of_buffer (const MrRunWriter *writer);

/* Moves to the next record, which ends the life of the current one. */
gboolean mr_run_reader_next (MrRunReader *reader, GError **error);
