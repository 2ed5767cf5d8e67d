// Plays the incident with real git in a scratch repository. Two agents are stood in for by
// real processes whose hooks get the payloads that Claude Code sends.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const scratch = mkdtempSync(join(tmpdir(), 'majordomus-demo-'));
const cwd = join(scratch, 'site');
for (const folder of ['bin', 'site/templates', 'site/static'])
  mkdirSync(join(scratch, folder), { recursive: true });
symlinkSync(join(import.meta.dirname, '../dist/majordomus.cjs'), join(scratch, 'bin/majordomus'));
writeFileSync(
  join(scratch, '.gitconfig'),
  '[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n',
);
const person = {
  HOME: scratch,
  PATH: [join(scratch, 'bin'), process.env.PATH].join(delimiter),
  GIT_CONFIG_NOSYSTEM: '1',
};
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

function run(env, command, { succeeds = true, input } = {}) {
  const { status, stdout } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], {
    cwd,
    env,
    input,
    encoding: 'utf8',
  });
  if ((status === 0) !== succeeds) throw new Error(`${command} exited ${status}:\n${stdout}`);
  return stdout;
}

function show(who, command, output) {
  console.log(`${who}$ ${command}${output ? `\n${output.trimEnd().replace(/^(?=.)/gm, '  ')}` : ''}`);
}

function startAgent(session_id) {
  // It ends with this script, when its input closes.
  const client = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] });
  const env = { ...person, CLAUDE_CODE_SESSION_ID: session_id, CLAUDE_PID: String(client.pid) };
  const hook = (fields) =>
    run(env, 'majordomus hook claude', { input: JSON.stringify({ session_id, cwd, ...fields }) });
  hook({ hook_event_name: 'SessionStart' });
  return {
    bash(command, options) {
      const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: command };
      hook({ hook_event_name: 'PreToolUse', ...call });
      show(`claude-${session_id}`, command, run(env, command, options));
      hook({ hook_event_name: 'PostToolUse', ...call });
    },
    kill: () => (client.kill('SIGKILL'), once(client, 'exit')),
  };
}

const say = (text) => console.log(`\n# ${text}`);
const type = (command) => show('you', command, run(person, command));

run(
  person,
  `echo '<div class="card">' > templates/home.html; echo '.card {}' > static/site.css; git init -q; git add -A; git commit -qm Start; majordomus init`,
);
const [first, second] = [startAgent('3f2a'), startAgent('9c41')];

say('Two agents share one checkout. One is halfway through a rename, and has announced nothing.');
first.bash('echo \'<div class="tile">\' > templates/home.html');
first.bash("echo '.tile {}' > static/site.css");
say('The other writes a file of its own, and commits everything.');
second.bash("echo '<footer>' > footer.html");
second.bash("git add -A && git commit -m 'Fix the footer'", { succeeds: false });
say('It runs the suggested command, and only its own file lands.');
second.bash("majordomus commit --mine -m 'Fix the footer'");
type('majordomus context');
say("A peer's file can be carried on purpose, and that is recorded.");
second.bash("majordomus commit --mine --carry static/site.css -m 'Restyle'");
type("git log -1 --format='%s%n%(trailers)'");
type('majordomus ledger');
say('The first agent is killed. A dead peer holds nothing.');
await first.kill();
second.bash("git commit -qam 'Finish the rename' && git log --format=%s");
await second.kill();
