script_tests += tests/components/test-map.sh tests/components/test-writers.sh
script_tests += tests/components/test-json-input.sh
script_tests += tests/components/test-layout-params.sh
