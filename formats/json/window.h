/* The part of a JSON file that is in memory, as UTF-8. It moves forward, and grows to hold a value whole.
 * Private to formats/json.
 *
 * A read that fails ends the text, and leaves its error in the window. Any call but mr_json_window_skip() may
 * move the text. */
#pragma once

#include "formats/json/cut-kernel.h"
#include "formats/json/scan.h"
#include "formats/text/decoding.h"

typedef struct {
  MrInput *input;
  MrDecoding *decoding;
  char *memory;
  gsize room, read_size;
  const char *at, *end; /* padded */
  guint64 offset, line; /* of `at` */
  gboolean ended;
  GError *failure;
} MrJsonWindow;

/* Takes over the input. Clear the window even if this fails. */
gboolean mr_json_window_init (MrJsonWindow *window, MrInput *input, const char *encoding, GError **error);
void mr_json_window_clear (MrJsonWindow *window);

static inline MrText
mr_json_window_text (const MrJsonWindow *window)
{
  return (MrText){ window->at, window->end - window->at };
}

/* FALSE at the end of the file. */
gboolean mr_json_window_read (MrJsonWindow *window);

/* Moves forward, over `n_lines` line feeds, or if that is negative over as many as it finds. */
void mr_json_window_skip (MrJsonWindow *window, const char *to, gint64 n_lines);

/* Moves forward to a byte that need not be in the window. */
void mr_json_window_jump (MrJsonWindow *window, guint64 offset, guint64 line);

/* Skips white space, and gives the next byte or -1. Without `may_read`, that is also for the window's end. */
int mr_json_window_peek (MrJsonWindow *window, gboolean may_read);

typedef enum {
  MR_JSON_HELD,      /* the scanner has just the value, which may still not be JSON */
  MR_JSON_MALFORMED, /* the scanner says why */
  MR_JSON_LARGE,     /* it has more than `most` bytes, which are JSON so far */
} MrJsonExtent;

/* Holds the value that comes next. The result never depends on how the file's bytes arrive. With `in_lines`,
 * a value that goes past its line is scanned at once, so that a line which is cut short costs no more than
 * others. */
MrJsonExtent mr_json_window_hold (MrJsonWindow *window, gsize most, gboolean in_lines, MrArena *arena,
                                  MrJsonScanner *scanner);

/* Holds the rest of the line from `from` bytes on, and gives it without its line feed. It is longer than
 * `most` if it is not all there. */
MrText mr_json_window_hold_line (MrJsonWindow *window, gsize from, gsize most);

/* The line of a byte that is in the window. */
guint64 mr_json_window_line_of (const MrJsonWindow *window, const char *at);
