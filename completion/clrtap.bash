# shellcheck shell=bash
# Completion for clrtap. It reads the program's own help, so the two cannot disagree.
_clrtap() {
  local cur prev words cword index choices=''
  _init_completion || return
  for ((index = 2; index < cword; index++)); do
    if [[ ${words[index]} == -- ]]; then
      _command_offset $((index + 1))
      return
    fi
  done
  if ((cword == 1)); then
    choices="--help --version $("$1" --help | sed -nE '/^subcommands:/I,$ s/^  ([a-z-]+) .*/\1/p')"
  elif [[ $cur == -* ]]; then
    choices=$("$1" "${words[1]}" --help | sed -nE 's/^ +(-[a-z], *)?(--[a-z-]+).*/\2/p')
  elif [[ $prev == --* ]]; then
    choices=$("$1" "${words[1]}" --help | grep -E -- "^ +$prev " | sed -nE 's/.*\{(.*)\}.*/\1/p')
  elif [[ ${words[1]} == doctor ]]; then
    _pids
    return
  fi
  if [[ $choices ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${choices//,/ }" -- "$cur")
  else
    _filedir
  fi
}
complete -F _clrtap clrtap
