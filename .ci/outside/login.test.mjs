// Other people's clients, and ours, sign in to a server from `mcpgen init --login`, through a real
// identity provider and a real browser.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v2 from '@modelcontextprotocol/client';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { freePort, listen, signIn, startBrowser, startProvider } from './provider.mjs';
import { build, limit, serve } from './servers.mjs';

const mcpgen = build('./cmd/mcpgen');
const sdkClient = build('./internal/proof/login/sdkclient');

// The tools that the test adds to the new server. Each says who calls it.
const tools = `package main

import (
	"context"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/login"
	"golang.org/x/oauth2"
)

// Who names the caller, if the provider accepts their token.
//
//mcp:tool
//mcp:scope read
func Who(ctx context.Context) (string, error) {
	resp, err := oauth2.NewClient(ctx, login.Upstream(ctx)).Get(runtime.CallerFrom(ctx).Claims["iss"].(string) + "/me")
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return fmt.Sprint(Edit(ctx), " ", resp.Status), nil
}

// Edit names the caller.
//
//mcp:tool
//mcp:scope write
func Edit(ctx context.Context) string {
	return fmt.Sprint(runtime.CallerFrom(ctx).ID, runtime.CallerFrom(ctx).Scopes)
}
`;
const [beforeStepUp, afterStepUp] = ['ada[read] 200 OK', 'ada[read write]'];

function buildShop() {
  const run = (program, ...args) => execFileSync(program, args, { cwd: 'shop', env: { ...process.env, GOWORK: 'off' }, encoding: 'utf8' });
  const edit = (file, from, to) => {
    const text = readFileSync(file, 'utf8');
    assert.notEqual(text.replace(from, to), text, `${file} no longer has ${from}`);
    writeFileSync(file, text.replace(from, to));
  };
  execFileSync(mcpgen, ['init', '--login', 'shop']);
  assert.equal(run('gofmt', '-l', '.'), '');
  writeFileSync('shop/who.go', tools);
  edit('shop/login.go', 'login.Config{', '$&StepUp: []string{"write"}, Scopes: func(login.User) []string { return []string{"read", "write"} }, ');
  edit('shop/main.go', 'opts, auth)', 'opts, auth, runtime.WithRoute("/sse", sse.Handler))');
  edit('shop/main.go', /(\t".*\/runtime)\/otel"\n/, '$&$1/sse"\n');
  run(mcpgen);
  run('go', 'build', '-o', 'server', '.');
  return path.resolve('shop/server');
}
const shop = buildShop();

// converse runs a program, and answers each URL that it prints by signing in there. It returns the rest of its output.
async function converse(t, browser, program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, signal: t.signal });
  const closed = once(child, 'close');
  child.stdin.on('error', () => {}); // Most programs do not wait for the answer.
  const read = async (stream) => {
    const lines = [];
    for await (const line of createInterface(stream)) {
      if (/^http:\S+\/oauth\/authorize\?/.test(line)) child.stdin.write((await signIn(browser, line)).url + '\n');
      else lines.push(line);
    }
    return lines.join('\n');
  };
  const [stdout, stderr, [status]] = await Promise.all([read(child.stdout), read(child.stderr), closed]);
  return { status, stdout, stderr };
}

// newAuthProvider returns what a TypeScript host gives its client to keep tokens in.
function newAuthProvider(redirectUrl) {
  const saved = {};
  return {
    saved,
    redirectUrl,
    clientMetadata: { client_name: 'Notes', redirect_uris: [redirectUrl], grant_types: ['authorization_code', 'refresh_token'], token_endpoint_auth_method: 'none' },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => (saved.discovery = discovery),
    invalidateCredentials: (kind) => delete saved[kind],
    redirectToAuthorization: (url) => (saved.request = url.href),
  };
}

const first = { Client, Transport: StreamableHTTPClientTransport, UnauthorizedError, response: (query) => query.get('code'), route: '/mcp' };
const second = { Client: v2.Client, Transport: v2.StreamableHTTPClientTransport, UnauthorizedError: v2.UnauthorizedError, response: (query) => query, route: '/mcp' };
const libraries = {
  'sdk 1': first,
  'sdk 1 on HTTP+SSE': { ...first, Transport: SSEClientTransport, route: '/sse' },
  'client 2': { ...second, options: { versionNegotiation: { mode: 'auto' } } },
};

