from dataclasses import dataclass


@dataclass(frozen=True)
class Noun:
    gender: str
    singular: str = ""
    genitive: str = ""
    plural: str = ""
    aspirated: bool = False
