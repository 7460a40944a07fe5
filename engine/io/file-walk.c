#include "engine/io/file-walk.h"

#include "engine/data/error.h"
#include "engine/io/file-ops.h"
#include "engine/io/share-index.h"
#include "engine/io/sys.h"

struct MrFileWalk {
  GStrv paths;
  guint n_files, n_named;
  MrShare share; /* no count for the whole */
  gboolean counts;
  MrShareIndex *found, *given; /* of the files as they are; the latter may be NULL */
  guint64 total;               /* bytes */

  /* The current file. */
  guint64 base, size; /* its place among all the bytes */
  guint unit;
  MrFrameMark mark;        /* to jump to, or the last that was noted */
  guint next_cut, end_cut; /* while an index is made: the shares that start inside it, and lack a mark */
};

/* Where a share starts, by its number from 0. */
static guint64
cut_at (const MrFileWalk *self, guint share)
{
  return share < self->share.count ? (guint64) ((unsigned __int128) self->total * share / self->share.count)
                                   : MR_NEVER;
}

/* The files */

static gboolean
examine (const char *path, MrIndexedFile *file, GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  gboolean is_stream = mr_input_is_stream (path);
  struct stat status;

  if (!is_stream && stat (path, &status) != 0)
    return mr_sys_fail (error, path, "open it");
  if (is_stream || !S_ISREG (status.st_mode))
    return mr_fail (error, MR_ERROR_INVALID, "%s: is not a plain file, so it cannot be read in shares",
                    mr_input_show (path));
  *file = (MrIndexedFile){ mr_share_index_hash (name, strlen (name)), status.st_size,
                           .modified = mr_modified_time (&status) };
  return TRUE;
}

static gboolean
check_index (const MrFileWalk *self, GError **error)
{
  const MrShareIndex *given = self->given;

  if (given->n_shares != self->share.count)
    return mr_fail (error, MR_ERROR_INVALID,
                    "the index is for %" G_GUINT64_FORMAT " partitions, not for %u. Make it anew",
                    given->n_shares, self->share.count);
  if (given->n_files != self->n_files)
    return mr_fail (error, MR_ERROR_INVALID,
                    "the index is of other files: of %" G_GUINT64_FORMAT ", not of %u. Make it anew",
                    given->n_files, self->n_files);
  for (guint i = 0; i < self->n_files; i++) {
    const MrIndexedFile *then = &given->files[i], *now = &self->found->files[i];

    if (then->name != now->name || then->size != now->size || then->modified != now->modified)
      return mr_fail (error, MR_ERROR_INVALID, "%s: %s. Make it anew", self->paths[i],
                      then->name != now->name ? "the index is of another file"
                                              : "has changed since the index was made");
  }
  return TRUE;
}

static gboolean
measure (MrFileWalk *self, GError **error)
{
  self->found = mr_share_index_new (self->share.made ? self->share.count : 0, self->n_files);
  for (guint i = 0; i < self->n_files; i++) {
    if (!examine (self->paths[i], &self->found->files[i], error))
      return FALSE;
    self->total += self->found->files[i].size;
  }
  return !self->share.index
         || ((self->given = mr_share_index_read (self->share.index, error)) && check_index (self, error));
}

MrFileWalk *
mr_file_walk_new (const char *pattern, const MrShare *share, gboolean counts, GError **error)
{
  MrFileWalk *self = g_new (MrFileWalk, 1);

  *self = (MrFileWalk){ mr_input_expand (pattern, error), .share = share ? *share : (MrShare){ 0 },
                        .counts = counts };
  self->n_files = self->paths ? g_strv_length (self->paths) : 0;
  if (self->paths && (!share || measure (self, error)))
    return self;
  mr_file_walk_free (self);
  return NULL;
}

void
mr_file_walk_free (MrFileWalk *self)
{
  g_clear_pointer (&self->found, mr_share_index_free);
  g_clear_pointer (&self->given, mr_share_index_free);
  g_strfreev (self->paths);
  g_free (self);
}

gboolean
mr_file_walk_has_several (const MrFileWalk *self)
{
  return self->n_files > 1;
}

gboolean
mr_file_walk_makes_index (const MrFileWalk *self)
{
  return self->share.made != NULL;
}

/* Making an index */

static guint64
offset_of (const MrFileWalk *self, guint64 cut)
{
  return (cut - MIN (cut, self->base)) / self->unit;
}

