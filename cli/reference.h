/* The reference of the components, straight from their descriptors, on standard output. */
#pragma once

#include "engine/run/component.h"

/* For a terminal: the names by family, and all about one. */
void mr_reference_print_list (void);
void mr_reference_print_one (const MrComponent *component);

/* All of it in Markdown. This is docs/components.md. */
void mr_reference_print_page (void);
