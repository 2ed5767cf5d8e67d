import assert from 'node:assert/strict';
import { Remote } from '../support/branches.ts';
import { test } from '../support/test.ts';

const FILE = '::error::a,b 100%\n##[error]<img>|`x`.md';

function job() {
  const clone = new Remote({ [FILE]: 'base\n' })
    .commit('mine', { [FILE]: 'mine\n' })
    .commit('x,%0A|<b>', { [FILE]: 'other\n' }, { author: '[a](b) \x1b[31m' })
    .clone('mine');
  return clone.with({ GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: clone.path('../summary.md') });
}

test('names stay text in the annotations, the log and the job summary', () => {
  const github = job();
  const lines = github.majordomus('collision-check').exits(11).stdout.split('\n');
  const commands = lines.filter((line) => line.trimStart().startsWith('::'));
  assert.deepEqual(
    commands.map((line) => line.split('::')[1]),
    [
      'error file=%3A%3Aerror%3A%3Aa%2Cb 100%25\\n##[error]<img>|`x`.md,title=conflict with origin/x%2C%250A|<b>',
    ],
  );
  assert.deepEqual(
    lines.filter((line) => line.includes('##[')),
    commands,
  );
  assert.ok(!lines.join('').includes('\x1b'));

  const row = github
    .read('../summary.md')
    .split('\n')
    .find((line) => line.startsWith('| conflict'))!;
  assert.equal(row.split('|').length, 6);
  assert.doesNotMatch(row.replace(/<\/?code>/g, ''), /[<>`[\]]/);
  assert.ok(row.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)).includes('origin/x,%0A|<b>'));
});

test('with --json the annotations go to stderr, and what does not fail is a warning', () => {
  const { json, stderr } = job().majordomus('collision-check', '--json', '--fail-on', 'never').exits(0);
  assert.deepEqual(json.collisions[0].paths, [FILE]);
  assert.match(stderr, /^::warning file=/);
});
