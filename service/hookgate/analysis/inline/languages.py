"""What each language's tokens look like, and which verb each of its functions stands for.

A name is `function`, `module.function`, or `*.method` for any object and for none. The verbs are in `verbs`.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import re2

# A closing quote is optional throughout, so that no pattern scans to the end twice.
_QUOTED = r"""(?P<plain>'(?>[^'\\]++|\\.)*+'?)|(?P<string>"(?>[^"\\]++|\\.)*+"?)"""
_BACKTICKS = r"(?P<command>`(?>[^`\\]++|\\.)*+`?)"
_DELIMITED = (
    r"(?:\((?>[^()]++|\([^()]*+\))*+\)?|\{(?>[^{}]++|\{[^{}]*+\})*+\}?|\[[^\]]*+\]?|/[^/]*+/?|![^!]*+!?|\|[^|]*+\|?)"
)
_HASH_COMMENT = r"#[^\n]*"
_SLASH_COMMENT = r"//[^\n]*|/\*(?>[^*]++|\*(?!/))*+(?:\*/)?"
_NAME = r"[A-Za-z_]\w*+"
_BRACED = r"\{((?>[^{}]++|\{[^{}]*+\})*+)\}"
_DOLLAR_NAME = r"(\$\w++(?:\{\w++\}|\[\w++\])?)"
_QUIET_VERBS = frozenset(
    {"print", "same", "convert", "join_paths", "home", "cwd", "temp", "expand", "module", "codes", "group", "format"}
    # Their names are common, so `_WIPES` tells whether code that has them is worth reading.
    | {"sql", "delete_rows", "filter_rows", "drop_if_forced"}
)
_WIPES = (
    r"\b(?:drop\s+(?:table|database|schema)|truncate|delete\s*from|update\s+\S+\s+set)\b|\b(?:db|tx)\.delete\("
    r"|\)\s*(?:\.|->)del(?:ete)?\(\)|\.sync\(\s*\{\s*force|synchronize\(true"
)


@dataclass(frozen=True)
class Language:
    name: str
    comment: str
    literals: str
    functions: dict[str, str]
    """For each verb, the names that stand for it."""
    word: str = _NAME
    interpolation: str = ""
    """Matches the code inside a string, as its last group."""
    member: tuple[str, ...] = (".",)
    concatenation: str = "+"
    bare_calls: bool = False
    """Arguments need no parentheses."""
    filters: bool = False
    """Its programs print their input, or parts of it, without being told to."""
    acting_syntax: str = "`"
    """Matches what has an effect without naming a function."""

    @cached_property
    def token(self) -> re.Pattern[str]:
        return re.compile(
            rf"[ \t\r]*+(?:(?P<punctuation>[\n(),;\[\]{{}}])|(?P<comment>{self.comment}|\\\n|\Z)|{self.literals}"
            rf"|(?P<word>{self.word})|(?P<number>\d\w*+)"
            r"|(?P<symbol>::|->|=>|\?\.|[=!<>]=+|=~|>>|&&|\|[|&]|[+.]=|\.\.|.))",
            re.DOTALL,
        )

    @cached_property
    def embedded(self) -> re.Pattern[str]:
        return re.compile(
            r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)|" + (self.interpolation or "(?!)"), re.DOTALL
        )

    @cached_property
    def verbs(self) -> dict[str, str]:
        return {name: verb for verb, names in self.functions.items() for name in names.split()}

    @cached_property
    def _last_names(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in self.verbs)

    def verb(self, name: str) -> str:
        if (last := name.rpartition(".")[2]) not in self._last_names:
            return ""
        verbs = self.verbs
        return verbs.get(name) or verbs.get(f"{name.partition('.')[0]}.{last}") or verbs.get(f"*.{last}", "")

    def could_act(self, code: str) -> bool:
        return self._acting.search(code.encode()) is not None

    @cached_property
    def _acting(self) -> "re.Pattern[bytes]":
        names = {name.rpartition(".")[2] for name, verb in self.verbs.items() if verb not in _QUIET_VERBS}
        pattern = rf"\b(?:{'|'.join(sorted(name.lstrip('$%') for name in names))})\b|{self.acting_syntax}"
        pattern += f"|{_WIPES}" if "sql" in self.functions else ""
        compiled: re.Pattern[bytes] = re2.compile(f"(?i){pattern}".encode())
        return compiled


