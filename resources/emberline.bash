# Completion for bash. The options come from --help, and the metrics from the capture on the line.
# shellcheck shell=bash disable=SC2207

_emberline_offer() {
  local IFS=$'\n' word
  while read -r word; do
    [[ $word == "$cur"* ]] && COMPREPLY+=("$(printf %q "$word")")
  done
}

_emberline_metrics() {
  local word
  for word in "${words[@]:2}"; do
    if [[ -f $word ]]; then
      "${words[0]}" info --format csv -- "$word" 2>/dev/null | sed -E '1d; s/(,[^,]*){4}$//; s/^"(.*)"$/\1/'
      return
    fi
  done
}

# The first column of `emberline events` for the capture on the line, with more arguments.
_emberline_list_event_names() {
  local word
  for word in "${words[@]:2}"; do
    if [[ -f $word ]]; then
      "${words[0]}" events --format csv --columns name "$word" "$@" 2>/dev/null | sed 1d
      return
    fi
  done
}

# The fields of the last --during, or else of the type of the events command.
_emberline_list_fields() {
  local index type=${words[3]}
  for ((index = 2; index < cword - 1; index++)); do
    [[ ${words[index]} == --during && $prev == --where ]] && type=${words[index + 1]}
  done
  _emberline_list_event_names --fields -- "$type"
}

# The column ids of the command on the line, from its error for an empty --columns.
_emberline_list_columns() {
  [[ ${words[1]} != export ]] || return
  LC_ALL=C.UTF-8 LANGUAGE='' "${words[@]:0:cword-1}" --columns '' 2>&1 </dev/null | sed -nE 's/.*--columns: .* Choose from (.*)\.$/\1/p' | tr -s ', ' '\n'
}

_emberline() {
  local cur prev words cword id
  _init_completion -n : || return

  case $prev in
    -f | --format) COMPREPLY=($(compgen -W "table json csv$([[ ${words[1]} == diff ]] && echo ' markdown')" -- "$cur")) ;;
    --basis) COMPREPLY=($(compgen -W 'share per-second absolute' -- "$cur")) ;;
    --fail-on) COMPREPLY=($(compgen -W 'high medium low info' -- "$cur")) ;;
    --color-by) COMPREPLY=($(compgen -W 'owner kind package module' -- "$cur")) ;;
    --by) COMPREPLY=($(compgen -P "${cur%"${cur##*,}"}" -W 'file program process pool thread module package class method detail' -- "${cur##*,}")) ;;
    --during) _emberline_offer < <(_emberline_list_event_names) ;;
    --where | --group-by | --value) _emberline_offer < <(_emberline_list_fields) ;;
    --sort | --columns)
      _emberline_offer < <(_emberline_list_columns | while read -r id; do printf '%s\n' "${cur%"${cur##*,}"}$id"; done)
      COMPREPLY=("${COMPREPLY[@]//\\,/,}")
      __ltrim_colon_completions "$cur"
      ;;
    -m | --metric | --with-metric | --ratio | --hot-cold)
      _emberline_offer < <(_emberline_metrics)
      __ltrim_colon_completions "$cur"
      ;;
    *)
      if [[ $cur == -* ]]; then
        COMPREPLY=($(compgen -W "$("${words[@]:0:cword > 1 ? 2 : 1}" --help 2>/dev/null | grep -oE -- '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*')" -- "$cur"))
        return
      fi
      if [[ ${words[1]} == events && $cword == 3 && -f $prev ]]; then
        _emberline_offer < <(_emberline_list_event_names)
        return
      fi
      _filedir
      [[ ${words[1]} != gc || ! -f $prev ]] || COMPREPLY=($(compgen -W 'summary causes phases collections intervals' -- "$cur"))
      ((cword > 1)) || _emberline_offer < <("${words[0]}" --help | sed -nE 's/^  ([a-z]+)  +.*/\1/p')
      ;;
  esac
}

complete -F _emberline emberline
