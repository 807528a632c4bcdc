import { Agent, MCPServerStdio, MCPServerStreamableHttp, run } from "@openai/agents";
import { args, command, headers, maxTurns, model, prompt, url } from "./arguments.mjs";

const server = url
  ? new MCPServerStreamableHttp({ name: "shop", url, requestInit: { headers } })
  : new MCPServerStdio({ name: "shop", command, args });
await server.connect();
const mcpConfig = { convertSchemasToStrict: process.argv.includes("--strict") };
await run(new Agent({ name: "clerk", model, mcpServers: [server], mcpConfig }), prompt, { maxTurns });
await server.close();
