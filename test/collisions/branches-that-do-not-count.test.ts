import assert from 'node:assert/strict';
import { Remote, collisions, page } from '../support/branches.ts';
import { test } from '../support/test.ts';

const FILES = { 'a.txt': page('a'), 'b.txt': page('b') };
const a = (sections: Record<number, string>) => ({ 'a.txt': page('a', sections) });

test("the branch's own remote copy is no collision after an amend, under any name", () => {
  const clone = new Remote(FILES).commit('mine', a({ 1: 'first' })).clone('mine');
  clone.write('a.txt', page('a', { 1: 'second' }));
  clone.git('commit', '-qa', '--amend', '--no-edit');
  assert.deepEqual(collisions(clone, 0), []);
  clone.git('branch', '-m', 'renamed');
  assert.deepEqual(collisions(clone, 0), []);

  clone.git('checkout', '-q', '--detach');
  assert.deepEqual(collisions(clone, 11), ['conflict mine a.txt']);
  for (const env of [
    { GITHUB_HEAD_REF: 'mine' },
    { GITHUB_REF: 'refs/heads/mine' },
    { CI_COMMIT_BRANCH: 'mine' },
  ]) {
    assert.deepEqual(collisions(clone.with(env), 0), []);
  }
});

test("a colleague's branch that this one tracks is not its copy, once it has its own", () => {
  const clone = new Remote(FILES)
    .commit('theirs', a({ 1: 'shared' }))
    .commit('mine', a({ 1: 'shared', 3: 'mine' }), { from: 'theirs' })
    .commit('theirs', a({ 1: 'shared', 3: 'theirs' }))
    .clone('mine');
  clone.git('branch', '-q', '--set-upstream-to', 'origin/theirs');
  assert.deepEqual(collisions(clone, 11), ['conflict theirs a.txt']);
});

test('work that is not committed yet gets no silent all clear', () => {
  const clone = new Remote(FILES).commit('rival', a({ 1: 'rival' })).clone('main');
  clone.write('a.txt', page('a', { 1: 'mine' }));
  assert.match(clone.majordomus('collision-check').exits(0).stderr, /nothing was compared.*Name the paths/);
  assert.equal(clone.majordomus('collision-check', 'a.txt').exits(0).stderr, '');
});

test("a fork's branch is not the branch of that name here", () => {
  const clone = new Remote(FILES).commit('fix', a({ 1: 'theirs' })).clone('main');
  clone.git('checkout', '-q', '--detach');
  clone.commit('From a fork', a({ 1: 'mine' }));
  const end = (full_name: string) => ({ repo: { full_name } });
  clone.write(
    '../event.json',
    JSON.stringify({ pull_request: { head: end('fork/x'), base: end('team/x') } }),
  );
  const github = { GITHUB_HEAD_REF: 'fix', GITHUB_EVENT_PATH: clone.path('../event.json') };
  const gitlab = {
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'fix',
    CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '2',
    CI_MERGE_REQUEST_PROJECT_ID: '1',
  };
  for (const env of [github, gitlab])
    assert.deepEqual(collisions(clone.with(env), 11), ['conflict fix a.txt']);
});

test("a stack is no collision, on CI's merge HEAD too", () => {
  const clone = new Remote(FILES)
    .commit('under', a({ 1: 'under' }))
    .commit('mine', a({ 1: 'mine' }), { from: 'under' })
    .commit('over', a({ 1: 'over' }), { from: 'mine' })
    .commit('rival', a({ 1: 'rival' }))
    .commit('main', { 'b.txt': 'later\n' })
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), ['conflict rival a.txt']);
  clone.git('checkout', '-q', '--detach', 'origin/main');
  clone.git('merge', '-q', '--no-ff', '--no-edit', 'origin/mine');
  clone.git('update-ref', 'refs/remotes/pull/7/merge', 'HEAD');
  assert.deepEqual(collisions(clone, 11), ['conflict rival a.txt']);
});

