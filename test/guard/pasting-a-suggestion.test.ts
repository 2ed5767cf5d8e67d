import assert from 'node:assert/strict';
import { assertRefused, filesOf, holds, scene, suggestion } from '../support/peers.ts';
import { test } from '../support/test.ts';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' };

function bothAtWork() {
  const cast = scene(FILES);
  cast.a.write('a.txt', 'by a\n');
  cast.b.write('b.txt', 'by b\n');
  return cast;
}

test('a suggestion commits in the checkout that was refused, wherever the shell stands', () => {
  for (const command of ['majordomus commit -C ../side -am B', '(cd ../side && git commit -am B)']) {
    const { person, a, b } = scene(FILES);
    person.git('worktree', 'add', '-q', '../side');
    a.write('../side/a.txt', 'by a\n');
    b.write('../side/b.txt', 'by b\n');
    b.write('unfinished.txt', 'b\n');
    b.bash(suggestion(b.bash(command), '--mine')).exits(0);
    assert.deepEqual(filesOf(person, 'side'), ['b.txt']);
    assert.equal(person.git('status', '--porcelain'), '?? unfinished.txt');
  }
});

test('a suggestion keeps the author, the sign-off and the trailers', () => {
  const { person, b } = bothAtWork();
  const refusal = b.bash("majordomus commit -as --author 'X Y <x@example.com>' --trailer 'Fixes=a b' -m B");
  b.bash(suggestion(refusal, '--mine')).exits(0);
  assert.equal(
    person.git('log', '-1', '--format=%an%n%B'),
    'X Y\nB\n\nSigned-off-by: Tester <tester@example.com>\nFixes: a b',
  );
});

test('a by-product in the lines of a peer can be given up', () => {
  const { person, a, b } = bothAtWork();
  b.bash('sed -i s/by/By/ *.txt');
  b.bash(suggestion(b.bash('majordomus commit --mine -m B').exits(15), ' release ')).exits(0);
  b.bash('majordomus commit --mine -m B').exits(0);
  assert.deepEqual(filesOf(person), ['b.txt']);
  a.bash('majordomus commit --mine -m A').exits(0);
  assert.equal(person.git('status', '--porcelain'), '');
});

test('a refusal of hundreds of paths stays short, and its take still covers them', () => {
  const { person, a } = scene();
  for (let count = 0; count < 600; count++) person.write(`made/${count % 30}/${count}.txt`, `${count}\n`);
  const refusal = a.bash('git add -A && git commit -m A');
  assertRefused(refusal, 'and 580 more');
  assert.ok(refusal.stderr.length < 3000, refusal.stderr);
  a.bash(suggestion(refusal, ' take ')).exits(0);
  assert.equal(holds(person).filter((hold) => hold.startsWith(`${a.name} took`)).length, 600);
});

test("nobody is told to unstage a peer's resolution of a conflict", () => {
  const { person, a, b } = scene(FILES);
  person.git('switch', '-qc', 'side');
  person.commit('Side', { 'a.txt': 'side\n' });
  person.git('switch', '-q', 'main');
  person.commit('Main', { 'a.txt': 'main\n' });
  a.bash('git merge side').exits(1);
  a.bash('echo both > a.txt && git add a.txt');
  const refusal = b.bash('git commit -m B');
  assertRefused(refusal, a.name, 'let it finish the merge');
  assert.doesNotMatch(refusal.stderr, /git reset/);
});

test('the carry that is suggested after plain git commits what git would have', () => {
  const commands = ['git commit -as -m B', 'git commit -s -F .git/message a.txt b.txt'];
  for (const command of commands.flatMap((each) => [each, `GIT_EDITOR=true ${each} --edit`])) {
    const { person, b } = bothAtWork();
    person.write('.git/message', 'B\n');
    b.bash(suggestion(b.bash(`${command} --author 'X Y <x@example.com>'`), '--carry')).exits(0);
    assert.deepEqual(filesOf(person), ['a.txt', 'b.txt'], command);
    assert.match(
      person.git('log', '-1', '--format=%an%n%B'),
      /^X Y\nB\n\nSigned-off-by: [^\n]+\nCarried-From: /,
    );
  }
});

test('a suggestion repeats the -C of plain git', () => {
  const { person, a } = scene(FILES);
  a.write('a.txt', 'by a\n');
  person.write('b.txt', 'by hand\n');
  const outside = person.in('..');
  outside.sh(suggestion(outside.sh('git -C repo commit -am Mine'), '--mine')).exits(0);
  assert.deepEqual(filesOf(person), ['b.txt']);
});
