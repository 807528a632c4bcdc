// Builds and starts the servers under test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

export const checkout = path.resolve(process.env.CHECKOUT);

export const revisions = { modern: '2026-07-28', legacy: '2025-11-25' };

export function go(...args) {
  return execFileSync('go', args, { cwd: checkout, encoding: 'utf8' });
}

// build compiles the package in a folder, and returns the program's path.
export function build(folder) {
  const program = path.resolve('bin', path.relative(checkout, path.resolve(checkout, folder)), 'server');
  go('build', '-o', program, folder);
  return program;
}

// serve starts a program on loopback until test t ends, and returns the URL that it logs.
export function serve(t, program, address = '127.0.0.1:0', env = {}, args = []) {
  const server = spawn(program, ['--http', address, ...args], { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(server, 'close');
  t.after(() => {
    server.kill();
    return closed;
  });
  let log = '';
  return new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => {
      log += text;
      const url = log.match(/url=(\S+)\s/)?.[1];
      if (url) resolve(url);
    });
    closed.then(() => reject(new Error(`${program} ended before it served:\n${log}`)), reject);
  });
}

// limit is the options of a test, so that one that hangs fails and its server ends.
export const limit = { timeout: 180_000 };
