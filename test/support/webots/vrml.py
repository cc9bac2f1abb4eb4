"""Reads .wbt and .proto files. Given the table of Webots' nodes, it checks every node, field and type."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

HEADER = "#VRML_SIM R2025a utf8\n"
TOKEN = re.compile(r'#[^\n]*|"(?:[^"\\]|\\.)*"|[\[\]{}]|[^\s,\[\]{}"#]+|"')
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
WIDTHS = {"Vec2f": 2, "Vec3f": 3, "Color": 3, "Rotation": 4}


class WorldError(Exception):
    """Something that Webots would refuse or warn of, or that the stand-in does not model."""


def require(condition, problem):
    if not condition:
        raise WorldError(problem)


@dataclass
class Node:
    kind: str
    fields: dict = field(default_factory=dict)
    """Each value is a flat list of numbers, strings, booleans or nodes."""
    label: str = ""
    """Its DEF name."""
    exposed: dict | None = None
    """Of a PROTO instance: the root node's field behind each field of the interface."""

    def one(self, name, default=None):
        return (self.fields.get(name) or [default])[0]


def read(path, schema=None):
    """Return a world's top-level nodes, with PROTOs expanded."""
    parser, nodes = _Parser(Path(path), schema), []
    while parser.accept("EXTERNPROTO"):
        url = parser.take().strip('"')
        require("://" not in url, f"{url} is a remote asset")
        parser.protos[Path(url).stem] = parser.path.parent / url
    while parser.tokens:
        nodes.append(parser.node())
    return nodes


class _Parser:
    def __init__(self, path, schema):
        require(path.is_file(), f"{path} is missing")
        text = path.read_text()
        require(text.startswith(HEADER), f"{path.name} does not start with {HEADER!r}")
        self.path, self.schema, self.protos = path, schema, {}
        self.tokens = [token for token in reversed(TOKEN.findall(text)) if token[0] != "#"]
        self.interface, self.bound = {}, {}

    def take(self, expected=None):
        require(self.tokens, f"{self.path.name} ends early")
        require(expected in (None, self.tokens[-1]), f"expected {expected}, found {self.tokens[-1]}")
        return self.tokens.pop()

    def accept(self, token):
        return self.tokens[-1:] == [token] and self.take()

    def node(self):
        label = self.take() if self.accept("DEF") else ""
        kind = self.take()
        if kind in self.protos:
            return self.instance(kind, label)
        require(not self.schema or kind in self.schema, f"unknown node {kind}")
        return self.body(Node(kind, label=label), self.schema and self.schema[kind])

    def body(self, node, table):
        self.take("{")
        while not self.accept("}"):
            name = self.take()
            require(not table or name in table, f"{node.kind} has no field {name}")
            require(name not in node.fields, f"{node.kind}.{name} is repeated")
            entry = table[name] if table else {}
            if self.accept("IS"):
                source = self.take()
                require(source in self.interface, f"IS {source} is not in the interface")
                declared = self.interface[source]
                require(entry.get("type") in (None, declared["type"]), f"{name} IS {source} joins different types")
                node.fields[name], self.bound[source] = declared["value"], (node, name)
            else:
                node.fields[name] = self.value(f"{node.kind}.{name}", entry)
        return node

    def instance(self, kind, label):
        require(not self.schema or kind not in self.schema, f"the PROTO {kind} has a base node's name")
        proto = _Parser(self.protos[kind], self.schema)
        for token in ("PROTO", kind, "["):
            proto.take(token)
        while not proto.accept("]"):
            proto.take("field")
            entry, name = {"type": proto.take()}, proto.take()
            proto.interface[name] = entry | {"value": proto.value(f"{kind}.{name}", entry)}
        for name, value in self.body(Node(kind), proto.interface).fields.items():
            proto.interface[name]["value"] = value
        proto.take("{")
        root = proto.node()
        proto.take("}")
        require(not proto.tokens, f"{kind} goes on after its body")
        require(proto.bound.keys() == proto.interface.keys(), f"a field of {kind} has no matching IS")
        root.label = label
        root.exposed = {source: name for source, (node, name) in proto.bound.items() if node is root}
        return root

    def value(self, where, entry):
        items, listed = [], self.accept("[")
        if listed:
            while not self.accept("]"):
                items.append(self.item())
        elif not self.accept("NULL"):
            items.append(self.item())
            while self.tokens and NUMBER.fullmatch(self.tokens[-1]):
                items.append(self.item())
        if entry:
            _check(where, entry, items, listed)
        return items

    def item(self):
        require(self.tokens, f"{self.path.name} ends early")
        token = self.tokens[-1]
        if NUMBER.fullmatch(token):
            return (int if token.lstrip("+-").isdigit() else float)(self.take())
        if token in ("TRUE", "FALSE"):
            return self.take() == "TRUE"
        return self.take()[1:-1] if token[0] == '"' else self.node()


def _check(where, entry, items, listed):
    many, base = entry["type"].startswith("MF"), entry["type"][2:]
    kinds = {"Bool": (bool,), "Int32": (int,), "String": (str,), "Node": (Node,)}.get(base, (int, float))
    width = WIDTHS.get(base, 1)
    counted = many and len(items) % width == 0 if listed else len(items) == width or (base == "Node" and not items)
    require(counted and all(type(item) in kinds for item in items), f"{where} must be {entry['type']}, not {items}")
    require(all(item in entry.get("values", items) for item in items), f"{where} cannot be {items}")
    require(base != "Color" or all(0 <= item <= 1 for item in items), f"{where} must lie from 0 to 1")
    require(base != "Rotation" or abs(math.hypot(*items[:3]) - 1) < 1e-4, f"{where} needs a unit axis")
