import assert from 'node:assert/strict';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { scopesMeet } from '../../src/board/overlaps.ts';
import { guarded, named } from '../support/peers.ts';
import { test } from '../support/test.ts';

const meet = (a: string, b: string) => scopesMeet(a, b, (path) => !path.includes('.'));

test('scopes meet where some path could be in both', () => {
  const meeting = [
    ['src', 'src/**'],
    ['src/**', '**/*.ts'],
    ['src/*.{ts,css}', '*/site.css'],
    ['src/api', '**/*.md'],
    ['a/[a-c]*', 'a/b*'],
    ['app/[id]/page.tsx', 'app/[id]'],
    ['.', 'x'],
  ];
  const apart = [
    ['src', 'src2'],
    ['**/*.ts', '**/*.css'],
    ['src/*.ts', 'src/lib/*.ts'],
    ['README.md', '**/*.ts'],
    ['a/[a-c]*', 'a/d*'],
    ['{a,b}/**', 'c/**'],
  ];
  for (const [a, b] of meeting) assert.ok(meet(a, b) && meet(b, a), `${a} and ${b}`);
  for (const [a, b] of apart) assert.ok(!meet(a, b) && !meet(b, a), `${a} and ${b}`);
});

test('two globs that match one path always meet', () => {
  const glob = fc
    .array(fc.constantFrom('a', 'b', '*', '**', 'a*', '*b', '?', '{a,ab}', '[ab]', '*.c'), {
      minLength: 1,
      maxLength: 3,
    })
    .map((parts) => parts.join('/'));
  const names = ['a', 'b', 'ab', 'a.c'];
  const paths = names.flatMap((x) => [
    x,
    ...names.flatMap((y) => [`${x}/${y}`, ...names.map((z) => `${x}/${y}/${z}`)]),
  ]);
  const property = fc.property(
    glob,
    glob,
    (a, b) => !paths.filter((path) => picomatch(a)(path)).some((path) => picomatch(b)(path)) || meet(a, b),
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('announce, check --overlap and context report overlaps, and exit 0', () => {
  const person = guarded({ 'src/a.ts': 'a\n' });
  const [alice, bob] = [named(person, 'alice'), named(person, 'bob')];
  alice.majordomus('announce', '--scope', 'src/**', 'Rename').exits(0);
  assert.match(
    bob.in('src').majordomus('announce', '--scope', './src/').exits(0).stdout,
    /alice +your src meets their src\/\*\*/,
  );
  const expected = [{ peer: 'alice', mine: 'src', theirs: 'src/**' }];
  assert.deepEqual(bob.majordomus('check', '--overlap', '--json').exits(0).json.overlaps, expected);
  assert.deepEqual(bob.majordomus('context', '--json').json.overlaps, expected);
});
