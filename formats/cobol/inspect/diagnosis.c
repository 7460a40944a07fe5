#include "formats/cobol/inspect/diagnosis.h"

#define CHANGES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define N "%" G_GUINT64_FORMAT

typedef struct {
  const MrPatient *patient;
  const MrFileSurvey *survey; /* with the options as given */
  const MrFileSurvey *shown;  /* the same, or if that found no records, of fixed ones */
  MrClues clues;
  guint64 wanted;
  GPtrArray *said, *cure;
  GPtrArray *retries;
} Case;

/* Never NULL: options that cannot be used give a survey that failed. */
static const MrFileSurvey *
retry (const Case *self, const char *const *changes)
{
  static const MrFileSurvey unusable = { .failure = "" };
  MrFileSurvey *survey =
      self->patient->retry (changes, (MrFileSurveyPlan){ .wanted = self->wanted }, self->patient->data);

  if (!survey)
    return &unusable;
  g_ptr_array_add (self->retries, survey);
  return survey;
}

static gboolean
all_fit (const MrFileSurvey *survey)
{
  return survey->records && mr_file_survey_is_clean (survey);
}

static gboolean
mostly_fit (const MrFileSurvey *survey)
{
  return survey->records && !survey->failure && survey->fitting * 10 >= survey->records * 9;
}

