/* The names of classes, with their packages and imports, and type arguments. */
#include "engine/expr/check/checker.h"

#include "engine/expr/library/table.h"

enum { MOST_DIMENSIONS = 255, MOST_SEGMENTS = 12 };

const char *
mr_check_dotted (MrChecker *c, const MrSyntax *syntax, const char **root)
{
  if (syntax->kind == MR_SYNTAX_NAME)
    return *root = syntax->name;
  if (syntax->kind != MR_SYNTAX_MEMBER || syntax->depth > MOST_SEGMENTS)
    return NULL;

  const char *owner = mr_check_dotted (c, syntax->parts[0], root);
  return owner ? mr_arena_printf (c->scratch, "%s.%s", owner, syntax->name) : NULL;
}

/* The name with the package before it from which its first part is imported. */
static const char *
imported (MrChecker *c, const char *name)
{
  gsize first = strcspn (name, ".");

  for (guint i = 0; i < c->imports->len; i++) {
    const MrSyntax *import = c->imports->pdata[i];
    const char *last = strrchr (import->name, '.');

    if (last && !import->modifiers && strlen (last + 1) == first && strncmp (last + 1, name, first) == 0)
      return mr_arena_printf (c->scratch, "%s%s", import->name, name + first);
  }
  return name;
}

/* Where the class starts in a name: at the first capital, or else at the last part. */
static const char *
after_package (const char *name)
{
  while (!g_ascii_isupper (*name) && strchr (name, '.'))
    name = strchr (name, '.') + 1;
  return name;
}

static gboolean
is_in_package (const char *name, const char *simple)
{
  MrKind kind = mr_class_find (simple);

  if (name == simple)
    return TRUE;
  if (!mr_overloads_has_owner (simple) && !mr_java_type_find (simple, &(MrJavaType){ 0 })
      && !g_str_equal (simple, "CharSequence"))
    return FALSE;
  if (!kind)
    return (g_str_has_prefix (name, "java.") && !g_str_has_prefix (name, "java.sql."))
           || g_str_has_prefix (name, "routines.") || g_str_has_prefix (name, "javax.xml.bind.")
           || g_str_equal (name, "org.json.XML") || g_str_has_prefix (name, "org.apache.commons.lang")
           || g_str_has_prefix (name, "org.apache.commons.io.")
           || g_str_has_prefix (name, "org.apache.commons.codec.")
           || g_str_has_prefix (name, "org.apache.commons.text.");

  const char *package = mr_kind_description (kind)->package;
  return g_str_has_prefix (name, package) && name + strlen (package) + 1 == simple;
}

const char *
mr_check_class_name (MrChecker *c, const char *written)
{
  const char *name = imported (c, written), *simple = after_package (name);

  return is_in_package (name, simple) ? simple : name;
}

MrRoutine *
mr_check_find_routine (MrChecker *c, const char *written)
{
  const char *name = imported (c, written), *last = strrchr (name, '.');
  const MrRoutines *routines = mr_env_routines (c->scope->env);

  if (!routines || (last && last + 1 != after_package (name)) || g_str_has_prefix (name, "java."))
    return NULL;
  return g_hash_table_lookup (routines->by_name, last ? last + 1 : name);
}

const char *
mr_check_static_import (MrChecker *c, const char *member)
{
  for (guint i = 0; i < c->imports->len; i++) {
    const MrSyntax *import = c->imports->pdata[i];
    const char *last = strrchr (import->name, '.');

    if (!last || !import->modifiers || (last[1] != '*' && !g_str_equal (last + 1, member)))
      continue;

    const char *owner = mr_text_to_string ((MrText){ import->name, last - import->name }, c->scratch);
    const MrRoutine *routine = mr_check_find_routine (c, owner);
    if (routine ? mr_routine_has (routine, member)
                : mr_overloads_find (mr_check_class_name (c, owner), member) != NULL)
      return owner;
  }
  return NULL;
}

static MrJavaType
named_type (MrChecker *c, const MrSyntax *syntax)
{
  const char *name = mr_check_class_name (c, syntax->name);
  MrJavaType type;

  if (c->member && g_strv_contains (c->member->syntax->type_variables, name))
    return MR_REFERENCE (MR_TYPE_OBJECT);
  if (g_str_equal (name, "CharSequence"))
    name = "String";
  /* The kinds with names in lower case, such as list, are not Java's. */
  if (mr_java_type_find (name, &type) && (type.primitive || g_ascii_isupper (*after_package (name))))
    return type;
  mr_check_fail (c, syntax, "the type %s is not supported", name);
  return MR_REFERENCE (MR_TYPE_OBJECT);
}

