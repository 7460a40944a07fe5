/* A folder of parts in place of one file, which appears whole or not at all. Other processes write the parts,
 * each perhaps several times.
 *
 * Open it. An attempt at a part makes a folder of its own beside the draft path, and writes a file of that
 * path's name in it. Adopt one attempt at each part, prepare, commit and close. The folder then has
 * `part-00000.csv` and so on, and an empty `_SUCCESS`. Until the close all this is in a hidden folder. */
#pragma once

#include <glib.h>

typedef struct MrPartFolder MrPartFolder;

/* What is at the path must be nothing, a plain file, or such a folder. */
MrPartFolder *mr_part_folder_open (const char *path, GError **error);

/* Drops all that was not committed, or that the commit has replaced. */
void mr_part_folder_close (MrPartFolder *folder);

/* The absolute path that it will be published at. */
const char *mr_part_folder_target (const MrPartFolder *folder);

char *mr_part_folder_draft_path (const MrPartFolder *folder);

/* `attempt` names its folder. Parts count from 0, and one may have any number of files. */
gboolean mr_part_folder_adopt (MrPartFolder *folder, const char *attempt, guint part, GError **error);

gboolean mr_part_folder_prepare (MrPartFolder *folder, GError **error);
gboolean mr_part_folder_commit (MrPartFolder *folder, GError **error);
