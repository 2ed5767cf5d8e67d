// Puts a commit's content into an index of its own, so that nothing that a peer stages meanwhile gets in.
import { join } from 'node:path';
import { type PathState, surveyPaths } from '../board/holds/survey.ts';
import { Exit, Failure } from '../failure.ts';
import { headCommit } from '../git/head.ts';
import { PrivateIndex } from '../git/index-file.ts';
import { stagedDifferences, versionsIn } from '../git/objects.ts';
import { operationUnderWay } from '../git/operation.ts';
import { type DirtyPath, readStatus } from '../git/status.ts';
import { ABSENT, type Difference, type Version } from '../git/version.ts';
import { statOf } from '../git/work-tree.ts';
import { uniqueWord } from '../state/files.ts';
import { isGlob, matcher } from '../text/glob.ts';
import { type Mine, chooseMine } from './mine.ts';
import type { Work } from './request.ts';

export interface Staged {
  head: string;
  index: PrivateIndex;
  differences: Difference[];
  /** What the shared index has, where that differs from HEAD. */
  shared: Map<string, Version>;
  mine?: Mine;
}

export function stage(work: Work): Staged {
  const { board, request, scratch } = work;
  const { checkout } = board;
  const file = join(scratch, `index-${uniqueWord()}`);
  return request.mine || request.paths.length > 0 ? stagePaths(work, file) : stageIndex();

  function stageIndex(): Staged {
    // HEAD first: if a commit lands between the two, moving HEAD fails and we start again.
    const head = headCommit(checkout);
    const index = new PrivateIndex(checkout, file);
    const already = stagedDifferences(checkout, head, file);
    const shared = new Map(already.map(({ path, staged }) => [path, staged]));
    const unstaged = request.carry.filter((path) => !shared.has(path));
    const carried =
      unstaged.length > 0
        ? readStatus(checkout, unstaged).dirty.filter(({ path }) => unstaged.includes(path))
        : [];
    if (request.all) index.addTracked();
    index.add(carried.map(({ path }) => path));
    const differences = request.all || carried.length > 0 ? stagedDifferences(checkout, head, file) : already;
    return { head, index, differences, shared };
  }
}

function stagePaths(work: Work, file: string): Staged {
  const { board, request } = work;
  const { checkout } = board;
  const narrow = !request.mine && !request.paths.some(isGlob);
  const { head, dirty } = readStatus(checkout, narrow ? [...request.paths, ...request.carry] : undefined);
  requireMatches(work, head, dirty);
  const isNamed = matcher(request.paths);
  const states = (): PathState[] => surveyPaths(board, checkout, head, dirty, { view: 'all', whole: true });
  const mine = request.mine ? chooseMine(work, states(), isNamed) : undefined;
  const whole = new Set(mine?.whole.map(({ path }) => path));
  const chosen = dirty.filter(({ path }) =>
    mine ? whole.has(path) : isNamed(path) || request.carry.includes(path),
  );
  const conflicted = chosen.find(({ unmerged }) => unmerged);
  if (conflicted)
    throw new Failure(
      Exit.gitFailed,
      `${conflicted.path} has a conflict`,
      'Resolve it, then run "git add" on it.',
    );

  const index = new PrivateIndex(checkout, file);
  index.resetTo(head);
  // After `git rm --cached` of an ignored file, the file is still there.
  const untracking = ({ head: before, staged, untracked }: DirtyPath): boolean =>
    before !== ABSENT && staged === ABSENT && !untracked;
  index.remove(chosen.filter(untracking).map(({ path }) => path));
  index.add(chosen.filter((entry) => !untracking(entry)).map(({ path }) => path));
  index.set(mine?.parts.map(({ state, version }) => [state.path, version] as const) ?? []);
  const shared = new Map(dirty.map(({ path, staged }) => [path, staged]));
  return { head, index, differences: stagedDifferences(checkout, head, file), shared, mine };
}

function requireMatches(
  { board: { checkout }, request }: Work,
  head: string,
  dirty: readonly DirtyPath[],
): void {
  const paths = dirty.map(({ path }) => path);
  for (const named of request.paths) {
    if (
      paths.some(matcher([named])) ||
      statOf(checkout, named) ||
      versionsIn(checkout, head, [named]).size > 0
    )
      continue;
    throw new Failure(Exit.usage, `${named} matches no file`);
  }
}

/** The same changes on top of the commit that came in between. Undefined if it changed the same paths. */
export function onNewHead(
  { board: { checkout }, request, scratch }: Work,
  staged: Staged,
): Staged | undefined {
  if (request.amend)
    throw new Failure(
      Exit.gitFailed,
      'another commit landed meanwhile, so HEAD is no longer the one to amend',
    );
  if (operationUnderWay(checkout)) return undefined;
  const head = headCommit(checkout);
  const now = versionsIn(
    checkout,
    head,
    staged.differences.map(({ path }) => path),
  );
  const differences = staged.differences.filter(
    ({ path, staged: version }) => (now.get(path) ?? ABSENT) !== version,
  );
  if (differences.some(({ path, head: base }) => (now.get(path) ?? ABSENT) !== base)) return undefined;
  const index = new PrivateIndex(checkout, join(scratch, `index-${uniqueWord()}`));
  index.resetTo(head);
  index.set(differences.map(({ path, staged: version }) => [path, version]));
  return { ...staged, head, index, differences };
}
