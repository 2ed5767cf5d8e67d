import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT, sandbox, until } from '../support/sandbox.ts';
import { OWNER_TOKEN, listen, startBoard } from '../support/team/board.ts';
import { test } from '../support/test.ts';

test('settings that are wrong or unsafe exit 2 before anything listens', () => {
  for (const [args, env, cause] of [
    ['--port http', {}, /--port: "http"/],
    ['--port 70000', {}, /--port/],
    ['--offline-after soon', {}, /not a duration/],
    ['--open-registration --host 0.0.0.0', {}, /loopback only/],
    ['--open-registration --allow-host board.example.com', {}, /loopback only/],
    ['--allow-host board.example.com', { MAJORDOMUS_OWNER_TOKEN: 'short' }, /16 characters/],
    ['--reset-owner-token', { MAJORDOMUS_OWNER_TOKEN: OWNER_TOKEN }, /MAJORDOMUS_OWNER_TOKEN sets/],
    ['--port 0', { DATABASE_URL: 'mysql://localhost/board' }, /not a PostgreSQL address/],
  ] as const) {
    assert.match(
      sandbox()
        .with(env)
        .majordomus('serve', ...args.split(' '))
        .exits(2).stderr,
      cause,
    );
  }
});

test("a first start on a port that is taken does not lose the owner's token", async () => {
  const terminal = sandbox();
  const { port } = new URL(await listen(() => {}));
  assert.match(terminal.majordomus('serve', '--port', port).exits(12).stderr, /the port is in use/);
  const { seen } = terminal.start('majordomus', ['serve', '--port', '0']);
  await until(() => seen.stdout.endsWith('\n'));
  assert.match(seen.stdout, /shown only now: owner-\w{48}\n/);
});

test('the data folder is private and holds no token, and a damaged one is named', async () => {
  const data = `a folder with a long name/${'x'.repeat(120)}`;
  const board = await startBoard(['--data', data]);
  const secrets = [OWNER_TOKEN, (await board.add()).token!, (await board.owner.ok('POST /invites')).invite];
  await board.owner.say('a findable message');
  await board.process.kill('SIGTERM');
  const folder = board.terminal.path(data);
  assert.equal(statSync(folder).mode & 0o077, 0);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = Buffer.concat(files.map(({ parentPath, name }) => readFileSync(join(parentPath, name))));
  assert.ok(stored.includes('a findable message'));
  assert.deepEqual(
    secrets.filter((secret) => stored.includes(secret)),
    [],
  );

  board.terminal.write(`${data}/postgres/global/pg_control`, 'damaged');
  assert.match(
    board.terminal.majordomus('serve', '--port', '0', '--data', data).exits(13).stderr,
    /cannot open the database in/,
  );
});

test("no other command loads the server's packages", () => {
  const loaded = new Set(['cli.js', 'hook.cjs']);
  for (const file of loaded) {
    const code = readFileSync(join(PROJECT, 'dist', file), 'utf8');
    assert.doesNotMatch(code, /node_modules\/(ws|pg|kysely|hono|grammy|@electric-sql)\//, file);
    for (const [, imported] of code.matchAll(/(?:from |import |import\()"\.\/((?!server-|bridge-)[^"]+)"/g))
      loaded.add(imported);
  }
  assert.ok(loaded.size > 5);
});
