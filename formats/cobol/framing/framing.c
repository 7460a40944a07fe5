#include "formats/cobol/framing/framing.h"

#include "engine/data/error.h"
#include "formats/cobol/framing/length-word.h"

/* Half a track of a 3390 disk, which is what z/OS chooses for variable records. */
enum { USUAL_BLOCK = 27998 };

const char *const mr_record_format_names[] = {
  "fixed", "rdw", "blocked", "spanned", "text", "content", NULL
};
const char *const mr_line_end_names[] = { "auto",      "none",      "lf",          "crlf",       "cr", "any",
                                          "ebcdic-nl", "ebcdic-lf", "ebcdic-crlf", "ebcdic-any", NULL };
const char *const mr_length_counts_names[] = { "auto", "all", "data", NULL };

MrLineEndBytes
mr_line_end_bytes (MrLineEnd line_end)
{
  static const MrLineEndBytes bytes[] = {
    [MR_LINE_END_LF] = { 0x0A, 0x0A, MR_CR_NEVER },
    [MR_LINE_END_CRLF] = { 0x0A, 0x0A, MR_CR_ALWAYS },
    [MR_LINE_END_CR] = { 0x0D, 0x0D, MR_CR_NEVER },
    [MR_LINE_END_ANY] = { 0x0A, 0x0A, MR_CR_MAYBE },
    [MR_LINE_END_EBCDIC_NL] = { 0x15, 0x15, MR_CR_NEVER },
    [MR_LINE_END_EBCDIC_LF] = { 0x25, 0x25, MR_CR_NEVER },
    [MR_LINE_END_EBCDIC_CRLF] = { 0x25, 0x25, MR_CR_ALWAYS },
    [MR_LINE_END_EBCDIC_ANY] = { 0x15, 0x25, MR_CR_MAYBE },
  };

  return bytes[line_end];
}

static gboolean
describes_word (const MrFraming *framing)
{
  return framing->length_word || framing->length_counts || framing->length_adjustment || framing->keeps_word;
}

static gboolean
check_length_word (const MrFraming *framing, GError **error)
{
  MrLengthWord word;

  if (!mr_length_word_parse (framing, &word))
    return mr_fail (
        error, MR_ERROR_INVALID,
        "length-word \"%s\" is not known. Give ibm, gnucobol, microfocus, fujitsu, or a letter for "
        "each byte, as in BB00 or 00LL: B for a big-endian length and L for a little-endian one "
        "(one run of 1 to 4), 0 for a zero, X for anything; %d letters at most.",
        framing->length_word, MR_LONGEST_WORD);
  if (framing->format == MR_FORMAT_SPANNED && !word.ibm_shape)
    return mr_fail (error, MR_ERROR_INVALID, "spanned records need the length-word ibm, not \"%s\"",
                    framing->length_word);
  if (framing->format == MR_FORMAT_BLOCKED && (word.repeated || word.micro_focus))
    return mr_fail (error, MR_ERROR_INVALID, "%s files have no blocks: use record-format rdw",
                    framing->length_word);
  if (word.micro_focus && word.to_data)
    return mr_fail (error, MR_ERROR_INVALID, "length-counts and length-adjustment do not apply to %s files",
                    framing->length_word);
  return TRUE;
}

gboolean
mr_framing_check (const MrFraming *framing, GError **error)
{
  gboolean has_words = mr_format_has_length_words (framing->format);
  gboolean has_line_end = framing->line_end > MR_LINE_END_NONE;

  if (framing->keeps_word && framing->format != MR_UNSET && framing->format != MR_FORMAT_RDW)
    return mr_fail (error, MR_ERROR_INVALID, "keep-length-word applies only to record-format rdw");
  if (describes_word (framing) && !has_words && framing->format != MR_UNSET)
    return mr_fail (error, MR_ERROR_INVALID,
                    "record-format %s has no length words, so length-word, length-counts and "
                    "length-adjustment do not apply",
                    mr_record_format_names[framing->format]);
  if (has_line_end && (has_words || describes_word (framing)))
    return mr_fail (error, MR_ERROR_INVALID, "line-end does not apply to records that have length words");
  if (framing->format == MR_FORMAT_TEXT && framing->line_end == MR_LINE_END_NONE)
    return mr_fail (error, MR_ERROR_INVALID, "record-format text needs a line-end other than none");
  if (framing->record_length != MR_UNSET
      && framing->record_length <= MAX (framing->record_prefix, 0) + framing->record_suffix)
    return mr_fail (error, MR_ERROR_INVALID,
                    "record-length includes record-prefix and record-suffix, so it must be more than both "
                    "together");
  return check_length_word (framing, error);
}

MrFraming
mr_framing_settle (const MrFraming *framing, guint32 longest, gboolean ebcdic)
{
  MrFraming settled = *framing;

  settled.record_prefix = MAX (settled.record_prefix, 0);
  if (settled.format == MR_UNSET)
    settled.format = describes_word (framing) ? MR_FORMAT_RDW : MR_FORMAT_FIXED;
  if (settled.format == MR_FORMAT_FIXED && settled.record_length == MR_UNSET)
    settled.record_length = settled.record_prefix + MAX (longest, 1) + settled.record_suffix;
  if (settled.line_end == MR_LINE_END_AUTO)
    settled.line_end = settled.format != MR_FORMAT_TEXT ? MR_LINE_END_NONE
                       : ebcdic                         ? MR_LINE_END_EBCDIC_ANY
                                                        : MR_LINE_END_ANY;
  if (!settled.length_word && mr_format_has_length_words (settled.format))
    settled.length_word = "ibm";
  if (settled.block_size <= 0)
    settled.block_size = USUAL_BLOCK;
  return settled;
}
