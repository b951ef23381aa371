/** The shells' side of completion. They know no command or flag, and ask the installed program, so no copy goes stale. */

export const bash = `# Completion of teardown, for bash 4 and later.
_teardown() {
  local kind line
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r line; do COMPREPLY+=("\${line%%:*}"); done
  } < <(command teardown __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
  esac
}
complete -F _teardown teardown
`;

export const zsh = `#compdef teardown
_teardown() {
  local -a before answer
  before=("\${(@Q)words[2,CURRENT-1]}")
  compset -P 1 '--[^=]##=' && before+=("\${IPREFIX%=}")
  answer=("\${(@f)$(command teardown __complete -- "\${before[@]}" "$PREFIX" 2>/dev/null)}")
  case $answer[1] in
    files) _files ;;
    directories) _files -/ ;;
    words) shift answer; _describe teardown answer ;;
    *) return 1 ;;
  esac
}
# It is either loaded from fpath at the first Tab, or sourced.
if [[ $funcstack[1] == _teardown ]]; then _teardown "$@"; else compdef _teardown teardown; fi
`;
