/* Copies a text file in another encoding. */
#include "engine/data/utf8.h"
#include "engine/run/component.h"
#include "formats/text/decoding.h"
#include "formats/text/encoder.h"

enum { PIECE = 256 << 10, LONGEST_CHARACTER = 4 };

typedef struct {
  char *file, *to, *encoding, *to_encoding;
  int replaces;
} Params;

typedef struct {
  const Params *params;
  MrTextEncoder *encoder;
  MrOutput *output;
  MrArena *arena;
} Target;

/* With U+FFFD for each byte that is no character. */
static GString *
repaired (MrText text, gboolean *was_sound)
{
  GString *valid = g_string_sized_new (text.size);

  *was_sound = TRUE;
  for (const char *at = text.data, *end = at + text.size, *stop; at < end; at = stop + 1) {
    stop = at + mr_utf8_measure ((MrText){ at, end - at });
    g_string_append_len (valid, at, stop - at);
    if (stop < end) {
      g_string_append (valid, "\uFFFD");
      *was_sound = FALSE;
    }
  }
  return valid;
}

static gboolean
put (const Target *target, MrText text, GError **error)
{
  gboolean was_sound;
  g_autoptr (GString) valid = repaired (text, &was_sound);
  MrFaults faults = { 0 };

  if (!was_sound && !target->params->replaces)
    return mr_fail (error, MR_ERROR_DATA, "%s: is not text in %s", target->params->file,
                    target->params->encoding);
  mr_arena_reset (target->arena);

  const MrLines whole = { mr_text_copy ((MrText){ valid->str, valid->len }, target->arena).data, &valid->len,
                          mr_rows_all (1), 0 };
  const MrLines encoded = mr_text_encoder_encode_lines (target->encoder, whole, target->arena, &faults);
  if (faults.count)
    return mr_fail (error, MR_ERROR_DATA, "%s: %s", target->params->file, faults.items[0].reason);
  return mr_output_write (target->output, encoded.data, encoded.ends[0], error);
}

/* The bytes before a last character that may not be whole. */
static gsize
measure_whole (const char *text, gsize size)
{
  for (gsize back = 1; back <= MIN (size, LONGEST_CHARACTER); back++)
    if ((text[size - back] & 0xC0) != 0x80)
      return size - back;
  return size;
}

static gboolean
pour (MrDecoding *source, const Target *target, const MrCancel *cancel, GError **error)
{
  g_autofree char *buffer = g_malloc (PIECE + LONGEST_CHARACTER);
  gsize held = 0;

  for (gssize got = 1; got > 0;) {
    if (!mr_cancel_check (cancel, error)
        || (got = mr_decoding_read (source, buffer + held, PIECE, error)) < 0)
      return FALSE;
    held += got;

    const gsize whole = got ? measure_whole (buffer, held) : held;
    if (!put (target, (MrText){ buffer, whole }, error))
      return FALSE;
    held -= whole;
    memmove (buffer, buffer + whole, held);
  }
  return TRUE;
}

static gboolean
recode_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const MrCancel *cancel = mr_step_cancel (step);
  g_autofree MrTextEncoder *encoder = mr_text_encoder_new (params->to_encoding, error);
  g_autoptr (MrInput) input =
      encoder ? mr_input_open (params->file, MR_COMPRESSION_NONE, cancel, error) : NULL;
  g_autoptr (MrOutput) output = input ? mr_output_open (params->to, cancel, error) : NULL;
  MrDecoding *source = output ? mr_decoding_new (input, params->encoding, TRUE, error) : NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();
  const Target target = { params, encoder, output, arena };

  if (!source)
    return FALSE;
  if (params->replaces)
    mr_text_encoder_allow_replacing (encoder);

  gboolean ok = (!mr_text_encoder_needs_mark (encoder) || put (&target, mr_text_of ("\uFEFF"), error))
                && pour (source, &target, cancel, error) && mr_output_prepare (output, error)
                && mr_output_commit (output, error);
  mr_decoding_free (source);
  return ok;
}

const MrComponent mr_file_recode = {
  .name = "file-recode",
  .summary = "Copy a text file in another encoding.",
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (recode_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "The file to read." },
      { .name = "to",
        MR_PATH (Params, to),
        .required = TRUE,
        .doc = "The file to write, which may be the same." },
      { .name = "encoding",
        MR_TEXT (Params, encoding),
        .fallback = "UTF-8",
        .doc = "That of `file`. A byte order mark overrides it, and is not copied." },
      { .name = "to-encoding", MR_TEXT (Params, to_encoding), .fallback = "UTF-8", .doc = "That of `to`." },
      { .name = "bad-characters",
        MR_CHOICE (Params, replaces, MR_CHOICES ("fail", "replace")),
        .fallback = "fail",
        .doc = "Whether what either encoding has no character for is an error, or is replaced." }),
};
