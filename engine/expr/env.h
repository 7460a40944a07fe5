/* What expressions see of the run that they are part of: its contexts, its globalMap and its time zone.
 * Any number of threads may read at once. The engine runs whatever writes on its own. */
#pragma once

#include "engine/data/value.h"
#include "engine/expr/sequences.h"
#include "engine/io/cancel.h"

typedef struct MrEnv MrEnv;
typedef struct MrHeap MrHeap;
typedef struct MrRoutines MrRoutines;

/* What logs and code know one execution of a job by. It changes when a child job runs again. */
typedef struct {
  const char *pid, *father_pid, *root_pid; /* of this one, of its caller and of the outermost; never NULL */
  const char *father_node;                 /* the calling step, or NULL */
  const char *project, *version, *id;
  const char *context_name;
  gint64 started; /* a timestamp */
} MrIdentity;

typedef struct {
  const char *job_name;
  const MrIdentity *identity; /* borrowed; NULL outside a run */
  GTimeZone *zone;            /* NULL for UTC */
  gboolean wrap_overflow;     /* whole numbers wrap as in Java, where by default the row is bad */
  gsize object_memory;    /* the most that lists, arrays and other objects may take together; 0 for 1 GiB */
  gboolean lenient_dates; /* SimpleDateFormat reads as Java's does, where by default it is strict */
  MrSequences *sequences; /* borrowed from the job that calls this one; NULL to have its own */
  /* From a path as code spells it to one that can be opened, to be freed. NULL if they are the same. */
  char *(*resolve_path) (const char *path, gconstpointer data);
  /* Whether code may read that file or, for NULL, change any. NULL if it may do all. */
  gboolean (*admits) (const char *path, gconstpointer data, GError **error);
  gconstpointer path_data;
  const MrCancel *cancel;             /* stops code that loops or waits; may be NULL */
  struct MrCodeWatcher *code_watcher; /* see code.h; or NULL */
} MrEnvSettings;

MrEnv *mr_env_new (const MrEnvSettings *settings);
void mr_env_free (MrEnv *env);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrEnv, mr_env_free)

/* For a job that runs again: empties globalMap, and takes other sequences, or with NULL new ones. */
void mr_env_restart (MrEnv *env, MrSequences *sequences);

const MrEnvSettings *mr_env_settings (const MrEnv *env);
MrHeap *mr_env_heap (const MrEnv *env);

/* Takes the source of a class of static methods, for code that is compiled from now on. It fails only if the
 * class has no name, or one that is taken. */
gboolean mr_env_add_routine (MrEnv *env, MrText source, GError **error);

/* NULL if there are none. */
MrRoutines *mr_env_routines (const MrEnv *env);

/* The first call for a name declares the variable and fixes its type. The value, null or not, is copied.
 * NULL in its place takes the variable away, which no compiled expression may name. */
void mr_env_set_context (MrEnv *env, const char *name, const MrValue *value);

/* NULL if there is no such variable. */
const MrValue *mr_env_context (const MrEnv *env, const char *name);

/* Of a variable that there is. It differs from its value's if it is MR_TYPE_OBJECT. */
MrType mr_env_context_type (const MrEnv *env, const char *name);

/* The names, ending in NULL. Free the array alone. */
const char **mr_env_context_names (const MrEnv *env);

/* globalMap, which is a HashMap. The value is copied. */
void mr_env_put (MrEnv *env, const char *key, const MrValue *value);
MrObject *mr_env_globals (const MrEnv *env);

/* Those that a setProperty() has set, in the manner of mr_env_context_names(). */
const char **mr_env_property_names (const MrEnv *env);

/* What a setProperty() has set, or NULL. The value is copied. */
const MrValue *mr_env_property (const MrEnv *env, const char *name);
void mr_env_set_property (MrEnv *env, const char *name, const MrValue *value);