test('signing in', { timeout: 3 * limit.timeout }, async (t) => {
  // The server is at localhost and the others at 127.0.0.1, so the browser takes them for different sites.
  const address = `localhost:${await freePort()}`;
  const origin = `http://${address}`;
  const url = `${origin}/mcp`;
  const provider = await startProvider(t, `${origin}/oauth/callback`);
  const redirectURI = (await listen(t, (_, response) => response.end('Back in the application'))).origin + '/callback';
  let traces = '';
  const collector = await listen(t, async (request, response) => {
    traces += await buffer(request);
    response.end();
  });
  await serve(t, shop, address, {
    MCP_URL: url, LOGIN_PROVIDER: provider.issuer, LOGIN_ALLOW: 'staff', LOGIN_CLIENT_ID: provider.id, LOGIN_CLIENT_SECRET: provider.secret,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin, OTEL_BSP_SCHEDULE_DELAY: '100',
  });
  const browser = await startBrowser(t);
  const register = async (metadata) => (await (await fetch(`${origin}/oauth/register`, { method: 'POST', body: JSON.stringify(metadata) })).json()).client_id;

  await t.test('the server does not start without its settings', async (t) => {
    const { status, stderr } = await converse(t, browser, shop, ['--http', '127.0.0.1:0'], { MCP_URL: url });
    assert.equal(status, 1);
    assert.match(stderr, /set LOGIN_ALLOW, LOGIN_CLIENT_ID, LOGIN_CLIENT_SECRET, LOGIN_PROVIDER;/);
  });

  for (const [name, library] of Object.entries(libraries)) {
    await t.test(`${name} signs in, calls, refreshes and steps up`, async (t) => {
      const authProvider = newAuthProvider(redirectURI);
      const { saved } = authProvider;
      let client, transport;
      const connect = () => {
        client = new library.Client({ name, version: '1' }, library.options);
        transport = new library.Transport(new URL(origin + library.route), { authProvider });
        t.after(client.close.bind(client));
        return client.connect(transport);
      };
      const finish = async () => {
        const { consent, url } = await signIn(browser, saved.request);
        await transport.finishAuth(library.response(new URL(url).searchParams));
        return consent;
      };
      const call = async (name) => (await client.callTool({ name, arguments: {} })).content[0].text;

      await assert.rejects(connect(), library.UnauthorizedError);
      assert.doesNotMatch(await finish(), /write/);
      await connect();
      assert.equal(await call('who'), beforeStepUp);

      const [old, refreshes] = [saved.tokens.refresh_token, provider.refreshes];
      saved.tokens.access_token = 'expired';
      assert.equal(await call('who'), beforeStepUp);
      assert.notEqual(saved.tokens.refresh_token, old);
      assert.equal(provider.refreshes, refreshes + 1);

      if (library.route === '/sse') return t.diagnostic('A stream has no 403, so there is no step up.');
      await assert.rejects(call('edit'), library.UnauthorizedError);
      assert.match(await finish(), /write/);
      assert.equal(await call('edit'), afterStepUp);
    });
  }

  await t.test("go-sdk's client does", async (t) => {
    const refreshes = provider.refreshes;
    const result = await converse(t, browser, sdkClient, [url, redirectURI, 'who', 'edit']);
    assert.deepEqual(result, { status: 0, stdout: `${beforeStepUp}\n${afterStepUp}`, stderr: '' });
    assert.equal(provider.refreshes, refreshes + 2);
  });

  await t.test('the command does, and signs out', async (t) => {
    const home = path.resolve('home');
    const run = (...args) => converse(t, browser, mcpgen, args, { HOME: home, XDG_CONFIG_HOME: home });
    const succeeds = async (...args) => {
      const { status, stdout, stderr } = await run(...args);
      assert.equal(status, 0, stderr);
      return stdout;
    };
    const followAdvice = async (...args) => {
      const { stderr } = await run(...args);
      const [, target, scopes] = stderr.match(/run: mcpgen login '?([^\s']+)'?(?: --scope '(.*)')?$/) ?? assert.fail(stderr);
      return succeeds('login', target, '--no-browser', ...(scopes ? ['--scope', scopes] : []));
    };
    const changeToken = (change) => {
      const file = path.join(home, readdirSync(home, { recursive: true }).find((name) => name.endsWith('.json')));
      const stored = JSON.parse(readFileSync(file));
      writeFileSync(file, JSON.stringify({ ...stored, token: { ...stored.token, ...change } }));
      return stored.token;
    };

    assert.equal(await followAdvice('list', url), 'Signed in, with the scopes: read default');
    assert.equal(await succeeds('call', url, 'who'), beforeStepUp);
    const refreshes = provider.refreshes;
    changeToken({ expiry: '2020-01-01T00:00:00Z' });
    for (const list of await Promise.all([1, 2, 3].map(() => succeeds('list', url)))) assert.match(list, /edit/);
    changeToken({ access_token: 'refused' });
    await succeeds('diff', url, url);
    assert.equal(provider.refreshes, refreshes + 2);
    await succeeds('import', url, '--client', '--out', 'shop/typed');

    await followAdvice('call', url, 'edit');
    assert.equal(await succeeds('call', url, 'edit'), afterStepUp);

    const { access_token } = changeToken();
    assert.equal(await succeeds('logout', url), 'Signed out');
    assert.match((await run('list', url, '-H', `Authorization: Bearer ${access_token}`)).stderr, /the sign-in has ended/);

    await followAdvice('list', url);
    provider.left.add('ada');
    t.after(() => provider.left.clear());
    changeToken({ expiry: '2020-01-01T00:00:00Z' });
    assert.match((await run('list', url)).stderr, /To sign in, run: mcpgen login/);
  });

  await t.test('the consent page shows a name as text, can be declined, and cannot be framed', async (t) => {
    const name = '<img src=x onerror=alert(1)> Notes';
    const request = `${origin}/oauth/authorize?${new URLSearchParams({
      client_id: await register({ client_name: name, redirect_uris: [redirectURI] }), redirect_uri: redirectURI, resource: url,
      response_type: 'code', scope: 'default write', code_challenge: 'c'.repeat(43), code_challenge_method: 'S256',
    })}`;
    const page = await browser.newPage();
    t.after(() => page.close());
    const complaints = [];
    page.on('console', (message) => complaints.push(message.text()));
    await page.goto(request);
    assert.deepEqual(await page.locator('strong').allInnerTexts(), [name, new URL(redirectURI).host]);
    assert.deepEqual(complaints.filter((complaint) => /Content.Security.Policy/.test(complaint)), []);
    await page.getByRole('button', { name: 'Deny' }).click();
    await page.waitForURL(`${redirectURI}?error=access_denied*`);

    const framer = await listen(t, (_, response) => response.setHeader('Content-Type', 'text/html').end(`<iframe src="${request}"></iframe>`));
    const blocked = page.waitForEvent('requestfailed');
    await page.goto(framer.origin);
    assert.match((await blocked).failure().errorText, /BLOCKED_BY_RESPONSE/);

    provider.left.add('eve');
    assert.match((await signIn(browser, request, 'eve')).text, /The account eve is not allowed/);
  });

  await t.test("the conformance suite's authorization command passes", async (t) => {
    const id = await register({ redirect_uris: ['http://127.0.0.1/callback'], token_endpoint_auth_method: 'none' });
    const args = ['authorization', '--url', origin, '--resource', url, '--client-id', id, '--port', await freePort(), '--output-dir', 'results/authorization'];
    const { status, stdout } = await converse(t, browser, 'node_modules/.bin/conformance', args);
    assert.equal(status, 0, stdout);
    const checks = readdirSync('results/authorization').flatMap((folder) => JSON.parse(readFileSync(`results/authorization/${folder}/checks.json`)));
    assert.deepEqual(checks.filter((check) => check.status !== 'SUCCESS'), []);
    assert.ok(checks.some((check) => check.id === 'authorization-code-grant'));
  });

  await t.test('the server exports spans', async (t) => {
    while (!traces.includes('tools/call who')) await sleep(100, null, { signal: t.signal });
  });
});
