// internal/conformance passes the official suite for both revisions, on one endpoint.
// internal/conformance/client passes its scenarios for signing in.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { build, limit, revisions, serve } from './servers.mjs';

// The scenarios of the tasks extension, and how many checks each must pass.
const taskChecks = {
  'tasks-capability-negotiation': 5,
  'tasks-dispatch-and-envelope': 9,
  'tasks-lifecycle': 9,
  'tasks-mrtr-composition': 2,
  'tasks-mrtr-input': 4,
  'tasks-request-headers': 5,
  'tasks-request-state-removal': 3,
  'tasks-required-task-error': 3,
  'tasks-wire-fields': 4,
};

// The suite also runs scenarios that it does not score. Those under `unscored`
// must pass here all the same; those under `unsupported` need what the server lacks.
const expected = {
  [revisions.modern]: {
    scored: 37,
    unscored: ['http-custom-header-server-validation', 'http-header-validation', 'json-schema-2020-12', ...Object.keys(taskChecks)],
    unsupported: /^tasks-status-notifications$/, // optional, and the suite skips it for every server
  },
  [revisions.legacy]: {
    scored: 30,
    unscored: ['json-schema-2020-12', 'server-session-lifecycle'],
    unsupported: /^server-sse-polling$/, // streams cannot be resumed
  },
};

// runSuite returns each scenario's checks, and the error if the suite's own verdict is a failure.
async function runSuite(url, revision, signal) {
  const results = path.resolve('results', revision);
  const args = ['server', '--url', url, '--requirements', revision, '--output-dir', results];
  const error = await new Promise((resolve) => execFile('node_modules/.bin/conformance', args, { signal }, resolve));
  const scenarios = readdirSync(results).map((folder) => ({
    name: folder.match(/^server-(.+)-\d{4}-\d\d-\d\dT/)[1],
    checks: JSON.parse(readFileSync(path.join(results, folder, 'checks.json'), 'utf8')),
  }));
  return { scenarios, error };
}

// faults is stricter than the suite, which passes a scenario that warns, skips or checks nothing.
function faults({ name, checks }) {
  const verdicts = checks.filter((check) => check.status !== 'INFO');
  if (verdicts.length === 0) return [`${name}: checked nothing`];
  return verdicts
    .filter((check) => check.status !== 'SUCCESS')
    .map((check) => `${name}: ${check.status} ${check.id}: ${check.errorMessage ?? check.description}`);
}

// These pass by skipping if the extension is not declared, so the number of checks that ran is what counts.
const skillChecks = { 'sep-2640-skills-directory': 7, 'sep-2640-skills-enumeration': 32, 'sep-2640-skills-manifest': 6 };

test('the Skills extension', limit, async (t) => {
  const url = await serve(t, build('./internal/conformance'));
  for (const [name, count] of Object.entries(skillChecks)) {
    const results = path.resolve('results', name);
    const args = ['server', '--url', url, '--scenario', name, '--output-dir', results];
    const error = await new Promise((resolve) => execFile('node_modules/.bin/conformance', args, { signal: t.signal }, resolve));
    const checks = JSON.parse(readFileSync(path.join(results, readdirSync(results)[0], 'checks.json'), 'utf8'));
    assert.deepEqual(faults({ name, checks }), []);
    assert.ifError(error);
    assert.equal(checks.filter(({ status }) => status === 'SUCCESS').length, count, name);
  }
});

test('conformance suite', limit, async (t) => {
  const url = await serve(t, build('./internal/conformance'));
  for (const [revision, { scored, unscored, unsupported }] of Object.entries(expected)) {
    await t.test(`${revision}: all ${scored} scored scenarios, and ${unscored.length} more`, async () => {
      const { scenarios, error } = await runSuite(url, revision, t.signal);
      const supported = scenarios.filter(({ name }) => !unsupported.test(name));
      assert.deepEqual(supported.flatMap(faults), []);
      assert.ifError(error);

      const names = supported.map(({ name }) => name).sort();
      assert.deepEqual(names.filter((name) => unscored.includes(name)), unscored);
      assert.equal(names.length - unscored.length, scored);
      for (const { name, checks } of supported.filter(({ name }) => name.startsWith('tasks-'))) {
        assert.equal(checks.filter(({ status }) => status === 'SUCCESS').length, taskChecks[name], name);
      }
    });
  }
});

// The suite's other auth scenarios are of extensions: DPoP, and assertions in place of a sign-in.
const authScenarios = `
  2025-03-26-oauth-endpoint-fallback 2025-03-26-oauth-metadata-backcompat authorization-server-migration basic-cimd
  client-credentials-basic iss-normalized iss-not-advertised iss-supported iss-supported-missing iss-unexpected iss-wrong-issuer
  metadata-default metadata-issuer-mismatch metadata-var1 metadata-var2 metadata-var3 offline-access-not-supported
  offline-access-scope pre-registration resource-mismatch scope-from-scopes-supported scope-from-www-authenticate
  scope-omitted-when-undefined scope-retry-limit scope-step-up token-endpoint-auth-basic token-endpoint-auth-none
  token-endpoint-auth-post`.trim().split(/\s+/);
// In these the client must give up. In all others its call must succeed.
const refusals = ['iss-normalized', 'iss-supported-missing', 'iss-unexpected', 'iss-wrong-issuer', 'metadata-issuer-mismatch', 'resource-mismatch', 'scope-retry-limit'];

test(`our client passes ${authScenarios.length} auth scenarios`, limit, async (t) => {
  const results = path.resolve('results', 'client');
  // Only this suite has them all. Its own verdict is a failure, since it has other scenarios too.
  const args = ['client', '--command', build('./internal/conformance/client'), '--suite', 'all', '--output-dir', results];
  await new Promise((resolve) => execFile('node_modules/.bin/conformance', args, { signal: t.signal }, resolve));
  const scenarios = readdirSync(path.join(results, 'auth'))
    .map((folder) => ({ name: folder.match(/^(.+)-\d{4}-\d\d-\d\dT/)[1], folder: path.join(results, 'auth', folder) }))
    .filter(({ name }) => authScenarios.includes(name));
  assert.equal(scenarios.length, authScenarios.length);
  const read = (folder, file) => readFileSync(path.join(folder, file), 'utf8');
  assert.deepEqual(scenarios.flatMap(({ name, folder }) => faults({ name, checks: JSON.parse(read(folder, 'checks.json')) })), []);
  const failed = scenarios.filter(({ folder }) => read(folder, 'stderr.txt') !== '').map(({ name }) => name);
  assert.deepEqual(failed.sort(), refusals);
});
