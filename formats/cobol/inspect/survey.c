#include "formats/cobol/inspect/survey.h"

#include "formats/cobol/inspect/fields.h"
#include "formats/cobol/inspect/listing.h"
#include "formats/cobol/layout/codec.h"
#include "formats/cobol/layout/codings.h"

enum { BATCH = 256, RECORDS_WEIGHED = 100 };

typedef struct {
  MrFileSurvey *survey;
  MrText record;
  MrArena *arena;
} Weigher;

static void
weigh_binary (MrFileSurvey *survey, const MrItem *item, const guint8 *cell)
{
  MrItem swapped = *item;

  swapped.little_endian = !item->little_endian;

  MrUint128 as_is = mr_binary_read (item, cell).magnitude, other = mr_binary_read (&swapped, cell).magnitude;
  MrUint128 limit = mr_powers_of_ten[item->digits];
  survey->binaries += as_is != other;
  survey->smaller_swapped += other < as_is && other < limit;
  survey->too_large += as_is >= limit && other < limit;
}

static void
weigh_packed (const Weigher *weigher, const MrItem *item, const guint8 *cell)
{
  const MrCodePage *ebcdic = mr_code_page ("IBM037", NULL);
  guint8 *restored = mr_arena_alloc (weigher->arena, item->size);
  MrValue value;

  for (guint32 i = 0; ebcdic && i < item->size; i++)
    restored[i] = (guint8) ebcdic->from_latin1[cell[i]];
  weigher->survey->translated += ebcdic && mr_cell_decode (item, cell, weigher->arena, &value) == MR_CELL_BAD
                                 && mr_cell_decode (item, restored, weigher->arena, &value) == MR_CELL_GOOD;
}

static void
weigh_cell (const MrVisited *visited, gpointer data)
{
  const Weigher *weigher = data;
  const MrItem *item = visited->item;

  if (visited->on_trial || item->filler || visited->offset + item->size > (gint64) weigher->record.size)
    return;

  const guint8 *cell = (const guint8 *) weigher->record.data + visited->offset;
  if (item->coding == MR_CODING_BINARY)
    weigh_binary (weigher->survey, item, cell);
  else if (item->coding == MR_CODING_PACKED)
    weigh_packed (weigher, item, cell);
}

static void
note_record (MrFileSurvey *survey, MrFileSurveyPlan plan, MrReading *reading, const MrOrigin *origin,
             guint32 record)
{
  const MrTrouble *trouble = mr_reading_trouble (reading, record);
  guint64 number = ++survey->records;
  MrText bytes = origin->records[record];

  survey->fitting += !trouble;
  survey->shortest = MIN (survey->shortest, bytes.size);
  survey->longest = MAX (survey->longest, bytes.size);
  if (trouble && !survey->misfit) {
    survey->misfit = number;
    survey->misfit_offset = origin->offsets[record] + trouble->byte;
    survey->reason = g_strdup (mr_state_trouble (reading, record));
  }
  if (plan.wanted ? number == plan.wanted : number == 1 || number == survey->misfit) {
    survey->listed = number;
    survey->listed_fits = !trouble;
    g_string_printf (survey->listing, "Record %" G_GUINT64_FORMAT ", at byte %" G_GUINT64_FORMAT ": ", number,
                     origin->offsets[record]);
    mr_list_record (reading, record, survey->listing);
  }
  if (number <= RECORDS_WEIGHED)
    mr_reading_visit (reading, record, MR_BRANCHES_CHOSEN, weigh_cell,
                      &(Weigher){ survey, bytes, reading->pass->arena });
}

static gboolean
has_seen_enough (const MrFileSurvey *survey, MrFileSurveyPlan plan)
{
  if (survey->records < plan.wanted)
    return FALSE;
  return plan.thorough ? survey->misfit && survey->records >= survey->misfit + MR_SURVEY_SAMPLE
                       : survey->records >= MR_SURVEY_SAMPLE;
}

MrFileSurvey *
mr_file_survey_new (const MrRecordSource *source, MrFileSurveyPlan plan)
{
  MrFileSurvey *survey = g_new (MrFileSurvey, 1);
  g_autoptr (MrRecordCursor) cursor = mr_record_cursor_new (source);

  *survey = (MrFileSurvey){ .shortest = G_MAXSIZE, .listing = g_string_new (NULL) };
  while (
      !has_seen_enough (survey, plan)
      && mr_record_cursor_next (cursor, MIN (BATCH, MR_SURVEY_SAMPLE - survey->records % MR_SURVEY_SAMPLE))) {
    MrReading *reading = mr_record_cursor_read (cursor);

    for (guint32 record = 0; record < cursor->batch.count; record++)
      note_record (survey, plan, reading, &cursor->batch, record);
  }
  survey->failure = cursor->failure ? g_strdup (cursor->failure->message) : NULL;
  survey->complete = cursor->has_ended && !cursor->failure;
  survey->framed = cursor->framer != NULL;
  if (survey->framed) {
    survey->framing = *mr_framer_framing (cursor->framer);
    survey->framing.length_word = NULL;
  }
  return survey;
}

void
mr_file_survey_free (MrFileSurvey *survey)
{
  g_free (survey->failure);
  g_free (survey->reason);
  g_string_free (survey->listing, TRUE);
  g_free (survey);
}
