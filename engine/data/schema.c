#include "engine/data/schema.h"

#include "engine/data/error.h"

#include <pthread.h>
#include <string.h>

enum { MOST_SEARCHED = 64 };

/* A wide schema gets an index when it is first searched, so that binding all its columns takes linear time.
 */
typedef struct {
  MrSchema schema;
  GHashTable *exact, *loose; /* each name's first number, from 1 */
  guint indexed;
} IndexedSchema;

MrField *
mr_field_new (const char *name, MrType type)
{
  MrField *field = g_atomic_rc_box_new0 (MrField);

  field->name = g_strdup (name);
  field->type = type;
  field->length = field->scale = MR_UNSET;
  if (mr_type_storage (type) == MR_STORAGE_NESTED)
    field->members = mr_schema_new ();
  return field;
}

MrField *
mr_field_copy (const MrField *field, const char *name)
{
  MrField *copy = g_atomic_rc_box_dup (sizeof *field, (MrField *) field);

  copy->name = g_strdup (name);
  copy->pattern = g_strdup (field->pattern);
  copy->members = field->members ? mr_schema_ref (field->members) : NULL;
  copy->conditions = NULL;
  copy->notes = NULL;
  for (guint i = 0; field->conditions && i < field->conditions->len; i++) {
    const MrCondition *condition = field->conditions->pdata[i];
    mr_field_add_condition (copy, condition->name, condition->test);
  }
  if (field->notes) {
    GHashTableIter notes;
    gpointer key, text;

    g_hash_table_iter_init (&notes, field->notes);
    while (g_hash_table_iter_next (&notes, &key, &text))
      mr_field_set_note (copy, key, text);
  }
  return copy;
}

gboolean
mr_field_expect_text (const MrField *field, const char *param, GError **error)
{
  return field->type == MR_TYPE_STRING
         || mr_fail (error, MR_ERROR_INVALID, "%s: %s is of type %s; make it a string with <convert> first",
                     param, field->name, mr_type_name (field->type));
}

MrField *
mr_field_ref (const MrField *field)
{
  return g_atomic_rc_box_acquire ((MrField *) field);
}

static void
field_clear (gpointer data)
{
  MrField *field = data;

  g_free (field->name);
  g_free (field->pattern);
  g_clear_pointer (&field->members, mr_schema_unref);
  g_clear_pointer (&field->conditions, g_ptr_array_unref);
  g_clear_pointer (&field->notes, g_hash_table_unref);
}

void
mr_field_unref (MrField *field)
{
  g_atomic_rc_box_release_full (field, field_clear);
}

static void
condition_free (gpointer data)
{
  MrCondition *condition = data;

  g_free (condition->name);
  g_free (condition->test);
  g_free (condition);
}

void
mr_field_add_condition (MrField *field, const char *name, const char *test)
{
  MrCondition condition = { g_strdup (name), g_strdup (test) };

  if (!field->conditions)
    field->conditions = g_ptr_array_new_with_free_func (condition_free);
  g_ptr_array_add (field->conditions, g_memdup2 (&condition, sizeof condition));
}

void
mr_field_set_note (MrField *field, const char *key, const char *text)
{
  if (!field->notes)
    field->notes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_hash_table_insert (field->notes, g_strdup (key), g_strdup (text));
}

const char *
mr_field_note (const MrField *field, const char *key)
{
  return field->notes ? g_hash_table_lookup (field->notes, key) : NULL;
}

MrSchema *
mr_schema_new (void)
{
  return &g_atomic_rc_box_new0 (IndexedSchema)->schema;
}

MrSchema *
mr_schema_ref (const MrSchema *schema)
{
  return g_atomic_rc_box_acquire ((MrSchema *) schema);
}

static void
schema_clear (gpointer data)
{
  IndexedSchema *self = data;
  MrSchema *schema = &self->schema;

  g_clear_pointer (&self->exact, g_hash_table_unref);
  g_clear_pointer (&self->loose, g_hash_table_unref);
  for (guint i = 0; i < schema->count; i++)
    mr_field_unref (schema->fields[i]);
  g_free (schema->fields);
}

void
mr_schema_unref (MrSchema *schema)
{
  g_atomic_rc_box_release_full (schema, schema_clear);
}

MrField *
mr_schema_add (MrSchema *schema, MrField *field)
{
  if ((schema->count & (schema->count - 1)) == 0)
    schema->fields = g_renew (MrField *, schema->fields, MAX (1, 2 * schema->count));
  schema->fields[schema->count++] = field;
  return field;
}

gboolean
mr_name_equal (const char *a, const char *b)
{
  for (; *a && *b; a++, b++)
    if ((*a == '-' ? '_' : *a) != (*b == '-' ? '_' : *b))
      return FALSE;
  return *a == *b;
}

static guint
hash_loosely (gconstpointer name)
{
  guint hash = 0;

  for (const char *at = name; *at; at++)
    hash = hash * 33 + (guchar) (*at == '-' ? '_' : *at);
  return hash;
}

static void
extend_index (IndexedSchema *self)
{
  if (!self->exact) {
    self->exact = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    self->loose = g_hash_table_new (hash_loosely, (GEqualFunc) mr_name_equal);
  }
  while (self->indexed < self->schema.count) {
    const char *name = self->schema.fields[self->indexed++]->name;

    if (g_hash_table_contains (self->exact, name))
      continue;

    char *key = g_strdup (name);
    g_hash_table_insert (self->exact, key, GUINT_TO_POINTER (self->indexed));
    if (!g_hash_table_contains (self->loose, key))
      g_hash_table_insert (self->loose, key, GUINT_TO_POINTER (self->indexed));
  }
}

static int
find_in_index (IndexedSchema *self, const char *name)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

  pthread_mutex_lock (&lock);
  extend_index (self);

  gpointer found = g_hash_table_lookup (self->exact, name);
  found = found ? found : g_hash_table_lookup (self->loose, name);
  pthread_mutex_unlock (&lock);
  return GPOINTER_TO_INT (found) - 1;
}

int
mr_schema_find (const MrSchema *schema, const char *name)
{
  int found = -1;

  if (schema->count > MOST_SEARCHED)
    return find_in_index ((IndexedSchema *) schema, name);
  for (guint i = 0; i < schema->count; i++) {
    if (!mr_name_equal (schema->fields[i]->name, name))
      continue;
    if (strcmp (schema->fields[i]->name, name) == 0)
      return (int) i;
    if (found < 0)
      found = (int) i;
  }
  return found;
}

char *
mr_schema_suggest (const MrSchema *schema, const char *name)
{
  g_autofree const char **names = g_new0 (const char *, schema->count + 1);

  for (guint i = 0; i < schema->count; i++)
    names[i] = schema->fields[i]->name;
  return mr_suggest (name, names);
}
