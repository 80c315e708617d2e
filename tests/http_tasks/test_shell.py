"""Values in a bash command, run by real bash. In these commands, % stands for a `{{ }}`."""

import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from branchline.expressions.shell import UnsafeCommandError, bind, variable
from branchline.expressions.shell_syntax import SLOT

AWKWARD = (
    """a  b * '$(touch ran)' "`touch ran`"; x[$(touch ran)] \\ $HOME %s {{ 7*7 }}\nEOF\n한글"""
)


def outline(command):
    return re.sub(r"%(?!s)", SLOT, command)


def run(command, value, folder):
    text = outline(command)
    values = {variable(index): value for index in range(text.count(SLOT))}
    done = subprocess.run(
        ["bash", "-c", bind(text)],
        env={"PATH": os.environ["PATH"], **values},
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not (folder / "ran").exists()
    return done.stdout


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("printf %s %", "%"),
        ('printf %s "<%>"', "<%>"),
        ("printf %s '<%>'", "<%>"),
        ("printf %s $'\\t%\\t'", "\t%\t"),
        ("printf %s a%b%c", "a%b%c"),
        ("""printf %s "it's %" 'a "%"'""", """it's %a "%\""""),
        ('printf %s "\\"%\\""', '"%"'),
        ("printf %s 'a\\%'", "a\\%"),
        ('printf %s "$%" $% \'$%\' "\\$%"', "$%$%$%$%"),
        ('x=1; printf %s "$x%"', "1%"),
        ('printf %s "$(printf %s % \'%\' "%")"', "%%%"),
        ("# don't mind %\nprintf %s %", "%"),
        ("printf %s a#'%'", "a#%"),
        ("printf %s \\\n  %", "%"),
        ("cat <<EOF\nit's \"%\" $(printf %s '%')\nEOF\nprintf %s '%'", 'it\'s "%" %\n%'),
        ("cat <<-EOF\n\t%\n\tEOF", "%\n"),
        ("cat <<'EOF'\nit's\nEOF\nprintf %s %", "it's\n%"),
        ("cat <<< %", "%\n"),
        ("cat <(printf %s %)", "%"),
        ('x=%; printf %s "$x" $((1 << 2))', "%4"),
        ('export X=%; printf %s "${X:-none}"', "%"),
        ("X=% printenv X", "%\n"),
        ("env X=% printenv X", "%\n"),
        ('a=(1 %); printf %s "${a[1]}"', "%"),
        ('for x in % b; do printf %s "$x"; done', "%b"),
        ('f() { printf %s "$1"; }; f %', "%"),
        ("if [ % = % ] && [[ % == % && -n % ]]; then printf same; fi", "same"),
        ("[ % -eq 1 ] 2>/dev/null || printf no", "no"),
        ('printf %s "$(case % in a) ;; %|b) printf %s %;; esac)" %', "%%"),
        ("(printf %s %) | cat", "%"),
        ("""bash -c 'printf %s "$1"' _ %""", "%"),
        ("printf %s % | sed 's/^$//'", "%"),
        ("timeout 5 printf %s %", "%"),
    ],
)
def test_a_value_arrives_as_the_same_text(command, expected, tmp_path):
    assert run(command, AWKWARD, tmp_path) == expected.replace("%", AWKWARD)


