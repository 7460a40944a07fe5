#!/bin/bash
# Job files, contexts, paths and shared schemas.
# shellcheck disable=SC2016 source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

# refused MESSAGE...: the job on standard input cannot be loaded.
refused() {
  job
  run 2 millrace run job.xml
  has stderr "$@"
}

test_unknown_names_come_with_line_and_nearest() {
  refused 'job.xml:2: there is no component <log-rwo>. Did you mean "log-row"?' <<<'<log-rwo/>'
  refused 'job.xml:4: show: <log-row> has no attribute "seperator". Did you mean "separator"?' <<END
$(reader)
<log-row id="show"
         seperator=";"
         from="read"/>
END
  refused 'job.xml:3: m: <map> cannot hold <outptu>. Did you mean "output"?' <<<"$(reader)
<map id='m' from='read'><outptu/></map>"
  refused 'from: there is no step "raed". Did you mean "read"?' <<<"$(reader)<log-row from='raed'/>"
  refused 'from: f has no output "els". Did you mean "else"?' \
    <<<"$(reader)<filter id='f' from='read' condition='true'/><log-row from='f.els'/>"
  refused 'mode: "wide" is not one of: basic, table, vertical' <<<"$(reader)<log-row from='read' mode='wide'/>"
}

test_every_problem_is_reported_but_not_its_consequences() {
  refused 'job.xml:3: a: condition: ' 'job.xml:5: c: <filter> needs "condition"' <<END
$(reader)
<filter id="a" from="read" condition="nope"/>
<filter id="b" from="a" condition="also_unknown"/>
<filter id="c" from="read"/>
END
  [ "$(wc -l <stderr)" = 2 ]
}

test_impossible_graphs_are_refused() {
  refused 'the id "a" is already used on line 2' <<<'<die id="a"/><die id="a"/>'
  refused '<log-row> needs rows' <<<'<log-row/>'
  refused 'leads in a circle' <<<'<log-row id="a" from="b"/><log-row id="b" from="a"/>'
  refused 'closes a circle' <<<'<die id="a"/><die id="b"/>
    <trigger from="a" on="subjob-ok" to="b"/><trigger from="b" on="subjob-error" to="a"/>'
  refused 'are in one subjob' <<<"$(reader)<log-row id='l' from='read'/><trigger from='read' on='subjob-ok' to='l'/>"
  refused 'm has several outputs (a, b, reject)' \
    <<<"$(reader)<map id='m' from='read'><output name='a'/><output name='b'/></map><log-row from='m'/>"
  refused 'w passes no rows on' <<<"$(reader)<file-output-json id='w' from='read' file='-'/><log-row from='w'/>"
  refused 'cannot hold text' <<<'<die>now</die>'
}

test_files_that_are_not_jobs() {
  refused 'job.xml:2: not well-formed XML' 'Write < as &lt;' <<<'<java>if (1 < 2) {}</java>'
  : >job.xml
  run 2 millrace run job.xml
  has stderr 'job.xml:1: '
  echo '<schema/>' >job.xml
  run 2 millrace run job.xml
  has stderr 'this is not a job'
  echo '<job format="2" future="yes"/>' >job.xml
  run 2 millrace run job.xml
  has stderr 'the job is in format 2'
  echo 'hidden' >private.txt
  echo '<!DOCTYPE job [<!ENTITY e SYSTEM "private.txt">]><job><die message="&e;"/></job>' >job.xml
  run 2 millrace run job.xml
  has stderr 'a job file has no DOCTYPE'
}

test_job_files_as_editors_save_them() {
  job <<<'<!-- note --><java><![CDATA[if (1 < 2 && true)]]> System.out.println("é &amp; &#x263A;");</java>'
  { printf '\xEF\xBB\xBF' && sed 's/$/\r/' job.xml; } >windows.xml
  iconv -f UTF-8 -t UTF-16 job.xml >wide.xml
  { echo '<?xml version="1.0" encoding="ISO-8859-1"?>' && iconv -f UTF-8 -t ISO-8859-1 job.xml; } >latin.xml
  for file in job windows wide latin; do
    run 0 millrace run "$file.xml"
    echo 'é & ☺' | is stdout
  done
}

test_contexts_have_types_defaults_and_sets() {
  job <<'END'
<context name="limit" type="int" default="5"><in set="night" value="50"/></context>
<context name="label" default="up to ${limit}"/>
<context name="none" type="date"/>
<java>System.out.println(context.label + " " + (context.limit + 1) + " " + context.none);</java>
END
  run 0 millrace run job.xml
  echo 'up to 5 6 null' | is stdout
  run 0 millrace run job.xml --context=night
  echo 'up to 50 51 null' | is stdout
  run 0 millrace run job.xml --context=night --context_param limit=7 -c 'label=a=${b}'
  echo 'a=${b} 8 null' | is stdout
  run 2 millrace run job.xml -c limit=many
  has stderr 'job.xml:2: context variable limit: "many"'
  run 2 millrace run job.xml -c limt=1
  has stderr 'no context variable "limt". Did you mean "limit"?'
  run 2 millrace run job.xml --context=day
  has stderr 'no set of contexts "day"'
}

