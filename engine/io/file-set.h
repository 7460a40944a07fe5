/* Many files that are written in any order and published together, with few descriptors and little memory.
 *
 * Open, add and write, prepare, commit, close. The first few files are staged as any output is. The bytes of
 * the rest go to one spool without a name, and become files only in prepare, under hidden names. One thread
 * uses a set at a time. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/once.h"

enum { MR_LONGEST_SET_NAME = 220 }; /* of a file, in bytes: its hidden name is longer */

typedef struct MrFileSet MrFileSet;

/* Makes the folder, in which the spool is. By `name` a run finds what a killed one has left of the same set.
 */
MrFileSet *mr_file_set_open (const char *folder, const char *name, const MrCancel *cancel, GError **error);

/* As mr_output_once(), for all the files together. */
MrOnce *mr_file_set_once (MrFileSet *set);

/* Drops whatever was not committed. */
void mr_file_set_close (MrFileSet *set);

/* The file's number is mr_file_set_count() before the call. */
gboolean mr_file_set_add (MrFileSet *set, const char *path, GError **error);
gboolean mr_file_set_write (MrFileSet *set, guint file, MrText bytes, GError **error);

/* Has the commit remove a file, once the others are in place. The last named goes first. */
void mr_file_set_remove (MrFileSet *set, const char *path);

/* For files that mean something only together. Runs then commit the set in turn, and each calls `func` when
 * its turn comes, which may remove what the one before has published. */
void mr_file_set_take_turns (MrFileSet *set, void (*func) (void *data), void *data);

/* Makes all bytes durable. Fails if two paths lead to one file. */
gboolean mr_file_set_prepare (MrFileSet *set, GError **error);
gboolean mr_file_set_commit (MrFileSet *set, GError **error);

/* Of the files to write or remove. */
guint mr_file_set_count (const MrFileSet *set);

/* The absolute path, once the set is prepared. */
const char *mr_file_set_target (const MrFileSet *set, guint file);