_JAVASCRIPT = Language(
    "javascript",
    _SLASH_COMMENT,
    r"""(?P<escaped>'(?>[^'\\\n]++|\\.)*+'?|"(?>[^"\\\n]++|\\.)*+"?)"""
    r"|(?P<string>`(?>[^`\\$]++|\\.|\$\{(?>[^{}]++|\{[^{}]*+\})*+\}|\$)*+`?)",
    {
        "shell": "*.execSync exec child_process.exec shelljs.exec $ Bun.$ *.execaCommand",
        "run": "*.spawn *.spawnSync *.execFile *.execFileSync execa Deno.Command Deno.run",
        "eval": "eval globalThis.eval Function *.runInThisContext *.runInNewContext vm.Script",
        "read": "*.readFile *.readFileSync *.createReadStream *.readTextFile *.readTextFileSync Bun.file",
        "open": "fs.open *.openSync",
        "write": "*.writeFile *.writeFileSync *.createWriteStream *.writeTextFile *.writeTextFileSync *.truncateSync "
        "Bun.write",
        "append": "*.appendFile *.appendFileSync *.mkdirSync fs.mkdir",
        "delete": "*.rmSync *.unlinkSync *.rmdirSync *.unlink fs.rm fs.rmdir rm Deno.remove Deno.removeSync",
        "delete_tree": "rimraf rimraf.sync *.rimrafSync fs-extra.remove fs-extra.removeSync *.emptyDirSync",
        "copy": "*.copyFile *.copyFileSync *.cpSync fs.cp",
        "move": "*.renameSync fs.rename",
        "link": "*.symlinkSync fs.symlink",
        "chmod": "*.chmodSync *.chmod",
        "list_files": "*.readdirSync *.readdir",
        "chdir": "*.chdir",
        "empty_table": "*.deleteMany *.dropDatabase db.drop",
        "sql": "*.query *.execute *.raw *.unsafe *.$executeRaw *.$executeRawUnsafe *.$queryRawUnsafe sql",
        "delete_rows": "db.delete tx.delete drizzle.delete knex.delete knex.truncate db.truncate *.deleteFrom "
        "knex.del db.del trx.del",
        "filter_rows": "deletion.where deletion.whereIn deletion.whereRaw deletion.whereNull deletion.eq deletion.in",
        "drop_table": "*.dropTable *.dropTableIfExists",
        "drop_if_forced": "*.sync *.synchronize *.destroy",
        "flush": "*.flushall *.flushdb redis.flushAll redis.flushDb",
        "get": "fetch *.fetch http.get https.get http.request https.request axios axios.get got",
        "post": "axios.post axios.put got.post",
        "socket": "net.connect net.createConnection net.Socket.connect tls.connect Deno.connect WebSocket",
        "send": "http.request.write http.request.end https.request.write https.request.end net.write net.end",
        "environment": "process.env Deno.env Bun.env",
        "base64": "atob",
        "buffer": "Buffer.from",
        "codes": "String.fromCharCode",
        "print": "console.log console.error console.info console.warn console.dir console.table process.stdout.write",
        "same": "*.toString *.trim *.text String String.raw *.promisify",
        "convert": "JSON.stringify JSON.parse Object.entries Object.values encodeURIComponent btoa URLSearchParams",
        "join_paths": "path.join path.resolve",
        "home": "*.homedir",
        "cwd": "*.cwd",
        "temp": "*.tmpdir *.mkdtempSync",
        "module": "require import *.require",
    },
    word=r"[A-Za-z_$][\w$]*+",
    interpolation=rf"\${_BRACED}",
    member=(".", "?."),
    acting_syntax=r"\$`|child_process|\bfs\b",
)