def test_an_empty_value_is_still_an_argument(tmp_path):
    assert run("printf '[%s]' % b", "", tmp_path) == "[][b]"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo $((% + 1))", "arithmetic"),
        ("echo $[%]", "arithmetic"),
        ("(( % > 1 ))", "arithmetic"),
        ("for ((i = 0; i < %; i++)); do :; done", "arithmetic"),
        ("echo $(( $(echo %) ))", "arithmetic"),
        ("n=%; echo $((n + 1))", "variable that is used in arithmetic"),
        ('a=%; b="$a"; echo $(($b))', "variable that is used in arithmetic"),
        ("f() { echo $(($1)); }; f %", "variable that is used in arithmetic"),
        ("echo % | while read n; do echo $((n)); done", "variable that is used in arithmetic"),
        ("[[ % -eq 1 ]]", "numeric"),
        ('if [[ -n a && 1 -lt "%" ]]; then :; fi', "numeric"),
        ("n=%; [[ n -gt 1 ]]", "numeric"),
        ("[[ -v % ]]", "name of a variable"),
        ("[ % % ]", "name of a variable"),
        ("let x=%", "let"),
        ("declare -i n=%", "evaluates"),
        ("declare -i n; n=%", "evaluates"),
        ("declare -a a=%", "declare"),
        ("export %", "export"),
        ("a[%]=1", "subscript"),
        ("a=([%]=1)", "subscript"),
        ("n=%; echo ${a[n]}", "${...}"),
        ("n=%; echo ${PATH:n}", "${...}"),
        ("n=%; echo ${!n}", "${...}"),
        ("echo ${x:-%}", "${...}"),
        ("echo `echo %`", "backticks"),
        ("echo \\%", "backslash"),
        ("cat <<'EOF'\n%\nEOF", "quoted here-document"),
        ("cat <<\\EOF\n%\nEOF", "quoted here-document"),
        ("eval echo %", "eval"),
        ('eval "$(echo %)"', "eval"),
        ('x=%; eval "echo $x"', "eval"),
        ("trap 'echo %' EXIT", "trap"),
        ("read %", "read"),
        ("unset %", "unset"),
        ("printf 'hello %'", "format of printf"),
        ("printf -v % x", "format of printf"),
        ("echo a >& %", "twice"),
        ("%", "name of a command"),
        ("X=1 % a", "name of a command"),
        ("true && ./bin/%.sh", "name of a command"),
        ("if true; then %; fi", "name of a command"),
        ("echo $(%)", "name of a command"),
        ("case a in a) %;; esac", "name of a command"),
        ("function f { %; }", "name of a command"),
        ("sudo -u bob nice -n 5 %", "name of a command"),
        ("x=%; $x", "name of a command"),
        ("find . -exec % {} +", "name of a command"),
        ("source %", "source"),
        ("bash -c 'echo %'", "bash"),
        ('/bin/sh -ec "echo %"', "sh"),
        ("bash -euo pipefail -c 'echo %'", "bash"),
        ("docker exec app sh -c 'echo %'", "sh"),
        ("bash <<EOF\necho %\nEOF", "bash"),
        ("cat <<EOF | bash\necho %\nEOF", "bash"),
        ("echo % |\n  sh", "sh"),
        ("echo % | xargs -I{} sh -c 'echo {}'", "sh"),
        ('"$SHELL" -c "echo %"', "SHELL"),
        ("cat > job.sh <<EOF\necho %\nEOF\nbash job.sh", "file that bash then runs"),
        ("echo A=% | tee .env; . ./.env", "file that . then runs"),
        ("echo echo % > job; chmod +x job; ./job", "file that the command then runs"),
        ("x=%; [ $x = a ]", "unquoted"),
        ("time { eval %; }", "eval"),
        ("for ((;;)) do eval %; done", "eval"),
        ("ssh host echo %", "ssh"),
        ("ssh host <<EOF\necho %\nEOF", "ssh"),
        ("""python3 -c 'print("%")'""", "python3"),
        ("python - <<EOF\nprint('%')\nEOF", "python"),
        ("awk -F, '{print \"%\"}'", "awk"),
        ("sed -i 's/a/%/' file", "sed"),
        ("psql -h db -c \"select '%'\"", "SQL"),
    ],
)
def test_a_place_that_could_run_a_value_is_refused(command, reason):
    with pytest.raises(UnsafeCommandError, match=re.escape(reason)):
        bind(outline(command))


@pytest.mark.parametrize(
    "command",
    [
        "python3 report.py --day % -c %",
        "python -m report %",
        "python report.py -e %",
        "bash deploy.sh %",
        "./deploy.sh % > %.log 2>&1",
        "awk -v day=% '$1 == day' file",
        "curl -sS -H 'Accept: %' \"$API/%\" | python -m json.tool",
        "psql -v day=% -f report.sql",
        "sudo -u bob cp % /backup",
        "grep -c % file",
        "cp % . -r",
        "echo python %",
        "i=0; while [ $i -lt % ]; do i=$((i + 1)); done",
        'name=%; echo $((${#name} + 1)) "${name:0:3}"',
        "source .env; dbt run --vars '{day: %}'",
    ],
)
def test_ordinary_commands_are_allowed(command):
    assert SLOT not in bind(outline(command))


FRAGMENTS = [*"'\"\\`$(){}[]<>|&;#= \n", SLOT, "$(", "((", "<<", "E", "case", " in ", "esac", "[["]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*FRAGMENTS, "printf", "for", "echo ", "-v"])).map("".join))
def test_any_text_is_bound_or_refused(text):
    try:
        command = bind(text)
    except UnsafeCommandError:
        assert SLOT in text
    else:
        assert command.count("BRANCHLINE_VALUE_") == text.count(SLOT)


def joined(*pieces):
    return st.lists(st.one_of(*pieces), min_size=1, max_size=3).map("".join)


def quoted_scripts(inner):
    """Commands that print a word, made of every kind of quoting around `inner` commands."""
    slot, nested = st.just("%"), inner.map("$( {}\n)".format)
    in_quotes = joined(slot, nested, st.sampled_from(["'", '\\"', " #", ")", "\\\\", "${#PATH}"]))
    word = joined(
        slot,
        st.sampled_from(["a#", "\\'", '\\"', "\\)", "$((1 << 1))"]),
        in_quotes.map('"{}"'.format),
        joined(slot, st.sampled_from(['"', "\\", "$(", "`", " #"])).map("'{}'".format),
        joined(slot, st.sampled_from(['"', "\\'", "\\\\"])).map("$'{}'".format),
    )
    forms = ["{} # it's )", "( {} )", "case a in (b) ;; a) {};; esac", "{{ {}; }} | cat"]
    command = st.builds(str.format, st.sampled_from(forms), word.map("printf %s {}".format))
    return command | st.builds("{}\n{}".format, command, inner)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.just("cat <<E\n'%\"\nE"), quoted_scripts, max_leaves=4))
def test_an_awkward_value_prints_as_a_plain_word_written_in_its_place(tmp_path_factory, command):
    folder = tmp_path_factory.getbasetemp()
    plain = run(outline(command).replace(SLOT, "WORD"), "", folder)
    assert run(command, AWKWARD, folder) == plain.replace("WORD", AWKWARD)
