"""Approvals, the answers that people give at their own host, and MCP tools whose changes need a person."""

from typing import Any

from litestar import Request, Router, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct, json

from hookgate.admin.administration import HostAnswer
from hookgate.admin.answers import Answer
from hookgate.admin.definitions import accept_changes, see_listing
from hookgate.hosts import NATIVE
from hookgate.model.definitions import Listing, ToolFacts
from hookgate.model.errors import Cause, Refusal
from hookgate.model.verdict import Verdict
from hookgate.server.auth import admin_of, gate_of, require
from hookgate.state.approvals import Approval, Status


class Acceptance(Struct, frozen=True, forbid_unknown_fields=True):
    tenant: str = ""


class Denial(Struct, frozen=True, forbid_unknown_fields=True):
    call: dict[str, Any]
    cause: Cause
    reason: str


@get("/approvals", summary="List the approvals that have not expired, oldest first. `granted` ones are in force")
async def list_approvals(request: Request[Any, Any, Any], status: FromQuery[Status | None] = None) -> list[Approval]:
    return await admin_of(request).approvals((await require(request, "approver")).caller, status)


@get("/approvals/{approval_id:str}", summary="Show an approval, with its whole redacted call")
async def show_approval(request: Request[Any, Any, Any], approval_id: FromPath[str]) -> Approval:
    return await admin_of(request).approval((await require(request, "approver")).caller, approval_id)


@post("/approvals/{approval_id:str}/grant", status_code=200, summary="Grant an approval")
async def grant(request: Request[Any, Any, Any], approval_id: FromPath[str], data: Answer | None = None) -> Approval:
    actor = (await require(request, "approver")).caller
    return await admin_of(request).answer(actor, approval_id, True, data or Answer())


@post("/approvals/{approval_id:str}/refuse", status_code=200, summary="Refuse an approval, or take back a grant")
async def refuse(request: Request[Any, Any, Any], approval_id: FromPath[str], data: Answer | None = None) -> Approval:
    actor = (await require(request, "approver")).caller
    return await admin_of(request).answer(actor, approval_id, False, data or Answer())


@post("/check/answer", status_code=204, summary="Record what a person said to an interactive ask. It grants nothing")
async def host_answer(request: Request[Any, Any, Any], data: HostAnswer) -> None:
    await admin_of(request).record_host_answer((await require(request, "hook")).caller, data)


@post("/check/denial", status_code=200, summary="Record that a gateway denied a call before it could be judged")
async def record_denial(request: Request[Any, Any, Any], data: Denial) -> Verdict:
    caller, refusal = (await require(request, "hook")).caller, Refusal(data.reason)
    refusal.cause = data.cause
    return await gate_of(request).refuse(NATIVE.decode(json.encode(data.call), "pre"), caller, refusal)


@post("/check/tools", status_code=200, summary="Report an MCP server's tools, and learn which have changed")
async def report_tools(request: Request[Any, Any, Any], data: Listing) -> dict[str, ToolFacts]:
    return await see_listing(admin_of(request), (await require(request, "hook")).caller, data)


@post("/tools/{server:str}/accept", status_code=200, summary="Accept the changes to an MCP server's tools")
async def accept_tools(request: Request[Any, Any, Any], server: FromPath[str], data: Acceptance | None = None) -> int:
    actor = (await require(request, "approver")).caller
    return await accept_changes(admin_of(request), actor, server, data.tenant if data else "")


_HANDLERS = (list_approvals, show_approval, grant, refuse, host_answer, record_denial, report_tools, accept_tools)
router = Router("/v1", route_handlers=_HANDLERS, tags=["approvals"])
