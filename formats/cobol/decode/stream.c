/* Decodes the records of a batch as a stream has planned, and assembles its rows. */
#include "formats/cobol/decode/stream-private.h"

/* Decoding */

typedef struct PartWork PartWork;
struct PartWork {
  MrRows records;
  MrColumn *columns;
  PartWork *children;
};

struct MrStreamWork {
  MrRows records; /* of all the parts */
  MrColumn *columns;
  PartWork *parts;
};

static MrRows
only_meeting (const MrRule *rule, const MrPass *pass, MrRows records)
{
  const MrRule **matches = rule && pass->matches ? pass->matches[rule->area] : NULL;

  if (!matches)
    return records;

  guint32 *index = mr_arena_array (pass->arena, guint32, records.count), count = 0;
  MR_EACH_ROW (record, records) {
    index[count] = record;
    count += rule->when ? matches[record] == rule : matches[record]->position == rule->position;
  }
  return (MrRows){ index, count };
}

static guint32
parent_of (const MrReading *reading, guint32 record)
{
  return (guint32) (reading->parents[record] - reading->first_key);
}

static guint8 *
flags_of (MrRows records, guint8 *flags)
{
  if (flags)
    MR_EACH_ROW (record, records)
      flags[record] = TRUE;
  return flags;
}

static MrRows
children_of (const MrReading *reading, const MrItem *type, const guint8 *is_parent)
{
  MrRows records = mr_reading_select (reading, type);
  guint32 *index = mr_arena_array (reading->pass->arena, guint32, records.count), count = 0;

  MR_EACH_ROW (record, records)
    if (reading->parents[record] && is_parent[parent_of (reading, record)])
      index[count++] = record;
  return (MrRows){ index, count };
}

/* The work has its records and the room for its columns. */
static void
decode_part (const Part *part, PartWork *work, MrReading *reading, const gboolean *needed)
{
  MrPass *pass = reading->pass;

  mr_decoder_run (part->decoder, pass, work->records, needed, work->columns + part->n_extras);
  flags_of (work->records, pass->tallied);
  if (part->children->len == 0)
    return;

  const guint8 *is_parent = flags_of (work->records, mr_arena_alloc0 (pass->arena, pass->count));
  work->children = mr_arena_array (pass->arena, PartWork, part->children->len);
  for (guint i = 0; i < part->children->len; i++) {
    const Part *child = part->children->pdata[i];

    work->children[i] = (PartWork){ children_of (reading, child->type, is_parent),
                                    .columns = mr_arena_array (pass->arena, MrColumn, child->schema->count) };
    decode_part (child, &work->children[i], reading, child->all);
  }
}

static MrRows
records_of_parts (const MrStream *stream, const PartWork *parts, const MrPass *pass)
{
  guint32 count = 0;

  for (guint i = 0; i < stream->parts->len; i++)
    count += parts[i].records.count;
  if (stream->parts->len == 1)
    return parts[0].records;
  if (count == pass->count)
    return mr_rows_all (count);

  guint8 *taken = mr_arena_alloc0 (pass->arena, pass->count);
  for (guint i = 0; i < stream->parts->len; i++)
    flags_of (parts[i].records, taken);
  return mr_rows_where (mr_rows_all (pass->count), taken, TRUE, pass->arena);
}

MrStreamWork *
mr_stream_decode (const MrStream *stream, MrReading *reading, const gboolean *needed)
{
  MrArena *arena = reading->pass->arena;
  MrStreamWork *work = mr_arena_array (arena, MrStreamWork, 1);
  gboolean mixed = stream->parts->len > 1;

  work->columns = mr_arena_array (arena, MrColumn, stream->schema->count);
  work->parts = mr_arena_array (arena, PartWork, stream->parts->len);
  needed += stream->n_leading;
  for (guint i = 0; i < stream->parts->len; i++) {
    const Part *part = stream->parts->pdata[i];

    work->parts[i] =
        (PartWork){ only_meeting (stream->rule, reading->pass, mr_reading_select (reading, part->type)),
                    .columns = mixed ? mr_arena_array (arena, MrColumn, part->schema->count)
                                     : work->columns + stream->n_leading };
    decode_part (part, &work->parts[i], reading, !mixed ? needed : needed[i] ? part->all : NULL);
  }
  work->records = records_of_parts (stream, work->parts, reading->pass);
  for (guint i = 0; i < stream->carries->len; i++)
    work->columns[stream->extras->len + i] =
        mr_carry_read (stream->carries->pdata[i], reading, work->records);
  return work;
}

static void
judge_parts (const GPtrArray *parts, const MrRule *rule, MrReading *reading)
{
  MrPass *pass = reading->pass;

  for (guint i = 0; i < parts->len; i++) {
    const Part *part = parts->pdata[i];
    MrRows records = only_meeting (rule, pass, mr_reading_select (reading, part->type));

    mr_decoder_run (part->decoder, pass, records, NULL,
                    mr_arena_array (pass->arena, MrColumn, part->schema->count));
    flags_of (records, pass->tallied);
    judge_parts (part->children, NULL, reading);
  }
}

