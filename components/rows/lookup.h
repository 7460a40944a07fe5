/* One <lookup> of a map: its parameters, and how its rows get into an index. join.h probes it.
 *
 * Bind the lookups in order, say what they need once all the map's expressions are compiled, open, and let
 * the engine fill the inlet. */
#pragma once

#include "engine/run/exchange.h"
#include "engine/store/index.h"
#include "engine/store/keys.h"
#include "engine/store/pack.h"

typedef enum { MR_MATCH_UNIQUE, MR_MATCH_FIRST, MR_MATCH_LAST, MR_MATCH_ALL } MrMatchMode;
typedef enum { MR_RELOAD_NEVER, MR_RELOAD_ALWAYS, MR_RELOAD_NEW_KEYS } MrReload;

typedef struct {
  const MrNode *node;
  char *column, *source;
  gboolean ignore_case, same_scale;

  const MrExpr *value;
} MrLookupKey;

typedef struct {
  const MrNode *node;
  MrStep *inlet;
  char *as, *filter_source, *accept_source, *before_source;
  int is_inner, mode, reload, drops_refused, errors_are_fatal;
  gboolean nulls_match, spans_turns;
  GPtrArray *keys; /* of MrLookupKey */
  GPtrArray *defaults;

  guint slot;
  MrKeys *own_keys, *probe_keys; /* over the lookup's columns, and over the keys' values */
  const MrExpr *load_filter;     /* the filter, if it reads nothing but the lookup's row */
  const MrExpr *pair_filter;     /* the filter otherwise */
  const MrExpr *accept, *before;
  const MrPacker *packer;
  MrArena *arena;
  MrColumn *blank;       /* one row: what stands in for a match */
  MrText blank_row;      /* the same, packed */
  gboolean shows_misses; /* something reads its columns in rows that it has no match for */

  /* From open to close, or to the end of the turns that it spans. */
  MrIndex *index;
  GTree *known; /* what reloading has found, by key; or NULL */
  MrArena *known_arena;
} MrLookup;

extern const MrParam mr_lookup_params[];
extern const MrExchange mr_lookup_exchange;

/* Compiles the keys' values in `scope`, and then adds the lookup's row to it. */
gboolean mr_lookup_bind (MrStep *map, MrLookup *lookup, MrScope *scope, GError **error);

/* As mr_expr_mark_used(), for all that it evaluates for a row of the map. */
void mr_lookup_mark_used (const MrLookup *lookup, guint slot, gboolean *used);

/* `used` says which of the lookup's columns the map's expressions read. */
void mr_lookup_need (MrLookup *lookup, gboolean *used);

gboolean mr_lookup_is_on_demand (const MrStep *inlet);
gboolean mr_lookup_open (MrStep *map, MrLookup *lookup, GError **error);

/* Starts it afresh. */
gboolean mr_lookup_empty (MrLookup *lookup, GError **error);
gboolean mr_lookup_collected (MrStep *inlet, GError **error);
void mr_lookup_close (MrLookup *lookup);

/* `rows` without those that can match nothing, because a part of their key is null. */
MrRows mr_lookup_matchable (const MrLookup *lookup, const MrKeys *keys, const MrColumn *columns, MrRows rows,
                            MrArena *arena);
