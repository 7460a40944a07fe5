/* Several files as one input. Each is a line `@@@@ NAME`, its bytes and a line feed. The first is the job or
 * the question. Those named BOOK!PART are packed into the ZIP file BOOK, so their checksums are right. */
#pragma once

#include "engine/data/text.h"

enum { FUZZ_MOST_PARTS = 32 };

typedef struct {
  char name[96];
  MrText bytes;
} FuzzPart;

typedef struct {
  FuzzPart parts[FUZZ_MOST_PARTS];
  guint count;
} FuzzBundle;

/* FALSE if the input is no bundle, or has a name that leads out of the folder. */
gboolean fuzz_bundle_read (MrText input, FuzzBundle *bundle);
GString *fuzz_bundle_write (const FuzzBundle *bundle);

/* Makes them the only files in the folder of fuzz_start(). Gives the name of the first, or NULL. */
const char *fuzz_bundle_lay_out (MrText input, FuzzBundle *bundle);
