#!/bin/bash
# java, java-row, java-flex and routines.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# numbers N: a step `gen` that gives n from 1 to N, and a text.
numbers() {
  echo "<generate-rows id=\"gen\" count=\"$1\"><column name=\"n\" value=\"(int) row_number\"/>" \
    "<column name=\"text\" value='\"t\" + n'/></generate-rows>"
}

refused() {
  run 2 millrace run job.xml
  has stderr "$@"
}

test_java_row_assigns_columns_and_passes_the_others_on() {
  job <<END
$(numbers 3000)
<java-row id="code" from="gen">
  if (input_row.n % 2 == 0) output_row.text = text.toUpperCase() + gen.n;
  else if (n == 3) output_row.text = null;
</java-row>
<log-row from="code"/>
END
  run_alike 0
  seq 3000 | awk '{ print $1 "|" ($1 % 2 == 0 ? "T" $1 $1 : $1 == 3 ? "" : "t" $1) }' | is stdout
}

test_declared_columns_are_converted_and_held_to_their_limits() {
  job <<END
$(numbers 3)
<java-row id="code" from="gen" output-as="out">
  out.half = new BigDecimal(n).divide(new BigDecimal(n == 3 ? 8 : 2));
  input_row.text += "!";
  out["two words"] = input_row.text + out.n;
  <column name="n" type="long"/><column name="half" type="decimal" scale="2"/>
  <column name="two words"/><column name="unset" type="int"/><column name="text"/>
</java-row>
<log-row from="code"/>
<map id="why" from="code.reject"><output name="out"><column name="reason"/></output></map>
<log-row from="why"/>
END
  run_alike 0
  has stdout '1|0.50|t1!1||t1' '2|1.00|t2!2||t2' 'half: 0.375'
}

test_loops_continue_and_throw_work_for_each_row() {
  job <<END
$(numbers 3000)
<java-row id="code" from="gen" die-on-error="false">
  if (n % 3 == 0) continue;
  int digits = 0;
  for (int rest = n; rest > 0; rest /= 10) digits += rest % 10;
  if (n == 1000) throw new IllegalStateException("no " + text);
  output_row.n = digits;
</java-row>
<log-row from="code"/>
END
  run_alike 0
  seq 3000 | awk '$1 % 3 && $1 != 1000 { s = 0; for (r = $1; r; r = int(r / 10)) s += r % 10; print s "|t" $1 }' |
    is stdout
  has stderr 'java.lang.IllegalStateException: no t1000'
}

test_a_bad_first_row_does_not_hide_the_failure_of_a_lone_later_one() {
  job <<END
$(numbers 2)
<map id="map" from="gen" die-on-error="false">
  <variable name="a" value="1 / (n - 1)"/><variable name="b" value="new int[-n].length"/><output name="out"/>
</map>
<log-row from="map"/>
END
  run_alike 0
  is stdout </dev/null
  has stderr 'division by zero' 'cannot have the length -2'
}

test_keep_values_fills_down() {
  job <<END
$(numbers 5000)
<java-row id="code" from="gen" keep-values="true">
  if (n % 700 == 2) output_row.head = text;
  output_row.total += n;
  <column name="head"/><column name="total" type="long" required="true"/>
</java-row>
<log-row from="code"/>
END
  run_alike 0
  seq 5000 | awk '$1 % 700 == 2 { head = "t" $1 } { print head "|" (total += $1) }' | is stdout
}

test_values_are_kept_by_column_too() {
  job <<END
$(numbers 5000)
<java-row id="code" from="gen" keep-values="true">
  output_row.id = Numeric.sequence("s", 1, 1);
  if (n % 900 == 3) output_row.head = text; else if (n % 900 == 700) output_row.head = null;
  if (n % 7 == 0) output_row.half = new BigDecimal(n).divide(new BigDecimal(2));
  <column name="id" type="int"/><column name="head"/><column name="half" type="decimal"/>
</java-row>
<log-row from="code"/>
END
  run_alike 0
  seq 5000 | awk '$1 % 900 == 3 { head = "t" $1 } $1 % 900 == 700 { head = "" } $1 % 7 == 0 { half = $1 / 2 }
    { print $1 "|" head "|" half }' | is stdout
}

