<!-- One file holds three kinds of record. The first byte says which, and a copybook describes each. -->
<job name="split-by-record-type" format="1">
  <context name="data" type="path" default="transactions.dat"/>

  <file-input-ebcdic id="read" file="${data}" encoding="IBM037">
    <column name="recid" picture="X"/>
    <column name="filler" picture="X(1099)" type="bytes"/>
  </file-input-ebcdic>

  <map id="route" from="read" as="row1">
    <output name="rec1" filter='row1.recid.equals("1")'/>
    <output name="rec5" filter='recid == "5"'/>
    <output name="rec9" filter='recid == "9"'/>
  </map>

  <extract-ebcdic-fields id="header" from="route.rec1" field="filler"
                         copybook="layout.cpy" record="HEADER" skip="HDRRECID"/>
  <log-row id="show_header" from="header" print-name="true"/>

  <extract-ebcdic-fields id="detail" from="route.rec5" field="filler"
                         copybook="layout.cpy" record="PAYMENT" skip="PAYRECID"/>
  <log-row id="show_detail" from="detail" print-name="true"/>

  <extract-ebcdic-fields id="trailer" from="route.rec9" field="filler"
                         copybook="layout.cpy" record="TRAILER" skip="TRLRECID"/>
  <log-row id="show_trailer" from="trailer" print-name="true"/>

  <java id="done">System.out.println(globalMap.get("read_NB_LINE") + " records");</java>
  <trigger from="read" on="subjob-ok" to="done"/>
</job>
