/* How much memory the process can have. */
#pragma once

#include <glib.h>

/* The least of the machine's, its container's, and what `ulimit -v` and `ulimit -d` allow. */
guint64 mr_memory_available (void);

/* The most that a reader holds of one document: `most`, or a quarter of the memory if that is less. */
gsize mr_memory_largest_held (gsize most);

/* The longest record that a reader takes unless it is told: no less than `least`, and more where there is
 * room for the several copies that reading and writing make of it. */
gint64 mr_memory_longest_record (gint64 least);
