/* The one declaration of a parameter. Validation, defaults, `millrace components` and the options of
 * `decode` all come from tables of these, and the engine fills in the struct that a table describes. */
#pragma once

#include "engine/expr/expr.h"
#include "engine/run/node.h"

typedef enum {
  MR_PARAM_TEXT,       /* char *; NULL if not given */
  MR_PARAM_PATH,       /* char *, mapped and resolved, ready to open; "-" stays */
  MR_PARAM_URL,        /* char *, mapped as a path is; it may hold a password, so never show it */
  MR_PARAM_BOOLEAN,    /* gboolean */
  MR_PARAM_INTEGER,    /* gint64; MR_UNSET if not given */
  MR_PARAM_DURATION,   /* gint64: milliseconds, written as 250ms, 60s, 5m, 2h or 7d; MR_UNSET if not given */
  MR_PARAM_SIZE,       /* guint64: bytes, written as 512K or 64M; 0 if not given */
  MR_PARAM_CHOICE,     /* an int or enum: the number of the choice, or MR_UNSET if not given */
  MR_PARAM_COLUMN,     /* int: the number of a column of the input, or MR_UNSET if not given */
  MR_PARAM_EXPR,       /* MrExpr * over the input row */
  MR_PARAM_STATEMENTS, /* char *: code that the component compiles, written as the element's text */
  MR_PARAM_SOURCE,     /* char *: an expression that the component compiles in a scope of its own */
  MR_PARAM_SCRIPT,     /* char *: text of another language, whose `${...}` the component evaluates */
  MR_PARAM_INLET,      /* MrStep *: a further input, given as STEP or STEP.OUTPUT; NULL if not given */
  MR_PARAM_SCHEMA,     /* const MrSchema *: the columns of another step's output; NULL if not given */
  MR_PARAM_ELEMENTS,   /* GPtrArray of structs, one for each child element of this name */
  MR_PARAM_INCLUDE,    /* a struct that another table describes; it has no name of its own */
} MrParamKind;

/* Adds the value of a `${...}` to the parameter's text so far, so that it stays text there. It is called for
 * all but those that follow from context variables, and one that is the whole parameter. */
typedef gboolean (*MrInserter) (GString *text, const char *value, GError **error);

/* What a parameter's text is, where its kind leaves that open. Editors go by it. */
typedef enum {
  MR_HOLDS_ANYTHING,
  MR_HOLDS_SECRET,
  MR_HOLDS_LINES,
  MR_HOLDS_TEXT, /* no code, whatever the kind says */
  MR_HOLDS_FOLDER,
  MR_HOLDS_STEP,         /* the id of one */
  MR_HOLDS_COLUMN,       /* the name of one of the input's; of elements, their `name` may be */
  MR_HOLDS_COLUMNS,      /* such names with commas between them, each perhaps followed by some of `choices` */
  MR_HOLDS_COLUMN_MARKS, /* such names in braces, among other text */
  MR_HOLDS_NEW_COLUMN,   /* the name of one that the step makes */
} MrParamContent;

typedef struct MrParam MrParam;
struct MrParam {
  const char *name;
  const char *doc;      /* whole sentences */
  const char *fallback; /* the default, as a job would write it */
  gboolean required;
  /* `${...}` is evaluated anew each time the step opens. A parameter that shapes columns is early instead:
   * it is evaluated once, before bind, and cannot depend on what the job computes. All the parameters of
   * an early element or included table are early. */
  gboolean early;
  MrInserter insert; /* or NULL. Paths and URLs have mr_url_insert() */

  /* For forms. One that is neither required nor `main` is folded away until it is given. */
  gboolean main;
  MrParamContent holds;
  /* It matters only while another parameter has one of some values, as in "type=date|timestamp". */
  const char *when;
  /* It says where a value comes from, and without it the element's `name` does. */
  gboolean defaults_to_name;

  /* The macros below set the rest. */
  MrParamKind kind;
  gsize offset;
  gint64 least, most;
  const char *const *choices, *const *schemes;
  MrType type;
  const MrParam *table;
  gsize element_size;
};

#define MR_PARAMS(...) ((const MrParam[]){ __VA_ARGS__, { .kind = MR_PARAM_TEXT } })
#define MR_CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static inline gboolean
mr_param_ends_table (const MrParam *param)
{
  return !param->name && param->kind != MR_PARAM_INCLUDE;
}

