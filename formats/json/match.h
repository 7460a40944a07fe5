/* Finds what a JSONPath matches, in one pass over the text and with no tree.
 *
 * Each value has a set of states: the steps of the path that apply to its children, or that the path ends
 * there. Those of a child follow from its parent's, so a reader that streams can go down by itself, and hand
 * over to mr_json_search() wherever it has a value whole. Matches come in the order of the document and once
 * each, except that a union or a backward slice has its own order where no `..` is before it. */
#pragma once

#include "formats/json/path.h"
#include "formats/json/scan.h"

/* Bit N is step N. The bit after the last step's is a match, and the next an entry of one. */
typedef guint64 MrJsonStates;

enum { MR_JSON_START = 1 };

/* An object around the value at hand, or the root. */
typedef struct MrJsonPlace MrJsonPlace;
struct MrJsonPlace {
  MrJsonPlace *outer;
  const char *start; /* NULL if it is not in memory */
  void *notes;       /* for whoever takes the matches; at first NULL */
};

/* How far a path that has no match came, and what was there. */
typedef struct {
  int step;             /* the last that any value reached, or -1 */
  gboolean met_scalar;  /* other than null */
  gboolean met_entries; /* of an array */
  GPtrArray *keys;      /* the first few */
} MrJsonTrail;

typedef struct MrJsonSearch MrJsonSearch;
struct MrJsonSearch {
  const MrJsonPath *path;
  MrJsonScanner scanner;
  MrText root;        /* for filters that refer to it; more text may follow the value */
  MrJsonTrail *trail; /* or NULL */
  /* Takes a match as it is written. FALSE ends the search. */
  gboolean (*take) (MrJsonSearch *search, MrText match, MrJsonPlace *place);
  void *data;
  gboolean ended; /* by `take` */
  gboolean skims; /* what leads to no match is not checked, since something else does that */
};

/* Takes the value that the scanner is at. FALSE if it is not JSON, or if the search was ended. */
gboolean mr_json_search (MrJsonSearch *search, MrJsonStates states, MrJsonPlace *place);

/* As mr_json_skip_value(), but far faster, since it goes by the brackets of an object or array alone. */
gboolean mr_json_skim_value (MrJsonScanner *scanner);

/* Matches, as they are written. */
typedef struct {
  MrText first, *rest;
  guint32 count, most;
} MrJsonFound;

static inline MrText
mr_json_found_at (const MrJsonFound *found, guint32 i)
{
  return i ? found->rest[i - 1] : found->first;
}

void mr_json_found_add (MrJsonFound *found, MrText match, MrArena *arena);

/* Adds the matches in a value, until there are `most`. It does not tell whether the value is JSON. */
void mr_json_find (const MrJsonPath *path, MrJsonStates states, MrText value, MrText root, MrArena *arena,
                   MrJsonFound *found);

/* For a reader that streams. `first` is a value's first byte. */

/* Whether a match may lie inside the value. */
gboolean mr_json_leads_inside (const MrJsonPath *path, MrJsonStates states, int first);

/* Whether only mr_json_search() can tell its matches. */
gboolean mr_json_needs_whole (const MrJsonPath *path, MrJsonStates states, int first);

/* Whether its children must be in memory to get their states. */
gboolean mr_json_tests_children (const MrJsonPath *path, MrJsonStates states);

/* Whether each object in this array is a match, and holds no other. */
gboolean mr_json_takes_all (const MrJsonPath *path, MrJsonStates states);

/* The states of the child that the cursor is at. The scanner is at it too, if it is tested. `count` is the
 * length of an array, where that is known. */
MrJsonStates mr_json_child_states (const MrJsonSearch *search, MrJsonStates states,
                                   const MrJsonCursor *cursor, gint64 count);

/* Notes a value on the search's trail, which mr_json_child_states() does for its children. */
void mr_json_visit (const MrJsonSearch *search, MrJsonStates states, int first);
