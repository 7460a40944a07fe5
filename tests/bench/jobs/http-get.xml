<job name="http-get" format="1">
  <context name="url"/>
  <context name="file" type="path"/>

  <http-request id="send" url="${url}" to="${file}"/>
</job>
