/* Finds the function that a call means, among the overloads in the table. */
#include "engine/expr/check/checker.h"

#include "engine/expr/collections/text-map.h"
#include "engine/expr/eval/eval.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/array.h"

enum { MOST_OWNERS = 12, COST_OF_ANY_ARRAY = 10, COST_OF_VARIADIC = 100 };

/* A use of a member, with its arguments checked. */
typedef struct {
  const MrSyntax *syntax;
  const char *owners[MOST_OWNERS + 1]; /* the class and those that it inherits from, ending in NULL */
  const char *name;
  gboolean is_static, is_field;
  MrTree **args; /* from the instance, if there is one */
  guint n_args;
  MrJavaType made; /* by `new`, if its type arguments are written; else void */
} Use;

static void
add_ancestors (Use *use, guint *n_owners, MrKind kind)
{
  for (guint i = 0; mr_kind_parent (kind, i); i++) {
    g_assert (*n_owners + 1 < MOST_OWNERS);
    use->owners[(*n_owners)++] = mr_kind_class (mr_kind_parent (kind, i));
    add_ancestors (use, n_owners, mr_kind_parent (kind, i));
  }
}

static void
add_instance_owners (Use *use, MrKind kind)
{
  guint n_owners = 1;

  add_ancestors (use, &n_owners, kind);
  if (mr_type_is_number (mr_kind_holder (kind)) && mr_kind_is_value (kind))
    use->owners[n_owners++] = "Number";
  if (mr_kind_is_value (kind) && kind != MR_TYPE_OBJECT)
    use->owners[n_owners] = "Object";
}

void
mr_check_list_owners (MrKind kind, GPtrArray *owners)
{
  Use use = { .owners = { mr_kind_class (kind) } };

  add_instance_owners (&use, kind);
  for (const char *const *owner = use.owners; *owner; owner++)
    g_ptr_array_add (owners, (char *) *owner);
}

static Use
start_use (MrChecker *c, const char *owner, MrTree *instance, const MrSyntax *syntax)
{
  Use use = {
    .syntax = syntax, .owners = { owner }, .name = syntax->name, .is_static = !instance, .made = MR_VOID
  };
  guint n_owners = 1;

  if (!instance) {
    if (syntax->kind != MR_SYNTAX_NEW)
      add_ancestors (&use, &n_owners, mr_class_find (owner));
    return use;
  }
  add_instance_owners (&use, instance->type.kind);
  mr_arena_append (c->scratch, use.args, use.n_args, instance);
  return use;
}

static gboolean
is_candidate (const MrOverload *overload, const Use *use)
{
  return overload->is_static == use->is_static && overload->is_field == use->is_field;
}

static MrJavaType
parameter_type (const MrOverload *overload, guint i)
{
  return i < overload->n_parameters ? overload->parameters[i] : overload->rest;
}

static gboolean
is_variable (MrKind kind)
{
  return kind == MR_KIND_E || kind == MR_KIND_V;
}

static guint
cost_of_argument (const Use *use, const MrTree *argument, MrJavaType parameter)
{
  MrKind kind = argument->type.kind;

  /* To Arrays.asList(), an array of primitives is one element. */
  if (mr_kind_is_variable_array (parameter.kind) && g_str_equal (use->name, "asList")
      && (kind == MR_TYPE_BYTES
          || (mr_kind_is_array (kind) && mr_java_element_of (argument->type).primitive)))
    return MR_NO_CONVERSION;
  if (mr_kind_is_variable_array (parameter.kind))
    return mr_kind_is_array (kind) || kind == MR_TYPE_BYTES ? COST_OF_ANY_ARRAY : MR_NO_CONVERSION;
  /* Of list.remove(int) and list.remove(Object), an Integer means the second. */
  if (parameter.primitive
      && (kind == MR_KIND_NULL
          || (g_str_equal (use->name, "remove") && !argument->type.primitive
              && !(argument->field && argument->field->required))))
    return MR_NO_CONVERSION;
  return mr_conversion_cost (kind, is_variable (parameter.kind) ? MR_TYPE_OBJECT : parameter.kind);
}

static guint
cost_of (const MrOverload *overload, const Use *use)
{
  guint total = overload->variadic ? COST_OF_VARIADIC : 0;

  if (!is_candidate (overload, use) || use->n_args < overload->n_parameters
      || (use->n_args > overload->n_parameters && !overload->variadic))
    return G_MAXUINT;
  for (guint i = 0; i < use->n_args; i++) {
    guint cost = cost_of_argument (use, use->args[i], parameter_type (overload, i));

    if (cost == MR_NO_CONVERSION)
      return G_MAXUINT;
    total += cost;
  }
  return total;
}

