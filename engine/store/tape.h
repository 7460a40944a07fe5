/* Byte strings, such as packed rows, kept in order: in memory while they fit, and else in a spill file.
 * Append, finish, then read once; one call at a time. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/workspace.h"

typedef struct MrTape MrTape;

/* `memory` is its part of the workspace's. */
MrTape *mr_tape_new (MrWorkspace *workspace, gsize memory, GError **error);
void mr_tape_free (MrTape *tape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTape, mr_tape_free)

/* Copies the strings, which are padded. */
gboolean mr_tape_append (MrTape *tape, const MrText *strings, guint32 count, GError **error);

gboolean mr_tape_finish (MrTape *tape, GError **error);

/* The next strings: at most `most`, fewer if they are large, and none at the end. They are padded, and last
 * as long as both the tape and the arena. NULL after an error. */
MrText *mr_tape_read (MrTape *tape, guint32 most, MrArena *arena, guint32 *count, GError **error);
