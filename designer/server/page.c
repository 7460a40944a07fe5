#include "designer/server/page.h"

#include "designer/server/bundle.h"

#include <string.h>

/* The build says where the bundle is, if there is one. */
#ifdef MR_BUNDLE
#define EMBED(symbol, name)                                                                                  \
  __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" MR_BUNDLE "/" name "\"\n.byte 0\n.popsection");    \
  extern const char symbol[] __attribute__ ((visibility ("hidden")))
#else
#define EMBED(symbol, name) static const char symbol[] = ""
#endif

EMBED (page_html, "index.html");
EMBED (page_script, "app.js");
EMBED (page_style, "app.css");
EMBED (page_licences, "licences.txt");

static const struct {
  const char *path, *name, *type, *text;
} files[] = {
  { "/", "index.html", "text/html; charset=utf-8", page_html },
  { "/app.js", "app.js", "text/javascript; charset=utf-8", page_script },
  { "/app.css", "app.css", "text/css; charset=utf-8", page_style },
  { "/licences.txt", "licences.txt", "text/plain; charset=utf-8", page_licences },
};

static GBytes *
read_from (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text;
  gsize size;

  return g_file_get_contents (path, &text, &size, NULL) ? g_bytes_new_take (text, size) : NULL;
}

GBytes *
mr_page_file (const char *path, const char *folder, const char **type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (strcmp (path, files[i].path) == 0) {
      *type = files[i].type;
      return folder           ? read_from (folder, files[i].name)
             : *files[i].text ? g_bytes_new_static (files[i].text, strlen (files[i].text))
                              : NULL;
    }
  return NULL;
}
