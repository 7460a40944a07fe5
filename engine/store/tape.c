/* A tape is one run whose writer has all the memory for its buffer. */
#include "engine/store/tape.h"

#include "engine/store/region.h"
#include "engine/store/run-file.h"

enum { LEAST_MEMORY = 4 << 10, READ_BUFFER = 256 << 10 };

struct MrTape {
  MrRegion region;
  MrSpill *spill;
  MrRunWriter writer;
  MrRunReader reader;
};

MrTape *
mr_tape_new (MrWorkspace *workspace, gsize memory, GError **error)
{
  g_autoptr (MrTape) tape = g_new0 (MrTape, 1);

  if (!mr_region_init (&tape->region, MAX (memory, LEAST_MEMORY), LEAST_MEMORY, error))
    return NULL;
  tape->spill = mr_spill_new (workspace);
  tape->writer = mr_run_writer (tape->spill, tape->region.data, tape->region.size);
  return g_steal_pointer (&tape);
}

void
mr_tape_free (MrTape *tape)
{
  if (!tape)
    return;
  mr_region_clear (&tape->region);
  mr_spill_free (tape->spill);
  g_free (tape);
}

gboolean
mr_tape_append (MrTape *tape, const MrText *strings, guint32 count, GError **error)
{
  for (guint32 i = 0; i < count; i++)
    if (!mr_run_writer_add (&tape->writer, &(MrRecord){ mr_text_empty, 0, strings[i] }, error))
      return FALSE;
  return TRUE;
}

gboolean
mr_tape_finish (MrTape *tape, GError **error)
{
  if (!mr_spill_size (tape->spill)) {
    tape->reader = mr_run_reader_of_buffer (&tape->writer);
    return TRUE;
  }
  if (!mr_run_writer_flush (&tape->writer, error))
    return FALSE;

  gsize size = MAX (MIN (tape->region.size, READ_BUFFER), mr_run_reader_least (tape->writer.run));
  mr_region_clear (&tape->region);
  if (!mr_region_init (&tape->region, size, size, error))
    return FALSE;
  tape->reader = mr_run_reader (tape->spill, tape->writer.run, tape->region.data, size);
  return TRUE;
}

MrText *
mr_tape_read (MrTape *tape, guint32 most, MrArena *arena, guint32 *count, GError **error)
{
  MrText *strings = mr_arena_array (arena, MrText, most);

  *count = 0;
  for (gsize bytes = 0; *count < most && bytes < MR_READ_BYTES; bytes += tape->reader.record.size) {
    if (!mr_run_reader_next (&tape->reader, error))
      return NULL;
    if (!tape->reader.record.size)
      break;

    MrText string = mr_record_read (tape->reader.record.data).payload;
    strings[(*count)++] = tape->reader.spill ? mr_text_copy (string, arena) : string;
  }
  return strings;
}
