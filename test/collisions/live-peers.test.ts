import assert from 'node:assert/strict';
import { textReport } from '../../src/collisions/text-report.ts';
import { type Facts, collisionsOf } from '../../src/collisions/verdict.ts';
import { test } from '../support/test.ts';

const hold = (peer: string, branch: string, ...paths: string[]) => ({
  peer,
  machine: 'laptop',
  branch,
  paths,
});
const FACTS: Facts = {
  comparisons: [],
  liveHolds: [
    hold('claude-3f2a', 'other', 'a.txt', 'b.txt', 'lock'),
    hold('on-my-branch', 'mine', 'a.txt'),
    hold('on-ignored', 'spike', 'a.txt'),
    hold('elsewhere', 'other', 'c.txt'),
  ],
  ownNames: ['mine'],
  changed: new Set(['a.txt', 'lock']),
  isAsked: undefined,
  isIgnoredPath: (path) => path === 'lock',
  isIgnoredBranch: (name) => name === 'spike',
};

test('a live peer on another branch collides over the paths that this branch changes', () => {
  const collisions = collisionsOf(FACTS);
  assert.deepEqual(collisions, [{ kind: 'live', ...hold('claude-3f2a', 'other', 'a.txt') }]);
  assert.match(
    textReport({ base: 'origin/main', branchesChecked: 0, collisions, carried: [] }),
    /^live: other \(claude-3f2a on laptop, now\).*\n {2}- a\.txt\n/,
  );
});

test('with paths, a live peer collides over those instead', () => {
  assert.deepEqual(collisionsOf({ ...FACTS, isAsked: (path) => path === 'c.txt' }), [
    { kind: 'live', ...hold('elsewhere', 'other', 'c.txt') },
  ]);
});