static void
settle_cuts (MrFileWalk *self, guint64 offset)
{
  for (; self->next_cut < self->end_cut && offset_of (self, cut_at (self, self->next_cut)) <= offset;
       self->next_cut++)
    self->found->marks[self->next_cut] = self->mark;
}

void
mr_file_walk_note (MrFileWalk *self, MrFrameMark mark)
{
  if (!self->share.made)
    return;
  settle_cuts (self, mark.offset);
  self->mark = mark;
}

static MrFileRange
range_to_index (MrFileWalk *self, gboolean is_compressed)
{
  while (cut_at (self, self->end_cut) < self->base + self->size)
    self->end_cut++;
  if (self->counts)
    return (MrFileRange){ MR_NEVER, MR_NEVER };
  if (is_compressed || self->end_cut == self->next_cut)
    return (MrFileRange){ MR_NEVER, 0 };
  return (MrFileRange){ MR_NEVER, offset_of (self, cut_at (self, self->end_cut - 1)) };
}

void
mr_file_walk_end (MrFileWalk *self, guint64 count)
{
  while (mr_file_walk_next (self, &count))
    ;
  *self->share.made = mr_share_index_write (self->found);
}

/* Reading a share */

/* An empty file counts as the byte that follows it. */
static gboolean
lies_before (const MrFileWalk *self)
{
  return self->base + MAX (self->size, 1) <= cut_at (self, self->share.number - 1);
}

static gboolean
is_wanted (const MrFileWalk *self)
{
  guint64 start = cut_at (self, self->share.number - 1), end = cut_at (self, self->share.number);

  return start < end && self->base < end && (!lies_before (self) || (self->counts && !self->given));
}

static MrFileRange
range_of_share (const MrFileWalk *self, gboolean is_compressed)
{
  guint64 start = cut_at (self, self->share.number - 1), end = cut_at (self, self->share.number);
  guint64 middle = self->base + self->size / 2;

  if (lies_before (self) || (is_compressed && middle < start))
    return (MrFileRange){ MR_NEVER, self->counts ? MR_NEVER : 0 };
  if (is_compressed)
    return middle < end ? (MrFileRange){ 0, MR_NEVER } : (MrFileRange){ MR_NEVER, 0 };
  return (MrFileRange){ offset_of (self, start),
                        end < self->base + self->size ? offset_of (self, end) : MR_NEVER };
}

const char *
mr_file_walk_next (MrFileWalk *self, guint64 *count)
{
  settle_cuts (self, MR_NEVER);
  self->mark = (MrFrameMark){ 0 };
  while (self->n_named < self->n_files) {
    guint file = self->n_named++;

    if (!self->found)
      return self->paths[file];
    self->base += self->size;
    self->size = self->found->files[file].size;
    if (!self->share.made && !is_wanted (self))
      continue;
    if (self->given && self->counts)
      *count = self->given->files[file].count_before;
    self->found->files[file].count_before = *count;
    return self->paths[file];
  }
  return NULL;
}

gboolean
mr_file_walk_begin (MrFileWalk *self, MrInput *input, guint unit, const char *framing, MrFileRange *range,
                    GError **error)
{
  *range = (MrFileRange){ 0, MR_NEVER };
  if (!self->found)
    return TRUE;

  guint file = self->n_named - 1;
  gboolean is_compressed = mr_input_is_compressed (input);
  self->unit = unit;
  self->found->files[file].framing = mr_share_index_hash (framing, strlen (framing)) ^ self->counts;
  *range = self->share.made ? range_to_index (self, is_compressed) : range_of_share (self, is_compressed);
  if (!self->given)
    return TRUE;
  if (!is_compressed && range->start > 0)
    self->mark = self->given->marks[self->share.number - 1];
  return self->given->files[file].framing == self->found->files[file].framing
         || mr_fail (error, MR_ERROR_INVALID,
                     "%s: the index was made with other parameters for finding its records. Make it anew",
                     self->paths[file]);
}

const MrFrameMark *
mr_file_walk_mark (const MrFileWalk *self, guint64 offset)
{
  return self->given && self->mark.offset > offset ? &self->mark : NULL;
}

gboolean
mr_file_range_disowns (MrFileRange range, guint64 offset, GError **error)
{
  if ((offset >= range.start && offset < range.end) || !g_error_matches (*error, MR_ERROR, MR_ERROR_DATA))
    return FALSE;
  g_clear_error (error);
  return TRUE;
}
