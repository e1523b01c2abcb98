"""The server's translators behind their queue, for routes to await."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from picsense.errors import InputError, PictureError
from picsense.machine import cores
from picsense.text.languages import LANGUAGES, language_code
from picsense.translation import Translation
from picsense.translator import Query, Translator
from picsense.types import Picture
from picsense.vision.pictures import load_picture
from picsense.web.access import Limits
from picsense.web.batching import Batcher


class Service:
    """Serves the language pairs that it is given. No request can make it load a model."""

    def __init__(self, translators: Sequence[Translator], limits: Limits) -> None:
        self.pairs = {(t.source, t.target): t for t in translators}
        self.sources = list(dict.fromkeys(t.source for t in translators))
        self.languages = list(dict.fromkeys(code for pair in self.pairs for code in pair))
        self.batcher = Batcher(translators, limits)
        self.decoders = ThreadPoolExecutor(cores())  # Few, since one picture may take 300 MB.

    def language(self, text: str) -> str:
        try:
            if (code := language_code(text)) in self.languages:
                return code
        except InputError:
            pass
        raise InputError(f"{text} is not supported")

    def translator(self, source: str, target: str) -> Translator:
        if (source, target) not in self.pairs:
            raise InputError(
                f"{language_name(target)} ({target}) is not available as a target language "
                f"from {language_name(source)} ({source})"
            )
        return self.pairs[source, target]

    async def decode(self, uploads: Sequence[UploadFile]) -> list[Picture]:
        pictures = []
        for place, upload in enumerate(uploads, 1):
            try:
                decoding = self.decoders.submit(lambda file: load_picture(file.read()), upload.file)
                pictures.append(await asyncio.wrap_future(decoding))
            except PictureError as error:
                raise PictureError(f"image {place}: {error}" if uploads[1:] else error) from None
        return pictures

    async def translate(
        self, request: Request, translator: Translator, queries: Sequence[Query]
    ) -> list[Translation]:
        """If the client hangs up meanwhile, what still waits in the queue is dropped."""
        order = self.batcher.submit(translator, queries)
        results = asyncio.wrap_future(order.future)
        hangup = asyncio.ensure_future(_hangup(request))
        either: list[asyncio.Future[Any]] = [results, hangup]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not results.done():
                raise ClientDisconnect
            return results.result()
        finally:
            hangup.cancel()
            if results.cancel():
                self.batcher.withdraw(order)


def language_name(code: str) -> str:
    return LANGUAGES[code].name if code in LANGUAGES else code


async def _hangup(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
