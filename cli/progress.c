#include "cli/progress.h"

#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { QUIET_START = G_USEC_PER_SEC / 2, INTERVAL = G_USEC_PER_SEC / 10, BAR_WIDTH = 24, USUAL_COLUMNS = 80 };

#define ERASE_LINE "\r\033[K"

static void
draw (const MrProgress *progress, double seconds)
{
  g_autoptr (GString) line = g_string_new (progress->step);
  g_autofree char *records = mr_format_count (progress->records);
  g_autofree char *rate = g_format_size ((guint64) ((double) progress->bytes_done / seconds));
  struct winsize window = { 0 };

  if (progress->bytes_total) {
    double share = MIN ((double) progress->bytes_done / (double) progress->bytes_total, 1);

    g_string_append (line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
      g_string_append_c (line, i < share * BAR_WIDTH ? '#' : '.');
    g_string_append_printf (line, "] %3d%%", (int) (share * 100));
  }
  g_string_append_printf (line, "  %s records  %s/s", records, rate);

  /* A line that wraps could not be erased. */
  ioctl (STDERR_FILENO, TIOCGWINSZ, &window);
  glong room = (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1;
  g_autofree char *shown = g_utf8_substring (line->str, 0, MIN (room, g_utf8_strlen (line->str, -1)));
  fprintf (stderr, ERASE_LINE "%s", shown);
}

static void
update (const MrProgress *progress, gpointer data)
{
  MrProgressBar *bar = data;
  gint64 now = g_get_monotonic_time ();

  if (!progress) {
    if (bar->visible)
      fputs (ERASE_LINE, stderr);
    bar->visible = FALSE;
    /* It stays away while rows are being printed. */
    bar->drawn = now + QUIET_START;
  } else if (now - bar->drawn >= INTERVAL) {
    draw (progress, (double) (now - bar->started) / G_USEC_PER_SEC);
    bar->visible = TRUE;
    bar->drawn = now;
  }
}

void
mr_progress_bar_attach (MrProgressBar *bar, MrRunOptions *options)
{
  if (!isatty (STDERR_FILENO) || g_strcmp0 (g_getenv ("TERM"), "dumb") == 0)
    return;
  *bar = (MrProgressBar){ .started = g_get_monotonic_time () };
  update (NULL, bar);
  options->progress = update;
  options->progress_data = bar;
}
