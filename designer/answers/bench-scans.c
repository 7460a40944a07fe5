/* Finding and counting bad fields. Only a record that the decoder has blamed is looked at field by field. */
#include "designer/answers/bench.h"
#include "formats/cobol/inspect/fields.h"

enum { FIRST_LOOK_BACK = 1024, LONGEST_LOOK_BACK = 1 << 20, SAMPLE_BYTES = 1 << 20 };

static MrReading *
read_next (MrBench *bench)
{
  if (mr_bench_is_report_due (bench) && bench->records)
    mr_bench_report (bench);
  return mr_bench_next (bench) ? mr_record_cursor_read (bench->cursor) : NULL;
}

static guint64
find_next (MrBench *bench, guint64 after)
{
  mr_bench_approach (bench, after + 1);
  for (const MrReading *reading; (reading = read_next (bench));)
    for (guint32 i = 0; reading->pass->verdicts.troubles && i < reading->pass->count; i++)
      if (reading->first_number + i > after && mr_reading_trouble (reading, i))
        return reading->first_number + i;
  return bench->cursor->failure && bench->records >= after ? bench->records + 1 : 0;
}

/* Reads from `*start` or earlier, and says there from where it has. */
static guint64
find_last (MrBench *bench, guint64 *start, guint64 before)
{
  guint64 found = 0;

  mr_bench_approach (bench, *start);
  for (const MrReading *reading; bench->records + 1 < before && (reading = read_next (bench));) {
    *start = MIN (*start, reading->first_number);
    for (guint32 i = 0; reading->pass->verdicts.troubles && i < reading->pass->count; i++)
      if (reading->first_number + i < before && mr_reading_trouble (reading, i))
        found = reading->first_number + i;
  }
  return found;
}

/* Records can be read only forwards, so it goes back by ever longer stretches. */
static guint64
find_previous (MrBench *bench, guint64 before)
{
  guint64 found = 0;

  for (guint64 look = FIRST_LOOK_BACK; !found && before > 1; look = MIN (4 * look, LONGEST_LOOK_BACK)) {
    guint64 start = before > look ? before - look : 1;

    found = find_last (bench, &start, before);
    before = start;
  }
  return found;
}

/* Gives the number of the first bad record `after` one, or of the last `before` one, as `found`; or 0. */
gboolean
mr_bench_say_bad (MrBench *bench, GError **error)
{
  gint64 before = mr_question_number (bench->question, "before", 0);
  gint64 after = mr_question_number (bench->question, "after", 0);
  guint64 found = before > 0 ? find_previous (bench, before) : find_next (bench, MAX (after, 0));

  mr_say_number (bench->answer, "found", (gint64) found);
  return TRUE;
}

typedef struct {
  guint64 records, bad_records, bad_fields;
} Tally;

static void
say_tally (MrAnswer *answer, const Tally *tally, gboolean is_whole)
{
  mr_say_object (answer, "tally");
  mr_say_number (answer, "records", (gint64) tally->records);
  mr_say_number (answer, "badRecords", (gint64) tally->bad_records);
  mr_say_number (answer, "badFields", (gint64) tally->bad_fields);
  mr_say_flag (answer, "isWhole", is_whole);
  mr_say_end (answer);
}

/* Gives the `tally` of the first records, or of the `whole` file. So does each line of progress. */
gboolean
mr_bench_say_count (MrBench *bench, GError **error)
{
  gboolean whole = mr_question_flag (bench->question, "whole"), is_enough = FALSE;
  const MrOrigin *batch = &bench->cursor->batch;
  Tally tally = { 0 };

  while (!is_enough && mr_bench_next (bench)) {
    MrReading *reading = mr_record_cursor_read (bench->cursor);

    for (guint32 i = 0; !is_enough && i < batch->count; i++) {
      guint bad = mr_count_bad_fields (reading, i);

      tally.records++;
      tally.bad_records += bad > 0;
      tally.bad_fields += bad;
      is_enough = !whole && tally.records == MR_SURVEY_SAMPLE;
    }
    is_enough |= !whole && bench->end >= SAMPLE_BYTES;
    if (whole && mr_bench_is_report_due (bench)) {
      say_tally (bench->answer, &tally, FALSE);
      mr_bench_report (bench);
    }
  }
  say_tally (bench->answer, &tally,
             bench->cursor->has_ended && !bench->cursor->failure && tally.records == bench->records);
  mr_say_flag (bench->answer, "isDamaged", bench->cursor->failure != NULL);
  return TRUE;
}