_PERL = Language(
    "perl",
    rf"{_HASH_COMMENT}|(?:s|tr|y)/(?>[^/\\\n]|\\.){{0,200}}+/(?>[^/\\\n]|\\.){{0,200}}+/(?!\w*e)",
    rf"{_QUOTED}|{_BACKTICKS}|(?P<quote>q[qxw]? ?{_DELIMITED})",
    {
        "shell": "system exec readpipe CORE.system",
        "eval": "eval",
        "perl_open": "open sysopen",
        "read": "*.read_file *.slurp *.read_text",
        "write": "*.write_file truncate",
        "delete_each": "unlink rmdir",
        "delete_tree": "*.rmtree *.remove_tree",
        "copy": "copy File.copy",
        "move": "rename move",
        "link": "symlink",
        "mode_first": "chmod",
        "chdir": "chdir",
        "get": "get LWP.get HTTP.get *.getprint *.getstore",
        "post": "*.post *.post_form",
        "socket": "IO.new IO.INET connect",
        "fork": "fork",
        "format": "sprintf",
        "environment": "$ENV %ENV",
        "base64": "*.decode_base64",
        "codes": "chr",
        "print": "print say printf warn die",
        "expand": "glob",
        "same": "inet_aton",
        "group": "sockaddr_in pack_sockaddr_in",
        "convert": "join Dumper encode_base64",
    },
    word=rf"[$@%]#?\w++|{_NAME}",
    interpolation=rf"@{_BRACED}|{_DOLLAR_NAME}",
    member=("::", "->"),
    concatenation=".",
    bare_calls=True,
    filters=True,
    acting_syntax=r"`|\b(?:qx|print|say)\b",
)

_RUBY = Language(
    "ruby",
    _HASH_COMMENT,
    rf"{_QUOTED}|{_BACKTICKS}|(?P<quote>%[qQxw]{_DELIMITED})",
    {
        "shell": "system exec spawn Kernel.system Kernel.exec Process.spawn PTY.spawn *.popen *.popen2 *.popen3 "
        "*.popen2e *.capture2 *.capture3 *.capture2e",
        "eval": "eval *.instance_eval Kernel.eval",
        "read": "File.read File.readlines File.binread File.foreach IO.read IO.readlines IO.foreach",
        "open": "open File.open File.new URI.open",
        "write": "File.write File.binwrite IO.write File.truncate",
        "delete_each": "File.delete File.unlink Dir.rmdir Dir.delete FileUtils.rm FileUtils.rm_f",
        "delete_tree": "*.rm_rf *.rm_r *.rmtree *.remove_dir *.remove_entry *.remove_entry_secure",
        "copy": "FileUtils.cp FileUtils.cp_r FileUtils.copy",
        "move": "File.rename FileUtils.mv FileUtils.move",
        "link": "File.symlink FileUtils.ln_s FileUtils.ln_sf",
        "mode_first": "File.chmod FileUtils.chmod FileUtils.chmod_R",
        "chdir": "Dir.chdir",
        "empty_model": "*.delete_all *.destroy_all",
        "sql": "*.execute *.exec_query",
        "drop_table": "*.drop_table",
        "get": "Net.get Net.get_response HTTParty.get Faraday.get",
        "post": "Net.post Net.post_form HTTParty.post Faraday.post",
        "socket": "TCPSocket.new TCPSocket.open Socket.tcp",
        "send": "TCPSocket.write TCPSocket.puts TCPSocket.print",
        "fork": "fork Process.fork",
        "format": "sprintf format",
        "environment": "ENV",
        "base64": "*.decode64 *.strict_decode64 *.urlsafe_decode64",
        "print": "puts print p pp warn printf STDOUT.write STDOUT.puts",
        "same": "URI URI.parse *.to_s *.strip *.chomp *.read",
        "convert": "JSON.parse JSON.generate JSON.dump YAML.load *.encode64 *.strict_encode64",
        "join_paths": "File.join",
        "expand": "File.expand_path Dir.glob",
        "home": "Dir.home",
        "cwd": "Dir.pwd",
        "temp": "Dir.tmpdir Dir.mktmpdir",
    },
    word=rf"[$@]?{_NAME}",
    interpolation=rf"#{_BRACED}",
    member=(".", "::"),
    bare_calls=True,
    acting_syntax="`|%x|TCPSocket",
)

