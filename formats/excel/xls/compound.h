/* Microsoft's compound files, a file system in a file. An .xls workbook is one stream of such a file. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/output.h"
#include "engine/io/seekable.h"

typedef struct MrCompound MrCompound;

/* The file outlives the result. */
MrCompound *mr_compound_open (const MrSeekable *file, GError **error);
void mr_compound_close (MrCompound *compound);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCompound, mr_compound_close)

/* Of what the top folder holds, in lower case and ending in NULL. */
const char *const *mr_compound_names (const MrCompound *compound);

/* The stream with one of those names. */
GString *mr_compound_read (const MrCompound *compound, const char *name, GError **error);

enum { MR_LARGEST_COMPOUND = G_MAXINT32 };

/* Writes a file of one stream, which it pads. */
gboolean mr_compound_write (MrOutput *output, const char *name, GString *stream, GError **error);
