#include "config.h"

#include "lib/millrace.h"

const char *
mr_version (void)
{
  return PACKAGE_VERSION;
}
