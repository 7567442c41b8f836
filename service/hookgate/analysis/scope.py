"""Where code runs, and the verbs through which every analyser says what that code does.

Arguments and results are text that may hold unknown parts (see `unknowns`), so data is followed by passing it on.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from posixpath import basename, dirname
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from hookgate.analysis.addresses import host_and_port
from hookgate.analysis.collector import Collector
from hookgate.analysis.paths import resolve, starts_unknown
from hookgate.analysis.unknowns import EVERYTHING, SELECTION, UNKNOWN_PART, DataOrigin, clean, is_known, with_text
from hookgate.model.effects import Action, FileAccess, FileOp, FlowSink, Loop, NetworkAccess, Opaque, OpaqueKind
from hookgate.model.errors import TooDeep
from hookgate.model.limits import MAX_NESTING
from hookgate.model.patterns import lazy_regex

_STDIN = frozenset({"/dev/stdin", "/dev/fd/0"})
_SHOWN = frozenset({"/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"})
_NO_FILE = _STDIN | _SHOWN | {"/dev/null"}
_SOCKET = lazy_regex(r"/dev/(tcp|udp)/([^/]*)/?(.*)", re.DOTALL)
_PROCESS_ENVIRONMENT = lazy_regex(r"/proc/.+/environ")
_GLOB = lazy_regex(r"[*?\[]")
_STARTS_LINE = lazy_regex(rf"(?:^|;)[ \t]*+({UNKNOWN_PART.pattern}+)", re.MULTILINE)
_WINDOWS_FOLDERS = {
    "APPDATA": "~/AppData/Roaming",
    "LOCALAPPDATA": "~/AppData/Local",
    "ONEDRIVE": "~/OneDrive",
    "PROGRAMFILES(X86)": "C:/Program Files (x86)",
    "HOMEDRIVE": "C:",
    "PROGRAMFILES": "C:/Program Files",
    "PROGRAMDATA": "C:/ProgramData",
    "ALLUSERSPROFILE": "C:/ProgramData",
    "COMSPEC": "C:/Windows/System32/cmd.exe",
    "SYSTEMDRIVE": "C:",
    "SYSTEMROOT": "C:/Windows",
    "WINDIR": "C:/Windows",
}
_MAX_EXCERPT = 200
_MAX_PATH = 4096
# No system follows a longer chain: Linux stops at 40 and Windows at 63.
_MAX_LINKS = 64
# So few are quicker to rule out all at once than by going up through a path's folders.
_FEW_LINKS = 32


class Scope(Struct):
    collector: Collector
    cwd: str
    env: Mapping[str, str] = {}
    """The variables that the call has set for programs to see."""
    stdin: str = ""
    argv: Sequence[str] = ()
    """For a script: its name, then its arguments."""
    command: int = -1
    wrappers: tuple[str, ...] = ()
    fed_by: Sequence[int] = ()
    remote: str = ""
    background: bool = False
    loop: Loop = ""
    depth: int = 0
    found: bool = False
    """The code was found on disk, and the agent did not write it."""

    @property
    def home(self) -> str:
        return self.collector.zones.home

    # Values

    def unknown(self, spelling: str, *made_from: str) -> str:
        """A value that the text does not tell, carrying whatever data is in `made_from`."""
        unknowns = self.collector.unknowns
        return unknowns.add(spelling, unknowns.sources(made_from) if made_from else ())

    def fold(self, texts: Sequence[str], *, choices: bool = False) -> str:
        """An unknown in place of too much known text. With `choices`, it is one of `texts` and not all together."""
        folded = self.collector.unknowns.folded
        mark = self.unknown("${value}", *texts)
        text = "".join(texts)
        self.collector.spend(len(text) * choices)
        inner = folded.keys() & UNKNOWN_PART.findall(text)
        folded[mark] = (tuple(texts) or ("",)) if choices and all(map(folded.get, inner)) else ()
        return mark

    def _choices(self, mark: str) -> Sequence[str]:
        """The texts that a folded part may be. Few are ever asked for, so they are gathered only then."""
        folded, gathered = self.collector.unknowns.folded, self.collector.unknowns.choices
        inner_parts: dict[str, list[str]] = {}
        waiting = [mark]
        while waiting:
            if (part := waiting.pop()) not in gathered and part not in inner_parts:
                marks = dict.fromkeys(UNKNOWN_PART.findall("".join(folded[part])))
                inner_parts[part] = [each for each in marks if each in folded]
                waiting += inner_parts[part]
        for part, inner in sorted(inner_parts.items()):  # A part is made after those inside it.
            # The texts of an inner part are tried on their own, so that the work adds up and does not multiply.
            plain = dict.fromkeys(map(ord, inner), self.unknown("${value}", *inner))
            texts = [text for each in inner for text in gathered[each]]
            self.collector.spend(sum(map(len, texts)))
            texts[:0] = [text.translate(plain) for text in folded[part]] if inner else folded[part]
            gathered[part] = with_text(dict.fromkeys(texts)) or (self.unknown(part, part),)
        return gathered[mark]

    def unfolded(self, words: Sequence[str]) -> list[list[str]]:
        """What else `words` may be, now that something depends on them."""
        folded, text = self.collector.unknowns.folded, "".join(words)
        if text.isascii() or folded.keys().isdisjoint(marks := UNKNOWN_PART.findall(text)):
            return []
        options = {ord(mark): folded[mark] and self._choices(mark) for mark in dict.fromkeys(marks) if mark in folded}
        if not all(options.values()):
            self.give_up("The code builds a value that is too long to follow.")
            return []
        rounds = range(max(map(len, options.values())))
        tables = [{mark: texts[n % len(texts)] for mark, texts in options.items()} for n in rounds]
        return [[word.translate(table) for word in words] for table in tables]

    def variable(self, name: str) -> str:
        """The value of an environment variable; `*` is all of them."""
        if name in self.env:
            return self.env[name]
        if name in ("HOME", "USERPROFILE"):
            return self.home
        if name in ("TMPDIR", "TMP", "TEMP"):
            return "/tmp"
        if name == "HOMEPATH":
            return self.home.rpartition(":")[2].replace("/", "\\")
        if name in _WINDOWS_FOLDERS:
            return self.expand_user(_WINDOWS_FOLDERS[name])
        if name == "SHELL":
            return "/bin/sh"
        if name == "PWD":
            return self.cwd
        unknowns = self.collector.unknowns
        inherited = unknowns.sources(self.env.values()) if name == "*" else ()
        source = DataOrigin("environment", unknowns.spell(name), self.command)
        return unknowns.add(f"${name}", (source, *inherited), may_be_empty=True)

    def decoded(self, decoder: str, encoded: str, plain: str | None = None) -> str:
        """What a decoder makes of `encoded`. Give `plain` where it could be worked out."""
        if plain is not None:
            plain = clean(plain)
            self.collector.decoded[plain.strip()] = decoder
            return plain
        unknowns = self.collector.unknowns
        return unknowns.add(
            f"$({decoder})", (DataOrigin("decoded", decoder, self.command), *unknowns.sources((encoded,)))
        )

    def expand_user(self, path: str) -> str:
        """Replace a leading `~` or `~name`."""
        if path[:1] != "~":
            return path
        user, slash, rest = path[1:].replace("\\", "/").partition("/")
        home = self.home if user in ("", basename(self.home)) else "/root" if user == "root" else f"/home/{user}"
        return home + slash + rest

    def resolve(self, path: str) -> str:
        return resolve(path.partition("\0")[0] or ".", self.cwd)

    def chdir(self, path: str) -> None:
        cwd = self.resolve(path)
        if len(cwd) > _MAX_PATH or starts_unknown(cwd):
            # `cd ""` goes nowhere, so unlike the variable that named it, the folder is never empty.
            cwd = self.unknown(cwd)
        self.cwd = self.through_links(cwd)

    # Files

    def read(self, path: str, *, recursive: bool = False, text: bool = True) -> str:
        """Return the file's content. Without `text`, one unknown part that has all of its sources will do."""
        collector = self.collector
        path = self.resolve(path)
        if path in _NO_FILE:
            return self.stdin if path in _STDIN else ""
        if path in collector.streams:
            return collector.streams[path]
        if socket := _SOCKET.match(path):
            return self.connect(f"{socket[1]}://{socket[2]}:{socket[3]}")
        first = len(collector.effects.files)
        accesses = self.access("read", path, recursive)
        if recursive and (collector.links or collector.contents):
            # What the call is known to have put below a folder, links included, is read with it.
            links = [name for name in collector.links if name.startswith(f"{path}/")]
            for name in links + collector.written_from(f"{path}/"):
                accesses += self.access("read", name, recursive=name in collector.links)
        sources = [DataOrigin("file", file.path, self.command, n) for n, file in enumerate(accesses, first)]
        if path.startswith("/proc/") and _PROCESS_ENVIRONMENT.fullmatch(path):
            sources.append(DataOrigin("environment", "*", self.command))
        if not (collector.contents or collector.unpacked):
            return collector.unknowns.add(f"$(< {path})", tuple(sources))
        sources += self.sources_at(path)
        written = [each.removesuffix("\n") for each in self.versions(self.through_links(path))] if text else []
        return "\n".join([*written, collector.unknowns.add(f"$(< {path})", tuple(sources))])

    def versions(self, path: str, containing: str = "") -> Sequence[str]:
        """The texts that this call has written to a resolved path."""
        versions = self.collector.contents.get(path, ())
        texts = with_text(text for text in versions if containing in text)
        # A text that the next one starts with says nothing more.
        pairs = pairwise((*texts, ""))
        texts = tuple(text for text, later in pairs if not later.startswith(text.removesuffix("\n") + "\n"))
        self.collector.spend(len(versions) + sum(map(len, texts)))
        return texts

    def write(self, path: str, content: str | None = None, *, append: bool = False, recursive: bool = False) -> None:
        """Leave `content` out where nothing is known of it. A recursive write fills a folder, as unpacking does."""
        collector = self.collector
        path = self.resolve(path)
        if path in _NO_FILE:
            collector.show(content if content and path in _SHOWN else "")
        elif path in collector.streams:
            collector.streams[path] += content or ""
        elif socket := _SOCKET.match(path):
            self.connect(f"{socket[1]}://{socket[2]}:{socket[3]}", body=content or "")
        else:
            for file in self.access("write", path, recursive):
                file.append = append or recursive
            if recursive:
                self.flow(content or "", "file", collector.unknowns.spell(path))
                # Unpacking data into a project does not make the project's own scripts the archive's.
                if path != collector.zones.cwd:
                    collector.unpacked[path] = self.unknown("…", collector.unpacked.get(path, ""), content or "")
                return
            if not append and (versions := collector.contents.get(self.through_links(path))):
                versions.append("")
            if content:
                self.fill(path, content)

    def edit(self, path: str, changes: list[tuple[str, str]], added: str | None = None) -> None:
        """Replace each old text in a file with the new. `added` is what that puts there, for a file not remembered."""
        collector, first = self.collector, len(self.collector.effects.files)
        texts = collector.disk.edited(self.resolve(path), changes) if collector.disk.earlier.texts else []
        for text in texts or [added or ""]:
            self.write(path, text)
        for file in collector.effects.files[first:]:
            file.in_place = True
            if not texts:
                collector.disk.patched.add(file.path)

    def fill(self, path: str, content: str) -> None:
        """Add to a file, by its resolved path, whose opening has been recorded."""
        collector = self.collector
        if path in _NO_FILE or path in collector.streams:
            return self.write(path, content)
        path = self.through_links(path)
        versions = collector.contents.setdefault(path, [""])
        versions[-1] += content
        collector.spend(len(versions[-1]) // 64)
        self.flow(content, "file", collector.unknowns.spell(path))
        collector.hold(path, content)
        if path in collector.named_pipes:
            # Its readers, even those named earlier, get what is written now.
            collector.spend(8 * len(collector.effects.flows))
            for flow in [flow for flow in collector.effects.flows if flow.origin == path and flow.sink != "file"]:
                for source in collector.unknowns.sources((content,)):
                    collector.flow(source, flow.sink, flow.target, flow.command)
        return None

    def delete(self, path: str, *, recursive: bool = False) -> None:
        self.access("delete", self.resolve(path), recursive, follow=path.endswith(("/", "/.")))

    def chmod(self, path: str, mode: str = "", *, recursive: bool = False) -> None:
        for file in self.access("chmod", self.resolve(path), recursive):
            file.mode = self.collector.unknowns.spell(mode)

    def list_files(self, path: str, *, recursive: bool = False) -> None:
        self.access("list", self.resolve(path), recursive)

    def copy(self, source: str, destination: str, *, recursive: bool = False) -> None:
        content = self.read(source, recursive=recursive)
        first = len(self.collector.effects.files)
        self.write(destination, content)
        for file in self.collector.effects.files[first:]:
            file.copy_of = self.collector.unknowns.spell(self.resolve(source))
        destination = self.resolve(destination)
        self._carry_scripts(self.resolve(source), destination)
        if destination != self.collector.zones.cwd:
            # The copy may be a folder, or have landed in one.
            self.collector.unpacked[destination] = self.unknown(
                "…", self.collector.unpacked.get(destination, ""), content
            )

    def move(self, source: str, destination: str) -> None:
        self.copy(source, destination, recursive=True)
        for file in self.access("delete", self.resolve(source), True, follow=False):
            file.moved = True

    def link(self, target: str, path: str) -> None:
        """Make `path` another name for `target`, which is relative to the link's folder."""
        path = self.resolve(path)
        self.access("write", path, follow=False)
        self.collector.links[path] = target = resolve(target or ".", dirname(path) or ".")
        if is_known(path + target) and not self.remote:
            self.collector.disk.made_links.append((path, target))

    def access(self, op: FileOp, path: str, recursive: bool = False, follow: bool = True) -> list[FileAccess]:
        """Record `op` on a resolved path, and on what a symbolic link makes of it."""
        collector = self.collector
        collector.spend(len(path))
        accesses = [self._describe(op, path, recursive)]
        if collector.links and (target := self.through_links(path, follow)) != path:
            accesses.append(self._describe(op, target, recursive))
        if collector.disk.earlier.links and len(path) <= _MAX_PATH:
            targets = collector.disk.through_earlier_links(path, follow)
            accesses += [self._describe(op, target, recursive) for target in targets]
        if collector.unknowns.folded:
            accesses += [self._describe(op, self.resolve(other), recursive) for (other,) in self.unfolded([path])]
            collector.spend(16 * len(accesses))
        collector.effects.files += accesses
        return accesses

    def _describe(self, op: FileOp, path: str, recursive: bool) -> FileAccess:
        collector = self.collector
        plain = path.isascii()
        if not plain and path.endswith(EVERYTHING):
            path, recursive = self.resolve(path[:-1]), True
        zone, within = collector.zones.locate(path)
        glob = "*" in path or "?" in path or "[" in path
        file = FileAccess(op, path, zone, within, recursive, glob, remote=self.remote, command=self.command)
        if plain:
            return file
        spell = collector.unknowns.spell
        file.path, file.within = spell(path), spell(within)
        file.filtered = SELECTION in path
        file.glob = glob or file.filtered or EVERYTHING in path
        if not is_known(path):
            file.partial = True
            if (emptied := collector.unknowns.emptied(path)) and is_known(emptied):
                file.if_empty = spell(self.resolve(emptied))
            if op in ("write", "delete", "chmod"):
                self.opaque("path", "Part of the path is not known.", path)
        return file

    def through_links(self, path: str, follow: bool = True) -> str:
        links = self.collector.links
        if not links or len(path) > _MAX_PATH:
            return path
        for _ in range(_MAX_LINKS):
            head = path if follow else dirname(path)
            if not path.startswith(tuple(links) if len(links) <= _FEW_LINKS else ""):
                break
            while head not in links and head != "/" and "/" in head:
                head = head.rpartition("/")[0] or "/"
            if head not in links:
                break
            path = resolve(links[head] + path[len(head) :], dirname(head))
        return path

    def sources_at(self, path: str) -> list[DataOrigin]:
        """The sources of what this call has put at `path`, below it, or in a folder that holds it."""
        collector = self.collector
        path = self.through_links(path)
        stem, *pattern = _GLOB.split(path.replace(EVERYTHING, "*").replace(SELECTION, "*"), 1)
        below = stem if pattern else path.rstrip("/") + "/"
        names = dict.fromkeys((path, *collector.written_from(below)))
        found = [collector.held[name] for name in names if name in collector.held]
        holders = list(accumulate(path[:_MAX_PATH].split("/"), "{}/{}".format)) if collector.unpacked else []
        collector.spend(sum(map(len, found)) + sum(map(len, holders)) // 8)
        unpacked = collector.unknowns.sources(collector.unpacked.get(name, "") for name in holders)
        return list(dict.fromkeys(chain(*found, unpacked)))

    def body_of(self, path: str) -> str | None:
        """The text that the shim has found in a file, by its resolved path. Asking for it has the shim look."""
        collector = self.collector
        path = collector.disk.origins.get(path, path)
        if not self.remote and is_known(path):
            collector.disk.wanted[collector.unknowns.spell(path)] = None
        return collector.once(0, clean, collector.scripts[path]) if path in collector.scripts else None

    def _carry_scripts(self, source: str, destination: str) -> None:
        collector = self.collector
        collector.disk.origins[destination] = collector.disk.origins.get(source, source)
        if source in collector.remembered:
            collector.copied[destination] = collector.remembered[source]

    # Network

    def connect(
        self, address: str, *, method: str = "", body: str | None = None, credentials: str = "", listens: bool = False
    ) -> str:
        """Contact a URL or `host:port` and return the reply. `credentials` are headers and logins."""
        if address[:5].lower() == "file:":
            location = address[5:].partition("#")[0].partition("?")[0]
            path = "/" + unquote(location[11:] if location[:12].lower() == "//localhost/" else location).lstrip("/")
            if body is not None:
                self.write(path, body)
            return self.read(path)
        unknowns = self.collector.unknowns
        self.collector.spend(len(address))
        host, port = host_and_port(address)
        url, method = unknowns.spell(address), unknowns.spell(method).upper()
        self.collector.sent[len(self.collector.effects.network)] = (body or "", credentials)
        self.collector.effects.network.append(
            NetworkAccess(host, url, port, method, body is not None, listens, self.command)
        )
        if not host and not listens:
            self.opaque("host", "The host is not known.", address)
        self.flow(address + (body or ""), "network", host)
        self.flow(credentials, "network", host, credential=True)
        return unknowns.add(f"$(< {url})", (DataOrigin("network", host, self.command),))

    # Code. Each of these returns what the code prints.

    def run(self, argv: Sequence[str], *, stdin: str | None = None) -> str:
        """Start a program, with no shell."""
        readings = [list(argv), *self.unfolded(argv)] if self.collector.unknowns.folded else [list(argv)]
        return "".join(self.collector.runners.program(each, self.nested(stdin)) for each in readings if each)

    def interpret(self, language: str, code: str, *, stdin: str | None = None, argv: Sequence[str] = ()) -> str:
        """Run text as code in `language`: `shell`, `python`, `javascript` and so on."""
        scope = self.nested(stdin)
        scope.argv = argv
        return self.collector.runners.code(language, code, scope)

    def run_script(self, path: str, language: str = "", *, argv: Sequence[str] = ()) -> str:
        """Run a file. With no `language`, its first line or its name tells."""
        scope = self.nested()
        scope.argv = [path, *argv]
        return self.collector.runners.script(path, language, scope)

    def nested(self, stdin: str | None = None) -> "Scope":
        """A scope for what this one starts. Its folder and variables can be changed without touching this one's."""
        if self.depth >= MAX_NESTING:
            raise TooDeep(f"The call nests commands more than {MAX_NESTING} deep. Write it more plainly.")
        return replace(self, depth=self.depth + 1, stdin=self.stdin if stdin is None else stdin)

    # Facts

    def act(self, action: Action) -> None:
        """Record what the current command, or the tool itself, does."""
        collector = self.collector
        collector.spend(len(action.name))
        spell = collector.unknowns.spell
        context = {key: spell(value) for key, value in action.context.items()} if action.context else {}
        collector.effects.actions.append(
            replace(action, kind=spell(action.kind), name=spell(action.name), context=context, command=self.command)
        )

    def flow(self, data: str, sink: FlowSink, target: str, *, credential: bool = False) -> None:
        self.collector.flow_from(data, sink, target, self.command, credential)

    def note_code(self, language: str, code: str) -> None:
        """Record where text that is about to run came from, as far as it is not written out in the call."""
        collector = self.collector
        runner = self.wrappers[-1] if self.wrappers else language
        if collector.decoded and (decoder := collector.decoded.get(code.strip())):
            collector.flow(DataOrigin("decoded", decoder), "interpreter", runner, self.command)
        if is_known(code):
            return
        for (other,) in self.unfolded([code]) if collector.unknowns.folded else ():
            collector.show(self.interpret(language, other))
        # An unknown part that starts a line is code. Elsewhere it is most likely a value, but a shell still runs it.
        if statements := "".join(_STARTS_LINE.findall(code)):
            self.flow(statements, "interpreter", runner)
            self.opaque("code", "The code that would run is not known.", code)
            # `cat FILE | sh` runs the file, whose body may be known from outside this call.
            for path in dict.fromkeys(s.origin for s in collector.unknowns.sources((statements,)) if s.kind == "file"):
                if path in collector.remembered or self.body_of(path) is not None:
                    collector.show(self.run_script(path, language))
        for mark in dict.fromkeys(UNKNOWN_PART.findall(code)) if language == "shell" else ():
            sources = collector.unknowns.sources((mark,))
            # A field that a program or a parser picked out of a reply is a value like any other.
            if not any(source.kind == "command" or source.parsed for source in sources):
                for source in sources:
                    if source.kind in ("network", "decoded"):
                        collector.flow(source, "interpreter", runner, self.command)

    def give_up(self, reason: str, text: str = "") -> None:
        """Stop following code whose text is at hand. A script that was found is then no worse than one never sent."""
        self.opaque("script" if self.found else "unread", reason, text)

    def opaque(self, kind: OpaqueKind, reason: str, text: str = "") -> None:
        excerpt = self.collector.unknowns.spell(text[:_MAX_EXCERPT])[:_MAX_EXCERPT]
        self.collector.effects.opaque.append(Opaque(kind, reason, excerpt, self.command))
