/* Finds the files of a folder that are complete: those that are there, and those that come.
 *
 * A file is complete if nobody has it open for writing, and it was either renamed into the folder or has not
 * changed for a quiet time. Events only say where to look; the folder is also listed from time to time, and
 * whenever events may have been lost. Folders and symbolic links are passed over. */
#pragma once

#include "engine/io/cancel.h"

#include <sys/stat.h>

typedef struct MrWatcher MrWatcher;

/* Everything in it outlives the watcher. Times are in milliseconds. */
typedef struct {
  const char *folder;
  gint64 quiet_time, rescan_time;
  gboolean (*wants) (void *data, const char *name, GError **error); /* FALSE also with an error */
  void (*warn) (void *data, const char *message);
  void *data;
} MrWatchOptions;

/* A complete file. While it is open, it is locked against other watchers. */
typedef struct {
  char *name, *path;
  int fd; /* -1 if it cannot be opened */
  struct stat status;
} MrDrop;

MrWatcher *mr_watcher_new (const MrWatchOptions *options, GError **error);
void mr_watcher_free (MrWatcher *watcher);

/* The file that has waited longest; or NULL after `millis`, or with an error. */
MrDrop *mr_watcher_next (MrWatcher *watcher, gint64 millis, const MrCancel *cancel, GError **error);

/* Whether a file has changed within the quiet time. */
gboolean mr_watcher_is_busy (const MrWatcher *watcher);

/* Has a file that was given, and is still there, given again once it has been quiet. */
void mr_watcher_put_back (MrWatcher *watcher, const char *name);

/* Whether nobody has written to the file, or is about to, and no other file has taken `path`. */
gboolean mr_drop_is_unchanged (const MrDrop *drop, const char *path);

void mr_drop_free (MrDrop *drop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDrop, mr_drop_free)
