#include "formats/json/window.h"

#include "formats/text/separator.h"

enum {
  USUAL_READ = 256 << 10,
  LONGEST_TOKEN = 6, /* that is wrong only for being cut short, such as \u00E */
};

gboolean
mr_json_window_init (MrJsonWindow *window, MrInput *input, const char *encoding, GError **error)
{
  *window = (MrJsonWindow){ .input = input, .read_size = USUAL_READ, .line = 1 };
  window->at = window->end = mr_text_empty.data;
  window->decoding = mr_decoding_new (input, encoding, TRUE, error);
  window->offset = window->decoding ? mr_decoding_mark_size (window->decoding) : 0;
  return window->decoding != NULL;
}

void
mr_json_window_clear (MrJsonWindow *window)
{
  g_clear_pointer (&window->decoding, mr_decoding_free);
  g_clear_pointer (&window->input, mr_input_close);
  g_clear_pointer (&window->memory, g_free);
  g_clear_error (&window->failure);
}

/* What is held is searched anew after each read, so a long value at least doubles. */
gboolean
mr_json_window_read (MrJsonWindow *window)
{
  gsize held = window->end - window->at, room = held + MAX (held, window->read_size), size = held;

  if (window->ended)
    return FALSE;

  char *memory = room > window->room ? g_malloc (room + room / 8 + 2 * (gsize) MR_PAD) : window->memory;
  char *start = memmove (memory + MR_PAD, window->at, held);
  if (memory != window->memory) {
    g_free (window->memory);
    window->memory = memset (memory, 0, MR_PAD);
    window->room = room + room / 8;
  }
  do {
    gssize got = mr_decoding_read (window->decoding, start + size, room - size, &window->failure);

    window->ended = got <= 0;
    size += MAX (got, 0);
  } while (!window->ended && size < room && (held >= USUAL_READ || mr_input_is_ready (window->input)));
  window->at = start;
  window->end = memset (start + size, 0, MR_PAD);
  return size > held;
}

guint64
mr_json_window_line_of (const MrJsonWindow *window, const char *at)
{
  return window->line + mr_separator_count ((MrText){ window->at, at - window->at }, (MrText){ "\n", 1 });
}

void
mr_json_window_skip (MrJsonWindow *window, const char *to, gint64 n_lines)
{
  window->line = n_lines < 0 ? mr_json_window_line_of (window, to) : window->line + n_lines;
  window->offset += to - window->at;
  window->at = to;
}

void
mr_json_window_jump (MrJsonWindow *window, guint64 offset, guint64 line)
{
  guint64 distance = offset - window->offset, held = MIN (distance, mr_json_window_text (window).size);

  window->at += held;
  window->offset = offset;
  window->line = line;
  window->ended = window->ended || !mr_decoding_skip (window->decoding, distance - held, &window->failure);
}

int
mr_json_window_peek (MrJsonWindow *window, gboolean may_read)
{
  do {
    for (; window->at < window->end; window->at++, window->offset++) {
      if (!mr_json_is_space (*window->at))
        return (guint8) *window->at;
      window->line += *window->at == '\n';
    }
  } while (may_read && mr_json_window_read (window));
  return -1;
}

/* Whether more text could change what the scanner made of it. */
static gboolean
is_cut_short (const MrJsonScanner *scanner, char first, gboolean good)
{
  gsize left = scanner->end - scanner->at;

  if (good)
    return left == 0 && (first == '-' || g_ascii_isdigit (first));
  return left < LONGEST_TOKEN && !memchr (scanner->at, '\n', left);
}

MrJsonExtent
mr_json_window_hold (MrJsonWindow *window, gsize most, gboolean in_lines, MrArena *arena,
                     MrJsonScanner *scanner)
{
  for (;; mr_json_window_read (window)) {
    MrText text = mr_json_window_text (window);
    gboolean is_large = text.size > most, is_all = window->ended && !is_large;
    MrJsonSpan span;
    MrJsonCuts cuts = { .one_line = in_lines, .spans = &span, .most = 1 };

    text.size = MIN (text.size, most + 1);
    if (text.size && mr_json_opens (*text.data))
      MR_KERNELS (mr_json_cut_kernels)->cut (text, &cuts);
    if (cuts.starved && !is_large && !is_all)
      continue;
    *scanner = mr_json_scanner (text, arena);

    gboolean good = cuts.count || mr_json_skip_value (scanner);
    if (!cuts.count && !is_all && (text.size == 0 || is_cut_short (scanner, *text.data, good))) {
      if (is_large)
        return MR_JSON_LARGE;
      continue;
    }
    if (!good)
      return MR_JSON_MALFORMED;
    text.size = cuts.count ? span.end : (gsize) (scanner->at - text.data);
    *scanner = mr_json_scanner (text, arena);
    return text.size > most ? MR_JSON_LARGE : MR_JSON_HELD;
  }
}

MrText
mr_json_window_hold_line (MrJsonWindow *window, gsize from, gsize most)
{
  for (gsize searched = from;;) {
    MrText text = mr_json_window_text (window);
    const char *feed = memchr (text.data + searched, '\n', text.size - searched);

    if (feed || window->ended || text.size - from > most)
      return (MrText){ text.data + from, (feed ? feed : window->end) - text.data - from };
    searched = text.size;
    mr_json_window_read (window);
  }
}
