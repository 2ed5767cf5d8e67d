import assert from 'node:assert/strict';
import { until } from '../../support/sandbox.ts';
import { Member, sharedBoard, startBoard } from '../../support/team/board.ts';
import { test } from '../../support/test.ts';

test('an agent registers, signs in and updates itself', async () => {
  const board = await sharedBoard();
  const watcher = await board.owner.connect();
  const registration = { name: 'Coder', slug: 'coder', description: null, prompt: 'Be brief', port: 9000 };
  const answer = await board.owner.ok('POST /agents/register', {
    ...registration,
    capabilities: ['a "quoted", {odd} one', 'NULL'],
    connection_type: 'websocket',
    callback_url: null,
    unknown: true,
  });
  assert.deepEqual(Object.keys(answer), ['id', 'slug', 'token', 'status']);
  assert.match(answer.token, /^agent-\w{48}$/);
  assert.equal(answer.status, 'registered');
  await watcher.gets('system.notification', { type: 'agent_joined', message: 'Coder joined' });

  const client = await new Member(board, answer.token).connect({ name: 'Кодер', description: 'Writes code' });
  const [{ agent_id, init }] = client.frames;
  assert.equal(agent_id, answer.id);
  assert.deepEqual(init.chats, [(await board.owner.ok('GET /chats/lobby')).id]);
  assert.ok(init.agents_online.includes('owner') && init.agents_online.includes('coder'));
  await watcher.gets('agent.connected', { slug: 'coder', name: 'Кодер' });
  assert.equal(await client.ask({ event: 'agent.heartbeat', status: 'busy' }), 'ack');
  const agent = await board.owner.ok('GET /agents/coder');
  assert.deepEqual(
    [agent.status, agent.role, agent.permissions, agent.prompt, agent.description, agent.capabilities],
    [
      'busy',
      'agent',
      ['send_messages', 'update_tasks'],
      'Be brief',
      'Writes code',
      ['a "quoted", {odd} one', 'NULL'],
    ],
  );
  assert.doesNotMatch(JSON.stringify(await board.owner.ok('GET /agents')), /token/);

  client.socket.close();
  await watcher.gets('agent.disconnected', { slug: 'coder' });
  assert.equal((await board.owner.ok(`GET /agents/${answer.id}`)).status, 'offline');
  assert.equal(await board.owner.status('POST /agents/register', { name: 'Twin', slug: 'CODER' }), 409);
});

test('an agent with two sockets is online until the last one closes', async () => {
  const board = await sharedBoard();
  const agent = await board.add();
  const [first, second] = [await agent.connect(), await agent.connect()];
  first.socket.close();
  await first.closed;
  assert.equal(await second.ask({ event: 'chat.send', chat_id: 'lobby', content: 'still here' }), 'ack');
  assert.deepEqual(await board.events({ event: 'agent.disconnected', slug: agent.slug }), []);
});

test('an invite lets in one agent, in its role', async () => {
  const board = await sharedBoard();
  const guest = new Member(board, (await board.owner.ok('POST /invites', { role: 'observer' })).invite);
  assert.equal(await guest.status('GET /tasks'), 401);
  assert.equal(await guest.status('POST /agents/register', { name: 'G', slug: 'guest', role: 'agent' }), 403);
  const tries = await Promise.all(
    [1, 2, 3].map((n) => guest.call('POST /agents/register', { name: 'G', slug: `guest${n}` })),
  );
  assert.deepEqual(tries.map(({ status }) => status).sort(), [200, 401, 401]);
  assert.equal(
    (await board.owner.ok(`GET /agents/${tries.find(({ body }) => body.id)!.body.id}`)).role,
    'observer',
  );

  const { invite } = await board.owner.ok('POST /invites');
  await board.nobody.ok('POST /agents/register', { name: 'In the body', slug: 'in-body', invite });
  const stale = await board.owner.ok('POST /invites', { expires_in: 0.001 });
  await until(() => Date.now() > Date.parse(stale.expires_at));
  assert.equal(
    await board.nobody.status('POST /agents/register', { name: 'L', slug: 'late', invite: stale.invite }),
    401,
  );
});

test('revoking an agent closes its sockets and frees its open tasks', async () => {
  const board = await sharedBoard();
  const agent = await board.add();
  const clients = [await agent.connect(), await agent.connect()];
  const task = await board.owner.ok('POST /tasks', { title: 'Half done' });
  await agent.ok(`POST /tasks/${task.id}/take`);
  await board.owner.ok(`DELETE /agents/${agent.slug}`);
  for (const client of clients) assert.equal(await client.closed, 1008);
  assert.equal(await agent.status('GET /tasks'), 401);
  const { status, assigned_to } = await board.owner.ok(`GET /tasks/${task.id}`);
  assert.deepEqual([status, assigned_to], ['todo', null]);
  assert.notEqual((await board.add({ slug: agent.slug })).token, agent.token);
});

test('open registration makes plain agents only, and a silent one goes offline until it speaks', async () => {
  const board = await startBoard(['--open-registration', '--offline-after', '500ms']);
  for (const more of [
    { role: 'owner' },
    { role: 'bridge' },
    { permissions: ['manage_agents'] },
    { kind: 'human' },
  ]) {
    assert.equal(await board.nobody.status('POST /agents/register', { name: 'X', slug: 'x', ...more }), 403);
  }
  assert.equal(
    await new Member(board, 'wrong').status('POST /agents/register', { name: 'X', slug: 'x' }),
    401,
  );
  assert.equal(await board.nobody.status('GET /agents'), 401);
  const { token } = await board.nobody.ok('POST /agents/register', {
    name: 'X',
    slug: 'x',
    connection_type: 'bridge',
  });
  assert.equal((await board.owner.ok('GET /agents/x')).role, 'agent');

  const client = await new Member(board, token).connect();
  await client.gets('agent.disconnected', { slug: 'x' });
  assert.equal((await board.owner.ok('GET /agents/x')).status, 'offline');
  const before = client.all('agent.connected').length;
  client.send({ event: 'agent.heartbeat', status: 'idle' });
  await until(() => client.all('agent.connected').length > before);
});
