script_tests += \
	tests/cli/test-commands.sh \
	tests/cli/test-examples.sh \
	tests/cli/test-failures.sh \
	tests/cli/test-inspect.sh
script_tests += tests/cli/test-graph.py
script_tests += tests/cli/test-symbols.sh
script_tests += tests/cli/test-xsd.sh
