import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { assertRefused, guarded, scene } from '../support/peers.ts';
import { until } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

const inTerminal = (command: string) => ['-qec', command, '/dev/null'];

test('a second terminal that announces a task of its own is a second peer', async () => {
  const person = guarded();
  const name = person.majordomus('context', '--json').json.me;
  const first = person.start('script', inTerminal("majordomus announce 'First task'; echo ready; sleep 600"));
  await until(() => first.seen.stdout.includes('ready'));
  const mine = (command: string) =>
    JSON.parse(person.run('script', inTerminal(`${command}; majordomus context --json`)).stdout).me;
  assert.equal(mine('majordomus check >/dev/null'), name);
  assert.equal(mine("majordomus announce 'Second task' >/dev/null"), `${name}-2`);
});

test('colour is for a terminal only, and never under NO_COLOR', () => {
  const person = guarded().with({ TERM: 'xterm' });
  const coloured = ({ stdout }) => stdout.includes('\x1b[');
  assert.equal(coloured(person.run('script', inTerminal('majordomus context'))), true);
  assert.equal(
    coloured(person.with({ NO_COLOR: '1' }).run('script', inTerminal('majordomus context'))),
    false,
  );
  assert.equal(coloured(person.with({ FORCE_COLOR: '1' }).majordomus('context')), false);
});

test('from another pid namespace, a peer is as it was last seen from outside', async () => {
  const { person, a, b } = scene();
  const sandboxed = (command: string) =>
    b.bash(`unshare ${process.getuid!() === 0 ? '' : '-r'} -pf --mount-proc ${command}`);
  a.write('a.txt', 'a\n');
  const longAgo = new Date(Date.now() - 9 * 3600_000);
  utimesSync(person.path(`.git/majordomus/peers/${a.name}.jsonl`), longAgo, longAgo);
  person.git('add', '-A');
  assertRefused(sandboxed('git commit -m All'), a.name);
  await a.kill();
  sandboxed('git commit -m All').exits(0);
});
