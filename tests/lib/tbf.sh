# Stand-in Lustre servers for the tests of throttles: the files servers/NAME. Source it after setup.sh.
# shellcheck shell=bash

mkdir -p bin servers && ln -sf "$SOURCE/tests/helpers/lctl.py" bin/lctl
PATH=$PWD/bin:$PATH
SERVERS=$PWD/servers

# server NAME VERSION POLICY [SERVICE...]: a server that has just started.
server() {
    jq -n --arg version "$2" --arg policy "$3" '{version: $version} + ($ARGS.positional |
        map({(.): {reg: $policy, hp: $policy, rules: {default: "* 10000"}}}) | add)' \
        --args "${@:4}" >"$SERVERS/$1.fresh" && mv "$SERVERS/$1.fresh" "$SERVERS/$1"
}

# rules_are NAME RULES: its rules but the default one, without their names, joined by semicolons.
rules_are() {
    local rules
    rules=$(jq -r '[.[].rules? | del(.default)[]] | sort | join(";")' "$SERVERS/$1") && [[ $rules == "$2" ]]
}
