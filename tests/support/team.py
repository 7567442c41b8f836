"""A team's small policy, and one server under it. Its tests keep apart by session or host."""

import pytest

from tests.support.server import running_server

POLICY = """
rules:
  - {id: no-marker, decision: deny, reason: Leave that file alone., match: {command: '^touch .*blocked'}}
  - {id: forbidden, decision: deny, reason: Not that one., match: {command: '^team-forbidden'}}
  - {id: sensitive, decision: ask, reason: Perhaps., match: {command: '^team-sensitive'}}
"""


@pytest.fixture(scope="session")
def team_policy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    (folder / "team.yaml").write_text(POLICY)
    return folder


@pytest.fixture(scope="session")
def team_server(tmp_path_factory, team_policy):
    with running_server(tmp_path_factory.mktemp("server"), "--policy", team_policy) as server:
        server.hook_token = server.token("hook", "--name", "laptop")
        yield server
