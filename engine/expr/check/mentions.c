#include "engine/expr/check/mentions.h"

static MrCodeWatcher *
listener_of (const MrScope *scope)
{
  MrCodeWatcher *watcher = scope->env ? mr_env_settings (scope->env)->code_watcher : NULL;

  return watcher && watcher->hear ? watcher : NULL;
}

/* Empty unless the name stands there as it is. */
static MrText
word_of (const MrSyntax *syntax)
{
  return (MrText){ syntax->at, g_str_has_prefix (syntax->at, syntax->name) ? strlen (syntax->name) : 0 };
}

static void
tell (MrChecker *c, const MrSyntax *syntax, MrMention mention)
{
  MrCodeWatcher *watcher = listener_of (c->scope);

  if (!watcher)
    return;
  mention.source = c->source->text;
  mention.whole = syntax->span;
  if (syntax->kind != MR_SYNTAX_NAME)
    mention.owner = word_of (syntax->parts[0]);
  /* A getter is followed by its parentheses, and a row that is printed whole has no name after it. */
  if (syntax->at != mention.owner.data && word_of (syntax).size
      && (syntax->kind == MR_SYNTAX_NAME || !g_ascii_isalnum (syntax->at[strlen (syntax->name)])))
    mention.word = word_of (syntax);
  watcher->hear (watcher, &mention);
}

void
mr_mention_column (MrChecker *c, const MrSyntax *syntax, const char *row, const MrField *field)
{
  tell (c, syntax,
        (MrMention){ MR_MENTION_COLUMN, .name = field->name, .row = row, .field = field, .column = field });
}

void
mr_mention_path (MrChecker *c, const MrSyntax *syntax, guint slot, const MrPath *path)
{
  const MrPath *outermost = path;

  while (outermost->parent)
    outermost = outermost->parent;
  tell (c, syntax,
        (MrMention){ MR_MENTION_COLUMN, .name = path->condition ? path->condition->name : path->field->name,
                     .row = mr_scope_row (c->scope, slot)->name, .field = path->field,
                     .column = outermost->field });
}

void
mr_mention_context (MrChecker *c, const MrSyntax *syntax, const char *name)
{
  tell (c, syntax, (MrMention){ MR_MENTION_CONTEXT, .name = name });
}

static void
mention_key (MrCodeWatcher *watcher, const MrSource *source, const MrSyntax *call)
{
  const MrSyntax *owner = call->parts[0], *key = call->parts[1];

  /* A key may be put together, as in "read_" + what. */
  while (key->kind == MR_SYNTAX_BINARY)
    key = key->parts[0];
  if (owner->kind != MR_SYNTAX_NAME || key->kind != MR_SYNTAX_LITERAL || *key->at != '"')
    return;

  const gboolean is_context = g_str_equal (owner->name, "context");
  MrText word = { key->at + 1, strcspn (key->at + 1, "\"\\") };
  g_autofree char *name = g_strndup (word.data, word.size);
  if (is_context ? key == call->parts[1] : g_str_equal (owner->name, "globalMap"))
    watcher->hear (watcher, &(MrMention){ is_context ? MR_MENTION_CONTEXT : MR_MENTION_KEY, source->text,
                                          call->span, word_of (owner), word, .name = name });
}

void
mr_mention_keys (const MrScope *scope, const MrSource *source, const MrSyntax *syntax)
{
  MrCodeWatcher *watcher = listener_of (scope);

  if (!watcher || !syntax)
    return;
  if (syntax->kind == MR_SYNTAX_METHOD && syntax->n_parts > 1)
    mention_key (watcher, source, syntax);
  for (guint i = 0; i < syntax->n_parts; i++)
    mr_mention_keys (scope, source, syntax->parts[i]);
}
