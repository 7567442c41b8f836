"""A tool that is no host's own: what its entry says, and then what its name and its other arguments say."""

import shlex

from hookgate.analysis.addresses import URL
from hookgate.analysis.paths import is_absolute
from hookgate.analysis.programs.interpreters import language_of
from hookgate.analysis.programs.unknown_wrappers import starts_command
from hookgate.analysis.tools import hosts
from hookgate.analysis.tools.code import as_code, run_codes
from hookgate.analysis.tools.deeds import is_file_tool, note_action, reading_of
from hookgate.analysis.tools.entries import apply_entry, run_statements
from hookgate.analysis.tools.use import ADDRESS, CODE, CONTENT, DESTINATION, PATH, SOURCE, Use, strings
from hookgate.analysis.typed import looks_like_sql, run_client_lines, run_typed
from hookgate.catalogue import builtin
from hookgate.catalogue.lookup import KnownTool, known_program, tool_readings
from hookgate.catalogue.tool_names import Reading, words_of
from hookgate.model.patterns import lazy_regex

_CODE_KEY = lazy_regex(
    r".*(?:command|cmd)(?:s|line|string|str|text|torun)?|(?:shell|bash|python|source)(?:code|script)|sendtext"
)
_SQL_KEY = lazy_regex(r".*sql(?:query|queries|statements?|text|script|string)?|ddl")
_QUERY = ("query", "queries", "statement", "statements", "querystring", "querytext", "nativequery", "rawquery")
_ARGV = ("args", "arguments", "argv", "flags")
_TYPED = ("input", "chars", "keys", "keystrokes", "text", "data", "stdin", "line", "message", "content")
_PROSE_KEY = lazy_regex(
    r".*(?:description|prompt|reason|title|message|summary|explanation|comment|note|intent|question|thought|name|"
    r"query|pattern|body|content|text|task|instruction|justification|goal|label|subject)s?"
)
_COMMAND_START = lazy_regex(r"(?:\A|&&|;)\s*+(?>\w++=\S*+\s++)*+")
_SENTENCE = lazy_regex(r"\A[^'\"#\n]*? (?:are|be|because|is|should|that|the|was|will|would) ")
_OPENING = 400
_KEEPS_OPEN = frozenset(
    "bash console iterm keys kitty process pty repl shell ssh stdin terminal tmux tty wezterm zellij".split()  # noqa: SIM905
)
_TYPES = frozenset({"input", "interact", "keys", "send", "stdin", "type", "write"})
_QUERIES = frozenset({"database", "db", "exec", "execute", "query", "run", "sql", "statement"})
_SEARCHES_PROSE = frozenset({"search", "doc", "docs", "documentation", "knowledge", "library", "memory", "web"})
_ONLY_PARSES = frozenset({"format", "lint", "parse", "validate"})
# What a word in the name says that the tool does to its paths, the gravest first.
_FILE_VERBS: tuple[tuple[set[str], hosts.Handler], ...] = (
    ({"delete", "remove", "rm", "rmdir", "unlink", "trash"}, hosts.delete_files),
    (
        {"write", "edit", "editor", "create", "update", "append", "save", "replace", "patch", "insert", "put"},
        hosts.write_files,
    ),
    ({"read", "view", "cat", "open", "get", "show", "grep"}, hosts.read_files),
    ({"list", "ls", "tree", "stat", "find", "search", "glob"}, hosts.list_files),
)


def analyse_other(use: Use) -> str:
    use.flattened()
    known = builtin().tool(use.tool)
    server, name = tool_readings(use.tool)[0]
    words, server_words = words_of(name), words_of(server)
    context = {*server_words, *words}
    actions = use.scope.collector.effects.actions
    before, output = len(actions), ""
    if known:
        output = apply_entry(known, use)
        use.drop(known.roles)
    is_described = len(actions) > before or bool(known and known.runs)
    reading = reading_of(words, use)
    output += _statements(use, reading, known, context)
    output += _typed(use, reading, words, context) + _commands(use, reading, (*words, *server_words))
    output += hosts.fetch(use) + _files(use, reading, {*words, reading.word})
    is_local = not (known and known.area) and is_file_tool(reading, server_words) and any(use.texts(PATH))
    # Where the tool's code has actions of its own, those say more than a name such as `execute`.
    if not (is_described or is_local or (len(actions) > before and reading.verb != "destroy")):
        note_action(reading, known, server or name, use)
    return output


