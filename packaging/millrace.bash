# shellcheck shell=bash
# Completion for bash. The program says what there is to offer; see cli/complete.c.

_millrace() {
  local word before=() answer
  # Bash makes three words of --name=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [ "$word" = = ] || before+=("$word")
  done
  mapfile -t answer < <("${1/#\~/$HOME}" --complete "${before[@]}" "$2" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]:-} in
  files) compopt -o default ;;
  folders) compopt -o dirnames ;;
  words) for word in "${answer[@]:1}"; do COMPREPLY+=("${word%%$'\t'*}"); done ;;
  esac
}

complete -F _millrace millrace
