EXTRA_DIST += tests/designing.py
script_tests += tests/designer/test-check.py
script_tests += tests/designer/test-propose.py
script_tests += tests/designer/test-preview.py
script_tests += tests/designer/test-preview-effects.py
script_tests += tests/designer/test-records.py
script_tests += tests/designer/test-rename.py
script_tests += tests/designer/test-run.py
script_tests += tests/designer/test-server.py
script_tests += tests/designer/test-import.py

# The tests of the page need `make designer-deps` and Chromium, so they are no part of `make check`.
.PHONY: check-designer
check-designer: all
	cd $(srcdir)/designer/web && MILLRACE='$(abs_builddir)/millrace' node --test --test-reporter=tap tests/*.test.js
