// collision-check in a repository of 20,000 files, against a shell loop that only lists each branch's paths.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Remote, page } from '../test/support/branches.ts';
import type { Terminal } from '../test/support/sandbox.ts';
import { benchSandbox, race, report } from './support/measure.ts';

const FILES = 20_000;
const LOOP = `for branch in $(git for-each-ref --format='%(refname)' refs/remotes); do
  git diff --name-only "$(git merge-base origin/main "$branch")" "$branch"
done`;
const pathOf = (n: number) => `src/${n % 20}/${(n % FILES) % 400}/file-${n % FILES}.txt`;
const edit = (n: number, sections = {}) => ({ [pathOf(n)]: page(`file ${n % FILES}`, sections) });

/** The base moves on after every fifth branch, and one branch in ten edits a file that ours edits. */
function cloneWith(branches: number) {
  const files = Array.from({ length: FILES }, (_, n) => [
    pathOf(n),
    n === 0 ? page('file 0') : `file ${n}\n`,
  ]);
  const remote = new Remote(Object.fromEntries(files), benchSandbox());
  for (let n = 1; n <= branches; n++) {
    if (n % 5 === 0) remote.commit('main', edit(17_000 + n / 5));
    remote.commit(`branch-${n}`, { ...edit(3 * n), ...edit(3 * n + 1) });
    remote.commit(`branch-${n}`, n % 10 ? edit(3 * n + 2) : edit(0, { [n % 50 ? 3 : 1]: `branch ${n}` }));
  }
  const clone = remote
    .commit('mine', { ...edit(0, { 1: 'mine' }), ...edit(19_998), ...edit(19_999) })
    .clone('mine');
  const { json } = check(clone);
  assert.deepEqual([json.branchesChecked, json.collisions.length], [branches, branches / 10]);
  return clone;
}

function check(clone: Terminal) {
  return clone.majordomus('collision-check', '--json').exits(11);
}

/** The most that the check and its git processes hold together, sampled on Linux. */
async function peakMegabytes(clone: Terminal) {
  const proc = (path: string) => {
    try {
      return readFileSync(`/proc/${path}`, 'utf8');
    } catch {
      return '';
    }
  };
  const resident = (pid: string): number =>
    (proc(`${pid}/task/${pid}/children`).match(/\d+/g) ?? []).reduce(
      (sum, child) => sum + resident(child),
      Number(/^Pss:\s+(\d+)/m.exec(proc(`${pid}/smaps_rollup`))?.[1] ?? 0),
    );
  const { child, done } = clone.start('majordomus', ['collision-check']);
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, resident(String(child.pid)))), 3);
  (await done).exits(11);
  clearInterval(sampler);
  assert.ok(peak > 0, 'measuring memory needs /proc');
  return peak / 1024;
}

const [small, large] = [cloneWith(500), cloneWith(5000)];
const times = await race(
  3,
  {
    small: { run: () => check(small) },
    large: { run: () => check(large) },
    loop: { run: () => small.sh(LOOP).exits(0) },
  },
  0,
);
report('500 branches', times.small, 'shell loop', times.loop, 0.2);
report('5,000 branches', times.large, '500 branches', times.small, 10);
report('memory, 500 branches', await peakMegabytes(small), 'limit', 200, 1, 'MB');
report('memory, 5,000 branches', await peakMegabytes(large), 'limit', 200, 1, 'MB');
