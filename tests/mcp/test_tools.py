"""The official client drives every tool of `vouch mcp`."""

import os
import tempfile
import unittest
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

# Mobile lines are returned 30% of the time and desktop lines 10%.
ORDERS = "order_id,device,returned,revenue,email\n" + "".join(
    f"{device[0]}{n},{device},{'yes' if n % 10 < returns else 'no'},{20 + n * 7 % 53},buyer{n}@example.com\n"
    for device, returns in (("mobile", 3), ("desktop", 1))
    for n in range(1000)
)
RATES = "SELECT device, avg((returned = 'yes')::int) AS return_rate FROM orders GROUP BY 1 ORDER BY 1"


class Tools(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "orders.csv").write_text(ORDERS)

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        arguments, home = ["mcp", str(self.folder / "orders.csv")], {"VOUCH_HOME": str(self.folder / "home")}
        async with Client(StdioServerParameters(command=os.environ["VOUCH_BIN"], args=arguments, env=home)) as client:
            yield client

    async def call(self, client: Client, tool: str, **arguments: object) -> dict[str, Any]:
        result = await client.call_tool(tool, arguments)
        self.assertFalse(result.is_error, result.content)
        self.assertIn(result.structured_content["run"], result.content[0].text)
        self.assertNotIn("buyer1", result.model_dump_json())
        return result.structured_content

    async def test_every_tool_is_read_only(self) -> None:
        async with self.client() as client:
            tools = (await client.list_tools()).tools
        self.assertEqual({tool.name for tool in tools}, {"profile", "explore", "ask", "run_sql", "verify_claims"})
        self.assertTrue(all(tool.annotations.read_only_hint and tool.description for tool in tools))

    async def test_profile_explore_and_ask(self) -> None:
        async with self.client() as client:
            columns = (await self.call(client, "profile"))["profile"]["tables"][0]["columns"]
            self.assertEqual([column["name"] for column in columns if column["mask"]], ["email"])
            self.assertIn("30%", (await self.call(client, "explore"))["findings"][0]["headline"])
            first = await self.call(client, "ask", question="How many orders are there?")
            self.assertEqual(first["evidence"][0]["rows"], [[2000]])
            second = await self.call(client, "ask", question="only for mobile", follows=first["run"])
            self.assertEqual(second["evidence"][0]["rows"], [[1000]])

    async def test_an_assistant_has_its_sentences_checked(self) -> None:
        async with self.client() as client:
            evidence = (await self.call(client, "run_sql", sql=RATES))["evidence"][0]["id"]
            texts = ["The return rate on mobile is 30%.", "The return rate on desktop is 30%."]
            claims = [{"text": text, "evidence": [evidence]} for text in texts]
            rulings = (await self.call(client, "verify_claims", claims=claims))["rulings"]
        self.assertEqual([ruling["verdict"] for ruling in rulings], ["correct", "incorrect"])

    async def test_the_gate_the_masks_and_the_log_apply(self) -> None:
        async with self.client() as client:
            refused = await client.call_tool("run_sql", {"sql": "DELETE FROM orders"})
            everything = await self.call(client, "run_sql", sql="SELECT * FROM orders")
        self.assertTrue(refused.is_error)
        self.assertEqual((everything["evidence"][0]["row_count"], len(everything["evidence"][0]["rows"])), (2000, 50))
        log = "".join(path.read_text() for path in (self.folder / "home" / "audit").iterdir())
        self.assertIn("DELETE FROM orders", log)
