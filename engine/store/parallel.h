/* A loop whose turns run on several threads. */
#pragma once

#include <glib.h>

/* `worker` is below the number of threads, and no two calls have the same at once. */
typedef void (*MrTurnFunc) (gpointer data, gsize turn, guint worker);

/* Calls `func` for each turn from 0 to below `count`, and returns when all have. The caller is one of the
 * threads, and the others last for this call only. */
void mr_parallel_for (guint threads, gsize count, MrTurnFunc func, gpointer data);
