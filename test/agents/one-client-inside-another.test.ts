// Each client here is a Node script with the client's name, which sets its variables and runs the next.
import assert from 'node:assert/strict';
import { Agent, guarded } from '../support/peers.ts';
import type { Terminal } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

const VARIABLES = {
  claude: "CLAUDE_CODE_SESSION_ID: 'aaaa', CLAUDE_PID: process.pid",
  codex: "CODEX_SESSION_ID: 'bbbb'",
  gemini: "GEMINI_CLI: '1'",
  'cursor-agent': "CURSOR_CONVERSATION_ID: 'cccc'",
  mytool: "MAJORDOMUS_SESSION: 'mytool:dddd', MAJORDOMUS_SESSION_PID: process.pid",
};

function callerInside(terminal: Terminal, clients: string[]) {
  for (const name of clients) {
    const options = `{ stdio: 'inherit', env: { ...process.env, ${VARIABLES[name]} } }`;
    const script = `require('node:child_process').spawnSync(process.argv[2], process.argv.slice(3), ${options});`;
    terminal.write(`../clients/${name}`, `#!/usr/bin/env node\n${script}\n`, 0o755);
  }
  const [first, ...rest] = clients.map((name) => terminal.path(`../clients/${name}`));
  return terminal.run(first, [...rest, 'majordomus', 'context', '--json']).exits(0).json.me;
}

test('the innermost client is the caller', () => {
  const person = guarded();
  const clients = Object.keys(VARIABLES);
  for (const inner of clients) {
    const me = callerInside(person, [...clients.filter((name) => name !== inner), inner]);
    assert.match(me, new RegExp(`^${inner.split('-')[0]}-\\w{4}$`));
  }
});

test("a Gemini shell that cannot see its client's process is the one live Gemini", () => {
  const person = guarded();
  const start = (session_id: string) =>
    person
      .run('majordomus', ['hook', 'gemini'], JSON.stringify({ session_id, hook_event_name: 'SessionStart' }))
      .exits(0);
  const caller = () => person.with({ GEMINI_CLI: '1' }).majordomus('check', '--json').json.me;
  start('aaaa');
  assert.equal(caller(), 'gemini-aaaa');
  start('bbbb');
  assert.doesNotMatch(caller(), /aaaa|bbbb/);
});

test("a client in Gemini's shell has its commits judged beforehand, since git's hooks are off for it too", () => {
  const person = guarded();
  new Agent(person, 'aaaa').write('README.md', 'theirs\n');
  const inner = new Agent(person.with({ GEMINI_CLI: '1' }), 'bbbb');
  assert.match(inner.begin('Bash', { command: 'git commit -am all' }).denied ?? '', /commit refused/);
});

test("sessions on Codex's shared server are separate peers, and those of one plain process are one", () => {
  const person = guarded();
  const start = (id: string) =>
    `echo '{"session_id":"${id}","hook_event_name":"SessionStart"}' | majordomus hook codex`;
  const namesUnder = (mode: string, ...ids: string[]) => {
    const script = `require('node:child_process').execSync(${JSON.stringify(ids.map(start).join(';'))}, { stdio: 'inherit' })`;
    person.write('../codex', script);
    return person
      .run('node', ['../codex', mode])
      .exits(0)
      .stdout.match(/codex-\w+/g);
  };
  assert.deepEqual(namesUnder('app-server', 'aaaa', 'bbbb'), ['codex-aaaa', 'codex-bbbb', 'codex-aaaa']);
  assert.deepEqual(namesUnder('exec', 'cccc', 'dddd'), ['codex-cccc', 'codex-cccc']);
});

test("a process whose title only ends in a client's name is not that client", () => {
  const person = guarded().with({ CLAUDE_CODE_SESSION_ID: 'aaaa', CODEX_SESSION_ID: 'bbbb' });
  const script = `(exec -a 'npm test real/codex' bash -c 'majordomus context --json; true'); true`;
  assert.equal(person.sh(`export CLAUDE_PID=$$; ${script}`).json.me, 'claude-aaaa');
});
