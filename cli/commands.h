/* The subcommands. Each gets the arguments from its own name on, and gives the exit code. */
#pragma once

int mr_command_run (int argc, char **argv);
int mr_command_check (int argc, char **argv);
int mr_command_decode (int argc, char **argv);
int mr_command_design (int argc, char **argv);
int mr_command_encode (int argc, char **argv);
int mr_command_inspect (int argc, char **argv);
int mr_command_graph (int argc, char **argv);
int mr_command_import (int argc, char **argv);
int mr_command_components (int argc, char **argv);
