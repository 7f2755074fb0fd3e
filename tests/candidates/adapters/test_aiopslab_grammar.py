import pytest

from daytwo.candidates.adapters.aiopslab.grammar import Action, GrammarError, parse


def fenced(call):
    return f"Thought: look.\nAction:\n```\n{call}\n```\n"


@pytest.mark.parametrize(
    ("call", "action"),
    [
        ("submit()", Action("submit")),
        ('submit({"system_level": "Application"})', Action("submit", [{"system_level": "Application"}])),
        ('get_metrics("shop",\n duration=5)', Action("get_metrics", ["shop"], {"duration": 5})),
        (r'exec_shell("grep \"a\d\" x | wc")', Action("exec_shell", [r'grep "a\d" x | wc'])),
        ("""exec_shell("patch -p '{"a": (1)}'")""", Action("exec_shell", ["""patch -p '{"a": (1)}'"""])),
        ("exec_shell(command='ls', timeout=5)", Action("exec_shell", ["ls"], {"timeout": 5})),
        ('exec_shell("""a\nb""")', Action("exec_shell", ["a\nb"])),
    ],
)
def test_a_call_is_read(call, action):
    assert parse(fenced(call)) == action


@pytest.mark.parametrize(
    "reply",
    [
        "submit()",
        fenced("submit()") * 2,
        fenced("kubectl get pods"),
        fenced("exec_shell(ls)"),
        fenced("submit(open('x'))"),
        fenced("get_logs('a')('b')"),
        fenced("get_logs('a')\nget_logs('b')"),
    ],
)
def test_anything_else_is_a_parsing_error(reply):
    with pytest.raises(GrammarError, match=r"^Error parsing response: "):
        parse(reply)
