<job name="http-put" format="1">
  <context name="url"/>
  <context name="file" type="path"/>

  <http-request id="send" url="${url}" method="PUT" body-file="${file}" to="-"/>
</job>
