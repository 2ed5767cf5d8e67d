import type { Checkout } from '../../git/checkout.ts';
import { blobIdOf, versionsIn } from '../../git/objects.ts';
import { askGit } from '../../git/run.ts';
import { ABSENT, type Difference, type Version, idOf, isFile, modeOf } from '../../git/version.ts';
import { type FileState, changeTime, readFileState } from '../../git/work-tree.ts';
import { diffLines, splitLines } from '../../lines/diff.ts';
import { versionReader } from '../../snapshots/scan.ts';
import { contentOf } from '../../snapshots/store.ts';
import { type Board, liveNames } from '../board.ts';
import { type Step, type Trail, traceHistory } from './history.ts';
import { disownReformatting } from './reformatting.ts';
import { type Lines, type Remaining, needsLines, remainingSteps } from './remaining.ts';
import { gatherWitnesses } from './witnesses.ts';

/** `staged` asks only about what a commit of the staged version would hold; `all` about the file too. */
export type View = 'all' | 'staged';

export interface Traced extends Difference {
  /** The uncommitted changes. */
  steps: Step[];
  /** Set where several authors' changes could be told apart by their lines. */
  lines?: Lines;
}

/** Finds the uncommitted changes of each path. */
export function tracePaths(
  board: Board,
  checkout: Checkout,
  head: string,
  differences: readonly Difference[],
  view: View,
): Traced[] {
  const witnesses = gatherWitnesses(board, checkout, head);
  const earlier = earlierVersions(checkout, differences, witnesses.recorded);
  const live = liveNames(board);

  const read =
    view === 'all' && differences.length > 1
      ? versionReader(checkout)
      : (path: string) => readFileState(checkout, path);

  return differences.map((difference) => {
    const { path } = difference;
    const recorded = witnesses.recorded(path);
    if (recorded.length === 0 && !witnesses.mayBeWriting(path) && !mayDifferOnlyInIndex(difference)) {
      return { ...difference, steps: [unseenStep(difference, changeTime(checkout, path))] };
    }
    // If the staged version is the last that was seen, whatever is on disk came later and is not in the commit.
    const last =
      view === 'staged' && recorded.length > 0
        ? recorded.reduce((a, b) => (b.at >= a.at ? b : a))
        : undefined;
    const disk = last?.version === difference.staged ? last : read(path);
    const trail: Trail = {
      sightings: [...recorded, ...witnesses.underWay(difference, disk)],
      head: difference.head,
      baseAt: (commit) => (commit === head ? difference.head : earlier(commit, difference)),
      disk: { ...disk, at: Infinity },
      isLive: (peer) => live.has(peer),
    };
    return { ...difference, ...traceOne(checkout, difference, trail, disk, view) };
  });
}

/** As after `git rm --cached` or `git update-index --chmod`, where nobody changed the file. */
function mayDifferOnlyInIndex({ head, staged }: Difference): boolean {
  return head !== staged && (staged === ABSENT || idOf(staged) === idOf(head));
}

function unseenStep({ head, staged }: Difference, changedAt: number): Step {
  return {
    parent: undefined,
    from: head,
    version: staged,
    changedAt,
    base: head,
    claims: [],
    byUnwatched: 'yes',
  };
}

/** The version that a path had in each earlier HEAD that its sightings name. It asks git once for each such HEAD, or not at all. */
function earlierVersions(
  checkout: Checkout,
  differences: readonly Difference[],
  recorded: (path: string) => Trail['sightings'],
): (commit: string, difference: Difference) => Version {
  const asked = new Map<string, Map<string, Version>>();
  return (commit, { path, head }) => {
    // The usual case: one peer's first edit began from the version that HEAD still has.
    const sightings = recorded(path);
    if (sightings[0]?.before?.version === head && sightings[0].peer === sightings.at(-1)?.peer) return head;
    const seenThen = (other: Difference): boolean =>
      recorded(other.path).some((seen) => seen.head === commit);
    const versions =
      asked.get(commit) ??
      versionsIn(
        checkout,
        commit,
        differences.filter(seenThen).map((other) => other.path),
      );
    asked.set(commit, versions);
    return versions.get(path) ?? ABSENT;
  };
}

function traceOne(
  checkout: Checkout,
  difference: Difference,
  trail: Trail,
  disk: FileState,
  view: View,
): Remaining {
  const { head, staged } = difference;
  let history = traceHistory(trail);
  const [first, second] = history.steps;
  if (first?.byUnwatched === 'yes' && second && filtersTo(checkout, difference, first.version)) {
    history = traceHistory({ ...trail, sameAsHead: new Set([first.version]) });
  }
  disownReformatting(checkout, difference.path, history.steps, disk);
  const remaining = (steps: Step[]): Remaining =>
    needsLines(steps) ? remainingSteps(checkout, difference, steps, disk) : { steps };

  const stagedSteps = staged === head || staged === disk.version ? undefined : history.stepsTo(staged);
  if (view === 'staged' && stagedSteps) return remaining(stagedSteps);
  const onDisk = remaining(history.steps);
  if (view === 'staged' && staged !== disk.version)
    return { steps: stagedPart(checkout, difference, onDisk) };
  const steps = [...new Set([...onDisk.steps, ...(stagedSteps ? remaining(stagedSteps).steps : [])])];
  return { ...onDisk, steps };
}

/** Under a clean filter or a line-ending rule, an untouched file's bytes differ from HEAD's. */
function filtersTo(checkout: Checkout, { path, head }: Difference, version: Version): boolean {
  const content = isFile(head) && isFile(version) && contentOf(checkout, path, version);
  if (!content || blobIdOf(checkout, path, content) !== idOf(head)) return false;
  return (
    modeOf(version) === modeOf(head) || askGit(checkout, ['config', '--bool', 'core.fileMode']) === 'false'
  );
}

/** Of a file that was staged in part, as by `git add -p`: the steps whose hunks the staged ones touch. */
function stagedPart(
  checkout: Checkout,
  { path, head, staged }: Difference,
  { steps, lines }: Remaining,
): Step[] {
  const content = lines && isFile(staged) && contentOf(checkout, path, staged);
  if (!lines || !content) return steps;
  const touched = diffLines(lines.head, splitLines(content)).map((edit) =>
    lines.hunks.filter((hunk) => hunk.start <= edit.end && edit.start <= hunk.end),
  );
  if (touched.some((hunks) => hunks.length === 0)) return steps;
  const modeSteps = modeOf(staged) === modeOf(head) ? [] : lines.modeSteps;
  return [...new Set([...touched.flat().flatMap((hunk) => hunk.steps), ...modeSteps])];
}