static const MrOverload *
choose (const Use *use)
{
  const MrOverload *best = NULL;
  guint least = G_MAXUINT;

  for (const char *const *owner = use->owners; *owner; owner++)
    for (const MrOverload *overload = mr_overloads_find (*owner, use->name); overload;
         overload = overload->next) {
      guint cost = cost_of (overload, use);

      if (cost < least) {
        least = cost;
        best = overload;
      }
    }
  return best;
}

static void
list_parameters (GString *text, const MrOverload *overload)
{
  guint first = !overload->is_static;

  g_string_append (text, text->len ? " or (" : "(");
  for (guint i = first; i < overload->n_parameters; i++)
    g_string_append_printf (text, "%s%s", i > first ? ", " : "", mr_java_type_name (overload->parameters[i]));
  if (overload->variadic)
    g_string_append_printf (text, "%s%s...", overload->n_parameters > first ? ", " : "",
                            mr_java_type_name (overload->rest));
  g_string_append_c (text, ')');
}

const char *
mr_check_list_types (MrChecker *c, MrTree *const *trees, guint count)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < count; i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", mr_java_type_name (trees[i]->type));
  return mr_arena_printf (c->scratch, "%s", list->str);
}

static MrTree *
refuse_name (MrChecker *c, const Use *use)
{
  const MrOverload *other = mr_overloads_find (use->owners[0], use->name);
  const char *owner = use->owners[0], *name = use->name;

  if (other && other->is_field != use->is_field)
    return mr_check_fail (c, use->syntax, "write %s %s ()", name, other->is_field ? "without" : "with");
  if (other && use->is_static)
    return mr_check_fail (c, use->syntax, "%s is a method of a value, as in x.%s()", name, name);
  if (other)
    return mr_check_fail (c, use->syntax, "%s is static: write %s.%s", name, owner, name);
  if (g_str_equal (owner, "Object"))
    return mr_check_fail (c, use->syntax, "Object has no member \"%s\". Cast it first, as in ((String) x).%s",
                          name, name);

  GPtrArray *names = g_ptr_array_new ();
  for (const char *const *each = use->owners; *each; each++)
    mr_overloads_list (*each, names);
  return mr_check_fail (c, use->syntax, "%s.%s is not supported.%s", owner, name,
                        mr_check_suggest (c, name, names));
}

static MrTree *
refuse (MrChecker *c, const Use *use)
{
  g_autoptr (GString) taken = g_string_new (NULL);
  gboolean constructs = use->syntax->kind == MR_SYNTAX_NEW;

  for (const char *const *owner = use->owners; *owner; owner++)
    for (const MrOverload *overload = mr_overloads_find (*owner, use->name); overload;
         overload = overload->next)
      if (is_candidate (overload, use))
        list_parameters (taken, overload);
  if (!taken->len)
    return constructs ? mr_check_fail (c, use->syntax, "new %s is not supported", use->owners[0])
                      : refuse_name (c, use);
  return mr_check_fail (
      c, use->syntax, "%s%s takes %s, not (%s)", constructs ? "new " : "",
      constructs ? use->owners[0] : use->name, taken->str,
      mr_check_list_types (c, use->is_static ? use->args : use->args + 1, use->n_args - !use->is_static));
}

/* Runs a call on its constant pattern and on blank values, so that a wrong pattern stops the job before it
 * starts, unless the code is ready to catch that. */
static void
try_pattern (MrChecker *c, const MrTree *call, const MrSyntax *syntax)
{
  MrTree trial = *call;
  MrValue unused;

  if (c->source->error || c->catches || !call->function->pattern
      || call->parts[call->function->pattern - 1]->kind != MR_TREE_CONSTANT)
    return;
  trial.parts = mr_arena_array (c->scratch, MrTree *, call->n_parts);
  for (guint i = 0; i < call->n_parts; i++) {
    MrKind kind = call->parts[i]->type.kind;
    if (mr_kind_is_counted (kind) && call->parts[i]->kind != MR_TREE_CONSTANT)
      return;

    MrValue blank = { .null = mr_kind_is_object (kind) || kind == MR_KIND_NULL, .decimal = { 0 } };

    if (mr_type_storage (mr_kind_holder (kind)) == MR_STORAGE_TEXT)
      blank.text = mr_text_empty;
    trial.parts[i] = i + 1 == call->function->pattern || mr_kind_is_counted (kind)
                         ? call->parts[i]
                         : mr_check_constant (c, kind, blank, syntax);
  }

  const char *why = mr_eval_constant (&trial, c->scope->env, c->scratch, &unused);
  if (why)
    mr_check_fail (c, syntax, "%s", why);
}

