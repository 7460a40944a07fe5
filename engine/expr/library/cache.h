/* Compiled patterns by their text. Each thread has its own, so using one takes no lock. */
#pragma once

#include "engine/expr/library/function.h"

/* One for each sort of pattern, as a static variable. */
typedef struct {
  GPrivate entries; /* MR_CACHE_ENTRIES */
  gpointer (*compile) (MrText pattern, GError **error);
  GDestroyNotify free;
} MrCache;

void mr_cache_entries_free (gpointer entries);
#define MR_CACHE_ENTRIES G_PRIVATE_INIT (mr_cache_entries_free)

/* The compiled pattern, which lasts until the next call. NULL if it is wrong, which fails the row. */
gpointer mr_cache_get (MrCache *cache, MrCall *call, MrText pattern);