# Such code runs for whole batches, ahead of the steps after it.
test_puts_past_a_failure_are_undone() {
  local later
  for later in '<filter from="code" condition="1 / (n - 3000) != 7"/>' \
    '<normalize id="many" from="code" field="text" separator="t"/><filter from="many" condition="1 / (n - 3000) != 7"/>'; do
    job <<END
$(numbers 5000)
<java-row id="code" from="gen">
  output_row.n = n;
  output_row.text = text + globalMap.put("last", text);
  globalMap.put("sum", n == 1 ? 1L : (Long) globalMap.get("sum") + n);
  if (n % 2 == 0) globalMap.put("even " + n, n);
</java-row>
$later
<java id="after">System.out.println(globalMap.get("last") + " " + globalMap.get("sum") + " "
  + globalMap.containsKey("even 3000") + " " + globalMap.containsKey("even 3002"));</java>
<trigger from="gen" on="subjob-error" to="after"/>
END
    run_alike 1
    echo 't3000 4501500 true false' | is stdout
  done
}

test_a_row_that_fails_keeps_its_own_earlier_puts() {
  job <<END
$(numbers 5000)
<java id="code" from="gen">globalMap.put("before", n); globalMap.put("after", 3000 / (3000 - n));</java>
<java id="after">System.out.println(globalMap.get("before") + " " + globalMap.get("after"));</java>
<trigger from="gen" on="subjob-error" to="after"/>
END
  run_alike 1
  echo '3000 3000' | is stdout
}

test_other_steps_see_each_rows_put() {
  job <<END
$(numbers 3000)
<map id="early" from="gen"><output name="out"><column name="n"/><column name="a" value='"" + globalMap.get("n")'/></output></map>
<java id="code" from="early">globalMap.put("n", n);</java>
<map id="late" from="code"><output name="out"><column name="a"/><column name="b" value='"" + globalMap.get("n")'/></output></map>
<log-row from="late"/>
END
  run_alike 0
  seq 3000 | awk '{ print ($1 > 1 ? $1 - 1 : "null") "|" $1 }' | is stdout
}

test_text_that_grows_in_the_global_map_is_held_once() {
  job <<END
$(numbers 2000)
<java id="code" from="gen">String all = globalMap.get("all") + "x".repeat(500); globalMap.put("all", all);</java>
<java id="after">System.out.println(((String) globalMap.get("all")).length());</java>
<trigger from="gen" on="subjob-ok" to="after"/>
END
  run 0 millrace run job.xml --quiet --report report.json
  echo 1000004 | is stdout
  # All the values of a batch would take a gigabyte.
  [ "$(sed -nE 's/.*"peak_memory": ([0-9]+).*/\1/p' report.json)" -lt 600000000 ] || fail "it took too much memory"
}

test_objects_travel_in_columns_contexts_and_the_global_map() {
  job <<END
<context name="seen" type="object"/>
<java id="first">context.seen = new TreeSet(); globalMap.put("log", new StringBuilder());</java>
<trigger from="first" on="subjob-ok" to="gen"/>
$(numbers 3)
<java-row id="make" from="gen">output_row.list = Arrays.asList(n, text);<column name="list" type="object"/></java-row>
<java id="use" from="make">
  ((Set) context.seen).add(((List) list).get(1));
  ((StringBuilder) globalMap.get("log")).append(list);
</java>
<log-row from="use"/>
<trigger from="gen" on="subjob-ok" to="last"/>
<java id="last">System.out.println(context.seen + " " + globalMap.get("log"));</java>
END
  run_alike 0
  printf '%s\n' '[1, t1]' '[2, t2]' '[3, t3]' '[t1, t2, t3] [1, t1][2, t2][3, t3]' | is stdout
}

