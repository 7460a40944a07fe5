/* The inside of a scope: finding a column, a member or a condition by name. */
#pragma once

#include "engine/expr/code.h"

/* The way from a schema down to a field, or to one of a field's conditions. */
typedef struct MrPath MrPath;
struct MrPath {
  const MrPath *parent; /* NULL for a field of the schema itself */
  guint member;
  const MrField *field;
  const MrCondition *condition;
  const MrField *list;    /* the outermost list that it is inside of, or NULL */
  gboolean nested;        /* inside a struct that is not spliced */
  const MrPath *namesake; /* another path with the same name */
};

typedef struct {
  char *name;
  const char *alias; /* or NULL */
  MrSchema *schema;
  guint tier; /* a bare name is looked for in the lowest tier first */
} MrScopeRow;

struct MrScope {
  const MrEnv *env;
  GArray *rows;         /* of MrScopeRow, by slot */
  GPtrArray *variables; /* of MrVariables, the nearest first */
  MrFarVariables far;
  guint tier;
  gboolean has_record;
  guint record_slot, record_column;
  /* Built as names are looked for, so one thread compiles in a scope at a time. */
  GHashTable *indexes;
  MrArena *arena;
};

/* The best match for a name, and a rival that is as good. Start with all zeros. */
typedef struct {
  const MrPath *path, *rival;
  guint slot, rival_slot;
  guint rank;
} MrScopeMatch;

/* Improves `match` with the fields and conditions at any depth of a schema that the scope keeps alive. */
void mr_scope_search (const MrScope *scope, const MrSchema *schema, guint slot, const char *name,
                      MrScopeMatch *match);

/* Looks in every row. */
MrScopeMatch mr_scope_find (const MrScope *scope, const char *name);

/* The nearest first, until a visit gives TRUE. */
void mr_scope_visit_variables (const MrScope *scope, MrVariablesVisit visit, void *data);

/* NULL if there is none. */
MrVariable *mr_scope_find_variable (const MrScope *scope, const char *name);

/* The slot, or -1. */
int mr_scope_find_row (const MrScope *scope, const char *name);

static inline const MrScopeRow *
mr_scope_row (const MrScope *scope, guint slot)
{
  return &g_array_index (scope->rows, MrScopeRow, slot);
}

/* Adds every name in the schema, as expressions spell it. */
void mr_scope_list_names (const MrScope *scope, const MrSchema *schema, GPtrArray *names);

/* A name as expressions spell it, with _ for each hyphen. */
char *mr_scope_spell (const char *name, MrArena *arena);
