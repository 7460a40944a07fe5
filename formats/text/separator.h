/* Separators as a job spells them. */
#pragma once

#include "engine/data/text.h"

/* A copy in which \t, \n and \r are those characters, since XML turns them into spaces in an attribute. */
char *mr_separator_unescape (const char *text);

/* Where `separator` first stands from `at` on, or NULL. */
static inline const char *
mr_separator_find (const char *at, const char *end, MrText separator)
{
  return separator.size == 1 ? memchr (at, *separator.data, end - at)
                             : memmem (at, end - at, separator.data, separator.size);
}

gsize mr_separator_count (MrText text, MrText separator);

/* A record without the line end that it has, if any. CRs before an LF belong to that. */
static inline MrText
mr_text_chomp (MrText record, MrText line_end)
{
  if (record.size < line_end.size
      || memcmp (record.data + record.size - line_end.size, line_end.data, line_end.size) != 0)
    return record;
  record.size -= line_end.size;
  while (line_end.size == 1 && *line_end.data == '\n' && record.size && record.data[record.size - 1] == '\r')
    record.size--;
  return record;
}
