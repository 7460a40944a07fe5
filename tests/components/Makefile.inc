script_tests += \
	tests/components/test-changes.sh \
	tests/components/test-changing-rows.sh \
	tests/components/test-delimited-input.sh \
	tests/components/test-delimited-tables.py \
	tests/components/test-extracting-fields.sh \
	tests/components/test-groups.sh \
	tests/components/test-groups-sqlite.py \
	tests/components/test-hash-order.py \
	tests/components/test-joins.py \
	tests/components/test-layout-params.sh \
	tests/components/test-lookups.sh \
	tests/components/test-making-rows.sh \
	tests/components/test-code.sh \
	tests/components/test-command.sh \
	tests/components/test-context.sh \
	tests/components/test-map.sh \
	tests/components/test-numbering.py \
	tests/components/test-members.sh \
	tests/components/test-order.py \
	tests/components/test-positional.sh \
	tests/components/test-sort.sh \
	tests/components/test-whole-files.sh \
	tests/components/test-writers.sh \
	tests/components/test-writing-files.sh

EXTRA_DIST += tests/components/rows.sh
script_tests += tests/components/test-control.sh
script_tests += tests/components/test-file-operations.py
script_tests += tests/components/test-under.py tests/components/test-watch-folder.py
script_tests += tests/components/database/test-checking.py tests/components/database/test-steps.py
script_tests += tests/components/database/test-once.py
script_tests += tests/components/database/test-dimensions.py
script_tests += tests/components/database/test-failures.py tests/components/database/test-nightly.py \
	tests/components/database/test-postgresql.py
script_tests += tests/components/database/test-mariadb.py tests/components/database/test-odbc.py
EXTRA_DIST += tests/components/database/mishaps.c
script_tests += tests/components/test-messages.py tests/components/test-rabbitmq.py
script_tests += tests/components/network/test-ftp.py
script_tests += tests/components/network/test-http.py
script_tests += tests/components/network/test-mail.py
EXTRA_DIST += tests/network.py
