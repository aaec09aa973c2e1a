"""The JSON Schema of the protocol's requests, made from the classes that check them."""

import functools
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from sim3d.scenario.commands import COMMANDS


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def protocol_schema(methods: Mapping[str, type[BaseModel]]) -> dict[str, Any]:
    """A schema for one request. `$defs` holds each method's parameters, under the method's name."""
    definitions: dict[str, Any] = {}
    cases = []
    for name, kind in (*COMMANDS.items(), *methods.items()):
        params, inner = _parameters(kind)
        definitions |= {name: params | {"title": name}, **inner}
        then: dict[str, Any] = {"properties": {"params": {"$ref": f"#/$defs/{name}"}}}
        then["required"] = ["params"] if params.get("required") else []
        cases.append({"if": {"properties": {"method": {"const": name}}}, "then": then})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A sim3d request",
        "type": "object",
        "properties": {
            "jsonrpc": {"const": "2.0"},
            "id": {"type": ["string", "number", "null"]},
            "method": {"enum": [*COMMANDS, *methods]},
            "params": {"type": "object"},
        },
        "required": ["jsonrpc", "method"],
        "additionalProperties": False,
        "allOf": cases,
        "$defs": definitions,
    }


@functools.cache
def _parameters(kind: type[BaseModel]) -> tuple[dict[str, Any], dict[str, Any]]:
    params = kind.model_json_schema(schema_generator=_Untitled)
    params["properties"] = {
        key: value for key, value in params["properties"].items() if key not in ("do", "at")
    }
    params["description"] = " ".join(params["description"].split())
    return params, params.pop("$defs", {})
