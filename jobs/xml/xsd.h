/* The XML Schema of job files and shared schemas, made from the tables of parameters.
 *
 * It takes every job that the engine takes. Beyond names, required attributes, choices and whole numbers it
 * leaves the checking to `millrace check`. */
#pragma once

#include "engine/run/component.h"

/* `components` ends in NULL. */
char *mr_xsd_write (const MrComponent *const *components);