test_the_global_map_is_a_map_and_a_row_can_be_printed() {
  job <<END
<routine>class Keys { static void count(java.util.Map map, Object key) { map.put(key, map.size()); } }</routine>
$(numbers 2)
<java from="gen">
  Keys.count(globalMap, text);
  System.out.println(gen.toString() + globalMap.get(text) + globalMap.remove("none") + globalMap.keySet());
  log.info("unseen"); log.error("row " + gen);
</java>
END
  run_alike 0
  printf '%s\n' 'gen[n=1,text=t1]1null[gen_SUBPROCESS_STATE, t1]' \
    'gen[n=2,text=t2]2null[gen_SUBPROCESS_STATE, t1, t2]' | is stdout
  printf '%s\n' '[ERROR] row gen[n=1,text=t1]' '[ERROR] row gen[n=2,text=t2]' | is stderr
}

test_flex_keeps_variables_from_start_to_end() {
  job <<END
$(numbers 5000)
<java-flex id="flex" from="gen">
  <start>long sum = 0; String last = ""; System.out.println("start");</start>
  <main>sum += n; output_row.text = last; last = text;</main>
  <end>System.out.println(sum + last);</end>
</java-flex>
<log-row from="flex"/>
END
  run_alike 0
  { echo start; seq 5000 | awk '{ print $1 "|" last; last = "t" $1 }'; echo 12502500t5000; } | is stdout
}

test_later_steps_see_earlier_variables_and_rows() {
  job <<END
$(numbers 3000)
<java-flex id="flex" from="gen"><start>int count = 0;</start><main>count++;</main>
  <end>System.out.println(count);</end><column name="text"/></java-flex>
<filter id="few" from="flex" condition="count % 1000 == 0"/>
<java from="few">System.out.println(count + text + gen.n); count += 500;</java>
END
  run_alike 0
  printf '%s\n' 1000t10001000 2000t15001500 3000t20002000 4000t25002500 5000t30003000 5500 | is stdout
}

test_a_column_is_never_taken_for_a_variable_of_its_name() {
  local steps
  steps="$(numbers 2)"'<java-flex id="flex" from="gen"><start>int n = 7;</start></java-flex>
    <java-row id="row" from="flex">String text = "own"; int twice = 2 * input_row.n;</java-row>'
  echo "$steps"'<map id="map" from="row"><output name="out"><column name="n"/><column name="v" value="text + twice"/>
    </output></map><log-row from="map"/>' | job
  run_alike 0
  printf '%s\n' '1|t12' '2|t24' | is stdout
  echo "$steps"'<filter from="row" condition="n > 1"/>' | job
  refused '"n" is a column, and a variable of an earlier step too. Write row.n,'
}

test_flex_is_a_source_of_any_number_of_rows() {
  job <<END
<java-flex id="flex">
  <start>for (int i = 1; i != 20001; i++) {</start>
  <main>if (i % 2 == 0) continue; output_row.text = "r" + i;</main>
  <end>}</end>
  <column name="text"/>
</java-flex>
<log-row from="flex"/>
<trigger from="flex" on="subjob-ok" to="count"/>
<java id="count">System.out.println(globalMap.get("flex_NB_LINE"));</java>
END
  run_alike 0
  { seq 1 2 20000 | sed 's/^/r/'; echo 10000; } | is stdout
}

test_a_failure_after_some_rows_stops_the_loop_there() {
  job <<END
<java-flex id="flex">
  <start>for (int i = 1; ; i++) { System.out.print(i + ":");</start><main>output_row.n = i;</main><end>}</end>
  <column name="n" type="int"/>
</java-flex>
<filter id="check" from="flex" condition="6 / (3 - n) > 0"/>
<log-row from="check"/>
END
  run_alike 1
  printf '1:1\n2:2\n3:' | is stdout
  has stderr 'division by zero'
}

