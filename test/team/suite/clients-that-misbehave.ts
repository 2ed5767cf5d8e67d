import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { until } from '../../support/sandbox.ts';
import { Client, OWNER_TOKEN, sharedBoard, startBoard } from '../../support/team/board.ts';
import { test } from '../../support/test.ts';

test('a malformed frame gets an error, and the socket goes on working', async () => {
  const { owner } = await sharedBoard();
  const client = await owner.connect();
  const frames = {
    '{not json': 'malformed',
    '[]': 'malformed',
    null: 'malformed',
    '{}': 'unknown_event',
    '{"event":"constructor"}': 'unknown_event',
    [`{"event":"x","ref":${'['.repeat(50_000)}${']'.repeat(50_000)}}`]: 'unknown_event',
    '{"event":"chat.send","chat_id":"lobby"}': 'invalid',
    '{"event":"chat.send","chat_id":"lobby","content":{"a":1}}': 'invalid',
    [`{"event":"chat.send","chat_id":"lobby","content":"${'x'.repeat(70_000)}"}`]: 'invalid',
    '{"event":"chat.send","chat_id":"elsewhere","content":"hi"}': 'not_found',
    '{"event":"task.take","task_id":"1; drop table tasks"}': 'not_found',
    '{"event":"agent.heartbeat","status":"asleep"}': 'invalid',
  };
  for (const frame of Object.keys(frames)) client.socket.send(frame);
  assert.equal(await client.ask({ event: 'agent.heartbeat' }), 'ack');
  assert.deepEqual(
    client.all('error').map(({ code }) => code),
    Object.values(frames),
  );

  client.socket.send('x'.repeat(1_100_000));
  assert.equal(await client.closed, 1009);
  assert.equal(await owner.status('POST /tasks', '{"title":'), 400);
  assert.equal(await owner.status('POST /tasks', { title: 'x'.repeat(1_100_000) }), 413);
  assert.equal((await sharedBoard()).process.seen.stderr, '');
});

test('a client that stops reading is dropped, as is one that never signs in, and the others lose nothing', async () => {
  const board = await sharedBoard();
  const stranger = await new Client(board.url).opened();
  const stuck = await board.add();
  const [deaf, reader] = [await stuck.connect(), await board.owner.connect()];
  deaf.socket.pause();
  const { chat_id } = await board.owner.ok('POST /projects', { name: 'Flood' });
  let sent = 0;
  while (reader.all('agent.disconnected', { slug: stuck.slug }).length === 0) {
    assert.ok(++sent < 500, 'the server buffers without end');
    await board.owner.ok(`POST /chats/${chat_id}/messages`, { content: '€'.repeat(60_000) });
  }
  await until(() => reader.all('chat.message', { chat_id }).length === sent);
  assert.equal(await stranger.closed, 1008);
});

test('a flood is refused for its sender alone, and other sites are refused altogether', async () => {
  const board = await startBoard(['--rate-limit', '2', '--allow-host', 'board.example.com']);
  const flooder = await board.add();
  const client = await flooder.connect();
  for (let n = 0; n < 200; n++) client.send({ event: 'agent.heartbeat' });
  await client.gets('error', { code: 'rate_limited' });
  await until(async () => (await flooder.status('GET /tasks')) === 429);
  await board.owner.say('not slowed');

  for (const [headers, status] of [
    [{ origin: board.url }, 200],
    [{ host: 'board.example.com', origin: 'https://board.example.com' }, 200],
    [{ origin: 'https://other.example.com' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ host: 'other.example.com', origin: 'http://other.example.com' }, 403],
    [{ host: 'localhost.example.com' }, 403],
  ] as const) {
    const request = get(`${board.url}/api/v1/tasks`, {
      headers: { ...headers, authorization: `Bearer ${OWNER_TOKEN}` },
    });
    assert.equal((await once(request, 'response'))[0].resume().statusCode, status, JSON.stringify(headers));
    const opening = new Client(board.url, headers).opened();
    await (status === 200 ? opening : assert.rejects(opening, /403/));
  }
});
