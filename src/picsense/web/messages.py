"""Requests and replies as LibreTranslate has them, and what picsense adds."""

import json
from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import BaseModel, Field, ValidationError, field_validator
from pydantic.json_schema import SkipJsonSchema
from starlette.datastructures import QueryParams, UploadFile
from starlette.exceptions import HTTPException

from picsense.errors import InputError
from picsense.translation import WordReport
from picsense.web.access import Limits
from picsense.web.guard import is_upload

Texts = Annotated[
    str | list[str],
    Field(description="A text, or a list of them.", examples=["Look at the bat!"]),
]


class DetectRequest(BaseModel):
    q: Texts
    api_key: str = Field("", description="Needed if the server was started with one.")

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateRequest(DetectRequest, arbitrary_types_allowed=True):
    source: str = Field(description="A language code, or `auto`.", examples=["en"])
    target: str = Field(description="A language code.", examples=["de"])
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, description="How many other translations to add, at most.")
    choices: dict[str, str] = Field(
        {},
        description="The sense or gender that a word must have. In a form, give it as JSON.",
        examples=[{"bat": "flying mammal"}],
    )
    explain: bool = Field(False, description="Add the confidence, and each word's senses.")
    image: SkipJsonSchema[list[UploadFile]] = []

    @field_validator("choices", mode="before")
    @classmethod
    def _from_json(cls, value: object) -> object:
        return _decode(value) if isinstance(value, str) else value


class Detected(BaseModel):
    language: str
    confidence: float = Field(description="From 0 to 100.")


class Explanation(BaseModel):
    confidence: float = Field(description="From 0 to 1: that every word has its right sense.")
    words: list[WordReport]


class TranslateReply(BaseModel):
    """Where `q` is a list, each field is a list with one item for each text."""

    translatedText: str | list[str]
    detectedLanguage: Detected | list[Detected] | None = Field(None, description="With `auto`.")
    alternatives: list[str] | list[list[str]] | None = Field(None, description="If asked for.")
    explanation: Explanation | list[Explanation] | None = Field(None, description="If asked for.")
    problems: list[str] | list[list[str]] | None = Field(
        None, description="What to know before trusting the translation, if anything."
    )


class Language(BaseModel):
    code: str
    name: str
    targets: list[str]


class Refusal(BaseModel):
    error: str


async def read_fields(request: Request, limits: Limits) -> dict[str, Any]:
    """From JSON, or from a form and the address. An empty field is a missing one."""
    if request.headers.get("content-type", "").lower().partition(";")[0].strip().endswith("json"):
        try:
            fields = _decode(await request.body())
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise HTTPException(400, "Invalid JSON format")
    else:
        fields = await _read_form(request, limits)
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def parse[Model: BaseModel](model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise InputError(_complaint(name, fields.get(name), first["msg"])) from None


def request_body(model: type[BaseModel], **uploads: object) -> dict[str, Any]:
    """For OpenAPI, which FastAPI fills in by itself only where a route takes one kind of body."""
    schema = model.model_json_schema()
    form = schema | {"properties": schema["properties"] | {"q": {"type": "string"}}}
    content = {
        "application/json": schema,
        "application/x-www-form-urlencoded": form,
        "multipart/form-data": form | {"properties": form["properties"] | uploads},
    }
    described = {kind: {"schema": schema} for kind, schema in content.items()}
    return {"requestBody": {"required": True, "content": described}}


async def _read_form(request: Request, limits: Limits) -> dict[str, Any]:
    if is_upload(request.headers):
        form: Any = await request.form(max_files=limits.texts, max_part_size=limits.body_bytes)
    else:  # Starlette's own form parser garbles the raw UTF-8 that `curl -d` sends.
        try:
            form = QueryParams((await request.body()).decode())
        except UnicodeDecodeError:
            raise InputError("Invalid request: the form is not in UTF-8") from None
    fields: dict[str, Any] = {**request.query_params, **form}
    texts = form.getlist("q") or request.query_params.getlist("q")
    # Browsers send a line break in a form as CRLF, and a file input left empty as a nameless file.
    texts = [text.replace("\r\n", "\n") if isinstance(text, str) else text for text in texts]
    fields["q"] = texts[0] if len(texts) == 1 else texts
    if images := form.getlist("image"):
        fields["image"] = [i for i in images if i != "" and getattr(i, "filename", None) != ""]
    return fields


def _decode(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _complaint(name: str, value: object, detail: str) -> str:
    if value is None:
        return f"Invalid request: missing {name} parameter"
    if name == "format":
        return f"{value} format is not supported"
    cause = {
        "q": "is not a text or a list of texts",
        "alternatives": "is not a number",
        "choices": 'is not a JSON object such as {"bat": "flying mammal"}',
        "image": "is not a file in a multipart form. The server opens no path or URL",
    }.get(name, f"is wrong: {detail.lower()}")
    return f"Invalid request: {name} parameter {cause}"
