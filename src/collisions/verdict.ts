import { type Collision, KINDS, type LiveHold, type NumberClash } from './collision.ts';

/** How this branch and one other meet. A file is the list of its names, the one to show first. */
export interface Comparison {
  branch: { name: string; author?: string; time?: number };
  conflicts: string[][];
  /** The files that the other changes and that this branch changes too, or was asked about. */
  overlaps: string[][];
  numbers: NumberClash[];
}

export interface Facts {
  comparisons: Comparison[];
  liveHolds: LiveHold[];
  /** What this branch is called, without a remote. */
  ownNames: string[];
  /** The paths that this branch changes. */
  changed: Set<string>;
  /** Set if the question is about certain paths. */
  isAsked: ((path: string) => boolean) | undefined;
  isIgnoredPath(path: string): boolean;
  isIgnoredBranch(name: string): boolean;
}

/** The collisions to report, worst first: at most one for each kind and branch, or live peer. */
export function collisionsOf(facts: Facts): Collision[] {
  const { isAsked, isIgnoredPath } = facts;
  const counts = (names: string[]): boolean =>
    !names.every(isIgnoredPath) && (!isAsked || names.some(isAsked));

  const pushed = facts.comparisons.flatMap(({ branch, ...found }): Collision[] => {
    const updated = branch.time === undefined ? undefined : new Date(branch.time).toISOString();
    const about = { branch: branch.name, author: branch.author, updated };
    const conflicting = new Set(found.conflicts.flat());
    const clean = found.overlaps.filter((names) => !names.some((name) => conflicting.has(name)));
    const numbers = found.numbers.filter(
      ({ ours, theirs }) => !isIgnoredPath(ours) && counts([ours, theirs]),
    );
    const shown = (files: string[][]): string[] =>
      sorted(files.filter(counts).flatMap((names) => names.slice(0, 1)));
    return [
      { kind: 'conflict', ...about, paths: shown(found.conflicts) },
      {
        kind: 'sequence',
        ...about,
        paths: sorted(numbers.flatMap(({ ours, theirs }) => [ours, theirs])),
        numbers,
      },
      { kind: 'overlap', ...about, paths: shown(clean) },
    ];
  });

  const live = facts.liveHolds
    .filter(({ branch }) => !facts.ownNames.includes(branch) && !facts.isIgnoredBranch(branch))
    .map(({ peer, machine, branch, paths }): Collision => {
      const ours = paths.filter((path) => counts([path]) && (isAsked || facts.changed.has(path)));
      return { kind: 'live', branch, peer, machine, paths: sorted(ours) };
    });

  return [...pushed, ...live]
    .filter(({ paths }) => paths.length > 0)
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function sorted(paths: string[]): string[] {
  return [...new Set(paths)].sort();
}
