"""What a call would do. With the call itself, this is the input of every policy: a public, versioned contract."""

from typing import Literal

from msgspec import Struct

Zone = Literal["workspace", "temp", "home", "system", "device", "other", "unknown"]
FileOp = Literal["read", "list", "write", "delete", "chmod", "execute", "use"]
FlowSource = Literal["file", "network", "environment", "command", "decoded"]
FlowSink = Literal["output", "interpreter", "network", "file"]
OpaqueKind = Literal["syntax", "program", "code", "script", "path", "host", "redacted", "unread"]
Verb = Literal["read", "change", "destroy", "grant", "expose", "publish", "reveal", "stop", "send", "pay", "run"]
Loop = Literal["", "bounded", "endless"]


class Command(Struct):
    """One program that would run. A wrapper such as `sudo` is listed too, ahead of the program that it runs.

    In a loop or function, an identical repeat of one of the shell's own commands, such as `echo`, is listed once.
    """

    program: str
    """The base name, in lower case and without `.exe`."""
    args: list[str]
    """Its arguments after expansion. A part that is not known keeps its spelling, such as `$DIR`."""
    text: str
    """Program and arguments on one line: what a regex rule's `command` sees."""
    flags: list[str] = []
    """Each flag in one spelling, the long one where it is known: bundles split, abbreviations resolved, no values."""
    options: dict[str, list[str]] = {}
    """The values of the flags that take one."""
    operands: list[str] = []
    """The arguments that are neither flags nor their values, subcommands included."""
    separator: int = -1
    """How many operands stand before `--`, or -1 if there is none."""
    partial: bool = False
    """Some part of an argument is not known."""
    wrappers: list[str] = []
    """The programs that run it, outermost first."""
    env: dict[str, str] = {}
    """The variables that the call sets for it, on its own line or by `export`."""
    stdin: str = ""
    """Its standard input, as far as that text is known."""
    fed_by: list[int] = []
    """The commands before it in its pipeline, as indexes into `commands`."""
    prints: bool = False
    """What it prints is not known from the text, and that or something made from it reaches the agent."""
    cwd: str = ""
    """The folder that it runs in."""
    remote: str = ""
    """The host or container that it runs on, if not this machine."""
    background: bool = False
    """Nothing waits for it: it runs under `&`."""
    loop: Loop = ""
    """It runs in a loop. `endless` is one with a constant condition and no `break`, `exit` or `return`."""
    recursive: bool = False
    """It is a shell function's call to itself, directly or through other functions."""
    rehearsal: bool = False
    """It only prints its help, its version or what it would do, and so has no actions."""


class FileAccess(Struct):
    """One thing done to one path. Where the content goes is in `flows`."""

    op: FileOp
    """`list` sees names or sizes alone. `chmod` is any change of mode, owner or attributes. `execute` runs the file as
    a program or script. `use` hands the path to a program that is not known."""
    path: str
    """Absolute and normalised, with forward slashes. A part that is not known keeps its spelling."""
    zone: Zone
    """Where it lies. `unknown` is a path that starts with an unknown part."""
    within: str = ""
    """The path from the top of its workspace, home or temp folder: empty for that folder itself, and in other zones."""
    recursive: bool = False
    """It reaches everything below the path."""
    glob: bool = False
    """The path is a pattern, and stands for whatever matches it."""
    filtered: bool = False
    """Only files that pass a test are meant, as with `find -name`. The path then reads `FOLDER/**/NAME`."""
    partial: bool = False
    """Some part of the path is not known."""
    if_empty: str = ""
    """What a partial path becomes if its variables are empty: `/*` for `$DIR/*`. Empty where that cannot happen."""
    append: bool = False
    """The write keeps what is there: an append, `touch` or `mkdir`."""
    in_place: bool = False
    """The write changes a part of the file, as an edit or a patch does."""
    copy_of: str = ""
    """For the write of a copy or a move: the path that it is made from."""
    moved: bool = False
    """The delete is half of a move, so the content lives on."""
    mode: str = ""
    """For `chmod`: the mode, owner or attribute as written, such as `755`, `u+s` or `root:root`."""
    remote: str = ""
    """The host or container that holds it, if not this machine."""
    command: int = -1
    """The index of the command that does it, or -1."""


