#include "formats/cobol/decode/guide.h"

typedef struct {
  MrRecordGuide guide;
  const MrRules *rules;
  const MrFamilies *families;
  const MrReader *reader;
  MrMeasurer *measurer;
} Guide;

static gsize
measure (gpointer data, MrText bytes, gboolean starts_file, gboolean ends_file, MrArena *arena,
         const char **reason)
{
  return mr_measure (((Guide *) data)->measurer, bytes, starts_file, ends_file, arena, reason);
}

static guint32
count_fitting (gpointer data, const MrOrigin *records, const MrFraming *framing, gboolean ends_file,
               MrArena *arena, const char **reason)
{
  const Guide *guide = data;
  MrReading *reading = mr_reading_new (guide->rules, records, framing, ends_file, arena);
  guint32 fitting = 0;

  mr_reader_validate (guide->reader, reading);
  for (guint32 record = 0; record < records->count; record++) {
    const MrTrouble *trouble = mr_reading_trouble (reading, record);

    if (trouble && fitting == record)
      *reason = mr_pass_explain (reading->pass, record, trouble);
    fitting += !trouble;
  }
  return fitting;
}

static guint32
count_whole (gpointer data, const MrOrigin *records, const MrFraming *framing, MrArena *arena)
{
  return mr_families_count_whole (((const Guide *) data)->families, records, framing, arena);
}

static gboolean
holds_binary (const MrItem *item)
{
  for (guint i = 0; i < item->children->len; i++)
    if (holds_binary (item->children->pdata[i]))
      return TRUE;
  return item->coding == MR_CODING_TEXT ? item->code_page->unit > 1
                                        : item->coding != MR_CODING_GROUP && item->coding != MR_CODING_ZONED
                                              && item->coding != MR_CODING_EDITED;
}

MrRecordGuide *
mr_guide_new (const MrRules *rules, const MrFamilies *families, const MrReader *reader,
              const MrItem *length_field, gint64 adjustment)
{
  const GPtrArray *records = mr_rules_records (rules);
  Guide *guide = g_new (Guide, 1);

  *guide = (Guide){ .rules = rules, families, reader, mr_measurer_new (rules, length_field, adjustment) };
  guide->guide = (MrRecordGuide){ .code_page = ((const MrItem *) records->pdata[0])->code_page,
                                  .shortest = mr_measurer_shortest (guide->measurer),
                                  .longest = mr_measurer_longest (guide->measurer),
                                  .measure = measure,
                                  .count_fitting = count_fitting,
                                  .count_whole = mr_families_have (families, TRUE) ? count_whole : NULL,
                                  .data = guide };
  for (guint i = 0; i < records->len; i++)
    guide->guide.holds_binary |= holds_binary (records->pdata[i]);
  return &guide->guide;
}

void
mr_guide_free (MrRecordGuide *guide)
{
  mr_measurer_free (((Guide *) guide->data)->measurer);
  g_free (guide->data);
}
