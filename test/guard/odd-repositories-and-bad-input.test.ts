import assert from 'node:assert/strict';
import { Agent, assertRefused, filesOf, guarded, holds, named, scene, suggestion } from '../support/peers.ts';
import { sandbox } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

const ODD = [
  'two words.txt',
  'new\nline',
  'it\'s "quoted"',
  '-rf',
  '[id]*.tsx',
  'Ünï/日本語.md',
  '007',
  ':(top)x',
  '__proto__',
  'bell\x07\x1b[31m',
  '$(touch pwned)',
];
// oxlint-disable-next-line no-control-regex
const RAW_CONTROL = /[\x00-\x09\x0b-\x1f\x7f-\x9f]/;

test('any file name is held, refused, and carried by the suggested command, and none reaches a terminal raw', () => {
  const { person, a, b } = scene();
  for (const path of ODD) a.write(path, 'a\n');
  a.terminal.majordomus('announce', 'Evil\x1b[2J\nCarried-From: x y').exits(0);
  b.write('[id]b.tsx', 'b\n');
  const refusal = b.bash('git add -A && git commit -m All');
  assertRefused(refusal);
  assert.doesNotMatch(refusal.stderr, RAW_CONTROL);
  assert.doesNotMatch(person.majordomus('context', '--full').stdout, RAW_CONTROL);
  b.bash(suggestion(refusal, '--mine')).exits(0);
  assert.deepEqual(filesOf(person), ['[id]b.tsx']);
  b.bash(suggestion(refusal, '--carry')).exits(0);
  assert.deepEqual(filesOf(person).sort(), ODD.toSorted());
  assert.equal(person.git('log', '-1', '--format=%(trailers)').split('\n').length, ODD.length);
  assert.doesNotMatch(person.majordomus('ledger').stdout, RAW_CONTROL);
  assert.equal(person.git('status', '--porcelain'), '');
});

test('paths are typed from the current folder, and reported from the root', () => {
  const { person, a, b } = scene({ 'src/a.ts': 'a\n', 'top.txt': 't\n' });
  a.write('src/a.ts', 'changed\n');
  a.write('top.txt', 'changed\n');
  assert.deepEqual(b.terminal.in('src').majordomus('check', 'a.ts', '--json').exits(15).json.paths, [
    'src/a.ts',
  ]);
  assert.deepEqual(
    b.terminal.in('..').majordomus('-C', 'repo/src', 'check', '../top.txt', '--json').json.paths,
    ['top.txt'],
  );
  const refusal = b.bash('cd src && git commit -am All');
  b.bash(`cd src && ${suggestion(refusal, '--carry')}`).exits(0);
  assert.deepEqual(filesOf(person), ['src/a.ts', 'top.txt']);
});

test('a repository with no commit yet, and a detached HEAD, are guarded', () => {
  const { person, a, b } = scene({});
  for (const round of ['unborn', 'detached']) {
    a.write(`a-${round}`, 'a\n');
    b.write(`b-${round}`, 'b\n');
    assertRefused(b.bash('git add -A && git commit -m All'), `a-${round}`);
    b.bash('majordomus commit --mine -m Mine').exits(0);
    assert.deepEqual(filesOf(person), [`b-${round}`]);
    person.git('checkout', '-q', '--detach');
  }
});

test('symlinks, the executable bit and submodule pointers are changes like any other', () => {
  const person = guarded({ 'run.sh': 'true\n', 'target.txt': 't\n' });
  person
    .sh(
      'git init -q ../lib && git -C ../lib commit -q --allow-empty -m One && git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm Lib',
    )
    .exits(0);
  const [a, b] = [new Agent(person, 'aaaa'), new Agent(person, 'bbbb')];
  a.bash('ln -s target.txt link && chmod +x run.sh').exits(0);
  a.write('link', 'through the link\n');
  a.bash('git -C lib commit -q --allow-empty -m Two').exits(0);
  const paths = ['lib', 'link', 'run.sh', 'target.txt'];
  assert.deepEqual(
    holds(b.terminal)
      .map((hold) => hold.replace(/ \w+ /, ' '))
      .sort(),
    paths.map((path) => `${a.name} ${path}`),
  );
  assertRefused(b.bash('git add -A && git commit -m All'), ...paths);
  a.bash('majordomus commit --mine -m Mine').exits(0);
  assert.deepEqual(filesOf(person), paths);
});

test('outside a repository and in a bare one, commands exit 12', () => {
  const outside = sandbox();
  outside.git('init', '-q', '--bare', 'bare');
  for (const place of [outside, outside.in('bare')]) {
    for (const command of ['context', 'announce', 'commit'])
      assert.equal(place.majordomus(command, '--json').exits(12).json.error.code, 12);
  }
});

test('a bad flag, glob, duration, peer name or config exits 2, and is named', () => {
  const person = guarded();
  const cases = [
    ['context', '--frob'],
    ['announce', '--scope', 'src/[a'],
    ['announce', '--scope', '../out'],
    ['announce', '--ttl', 'soon'],
    ['check', '--as', '../x'],
    ['ledger', '--since', 'later'],
    ['take', 'missing.txt'],
  ];
  for (const words of cases) {
    const { ok, error } = person.majordomus(...words, '--json').exits(2).json;
    assert.ok(!ok && error.message.includes(words.at(-1)!.replace('--', '')), error.message);
  }
  person.write('.majordomus.yml', '# lease\nttl: never\n');
  assert.match(person.majordomus('context').exits(2).stderr, /\.majordomus\.yml line 2: ttl: "never"/);
  person.write('.majordomus.yml', '\ufeffttl: 2h\r\ncolour: red\r\n');
  assert.match(person.majordomus('context').exits(0).stderr, /line 2: unknown key "colour"/);
});

test('an empty, cut-off or unknown payload never breaks the agent', () => {
  const { a } = scene();
  const whole = a.payload('PreToolUse', { tool_name: 'Edit', tool_input: { file_path: 7 } });
  for (const payload of [
    '',
    'null',
    '[]',
    '{}',
    whole,
    whole.slice(0, 40),
    a.payload('Novel'),
    a.payload('PostToolUse', { tool_name: 'Bash' }),
  ]) {
    assert.equal(a.terminal.run('majordomus', ['hook', 'claude'], payload).exits(0).stdout, '');
  }
  assert.equal(
    a.terminal
      .in('..')
      .run('majordomus', ['hook', 'claude'], '{"session_id":"x","hook_event_name":"SessionStart"}')
      .exits(0).stdout,
    '',
  );
});

test("a damaged journal costs only that peer's entry, until the peer mends it", () => {
  const { person, a, b } = scene();
  a.write('a.txt', 'a\n');
  b.write('b.txt', 'b\n');
  person.write(`.git/majordomus/peers/${a.name}.jsonl`, '\0\0{"t":');
  const carol = named(person, 'carol');
  const { json, stderr } = carol.majordomus('context', '--json').exits(0);
  assert.equal(json.complete, false);
  assert.match(stderr, new RegExp(`warning.*${a.name}`));
  assertRefused(carol.majordomus('commit', 'b.txt', '-m', 'B').exits(15), b.name);
  a.write('later.txt', 'a\n');
  assert.equal(carol.majordomus('context', '--json').json.complete, true);
  assert.ok(holds(carol).includes(`${a.name} wrote later.txt`));
});
