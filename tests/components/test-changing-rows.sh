#!/bin/bash
# replace, convert and check-schema.
# shellcheck source=tests/components/rows.sh
. "$(dirname "$0")/rows.sh"

# replacing RULES VALUE...
replacing() { given v "${@:2}" <<<"<replace id='it' from='in'>$1</replace>"; }

# converting TYPE ATTRIBUTES VALUE...
converting() { given "v:$1" "${@:3}" <<<"<convert id='it' from='in'><column name='v' $2/></convert>"; }

test_rules_chain_and_leave_nulls() {
  replacing '<rule column="v" search="a" with="b"/><rule column="v" search="bb" with="c"/><rule column="v" search="-"/>' \
    ab-Aa '~' ''
  gives '{"v":"cAb"}' '{"v":null}' '{"v":""}'
}

test_plain_text_has_no_special_characters() {
  local case
  for case in false true; do
    replacing "<rule column='v' search='.\"[\\E\\u0041' with='\$1\\' ignore-case='$case'/>" 'x."[\E\u0041y'
    gives "{\"v\":\"x\$1\\\\y\"}"
  done
}

test_whole_values_and_case() {
  replacing '<rule column="v" match="whole" search="n/a" with-null="true" ignore-case="true"/>
    <rule column="v" match="whole" search="" with="none"/><rule column="v" search="ö" with="oe" ignore-case="true"/>' \
    N/A 'n/a?' '' 'Öl' '~'
  gives '{"v":null}' '{"v":"n/a?"}' '{"v":"none"}' '{"v":"oel"}' '{"v":null}'
}

# shellcheck disable=SC2016
test_regular_expressions_have_groups() {
  replacing '<rule column="v" match="regex" search="(\d+)X(?&lt;h>\d+)" with="$${h}*$1" ignore-case="true"/>' '2x30 4X5'
  gives '{"v":"30*2 5*4"}'
  replacing '<rule column="v" match="regex" search="(a)" with="$2"/>'
  refused 'with: in the replacement "$2"'
}

test_wrong_rules_are_refused() {
  replacing '<rule column="v" match="regex" search="("/>'
  refused 'search: the regular expression is wrong'
  replacing '<rule column="v" search=""/>'
  refused 'search is empty'
  replacing '<rule column="v" search="a" with-null="true"/>'
  refused 'needs match="whole"'
  given n:int <<<'<replace id="it" from="in"><rule column="n" search="1"/></replace>'
  refused 'n is of type int'
}

test_text_is_read_as_in_a_file() {
  converting string 'type="decimal" scale="2" decimal-separator="," thousands-separator="."' ' 1.234,5' '' '~' 0,125
  gives '{"v":1234.50}' '{"v":null}' '{"v":null}' '!v|v: 0.125 has more digits after the point than the scale of 2'
}

test_numbers_convert_exactly() {
  converting decimal 'type="byte" default="7"' 20.00 1.5 300 '~'
  gives '{"v":20}' '!v|v: 1.5 would lose its fraction as the type byte' '!v|v: 300 is out of range for the type byte' \
    '{"v":7}'
  converting long 'type="double"' 3 9007199254740993
  gives '{"v":3.0}' '!v|v: 9007199254740993 would lose digits as the type double'
  converting double 'type="decimal" scale="2" required="true"' 0.1 '~'
  gives '{"v":0.10}' '!v|v: a value is required'
}

test_flags_and_characters_are_digits() {
  converting boolean 'type="int"' true false '~'
  gives '{"v":1}' '{"v":0}' '{"v":null}'
  converting int 'type="boolean"' 1 2
  gives '{"v":true}' '!v|v: "2" is not true or false'
  converting char 'type="int"' 5
  gives '{"v":5}'
}

test_a_pattern_is_that_of_the_date() {
  converting date 'type="string" pattern="d MMM yyyy"' 2024-03-05 '~'
  gives '{"v":"5 Mar 2024"}' '{"v":null}'
  converting date 'type="int" pattern="yyyyMMdd"' 2024-03-05
  gives '{"v":20240305}'
  converting long 'type="date" pattern="ddMMyyyy" null="00000000"' 1022024 0
  gives '{"v":"01022024"}' '{"v":null}'
  converting timestamp 'type="date"' 2024-03-05T00:00:00Z 2024-03-05T10:00:00Z
  run_alike 0
  has stdout '{"v":"2024-03-05"}' 'would lose its time of day'
}

test_a_column_that_nothing_reads_is_still_converted() {
  job <<'END'
<fixed-rows id="in"><column name="a"/><column name="b"/><row values="1,kept"/><row values="x,lost"/></fixed-rows>
<convert id="it" from="in" die-on-error="false"><column name="a" type="int"/></convert>
<java from="it">System.out.println(b);</java>
END
  gives kept
}

test_wrong_conversions_are_refused() {
  converting date 'type="long"'
  refused 'without a pattern such as yyyyMMdd'
  converting bytes 'type="int"'
  refused 'cannot be converted to int'
  converting decimal 'type="string" decimal-separator=","'
  refused 'are for reading text'
  given value <<<'<convert id="it" from="in"><column name="valeu"/></convert>'
  refused 'Did you mean "value"?'
  given v <<<'<convert id="it" from="in"><column name="v"/><column name="v"/></convert>'
  refused 'used twice'
}

test_good_rows_pass_the_check_unchanged() {
  given 'n code' '007;ab' 'x;abc' ';ab' '1;abc' '1;A1' '2;~' <<'END'
<check-schema id="it" from="in">
  <column name="n" type="int" required="true"/><column name="code" length="2" matches="[a-z]+"/>
</check-schema>
END
  gives '{"n":"007","code":"ab"}' '!n|n: "x" is not a whole number' '!n|n: a value is required' \
    '!code|code: "abc" has 3 characters, and the length is 2' '!code|code: "A1" does not match "[a-z]+"' \
    '{"n":"2","code":null}'
}

test_allowed_values_compare_by_value() {
  given 'rate:decimal kind' '1.50;a,b' '2;new' '3;new' '2;ne' '~;~' <<'END'
<check-schema id="it" from="in">
  <column name="rate" allowed="2.0, 1.5" matches="\d(\.\d\d)?"/><column name="kind" allowed='new, "a,b"'/>
</check-schema>
END
  gives '{"rate":1.50,"kind":"a,b"}' '{"rate":2,"kind":"new"}' '!rate|rate: "3" is not one of "2.0, 1.5"' \
    '!kind|kind: "ne" is not one of "new, "a,b""' '{"rate":null,"kind":null}'
}

test_wrong_checks_are_refused() {
  given n:int <<<'<check-schema id="it" from="in"><column name="n" allowed="1, two"/></check-schema>'
  refused 'allowed: n: "two" is not a whole number'
  given n:int <<<'<check-schema id="it" from="in"><column name="n" matches="["/></check-schema>'
  refused 'matches: the regular expression is wrong'
}

run_tests