test_flex_makes_several_rows_of_one() {
  job <<END
$(numbers 6000)
<java-flex id="flex" from="gen">
  <start>for (int i = 0; i != n % 4; i++) {</start><main>output_row.text = text + i;</main>
  <end>} if (n == 5) throw new Exception("five");</end>
</java-flex>
<log-row from="flex"/>
<java from="flex.reject">System.out.println(n + reason);</java>
END
  run_alike 0
  seq 6000 | awk '{ for (i = 0; i < $1 % 4; i++) print $1 "|t" $1 i } $1 == 5 { print "5java.lang.Exception: five" }' |
    is stdout
}

test_turns_see_the_row_and_the_variables() {
  job <<'END'
<java-flex id="flex">
  <start>int turns = 0; for (String name : "a b".split(" ")) {</start><main>output_row.size = name.length();</main>
  <end>} System.out.println(turns);</end><column name="size" type="int"/>
</java-flex>
<trigger from="flex" on="each" to="one" if="turns != 7"/>
<fixed-rows id="one"><column name="v" value="name + flex.size"/></fixed-rows>
<file-output-delimited from="one" file="${name}${flex.size}.csv"/>
<java from="one">turns++;</java>
END
  run_alike 0
  echo 2 | is stdout
  printf 'v\nb1\n' | is b1.csv
}

test_exit_ends_the_job_with_its_code() {
  job <<END
$(numbers 3000)
<java id="code" from="gen">try { if (n == 3) System.exit(7); } finally { System.out.println(n); }</java>
<after-job id="after"/><trigger from="after" on="ok" to="never"/>
<java id="never">System.out.println("after");</java>
END
  run_alike 7
  seq 2 | is stdout
}

routine() {
  cat >Tools.java <<'END'
package routines;
public class Tools {
  static final java.util.Map<Integer, String> NAMES = new java.util.HashMap<>();
  static { NAMES.put(0, "even"); NAMES.put(1, "odd"); }
  static int count;
  public static String label(int n) {
    StringBuilder text = new StringBuilder();
    for (String name : NAMES.values()) if (name.equals(NAMES.get(n % 2))) text.append(name);
    return text.append(100 / (n - 2500) == 0 ? "" : "!").toString();
  }
  public static int next() { return ++count; }
  public static void broken() { new java.net.Socket(); }
  public static void callsBroken() { broken(); }
}
END
}

test_a_routine_serves_any_expression() {
  routine
  job <<END
<routine file="Tools.java"/>
$(numbers 3000)
<map id="map" from="gen" die-on-error="false"><output name="out"><column name="v" value="routines.Tools.label(n)"/></output></map>
<log-row from="map"/>
END
  run_alike 0
  seq 3000 | awk '$1 != 2500 { print ($1 % 2 ? "odd" : "even") ($1 >= 2400 && $1 <= 2600 ? "!" : "") }' | is stdout
  has stderr '100 / (n - 2500): division by zero'
}

test_an_optional_runs_by_column() {
  job <<END
$(numbers 4)
<map id="m" from="gen"><output name="out"><column name="v"
  value='Optional.ofNullable(n == 2 ? null : n).filter(k -> k != 3).map(k -> "#" + 12 / (k - 2) / (k - 3)).orElse("-" + n)'/></output></map>
<log-row from="m"/>
END
  run_alike 0
  printf '%s\n' '#6' -2 -3 '#6' | is stdout
}

test_a_static_field_counts_rows_in_order() {
  routine
  job <<END
<routine file="Tools.java"/>
$(numbers 3000)
<filter id="one" from="gen" condition="Tools.next() == 2 * n - 1"/>
<filter id="two" from="one" condition="Tools.next() == 2 * n"/>
<log-row from="two.else"/><log-row from="one.else"/>
<trigger from="gen" on="subjob-ok" to="last"/><java id="last">System.out.println(Tools.count);</java>
END
  run_alike 0
  echo 6000 | is stdout
}

