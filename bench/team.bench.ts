// The Team Board on its embedded database. Linux only: peak memory is read from /proc.
import { PGlite } from '@electric-sql/pglite';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { PROJECT, until } from '../test/support/sandbox.ts';
import { Board, type Json, withNewDatabase } from '../test/support/team/board.ts';
import { benchSandbox, race, report } from './support/measure.ts';

const CLIENTS = 1000;
const MESSAGES = 300;
const atExit = (cleanup: () => unknown) => void process.on('exit', cleanup);
process.setMaxListeners(0);
const newBoard = async () =>
  new Board(await withNewDatabase(benchSandbox()), ['--rate-limit', '100000']).start(atExit);

/** Connects the clients. `send` has the first one send a burst, and waits until all have got it, in order. */
async function audience(url: string, tokens: (string | undefined)[], frame: object) {
  let [sent, missing, arrived] = [0, 0, () => {}];
  const sockets: WebSocket[] = [];
  for (const token of tokens) {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`);
    await once(socket, 'open');
    if (token) {
      socket.send(JSON.stringify({ event: 'auth', token }));
      await once(socket, 'message');
    }
    let next = 0;
    socket.on('message', (data) => {
      const { content } = JSON.parse(String(data));
      if (content === undefined) return;
      assert.equal(parseInt(content), next++, 'a message was lost or reordered');
      if (--missing === 0) arrived();
    });
    sockets.push(socket);
  }
  const send = (count: number) => {
    missing = count * sockets.length;
    for (let n = 0; n < count; n++)
      sockets[0].send(JSON.stringify({ ...frame, content: `${sent++} ${'x'.repeat(100)}` }));
    return new Promise<void>((resolve) => (arrived = resolve));
  };
  return {
    burst: { run: () => send(MESSAGES) },
    oneByOne: {
      async run() {
        for (let n = 0; n < MESSAGES / 10; n++) await send(1);
      },
    },
    leave: () => sockets.forEach((socket) => socket.terminate()),
  };
}

async function fanOut() {
  const board = await newBoard();
  const tokens = [];
  for (let n = 0; n < CLIENTS; n++) tokens.push((await board.add()).token);
  const sample = await board.owner.say('The bare server sends frames of the same size.');
  const ours = await audience(board.url, tokens, { event: 'chat.send', chat_id: sample.chat_id });
  const script = ['--import', 'tsx', join(import.meta.dirname, 'support/bare-broadcast.ts')];
  const bareServer = board.terminal.in(PROJECT).start(process.execPath, script, undefined, atExit);
  const bareUrl = (await until(() => bareServer.seen.stdout)).trim();
  const bare = await audience(bareUrl, Array(CLIENTS).fill(undefined), { event: 'chat.message', ...sample });

  for (const [work, kind, count] of [
    [`a burst of ${MESSAGES} messages`, 'burst', MESSAGES],
    [`${MESSAGES / 10} messages, each after the last has arrived`, 'oneByOne', MESSAGES / 10],
  ] as const) {
    const ms = await race(3, { ours: ours[kind], bare: bare[kind] });
    report(`${work}, to ${CLIENTS} clients`, ms.ours, 'bare ws', ms.bare, 2);
    const rate = (time: number) => Math.round((count * CLIENTS * 1000) / time);
    console.log(`  deliveries a second: ${rate(ms.ours)} | bare ws: ${rate(ms.bare)}`);
  }
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${board.process.child.pid}/status`, 'utf8'))![1];
  report('peak memory, first start included', Number(peak) / 1024, 'limit', 500, 1, 'MB');
  await Promise.all([board.process.kill(), bareServer.kill()]);
  for (const side of [ours, bare]) side.leave();
}

/** A board with this many messages: the oldest 100 in a project's chat, and the rest in the lobby. */
async function boardWith(count: number) {
  const board = await newBoard();
  const { chat_id: quiet } = await board.owner.ok('POST /projects', { name: 'Quiet' });
  const message = await board.owner.say(
    'A message of an ordinary length, about what was done and what is next.',
  );
  await board.process.kill('SIGTERM');
  const lite = await PGlite.create(join(board.ready.data, 'postgres'));
  await lite.query(
    `insert into events select n, lpad(to_hex(n), 32, '0')::uuid, case when n <= 101 then $1::uuid else $2::uuid end,
     replace($3, '"seq":1', '"seq":' || n) from generate_series(2, $4::int) n`,
    [quiet, message.chat_id, JSON.stringify({ event: 'chat.message', ...message }), count],
  );
  await lite.exec('analyze');
  await lite.close();
  await board.start(atExit);
  const page = (path: string) => ({
    run: async () => assert.equal(((await board.owner.ok(`GET /chats/${path}`)) as Json[]).length, 20),
  });
  const pages = {
    'the latest page': page('lobby/messages'),
    'a page from the middle': page(`lobby/messages?before=${count / 2}`),
    'the page of a chat that has long been quiet': page(`${quiet}/messages`),
  };
  return { board, pages };
}

async function history() {
  const [small, large] = [await boardWith(1000), await boardWith(1_000_000)];
  for (const name of Object.keys(small.pages) as (keyof typeof small.pages)[]) {
    const ms = await race(200, { small: small.pages[name], large: large.pages[name] }, 50);
    report(`${name}, of 1,000,000 messages`, ms.large, 'of 1,000', ms.small, 1.2);
  }
  await Promise.all([small, large].map(({ board }) => board.process.kill()));
}

await fanOut();
await history();