class NetworkAccess(Struct):
    """One host contacted, or one port opened."""

    host: str
    """In lower case and without the port; an IPv4 address in dotted decimal. Empty if it is not known."""
    url: str = ""
    """The address as written."""
    port: int = 0
    """The port, or 0 where the call names none."""
    method: str = ""
    """The HTTP method in upper case, or empty for other protocols."""
    sends: bool = False
    """The request carries a body or an upload."""
    listens: bool = False
    """It waits for connections instead of making one."""
    command: int = -1
    """The index of the command that does it, or -1."""


class Flow(Struct):
    """Data that moves from one place to another, through any pipes, variables, files and archives on the way."""

    source: FlowSource
    """What kind of place it comes from. `decoded` is the result of base64, hex or the like."""
    origin: str
    """The path, host, variable, program or decoder that it comes from. `*` is the whole environment."""
    sink: FlowSink
    """What kind of place receives it. `output` is shown to the agent; `interpreter` runs it as code."""
    target: str = ""
    """The program, host or path that receives it."""
    credential: bool = False
    """It is sent as a request's header or login, not in the body or address."""
    file: int = -1
    """For a `file` source, the index of its read in `files`; otherwise -1."""
    origin_command: int = -1
    """The index of the command that produced it, or -1."""
    command: int = -1
    """The index of the command that receives it, or -1."""
    earlier: bool = False
    """An earlier call of the session downloaded it, so it could have been read since."""
    picks: list[str] = []
    """Only the settings that a search for these names finds are meant, as with `grep ^PORT= .env`. A whole name ends
    in `=`. Empty where all of the file or environment is meant."""


class Opaque(Struct):
    """Something that could not be resolved or parsed."""

    kind: OpaqueKind
    """`syntax`: code that does not parse. `program`: a program's name. `code`: text that is run. `script`: the body of
    a file that is run. `path`: a file that is changed. `host`: an address. `redacted`: a program or path in a
    remembered script that was named by a value since redacted as a secret. `unread`: code that the agent wrote and
    that was too long or too involved to follow."""
    reason: str
    """Why, in one sentence."""
    text: str = ""
    """The part in question, cut to a short length."""
    command: int = -1
    """The index of the command concerned, or -1."""


class Action(Struct):
    """One thing done to something other than a file, whichever program, tool or library does it."""

    verb: Verb
    """What is done. `grant` hands out rights, `expose` opens something to outsiders, `reveal` prints a secret."""
    area: str = ""
    """The part of the world that it touches, such as `cloud`, `database`, `repository` or `machine`."""
    service: str = ""
    """The product, such as `aws`, `git` or `postgres`."""
    kind: str = ""
    """The kind of thing that it acts on, such as `bucket` or `branch`."""
    name: str = ""
    """That thing's name, or empty where the call gives none. Several names make several actions."""
    tags: list[str] = []
    """How it is done, such as `bulk`, `forced` or `unreviewed`."""
    context: dict[str, str] = {}
    """Where the call aims it, such as its `profile`, `context`, `namespace`, `host`, `remote` or `index`."""
    environment: str = ""
    """`production`, `local`, another name from the policy's settings, or empty where it is not known."""
    command: int = -1
    """The index of the command that does it, or -1."""


class Effects(Struct):
    commands: list[Command] = []
    """Each program that would run, in order. In a loop or function, an identical repeat of one of the shell's own
    commands is listed once."""
    files: list[FileAccess] = []
    """The files and folders touched."""
    network: list[NetworkAccess] = []
    """The hosts contacted."""
    flows: list[Flow] = []
    """Where data goes."""
    opaque: list[Opaque] = []
    """What the text does not tell."""
    actions: list[Action] = []
    """What it does to clouds, databases, repositories and the like."""
