<job name="http-rows" format="1">
  <context name="url"/>
  <context name="count" type="int"/>

  <loop id="items" first="1" last="${count}"/>
  <http-request id="send" from="items" url="${url}/items/${value}"/>
  <map id="answers" from="send">
    <output name="out"><column name="path" value="body.trim()"/></output>
  </map>
  <log-row from="answers"/>
</job>
