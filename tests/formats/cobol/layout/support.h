/* Layouts and bytes from text, for tests. */
#pragma once

#include "formats/cobol/layout/options.h"

/* The layout of a copybook called test.cpy. `options` may be NULL. With a NULL `error`, it must succeed. */
MrLayout *test_layout (const char *copybook, const MrLayoutOptions *options, GError **error);

/* The item of that name, which must exist. */
const MrItem *test_item (const MrLayout *layout, const char *name);

/* The bytes of `F1 F2 C3`. */
MrText test_bytes (const char *hex, MrArena *arena);

/* Writes a file of that name into a folder that is removed when the program ends, and gives its path. */
char *test_file (const char *name, const char *text);
