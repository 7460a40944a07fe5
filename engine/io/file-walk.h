/* A reader's way through the files of a pattern: all of them, one share of them (share.h), or the pass that
 * makes an index.
 *
 * For each file that mr_file_walk_next() names, the reader opens it and begins it. It passes over the records
 * before the range, jumping to the mark and noting its own places on the way, gives those within, and leaves
 * the file at the first one beyond. To make an index is to pass over everything, and then to end the walk. */
#pragma once

#include "engine/io/input.h"
#include "engine/io/share.h"

typedef struct MrFileWalk MrFileWalk;

#define MR_NEVER G_MAXUINT64

/* Offsets in a file, as its framer counts them. Either may be MR_NEVER. */
typedef struct {
  guint64 start, end;
} MrFileRange;

/* A place between two records from which a framer can go on. All but the offset is the framer's own. */
typedef struct {
  guint64 offset, number, count, state[3];
} MrFrameMark;

/* `share` is NULL for the whole. A reader that `counts` through all files, for a limit or a key, also gets
 * the files before its share, unless an index has their count. */
MrFileWalk *mr_file_walk_new (const char *pattern, const MrShare *share, gboolean counts, GError **error);
void mr_file_walk_free (MrFileWalk *walk);

gboolean mr_file_walk_has_several (const MrFileWalk *walk);
gboolean mr_file_walk_makes_index (const MrFileWalk *walk);

/* NULL at the end. It lasts as long as the walk. `*count` is the reader's so far, which an index corrects. */
const char *mr_file_walk_next (MrFileWalk *walk, guint64 *count);

/* An offset stands for about `unit` bytes of the file. `framing` spells all that decides where its records
 * are, so that an index which was made otherwise is refused. */
gboolean mr_file_walk_begin (MrFileWalk *walk, MrInput *input, guint unit, const char *framing,
                             MrFileRange *range, GError **error);

/* A mark that lies after `offset` and before the range, or NULL. */
const MrFrameMark *mr_file_walk_mark (const MrFileWalk *walk, guint64 offset);

void mr_file_walk_note (MrFileWalk *walk, MrFrameMark mark);

/* Hands over the index. `count` stands for any files that were not reached. */
void mr_file_walk_end (MrFileWalk *walk, guint64 count);

/* Clears an error that is about the data at an offset outside the range, which another share reports. */
gboolean mr_file_range_disowns (MrFileRange range, guint64 offset, GError **error);
