"""The YAML file of `fit --rules`. export/yaml_card.py writes one. See docs/editing.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from rulelab.data.files.content import check_size
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.data.values.events import horizons_in
from rulelab.data.values.labels import tidy
from rulelab.errors import InputError, blaming, unknown
from rulelab.rules.origin import Origin
from rulelab.text.yaml_reader import lines_of, read_yaml

#: The flags of `fit` that a file may give: those with one value, and those with several.
_SINGLE = ("target", "positive", "event", "scale", "decimal", "date_order")
_SEVERAL = ("increasing", "decreasing", "missing", "nominal", "numbers", "sets", "words")
_KEYS = ("rules", *_SINGLE, "numeric", "at", *_SEVERAL, "last_fit", "learned")
#: The flags that say what kind the target is.
KINDS: dict[str, type[Target]] = {"positive": Classes, "numeric": Number, "event": Survival}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_HOW = (
    "Write each rule after a dash, in single quotes if it starts with a sign or has a colon, "
    "and with its points as in - {if: age > 30, points: 2}"
)


@dataclass(frozen=True)
class CardFile:
    """`places` has the line of each of the `entries`. `last_fit` is what the exported model had
    that only the command line can give."""

    path: Path
    entries: list[Any]
    places: list[str]
    flags: dict[str, Any]
    last_fit: dict[str, str]
    origin: Origin | None

    @classmethod
    def read(cls, path: Path) -> Self:
        check_size(path.stat().st_size)
        content = path.read_bytes()
        with blaming(path):
            top = _top(content)
            places = {keys: f"line {line}" for keys, line in lines_of(content).items()}
            for key, value in top.items():
                with blaming(places.get((key,), "line 1")):
                    _check(key, value)
            flags = {key: top[key] for key in _SINGLE if key in top}
            flags |= {key: tuple(_listed(top[key])) for key in _SEVERAL if key in top}
            flags |= {"numeric": True} if _TRUTHS[top.get("numeric", "no").lower()] else {}
            flags |= {"at": [*horizons_in(top["at"])]} if "at" in top else {}
            if len(said := [f"`{key}`" for key in KINDS if key in flags]) > 1:
                raise InputError(f"{' and '.join(said)} are for different targets. Keep one")
        entries = top["rules"]
        own = [places.get(("rules", at)) or places.get((at,), "") for at in range(len(entries))]
        origin = Origin(**top["learned"]) if "learned" in top else None
        return cls(path, entries, own, flags, top.get("last_fit", {}), origin)

    def check_points(self, target: Target) -> None:
        """Refuse fixed points that were meant for another kind of target, or in another's units."""
        kind = next((KINDS[key] for key in KINDS if key in self.flags), type(target))
        name = self.flags.get("target", target.name)
        if isinstance(target, kind) and (kind is not Number or tidy(name) == target.name):
            return
        for entry, place in zip(self.entries, self.places, strict=True):
            if isinstance(entry, dict) and "points" in (str(key).lower() for key in entry):
                raise InputError(
                    f"{place}: these points are for {name} as {kind.noun}, and would mean "
                    f"something else for {target.name} as {target.noun}. Remove `points`, so that "
                    "they are fitted, or change the target in the file"
                )


def _top(content: bytes) -> dict[Any, Any]:
    try:
        top = read_yaml(content, is_text=lambda keys: keys[:2] != ("learned", "settings"))
    except InputError as error:
        is_of_form = str(error).startswith("line ") and ". " not in str(error)
        raise InputError(f"{error}. {_HOW}" if is_of_form else str(error)) from error
    if isinstance(top, dict) and "format_version" in top:
        raise InputError("this is a saved model. Write its rules with `rulelab export --to yaml`")
    top = top if isinstance(top, dict) else {"rules": top}
    is_misspelt = "rules" not in top and top.keys() - {*_KEYS}
    return top if is_misspelt else {"rules": None} | top


def _check(key: object, value: object) -> None:
    if key not in _KEYS:
        raise unknown("key", key, _KEYS)
    if key == "rules" and not (isinstance(value, list) and value):
        raise InputError(f"there is no list of rules. {_HOW}")
    if key in _SINGLE and not isinstance(value, str):
        raise InputError(f"`{key}` takes one value, as --{key} does")
    if key in _SEVERAL and not all(isinstance(each, str) for each in _listed(value)):
        raise InputError(f"`{key}` takes a list, such as [a, b]")
    if key == "numeric" and str(value).lower() not in _TRUTHS:
        raise InputError("`numeric` takes true or false")
    if key == "at":
        with blaming("`at`"):
            horizons_in(value)
    if key == "last_fit" and not isinstance(value, dict):
        raise InputError("`last_fit` is not as it was exported. Restore it, or remove it")
    if key == "learned":
        try:
            Origin.model_validate(value)
        except ValidationError:
            raise InputError("`learned` is not as it was exported. Restore it") from None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
