script_tests += tests/docs/test-snippets.py tests/docs/test-text.py
EXTRA_DIST += tests/docs/manual.py tests/docs/scenery.py

# The C of the manual is built from its pages: the program of docs/library.md, and a millrace that has the
# component of CONTRIBUTING.md too.
manual_programs = tests/docs/library-example$(EXEEXT) tests/docs/extended-millrace$(EXEEXT)
manual_sources = tests/docs/library-example.c tests/docs/mask.c tests/docs/lib/component-list.h
EXTRA_PROGRAMS += tests/docs/library-example tests/docs/extended-millrace
CLEANFILES += $(manual_sources)
tests/docs/test-snippets.log: $(manual_programs)

nodist_tests_docs_library_example_SOURCES = tests/docs/library-example.c
tests_docs_library_example_CPPFLAGS = -Iinclude
tests/docs/library-example.c: docs/library.md include/millrace.h
	$(AM_V_GEN)$(MKDIR_P) tests/docs && sed -n '/^```c$$/,/^```$$/ { /^```/!p; }' $(srcdir)/docs/library.md >$@

nodist_tests_docs_extended_millrace_SOURCES = tests/docs/mask.c lib/components.c
tests_docs_extended_millrace_CPPFLAGS = -iquote tests/docs $(AM_CPPFLAGS)
tests_docs_extended_millrace_LDADD = $(millrace_OBJECTS) $(LDADD)
$(tests_docs_extended_millrace_OBJECTS): tests/docs/lib/component-list.h
tests/docs/mask.c: CONTRIBUTING.md
	$(AM_V_GEN)$(MKDIR_P) tests/docs && sed -n '/^```c$$/,/^```$$/ { /^```/!p; }' $(srcdir)/CONTRIBUTING.md >$@
tests/docs/lib/component-list.h: lib/component-list.h
	$(AM_V_GEN)$(MKDIR_P) tests/docs/lib && echo 'COMPONENT (mask)' | cat lib/component-list.h - >$@
