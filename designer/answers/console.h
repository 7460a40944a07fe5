/* Hands over what the process prints on standard output and error, a few times a second. A job that prints
 * more than anyone could read is not slowed down: only the end of each interval is kept. */
#pragma once

#include "engine/data/error.h"

typedef struct MrConsole MrConsole;

/* On a thread of the console's. `skipped` bytes came before the text, which is UTF-8. */
typedef void (*MrConsoleFunc) (const char *text, guint64 skipped, gpointer data);

MrConsole *mr_console_capture (MrConsoleFunc func, gpointer data, GError **error);

/* Hands over the rest, and puts the streams back. */
void mr_console_release (MrConsole *console);
