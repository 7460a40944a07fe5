#include "engine/expr/syntax/source.h"

#include "engine/data/error.h"

enum { LONGEST_EXCERPT = 80 };

MrSourcePlace
mr_source_count (MrSourcePlace from, const char *at)
{
  for (const char *end; (end = memchr (from.at, '\n', at - from.at));)
    from = (MrSourcePlace){ end + 1, from.lines + 1, 0 };
  return (MrSourcePlace){ at, from.lines,
                          from.characters + mr_text_length ((MrText){ from.at, at - from.at }) };
}

void
mr_source_fail (MrSource *source, const char *at, const char *format, ...)
{
  if (source->error)
    return;

  va_list args;
  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);

  MrSourcePlace place = source->counted.at && source->counted.at <= at
                            ? source->counted
                            : (MrSourcePlace){ .at = source->text };
  const char *name = NULL;
  for (const MrSourcePart *part = source->parts; part && part->name && source->text + part->start <= at;
       part++) {
    place = (MrSourcePlace){ .at = source->text + part->start };
    name = part->name;
  }
  place = mr_source_count (place, MAX (at, place.at));
  g_set_error (&source->error, MR_ERROR, MR_ERROR_INVALID, "column %zu: %s", place.characters + 1, message);
  if (place.lines || strchr (source->text, '\n'))
    g_prefix_error (&source->error, "line %u, ", place.lines + 1);
  if (name)
    g_prefix_error (&source->error, "%s, ", name);
}

const char *
mr_source_excerpt (MrText span, MrArena *arena)
{
  char *start = mr_arena_bytes (arena, LONGEST_EXCERPT + 4 + sizeof "..."), *out = start;
  const char *at = span.data, *end = at + span.size;

  while (at < end && out - start < LONGEST_EXCERPT) {
    const char *next = g_utf8_next_char (at);

    if (*at == '\n' || *at == '\r') {
      while (next < end && g_ascii_isspace (*next))
        next++;
      *out++ = ' ';
    } else {
      while (at < next)
        *out++ = *at++;
    }
    at = next;
  }
  g_stpcpy (out, at < end ? "..." : "");
  return start;
}
