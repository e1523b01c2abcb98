"""LibreTranslate's routes, with pictures."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from picsense.errors import InputError
from picsense.text.captions import check_length
from picsense.translation import Translation
from picsense.translator import Query
from picsense.web import detection
from picsense.web.access import Access, Limits
from picsense.web.guard import check_key
from picsense.web.markup import Markup
from picsense.web.messages import (
    Detected,
    DetectRequest,
    Explanation,
    Language,
    Refusal,
    TranslateReply,
    TranslateRequest,
    parse,
    read_fields,
    request_body,
)
from picsense.web.service import Service, language_name

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "A parameter is missing, wrong or past a limit.",
        403: "A wrong API key, or a foreign host or origin.",
        413: "The request is too large.",
        429: "The queue is full.",
    }.items()
}
_IMAGE = {"type": "string", "format": "binary", "description": "One for all texts, or one each."}


def routes(service: Service, access: Access, limits: Limits) -> APIRouter:
    router = APIRouter(tags=["Translation"])

    async def authorised(request: Request) -> AsyncIterator[dict[str, Any]]:
        try:
            fields = await read_fields(request, limits)
            check_key(access, request, fields.pop("api_key", None))
            yield fields
        finally:
            await request.close()

    Fields = Annotated[dict[str, Any], Depends(authorised)]

    @router.post(
        "/translate",
        response_model_exclude_none=True,
        responses=_REFUSALS,
        openapi_extra=request_body(TranslateRequest, image=_IMAGE),
    )
    async def translate(request: Request, fields: Fields) -> TranslateReply:
        """Translate a text or a list. To have a picture looked at, upload it as `image`."""
        asked = parse(TranslateRequest, fields)
        _check_size(asked, limits)
        return await _translate(service, request, asked)

    @router.post("/detect", responses=_REFUSALS, openapi_extra=request_body(DetectRequest))
    async def detect(fields: Fields) -> list[Detected]:
        """The language that `source=auto` would take the text for."""
        asked = parse(DetectRequest, fields)
        _check_size(asked, limits)
        return [await _detect(service, asked.texts)]

    @router.get("/languages")
    async def languages() -> list[Language]:
        """The languages that the server was started with, and what each translates into."""
        return [
            Language(
                code=code,
                name=language_name(code),
                targets=[target for source, target in service.pairs if source == code],
            )
            for code in service.languages
        ]

    @router.get("/health")
    async def health() -> dict[str, str | int]:
        """Answers once the models are loaded, with the number of texts that wait."""
        return {"status": "ok", "queued": service.batcher.queued}

    return router


async def _translate(service: Service, request: Request, asked: TranslateRequest) -> TranslateReply:
    markups = [Markup(text) for text in asked.texts] if asked.format == "html" else []
    texts = [markup.text for markup in markups] or asked.texts
    for text in texts:
        check_length(text)
    if len(asked.image) not in (0, 1, len(texts)):
        raise InputError(
            f"Invalid request: {len(asked.image)} images for {len(texts)} texts. "
            "Upload one for all, or one for each"
        )
    detected = await _detect(service, texts) if asked.source.lower() == "auto" else None
    source = detected.language if detected else service.language(asked.source)
    target = service.language(asked.target)
    if source == target:
        results = [Translation(text, text) for text in texts]
    else:
        translator = service.translator(source, target)
        service.batcher.check_room(texts)
        pictures = await service.decode(asked.image)
        wide = asked.alternatives > 1
        queries = [
            Query(text, pictures[i % len(pictures)] if pictures else None, asked.choices, wide)
            for i, text in enumerate(texts)
        ]
        results = await service.translate(request, translator, queries)
    for result in results:
        if result.problems and result.source.strip() and not (result.sentences or result.text):
            raise InputError(result.problems[0])  # A client would take "" for the translation.

    wordings = [[result.text, *_alternatives(result)] for result in results]
    for found, markup in zip(wordings, markups, strict=False):
        found[:] = map(markup.restore, found)
    columns: dict[str, Sequence[object]] = {"translatedText": [found[0] for found in wordings]}
    if detected:
        columns["detectedLanguage"] = [detected] * len(texts)
    if asked.alternatives > 0:
        columns["alternatives"] = [found[1 : 1 + asked.alternatives] for found in wordings]
    if asked.explain:
        columns["explanation"] = [explanation(result) for result in results]
    if any(result.problems for result in results):
        columns["problems"] = [list(result.problems) for result in results]
    is_list = isinstance(asked.q, list)
    return TranslateReply.model_validate({k: v if is_list else v[0] for k, v in columns.items()})


def explanation(result: Translation) -> Explanation:
    return Explanation(confidence=result.confidence, words=result.words)


def _alternatives(result: Translation) -> list[str]:
    """The translation with one sentence exchanged for a sound runner-up, the nearest first."""
    ranked, start = [], 0
    for sentence in result.sentences:
        best, *others = sentence.candidates
        if (found := result.text.find(best.text, start)) < 0:
            continue
        start = found + len(best.text)
        before, after = result.text[:found], result.text[start:]
        sound = (other for other in others if not other.features.get("fault"))
        ranked += [(rank, before + other.text + after) for rank, other in enumerate(sound)]
    ranked.sort(key=lambda pair: pair[0])
    return [text for text in dict.fromkeys(text for _, text in ranked) if text != result.text]


async def _detect(service: Service, texts: Sequence[str]) -> Detected:
    language, chance = await asyncio.to_thread(detection.detect, "\n".join(texts), service.sources)
    return Detected(language=language, confidence=chance)


def _check_size(asked: DetectRequest, limits: Limits) -> None:
    for size, limit, unit in (
        (len(asked.texts), limits.texts, "texts"),
        (sum(map(len, asked.texts)), limits.characters, "characters"),
    ):
        if size > limit:
            raise InputError(
                f"Invalid request: {size:,} {unit}, and the limit is {limit:,}. Send them in parts"
            )
