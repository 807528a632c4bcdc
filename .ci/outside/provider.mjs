// An OpenID Connect provider on loopback, and a user who signs in to it with Chromium.
import { once } from 'node:events';
import http from 'node:http';
import Provider from 'oidc-provider';
import { chromium } from 'playwright-core';

// listen serves on a free loopback port until test t ends, and returns the server and its origin.
export async function listen(t, handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

export async function freePort() {
  const server = http.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

// startProvider returns a provider that knows one client and registers no others. Everyone is in
// the group staff, but for those in its set `left`.
export async function startProvider(t, redirectURI) {
  const { server, origin } = await listen(t);
  const state = { issuer: origin, id: 'shop', secret: 'the-shops-secret', left: new Set(), refreshes: 0 };
  const provider = new Provider(origin, {
    clients: [{ client_id: state.id, client_secret: state.secret, redirect_uris: [redirectURI], grant_types: ['authorization_code', 'refresh_token'] }],
    features: { registration: { enabled: false } },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: Object.fromEntries(['Interaction', 'Session', 'Grant', 'AccessToken', 'RefreshToken', 'IdToken'].map((kind) => [kind, 3600])),
    claims: { openid: ['sub'], email: ['email'], profile: ['groups'] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: state.left.has(sub) ? [] : ['staff'] }) }),
  });
  provider.on('grant.success', (ctx) => (state.refreshes += ctx.oidc.params.grant_type === 'refresh_token'));
  provider.use(async (ctx, next) => {
    await next();
    if (typeof ctx.body === 'string') ctx.body = ctx.body.replace(/@import url\(.*?\);/g, ''); // Its pages would load a font from the internet.
  });
  server.on('request', provider.callback());
  return state;
}

export async function startBrowser(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: process.env.CHROMIUM_FLAGS.split(' ') });
  t.after(() => browser.close());
  return browser;
}

// signIn takes a user from an authorization request to its end, in a browser without cookies.
// It returns the text of the consent page, and the last page's URL and text.
export async function signIn(browser, url, user = 'ada') {
  const page = await browser.newPage();
  try {
    await page.goto(url);
    const consent = await page.innerText('main');
    await page.getByRole('button', { name: 'Allow' }).click();
    await page.fill('[name=login]', user);
    await page.fill('[name=password]', 'any');
    const provider = new URL(page.url()).origin;
    await page.getByRole('button', { name: 'Sign-in' }).click();
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.waitForURL((now) => now.origin !== provider);
    return { consent, url: page.url(), text: await page.innerText('body') };
  } finally {
    await page.close();
  }
}
