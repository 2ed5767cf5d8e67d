// What the scripted models share: they take turns from the test on stdin, and report to it on stdout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { createInterface } from 'node:readline';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('start this through startSession');
const turns = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

export const report = (line) => console.log(JSON.stringify(line));

/** The next turn's tool calls, or undefined once the test has no more. */
export async function nextTurn() {
  const { value, done } = await turns.next();
  return done ? undefined : JSON.parse(value);
}

/** Serves `answer(url, body, response)` on loopback, and gives the address. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    await answer(request.url, text ? JSON.parse(text) : {}, response);
  });
  server.requestTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export function startClient(program, args, env, stdin = 'ignore') {
  const client = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: [stdin, 'pipe', 'inherit'],
  });
  report({ pid: client.pid });
  let output = '';
  client.stdout.on('data', (chunk) => (output += chunk));
  client.on('exit', (code, signal) => {
    if (code) console.error(output);
    report({ ended: { code, signal, sessionId: /"session_id":\s*"([^"]+)"/.exec(output)?.[1] } });
    process.stdout.write('', () => process.exit());
  });
  return client;
}
