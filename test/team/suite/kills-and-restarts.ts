import assert from 'node:assert/strict';
import { until } from '../../support/sandbox.ts';
import { Board, Member, startBoard, withNewDatabase } from '../../support/team/board.ts';
import { test } from '../../support/test.ts';

test('whatever was acknowledged survives SIGKILL in the middle of writing', async () => {
  const board = await startBoard(['--rate-limit', '100000']);
  const agent = await board.add();
  await board.owner.ok('POST /tasks', { title: 'Overdue', deadline: '2020-01-01' });
  await until(async () => (await board.events({ type: 'deadline_approaching' })).length);
  const [messages, tasks] = [new Set<string>(), new Set<string>()];
  for (let round = 1; round <= Number(process.env.KILL_ROUNDS ?? 4); round++) {
    const client = await agent.connect();
    const enough = messages.size + 30 + ((round * 37) % 50);
    const keepWriting = async (write: () => Promise<unknown>) => {
      for (;;) await write();
    };
    const writers = Promise.allSettled([
      keepWriting(async () => messages.add((await agent.say('x'.repeat(round * 500))).id)),
      keepWriting(async () => messages.add((await board.owner.say('short')).id)),
      keepWriting(async () => tasks.add((await board.owner.ok('POST /tasks', { title: 'Kept' })).id)),
    ]);
    await until(() => messages.size >= enough);
    await board.process.kill('SIGKILL');
    await writers;
    for (const { id } of client.all('chat.message')) messages.add(id);
    await board.start();
  }
  const events = await board.events();
  assert.deepEqual(
    events.map(({ seq }) => seq),
    events.map((_, index) => index + 1),
  );
  const stored = new Set(events.map(({ id }) => id));
  assert.deepEqual(
    [...messages].filter((id) => !stored.has(id)),
    [],
  );
  const listed = (await board.owner.ok('GET /tasks')).map(({ id }: { id: string }) => id);
  assert.deepEqual(
    [...tasks].filter((id) => !listed.includes(id)),
    [],
  );
  assert.deepEqual(
    events.filter(({ event }) => event === 'task.created').map(({ task_id }) => task_id),
    listed,
  );
  assert.equal(events.filter(({ type }) => type === 'deadline_approaching').length, 1);
  assert.equal((await board.owner.ok(`GET /agents/${agent.slug}`)).status, 'offline');
});

test("the owner's token is shown once and can be reset, and a second server is kept out", async () => {
  const terminal = (await withNewDatabase()).with({ MAJORDOMUS_OWNER_TOKEN: undefined });
  const board = await new Board(terminal, []).start();
  const owner = new Member(board, board.ready.owner_token);
  assert.match(terminal.majordomus('serve', '--port', '0').exits(12).stderr, /another Team Board is using/);
  const client = await owner.connect();
  (await board.process.kill('SIGTERM')).exits(0);
  assert.equal(await client.closed, 1001);

  await board.start();
  assert.equal(board.ready.owner_token, undefined);
  const { id, last_seen_at } = await owner.ok('GET /agents/me');
  assert.ok(Date.parse(last_seen_at));
  board.flags = ['--reset-owner-token'];
  await board.restart('SIGINT');
  assert.equal(await owner.status('GET /agents'), 401);
  assert.equal((await new Member(board, board.ready.owner_token).ok('GET /agents/me')).id, id);
});
