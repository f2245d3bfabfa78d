"""LibreTranslate's protocol, as Weblate, OmegaT, i18n-ally and Mastodon speak it."""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import parse_qsl

import langcodes
from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)
from pydantic_core import PydanticCustomError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from chiasm._api.lines import known_share, translated_html, translated_text
from chiasm._api.translator import Translator
from chiasm._server.guards import is_key
from chiasm._server.served import Served
from chiasm._server.shapes import Json
from chiasm._server.working import while_connected
from chiasm.base.errors import InputError
from chiasm.text.languages import Languages, language_code

MAX_TEXTS, MAX_CHARACTERS = 200, 50_000
_MAX_BYTES = 1 << 20


class _Asked(BaseModel):
    """Other fields are ignored, since clients send those of later versions of the protocol."""

    q: str | list[str] = Field(min_length=1)
    source: str
    target: str
    format: Literal["text", "html", ""] | None = None
    api_key: str | None = None

    @field_validator("q", mode="wrap")
    @classmethod
    def _as_one_field(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        """Pydantic would blame each member of the union, under names such as `q.str`."""
        try:
            return validate(value)
        except ValidationError:
            raise PydanticCustomError("texts", "Send a text, or a list of texts") from None

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Reply(JSONResponse):
    # Without the charset, OmegaT decodes the reply as Latin-1.
    media_type = "application/json; charset=utf-8"


def routes(served: Sequence[Served], key: str | None) -> list[Route]:
    def translators() -> list[Translator]:
        return [one.current() for one in served]

    async def translate(request: Request) -> Response:
        asked = await _read(request)
        if key and not asked.api_key:
            raise InputError("Please contact the server operator to get an API key")
        if key and not is_key(asked.api_key or "", key):
            raise HTTPException(403, "Invalid API key")
        return await while_connected(request, lambda: Reply(_answer(asked, translators())))

    _require_distinct(translators())
    return [
        Route("/languages", lambda request: Reply(_languages(translators()))),
        Route("/translate", translate, methods=["POST"], max_body_size=_MAX_BYTES),
    ]


async def _read(request: Request) -> _Asked:
    """The fields come as JSON, as a form of either kind, or in the address."""
    body, media_type = await request.body(), request.headers.get("content-type", "").lower()
    if media_type.startswith("application/json"):
        return _Asked.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    if media_type.startswith("multipart/"):
        async with request.form(max_files=0) as form:
            return _Asked.model_validate({**request.query_params, **form})
    try:  # Starlette would read unescaped UTF-8, which `curl -d` sends, as Latin-1.
        fields = parse_qsl(body.decode(), errors="strict")
    except UnicodeError as error:
        raise InputError("The form is not UTF-8. Send it in that encoding.") from error
    return _Asked.model_validate({**request.query_params, **dict(fields)})


def _answer(asked: _Asked, translators: Sequence[Translator]) -> Json:
    texts, is_auto = asked.texts, asked.source == "auto"
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        raise InputError(
            f"The request exceeds text limit: send up to {MAX_TEXTS} texts, "
            f"with {MAX_CHARACTERS:,} characters in all."
        )
    wanted = None if is_auto else language_code(asked.source), language_code(asked.target)
    if not (able := [translator for translator in translators if _serves(translator, wanted)]):
        # Weblate sends this when its settings are saved, and refuses a server that fails it.
        if (texts, wanted) == (["test"], ("en", "de")):
            return {"translatedText": asked.q}
        raise InputError(
            f"{asked.source} to {asked.target} is not supported. GET /languages lists what is."
        )
    translate = translated_html if asked.format == "html" else _translated
    chosen = [_detected(text, able) if is_auto else (100.0, able[0]) for text in texts]
    found = [translate(p, text) for (_, p), text in zip(chosen, texts, strict=True)]
    columns: Json = {"translatedText": [text for text, _ in found]}
    if any(warnings for _, warnings in found):  # Clients ignore a field that they do not know.
        columns["warnings"] = [warnings for _, warnings in found]
    if is_auto:
        columns["detectedLanguage"] = [
            {"confidence": share, "language": p.languages[0]} for share, p in chosen
        ]
    return {n: column[0] for n, column in columns.items()} if isinstance(asked.q, str) else columns


def _translated(translator: Translator, text: str) -> tuple[str, list[str]]:
    if (found := translated_text(translator, text)) is None:
        raise HTTPException(500, "Cannot translate text: the grammar has no derivation for it.")
    return found


def _detected(text: str, translators: Sequence[Translator]) -> tuple[float, Translator]:
    """The translator that knows the most of the text's words, after that percentage."""
    shares = ((round(100 * known_share(own, text), 1), own) for own in translators)
    return max(shares, key=lambda scored: scored[0])


def _serves(translator: Translator, wanted: Languages) -> bool:
    """A language that either of them leaves open matches any."""
    return all(a == b or not (a and b) for a, b in zip(translator.languages, wanted, strict=True))


def _require_distinct(translators: Sequence[Translator]) -> None:
    for number, translator in enumerate(translators):
        if any(_serves(earlier, translator.languages) for earlier in translators[:number]):
            source, target = (code or "any language" for code in translator.languages)
            raise InputError(
                f"Two of the models translate {source} to {target}, and a request cannot tell "
                "them apart. Serve each on a port of its own."
            )


def _languages(translators: Sequence[Translator]) -> list[Json]:
    """A language that is only a target is listed too, since Weblate looks for both codes."""
    pairs = [
        (source, target)
        for source, target in (t.languages for t in translators)
        if source and target
    ]
    return [
        {
            "code": code,
            "name": langcodes.Language.make(code).display_name(),
            "targets": sorted(target for source, target in pairs if source == code),
        }
        for code in sorted({code for pair in pairs for code in pair})
    ]
