import assert from 'node:assert/strict';
import { Remote, collisions } from '../support/branches.ts';
import { test } from '../support/test.ts';

/** Files with these names, each with a content of its own. */
const files = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, `${path}\n`]));
const ADRS = files('adr/README.md', 'adr/0061-x.md', 'adr/0062-y.md');

test('one number under two names collides, and the next free one counts every branch', () => {
  const clone = new Remote(ADRS)
    .commit('mine', files('adr/0063-a.md'))
    .commit('other', files('adr/0063-b.md'))
    .commit('ahead', files('adr/0064-c.md'))
    .commit('twin', { ...files('adr/0063-a.md'), more: 'x' })
    .commit('other-folder', files('rfc/0063-d.md'))
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), ['sequence other adr/0063-a.md adr/0063-b.md']);
  assert.match(clone.majordomus('collision-check').stdout, /the next free number is 0065$/m);
});

test('the base counts too, once, and a squashed branch does not', () => {
  const clone = new Remote(ADRS)
    .commit('mine', files('adr/0063-a.md'))
    .commit('landed', files('adr/0063-b.md'))
    .commit('main', files('adr/0063-b.md'))
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), ['sequence main adr/0063-a.md adr/0063-b.md']);
});

test('a path that one means to add is checked for its number', () => {
  const clone = new Remote(ADRS).commit('other', files('adr/0063-b.md')).clone('main');
  assert.deepEqual(collisions(clone, 11, 'adr/0063-a.md'), ['sequence other adr/0063-a.md adr/0063-b.md']);
  assert.deepEqual(collisions(clone, 0, 'adr/0064-a.md', 'adr/0062-y.md'), []);
});

test('the migrations of common tools are found', () => {
  const cases = [
    ['django/0009_users.py', 'django/0009_users_email.py', '0010'],
    ['flyway/V1.9__a.sql', 'flyway/V1.9__b.sql', '1.10'],
    ['go/7_a.up.sql', 'go/007_b.up.sql', '8'],
    ['prisma/20260101120000_a', 'prisma/20260101120000_b', '20260101120001'],
    ['001-root.md', '001-top.md', '002'],
  ];
  const side = (index: number) =>
    files(...cases.map((names) => names[index].replace(/^prisma.*/, '$&/migration.sql')));
  const clone = new Remote(ADRS).commit('mine', side(0)).commit('other', side(1)).clone('mine');
  const [{ numbers }] = clone.majordomus('collision-check', '--json').exits(11).json.collisions;
  assert.deepEqual(numbers.map(Object.values).sort(), cases.sort());
});

test('dates, priorities, sizes, companions and new titles are no numbers taken', () => {
  const base = files(
    'conf.d/10-a',
    'conf.d/10-b',
    'conf.d/20-c',
    'conf.d/20-d',
    'docs/a',
    'docs/b',
    'docs/c',
    'db/01_a/up.sql',
  );
  const both = (name: string) =>
    files(
      `_posts/2026-03-01-${name}.md`,
      `notes/20260301-${name}.md`,
      `conf.d/30-${name}`,
      `docs/2-${name}.md`,
      `icons/icon-16-${name}.png`,
      `db/01_a/${name}.sql`,
    );
  const clone = new Remote({ ...ADRS, ...base })
    .commit('mine', {
      ...both('mine'),
      ...files('adr/0061-x-flow.png', 'adr/0062-z.md'),
      'adr/0062-y.md': null,
    })
    .commit('other', both('other'))
    .clone('mine');
  assert.deepEqual(collisions(clone, 0), []);
});

test('collisions.sequences replaces the search for numbered folders', () => {
  const clone = new Remote(ADRS)
    .commit('mine', files('adr/0063-a.md', 'steps/step-4-a.sh'))
    .commit('other', files('adr/0063-b.md', 'steps/step-4-b.sh'))
    .clone('mine');
  clone.write('.majordomus.yml', 'collisions:\n  sequences: [steps]\n');
  assert.deepEqual(collisions(clone, 11), ['sequence other steps/step-4-a.sh steps/step-4-b.sh']);
  clone.write('.majordomus.yml', 'collisions:\n  sequences: []\n');
  assert.deepEqual(collisions(clone, 0), []);
});
