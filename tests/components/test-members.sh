#!/bin/bash
# Members of groups, where a step takes the name of a column.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# over_records STEPS: a job in which `s`, the last of the steps, prints what it makes of `read`.
over_records() {
  printf '       %s\n' '01 R.' '05 HOME.' '10 ID PIC 9.' '10 CITY PIC X.' '10 DUE PIC 9V9.' \
    '05 WORK.' '10 CITY PIC X.' >r.cpy
  printf '%s' '1a15x' '2b  x' '3a15y' ' a20y' | iconv -f UTF-8 -t IBM037 >in.dat
  job <<<'<file-input-ebcdic id="read" file="in.dat" copybook="r.cpy"/>'"$1"'
    <file-output-delimited from="s" file="-"/>'
}

gives() { printf '%s\n' "$@" | is stdout; }

test_aggregate_groups_by_members_and_sums_them() {
  over_records '<aggregate id="s" from="read" by="HOME.CITY"><column name="due" function="sum" of="DUE"/>
    <column name="kinds" function="distinct" of="HOME.DUE"/>
    <column name="works" function="list" of="WORK.CITY"/></aggregate>'
  run_alike 0
  gives CITY,due,kinds,works 'a,5.0,2,"x,y,y"' b,,0,x
  run_alike 0 --set 's.by=WORK.CITY, DUE'
  gives CITY,DUE,due,kinds,works x,1.5,1.5,1,x x,,,0,x y,1.5,1.5,1,y y,2.0,2.0,1,y
  run 2 millrace run job.xml --set 's.by=WORK.CITY, HOME.CITY'
  has stderr 'two columns would be named "CITY"'
  run 2 millrace run job.xml --set s.by=CITY
  has stderr 'several groups have a member "CITY"'
}

test_unique_goes_by_a_member() {
  over_records '<unique id="s" from="read" by="WORK.CITY"/>'
  run_alike 0
  gives ID,HOME_CITY,DUE,WORK_CITY 1,a,1.5,x 3,a,1.5,y
}

test_a_lookup_has_a_member_as_its_key_and_null_matches_nothing() {
  over_records '<map id="s" from="read" as="a">
    <lookup from="read" as="b"><key column="ID" value="a.HOME.ID"/></lookup>
    <output name="o"><column name="id" value="a.HOME.ID"/><column name="work" value="b.WORK.CITY"/></output></map>'
  run_alike 0
  gives id,work 1,x 2,x 3,y ,
}

run_tests
