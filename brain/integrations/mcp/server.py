"""Handle an MCP client's requests: parse one, call a tool in a thread and render the result."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from mcp import MCPError, types
from mcp.server.lowlevel import Server

from brain.agent.prompting import for_model
from brain.errors import BrainError
from brain.integrations.mcp.asking import Context, Questions
from brain.integrations.mcp.tools import MemoryTools
from brain.integrations.mcp.wording import CHANGING, READING, TOOLS, ToolSet, prompt
from brain.integrations.upkeep import upkeep
from brain.workspace import Workspace, is_view

_SCHEME, _MARKDOWN = "memory:///", "text/markdown"
_PAGE = 500
_CONSOLIDATE = types.Prompt(
    name="consolidate",
    description="Write down what has been said and is not yet in memory.",
    arguments=[types.PromptArgument(name="page", description="1, the default, has the newest messages")],
)
_Result = TypeVar("_Result")


def build_server(workspace: Workspace, user: str | None = None, tool_set: ToolSet | None = None) -> Server[Any]:
    """A server on a view of the workspace, which it consolidates for as long as it runs."""
    tool_set = tool_set or ToolSet()
    handlers = _Handlers(MemoryTools(workspace, user, tool_set))
    return Server(
        "brain",
        version=version("brainmd"),
        instructions=tool_set.instructions(),
        lifespan=lambda _: upkeep(lambda: () if is_view(workspace) else [workspace]),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )


def build_empty_server(client: str) -> Server[Any]:
    """A server with no tools, for a project that is not connected. Gemini CLI takes one without a prompt for broken."""

    async def list_tools(ctx: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[])

    async def list_prompts(ctx: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[types.Prompt(name="connect", description="Give this project a memory.")]
        )

    async def get_prompt(ctx: Context, params: object) -> types.GetPromptResult:
        return _as_prompt(prompt("unconnected", client=client))

    return Server(
        "brain",
        version=version("brainmd"),
        on_list_tools=list_tools,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


class _Handlers:
    def __init__(self, tools: MemoryTools) -> None:
        self._tools = tools
        self._questions = Questions()

    async def list_tools(self, ctx: Context, params: object) -> types.ListToolsResult:
        names = self._tools.names.items()
        tools = [types.Tool.model_validate(dict(TOOLS[own], name=name, annotations=_hints(own))) for name, own in names]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, ctx: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        answer: bool | types.InputRequiredResult | None
        if params.request_state:
            result, answer = self._questions.take(params)
        else:
            result = await asyncio.to_thread(self._tools.call, params.name, params.arguments or {})
            answer = await self._questions.ask(ctx, result)
        if isinstance(answer, types.InputRequiredResult):
            return answer
        if result.proposed and answer is not None:
            result = await asyncio.to_thread(self._tools.settle, result.proposed, answer)
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.failed)

    async def list_resources(
        self, ctx: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        after = (params.cursor if params else None) or ""
        found = sorted((d for d in await _outside(self._tools.view.documents) if d.id > after), key=lambda d: d.id)
        resources = [
            types.Resource(name=d.id, title=d.name, uri=_SCHEME + quote(d.id), mime_type=_MARKDOWN)
            for d in found[:_PAGE]
        ]
        return types.ListResourcesResult(
            resources=resources, next_cursor=resources[-1].name if len(found) > _PAGE else None
        )

    async def list_templates(self, ctx: Context, params: object) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(name="document", uri_template=_SCHEME + "{+id}", mime_type=_MARKDOWN)
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def read_resource(self, ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if not params.uri.startswith(_SCHEME):
            raise MCPError(types.INVALID_PARAMS, f"a document's address looks like {_SCHEME}workspace")
        doc = await _outside(lambda: self._tools.view.read(unquote(params.uri.removeprefix(_SCHEME))))
        contents = types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=doc.text)
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, ctx: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_CONSOLIDATE])

    async def get_prompt(self, ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        page = (params.arguments or {}).get("page") or "1"
        if params.name != _CONSOLIDATE.name:
            raise MCPError(types.INVALID_PARAMS, f"the only prompt is {_CONSOLIDATE.name}")
        if not (page.isdecimal() and len(page) < 10 and int(page)):
            raise MCPError(types.INVALID_PARAMS, "page must be a number from 1 up")
        return _as_prompt(await _outside(lambda: self._tools.consolidation(int(page))))


def _as_prompt(text: str) -> types.GetPromptResult:
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])


def _hints(name: str) -> types.ToolAnnotations:
    is_destructive = None if name in READING else name in CHANGING
    return types.ToolAnnotations(read_only_hint=name in READING, destructive_hint=is_destructive, open_world_hint=False)


async def _outside(work: Callable[[], _Result]) -> _Result:
    """Run off the event loop, and give a failure the protocol's form."""
    try:
        return await asyncio.to_thread(work)
    except BrainError as error:
        raise MCPError(types.INVALID_PARAMS, for_model(error)) from None
