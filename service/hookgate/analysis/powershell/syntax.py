"""The tree of a PowerShell script. Names of variables, members, types and operators are in lower case."""

from msgspec import Struct


class Node(Struct, eq=False):
    pass


class Text(Node):
    parts: list[str | Node]
    bare: bool = False


class Variable(Node):
    name: str
    splat: bool = False


class Group(Node):
    """Statements whose output is a value: `( )`, `$( )` and `@( )`, which is always a list."""

    statements: list[Node]
    is_list: bool = False


class Array(Node):
    items: list[Node]


class Table(Node):
    entries: list[tuple[Node, Node]]


class Block(Node):
    parameters: list["Declared"]
    statements: list[Node]


class Declared(Node):
    """A parameter of a script or a function."""

    name: str
    default: Node | None
    is_switch: bool


class TypeName(Node):
    name: str


class Unary(Node):
    """The operator of a cast is its type, in brackets."""

    operator: str
    operand: Node


class Operation(Node):
    first: Node
    rest: list[tuple[str, Node]]


class Member(Node):
    subject: Node
    name: Node
    arguments: list[Node] | None = None


class Index(Node):
    subject: Node
    index: Node


class Assignment(Node):
    target: Node
    operator: str
    value: Node


class Parameter(Node):
    """`-Name` or `-Name:value`, as written."""

    name: str
    value: Node | None = None


class Command(Node):
    words: list[Node]
    dotted: bool = False


class Redirected(Node):
    body: Node
    targets: list[tuple[str, Node]]


class Pipeline(Node):
    stages: list[Node]


class Perhaps(Node):
    """Statements that may be skipped."""

    statements: list[Node]


class Loop(Node):
    statements: list[Node]
    variable: str = ""
    items: Node | None = None
    endless: bool = False


class Function(Node):
    name: str
    body: Block
    source: str
