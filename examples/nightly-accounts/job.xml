<!-- Brings a table up to date with a nightly extract, by what has changed since the snapshot of the last one.
     Run it, copy tomorrow.dat over today.dat, and run it again. A night that fails can be run once more. -->
<job name="nightly-accounts" format="1">
  <context name="database" default="sqlite:accounts.db"/>

  <file-input-ebcdic id="today" file="today.dat" copybook="extract.cpy">
    <output name="head" record="RUN-HEAD" position="first"/>
    <output name="line" record="RUN-LINE"><field name="OPENED" type="date" pattern="yyyyMMdd"/></output>
    <output name="tail" record="RUN-TAIL" position="last"/>  <!-- or when="…" -->
    <check field="RUN-TAIL.LINE-COUNT" count="RUN-LINE"/>
    <check field="RUN-TAIL.NET-TOTAL" sum="RUN-LINE.AMOUNT"/>
  </file-input-ebcdic>
  <file-input-json id="yesterday" file="snapshot.jsonl" schema-of="today.line" if-missing="empty"/>

  <change-capture id="changes" before="yesterday" after="today.line" keys="ACCT-ID" max-deletes="5%"/>
  <database-output from="changes" url="${database}" table="accounts" table-action="create-if-missing"
                   action="apply-changes" keys="ACCT-ID"/>
  <file-output-json from="today.line" file="snapshot.jsonl"/>

  <java id="alert">System.err.println(globalMap.get("FAILED_STEP") + ": " + globalMap.get("FAILED_MESSAGE"));</java>
  <trigger from="today" on="subjob-error" to="alert"/>
</job>
