# bash completion for iogate and iogated. It reads their --help, so it knows every command.
# shellcheck shell=bash

_iogate_reply() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}"); }

_iogate_options() { sed -n 's/^ *\(--[a-z-]*\).*/\1/p' <<<"$1"; }

# With no reply, bash offers file names.
_iogate() {
    local program=$1 word=$2 before=$3 command='' help i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --config | --state) ((++i)) ;;
        [a-z]*) [[ $command || $program == *iogated ]] || command=${COMP_WORDS[i]} ;;
        esac
    done
    help=$("$program" ${command:+"$command"} --help 2>/dev/null)
    if [[ $before == --config || $before == --state || $help == *"  $before "[A-Z]* ]]; then
        return
    elif [[ $word == -* ]]; then
        _iogate_reply "$({ _iogate_options "$help" && printf '%s\n' --config --state --help; } | sort -u)"
    elif [[ $command == mode ]]; then
        _iogate_reply "off advise enforce"
    elif [[ -z $command ]]; then
        _iogate_reply "$(sed -n 's/^  \([a-z]\+\) .*/\1/p' <<<"$help")"
    fi
}

complete -o default -F _iogate iogate iogated