static MrBindings
bind_variables (const Use *use, const MrOverload *overload)
{
  MrBindings bindings = mr_bindings_of (use->is_static ? use->made : use->args[0]->type);

  for (guint i = !use->is_static; i < use->n_args; i++)
    mr_bindings_infer (&bindings, parameter_type (overload, i), use->args[i]->type);
  return bindings;
}

static MrTree *
pass (MrChecker *c, MrTree *arg, MrJavaType parameter, const MrBindings *bindings, const MrSyntax *syntax)
{
  MrKind kind = mr_bindings_apply (bindings, parameter, c->scratch).kind;

  if (mr_kind_is_object (kind)
      || (mr_kind_is_counted (arg->type.kind) && mr_kind_is_a (arg->type.kind, kind)))
    return arg;
  if (is_variable (parameter.kind))
    return mr_check_assignable (c, arg, MR_REFERENCE (kind), MR_CAST_CHECKED, syntax);
  if (mr_kind_is_variable_array (parameter.kind))
    return arg->type.kind == MR_TYPE_BYTES ? mr_check_convert (c, arg, MR_KIND_BYTE_ARRAY, MR_CAST_EXACT)
                                           : arg;
  return mr_check_convert (c, arg, kind, kind == MR_TYPE_INT ? MR_CAST_EXACT : MR_CAST_CHECKED);
}

/* A function gives an E as an Object, which the checker knows more of. */
static MrTree *
typed_result (MrChecker *c, MrTree *call, MrJavaType type, const MrSyntax *syntax)
{
  if (call->type.kind == MR_KIND_STRINGS)
    return mr_check_array_of_view (c, call);
  call = mr_check_fold (c, call);
  if (call->type.kind == type.kind)
    return call;
  type.primitive = FALSE;
  return mr_check_retyped (c, mr_check_convert (c, call, type.kind, MR_CAST_EXACT), type, syntax);
}

/* Java reaches a static member through a variable too, as in cal.get(cal.YEAR). */
static gboolean
as_static (const Use *use, Use *other)
{
  if (use->is_static || !use->syntax->n_parts || use->syntax->parts[0]->kind != MR_SYNTAX_NAME)
    return FALSE;
  *other = *use;
  other->is_static = TRUE;
  other->args++;
  other->n_args--;
  return choose (other) != NULL;
}

static MrTree *
resolve (MrChecker *c, const Use *use)
{
  const MrOverload *overload = choose (use);
  Use other;

  if (!overload)
    return as_static (use, &other) ? resolve (c, &other) : refuse (c, use);

  const MrFunction *function = overload->function;
  const MrBindings bindings = bind_variables (use, overload);
  MrJavaType type =
      use->made.arguments ? use->made : mr_bindings_apply (&bindings, overload->result, c->expr->arena);
  gboolean mutates = function->flags & MR_FUNCTION_MUTATES, views = function->flags & MR_FUNCTION_VIEWS;
  gboolean only_reads =
      !mutates && !function->effects && mr_kind_holder (overload->result.kind) != MR_TYPE_OBJECT;
  MrTree *call =
      mr_check_call (c, function, is_variable (overload->result.kind) ? MR_REFERENCE (MR_TYPE_OBJECT) : type,
                     overload->takes_null, use->syntax);
  for (guint i = 0; i < use->n_args; i++) {
    MrTree *arg = use->args[i];

    if (parameter_type (overload, i).kind == MR_TYPE_TIMESTAMP || only_reads
        || function->effects == MR_EXPR_PRINTS)
      mr_check_note_glance (arg);
    if (only_reads && mr_kind_is_counted (arg->type.kind))
      arg = mr_check_fold_object (c, arg);
    mr_check_add (c, call, pass (c, arg, parameter_type (overload, i), &bindings, use->syntax));
  }
  call->fresh = (mr_kind_is_counted (overload->result.kind) || overload->result.kind == MR_TYPE_TIMESTAMP)
                && !mutates && !views;
  if (mutates)
    mr_check_note_mutation (c, call->parts[0], views);
  try_pattern (c, call, use->syntax);
  return typed_result (c, call, type, use->syntax);
}

static MrTree *
resolve_with_arguments (MrChecker *c, Use *use, guint first)
{
  for (guint i = first; i < use->syntax->n_parts; i++) {
    MrTree *arg =
        (g_str_has_prefix (use->name, "print") ? mr_check_printable : mr_check) (c, use->syntax->parts[i]);

    mr_arena_append (c->scratch, use->args, use->n_args, arg);
  }
  return resolve (c, use);
}

MrTree *
mr_check_field (MrChecker *c, const char *owner, MrTree *instance, const MrSyntax *syntax)
{
  Use use = start_use (c, owner, instance, syntax);

  use.is_field = TRUE;
  return resolve (c, &use);
}