/* Whether the text is code, in which the engine leaves `${` alone. */
static inline gboolean
mr_param_is_code (const MrParam *param)
{
  return param->kind == MR_PARAM_EXPR || param->kind == MR_PARAM_STATEMENTS || param->kind == MR_PARAM_SOURCE
         || param->kind == MR_PARAM_SCRIPT;
}

/* Whether it may be written as the element's text. */
static inline gboolean
mr_param_is_content (const MrParam *param)
{
  return param->kind == MR_PARAM_STATEMENTS || param->kind == MR_PARAM_SCRIPT;
}

#define MR_MEMBER_(Struct, member, kind_) .kind = (kind_), .offset = offsetof (Struct, member)
#define MR_TEXT(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_TEXT)
#define MR_PATH(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_PATH)
/* `file_schemes` is NULL, or MR_CHOICES() of those that a path follows, which is then resolved. */
#define MR_URL(Struct, member, file_schemes)                                                                 \
  MR_MEMBER_ (Struct, member, MR_PARAM_URL), .schemes = (file_schemes)
#define MR_BOOLEAN(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_BOOLEAN)
#define MR_INTEGER(Struct, member, least_, most_)                                                            \
  MR_MEMBER_ (Struct, member, MR_PARAM_INTEGER), .least = (least_), .most = (most_)
#define MR_DURATION(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_DURATION)
#define MR_SIZE(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_SIZE)
#define MR_CHOICE(Struct, member, choices_)                                                                  \
  MR_MEMBER_ (Struct, member, MR_PARAM_CHOICE), .choices = (choices_)
#define MR_COLUMN(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_COLUMN), .early = TRUE
#define MR_EXPR(Struct, member, type_) MR_MEMBER_ (Struct, member, MR_PARAM_EXPR), .type = (type_)
#define MR_STATEMENTS(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_STATEMENTS)
#define MR_SOURCE(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_SOURCE)
#define MR_SCRIPT(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_SCRIPT)
#define MR_INLET(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_INLET), .early = TRUE
#define MR_SCHEMA(Struct, member) MR_MEMBER_ (Struct, member, MR_PARAM_SCHEMA), .early = TRUE
#define MR_INCLUDE(Struct, member, table_) MR_MEMBER_ (Struct, member, MR_PARAM_INCLUDE), .table = (table_)

/* An element's struct starts with `const MrNode *node`, which the engine sets. An element that has `column`
 * elements also takes `schema="FILE"`, whose columns come first. */
#define MR_ELEMENTS(Struct, member, Element, table_)                                                         \
  MR_MEMBER_ (Struct, member, MR_PARAM_ELEMENTS), .element_size = sizeof (Element), .table = (table_)

extern const MrParam mr_shared_schema_param;

/* Calls `visit` for each named parameter, those of included tables too, with its offset in the outermost
 * struct and with `early` passed down. Stops at the first FALSE, and gives that. */
typedef gboolean (*MrParamVisitor) (const MrParam *param, gsize offset, gboolean early, gpointer data);
gboolean mr_params_visit (const MrParam *table, MrParamVisitor visit, gpointer data);

/* The attribute, or with `element` the child element, of that name. */
const MrParam *mr_params_find (const MrParam *table, const char *name, gboolean element);

/* Adds the names of the attributes, or with `element` of the child elements, to `names`. */
void mr_params_list (const MrParam *table, gboolean element, GPtrArray *names);

/* Finds `text` among the choices, in any case. */
gboolean mr_choose (const char *const *choices, const char *text, int *choice, GError **error);

/* Reads the parameter `name`, which is a number of rows or a share such as 5%. What it leaves open is set to
 * no limit, as both are if `text` is NULL. */
gboolean mr_read_limit (const char *name, const char *text, guint64 *most, double *share, GError **error);

/* Reads a number of bytes such as 64M. */
gboolean mr_read_size (const char *text, guint64 *bytes, GError **error);

/* Reads 0% to 100% as 0 to 1. */
gboolean mr_read_share (const char *text, double *share);

/* Reads a time such as 1.5s. A bare number is seconds. */
gboolean mr_read_duration (const char *text, gint64 *millis, GError **error);