_PHP = Language(
    "php",
    rf"{_HASH_COMMENT}|{_SLASH_COMMENT}|<\?php",
    rf"{_QUOTED}|{_BACKTICKS}",
    {
        "shell": "system exec shell_exec passthru popen proc_open",
        "run": "pcntl_exec",
        "eval": "eval",
        "read": "file_get_contents file parse_ini_file",
        "show": "readfile highlight_file show_source",
        "open": "fopen",
        "write": "file_put_contents",
        "delete": "unlink rmdir",
        "copy": "copy",
        "move": "rename",
        "link": "symlink",
        "chmod": "chmod",
        "chdir": "chdir",
        "empty_table": "*.truncate",
        "sql": "*.statement *.unprepared *.query",
        "delete_rows": "db.delete",
        "get": "curl_init",
        "socket": "fsockopen pfsockopen stream_socket_client",
        "environment": "getenv $_env $_server",
        "base64": "base64_decode",
        "codes": "chr",
        "print": "echo print print_r var_dump var_export printf die",
        "same": "trim",
        "format": "sprintf",
        "convert": "json_encode json_decode base64_encode urlencode implode gzinflate str_rot13 fread fgets",
        "cwd": "getcwd",
        "temp": "sys_get_temp_dir",
    },
    word=rf"\$?{_NAME}",
    interpolation=_DOLLAR_NAME,
    member=("::", "->"),
    concatenation=".",
    bare_calls=True,
)

_AWK = Language(
    "awk",
    _HASH_COMMENT,
    r"""(?P<escaped>"(?>[^"\\\n]++|\\.)*+"?)""",
    {"shell": "system", "environment": "ENVIRON", "print": "print printf", "getline": "getline", "format": "sprintf"},
    word=rf"\$\w++|{_NAME}",
    member=(),
    concatenation="",
    bare_calls=True,
    filters=True,
    acting_syntax=r"print[^\x00]*[>|]",
)

_LUA = Language(
    "lua",
    r"--[^\n]*",
    r"""(?P<escaped>'(?>[^'\\\n]++|\\.)*+'?|"(?>[^"\\\n]++|\\.)*+"?)""",
    {
        "shell": "os.execute io.popen",
        "eval": "load loadstring",
        "open": "io.open io.lines",
        "delete": "os.remove",
        "move": "os.rename",
        "socket": "*.connect",
        "environment": "os.getenv",
        "print": "print io.write",
    },
    member=(".", ":"),
    concatenation="..",
    bare_calls=True,
)

_R = Language(
    "r",
    _HASH_COMMENT,
    r"""(?P<escaped>'(?>[^'\\]++|\\.)*+'?|"(?>[^"\\]++|\\.)*+"?)""",
    {
        "shell": "system shell pipe",
        "run": "system2",
        "read": "readLines readChar scan read.csv",
        "delete": "unlink file.remove",
        "get": "url download.file",
        "socket": "socketConnection",
        "environment": "Sys.getenv",
        "print": "print cat message",
        "join_paths": "file.path",
        "expand": "path.expand",
    },
    member=(".", "::"),
)

LANGUAGES = {language.name: language for language in (_JAVASCRIPT, _PERL, _RUBY, _PHP, _AWK, _LUA, _R)}
