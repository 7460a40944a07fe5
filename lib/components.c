/* The list of components, which the build makes from component_sources. */
#include "lib/catalog.h"

#define COMPONENT(name) extern const MrComponent mr_##name;
#include "lib/component-list.h"
#undef COMPONENT

const MrComponent *const mr_components[] = {
#define COMPONENT(name) &mr_##name,
#include "lib/component-list.h"
  NULL,
};
