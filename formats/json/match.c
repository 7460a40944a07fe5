#include "formats/json/match.h"

#include "formats/json/cut-kernel.h"
#include "formats/json/filter.h"

enum { MOST_TRAIL_KEYS = 40 };

#define BIT(n) (G_GUINT64_CONSTANT (1) << (n))

/* A loop in which `step` is each that the states hold. */
#define EACH_BIT(step, path, states)                                                                         \
  for (MrJsonStates rest = (states) & (BIT ((path)->n_steps) - 1); rest; rest &= rest - 1)                   \
    for (const MrJsonStep *step = &(path)->steps[__builtin_ctzll (rest)]; step; step = NULL)

/* States */

static gboolean
is_unwrapped (const MrJsonPath *path, MrJsonStates states, int first)
{
  return path->unwraps && states & BIT (path->n_steps) && first == '[';
}

static gboolean
ends_path (const MrJsonPath *path, MrJsonStates states, int first)
{
  /* A null in place of an array has no entries. */
  gboolean stands_for_entries =
      path->unwraps && (first == '[' || (first == 'n' && path->n_steps && !path->sees_through));

  return states & BIT (path->n_steps + 1) || (states & BIT (path->n_steps) && !stands_for_entries);
}

gboolean
mr_json_leads_inside (const MrJsonPath *path, MrJsonStates states, int first)
{
  return mr_json_opens (first) && (states & (BIT (path->n_steps) - 1) || is_unwrapped (path, states, first));
}

/* The step whose selectors give the order, or NULL if the document does. */
static const MrJsonStep *
ordering_step (const MrJsonPath *path, MrJsonStates states)
{
  guint first = __builtin_ctzll (states);

  return states == BIT (first) && first < path->n_steps && path->steps[first].reorders
                 && !path->steps[first].descends && !path->sees_through
             ? &path->steps[first]
             : NULL;
}

static gboolean
needs_count (const MrJsonPath *path, MrJsonStates states)
{
  EACH_BIT (step, path, states)
    if (step->counts)
      return TRUE;
  return FALSE;
}

/* Where a path sees through arrays, any other value is the one entry of an array to an index or a filter. */
static gboolean
takes_as_entry (const MrJsonPath *path, const MrJsonStep *step, int first)
{
  return path->sees_through && first != '[' && !step->descends && step->count == 1
         && (step->filters || step->selectors->kind == MR_SELECT_INDEX);
}

gboolean
mr_json_needs_whole (const MrJsonPath *path, MrJsonStates states, int first)
{
  EACH_BIT (step, path, states)
    if (takes_as_entry (path, step, first))
      return TRUE;
  return states
         && (path->tests_root || ends_path (path, states, first) || ordering_step (path, states)
             || (first == '[' && needs_count (path, states)));
}

gboolean
mr_json_tests_children (const MrJsonPath *path, MrJsonStates states)
{
  EACH_BIT (step, path, states)
    if (step->filters)
      return TRUE;
  return FALSE;
}

gboolean
mr_json_takes_all (const MrJsonPath *path, MrJsonStates states)
{
  const MrJsonStep *last = path->n_steps ? &path->steps[path->n_steps - 1] : NULL;

  if (states == BIT (path->n_steps))
    return path->unwraps;
  return last && states == BIT (path->n_steps - 1) && !last->descends && last->count == 1
         && last->selectors->kind == MR_SELECT_ALL && !path->unwraps;
}

static gint64
from_start (gint64 index, gint64 count)
{
  return index < 0 ? index + count : index;
}

static gboolean
is_in_slice (const MrJsonSelector *slice, gint64 index, gint64 count)
{
  gint64 start = from_start (slice->start, count), end = from_start (slice->end, count);

  if (slice->stride > 0)
    return index >= start && index < end && (index - MAX (start, 0)) % slice->stride == 0;
  return slice->stride < 0 && index <= start && index > end
         && (MIN (start, count - 1) - index) % slice->stride == 0;
}

