"""Control characters in users' text, which would steer a terminal or spoil a page."""

import re

# All but tabs and line ends, and the two marks that reverse the text after them.
_CONTROL = re.compile(r"(?!\t|\r?\n)[\x00-\x1f\x7f-\x9f\u202d\u202e]")


def harmless(text: str) -> str:
    r"""With each spelt out as JSON spells it, such as \u001b, so that JSON keeps its meaning."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """Line breaks would split a row, and other control characters would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e]+", " ", text)
