# A file named in answer_sources defines one answer: check.c has MR_ANSWER (check).
answer_sources =
answer_sources += designer/answers/check.c
answer_sources += designer/answers/complete.c
answer_sources += designer/answers/components.c
answer_sources += designer/answers/files.c
answer_sources += designer/answers/import.c
answer_sources += designer/answers/preview.c
answer_sources += designer/answers/propose.c
answer_sources += designer/answers/read.c
answer_sources += designer/answers/records.c
answer_sources += designer/answers/reads.c
answer_sources += designer/answers/rename.c
answer_sources += designer/answers/run.c
answer_sources += designer/answers/watch.c
answer_sources += designer/answers/write.c

answering_sources = $(answer_sources) \
	designer/answers/answer.c designer/answers/answer.h \
	designer/answers/bench.c designer/answers/bench.h \
	designer/answers/bench-records.c designer/answers/bench-scans.c \
	designer/answers/bytes.c designer/answers/bytes.h \
	designer/answers/console.c designer/answers/console.h \
	designer/answers/shown-rows.c designer/answers/shown-rows.h \
	designer/answers/places.c designer/answers/places.h \
	designer/answers/question.c designer/answers/question.h \
	designer/answers/rejects.c designer/answers/rejects.h \
	designer/answers/survey-places.c designer/answers/survey-places.h \
	designer/answers/text-file.c designer/answers/text-file.h

millrace_SOURCES += $(answering_sources) \
	designer/server/asking.c designer/server/asking.h \
	designer/server/page.c designer/server/page.h \
	designer/server/server.c designer/server/server.h

BUILT_SOURCES += designer/answers/answer-list.h designer/server/bundle.h
CLEANFILES += designer/answers/answer-list.h designer/server/bundle.h
designer/answers/answer-list.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) designer/answers && printf '%s\n' $(answer_sources) \
		| sed 's|.*/||; s|-|_|g; s|\(.*\)\.c$$|ANSWER (\1)|' | LC_ALL=C sort >$@

# The script decides by a hash whether there is anything to do, and changes the header only then.
.PHONY: designer-bundle designer-deps
designer/server/bundle.h: designer-bundle
designer-bundle:
	@$(MKDIR_P) designer/server && $(SHELL) $(srcdir)/designer/bundle.sh $(srcdir)/designer/web designer/page designer/server/bundle.h

# The only target that uses the network. Node 18 bundles the page, though npm would warn that some packages want more.
designer-deps:
	cd $(srcdir)/designer/web && npm ci --no-audit --no-fund --loglevel=error

EXTRA_DIST += designer/bundle.sh
