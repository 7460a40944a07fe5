script_tests += tests/components/test-map.sh tests/components/test-writers.sh
