<!-- Adds each file that is dropped in out/inbox to out/all.csv, exactly once, until none has come for a while.
     It drops the samples there itself. A second run drops them again, and out/all.csv stays as it is.
     With -c idle=1h there is time to drop more, and to kill it. queue/ does the same for files on a queue. -->
<job name="load-announced-files" format="1">
  <context name="idle" default="1s"/>

  <file-copy file="samples" kind="folder" to="out" name="inbox" keep-time="true" if-exists="replace"/>

  <watch-folder id="drop" folder="out/inbox" done="out/done" failed="out/failed" quiet-time="200ms"
                idle-time="${idle}"/>
  <trigger from="drop" on="each" to="read"/>

  <file-input-delimited id="read" file="${drop.path}" under="out/inbox" header="false" short-rows="null"
                        separator='${drop.extension == "psv" ? "|" : ","}' empty="null">
    <column name="field1" length="100"/>
    <column name="field2"/>
    <column name="field3"/>
  </file-input-delimited>
  <file-output-delimited from="read" file="out/all.csv" append="true"/>
</job>
