"""What the gate asks about the agent's machine, and what the shim answers. An answer counts for its own event alone."""

from typing import Literal

from msgspec import Struct

UNANSWERED = "hookgate has questions about this call, which went unanswered."

LossKind = Literal["delete", "overwrite", "revert", "clean", "branch", "stash", "worktree"]
Precious = Literal["", "database", "credentials", "history"]


class Question(Struct, frozen=True, omit_defaults=True):
    """`hookgate.workspace.looker` says what the fields mean for each kind."""

    kind: LossKind | Literal["script", "setting", "remote", "variables", "worktrees"]
    path: str
    names: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    revision: str = ""


class Questions(Struct, frozen=True, omit_defaults=True):
    links: list[str] = []
    """The paths that were judged as if no symbolic link lay on them."""
    asked: list[Question] = []
    workspace: str = ""
    lists: dict[str, list[str]] = {}
    """The policy's lists that tell build products and credentials by their names."""


class Answer(Struct, frozen=True, omit_defaults=True):
    question: Question
    known: bool = False
    count: int = 0
    names: list[str] = []
    precious: Precious = ""
    sweeping: bool = False
    saved: bool = False
    trouble: str = ""


class Saved(Struct, frozen=True):
    """The copy that was made before a call. It lies on the agent's machine."""

    id: str
    count: int
    size: int
    names: list[str]
    """The first few of the files, branches and stashes in it."""


class Facts(Struct, frozen=True, omit_defaults=True):
    answers: list[Answer] = []
    saved: Saved | None = None
    revises: str = ""
    """The record of a verdict on this same call that was not used, because it assumed that a path was no link."""


class Loss(Struct, frozen=True):
    """What one deletion, overwrite or git command would destroy, as the shim found it just before the call."""

    kind: LossKind
    """What destroys it. `revert` discards changes; `branch`, `stash` and `worktree` drop one of those."""
    count: int
    """How many files, branches or stashes hold work that exists nowhere else. With 0, nothing is lost."""
    names: list[str]
    """The first few of them."""
    precious: Precious
    """Set where a database, a credential file or a repository's unpushed history is among them."""
    sweeping: bool
    """The git command takes in more than a few files that it names."""
    saved: bool
    """A copy of all of them is saved, which `hookgate undo` puts back."""
    trouble: str
    """Why no copy is saved."""
    exact: bool
    """False where the call could lose more than this, such as when an earlier command changes what is there."""
    file: int
    """The index of the access that does it, or -1."""
    command: int
    """The index of the command that does it, or -1."""


class EarlierWrites(Struct, frozen=True):
    """What a session remembers of the disk beside its scripts' effects, for calls that come with no facts."""

    texts: dict[str, tuple[bytes, ...]] = {}
    """The latest redacted texts of each script, compressed, which a later edit is applied to."""
    links: dict[str, tuple[str, ...]] = {}
    """Each target that a link has been given."""
    places: dict[str, tuple[str, ...]] = {}
    """Each cluster, profile and the like that has been chosen; see `analysis.places.lasting_choices`."""
    is_incomplete: bool = False
    """The memory was full, so a script that it does not hold may have been written all the same."""