static gboolean say (const Case *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Gives TRUE, for `return say (...)`. */
static gboolean
say (const Case *self, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_ptr_array_add (self->said, g_strdup_vprintf (format, args));
  va_end (args);
  return TRUE;
}

static gboolean
say_misfit (const Case *self, const char *lead, const MrFileSurvey *survey)
{
  return !survey->misfit
         || say (self, "%s in record " N ", at byte " N " of the file: %s", lead, survey->misfit,
                 survey->misfit_offset, survey->reason);
}

/* Gives TRUE too. */
static gboolean
prescribe (const Case *self, const char *const *changes)
{
  for (; *changes; changes++)
    g_ptr_array_add (self->cure, g_strdup (*changes));
  return TRUE;
}

/* Causes. Each function gives whether it has found one. */

static gboolean
suspect_text_transfer (const Case *self, const MrFileSurvey *as_ascii)
{
  const MrRecordGuide *guide = self->patient->source->guide;
  const MrFileSurvey *cut = as_ascii;

  if (!guide->holds_binary)
    return FALSE;
  if (!cut->framed)
    cut = retry (self, CHANGES ("encoding", "ISO-8859-1", "record-format",
                                self->clues.has_line_feeds ? "text" : "fixed"));
  if (!cut->translated || cut->translated * 10 < cut->records - cut->fitting || mr_file_survey_is_clean (cut))
    return FALSE;
  say (
      self,
      "Likely cause: a text-mode transfer. The text has been translated from EBCDIC to ASCII, and the packed "
      "numbers with it%s.",
      cut->framing.format == MR_FORMAT_TEXT ? "; the records have become lines" : "");
  if (cut != self->survey)
    say_misfit (self, "Read as ASCII, it stops fitting", cut);
  return say (self,
              "Even numbers that still look valid may be wrong. Transfer the file again in binary mode.");
}

static gboolean
suspect_ascii (const Case *self)
{
  if (self->clues.looks != MR_LOOKS_ASCII)
    return FALSE;
  if (!self->patient->source->guide->code_page->ebcdic)
    return suspect_text_transfer (self, self->survey);

  const char *encoding = self->clues.is_utf8 ? "UTF-8" : "ISO-8859-1";
  const MrFileSurvey *as_ascii = retry (self, CHANGES ("encoding", encoding));
  if (suspect_text_transfer (self, as_ascii))
    return TRUE;
  prescribe (self, CHANGES ("encoding", encoding));
  say (self, "Likely cause: the data is ASCII, not EBCDIC. Give --encoding %s%s.", encoding,
       all_fit (as_ascii) ? ", with which it fits" : ", and look again");
  if (self->patient->source->guide->holds_binary)
    say (self, "If it left a mainframe by a text-mode transfer, its packed and binary numbers are damaged.");
  return TRUE;
}

static gboolean
suspect_ebcdic (const Case *self)
{
  return self->clues.looks == MR_LOOKS_EBCDIC && !self->clues.is_utf8
         && !self->patient->source->guide->code_page->ebcdic
         && prescribe (self, CHANGES ("encoding", "IBM037"))
         && say (self,
                 "Likely cause: the data is EBCDIC, not %s. Give its code page, such as --encoding IBM037.",
                 self->patient->source->guide->code_page->name);
}

/* Any bytes are a binary number, so the records may fit even so. But real numbers leave their high bytes
 * empty. */
static gboolean
suspect_byte_order (const Case *self)
{
  enum { ENOUGH = 8 };
  const MrFileSurvey *survey = self->survey;

  if (survey->smaller_swapped * 10 < survey->binaries * 8
      || (survey->binaries < ENOUGH && !survey->too_large))
    return FALSE;

  const MrFileSurvey *little = retry (self, CHANGES ("byte-order", "little"));
  const char *other = little->smaller_swapped < survey->smaller_swapped ? "little" : "big";
  prescribe (self, CHANGES ("byte-order", other));
  return say (
      self,
      "But the byte order may be wrong: %u of the first %u binary numbers are smaller in the other order, "
      "and %u exceed their pictures in this one. Try --byte-order %s.",
      survey->smaller_swapped, survey->binaries, survey->too_large, other);
}

static gboolean
suspect_option (const Case *self)
{
  static const char *const cures[][3] = {
    { "byte-order", "little", "the byte order of binary numbers is little-endian" },
    { "byte-order", "big", "the byte order of binary numbers is big-endian" },
    { "tables", "full", "DEPENDING ON tables keep room for all their entries" },
    { "decimal-point", "comma", "the decimal point is a comma" },
    { "blanks", "ignore", "numbers have blanks around their digits" },
    { "unsigned-minus", "keep", "numbers without S in their picture have a minus sign" },
    { "dialect", "ibm", "binary numbers have another compiler's sizes" },
    { "dialect", "gnucobol", "binary numbers have another compiler's sizes" },
    { "dialect", "microfocus", "binary numbers have another compiler's sizes" },
    { "dialect", "fujitsu", "binary numbers or signs are another compiler's" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cures); i++)
    if (all_fit (retry (self, CHANGES (cures[i][0], cures[i][1]))))
      return prescribe (self, CHANGES (cures[i][0], cures[i][1]))
             && say (self, "Likely cause: %s. Give --%s %s, with which it fits.", cures[i][2], cures[i][0],
                     cures[i][1]);
  return FALSE;
}

static gboolean
suspect_given_format (const Case *self)
{
  const MrFraming *given = self->patient->source->framing;

  if (given->format == MR_UNSET && given->record_length == MR_UNSET)
    return FALSE;

  const MrFileSurvey *found = retry (self, CHANGES ("record-format", "", "record-length", ""));
  if (!mostly_fit (found)
      || (found->framing.format == self->survey->framing.format && found->longest == self->survey->longest))
    return FALSE;
  prescribe (
      self,
      CHANGES ("record-format",
               found->framing.format == MR_FORMAT_FIXED ? "" : mr_record_format_names[found->framing.format],
               "record-length", ""));
  if (found->framing.format == MR_FORMAT_FIXED)
    return say (self,
                "Likely cause: the records have a fixed length of " N
                " bytes. Leave out --record-format and --record-length.",
                (guint64) found->framing.record_length);
  return say (self, "Likely cause: another record format%s. Give --record-format %s, or leave it out.",
              mr_format_has_length_words (found->framing.format) ? ", with length words (RDW)" : "",
              mr_record_format_names[found->framing.format]);
}

/* Length words that lead from one to the next show the records, even if the copybook fits none of them. */
static gboolean
suspect_length_words (const Case *self)
{
  static const char *const formats[] = { "blocked", "rdw" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    const MrFileSurvey *found = retry (self, CHANGES ("record-format", formats[i], "record-length", ""));

    if (found->failure || found->records < 2 || found->shortest == 0)
      continue;
    say (self,
         "The file has length words (--record-format %s). Its records have %zu to %zu bytes, and the "
         "copybook has %u.",
         formats[i], found->shortest, found->longest, self->patient->source->guide->longest);
    if (!self->survey->framed || !mr_format_has_length_words (self->survey->framing.format)) {
      prescribe (self, CHANGES ("record-format", formats[i], "record-length", ""));
      say_misfit (self, "Read like that, it stops fitting", found);
    }
    return say (
        self,
        "Likely cause: the copybook is of another file or version, or the records are of several types or "
        "have a prefix (see --when and --record-prefix).");
  }
  return FALSE;
}

static gboolean
suspect_length (const Case *self)
{
  guint32 period = self->clues.period, expected = self->patient->source->guide->longest;
  g_autofree char *length = g_strdup_printf ("%u", period);

  /* A table or a run of like items repeats within the record. */
  if (!period || self->shown->longest % period == 0)
    return FALSE;

  const MrFileSurvey *found =
      retry (self, CHANGES ("record-format", "fixed", "record-length", length, "surplus", "ignore"));
  say (self,
       "Likely cause: another record length. The file repeats its pattern every %u bytes, and the copybook "
       "has %u.",
       period, expected);
  prescribe (self, CHANGES ("record-format", "fixed", "record-length", length));
  if (mostly_fit (found)
      && mostly_fit (retry (self, CHANGES ("record-format", "fixed", "record-length", length))))
    return say (self, "It fits with --record-length %u.", period);
  if (mostly_fit (found))
    return prescribe (self, CHANGES ("surplus", "ignore"))
           && say (self, "It fits with --record-length %u --surplus ignore.", period);
  if (g_strcmp0 (found->reason, self->shown->reason) != 0)
    say_misfit (self, "At that length, it stops fitting", found);
  return say (self,
              "An item at or before that place may be missing from the copybook, or have another size.");
}

/* When most records fit, the description is right and the data is not. */
static gboolean
suspect_damage (const Case *self)
{
  const MrFileSurvey *survey = self->shown;
  guint64 after = survey->records - survey->misfit, fitting_after = survey->fitting - (survey->misfit - 1);

  if (!survey->misfit)
    return survey->failure && survey->records
           && say (self, "Likely cause: the file is cut short or damaged there.");
  if (survey->misfit <= 2 && fitting_after * 2 <= after)
    return FALSE;
  if (after == 0)
    return say (self,
                "Likely cause: the file is cut short, or ends in a trailer of another layout (see --last).");
  if (fitting_after * 2 <= after)
    return say (self, "Likely cause: bytes were lost or added there, or records of another layout begin.");
  return say (self, "Likely cause: %s. --rejects sets such records aside.",
              survey->misfit == 1 && fitting_after == after
                  ? "a header of another layout (see --first)"
                  : "bad values, or records of another type (see --when)");
}

/* Other options are tried on a sample, which must reach the trouble. Framing is wrong from the start or not
 * at all. */
static gboolean
suspect_description (const Case *self)
{
  const MrFileSurvey *shown = self->shown;
  guint64 first_trouble = shown->misfit ? shown->misfit : shown->records + 1;

  if (first_trouble > MR_SURVEY_SAMPLE)
    return FALSE;
  if (suspect_given_format (self) || suspect_option (self))
    return TRUE;
  return (first_trouble <= 2 || !self->survey->framed) && !mostly_fit (self->survey)
         && (suspect_length_words (self) || suspect_length (self));
}

static void
find_cause (const Case *self)
{
  if (suspect_ascii (self) || suspect_ebcdic (self))
    return;
  if (self->patient->stand_in)
    say (self, "Records of the other 01 levels need not fit. Say which is which with --when, or with "
               "--first, --middle and --last.");
  else if (mr_file_survey_is_clean (self->survey))
    suspect_byte_order (self);
  else if (!self->survey->framed && mr_file_survey_is_clean (self->shown) && !suspect_length (self))
    say (self, "%s", self->survey->failure);
  else if (!mr_file_survey_is_clean (self->shown) && !suspect_description (self) && !suspect_damage (self))
    say (self, "Likely cause: the copybook is of another file or version. Compare the bytes and the pictures "
               "up to that place.");
}

/* Findings */

static void
say_findings (const Case *self)
{
  const MrFileSurvey *survey = self->survey;

  if (!survey->framed) {
    say (self, "The record format cannot be worked out.");
    say_misfit (self, "Cut to the copybook's length, the file stops fitting", self->shown);
    return;
  }
  if (survey->records)
    say (self,
         survey->shortest == survey->longest ? "Record format: %s; records of %zu bytes."
                                             : "Record format: %s; records of %zu to %zu bytes.",
         mr_record_format_names[survey->framing.format], survey->shortest, survey->longest);
  if (!survey->records && !survey->failure)
    say (self, "The file has no records.");
  else if (mr_file_survey_is_clean (survey))
    say (self, survey->complete ? "All records fit: " N "." : "The first " N " records fit.",
         survey->records);
  else if (survey->records)
    say (self, "Of the %s" N " records, " N " fit.", survey->complete ? "" : "first ", survey->records,
         survey->fitting);
  say_misfit (self, "The first field that does not fit is", survey);
  if (survey->failure)
    say (self, "Reading stops at %s", survey->failure);
}

MrDiagnosis *
mr_diagnose (const MrPatient *patient, MrFileSurveyPlan plan, GError **error)
{
  g_autoptr (GPtrArray) retries = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_file_survey_free);
  Case self = { patient, .wanted = plan.wanted, .retries = retries };

  if (!mr_clues_read (patient->source->path, patient->source->compression, &self.clues, error))
    return NULL;

  g_autoptr (MrFileSurvey) survey = mr_file_survey_new (patient->source, plan);
  MrDiagnosis *diagnosis = g_new (MrDiagnosis, 1);
  self.survey = survey;
  self.shown = survey->framed ? survey : retry (&self, CHANGES ("record-format", "fixed"));
  diagnosis->listing = self.shown->listed ? g_strdup (self.shown->listing->str) : NULL;
  diagnosis->records = self.shown->records;
  diagnosis->cure = self.cure = g_ptr_array_new_with_free_func (g_free);
  diagnosis->findings = self.said = g_ptr_array_new_with_free_func (g_free);
  say_findings (&self);
  diagnosis->causes = self.said = g_ptr_array_new_with_free_func (g_free);
  find_cause (&self);
  return diagnosis;
}

void
mr_diagnosis_free (MrDiagnosis *diagnosis)
{
  g_free (diagnosis->listing);
  g_ptr_array_unref (diagnosis->findings);
  g_ptr_array_unref (diagnosis->causes);
  g_ptr_array_unref (diagnosis->cure);
  g_free (diagnosis);
}
