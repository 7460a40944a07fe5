# shellcheck shell=bash
# For tests of steps that work a row at a time. It brings jobs.sh with it.
# shellcheck source=tests/jobs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../jobs.sh"

# given COLUMNS ROW...: a job of those rows as the step `in`, and then the step `it` that is on standard input.
# COLUMNS is a list such as `a b:int`. A row has ; between its values, and ~ for null. The job writes its rows
# as JSON, and its rejects as `!column|reason`.
given() {
  local column row step
  step=$(cat)
  {
    echo -n '<fixed-rows id="in" separator=";" null="~" trim="none">'
    for column in $1; do
      [[ $column == *:* ]] || column+=:string
      echo -n "<column name='${column%:*}' type='${column#*:}'/>"
    done
    for row in "${@:2}"; do echo -n "<row values='$row'/>"; done
    echo '</fixed-rows>'
    echo "$step"
    echo '<file-output-json from="it" file="-"/>'
    echo "<java from='it.reject'>System.out.println(\"!\" + column + \"|\" + reason);</java>"
  } | job
}

# gives LINE...: expects the job to print those lines under any settings.
gives() {
  run_alike 0
  printf '%s\n' "$@" | is stdout
}

# refused TEXT...: expects that the job cannot be loaded, for a reason with each text in it.
refused() {
  run 2 millrace run job.xml
  has stderr "$@"
}