test_what_is_outside_the_subset_is_refused_where_it_is() {
  routine
  echo '<routine file="Tools.java"/><java>Tools.callsBroken();</java>' | job
  refused 'Tools.broken cannot be used: line 12, column 37: new java.net.Socket is not supported'
  echo '<routine>class A { static int f() { } }</routine><java>A.f(); A.g();</java>' | job
  refused 'the routine A has no method "g"'
  echo '<routine>class A { static int f() { } }</routine><java>A.f();</java>' | job
  refused 'A.f cannot be used: column 22: it may end without a return'
  echo '<routine>class A { static void f(long n) { } static void f(int n) { g(x -> ); } }</routine>
    <java>A.f(1);</java>' | job
  refused 'A.f cannot be used: column 67: expected an expression before ")"'
  for head in 'static~int f(int n)' 'static int~f(int n)' 'static int f~(int n)' 'static int f(int~n)'; do
    echo "<routine>class A { ${head/\~/\&#160;} { return n; } }</routine><java>A.f(1);</java>" | job
    refused 'A.f cannot be used: column'
    has stderr '"\u00A0", a no-break'
  done
  echo '<routine>int x;</routine>' | job
  refused 'expected "class" before "int"'
  echo '<java-flex><start>int i;</start><main>break;</main></java-flex>' | job
  refused 'main, line 1, column 1: break has no loop around it'
  echo '<java-flex><start>try {</start><end>} catch (Exception e) { }</end></java-flex>' | job
  refused 'a catch around the steps that follow is not supported'
  echo "$(numbers 1)<java-row from='gen'>output_row.txt = 1;</java-row>" | job
  refused 'output_row has no column "txt". Did you mean "text"?'
  echo '<java>import org.other.Date; Date d = null;</java>' | job
  refused 'the type org.other.Date is not supported'
  echo '<java>int n; while (Math.random() > 0) n = 1; n++;</java>' | job
  refused 'n may not have been given a value'
}

test_memory_and_recursion_are_bounded() {
  echo '<java>List all = new ArrayList(); while (true) all.add(new long[1000]);</java>' | job
  run 1 millrace run job.xml --memory 64M
  has stderr 'objects are past their limit of 64 MiB'
  echo '<java>for (int i = 0; i != 300; i++) { long[] garbage = new long[100000]; }</java>' | job
  run 0 millrace run job.xml --memory 64M
  echo '<routine>class A { static void f() { f(); } }</routine><java>A.f();</java>' | job
  run 1 millrace run job.xml
  has stderr 'the calls of A.f are nested too deep'
  echo '<java>List l = null; for (int i = 0; i != 100000; i++) l = Arrays.asList(l); l.toString();</java>' | job
  run 1 millrace run job.xml
  has stderr 'objects are nested more than 200 deep'
}

test_a_date_that_something_else_may_hold_cannot_be_set() {
  local code
  for code in 'Date d = new Date(), other = d; d.setDate(1);' \
    'Date d = (Date) globalMap.get("d"); d.setDate(1);' \
    'Date d = new Date(); while (true) { d.setDate(1); globalMap.put(pid, d); }' \
    'for (Date d = new Date(); ; ) { d.setDate(1); globalMap.put(pid, d); }'; do
    echo "<java>$code</java>" | job
    refused 'setDate is supported only on a variable that alone holds its date'
  done
  echo '<java>Date d = new Date(); d.setTime(5); globalMap.put(this.pid, d); System.out.println(((Date) globalMap.get(pid)).getTime());</java>' | job
  run 0 millrace run job.xml
  has stdout 5
}

test_an_endless_loop_can_be_stopped() {
  echo '<java>System.out.println("up"); while (true) try { while (true) ; } catch (Throwable t) { }</java>' | job
  mkfifo started
  "$MILLRACE" run job.xml >started 2>stderr &
  read -r <started
  kill -TERM $!
  wait $! && fail "it ended well"
  has stderr stopped
}

run_tests
