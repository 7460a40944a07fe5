/* A file that the page edits. Its text is UTF-8, from which the same bytes come back. */
#pragma once

#include "engine/data/error.h"

/* NULL with MR_REFUSAL_MISSING if there is no such file. */
GString *mr_text_file_load (const char *path, GError **error);

/* Differs whenever the bytes do. */
char *mr_text_file_version (const GString *bytes);

/* By the encoding that a byte order mark or an XML declaration names. */
char *mr_text_file_decode (const char *path, const GString *bytes, GError **error);

/* `old` is the file's bytes so far, or NULL. */
GString *mr_text_file_encode (const char *path, const char *text, const GString *old, GError **error);
