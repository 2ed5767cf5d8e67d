// A commit can also take or undo work that a live peer has already committed.
import { type Board, authorsOfCommits } from '../board/board.ts';
import type { Hold } from '../board/holds/hold.ts';
import type { Checkout } from '../git/checkout.ts';
import { blobIdOf, commitField, readCommit, recentCommits } from '../git/objects.ts';
import { matchesIgnoreRule } from '../git/status.ts';
import { ABSENT, type Difference, idOf, isFile, modeOf } from '../git/version.ts';
import { readFileState } from '../git/work-tree.ts';

// How far back an index can be out of date and still be recognised.
const STALE_DEPTH = 50;

export function holdsOfCommits(
  board: Board,
  { head, differences, amend }: { head: string; differences: readonly Difference[]; amend?: boolean },
): Map<string, Hold[]> {
  const { checkout } = board;
  const holds = new Map<string, Hold[]>();
  const authors = authorsOfCommits(board);
  const hold = (commit: string, paths: readonly Difference[]): void => {
    const peer = authors.get(commit);
    if (!peer || paths.length === 0) return;
    const at = Number(commitField(checkout, commit, '%ct')) * 1000;
    for (const { path } of paths) holds.set(path, [{ peer, evidence: 'committed', at }]);
  };
  if (authors.size === 0) return holds;

  // A deliberate revert is in the work tree too. An index built before a commit undoes it without a trace there.
  const suspects = differences.filter((difference) => mayBeStale(board, difference));
  const staged = new Map(suspects.map(({ path, staged }) => [path, staged]));
  const commits =
    staged.size > 0 ? recentCommits(checkout, head, STALE_DEPTH).filter((commit) => authors.has(commit)) : [];
  for (const commit of commits) {
    const undone = readCommit(checkout, commit).differences.filter(
      ({ path, head: before }) => staged.get(path) === before,
    );
    hold(
      commit,
      undone.filter(({ path, head: before }) => !isDeliberate(checkout, path, before)),
    );
  }
  if (amend && authors.has(head)) hold(head, readCommit(checkout, head).differences);
  return holds;
}

function mayBeStale({ checkout, me }: Board, { path, staged }: Difference): boolean {
  const ownLatest = me.peer?.sightings.findLast(
    (seen) => seen.path === path && seen.checkout === checkout.root,
  );
  if (ownLatest?.version === staged && !ownLatest.clean) return false;
  return readFileState(checkout, path).version !== staged;
}

function isDeliberate(checkout: Checkout, path: string, version: string): boolean {
  // As after `git rm --cached` of a file that should never have been committed.
  if (version === ABSENT && matchesIgnoreRule(checkout, path)) return true;
  const disk = readFileState(checkout, path);
  if (version === ABSENT || !isFile(disk.version) || !disk.content) return disk.version === version;
  return modeOf(disk.version) === modeOf(version) && blobIdOf(checkout, path, disk.content) === idOf(version);
}
