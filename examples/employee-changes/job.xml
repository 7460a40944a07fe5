<!-- Employees 22, 33 and 55 have moved (edits, code 3) and 66 is gone (a delete, code 2).
     Applying those changes to the old file gives the new one, in key order. -->
<job name="employee-changes" format="1">
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="before" file="before.csv" schema="employee.schema.xml"/>
  <file-input-delimited id="after" file="after.csv" schema="employee.schema.xml"/>

  <change-capture id="changes" before="before" after="after" keys="e_id" values="e_add"/>
  <file-output-delimited from="changes" file="${out}/changes.csv"/>

  <change-apply id="updated" before="before" changes="changes" keys="e_id" values="e_add"/>
  <file-output-delimited from="updated" file="${out}/employees.csv"/>
</job>
