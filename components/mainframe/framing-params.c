#include "components/mainframe/framing-params.h"

enum { SMALLEST_BLOCK = 9 /* two words and a byte */ };

static const MrParam shared_params[] = {
  { .name = "record-length",
    MR_INTEGER (MrFraming, record_length, 1, MR_LONGEST_RECORD),
    .main = TRUE,
    .doc = "The length of a fixed record, with its prefix and suffix, if it is not the copybook's." },
  { .name = "record-prefix",
    MR_INTEGER (MrFraming, record_prefix, 0, MR_LONGEST_RECORD),
    .fallback = "0",
    .doc = "Bytes in each record before what the copybook describes." },
  { .name = "record-suffix",
    MR_INTEGER (MrFraming, record_suffix, 0, MR_LONGEST_RECORD),
    .fallback = "0",
    .doc = "Bytes at the end of each record that the copybook does not describe." },
  { .name = "line-end",
    MR_CHOICE (MrFraming, line_end, mr_line_end_names),
    .fallback = "auto",
    .doc = "What follows each text, fixed or content record. With any, that is CR LF or LF, or after a fixed "
           "record also nothing." },
  { .name = "length-word",
    MR_TEXT (MrFraming, length_word),
    .doc = "The word before each variable record: ibm, gnucobol, microfocus or fujitsu, or a letter for each "
           "byte, as in 00LL (B big-endian length, L little-endian length, 0 zero, X anything)." },
  { .name = "length-counts",
    MR_CHOICE (MrFraming, length_counts, mr_length_counts_names),
    .fallback = "auto",
    .doc =
        "Whether a length counts all the bytes, its own word too, as IBM's does, or the data alone, as the "
        "others do." },
  { .name = "length-adjustment",
    MR_INTEGER (MrFraming, length_adjustment, -MR_LONGEST_RECORD, MR_LONGEST_RECORD),
    .fallback = "0",
    .doc = "What to add to the number in a length word or length field to get the true length." },
  { .name = NULL },
};

const MrParam mr_framing_params[] = {
  { .name = "record-format",
    MR_CHOICE (MrFraming, format, mr_record_format_names),
    .main = TRUE,
    .doc = "How records lie in the file. Unless given, it is worked out from file and copybook." },
  { .kind = MR_PARAM_INCLUDE, .table = shared_params },
  { .name = "keep-length-word",
    MR_BOOLEAN (MrFraming, keeps_word),
    .fallback = "false",
    .doc = "The copybook starts with the record's length word." },
  { .name = "file-prefix",
    MR_INTEGER (MrFraming, file_prefix, 0, G_MAXINT64),
    .fallback = "0",
    .doc = "Bytes to skip at the start of the file." },
  { .name = "file-suffix",
    MR_INTEGER (MrFraming, file_suffix, 0, MR_LONGEST_RECORD),
    .fallback = "0",
    .doc = "Bytes to skip at the end of the file." },
  { .name = NULL },
};

const MrParam mr_framing_output_params[] = {
  { .name = "record-format",
    MR_CHOICE (MrFraming, format, mr_record_format_names),
    .main = TRUE,
    .doc = "How records lie in the file. Unless given, it is fixed, or rdw if a length word is described." },
  { .kind = MR_PARAM_INCLUDE, .table = shared_params },
  { .name = "block-size",
    MR_INTEGER (MrFraming, block_size, SMALLEST_BLOCK, MR_LONGEST_RECORD),
    .fallback = "27998",
    .doc = "The most bytes in a block of blocked or spanned records, with its word." },
  { .name = NULL },
};

void
mr_framing_params_compare (const MrFraming *given, const MrFraming *found, MrWorkedOut tell, gpointer data)
{
  if (given->format == MR_UNSET)
    tell (data, "record-format", mr_record_format_names[found->format]);
  if (given->record_length != found->record_length) {
    g_autofree char *length = g_strdup_printf ("%" G_GINT64_FORMAT, found->record_length);

    tell (data, "record-length", length);
  }
  if (given->line_end != found->line_end && !mr_format_has_length_words (found->format))
    tell (data, "line-end", mr_line_end_names[found->line_end]);
  if (!given->length_word && found->length_word)
    tell (data, "length-word", found->length_word);
  if (given->keeps_word != found->keeps_word)
    tell (data, "keep-length-word", "true");
  if (given->length_counts != found->length_counts)
    tell (data, "length-counts", mr_length_counts_names[found->length_counts]);
}

static void
tell_step (gpointer step, const char *param, const char *value)
{
  mr_step_worked_out (step, param, value);
}

void
mr_framing_params_worked_out (MrStep *step, const MrFraming *given, const MrFraming *found)
{
  mr_framing_params_compare (given, found, tell_step, step);
}

void
mr_framing_params_follow_xc2j (MrFraming *framing, const MrLayout *layout)
{
  const MrItem *first = layout->records->pdata[0];

  if (framing->format != MR_UNSET || framing->record_length != MR_UNSET)
    return;
  framing->format = layout->records->len > 1 || first->varies ? MR_FORMAT_CONTENT : MR_FORMAT_FIXED;
  framing->record_suffix += layout->new_line_size;
}
