// The verdicts against real `git merge`. SEED and RUNS in the environment explore further.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { type Edits, Remote, page } from '../support/branches.ts';
import type { Terminal } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

type Tree = Record<string, string>;

const OPTIONS = {
  seed: Number(process.env.SEED ?? 5),
  numRuns: Number(process.env.RUNS ?? 8),
  endOnFailure: true,
};
const START: Tree = Object.fromEntries(
  ['a', 'b', 'lib/c', 'lib/d', 'doc/deep/e'].map((path) => [path, page(path)]),
);
const NEW_PATHS = ['n', 'n/inside', 'lib/n', 'src/n', 'doc/n', 'src'];

const step = fc.record({
  action: fc.constantFrom(
    'edit',
    'edit',
    'edit',
    'edit',
    'insert',
    'delete',
    'rename',
    'add',
    'add',
    'move',
    'binary',
  ),
  file: fc.nat(20),
  place: fc.nat(7),
  variant: fc.nat(2),
});
const steps = fc.noBias(fc.array(step, { minLength: 1, maxLength: 3 }));
type Steps = typeof steps extends fc.Arbitrary<infer Value> ? Value : never;

function applied(start: Tree, list: Steps): Tree {
  const tree = { ...start };
  const isFree = (path: string) =>
    Object.keys(tree).every((other) => !`${other}/`.startsWith(`${path}/`) && !path.startsWith(`${other}/`));
  const rename = (from: string, to: string) => {
    if (!isFree(to)) return;
    tree[to] = tree[from];
    delete tree[from];
  };
  for (const { action, file, place, variant } of list) {
    const paths = Object.keys(tree).sort();
    const [path, fresh] = [paths[file % paths.length], NEW_PATHS[place % NEW_PATHS.length]];
    if (action === 'edit' || action === 'insert') {
      tree[path] = tree[path]
        .split('\n')
        .toSpliced(place, action === 'edit' ? 1 : 0, `variant ${variant}`)
        .join('\n');
    } else if (action === 'delete' && paths.length > 1) delete tree[path];
    else if (action === 'rename') rename(path, fresh);
    else if (action === 'add' && isFree(fresh)) tree[fresh] = `new ${fresh} ${variant}\n`;
    else if (action === 'binary') tree[path] += `\0${variant}`;
    else if (action === 'move') {
      for (const old of paths) rename(old, old.replace(variant ? /^lib\// : /^doc\//, 'src/'));
    }
  }
  return tree;
}

function edits(from: Tree, to: Tree): Edits {
  return { ...Object.fromEntries(Object.keys(from).map((path) => [path, null])), ...to };
}

function reallyConflicts(clone: Terminal, ours: string, theirs: string) {
  clone.sh(`git reset -q --hard origin/${ours} && git clean -qfd`).exits(0);
  const { code, stdout } = clone.run('git', ['merge', '--no-commit', '--no-ff', `origin/${theirs}`]);
  assert.equal(code !== 0, stdout.includes('CONFLICT'), stdout);
  return code !== 0;
}

function conflicting(clone: Terminal): string[] {
  const { json } = clone.majordomus('collision-check', '--json', '--fail-on', 'never').exits(0);
  return json.collisions.flatMap(({ kind, branch }: Tree) =>
    kind === 'conflict' ? branch.replace('origin/', '') : [],
  );
}

test('no conflict is missed and none invented, wherever the branches left the base', () => {
  const branch = fc.record({ late: fc.boolean(), steps });
  const seen = { conflicts: 0, clean: 0 };
  const property = fc.property(
    steps,
    fc.array(branch, { minLength: 16, maxLength: 16 }),
    (onBase, branches) => {
      const remote = new Remote(START);
      const moved = applied(START, onBase);
      for (const [tree, wave] of [
        [START, false],
        [moved, true],
      ] as const) {
        if (wave) remote.commit('main', edits(START, moved));
        branches.forEach(({ late, steps }, index) => {
          if (late === wave) remote.commit(`b${index}`, edits(tree, applied(tree, steps)));
        });
      }
      const clone = remote.clone('b0');
      const reported = conflicting(clone);
      for (let index = 1; index < branches.length; index++) {
        const name = `b${index}`;
        const real = reallyConflicts(clone, 'b0', name);
        seen[real ? 'conflicts' : 'clean']++;
        if (reported.includes(name) === real) continue;
        assert.ok(real, `invented a conflict with ${name}`);
        const { late } = branches[index];
        const ofTheBase = late !== branches[0].late && reallyConflicts(clone, 'main', late ? 'b0' : name);
        const landed =
          !reallyConflicts(clone, 'main', name) && clone.git('diff', '--cached', '--name-only') === '';
        assert.ok(ofTheBase || landed, `missed the conflict with ${name}`);
      }
    },
  );
  fc.assert(property, OPTIONS);
  assert.ok(seen.conflicts > 10 && seen.clean > 10, JSON.stringify(seen));
});

test('where the base changed the file too, exactly the branches that rewrite one of our sections conflict', () => {
  const sections = fc.noBias(fc.subarray([1, 2, 3, 4, 5], { minLength: 1, maxLength: 3 }));
  const rewritten = (numbers: number[], by: string) =>
    Object.fromEntries(numbers.map((n) => [n, `${by} ${n}`]));
  const others = fc.array(sections, { minLength: 12, maxLength: 12 });
  const property = fc.property(sections, sections, others, fc.boolean(), (base, ours, theirs, oursIsLate) => {
    const remote = new Remote({ a: page('a') });
    const us = { mine: ours };
    const them = Object.fromEntries(theirs.map((numbers, index) => [`b${index}`, numbers]));
    const push = (branches: Record<string, number[]>, before = {}) => {
      for (const [name, numbers] of Object.entries(branches)) {
        remote.commit(name, { a: page('a', { ...before, ...rewritten(numbers, name) }) });
      }
    };
    push(oursIsLate ? them : us);
    push({ main: base });
    push(oursIsLate ? us : them, rewritten(base, 'main'));
    const expected = Object.keys(them).filter((name) => them[name].some((n) => ours.includes(n)));
    assert.deepEqual(conflicting(remote.clone('mine')), expected.sort());
  });
  fc.assert(property, OPTIONS);
});
