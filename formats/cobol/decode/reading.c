#include "formats/cobol/decode/reading.h"

MrEnding
mr_ending_of (const MrFraming *framing)
{
  if (framing && framing->format == MR_FORMAT_FIXED)
    return MR_ENDS_NOWHERE;
  return framing && framing->format == MR_FORMAT_TEXT ? MR_ENDS_PADDED : MR_ENDS_IN_TEXT;
}

MrReading *
mr_reading_new (const MrRules *rules, const MrOrigin *origin, const MrFraming *framing, gboolean ends_file,
                MrArena *arena)
{
  MrReading *reading = mr_arena_array (arena, MrReading, 1);
  MrPass *pass = mr_rules_pass (rules, origin->records, origin->count, arena);

  pass->ending = mr_ending_of (framing);
  pass->fixed_size = pass->ending == MR_ENDS_NOWHERE ? mr_framing_fixed_size (framing) : 0;
  pass->starts_file = origin->first == 1;
  pass->ends_file = ends_file;
  *reading = (MrReading){ rules, pass, origin->file, origin->first, .first_key = origin->first };
  return reading;
}

void
mr_reading_fail (MrReading *reading, guint32 record, const char *reason)
{
  if (reading->failure && reading->failed_record < record)
    return;
  reading->failure = reason;
  reading->failed_record = record;
}