static gboolean
selects (const MrJsonSearch *search, const MrJsonSelector *selector, const MrJsonCursor *cursor, gint64 count)
{
  const MrJsonScanner *scanner = &search->scanner;

  switch (selector->kind) {
  case MR_SELECT_NAME:
    return cursor->is_object && mr_text_equal (selector->name, cursor->key);
  case MR_SELECT_INDEX:
    return !cursor->is_object && from_start (selector->start, count) == cursor->index;
  case MR_SELECT_SLICE:
    return !cursor->is_object && is_in_slice (selector, cursor->index, count);
  case MR_SELECT_FILTER:
    return mr_json_test (selector->test, (MrText){ scanner->at, scanner->end - scanner->at }, search->root,
                         scanner->arena);
  default:
    return TRUE;
  }
}

/* Trails */

static int
last_state (MrJsonStates states)
{
  return states ? 63 - __builtin_clzll (states) : -1;
}

void
mr_json_visit (const MrJsonSearch *search, MrJsonStates states, int first)
{
  MrJsonTrail *trail = search->trail;

  if (!trail || !states || last_state (states) < trail->step)
    return;
  if (last_state (states) > trail->step) {
    g_ptr_array_set_size (trail->keys, 0);
    *trail = (MrJsonTrail){ .step = last_state (states), .keys = trail->keys };
  }
  trail->met_scalar |= !mr_json_opens (first) && first != 'n';
}

static void
note_child (MrJsonTrail *trail, const MrJsonCursor *cursor)
{
  trail->met_entries |= !cursor->is_object;
  if (!cursor->is_object || trail->keys->len == MOST_TRAIL_KEYS)
    return;
  for (guint i = 0; i < trail->keys->len; i++)
    if (mr_text_equal (mr_text_of (trail->keys->pdata[i]), cursor->key))
      return;
  g_ptr_array_add (trail->keys, g_strndup (cursor->key.data, cursor->key.size));
}

MrJsonStates
mr_json_child_states (const MrJsonSearch *search, MrJsonStates states, const MrJsonCursor *cursor,
                      gint64 count)
{
  const MrJsonPath *path = search->path;
  MrJsonStates next =
      is_unwrapped (path, states, cursor->is_object ? '{' : '[') ? BIT (path->n_steps + 1) : 0;

  if (search->trail && states && last_state (states) == search->trail->step)
    note_child (search->trail, cursor);
  EACH_BIT (step, path, states) {
    MrJsonStates own = BIT (step - path->steps);

    if (step->descends || (path->sees_through && step->only_names && !cursor->is_object))
      next |= own;
    for (guint i = 0; i < step->count && !(next & own << 1); i++)
      next |= selects (search, &step->selectors[i], cursor, count) ? own << 1 : 0;
  }
  return next;
}

/* Searching */

typedef struct {
  MrJsonCursor cursor;
  const char *start;
} Child;

static gboolean
search_in_order (MrJsonSearch *search, const MrJsonStep *step, MrJsonStates states, MrJsonPlace *place)
{
  MrJsonScanner *scanner = &search->scanner;
  MrJsonCursor cursor = mr_json_enter (scanner);
  Child *children = NULL;
  guint32 count = 0;

  while (mr_json_next (scanner, &cursor)) {
    mr_arena_append (scanner->arena, children, count, ((Child){ cursor, scanner->at }));
    if (search->trail && last_state (states) == search->trail->step)
      note_child (search->trail, &cursor);
    if (!mr_json_skip_value (scanner))
      return FALSE;
  }
  if (cursor.failed)
    return FALSE;

  const char *end = scanner->at;
  for (const MrJsonSelector *selector = step->selectors; selector < step->selectors + step->count; selector++)
    for (guint32 i = 0; i < count; i++) {
      const Child *child = &children[selector->stride < 0 ? count - 1 - i : i];

      scanner->at = child->start;
      if (selects (search, selector, &child->cursor, count) && !mr_json_search (search, states << 1, place))
        return FALSE;
    }
  scanner->at = end;
  return TRUE;
}

