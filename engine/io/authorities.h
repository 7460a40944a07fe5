/* The certificates that a server's must be signed by. For engine/io only. */
#pragma once

#include <glib.h>

/* Gives PEM, from a file of PEM or from a Java key store in the format JKS. */
GString *mr_read_authorities (const char *path, GError **error);
