/* A saved group is its row of states, the size and bytes of each blob that the row has, and its head. */
#include "components/groups/groups.h"

MrGroups
mr_groups_new (const MrStateLayout *layout, guint32 room, MrArena *arena)
{
  return (MrGroups){ .layout = layout,
                     .states = mr_arena_alloc0 (arena, layout->size * room),
                     .heads = mr_arena_array (arena, MrText, room),
                     .heap = arena };
}

void
mr_groups_add (MrGroups *groups, const MrText *heads, guint32 count)
{
  MrText *added = groups->heads + groups->count;
  gsize size = 0;

  for (guint32 i = 0; i < count; i++)
    size += heads[i].size;

  char *to = mr_arena_bytes (groups->heap, size);
  for (guint32 i = 0; i < count; i++) {
    added[i] = (MrText){ to, heads[i].size };
    to = mr_copy_over (to, heads[i]);
  }
  groups->heap_used += size;
  groups->count += count;
}

gsize
mr_groups_size (const MrGroups *groups)
{
  return groups->count * (groups->layout->size + sizeof (MrText)) + groups->heap_used;
}

char *
mr_groups_resize (MrGroups *groups, MrBlob **blob, gsize kept, gsize size)
{
  const gsize align = G_ALIGNOF (MrBlob);

  if (!*blob || (*blob)->capacity < size) {
    gsize capacity = (MAX (size, *blob ? 2 * (*blob)->capacity : 0) + align - 1) & -align;
    char *start = mr_arena_reserve (groups->heap, align + sizeof (MrBlob) + capacity);
    MrBlob *larger = (MrBlob *) (start + (-(guintptr) start & (align - 1)));

    mr_arena_keep (groups->heap, larger->data + capacity);
    groups->heap_used += (gsize) (larger->data + capacity - start);
    larger->capacity = capacity;
    if (*blob)
      memcpy (larger->data, (*blob)->data, kept);
    *blob = larger;
  }
  (*blob)->size = size;
  return (*blob)->data;
}

static MrBlob **
blob_of (const MrGroups *groups, guint32 group, guint which)
{
  const MrStateLayout *layout = groups->layout;

  return (MrBlob **) (groups->states + group * layout->size
                      + g_array_index (layout->blob_offsets, gsize, which));
}

MrText
mr_groups_save (const MrGroups *groups, guint32 group, MrArena *arena)
{
  const MrStateLayout *layout = groups->layout;
  gsize size = layout->size + groups->heads[group].size;

  for (guint i = 0; i < layout->blob_offsets->len; i++) {
    const MrBlob *blob = *blob_of (groups, group, i);

    size += blob ? sizeof (guint64) + blob->size : 0;
  }

  char *start = mr_arena_bytes (arena, size);
  char *to = mr_copy_over (start, (MrText){ groups->states + group * layout->size, layout->size });
  for (guint i = 0; i < layout->blob_offsets->len; i++) {
    const MrBlob *blob = *blob_of (groups, group, i);

    if (blob) {
      mr_store_64 (to, blob->size);
      to = mr_copy_over (to + sizeof (guint64), (MrText){ blob->data, blob->size });
    }
  }
  mr_copy_over (to, groups->heads[group]);
  return (MrText){ start, size };
}

void
mr_groups_restore (MrGroups *groups, MrText saved)
{
  const MrStateLayout *layout = groups->layout;
  const char *from = saved.data + layout->size;

  memcpy (groups->states + groups->count * layout->size, saved.data, layout->size);
  for (guint i = 0; i < layout->blob_offsets->len; i++) {
    MrBlob **blob = blob_of (groups, groups->count, i);

    /* The old pointer says only that there was a blob. */
    if (*blob) {
      gsize size = mr_load_64 (from);

      *blob = NULL;
      memcpy (mr_groups_resize (groups, blob, 0, size), from + sizeof (guint64), size);
      from += sizeof (guint64) + size;
    }
  }
  mr_groups_add (groups, &(MrText){ from, (gsize) (saved.data + saved.size - from) }, 1);
}
