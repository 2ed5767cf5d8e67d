// Debian's PostgreSQL, started once for a test file, on a socket in a scratch folder.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterFile } from '../test.ts';

const VERSIONS = '/usr/lib/postgresql';

export function startPostgres(cleanUp = afterFile) {
  assert.ok(existsSync(VERSIONS), 'PostgreSQL is not installed: run "bash .ci/install"');
  const newest = Math.max(...readdirSync(VERSIONS).map(Number));
  const folder = mkdtempSync(join(tmpdir(), 'majordomus-pg-'));
  chmodSync(folder, 0o777);
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const env = { PGDATA: join(folder, 'data'), PGHOST: folder, PGUSER: 'board' };
  const run = (program: string, ...args: string[]) =>
    execFileSync(`${VERSIONS}/${newest}/bin/${program}`, args, {
      ...user,
      env,
      cwd: folder,
      encoding: 'utf8',
    });
  const control = (...args: string[]) =>
    run('pg_ctl', '-w', '-l', 'log', '-o', `-h '' -k ${folder}`, ...args);
  run('initdb', '--no-sync', '-A', 'trust', '-U', 'board', '-E', 'UTF8');
  control('start');
  cleanUp(() => {
    control('stop', '-m', 'immediate');
    rmSync(folder, { recursive: true });
  });
  let databases = 0;
  return {
    control,
    newDatabase() {
      run('createdb', `board${++databases}`);
      return { DATABASE_URL: `postgres://board@localhost/board${databases}?host=${folder}` };
    },
  };
}
