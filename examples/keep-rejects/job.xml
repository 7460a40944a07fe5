<!-- Two of the six readings are damaged. The good ones go on; the bad ones are kept with their reasons.
     With -c tolerance=1 the job fails instead, writes no readings.csv, and runs the handler. -->
<job name="keep-rejects" format="1">
  <context name="out" type="path" default="out"/>
  <context name="tolerance" default="50%"/>

  <file-input-ebcdic id="read" file="readings.dat" schema="reading.schema.xml" max-rejects="${tolerance}"/>
  <file-output-delimited from="read" file="${out}/readings.csv"/>
  <file-output-json from="read.reject" file="${out}/rejects.jsonl"/>

  <java id="tell">
    System.out.println(globalMap.get("read_NB_LINE") + " good, " + globalMap.get("read_NB_LINE_REJECT") + " bad");
  </java>
  <trigger from="read" on="subjob-ok" to="tell"/>

  <die id="give_up" code="3" message='${globalMap.get("FAILED_STEP")} failed; see ${out}/rejects.jsonl'/>
  <trigger from="read" on="subjob-error" to="give_up"/>
</job>
