/* Variables that outlive one evaluation: those that the parts of a step's code share, the static fields of
 * routines, and what the engine gives a name. Threads may read one at the same time. */
#pragma once

#include "engine/data/column.h"
#include "engine/expr/kind.h"

typedef struct MrVariables MrVariables;
typedef struct MrRoutine MrRoutine;
struct MrRoutines;

typedef struct {
  char *name;
  MrJavaType type;
  MrValue value;
  MrValue *kept; /* what `value` borrows from, or NULL */
  MrVariables *owner;
  MrRoutine *routine; /* whose field it is, or NULL */
  gboolean is_final;
  gboolean is_per_row; /* a copy of a variable of the code for one row, made only if it is borrowed */
  guint column;        /* of a row that it stands for */
} MrVariable;

struct MrVariables {
  GPtrArray *all;
  GHashTable *by_name;
  GHashTable *census; /* a set that gets a copy of each name too, or NULL */
  gboolean borrowed;  /* the code of another step uses one */
  char *row;          /* `name.`, if they stand for a row */
  const MrSchema *schema;
  const MrColumn *columns; /* that have the row just now, or NULL */
  guint32 place;
};

MrVariables *mr_variables_new (void);
void mr_variables_free (MrVariables *variables);

/* A variable that is zero or null. It hides an earlier one of its name. */
MrVariable *mr_variables_add (MrVariables *variables, const char *name, MrJavaType type);

/* The `name.` that the variables of a row start with. */
char *mr_variables_row_prefix (const char *name);

/* Has each column be a variable called `name.column`, from when that is first looked for. The schema is
 * borrowed. */
void mr_variables_stand_for_row (MrVariables *variables, const char *name, const MrSchema *schema);

/* A variable that is first looked for from now on has its value too, until `columns` is set to NULL. */
void mr_variables_set_row (MrVariables *variables, const MrColumn *columns, guint32 row);

/* NULL if there is none. */
MrVariable *mr_variables_find (MrVariables *variables, const char *name);

/* Makes each zero or null again. */
void mr_variables_reset (MrVariables *variables);

/* The value is copied. */
void mr_variable_set (MrVariable *variable, const MrValue *value);

/* The name of a static field that may no longer be as its initialiser made it; or NULL, also for NULL. */
const char *mr_routines_find_changed_field (const struct MrRoutines *routines);

/* Whether it has more than its own bytes. */
static inline gboolean
mr_value_borrows (const MrValue *value)
{
  return !value->null
         && (value->type == MR_TYPE_STRING || value->type == MR_TYPE_BYTES || value->type == MR_TYPE_OBJECT
             || (value->type == MR_TYPE_DECIMAL && value->decimal.n_limbs));
}

/* What a variable of the type holds at first. */
static inline MrValue
mr_java_default (MrJavaType type)
{
  return (MrValue){ .type = mr_kind_holder (type.kind), .null = !type.primitive };
}