void
mr_stream_judge (const MrStream *stream, MrReading *reading)
{
  judge_parts (stream->parts, stream->rule, reading);
}

/* Assembling */

/* The rows of the good ones among `records`. */
static MrRows
good_rows (const MrReading *reading, MrRows records)
{
  if (!reading->pass->verdicts.troubles)
    return mr_rows_all (records.count);

  guint32 *index = mr_arena_array (reading->pass->arena, guint32, records.count), count = 0;
  MR_EACH_ROW (record, records)
    if (!mr_reading_trouble (reading, record))
      index[count++] = record_i;
  return (MrRows){ index, count };
}

static void
fill_extras (const MrStream *stream, const MrReading *reading, const guint32 *records, guint32 count,
             MrColumn *columns)
{
  for (guint i = 0; i < stream->extras->len; i++)
    columns[i] = mr_extra_column (g_array_index (stream->extras, MrExtra, i), reading, records, count);
}

/* Children are in the order of their parents, so each parent's are a run. */
static MrColumn
list_children (const Part *child, const PartWork *work, MrRows parents, const MrReading *reading)
{
  MrArena *arena = reading->pass->arena;
  MrRows good = good_rows (reading, work->records);
  MrColumn list = { MR_TYPE_LIST, parents.count,
                    .offsets = mr_arena_array (arena, guint32, parents.count + 1),
                    .members = mr_arena_array (arena, MrColumn, 1), .n_members = 1 };
  guint32 entry = 0;

  MR_EACH_ROW (parent, parents) {
    list.offsets[parent_i] = entry;
    while (entry < good.count
           && parent_of (reading, mr_rows_at (work->records, mr_rows_at (good, entry))) == parent)
      entry++;
  }
  list.offsets[parents.count] = entry;
  list.members[0] = (MrColumn){ MR_TYPE_STRUCT, good.count, .member_rows = (guint32 *) good.index,
                                .members = work->columns, .n_members = child->schema->count };
  return list;
}

static void
nest (const MrStream *stream, const Part *part, const PartWork *work, const MrReading *reading, guint8 *given)
{
  MrColumn *lists = work->columns + part->schema->count - part->children->len;

  for (guint i = 0; i < part->children->len; i++) {
    const PartWork *child = &work->children[i];

    fill_extras (stream, reading, child->records.index, child->records.count, child->columns);
    nest (stream, part->children->pdata[i], child, reading, given);
    lists[i] = list_children (part->children->pdata[i], child, work->records, reading);
    flags_of (child->records, given);
  }
}

static void
mix (const MrStream *stream, MrStreamWork *work, const MrPass *pass)
{
  guint32 *row_of = NULL;

  if (work->records.count < pass->count) {
    row_of = mr_arena_array (pass->arena, guint32, pass->count);
    MR_EACH_ROW (record, work->records)
      row_of[record] = record_i;
  }
  for (guint i = 0; i < stream->parts->len; i++) {
    MrRows rows = work->parts[i].records;

    if (row_of)
      rows.index = mr_rows_compose (row_of, rows.index, rows.count, pass->arena);
    work->columns[stream->n_leading + i] =
        mr_variant_new (work->parts[i].columns, ((const Part *) stream->parts->pdata[i])->schema->count, rows,
                        work->records.count, pass->arena);
  }
}

MrStreamRows
mr_stream_assemble (const MrStream *stream, MrStreamWork *work, const MrReading *reading, guint8 *given)
{
  MrArena *arena = reading->pass->arena;
  MrStreamRows result = { work->columns, work->records.count, good_rows (reading, work->records),
                          mr_rows_index (work->records, arena), FALSE };

  for (guint i = 0; i < stream->parts->len; i++)
    nest (stream, stream->parts->pdata[i], &work->parts[i], reading, given);
  if (stream->parts->len > 1)
    mix (stream, work, reading->pass);
  if (stream->unroller) {
    MrUnrolled unrolled =
        mr_unroll (stream->unroller, work->columns + stream->n_leading, result.length, result.rows, arena);

    result = (MrStreamRows){ work->columns, unrolled.count, mr_rows_all (unrolled.count),
                             mr_rows_compose (result.records, unrolled.rows, unrolled.count, arena), TRUE };
    if (stream->numbers_entries)
      work->columns[stream->n_leading - 1] =
          (MrColumn){ MR_TYPE_LONG, unrolled.count, .ints = unrolled.entries };
  }
  fill_extras (stream, reading, result.records, result.length, work->columns);
  for (guint i = stream->extras->len; i < stream->extras->len + stream->carries->len; i++)
    work->columns[i] = mr_column_take (&work->columns[i], result.records, result.length, arena);
  flags_of ((MrRows){ result.records, result.length }, given);
  return result;
}

MrBatch
mr_stream_batch (const MrStreamRows *rows, const MrBatch *records, MrArena *arena)
{
  MrBatch batch = { rows->columns, rows->length, .lineage = records->lineage };

  if (rows->unrolled || rows->length != records->length)
    batch = mr_batch_derive (records, rows->columns, rows->records, rows->length, arena);
  return mr_batch_select (&batch, rows->rows);
}
