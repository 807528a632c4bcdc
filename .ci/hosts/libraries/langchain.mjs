import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { args, command, headers, maxTurns, model, prompt, url } from "./arguments.mjs";

const adapter = new MCPAdapter({ servers: { shop: url ? { url, headers } : { command, args } } });
const tools = await adapter.listTools();
if (process.argv.includes("--verbose-errors")) {
  for (const tool of tools) tool.verboseParsingErrors = true;
}
const agent = createAgent({ model: new ChatOpenAI({ model, useResponsesApi: true }), tools });
await agent.invoke({ messages: [{ role: "user", content: prompt }] }, { recursionLimit: 2 * maxTurns });
await adapter.close();