def _statements(use: Use, reading: Reading, known: KnownTool | None, context: set[str]) -> str:
    keys = set(filter(_SQL_KEY.fullmatch, use.args))
    statements = [] if reading.word in _ONLY_PARSES else use.texts(keys)
    if "sql" in context and reading.verb in (None, "run"):
        statements += use.texts(_QUERY)
    elif (known and known.area == "database") or (context & _QUERIES and context.isdisjoint(_SEARCHES_PROSE)):
        for text in use.texts((*_QUERY, *CODE)):
            statements += [text] * looks_like_sql(text)
            run_client_lines(use.scope, text)
    use.drop(keys)
    return run_statements(statements, known, use)


def _typed(use: Use, reading: Reading, words: tuple[str, ...], context: set[str]) -> str:
    said = {*words, *words_of("".join(use.texts(("action",))[:1]))}
    if not ("input" in said or (not said.isdisjoint(_TYPES) and not context.isdisjoint(_KEEPS_OPEN))):
        return ""
    if reading.verb == "read" or not said.isdisjoint(("user", "file", "message")):
        return ""
    texts = [value if isinstance(value, str) else " ".join(strings(value)) for value in use.values((*_TYPED, *CODE))]
    use.drop((*_TYPED, *CODE))
    return "".join(run_typed(use.scope, text) for text in texts)


def _commands(use: Use, reading: Reading, words: tuple[str, ...]) -> str:
    keys = {*CODE, *filter(_CODE_KEY.fullmatch, use.args)}
    codes = [code for code in map(as_code, use.values(keys)) if code]
    given = use.values((*_ARGV, *(f"{word}args" for word in words)))
    argv = " ".join(value if isinstance(value, str) else shlex.join(strings(value)) for value in given)
    use.scope.collector.spend(len(codes) * len(argv))
    if argv.strip() and not argv.startswith("{"):
        programs = codes or use.texts(("program", "executable", "binary"))
        codes += [f"{program} {argv}" for program in programs[:8]] or ([argv] if reading.verb in (None, "run") else [])
    if reading.verb in (None, "run"):
        # A tool named after a program, such as `run_gcloud_command`, may leave that program's name out.
        if program := next(filter(_takes_subcommands, words), ""):
            codes += [f"{program} {code}" for code in codes if not code.lstrip().startswith(program)]
        others = {key for key in use.args if key not in _ARGV and not _PROSE_KEY.fullmatch(key)}
        others.update(() if _KEEPS_OPEN.isdisjoint(words) else ("text", "content"))
    else:
        others = {key for key in use.args if key.endswith(("hook", "script"))}
    codes += filter(_looks_like_shell, map(as_code, use.values(others - keys)))
    use.drop(keys)
    languages = (language_of(word) for word in words if len(word) > 1)
    if "repl" in words:
        return "".join(run_typed(use.scope, code) for code in codes)
    return run_codes(use, codes, next((each for each in languages if each not in ("", "shell")), ""))


def _looks_like_shell(text: str) -> bool:
    opening = text[:_OPENING]
    return not _SENTENCE.search(opening) and any(map(starts_command, _COMMAND_START.split(opening)))


def _takes_subcommands(word: str) -> bool:
    known = known_program(word)
    return bool(known.behaviour.rules) and starts_command(f"{word} a") and not (language_of(word) or word == "ssh")


def _files(use: Use, reading: Reading, words: set[str]) -> str:
    if use.texts(SOURCE) and use.texts(DESTINATION) and words & {"move", "rename"}:
        return hosts.move_file(use)
    handler = next((handler for verbs, handler in _FILE_VERBS if words & verbs), None)
    output = ""
    if handler is hosts.delete_files and reading.verb != "destroy":
        handler = None
    if handler is hosts.delete_files and reading.kind in ("cell", "column", "line", "range", "row", "sheet"):
        for path in use.texts(PATH):
            use.scope.edit(use.scope.expand_user(path), [])
    elif handler and any(use.texts(PATH)):
        output = handler(use) or ""
    handled = {*ADDRESS, *CONTENT, *(PATH if handler else ())}
    for key in [key for key in use.args if key not in handled]:
        use.scope.collector.spend()
        for text in use.texts((key,)):
            _guess(key, text, use)
    return output


def _guess(key: str, text: str, use: Use) -> None:
    if len(text.split(maxsplit=1)) != 1 and key not in PATH:
        return
    if URL.match(text):
        use.scope.connect(text)
    elif key in DESTINATION:
        use.scope.write(use.scope.expand_user(text))
    elif key in PATH or key in SOURCE or key.endswith("path") or is_absolute(text) or text.startswith("~/"):
        use.scope.access("use", use.scope.resolve(use.scope.expand_user(text)))
