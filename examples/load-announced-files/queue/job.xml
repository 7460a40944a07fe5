<!-- Each message names a file under inbox/ and its delimiter. With RabbitMQ on this machine:

       millrace run job.xml &
       python3 announce.py inbox/north.csv ,
       python3 announce.py inbox/south.txt '|'

     all.csv then equals expected.csv, however often the job is killed and started again. -->
<job name="load-announced-files" format="1">
  <context name="broker" default="amqp://localhost"/>
  <message-input id="news" url="${broker}" address="/queue/files"/>
  <trigger from="news" on="each" to="read"/>

  <file-input-delimited id="read" file="${news.body}" under="inbox" header="false" short-rows="null"
                        separator='${news.properties.get("FlatFileDelimiter")}' empty="null">
    <column name="field1" length="100"/>
    <column name="field2"/>
    <column name="field3"/>
  </file-input-delimited>
  <file-output-delimited from="read" file="all.csv" append="true"/>
</job>
