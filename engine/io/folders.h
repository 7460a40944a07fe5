/* Making, syncing and reading folders. These give FALSE or NULL with errno. */
#pragma once

#include <glib.h>

/* Makes the names in the folder of `path` durable, or with `everything` its whole file system. */
gboolean mr_sync_folder_of (const char *path, gboolean everything);

/* Makes a folder and those above it, where they are missing. A power cut would take a new folder away with
 * all that was synced in it, so each is made durable, unless the caller will sync the whole file system. */
gboolean mr_make_folders (const char *path, gboolean syncs);

/* In no order. Unlike GDir, it never takes an error for the end. */
GPtrArray *mr_folder_names (const char *path);
