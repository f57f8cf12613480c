"""YAML as people mean it: 1.2's scalars, no key twice, and a bounded size."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from rulelab.errors import InputError
from rulelab.limits import CONFIG_NODES

Keys = tuple[Any, ...]  # the mapping keys that lead to a value

_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": "|~|null",
    "bool": "true|false",
    "int": "[-+]?[0-9]{1,100}",
    "float": r"[-+]?((\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?|\.inf)|\.nan",
}
_DEEPEST = 50


class _Loader(yaml.SafeLoader):
    """PyYAML's own table is YAML 1.1's, where `no` is false, `010` is 8 and `1e-4` is text."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(_TAG + tag, re.compile(rf"({form})\Z", re.I)) for tag, form in _SCALARS.items()]
    }


_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def read_yaml(content: str | bytes, is_text: Callable[[Keys], bool] = lambda keys: False) -> Any:
    """The one document in `content`. Where `is_text`, scalars keep their spelling (`007`)."""
    try:
        nodes = yaml.compose_all(content, _Loader)
        documents = [_Builder(is_text).value(node, (), 0) for node in nodes]
    except RecursionError:
        raise InputError(f"values are nested more than {_DEEPEST} deep") from None
    except yaml.MarkedYAMLError as error:
        problem = ", ".join(filter(None, [error.context, error.problem]))
        if "'\\t'" in problem:
            problem = "YAML allows no tab here. Use spaces"
        elif "scanning an alias" in problem:
            problem += '. Put a glob that starts with * in quotes, as in "*.csv"'
        elif error.problem_mark and "\xa0" in (error.problem_mark.buffer or ""):
            problem += ". The text has no-break spaces, as if pasted from a page: retype them"
        # What was never closed is noticed only further on.
        is_open = "expected ':'" in problem or "parsing a flow mapping" in problem
        mark = error.context_mark if is_open else error.problem_mark
        line = mark.line + 1 if mark else 1
        raise InputError(f"line {line}: {problem}") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"not UTF-8 text ({error.reason}). Save it as UTF-8") from error
    documents = [document for document in documents if document is not None]
    if len(documents) > 1:
        raise InputError("`---` starts a second document. Keep one config to a file")
    return documents[0] if documents else None


def lines_of(content: str | bytes) -> dict[Keys, int]:
    """Of what `read_yaml` has read, the line of each key and list item in the top two levels."""

    def walk(node: yaml.Node, keys: Keys) -> Iterator[tuple[Keys, int]]:
        parts = node.value if isinstance(node, yaml.CollectionNode) and len(keys) < 2 else ()
        for at, part in enumerate(parts):
            first, value = part if isinstance(part, tuple) else (part, part)
            own = (*keys, first.value if isinstance(part, tuple) else at)
            yield own, first.start_mark.line + 1
            yield from walk(value, own)

    return dict(pair for node in yaml.compose_all(content, _Loader) for pair in walk(node, ()))


def _refusal(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")


class _Builder:
    """Turns nodes into plain values, counting them as aliases expand."""

    def __init__(self, is_text: Callable[[Keys], bool]) -> None:
        self._is_text, self._loader = is_text, _Loader("")
        self._values_left = CONFIG_NODES.value

    def value(self, node: yaml.Node, keys: Keys, depth: int) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise CONFIG_NODES.error("the config", "Use fewer aliases")
        if depth > _DEEPEST:
            raise _refusal(node, f"an alias holds itself, or values nest over {_DEEPEST} deep")
        usual = self._loader.resolve(type(node), node.value, (True, False))
        if node.tag != usual and (type(node), node.tag) != (yaml.ScalarNode, _TAG + "str"):
            raise _refusal(node, f"the tag {node.tag!r} is not supported. Remove it")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, keys, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, keys, depth + 1) for item in node.value]
        value = self._loader.construct_object(node)
        return node.value if value is not None and self._is_text(keys) else value

    def _mapping(self, node: yaml.MappingNode, keys: Keys, depth: int) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _refusal(key_node, "a key must be a single word or number")
            key = self.value(key_node, keys, depth)
            if key in own:
                raise _refusal(key_node, f"the key {key!r} appears twice. Keep one")
            own[key] = self.value(value_node, keys if key == "<<" else (*keys, key), depth)
        merged = own.pop("<<", [])
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise _refusal(node, "`<<` takes a mapping, or a list of them")
            own = source | own
        return own
