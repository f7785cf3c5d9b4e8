"""Asks Vanna one question: ask_vanna.py FILE BASE_URL QUESTION"""

import asyncio
import sys
from pathlib import Path

from vanna import Agent, AgentConfig
from vanna.core.registry import ToolRegistry
from vanna.core.user import RequestContext, User, UserResolver
from vanna.integrations.duckdb import DuckDBRunner
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.tools import RunSqlTool


class Anyone(UserResolver):  # type: ignore[misc]
    async def resolve_user(self, request_context: object) -> object:
        return User(id="bench", group_memberships=["all"])


async def main(file: str, base_url: str, question: str) -> None:
    tools = ToolRegistry()
    runner = DuckDBRunner(init_sql=f"CREATE TABLE {Path(file).stem} AS FROM '{file}'")
    tools.register_local_tool(RunSqlTool(sql_runner=runner), access_groups=["all"])
    model = OpenAILlmService(model="scripted", base_url=base_url)
    agent = Agent(model, tools, Anyone(), DemoAgentMemory(), config=AgentConfig(stream_responses=False))
    shown = [str(component) async for component in agent.send_message(RequestContext(), question)]
    if not any("West" in component for component in shown):
        sys.exit("Vanna gave no result")


asyncio.run(main(*sys.argv[1:]))
