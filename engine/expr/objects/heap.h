/* Where a run's objects are counted. It lasts until its environment and its last object are gone. */
#pragma once

#include "engine/expr/objects/class.h"

MrHeap *mr_heap_new (gsize limit);
void mr_heap_release (MrHeap *heap);

/* The bytes that its objects hold. Up to 1 MiB of what other threads have made may be missing. */
gsize mr_heap_size (const MrHeap *heap);

/* As mr_object_new(), by kind. */
void *mr_object_allocate (MrCall *call, MrKind kind);

/* A call that no code has made, for the engine's own work with objects. The limit does not hold for it. */
#define MR_CALL_APART(env_, arena_)                                                                          \
  (&(MrCall){ .arena = (arena_), .frame = &(MrFrame){ .env = (env_) }, .faults = &(MrFaults){ 0 } })