MrTree *
mr_check_plain_method (MrChecker *c, MrTree *instance, const char *name, const MrSyntax *syntax)
{
  Use use = start_use (c, mr_kind_class (instance->type.kind), instance, syntax);

  use.name = name;
  return resolve (c, &use);
}

/* The cast is checked, since a step may have put another value in the field. */
static MrTree *
as_text_map (MrChecker *c, MrTree *tree, const MrSyntax *syntax)
{
  static const MrJavaType texts[MR_MOST_TYPE_ARGUMENTS] = { { MR_TYPE_STRING }, { MR_TYPE_STRING } };

  return mr_check_cast (c, tree, (MrJavaType){ mr_class_find ("Map"), .arguments = texts }, syntax);
}

MrTree *
mr_check_method (MrChecker *c, const MrSyntax *syntax)
{
  MrRoutine *routine = mr_check_routine (c, syntax);
  MrTree *getter = mr_check_getter (c, syntax);

  if (routine || getter)
    return routine ? mr_check_routine_call (c, routine, syntax) : getter;

  MrTree *pipeline = mr_check_pipeline (c, syntax);
  if (pipeline)
    return pipeline;

  const char *owner = mr_check_class (c, syntax);
  MrTree *instance =
      owner ? NULL
            : (g_str_equal (syntax->name, "toString") ? mr_check_printable : mr_check) (c, syntax->parts[0]);

  if (instance && instance->type.kind == MR_TYPE_OBJECT && mr_text_map_is_declared (instance->field))
    instance = as_text_map (c, instance, syntax->parts[0]);

  MrTree *inlined = mr_check_with_function (c, owner, instance, syntax);

  if (inlined)
    return inlined;
  if (instance && mr_kind_is_array (instance->type.kind) && g_str_equal (syntax->name, "clone")
      && syntax->n_parts == 1) {
    static const MrFunction clone = { .run = mr_copy_array };
    MrTree *copy = mr_check_apply (c, &clone, instance->type, 0, syntax, instance, NULL);

    copy->fresh = TRUE;
    return copy;
  }
  /* Its result has the type of the list's entries, which no signature can say. */
  if (instance && instance->type.kind == MR_TYPE_LIST && g_str_equal (syntax->name, "get")
      && syntax->n_parts == 2)
    return mr_check_element (c, instance, syntax->parts[1], syntax);

  Use use = start_use (c, instance ? mr_kind_class (instance->type.kind) : owner, instance, syntax);
  MrTree *call = resolve_with_arguments (c, &use, 1);
  if (instance && mr_kind_is_date (instance->type.kind) && g_str_has_prefix (syntax->name, "set"))
    return mr_check_date_setter (c, instance, call, syntax);
  return call;
}

MrTree *
mr_check_new (MrChecker *c, const MrSyntax *syntax)
{
  Use use = start_use (c, mr_check_class_name (c, syntax->name), NULL, syntax);

  use.name = "new";
  if (syntax->type->n_parts && mr_class_find (use.owners[0]))
    use.made = mr_check_type (c, syntax->type);
  return resolve_with_arguments (c, &use, 0);
}

/* A method of the current routine, or one that is imported; else NULL. */
static MrTree *
check_bare_method (MrChecker *c, const MrSyntax *syntax)
{
  const char *owner = mr_check_static_import (c, syntax->name);
  MrRoutine *routine = owner ? mr_check_find_routine (c, owner) : NULL;

  if (c->member && (!owner || mr_routine_has (c->member->routine, syntax->name)))
    routine = c->member->routine;
  if (routine || !owner)
    return routine ? mr_check_routine_call (c, routine, syntax) : NULL;

  Use use = start_use (c, mr_check_class_name (c, owner), NULL, syntax);
  return resolve_with_arguments (c, &use, 0);
}

MrTree *
mr_check_function (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction byte_at = { .run = mr_byte_at };
  MrTree *method = check_bare_method (c, syntax);

  if (method)
    return method;
  if (!g_str_equal (syntax->name, "byteAt"))
    return mr_check_fail (c, syntax,
                          "unknown function \"%s\". A function belongs to a value or a class, as in "
                          "name.trim() or Math.abs(x).",
                          syntax->name);
  if (!c->scope->has_record)
    return mr_check_fail (c, syntax, "byteAt() works only in the conditions of a reader of records");
  if (syntax->n_parts != 1)
    return mr_check_fail (c, syntax, "byteAt takes (int)");

  MrTree *place = mr_check_assignable (c, mr_check (c, syntax->parts[0]), MR_REFERENCE (MR_TYPE_LONG),
                                       MR_CAST_EXACT, syntax->parts[0]);
  return mr_check_apply (c, &byte_at, MR_PRIMITIVE (MR_TYPE_INT), 0, syntax,
                         mr_check_column (c, c->scope->record_slot, c->scope->record_column, syntax), place);
}
