import assert from 'node:assert/strict';
import { Remote, collisions, page } from '../support/branches.ts';
import { test } from '../support/test.ts';

const FILES = { 'a.txt': page('a'), 'b.txt': page('b'), 'lib/c.txt': page('c') };
const a = (sections: Record<number, string>) => ({ 'a.txt': page('a', sections) });

test('the same lines, edit against delete and one new path conflict; other lines overlap', () => {
  const clone = new Remote(FILES)
    .commit('mine', { ...a({ 1: 'mine' }), 'new.txt': 'mine\n' })
    .commit('same-lines', a({ 1: 'theirs' }), { author: 'Second Tester', daysAgo: 3 })
    .commit('deletes', { 'a.txt': null })
    .commit('adds', { 'new.txt': 'theirs\n', ...a({ 3: 'theirs' }) })
    .commit('elsewhere', { 'b.txt': 'theirs\n' })
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), [
    'conflict adds new.txt',
    'conflict deletes a.txt',
    'conflict same-lines a.txt',
    'overlap adds a.txt',
  ]);
  const { json } = clone.majordomus('collision-check', '--json');
  assert.deepEqual([json.ok, json.base, json.branchesChecked], [false, 'origin/main', 4]);
  assert.match(
    clone.majordomus('collision-check').exits(11).stdout,
    /^conflict: origin\/same-lines \(Second Tester, 3 d ago\).*\n {2}- a\.txt$/m,
  );
  clone.majordomus('collision-check', '--fail-on', 'never').exits(0);
});

test('an overlap fails only when asked to', () => {
  const clone = new Remote(FILES)
    .commit('mine', a({ 1: 'mine' }))
    .commit('other', a({ 4: 'x' }))
    .clone('mine');
  assert.deepEqual(collisions(clone, 0), ['overlap other a.txt']);
  assert.deepEqual(collisions(clone, 11, '--fail-on', 'overlap'), ['overlap other a.txt']);
  assert.match(clone.majordomus('collision-check', '--fail-on', 'sometimes').exits(2).stderr, /fail-on/);
  assert.match(clone.majordomus('collision-check', '--since', 'soon').exits(2).stderr, /--since/);
});

test('the check writes nothing, in the repository or elsewhere', () => {
  const clone = new Remote(FILES)
    .commit('mine', a({ 1: 'mine' }))
    .commit('other', a({ 1: 'x' }))
    .clone('mine');
  clone.write('b.txt', 'unfinished\n');
  const snapshot = () =>
    clone.sh('mkdir -p ../tmp; find . ../tmp -type f -exec cksum {} + | sort; ls ../tmp').stdout;
  const before = snapshot();
  collisions(clone.with({ TMPDIR: clone.path('../tmp') }), 11);
  assert.equal(snapshot(), before);
});

test("a conflict that either branch has only with the base is not the other's", () => {
  const remote = new Remote(FILES)
    .commit('behind', { 'lib/c.txt': 'old\n' })
    .commit('with-base', a({ 1: 'old' }))
    .commit('with-both', a({ 1: 'old', 5: 'old' }))
    .commit('other-file', { 'b.txt': 'old\n', ...a({ 3: 'old' }) })
    .commit('deletes', { 'a.txt': null })
    .commit('main', { ...a({ 1: 'base' }), 'b.txt': null })
    .commit('mine', a({ 1: 'base', 5: 'mine' }));
  assert.deepEqual(collisions(remote.clone('mine'), 11), [
    'conflict deletes a.txt',
    'conflict with-both a.txt',
    'overlap other-file a.txt',
    'overlap with-base a.txt',
  ]);
  assert.ok(collisions(remote.clone('with-base'), 11).includes('overlap mine a.txt'));
  assert.deepEqual(collisions(remote.clone('behind'), 0), []);
});

test('a branch that merged the base in is counted from that merge', () => {
  const clone = new Remote(FILES)
    .commit('updated', { 'b.txt': 'theirs\n' })
    .commit('main', a({ 1: 'base' }))
    .commit('updated', a({ 1: 'base' }), { merge: 'main' })
    .commit('mine', a({ 1: 'mine' }))
    .clone('mine');
  assert.deepEqual(collisions(clone, 0), []);
});

test('a commit of the base with a wrong clock hides nothing', () => {
  const clone = new Remote(FILES)
    .commit('main', { x: '1' })
    .commit('other', a({ 1: 'theirs' }))
    .commit('main', { 'a.txt': null, 'z.txt': page('a') }, { daysAgo: 5000 })
    .commit('main', { x: '2' })
    .commit('mine', { 'z.txt': page('a', { 1: 'mine' }) })
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), ['conflict other z.txt']);
});

test('renames are followed, whichever side or the base made them', () => {
  const remote = new Remote(FILES)
    .commit('old-clean', a({ 4: 'old' }))
    .commit('old-conflicting', a({ 1: 'old' }))
    .commit('main', { 'a.txt': null, 'm.txt': page('a') })
    .commit('main', { 'm.txt': null, 'z.txt': page('a') })
    .commit('mine', { 'z.txt': page('a', { 1: 'mine' }), 'b.txt': null, 'moved.txt': page('b') })
    .commit('edits-moved', { 'b.txt': page('b', { 2: 'x' }) })
    .commit('moves-too', { 'b.txt': null, 'elsewhere.txt': page('b') });
  assert.deepEqual(collisions(remote.clone('mine'), 11), [
    'conflict moves-too b.txt elsewhere.txt moved.txt',
    'conflict old-conflicting z.txt',
    'overlap edits-moved moved.txt',
    'overlap old-clean z.txt',
  ]);
  assert.ok(collisions(remote.clone('old-conflicting'), 11).includes('conflict mine z.txt'));
});

