// Gathers what the verdict needs to know of a commit.
import type { Board } from '../board/board.ts';
import { holdsElsewhere } from '../board/holds/elsewhere.ts';
import type { Hold } from '../board/holds/hold.ts';
import { type PathState, surveyPaths } from '../board/holds/survey.ts';
import type { View } from '../board/holds/trace.ts';
import { holdsAgainstTaking } from '../board/marks.ts';
import { type CommittedPath, type Verdict, decide } from '../board/verdict.ts';
import { pathsOfOperation } from '../git/operation.ts';
import type { Difference } from '../git/version.ts';
import { matcher } from '../text/glob.ts';
import { holdsOfCommits } from './committed-work.ts';

export interface Proposal {
  /** HEAD's commit, or ''. */
  head: string;
  /** From HEAD to the commit. */
  differences: readonly Difference[];
  /** Paths that the commit will change, although they may be clean now. */
  planned?: readonly string[];
  /** The commit replaces HEAD. */
  amend?: boolean;
  carry?: readonly string[];
  /** `all` judges the files on disk, and not only what is staged. */
  view?: View;
  /** Paths whose content was put together from the caller's own lines. */
  ownLines?: ReadonlySet<string>;
  /** Paths on which only the holds count that `take` could not end. */
  taken?: ReadonlySet<string>;
}

export interface Judgement extends Verdict {
  paths: string[];
  /** The paths outside the scope of a peer that announced `--strict`. */
  outOfScope: string[];
}

export async function judge(board: Board, proposal: Proposal): Promise<Judgement> {
  const { checkout, config, me } = board;
  const { head, differences, carry = [], view = 'staged', ownLines, taken } = proposal;
  const paths = [...new Set([...differences.map(({ path }) => path), ...(proposal.planned ?? [])])];
  const states = new Map(
    surveyPaths(board, checkout, head, differences, { view }).map((state) => [state.path, state]),
  );
  const elsewhere = holdsElsewhere(board, paths);
  const committed = holdsOfCommits(board, {
    head,
    amend: proposal.amend,
    differences: view === 'staged' ? differences.filter(({ path }) => !ownLines?.has(path)) : [],
  });
  const fromOperation = pathsOfOperation(checkout);
  const onlyWarns = config.warnElsewhere.length > 0 ? matcher(config.warnElsewhere) : undefined;
  const joinedAt = me.peer?.live ? (me.peer.checkouts[checkout.root] ?? Infinity) : Infinity;

  const localHolds = (state: PathState | undefined): Hold[] => {
    if (!state || ownLines?.has(state.path)) return [];
    return taken?.has(state.path) ? holdsAgainstTaking(board, [state]) : state.holds;
  };
  const facts = [...new Set([...paths, ...committed.keys()])].map((path): CommittedPath => {
    const state = states.get(path);
    const holds = [...(committed.get(path) ?? []), ...localHolds(state), ...(elsewhere.get(path) ?? [])];
    return {
      path,
      holds: holds.filter((hold, index) => holds.findIndex((other) => other.peer === hold.peer) === index),
      ownSince: Math.max(state?.since ?? Infinity, joinedAt),
      fromOperation: fromOperation.has(path),
      warnElsewhere: onlyWarns?.(path),
    };
  });

  const scope = me.peer?.live && me.peer.strict ? me.peer.scope : undefined;
  const inScope = scope && matcher(scope);
  const outOfScope = inScope
    ? paths.filter((path) => !inScope(path) && !carry.includes(path) && !fromOperation.has(path))
    : [];
  return { ...decide(me, facts, new Set(carry)), paths, outOfScope };
}