MrJavaType
mr_check_type (MrChecker *c, const MrSyntax *syntax)
{
  MrJavaType type = named_type (c, syntax);

  if (syntax->n_parts > MR_MOST_TYPE_ARGUMENTS || (syntax->n_parts && !mr_kind_is_counted (type.kind)))
    mr_check_fail (c, syntax, "%s does not take these type arguments", syntax->name);
  if (syntax->dimensions > MOST_DIMENSIONS || (syntax->dimensions && !mr_kind_is_value (type.kind)))
    mr_check_fail (c, syntax, "such an array of %s is not supported", syntax->name);
  if (c->source->error)
    return MR_REFERENCE (MR_TYPE_OBJECT);
  if (syntax->n_parts) {
    MrJavaType *arguments = mr_arena_array (c->expr->arena, MrJavaType, MR_MOST_TYPE_ARGUMENTS);

    for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS; i++) {
      arguments[i] =
          i < syntax->n_parts ? mr_check_type (c, syntax->parts[i]) : MR_REFERENCE (MR_TYPE_OBJECT);
      if (arguments[i].primitive || !mr_kind_is_value (arguments[i].kind))
        mr_check_fail (c, syntax->parts[i], "%s cannot be a type argument", syntax->parts[i]->name);
    }
    type.arguments = arguments;
  }
  for (guint i = 0; i < syntax->dimensions; i++)
    type = mr_java_array_of (type);
  return type;
}

/* Which type argument a kind of a signature stands for, or -1. */
static int
variable_of (MrKind kind)
{
  return kind == MR_KIND_E ? 0 : kind == MR_KIND_V ? 1 : -1;
}

gboolean
mr_kind_is_variable_array (MrKind kind)
{
  return variable_of (kind - MR_KIND_DIMENSION) >= 0;
}

MrBindings
mr_bindings_of (MrJavaType instance)
{
  MrBindings bindings = { { MR_REFERENCE (MR_TYPE_OBJECT), MR_REFERENCE (MR_TYPE_OBJECT) }, { 0 }, { 0 } };

  for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS && instance.kind != MR_KIND_VOID; i++) {
    bindings.types[i] = instance.arguments ? instance.arguments[i] : bindings.types[i];
    bindings.fixed[i] = TRUE;
  }
  return bindings;
}

void
mr_bindings_infer (MrBindings *bindings, MrJavaType parameter, MrJavaType argument)
{
  int variable = variable_of (parameter.kind);

  if (argument.kind == MR_TYPE_BYTES)
    argument.kind = MR_KIND_BYTE_ARRAY;
  if (mr_kind_is_variable_array (parameter.kind) && mr_kind_is_array (argument.kind)) {
    variable = variable_of (parameter.kind - MR_KIND_DIMENSION);
    bindings->types[variable] = mr_java_element_of (argument);
    bindings->fixed[variable] = TRUE;
  } else if (variable >= 0 && !bindings->fixed[variable] && argument.kind != MR_KIND_NULL) {
    gboolean differs = bindings->seen[variable] && bindings->types[variable].kind != argument.kind;

    argument.primitive = FALSE;
    bindings->types[variable] = differs ? MR_REFERENCE (MR_TYPE_OBJECT) : argument;
    bindings->seen[variable] = TRUE;
  }
  for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS && parameter.arguments; i++)
    mr_bindings_infer (bindings, parameter.arguments[i],
                       argument.arguments ? argument.arguments[i] : MR_REFERENCE (MR_TYPE_OBJECT));
}

MrJavaType
mr_bindings_apply (const MrBindings *bindings, MrJavaType type, MrArena *arena)
{
  if (variable_of (type.kind) >= 0)
    return bindings->types[variable_of (type.kind)];
  if (mr_kind_is_variable_array (type.kind))
    return mr_java_array_of (bindings->types[variable_of (type.kind - MR_KIND_DIMENSION)]);
  if (!type.arguments)
    return type;

  MrJavaType *arguments = mr_arena_array (arena, MrJavaType, MR_MOST_TYPE_ARGUMENTS);
  for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS; i++) {
    arguments[i] = mr_bindings_apply (bindings, type.arguments[i], arena);
    arguments[i].primitive = FALSE;
  }
  type.arguments = arguments;
  return type;
}
