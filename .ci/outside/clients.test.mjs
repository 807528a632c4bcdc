// Both generations of the TypeScript client use the bookstore, over stdio and HTTP.
// Once it has listed the tools, each client checks results against their output schemas.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import { StdioClientTransport as Stdio2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HTTP1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { build, checkout, limit, revisions, serve } from './servers.mjs';

const bookstore = build('./examples/bookstore');
const source = (file) => readFileSync(path.join(checkout, 'examples/bookstore', file), 'utf8');
const contract = JSON.parse(source('mcp_contract.json'));

const first = { name: 'sdk 1', Client: Client1, Stdio: Stdio1, HTTP: HTTP1, question: ElicitRequestSchema };
const second = { name: 'client 2', Client: v2.Client, Stdio: Stdio2, HTTP: v2.StreamableHTTPClientTransport, question: 'elicitation/create' };
const libraries = [
  { ...first, revision: revisions.legacy },
  { ...second, revision: revisions.legacy },
  { ...second, revision: revisions.modern, options: { versionNegotiation: { mode: 'auto' } } },
];

const transports = {
  stdio: async (t, library) => new library.Stdio({ command: bookstore }),
  HTTP: async (t, library) => new library.HTTP(new URL(await serve(t, bookstore))),
};

// connect returns a client whose user answers questions with client.answer.
async function connect(t, library, transport) {
  const client = new library.Client({ name: 'outside-check', version: '1' }, { capabilities: { elicitation: { form: {} } }, ...library.options });
  client.setRequestHandler(library.question, (request) => client.answer(request.params));
  let revision; // both generations tell the transport what was agreed
  const tell = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    revision = agreed;
    tell?.(agreed);
  };
  t.after(() => client.close());
  await client.connect(transport);
  assert.equal(revision, library.revision);
  return client;
}

const accepted = new Set(); // the tools whose results a client has checked

// call returns a tool's structured result, which its text must repeat.
async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, result.content[0]?.text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  accepted.add(name);
  return result.structuredContent;
}

async function refusal(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, true);
  return result.content[0].text;
}

const isbn = '9780000002044';

const steps = {
  async 'lists what the contract says'(client) {
    const names = (entries) => entries.map((entry) => entry.name).sort();
    const lists = {
      ...(await client.listTools()),
      ...(await client.listResources()),
      ...(await client.listResourceTemplates()),
      ...(await client.listPrompts()),
    };
    for (const kind of ['tools', 'resources', 'resourceTemplates', 'prompts']) {
      assert.deepEqual(names(lists[kind]), names(contract[kind]));
    }
    for (const { name, inputSchema, outputSchema } of contract.tools) {
      const tool = lists.tools.find((listed) => listed.name === name);
      assert.ok(outputSchema, `${name} has no output schema to check results against`);
      // The published schemas have the contract's fields, in other words.
      const fields = (schema) => [Object.keys(schema.properties), schema.required];
      assert.deepEqual([tool.inputSchema, tool.outputSchema].map(fields), [inputSchema, outputSchema].map(fields));
    }
  },

  async 'calls tools'(client) {
    const shipped = await call(client, 'order_status', { order_id: 'PT-1041' });
    assert.deepEqual([shipped.carrier, shipped.total_paise], ['Delhivery', 74700]);
    const found = await call(client, 'search_books', { query: 'tagore' });
    assert.deepEqual(found.result.map((book) => book.sku), ['BK-201', 'BK-202']);
    assert.deepEqual(await call(client, 'search_books', { query: 'no such book' }), { result: [] });
    const page = await call(client, 'list_books', { limit: 1 });
    const next = await call(client, 'list_books', { limit: 1, cursor: page.next_cursor });
    assert.deepEqual([...page.items, ...next.items].map((book) => book.sku), ['BK-201', 'BK-202']);
    const placed = await call(client, 'place_order', { customer: 'reader@example.com', lines: [{ sku: 'BK-204', quantity: 2 }] });
    assert.deepEqual([placed.status, placed.shipping, placed.total_paise], ['placed', 'standard', 69800]);
  },

  async 'gets errors as results'(client) {
    assert.match(await refusal(client, 'search_books', { query: 'a', limit: 0 }), /limit: must be at least 1; got 0/);
    assert.match(await refusal(client, 'order_status', { order_id: 'PT-9999' }), /no order has that number/);
  },

  async 'declines a question, then answers it'(client) {
    const order = { order_id: 'PT-1042' };
    const asked = [];
    const answers = [{ action: 'decline' }, { action: 'accept', content: { reason: 'Ordered twice' } }];
    client.answer = ({ message, requestedSchema }) => {
      asked.push([message, requestedSchema.required]);
      return answers.shift();
    };
    assert.match(await refusal(client, 'cancel_order', order), /The user declined/);
    assert.equal((await call(client, 'order_status', order)).status, 'placed');
    assert.equal((await call(client, 'cancel_order', order)).status, 'cancelled');
    const question = ['Why are you cancelling PT-1042?', ['reason']];
    assert.deepEqual(asked, [question, question]);
  },

  async 'reads resources'(client) {
    const read = async (uri) => (await client.readResource({ uri })).contents[0];
    const uri = 'policies://returns';
    assert.deepEqual(await read(uri), { uri, mimeType: 'text/markdown', text: source('returns.md') });
    assert.equal(JSON.parse((await read(`books://${isbn}`)).text).title, 'Pride and Prejudice');
    await assert.rejects(read('books://9780000000000'), /Resource not found/);
  },

  async 'gets a prompt'(client) {
    const { messages } = await client.getPrompt({ name: 'recommend', arguments: { isbn, count: '2' } });
    assert.match(messages[0].content.text, /Pride and Prejudice.* up to 2 /);
  },

  async 'completes arguments'(client) {
    for (const ref of [{ type: 'ref/prompt', name: 'recommend' }, { type: 'ref/resource', uri: 'books://{isbn}' }]) {
      const { completion } = await client.complete({ ref, argument: { name: 'isbn', value: isbn.slice(0, -1) } });
      assert.deepEqual(completion.values, [isbn]);
    }
  },
};

let passed = 0;
for (const library of libraries) {
  for (const [via, open] of Object.entries(transports)) {
    test(`${library.name}, ${library.revision}, ${via}`, limit, async (t) => {
      const client = await connect(t, library, await open(t, library));
      for (const [name, step] of Object.entries(steps)) {
        await t.test(name, () => step(client).then(() => passed++));
      }
    });
  }
}

test('all 42 steps passed, and reached every tool', () => {
  assert.equal(passed, 42);
  assert.deepEqual([...accepted].sort(), contract.tools.map((tool) => tool.name));
});
