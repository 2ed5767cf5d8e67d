// A real `majordomus serve`, and clients for it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { type Terminal, sandbox, until } from '../sandbox.ts';
import { afterFile, afterTest } from '../test.ts';

export const OWNER_TOKEN = 'owner-token-of-the-tests';
// oxlint-disable-next-line typescript/no-explicit-any
export type Json = any;

let databaseEnv = async (): Promise<Record<string, string>> => ({});

/** Makes the boards of this file use another database than the embedded one. */
export function useDatabase(fresh: typeof databaseEnv) {
  databaseEnv = fresh;
}

/** A terminal in which `serve` finds an empty database. */
export async function withNewDatabase(terminal = sandbox()) {
  return terminal.with({ MAJORDOMUS_OWNER_TOKEN: OWNER_TOKEN, ...(await databaseEnv()) });
}

export class Client {
  frames: Json[] = [];
  closed: Promise<number>;
  socket: WebSocket;
  #refs = 0;

  constructor(url: string, headers = {}) {
    this.socket = new WebSocket(`${url.replace('http', 'ws')}/ws?client_type=agent&client_id=any`, {
      headers,
    });
    this.socket.on('message', (data) => this.frames.push(JSON.parse(String(data)))).on('error', () => {});
    this.closed = new Promise((resolve) => this.socket.on('close', resolve));
    afterTest(() => this.socket.terminate());
  }

  async opened() {
    await once(this.socket, 'open');
    return this;
  }

  send(frame: object) {
    this.socket.send(JSON.stringify(frame));
  }

  /** Gives `ack`, or the error's code. */
  async ask(frame: object): Promise<string> {
    const ref = ++this.#refs;
    this.send({ ...frame, ref });
    const answer = await until(() => this.frames.find((frame) => frame.ref === ref));
    return answer.code ?? answer.event;
  }

  all(event: string, fields: object = {}) {
    const wanted = Object.entries({ event, ...fields });
    return this.frames.filter((frame) => wanted.every(([key, value]) => frame[key] === value));
  }

  gets(event: string, fields: object = {}) {
    return until(() => this.all(event, fields)[0]);
  }
}

/** The holder of a token. */
export class Member {
  board: Board;
  token: string | undefined;
  slug: string;

  constructor(board: Board, token?: string, slug = '') {
    this.board = board;
    this.token = token;
    this.slug = slug;
  }

  async call(line: string, body?: unknown) {
    const [method, path] = line.split(' ');
    const response = await fetch(`${this.board.url}/api/v1${path}`, {
      method,
      headers: this.token ? { authorization: `Bearer ${this.token}` } : {},
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: (await response.json()) as Json };
  }

  async ok(line: string, body?: unknown) {
    const answer = await this.call(line, body);
    assert.equal(answer.status, 200, `${line}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  async status(line: string, body?: unknown) {
    return (await this.call(line, body)).status;
  }

  say(content: string, more = {}) {
    return this.ok('POST /chats/lobby/messages', { content, ...more });
  }

  async connect(auth = {}) {
    const client = await new Client(this.board.url).opened();
    client.send({ event: 'auth', token: this.token, ...auth });
    await client.gets('auth.ok');
    return client;
  }
}

export class Board {
  url = '';
  ready: Json;
  process!: ReturnType<Terminal['start']>;
  owner = new Member(this, OWNER_TOKEN, 'owner');
  nobody = new Member(this);
  terminal: Terminal;
  flags: string[];
  #members = 0;

  constructor(terminal: Terminal, flags: string[]) {
    this.terminal = terminal;
    this.flags = flags;
  }

  /** A later start keeps the port. */
  async start(cleanUp = afterTest) {
    const port = this.url ? new URL(this.url).port : '0';
    const args = ['serve', '--json', '--port', port, ...this.flags];
    const { seen } = (this.process = this.terminal.start('majordomus', args, undefined, cleanUp));
    await until(() => seen.stdout.endsWith('\n') || this.process.child.exitCode !== null);
    assert.match(seen.stdout, /^\{"ok":true/, seen.stderr);
    this.ready = JSON.parse(seen.stdout);
    this.url = this.ready.url;
    return this;
  }

  async restart(signal: NodeJS.Signals = 'SIGKILL') {
    await this.process.kill(signal);
    return this.start();
  }

  async add(fields: Json = {}) {
    const slug = fields.slug ?? `member-${++this.#members}`;
    const { token } = await this.owner.ok('POST /agents/register', {
      name: slug.toUpperCase(),
      slug,
      ...fields,
    });
    return new Member(this, token, slug);
  }

  /** Every event so far. */
  async events(fields: Record<string, unknown> = {}) {
    const events: Json[] = [];
    for (let page; (page = await this.owner.ok(`GET /events?since=${events.length}`)).length > 0;)
      events.push(...page);
    return events.filter((event) => Object.entries(fields).every(([key, value]) => event[key] === value));
  }
}

export async function startBoard(flags: string[] = [], terminal?: Terminal) {
  return new Board(await withNewDatabase(terminal), flags).start();
}

let shared: Promise<Board> | undefined;

/** One board for all of a file's tests that need no flag or restart. */
export function sharedBoard() {
  return (shared ??= withNewDatabase(sandbox(afterFile)).then((terminal) =>
    new Board(terminal, []).start(afterFile),
  ));
}

/** An HTTP server on loopback for this test. */
export async function listen(
  handle: (request: IncomingMessage, body: string, response: ServerResponse) => unknown,
) {
  const server = createServer((request, response) =>
    text(request).then(
      (body) => handle(request, body, response),
      () => {},
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
