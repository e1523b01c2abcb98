"""The review page's routes. A request names an item; only the job names files."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi import Path as InPath
from fastapi.responses import FileResponse, PlainTextResponse
from PIL import ExifTags, Image
from starlette.exceptions import HTTPException

from picsense.errors import InputError
from picsense.jobs.review import Item, Review
from picsense.vision.pictures import load_picture
from picsense.web import corrections
from picsense.web.access import Access
from picsense.web.guard import check_key
from picsense.web.service import Service, language_name

_Number = Annotated[int, InPath(ge=0, lt=2**63)]
_Json = dict[str, Any]

_SHOWN_BY_BROWSERS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP")
_THUMBNAIL, _PREVIEW = 128, 448


def routes(review: Review, service: Service, access: Access) -> APIRouter:
    async def authorised(request: Request) -> None:
        check_key(access, request)

    router = APIRouter(prefix="/review", tags=["Review"], dependencies=[Depends(authorised)])
    exported: list[Path] = []

    def decided(item: Item) -> _Json:
        return {"item": _describe(item), "counts": review.counts()}

    @router.get("/job")
    def job() -> _Json:
        """The job's file and languages, and how many items are in each state."""
        return {
            "name": review.output.name,
            "source": review.settings.source,
            "languages": {code: language_name(code) for code in review.settings.languages},
            "counts": review.counts(),
        }

    @router.get("/items")
    def items(
        offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        language: str | None = None,
        only_open: bool = False,
    ) -> list[_Json]:
        """A page of items, least certain first."""
        page = review.items(offset, limit, language=language or None, only_open=only_open)
        return [_describe(item) for item in page]

    @router.get("/items/{id}/picture", response_class=Response)
    def picture(id: _Number, small: bool = False) -> Response:
        if (source := review.picture(id)) is None:
            raise HTTPException(404, "This row has no picture")
        return service.decoders.submit(_picture, source, small).result()

    @router.post("/items/{id}/accept")
    def accept(id: _Number) -> _Json:
        return decided(review.accept(id))

    @router.post("/items/{id}/switch")
    def switch(id: _Number, choices: Annotated[dict[str, str], Body(embed=True)]) -> _Json:
        return decided(review.switch(id, choices))

    @router.post("/items/{id}/edit")
    def edit(id: _Number, text: Annotated[str, Body(embed=True)]) -> _Json:
        if not text.strip():
            raise InputError("the translation is empty. Type one, or press Esc to keep the old one")
        return decided(review.edit(id, text))

    @router.post("/items/{id}/reopen")
    def reopen(id: _Number) -> _Json:
        return decided(review.reopen(id))

    @router.post("/export")
    def export() -> list[str]:
        """Write the job's output again, with the decisions. Answers with the files' names."""
        exported[:] = review.export()
        return [path.name for path in exported]

    @router.get("/export/{number}", response_class=FileResponse)
    def download(number: _Number) -> FileResponse:
        """One of the files that the last export wrote, counted from 0."""
        if number >= len(exported):
            raise HTTPException(404, "No such file. Export first")
        path = exported[number]
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)

    @router.get("/glossary", response_class=PlainTextResponse)
    def glossary() -> str:
        """The corrections, as a file for `--glossary`."""
        return corrections.glossary(review)

    return router


def _describe(item: Item) -> _Json:
    facts = ("id", "row", "field", "places", "language", "picture", "state")
    return {name: getattr(item, name) for name in facts} | {
        "source": item.proposal.source,
        "confidence": item.proposal.confidence,
        "proposal": item.proposal.text,
        "proposed_words": [asdict(word) for word in item.proposal.words],
        "text": item.result.text,
        "words": [asdict(word) for word in item.result.words],
        "problems": item.result.problems,
    }


def _picture(source: Path | bytes, small: bool) -> Response:
    """A row can name any file, so nothing leaves here that does not decode as a picture."""
    pixels = load_picture(source).pixels
    data = source if isinstance(source, bytes) else source.expanduser().read_bytes()
    with Image.open(io.BytesIO(data)) as original:
        if original.format in _SHOWN_BY_BROWSERS and not small:
            return Response(data, media_type=Image.MIME[original.format])
        width, height = original.size
        # Pillow has turned a TIFF already. For the rest, tags above 4 mean a quarter turn.
        if original.format != "TIFF" and original.getexif().get(ExifTags.Base.Orientation, 1) > 4:
            width, height = height, width
    scale = (_THUMBNAIL if small else _PREVIEW) / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    encoded = io.BytesIO()
    Image.fromarray(pixels).resize(size).save(encoded, "JPEG", quality=90)
    return Response(encoded.getvalue(), media_type="image/jpeg")