test('two branches on one parent collide only over what each did after it', () => {
  const clone = new Remote(FILES)
    .commit('parent', { ...a({ 1: 'parent' }), 'b.txt': page('b', { 1: 'parent' }) })
    .commit('mine', { ...a({ 1: 'mine' }), 'b.txt': page('b') }, { from: 'parent' })
    .commit('quiet', { 'c.txt': 'new\n' }, { from: 'parent' })
    .commit('same-lines', a({ 1: 'theirs' }), { from: 'parent' })
    .commit('needs-undone', { 'b.txt': page('b', { 1: 'theirs' }) }, { from: 'parent' })
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), ['conflict needs-undone b.txt', 'conflict same-lines a.txt']);
});

test('merged, squashed and rebased branches are done with, though their lines changed again', () => {
  const remote = new Remote(FILES)
    .commit('merged', a({ 1: 'merged' }))
    .commit('squashed', a({ 2: 'draft' }))
    .commit('squashed', a({ 2: 'squashed' }))
    .commit('rebased', { 'b.txt': 'rebased\n' })
    .commit('rebased', a({ 3: 'rebased' }))
    .commit('continued', a({ 2: 'squashed' }), { from: 'main' })
    .commit('continued', a({ 2: 'squashed', 5: 'more' }))
    .commit('main', a({ 1: 'merged' }), { merge: 'merged' })
    .commit('main', a({ 1: 'merged', 2: 'squashed' }))
    .commit('main', { 'b.txt': 'rebased\n' })
    .commit('main', a({ 1: 'merged', 2: 'squashed', 3: 'rebased' }))
    .commit('with-extra', a({ 1: 'merged', 2: 'squashed', 3: 'rebased', 4: 'extra' }))
    .commit('main', { ...a({ 1: 'merged', 2: 'squashed', 3: 'rebased', 4: 'extra' }), 'CHANGES.md': 'x\n' });
  const mine = a({ 1: 'mine', 2: 'mine', 3: 'mine', 4: 'mine', 5: 'mine' });
  assert.deepEqual(collisions(remote.commit('mine', mine).clone('mine'), 11), ['conflict continued a.txt']);
  remote
    .commit('main', a({ 1: 'later', 2: 'later', 3: 'later', 4: 'later' }))
    .commit('mine', mine, { from: 'main' });
  assert.deepEqual(collisions(remote.clone('mine'), 11), ['conflict continued a.txt']);
});

test('identical changes are no collision, even to two versions of the file', () => {
  const clone = new Remote(FILES)
    .commit('older', a({ 1: 'fix' }))
    .commit('main', a({ 5: 'base' }))
    .commit('mine', { ...a({ 1: 'fix', 5: 'base' }), 'b.txt': null, 'new.txt': 'same\n' })
    .commit('twin', { ...a({ 1: 'fix', 5: 'base' }), 'b.txt': null, 'new.txt': 'same\n', other: 'x' })
    .clone('mine');
  assert.deepEqual(collisions(clone, 0, '--fail-on', 'overlap'), []);
});

test('idle, ignored and unrelated branches, and ignored paths, are left out', () => {
  const clone = new Remote(FILES)
    .commit('mine', { ...a({ 1: 'mine' }), 'web/package-lock.json': 'mine\n' })
    .commit('idle', a({ 1: 'idle' }), { daysAgo: 31 })
    .commit('renovate/npm/x', a({ 1: 'bot' }))
    .commit('lock', { 'web/package-lock.json': 'theirs\n' })
    .commit('pages', a({ 1: 'unrelated' }), { from: null })
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), [
    'conflict lock web/package-lock.json',
    'conflict renovate/npm/x a.txt',
  ]);
  clone.write(
    '.majordomus.yml',
    'collisions:\n  ignoreBranches: ["renovate/*"]\n  ignorePaths: ["**/*-lock.json"]\n',
  );
  assert.deepEqual(collisions(clone, 0), []);
  assert.deepEqual(collisions(clone, 11, '--since', '5w'), ['conflict idle a.txt']);
});
