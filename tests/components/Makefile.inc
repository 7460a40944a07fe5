script_tests += tests/components/test-map.sh tests/components/test-writers.sh
script_tests += tests/components/test-json-input.sh
script_tests += tests/components/test-layout-params.sh
script_tests += \
	tests/components/test-changing-rows.sh \
	tests/components/test-extracting-fields.sh \
	tests/components/test-making-rows.sh
EXTRA_DIST += tests/components/rows.sh
script_tests += tests/components/test-groups-sqlite.py tests/components/test-groups.sh
script_tests += tests/components/test-sort.sh tests/components/test-changes.sh tests/components/test-order.py
script_tests += tests/components/test-joins.py tests/components/test-lookups.sh tests/components/test-members.sh
script_tests += tests/components/test-delimited-input.py tests/components/test-delimited-input.sh
script_tests += tests/components/test-joins.py tests/components/test-lookups.sh
script_tests += tests/components/test-delimited-tables.py tests/components/test-delimited-input.sh
script_tests += tests/components/test-positional.sh tests/components/test-writing-files.sh
