/* The record of an append that is under way, and what becomes of one that was never finished. For append.c.
 */
#pragma once

#include "engine/io/ledger-key.h"
#include "engine/io/staged.h"

/* Inode numbers are reused, so the time of birth counts too where the file system has it. */
typedef struct {
  guint64 inode, born_seconds, born_nanoseconds;
} MrFileIdentity;

/* Of `fd` if the path is empty. FALSE with errno. */
gboolean mr_file_identify (int fd, const char *path, MrFileIdentity *identity, guint64 *size);

typedef struct {
  const char *name; /* of the target, for messages */
  char *folder, *path;
  const MrCancel *cancel;

  /* The target, while it is locked; else `fd` is -1. */
  int fd;
  MrFileIdentity file;
  guint64 old_size;
} MrJournal;

/* `staged` outlives the result. */
MrJournal mr_journal_for (const MrStaged *staged, const MrCancel *cancel);
void mr_journal_clear (MrJournal *journal);

gboolean mr_journal_is_about (const MrJournal *journal, const MrFileIdentity *file);

/* Settles the journal that an earlier append to the target has left, if any, which may lower `old_size`. */
gboolean mr_journal_recover (MrJournal *journal, GError **error);

/* Settles those with keys that appends to any file of the folder have left. The target is not locked. */
gboolean mr_journal_sweep (const MrJournal *journal, GError **error);

/* Makes the `size` staged bytes the journal, which stays locked, and then adds the lead and them to the
 * target. `entry` may be NULL. */
gboolean mr_journal_apply (const MrJournal *journal, MrStaged *staged, guint64 size, MrText lead,
                           const MrLedgerEntry *entry, GError **error);

/* One of these follows: the first keeps the bytes, and the second, which gives FALSE with errno, cuts them
 * off. */
gboolean mr_journal_remove (const MrJournal *journal, GError **error);
gboolean mr_journal_cut_back (const MrJournal *journal);