test('a conflict in a file that the other branch renamed gives our name for it too', () => {
  const remote = new Remote(FILES)
    .commit('moves', { 'a.txt': null, 'z.txt': page('a', { 1: 'theirs' }) })
    .commit('mine', a({ 1: 'mine' }));
  assert.deepEqual(collisions(remote.clone('mine'), 11), ['conflict moves a.txt z.txt']);
});

test('branches with no path in common conflict over a folder', () => {
  const remote = new Remote(FILES)
    .commit('mine', { 'lib/c.txt': null, 'src/c.txt': page('c'), tools: 'a file\n' })
    .commit('adds-to-moved', { 'lib/d.txt': 'new\n' })
    .commit('folder', { 'tools/run': 'in a folder\n' });
  assert.deepEqual(collisions(remote.clone('mine'), 11), [
    'conflict adds-to-moved lib/d.txt src/d.txt',
    'conflict folder tools',
  ]);
  assert.deepEqual(collisions(remote.clone('folder'), 11), ['conflict mine tools']);
  assert.deepEqual(collisions(remote.clone('adds-to-moved'), 11), ['conflict mine lib/d.txt src/d.txt']);
});

test('odd file names come through whole', () => {
  const names = [':colon', 'a "b"\\c.txt', 'app/[id]/über.tsx', 'line\nbreak'];
  const all = (sections: Record<number, string>) =>
    Object.fromEntries(names.map((name) => [name, page('x', sections)]));
  const clone = new Remote(all({}))
    .commit('clean', all({ 3: 'theirs' }))
    .commit('other', all({ 1: 'theirs', 5: 'theirs' }))
    .commit('main', all({ 5: 'base' }))
    .commit('mine', all({ 1: 'mine', 5: 'base' }))
    .clone('mine');
  assert.deepEqual(collisions(clone, 11), [
    `conflict other ${names.join(' ')}`,
    `overlap clean ${names.join(' ')}`,
  ]);
});

test('with paths, it tells who is already changing them', () => {
  const remote = new Remote(FILES)
    .commit('one', { 'lib/c.txt': 'x\n', ...a({ 1: 'one' }) })
    .commit('two', { 'b.txt': null, 'moved.txt': page('b') })
    .commit('mine', a({ 1: 'mine' }));
  const [main, mine] = [remote.clone('main'), remote.clone('mine')];
  assert.deepEqual(collisions(main, 0), []);
  assert.deepEqual(collisions(main.in('lib'), 0, '.', '../b.txt'), [
    'overlap one lib/c.txt',
    'overlap two b.txt',
  ]);
  assert.deepEqual(collisions(mine, 0, '**/c.txt', 'absent'), ['overlap one lib/c.txt']);
  assert.deepEqual(collisions(mine, 11, 'a.txt'), ['conflict one a.txt']);
  mine.majordomus('collision-check', '../outside').exits(2);
});

test("the report lists this branch's Carried-From trailers, and not the base's", () => {
  const clone = new Remote(FILES)
    .commit('main', { x: '1' }, { message: 'Old\n\nCarried-From: old x\n' })
    .commit(
      'mine',
      { y: '1' },
      { message: 'New\n\nCarried-From: claude-3f2a my notes.md\nCarried-From: b y\n' },
    )
    .clone('mine');
  const commit = clone.git('rev-parse', 'HEAD');
  assert.deepEqual(clone.majordomus('collision-check', '--json').exits(0).json.carried, [
    { peer: 'claude-3f2a', path: 'my notes.md', commit },
    { peer: 'b', path: 'y', commit },
  ]);
  assert.match(clone.majordomus('collision-check').stdout, /my notes\.md, from claude-3f2a/);
});

test('submodules and links conflict like files, and do not hide the branches after them', () => {
  const clone = new Remote(FILES).clone('main');
  const push = (branch: string, from: string, digit: string, ...links: string[]) => {
    clone.git('checkout', '-qf', '-B', branch, from);
    clone.git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},sub`);
    for (const link of links) clone.sh(`ln -sf ${digit} ${link} && git add ${link}`).exits(0);
    clone.git('commit', '-qm', branch);
    clone.git('push', '-q', 'origin', branch);
  };
  push('main', 'main', '1');
  push('first', 'main', '2');
  push('second', 'main', '3', 'link');
  push('third', 'main', '4', 'b.txt');
  push('mine', 'main', '5', 'link');
  clone.write('b.txt', 'mine\n');
  clone.git('commit', '-qm', 'Edit', 'b.txt');
  assert.deepEqual(collisions(clone, 11), [
    'conflict first sub',
    'conflict second link sub',
    'conflict third b.txt sub',
  ]);
});

test('it works in a linked worktree, with a second remote', () => {
  const remote = new Remote(FILES).commit('mine', a({ 1: 'mine' }));
  const clone = remote.clone('main');
  clone.git('worktree', 'add', '-q', '../linked', 'mine');
  clone.git('remote', 'add', 'fork', remote.commit('other', a({ 1: 'x' })).push().url);
  clone.git('fetch', '-q', 'fork');
  assert.deepEqual(collisions(clone.in('../linked'), 11), ['conflict fork/other a.txt']);
});
