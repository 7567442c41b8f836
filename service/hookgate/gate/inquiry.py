"""What the gate would like to know of the agent's machine for one call, and what the answers so far tell the policy."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from hookgate.analysis import Analysis
from hookgate.analysis.losses import MAYBE, UNPACKED, Step, destructive_steps
from hookgate.analysis.places import Course, landed, lasting_choices, place_of
from hookgate.model.call import Call
from hookgate.model.effects import Action
from hookgate.model.facts import Answer, Loss, Question, Questions
from hookgate.model.verdict import Ruling
from hookgate.policy.environments import LOCAL, PRODUCTION, Environments

MAX_QUESTIONS = 2000
MAX_LINKS = 5000
_LOOKERS_LISTS = (
    *("disposable_names", "disposable_endings", "generated_names", "generated_endings", "scratch_names"),
    *("result_names", "secret_files", "public_files"),
)
_PLAIN_WRAPPERS = frozenset({"bash", "sh", "zsh", "env", "time", "timeout", "npx", "xargs"})
# Each call of these hosts has a new shell, so no variable outlasts it.
_FRESH_SHELLS = ("claude-code", "gemini-cli")
_GOES_ON_AFTER_FAILURE = re.compile(r";|\|\||\\n")
_UNFOLLOWED = ("unknown", "device")


def _is_suspected(question: Question) -> bool:
    return MAYBE in question.options and UNPACKED not in question.options


class Inquiry:
    def __init__(
        self, call: Call, analysis: Analysis, lists: Mapping[str, Sequence[str]], environments: Environments
    ) -> None:
        self._call, self._analysis, self._lists, self._environments = call, analysis, lists, environments
        self._answers = {answer.question: answer for answer in call.facts.answers} if call.facts else {}
        # A server behind such a tool may run its command on another machine, or with other settings.
        self._runs_here = not call.tool.startswith("mcp__")
        self._wanted: list[Question] = []
        self._course = Course(analysis.effects)
        self._named: dict[str, bool] = {}
        self.actions = [self._placed(action) for action in analysis.effects.actions]
        self.losses: list[Loss] = []
        self.variables: list[str] = []
        if call.looks or call.facts:
            self._add_losses(destructive_steps(analysis.effects, analysis.zones, lists, analysis.disk.changes))
            self._add_variables()

    def scripts_to_read(self) -> Questions | None:
        """These come first, since the verdict on a call whose script is unread is of no use."""
        if not self._call.looks or self._call.phase != "pre" or not self._analysis.disk.wanted:
            return None
        paths = [path for path in self._analysis.disk.wanted if path not in self._call.scripts]
        asked = self._unanswered([Question("script", path) for path in paths])
        return Questions(self._links(), asked) if asked else None

    def questions(self, ruling: Ruling) -> Questions | None:
        """No fact lifts a denial. With nothing `asked`, the ruling stands unless one of the `links` is a link."""
        if not self._call.looks or self._call.phase != "pre" or ruling.decision == "deny":
            return None
        zones, files = self._analysis.zones, self._analysis.effects.files
        wanted = self._wanted
        if ruling.decision == "ask" and any(file.zone in ("home", "other", "temp") for file in files):
            wanted = [Question("worktrees", zones.top), *wanted]
        asked, links = self._unanswered(wanted), self._links()
        if not asked:
            return Questions(links) if links else None
        lists = {name: list(self._lists.get(name, ())) for name in _LOOKERS_LISTS}
        return Questions(links, asked, zones.top, lists)

    def _unanswered(self, questions: list[Question]) -> list[Question]:
        return [question for question in dict.fromkeys(questions) if question not in self._answers][:MAX_QUESTIONS]

    def _links(self) -> list[str]:
        files = (file for file in self._analysis.effects.files if not file.remote and file.zone not in _UNFOLLOWED)
        return list(dict.fromkeys(file.path for file in files))[:MAX_LINKS]

    def _placed(self, action: Action) -> Action:
        named = action.context
        answers = self._answers if self._runs_here else {}
        action, question = landed(action, self._course, answers, self._environments.names_remotes)
        is_install = action.area == "package" and action.verb != "publish"
        if question and self._runs_here and (self._environments.names_indexes or not is_install):
            self._wanted.append(question)
        environment = self._environments.of(action) if action.context else ""
        if environment == LOCAL and action.context != named and not self._is_certain(action):
            environment = ""
        if question and environment != PRODUCTION and (place := place_of(action)):
            for name in self._chosen_in_session(place.key, is_answered=question in answers):
                there = replace(action, context={**action.context, place.key: name})
                if self._environments.of(there) == PRODUCTION:
                    return replace(there, environment=PRODUCTION)
                environment = "" if environment == LOCAL else environment
        return replace(action, environment=environment) if environment else action

    def _chosen_in_session(self, key: str, is_answered: bool) -> tuple[str, ...]:
        """Those that the shim cannot see. Each may still hold, as the gate is not sure that a later switch ran."""
        places = self._analysis.disk.earlier.places
        switched = () if is_answered else places.get(key, ())
        return switched + (() if self._call.host in _FRESH_SHELLS else places.get("$" + key, ()))

    def _is_certain(self, action: Action) -> bool:
        """The program will read the settings that the shim has read."""
        command = self._analysis.effects.commands[action.command]
        # A wrapper may set variables of its own.
        if not self._is_plain or command.partial or not _PLAIN_WRAPPERS.issuperset(command.wrappers):
            return False
        # A library call stands among the effects as the program that does the same, but picks its own settings.
        if (program := command.program) not in self._named:
            self._named[program] = re.search(rf"\b{re.escape(program)}\b", repr(self._call.args)) is not None
        return self._named[program]

    @cached_property
    def _is_plain(self) -> bool:
        effects = self._analysis.effects
        # A file that is sourced may set variables too.
        if effects.opaque or any(file.op == "execute" for file in effects.files):
            return False
        # Should a switch fail, the command after it would land where the last one did.
        is_switched = any(key[0] != "$" for key, _ in lasting_choices(effects))
        return not (is_switched and _GOES_ON_AFTER_FAILURE.search(repr(self._call.args)))

    def _add_losses(self, steps: list[Step]) -> None:
        for number, step in enumerate(steps):
            question = step.question
            if number >= MAX_QUESTIONS:
                trouble = f"the call destroys more than the {MAX_QUESTIONS} places that are looked at"
                self.losses.append(self._loss(step, Answer(question, True, 1, [question.path], trouble=trouble)))
                break
            self._wanted.append(question)
            answer = self._answers.get(question)
            if answer and answer.known:
                self.losses.append(self._loss(step, answer))

    def _loss(self, step: Step, answer: Answer) -> Loss:
        return Loss(
            step.question.kind,  # type: ignore[arg-type]
            answer.count,
            answer.names,
            answer.precious,
            answer.sweeping,
            answer.saved,
            answer.trouble,
            step.exact and self._runs_here and not _is_suspected(step.question),
            step.file,
            step.command,
        )

    def _add_variables(self) -> None:
        effects = self._analysis.effects
        if not any((flow.source, flow.origin, flow.sink) == ("environment", "*", "output") for flow in effects.flows):
            return
        # A shell that lives on, a wrapper or a file that the call reads may add variables that the shim cannot see.
        is_own = self._runs_here and self._call.host != "desktop" and not (effects.opaque or effects.network)
        is_own &= not any(command.wrappers or command.env or command.remote for command in effects.commands)
        if is_own and all(file.op in ("list", "write") for file in effects.files):
            question = Question("variables", self._analysis.zones.top)
            self._wanted.append(question)
            self.variables = self._answers[question].names if question in self._answers else []