static gboolean
search_inside (MrJsonSearch *search, MrJsonStates states, MrJsonPlace *outer)
{
  MrJsonScanner *scanner = &search->scanner;
  MrJsonCursor cursor = mr_json_enter (scanner);
  MrJsonPlace own = { .outer = outer, .start = scanner->at }, *place = cursor.is_object ? &own : outer;
  const MrJsonStep *ordering = ordering_step (search->path, states);

  if (ordering)
    return search_in_order (search, ordering, states, place);

  gint64 count =
      !cursor.is_object && needs_count (search->path, states) ? mr_json_count_children (*scanner) : 0;
  while (mr_json_next (scanner, &cursor))
    if (!mr_json_search (search, mr_json_child_states (search, states, &cursor, count), place))
      return FALSE;
  return !cursor.failed;
}

static MrJsonStates
apply_to_itself (const MrJsonSearch *search, MrJsonStates states, int first)
{
  const MrJsonPath *path = search->path;

  for (guint i = 0; i < path->n_steps; i++)
    if (states & BIT (i) && takes_as_entry (path, &path->steps[i], first)) {
      mr_json_visit (search, states, '[');
      states &= ~BIT (i);
      states |= selects (search, path->steps[i].selectors, &(MrJsonCursor){ 0 }, 1) ? BIT (i + 1) : 0;
    }
  return states;
}

gboolean
mr_json_skim_value (MrJsonScanner *scanner)
{
  MrJsonSpan span;
  MrJsonCuts cuts = { .spans = &span, .most = 1 };

  if (!mr_json_opens (mr_json_peek (scanner)))
    return mr_json_skip_value (scanner);
  MR_KERNELS (mr_json_cut_kernels)->cut ((MrText){ scanner->at, scanner->end - scanner->at }, &cuts);
  scanner->at += cuts.count ? span.end : 0;
  return cuts.count > 0;
}

gboolean
mr_json_search (MrJsonSearch *search, MrJsonStates states, MrJsonPlace *place)
{
  MrJsonScanner *scanner = &search->scanner;

  if (!states)
    return search->skims ? mr_json_skim_value (scanner) : mr_json_skip_value (scanner);

  int first = mr_json_peek (scanner);
  const char *start = scanner->at;

  if (search->path->sees_through)
    states = apply_to_itself (search, states, first);

  gboolean is_match = ends_path (search->path, states, first);
  gboolean leads_inside = mr_json_leads_inside (search->path, states, first);

  mr_json_visit (search, states, first);
  if ((is_match || !leads_inside) && !mr_json_skip_value (scanner))
    return FALSE;
  if (is_match && (search->ended = !search->take (search, (MrText){ start, scanner->at - start }, place)))
    return FALSE;
  if (!leads_inside)
    return TRUE;
  scanner->at = start;
  return search_inside (search, states, place);
}

void
mr_json_found_add (MrJsonFound *found, MrText match, MrArena *arena)
{
  if (found->count++ == 0) {
    found->first = match;
    return;
  }
  found->rest = mr_arena_extend (arena, found->rest, found->count - 2, sizeof match);
  found->rest[found->count - 2] = match;
}

static gboolean
add_found (MrJsonSearch *search, MrText match, MrJsonPlace *place)
{
  MrJsonFound *found = search->data;
  MrArena *arena = search->scanner.arena;

  if (search->path->measures && !(match = mr_json_length (match, arena)).data)
    return TRUE;
  mr_json_found_add (found, match, arena);
  return found->count < found->most && !search->path->is_single;
}

void
mr_json_find (const MrJsonPath *path, MrJsonStates states, MrText value, MrText root, MrArena *arena,
              MrJsonFound *found)
{
  MrJsonSearch search = { .path = path,
                          .scanner = mr_json_scanner (value, arena),
                          .root = root,
                          .take = add_found,
                          .data = found,
                          .skims = TRUE };

  if (found->count < found->most)
    mr_json_search (&search, states, NULL);
}