test_a_context_without_a_value_is_a_problem_unless_the_job_may_set_it() {
  refused 'message: ' <<<'<context name="why"/><die message="${why}"/>'
  job <<<'<context name="why"/><java>context.why = "late";</java><die message="too ${why}"/>'
  run 1 millrace run job.xml
  has stderr 'too late'
}

test_what_shapes_columns_cannot_wait_for_the_job() {
  refused 'encoding: this must be known before the job starts' <<<"$(reader "encoding='\${globalMap.get(\"e\")}'")"
}

test_set_overrides_any_parameter() {
  rows a:1 b:2
  job <<<"$(reader)<filter id='f' from='read' condition='false'/><log-row id='l' from='f'/>"
  SEPARATOR=: run 0 millrace run job.xml --set 'f.condition=n == 2' --set 'l.separator=${System.getenv("SEPARATOR")}'
  echo 'b:2' | is stdout
  run 2 millrace run job.xml --set g.condition=true
  has stderr '--set: there is no step "g"'
  run 2 millrace run job.xml --set f.when=true
  has stderr 'has no attribute "when"'
}

test_paths_start_from_the_job_unless_they_are_typed() {
  rows a:1
  job <<END
<context name="folder" type="path" default="made"/><context name="text" default="made"/>
$(reader)
<file-output-json id="a" from="read" file="a.jsonl"/>
<file-output-json from="read" file='\${context.folder + "/b.jsonl"}'/>
<file-output-json from="read" file="\${text}/c.jsonl"/>
END
  mkdir jobs
  mv job.xml in.dat jobs
  run 0 millrace run jobs/job.xml
  ls jobs/a.jsonl jobs/made/b.jsonl jobs/made/c.jsonl
  run 0 millrace run jobs/job.xml --set a.file=here/a.jsonl -c folder=here -c text=here
  ls here/a.jsonl here/b.jsonl here/c.jsonl
}

test_the_longest_mapped_path_wins() {
  rows a:1
  job <<END
$(reader)
<file-output-json from="read" file="C:\\data\\out\\a.jsonl"/>
<file-output-json from="read" file="C:/data/b.jsonl"/>
<file-output-json from="read" file="C:/database/c.jsonl"/>
END
  run 0 millrace run job.xml --map-path C:/data=short --map-path 'C:\data\out=long' --map-path C:=drive
  ls long/a.jsonl short/b.jsonl drive/database/c.jsonl
}

test_a_schema_file_serves_several_kinds_of_step() {
  rows a:1
  printf '<schema>\n<column name="name" picture="X(8)"/>\n<column name="n" picture="9(3)"/>\n</schema>' >s.xml
  job <<END
<file-input-ebcdic id="read" file="in.dat" schema="s.xml"/>
<map id="m" from="read"><output name="o" schema="s.xml"><column name="twice" value="n * 2"/></output></map>
<log-row from="m"/>
END
  run 0 millrace run job.xml
  echo 'a|1|2' | is stdout
  sed -i 's/"n" picture/"n" pictur/' s.xml
  run 2 millrace run job.xml
  has stderr 's.xml:3: read: <column> has no attribute "pictur". Did you mean "picture"?'
}

test_only_one_step_reads_standard_input() {
  job <<<'<context name="second" default="-"/><file-input-lines id="a" file="-"/><log-row from="a"/>
    <file-input-lines id="b" file="${second}"/><log-row from="b"/>'
  echo one >in.txt
  run 2 millrace run job.xml <in.txt
  has stderr 'a reads standard input too'
  run 0 millrace run job.xml -c second=in.txt <in.txt
  printf 'one\none\n' | is stdout
}

test_check_reads_a_header_if_it_can_and_otherwise_says_so() {
  job <<<'<file-input-delimited id="read" file="in.csv"/><sort id="s" from="read" by="name"/>'
  run 0 millrace check job.xml
  has stdout 'read: its columns are not known until it runs'
  echo id,nme >in.csv
  run 1 millrace check job.xml
  has stdout 'there is no column "name"'
  run 0 millrace check job.xml --set read.file=- <in.csv
  has stdout 'read: its columns are not known until it runs'
  run 0 millrace check job.xml --set s.by=id
  echo 'job.xml: ok' | is stdout
  job <<<'<java>int first = 1;</java>
    <file-input-delimited id="read" file="in.csv"/><sort id="s" from="read" by="name"/>'
  run 0 millrace check job.xml
  has stdout 'read: its columns are not known until it runs'
}

test_a_layout_is_checked_and_has_no_effect() {
  job <<<'<java id="a">System.out.println(1);</java><layout><at step="a" x="-8" y="0"/><at step="gone" x="0" y="0"/></layout>'
  run 0 millrace run job.xml
  is stdout <<<1
  job <<END
<layout><at step="a" x="left" y="0"/><at step="a" x="0"/></layout>
<layout><box/></layout>
END
  run 1 millrace check job.xml
  has stdout '"left"' 'needs "y"' '<box>' 'job.xml:3: the job has a <layout> already, on line 2'
}

run_tests
