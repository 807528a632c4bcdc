// What mcpgen package writes is accepted by the mcpb tool and by the registry's schema, and runs as a host would start it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { getMcpConfigForManifest } from '@anthropic-ai/mcpb';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { build, go, limit } from './servers.mjs';

// The registry is a Go module, which has the schemas that it enforces.
const registry = 'github.com/modelcontextprotocol/registry@v1.8.1';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });
const readJSON = (...parts) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));
const mcpb = (...args) => run('.', 'node_modules/.bin/mcpb', ...args);

const mcpgen = build('./cmd/mcpgen');
const here = go('env', 'GOOS', 'GOARCH').trim().split('\n');
run('.', mcpgen, 'init', 'bundled');
const config = readFileSync('bundled/config.go', 'utf8').replace('type Config struct {\n', (start) => start + [
  'Token string `env:"TOKEN" jsonschema:"writeOnly"`',
  'Port uint16 `env:"PORT" jsonschema:"default=8080"`',
  'Verbose bool `env:"VERBOSE" jsonschema:"default=true"`',
  'Level string `env:"LEVEL" jsonschema:"enum=debug,enum=info,default=info"`',
  'IDs []int64 `env:"IDS" jsonschema:"default=1,default=2"`',
  'Limit *int `env:"LIMIT"`\n',
].join('\n'));
writeFileSync('bundled/config.go', config);
run('bundled', mcpgen, 'package', '--version', '1.2.0', '--repository', 'https://github.com/example/bundled', '--out', '../dist',
  '--target', here.join('/'), '--target', 'windows/amd64');
const bundles = readdirSync('dist').filter((name) => name.endsWith('.mcpb'));

function unpack(bundle, folder) {
  mcpb('unpack', path.join('dist', bundle), folder);
  return { folder: path.resolve(folder), manifest: readJSON(folder, 'manifest.json') };
}

test('mcpb validates each bundle, which lists what the contract has', limit, () => {
  const contract = readJSON('bundled/mcp_contract.json');
  assert.equal(bundles.length, 2);
  for (const bundle of bundles) {
    const { folder, manifest } = unpack(bundle, path.join('unpacked', bundle));
    assert.match(mcpb('validate', folder), /validation passes/);
    assert.deepEqual(manifest.tools, contract.tools.map(({ name, description }) => ({ name, description })));
    assert.deepEqual(Object.keys(manifest.user_config), contract.settings.map(({ name }) => name));
    assert.equal(statSync(path.join(folder, manifest.server.entry_point)).mode & 0o111, 0o111);
  }
});

test('the program answers when it is started as its manifest says', limit, async (t) => {
  const { folder, manifest } = unpack(`bundled_1.2.0_${here.join('_')}.mcpb`, 'Claude Extensions');
  chmodSync(path.join(folder, manifest.server.entry_point), 0o600); // as Claude Desktop leaves it
  const launch = (userConfig) => getMcpConfigForManifest({ manifest, extensionPath: folder, systemDirs: {}, userConfig, pathSeparator: '/' });
  assert.equal(await launch({}), undefined, 'the host would start it without a required setting');

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport(await launch({ TOKEN: 'secret', GREETING: 'Welcome' })));
  t.after(() => client.close());
  assert.equal(client.getServerVersion().version, '1.2.0');
  const result = await client.callTool({ name: 'greet', arguments: { name: 'Ada' } });
  assert.deepEqual(result.structuredContent, { message: 'Welcome, Ada!' });
});

test("server.json satisfies the registry's schema, and has each bundle's digest", limit, () => {
  const listing = readJSON('dist/server.json');
  const { Dir } = JSON.parse(run('.', 'go', 'mod', 'download', '-json', registry));
  const schema = readJSON(Dir, 'internal/validators/schemas', `${listing.$schema.split('/').at(-2)}.json`);
  assert.equal(listing.$schema, schema.$id);
  const validate = addFormats(new Ajv({ strict: false, allErrors: true })).compile(schema);
  assert.ok(validate(listing), JSON.stringify(validate.errors));
  assert.ok(!validate({ ...listing, name: 'bundled' }), 'the schema accepts anything');

  const digest = (name) => createHash('sha256').update(readFileSync(path.join('dist', name))).digest('hex');
  assert.deepEqual(
    listing.packages.map((p) => [p.identifier, p.fileSha256]),
    bundles.map((name) => [`https://github.com/example/bundled/releases/download/v1.2.0/${name}`, digest(name)]),
  );
});
