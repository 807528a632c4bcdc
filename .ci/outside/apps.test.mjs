// The bookstore's page works in Chromium under the official host's side of MCP Apps, and its types pass tsc.
// With SCREENSHOT set to an absolute path, the manual's picture is saved there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import test from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { getToolUiResourceUri, RESOURCE_MIME_TYPE } from '@modelcontextprotocol/ext-apps/app-bridge';
import { buildSync } from 'esbuild';
import { startBrowser } from './provider.mjs';
import { build, checkout, limit, serve } from './servers.mjs';

const bookstore = build('./examples/bookstore');
const markup = '<img src=x onerror="document.title=1"><b>Bold</b> & Co';

// host runs in the browser. It draws a page in a frame, under the policy that the specification gives a page that declares nothing.
const host = buildSync({
  bundle: true, write: false,
  stdin: {
    resolveDir: '.',
    contents: `
      import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
      window.draw = async ({ html, theme, args, result }) => {
        const frame = document.body.appendChild(document.createElement('iframe'));
        frame.sandbox = 'allow-scripts';
        frame.csp = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
        const bridge = window.bridge = new AppBridge(null, { name: 'test', version: '1' }, { serverTools: {}, updateModelContext: { text: {} } }, { hostContext: { theme } });
        bridge.oncalltool = (params) => callTool(params);
        bridge.onupdatemodelcontext = async (params) => { window.modelContext = params.content[0].text; return {}; };
        bridge.onsizechange = ({ height }) => { frame.style.height = height + 'px'; };
        bridge.oninitialized = async () => { await bridge.sendToolInput({ arguments: args }); await bridge.sendToolResult(result); };
        await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
        frame.srcdoc = html;
      };`,
  },
}).outputFiles[0].text;

test('the page of search_books', limit, async (t) => {
  const file = path.resolve('books.db');
  const url = await serve(t, bookstore, '127.0.0.1:0', {}, ['--db', file]);
  const db = new DatabaseSync(file);
  db.prepare("INSERT INTO books VALUES ('BK-900', '9780000009005', ?, '<i>Nobody</i>', 'fiction', 100, 1)").run(markup);
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } } } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const { tools } = await client.listTools();
  const [contents] = (await client.readResource({ uri: getToolUiResourceUri(tools.find(({ name }) => name === 'search_books')) })).contents;
  assert.equal(contents.mimeType, RESOURCE_MIME_TYPE);

  const browser = await startBrowser(t);
  const errors = [];
  async function openHost() {
    const page = await browser.newPage({ viewport: { width: 1120, height: 700 } });
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.exposeFunction('callTool', (params) => client.callTool(params));
    await page.setContent('<!doctype html><style>body { display: flex; margin: 0 } iframe { flex: 1; border: 0 }</style>');
    await page.addScriptTag({ content: host });
    return page;
  }
  async function search(page, args, theme = 'light') {
    await page.evaluate((call) => draw(call), { html: contents.text, theme, args, result: await client.callTool({ name: 'search_books', arguments: args }) });
    const view = page.frameLocator(`iframe >> nth=${(await page.locator('iframe').count()) - 1}`);
    await view.locator('#summary', { hasNotText: 'Searching' }).waitFor();
    return view;
  }
  async function fillOrder(book, copies) {
    await book.getByRole('button', { name: 'Order', exact: true }).click();
    await book.getByLabel('Customer').fill('desk@library.example');
    await book.getByLabel('Copies').fill(String(copies));
  }

  await t.test('follows the theme of its host', async () => {
    const page = await openHost();
    const [light, dark] = [await search(page, { query: 'the', limit: 4 }, 'light'), await search(page, { query: 'the', limit: 4 }, 'dark')];
    const background = (view) => view.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor);
    assert.deepEqual([await background(light), await background(dark)], ['rgb(255, 255, 255)', 'rgb(28, 27, 26)']);
    for (const view of [light, dark]) await fillOrder(view.locator('li').nth(1), 2);
    await page.waitForFunction(() => [...document.querySelectorAll('iframe')].every((frame) => frame.clientHeight > 420));
    if (process.env.SCREENSHOT) await page.locator('body').screenshot({ path: process.env.SCREENSHOT });

    await page.evaluate(() => bridge.setHostContext({ theme: 'light' }));
    await page.frames().at(-1).waitForFunction(() => getComputedStyle(document.body).backgroundColor === 'rgb(255, 255, 255)');
  });

  await t.test('orders a book once, and tells the model', async () => {
    const page = await openHost();
    const book = (await search(page, { query: 'gitanjali' })).locator('li');
    await fillOrder(book, 2);
    await book.getByRole('button', { name: 'Place order' }).dblclick();
    await book.getByText('Order PT-1043 is placed, for ₹398.00.').waitFor();
    await book.getByText('10 in stock').waitFor();
    await page.waitForFunction(() => window.modelContext?.includes('PT-1043'));
    assert.equal(db.prepare("SELECT stock FROM books WHERE sku = 'BK-201'").get().stock, 10);
  });

  await t.test('shows a title that holds HTML as text, and shows why an order failed', async () => {
    const book = (await search(await openHost(), { query: 'nobody' })).locator('li');
    assert.equal(await book.locator('h2').innerText(), markup);
    assert.equal(await book.locator('img, b, i').count(), 0);
    db.exec("UPDATE books SET stock = 0 WHERE sku = 'BK-900'");
    await fillOrder(book, 1);
    await book.getByLabel('Copies').press('Enter');
    await book.getByText('BK-900 has 0 in stock').waitFor();
  });

  await t.test('shows a search that finds nothing or fails, and offers no book that is sold out', async () => {
    const page = await openHost();
    assert.equal(await (await search(page, { query: 'zebra' })).locator('#summary').innerText(), 'No books found');
    assert.match(await (await search(page, { query: '' })).locator('#summary').innerText(), /Invalid arguments/);
    assert.ok(await (await search(page, { query: 'moonstone' })).getByRole('button', { name: 'Order', exact: true }).isDisabled());
  });

  assert.deepEqual(errors, []);
  await client.close();
});

test('tsc checks the page against the generated types', limit, () => {
  const folder = path.join(checkout, 'examples/bookstore/app');
  const script = readFileSync(path.join(folder, 'books.html'), 'utf8').match(/<script type="module">(.*)<\/script>/s)[1];
  mkdirSync('page');
  copyFileSync(path.join(folder, 'mcp_gen.d.ts'), 'page/mcp_gen.d.ts');
  // These have a recursive type, a map, a null, and text that could end a comment.
  writeFileSync('page/rare.d.ts', readFileSync(path.join(checkout, 'generator/testdata/script/apps.txtar'), 'utf8').split('-- types.txt --\n')[1]);
  const tsc = (text) => {
    writeFileSync('page/page.js', `${text}\nexport {};`);
    const flags = '--noEmit --strict --allowJs --checkJs --target es2022 --module esnext --moduleResolution bundler'.split(' ');
    return spawnSync('node_modules/.bin/tsc', [...flags, 'page/page.js', 'page/rare.d.ts'], { encoding: 'utf8' });
  };
  const accepted = tsc(script);
  assert.equal(accepted.status, 0, accepted.stdout + accepted.stderr);
  assert.match(tsc(script.replace('book.author', 'book.writer')).stdout, /Property 'writer' does not exist/);
});
