import { type Change, changesOf, namesOf } from '../git/branches/changes.ts';
import { BATCH_SIZE, batches } from '../git/branches/read.ts';
import { TrialMerges } from '../git/branches/trial-merges.ts';
import type { Checkout } from '../git/checkout.ts';
import type { BaseHistory } from './base-history.ts';
import type { Rival, Side } from './collision.ts';
import { mergeWithEach } from './conflicts.ts';
import { Footprint } from './footprint.ts';
import { landedRivals, possibleLandings } from './landed.ts';
import { type Meeting, changedSinceParting, identicalChanges } from './overlaps.ts';
import type { Sequences } from './sequences.ts';
import type { Comparison } from './verdict.ts';

export interface Subject {
  ours: Side;
  base: BaseHistory;
  sequences: Sequences;
  isAsked: ((path: string) => boolean) | undefined;
}

/** Compares this branch with the others. Those that come nowhere near its changes cost one diff and no merge. */
export async function compareBranches(
  checkout: Checkout,
  { ours, base, sequences, isAsked }: Subject,
  branches: Omit<Rival, 'changes'>[],
): Promise<Comparison[]> {
  const footprint = new Footprint(ours.changes);
  const namesHere = ({ fork }: Rival, change: Change): string[] =>
    namesOf(change).flatMap((name) => base.namesBetween(name, fork, ours.fork));
  const isNear = (rival: Rival): boolean =>
    rival.changes.some((change) => {
      const names = namesHere(rival, change);
      return footprint.mayConflictWith(change, names) || (isAsked && names.some(isAsked));
    });

  const near: Rival[] = [];
  for (const batch of batches(branches, 2 * BATCH_SIZE)) {
    const changes = await changesOf(
      checkout,
      batch.map(({ fork, tip }) => ({ from: fork, to: tip })),
    );
    const rivals = batch.map((branch, index) => ({ ...branch, changes: changes[index] ?? [] }));
    // On one stack, undoing a shared commit can conflict although it is no change from the base.
    near.push(
      ...rivals.filter((rival) => sequences.register(rival.changes) || rival.shared || isNear(rival)),
    );
  }
  if (near.length === 0) return [];
  const [landings, parted] = await Promise.all([
    possibleLandings(checkout, base, near),
    changedSinceParting(checkout, ours, near),
  ]);

  const meetingsWith = (rival: Rival): Meeting[] =>
    rival.changes.flatMap((theirs) => {
      const names = namesHere(rival, theirs);
      const isOwn = (side: 'ours' | 'theirs'): boolean =>
        names.some((name) => parted.get(rival)?.[side].has(name) ?? true);
      const change = isOwn('ours') ? footprint.changeTo(names) : undefined;
      if (!isOwn('theirs') || !(change || (isAsked && names.some(isAsked)))) return [];
      const ourNames = change ? namesOf(change) : names.filter((name) => isAsked?.(name));
      return { theirs, ours: change, names: [...ourNames, ...names] };
    });

  return TrialMerges.during(checkout, (trials) => {
    const landed = landedRivals(trials, landings);
    const open = near.filter((rival) => !landed.has(rival));
    const merges = mergeWithEach(trials, ours, open);
    const pairs = open.map((rival, index) => ({
      rival,
      tips: [ours.tip, rival.tip],
      tree: merges[index]?.tree ?? '',
      conflicts: merges[index]?.conflicts ?? [],
      meetings: meetingsWith(rival),
    }));
    const identical = identicalChanges(trials, pairs);
    return pairs.map(({ rival, conflicts, meetings }) => {
      const files = new Map(meetings.flatMap(({ names }) => names.map((name) => [name, names])));
      const paths = conflicts.flatMap((conflict) => conflict.paths);
      // Git names a file that the other renamed by its new name, which this branch does not have.
      const ourNames = meetings.flatMap(({ ours, theirs }) =>
        ours && theirs.renamedFrom && paths.includes(theirs.path) ? ours.path : [],
      );
      return {
        branch: rival,
        conflicts: [...paths, ...ourNames].map((path) => [path, ...(files.get(path) ?? [])]),
        overlaps: meetings.filter((meeting) => !identical.has(meeting)).map(({ names }) => names),
        numbers: sequences.clashesWith(rival.changes),
      };
    });
  });
}
