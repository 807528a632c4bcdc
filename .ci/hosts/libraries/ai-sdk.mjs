import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { openai } from "@ai-sdk/openai";
import { generateText, isStepCount } from "ai";
import { args, command, headers, maxTurns, model, prompt, url } from "./arguments.mjs";

const transport = url ? { type: "http", url, headers } : new StdioMCPTransport({ command, args });
const client = await createMCPClient({ transport });
await generateText({ model: openai(model), tools: await client.tools(), prompt, stopWhen: isStepCount(maxTurns) });
await client.close();
