import assert from 'node:assert/strict';
import { sandbox, until } from '../support/sandbox.ts';
import { startBoard, useDatabase } from '../support/team/board.ts';
import { startPostgres } from '../support/team/postgres.ts';
import { test } from '../support/test.ts';
import '../team/suite/index.ts';

let postgres: ReturnType<typeof startPostgres>;
useDatabase(async () => (postgres ??= startPostgres()).newDatabase());

test('the board outlives a restart of PostgreSQL, and its clients miss nothing', async () => {
  const board = await startBoard();
  assert.equal(board.ready.data, null);
  const client = await board.owner.connect();
  await board.owner.say('before');
  postgres.control('stop', '-m', 'immediate');
  const refused = await board.owner.call('POST /chats/lobby/messages', { content: 'lost' });
  assert.deepEqual([refused.status, refused.body.code], [500, 'internal']);
  postgres.control('start');
  await until(
    async () => (await board.owner.status('POST /chats/lobby/messages', { content: 'after' })) === 200,
  );
  await client.gets('chat.message', { content: 'after' });
  assert.deepEqual(
    client.all('chat.message').map(({ content }) => content),
    ['before', 'after'],
  );
});

test('a database that cannot be reached exits 12 without showing its password', () => {
  const terminal = sandbox();
  const DATABASE_URL = `postgres://board:hunter2@localhost/board?host=${terminal.cwd}`;
  const { stderr } = terminal.with({ DATABASE_URL }).majordomus('serve', '--port', '0').exits(12);
  assert.match(stderr, /cannot use the database of DATABASE_URL/);
  assert.doesNotMatch(stderr, /hunter2/);
});
