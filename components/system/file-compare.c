/* Says whether two files hold the same, for a trigger's condition. */
#include "engine/run/component.h"
#include "formats/text/decoding.h"

enum { PIECE = 64 << 10 };

typedef struct {
  char *file, *with, *encoding;
  int by_lines;
} Params;

typedef struct {
  MrInput *input;
  MrDecoding *decoding; /* NULL for bytes */
  char *buffer;
  MrText held; /* of `buffer`, what is not yet compared */
  char last;   /* that was read, or LF at the start */
  gboolean has_ended;
} Side;

static void
side_clear (Side *side)
{
  g_clear_pointer (&side->decoding, mr_decoding_free);
  mr_input_close (side->input);
  g_free (side->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

static gboolean
side_open (Side *side, const char *path, MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  *side = (Side){ mr_input_open (path, MR_COMPRESSION_NONE, mr_step_cancel (step), error),
                  .buffer = g_malloc (PIECE), .last = '\n' };
  return side->input
         && (!params->by_lines
             || (side->decoding = mr_decoding_new (side->input, params->encoding, FALSE, error)));
}

/* Makes every line end in LF, the last one too. Gives the new size. */
static gsize
unify_line_ends (Side *side, gsize size)
{
  const char *first_return = side->last == '\r' ? side->buffer : memchr (side->buffer, '\r', size);
  gsize kept = first_return ? (gsize) (first_return - side->buffer) : size;

  if (kept)
    side->last = side->buffer[kept - 1];
  for (gsize i = kept; i < size; i++) {
    const char c = side->buffer[i];

    if (c != '\n' || side->last != '\r')
      side->buffer[kept++] = c == '\r' ? '\n' : c;
    side->last = c;
  }
  if (side->has_ended && side->last != '\n' && side->last != '\r')
    side->buffer[kept++] = '\n';
  return kept;
}

/* Leaves nothing held only at the end. */
static gboolean
side_fill (Side *side, GError **error)
{
  while (!side->held.size && !side->has_ended) {
    gssize got = side->decoding ? mr_decoding_read (side->decoding, side->buffer, PIECE, error)
                                : mr_input_read (side->input, side->buffer, PIECE, error);

    if (got < 0)
      return FALSE;
    side->has_ended = got == 0;
    side->held = (MrText){ side->buffer, side->decoding ? unify_line_ends (side, got) : (gsize) got };
  }
  return TRUE;
}

static gboolean
compare_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_auto (Side) a = { 0 }, b = { 0 };

  if (!side_open (&a, params->file, step, error) || !side_open (&b, params->with, step, error))
    return FALSE;
  while (mr_cancel_check (mr_step_cancel (step), error) && side_fill (&a, error) && side_fill (&b, error)) {
    const gsize size = MIN (a.held.size, b.held.size);

    if (size == 0 || memcmp (a.held.data, b.held.data, size) != 0) {
      mr_step_publish_flag (step, "SAME", a.held.size + b.held.size == 0);
      return TRUE;
    }
    a.held = (MrText){ a.held.data + size, a.held.size - size };
    b.held = (MrText){ b.held.data + size, b.held.size - size };
  }
  return FALSE;
}

const MrComponent mr_file_compare = {
  .name = "file-compare",
  .summary = "Put in globalMap whether two files are the same, as ID_SAME.",
  .publishes = MR_CHOICES ("Boolean SAME"),
  .family = "system",
  MR_ACTION (compare_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "One file." },
      { .name = "with", MR_PATH (Params, with), .required = TRUE, .doc = "The other." },
      { .name = "by",
        MR_CHOICE (Params, by_lines, MR_CHOICES ("bytes", "lines")),
        .fallback = "bytes",
        .doc = "With lines, it does not matter how they end, or whether the last does." },
      { .name = "encoding", MR_TEXT (Params, encoding), .fallback = "UTF-8", .doc = "That of the lines." }),
};
